"""Both versions of a photo's labels side by side, to choose between."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QDialog, QSizePolicy

from ...core.boxes import Box
from ...core.classes import next_colour
from ...core.i18n import _, title_of
from ...core.pieces import Piece
from ...project.importing_differences import (
    Comparison,
    Difference,
    compare,
    confirmed_only,
    settle,
)
from ...workers.jobs import Jobs
from ..widgets.basics import button, column, heading, row, text_label
from ..widgets.overlay import as_rect
from ..widgets.photo_view import PhotoView
from ..workbench import Workbench

_RING_PX = 5


class SideView(PhotoView):
    """One version, with a ring round each place where the other differs."""

    picked = Signal(int)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.places: list[Box] = []
        self.names: list[str] = []
        self.chosen: set[int] = set()

    def paint_over(self, painter: QPainter, area: QRectF) -> None:
        self.overlay.paint(painter, area)
        painter.resetTransform()
        rings = [self._ring(place) for place in self.places]
        for index, ring in enumerate(rings):
            for colour, width in ((QColor("white"), 4), (self._accent(index), 2)):
                painter.setPen(QPen(colour, width))
                painter.drawRect(ring)
        painter.setPen(QColor("white"))
        metrics = painter.fontMetrics()
        for index, (ring, name) in enumerate(zip(rings, self.names, strict=True)):
            text = f"✓ {name}" if index in self.chosen else name
            size = metrics.horizontalAdvance(text) + 8, metrics.height()
            top = ring.top() - size[1] if ring.top() > size[1] else ring.bottom()
            tag = QRectF(ring.left() - 1, top, *size)
            painter.fillRect(tag, self._accent(index))
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)

    def _accent(self, index: int) -> QColor:
        return self.palette().highlight().color() if index in self.chosen else QColor("black")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        rings = dict(enumerate(map(self._ring, self.places)))
        under = [index for index, ring in rings.items() if ring.contains(event.position())]
        if under and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(min(under, key=lambda i: rings[i].width() * rings[i].height()))

    def _ring(self, place: Box) -> QRectF:
        rect = self.to_screen().mapRect(as_rect(place))
        return rect.adjusted(-_RING_PX, -_RING_PX, _RING_PX, _RING_PX)


class DifferencesDialog(QDialog):
    """Each choice is stored at once and can be undone. Photos left undecided keep their labels."""

    def __init__(self, bench: Workbench, differences: Sequence[Difference]) -> None:
        super().__init__(bench.window)
        self.setWindowTitle(_("The labels differ"))
        self.resize(bench.window.size() * 0.9)
        self._bench, self._differences, self._index = bench, differences, 0
        self._comparison = compare([], [])
        self.title, self.account, self.their_title = heading(""), text_label(), text_label()
        self.mine, self.theirs = SideView(bench.jobs), SideView(bench.jobs)
        for view, other in ((self.mine, self.theirs), (self.theirs, self.mine)):
            view.view_changed.connect(lambda v=view, o=other: self._follow(v, o))
            view.picked.connect(lambda index, v=view, o=other: self._pick(index, v, o))
        self._lay_out()
        self.finished.connect(self._close)
        self._show()

    def _lay_out(self) -> None:
        self.keep = button(_("Keep mine (M)"), lambda: self._decide(take=False))
        self.take = button(_("Take theirs (T)"), lambda: self._decide(take=True))
        self.mix = button(_("Use my picks"), self._use_picks, primary=True)
        self.keep_all = button(_("Keep mine on all the rest"), lambda: self._decide_all(take=False))
        self.take_all = button(
            _("Take theirs on all the rest"), lambda: self._decide_all(take=True)
        )
        later = button(_("Decide later"), self.reject)
        self.keep.setShortcut("M")
        self.take.setShortcut("T")
        for each in (self.keep, self.take, self.mix, self.keep_all, self.take_all, later):
            each.setAutoDefault(False)
        sides = row(
            column(text_label(_("Mine")), self.mine, self.keep),
            column(self.their_title, self.theirs, self.take),
        )
        sides.setStretch(0, 1)
        sides.setStretch(1, 1)
        for view in (self.mine, self.theirs):
            view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        hint = _("To mix them, click each ringed piece on the side that has it right.")
        footer = row(
            text_label(hint, muted=True), self.mix, None, self.keep_all, self.take_all, later
        )
        self.setLayout(column(row(self.title, None, self.account), sides, footer, margin=12))

    def _show(self) -> None:
        if self._index == len(self._differences):
            self.accept()
            return
        photo, theirs = self._current.photo, self._current.theirs
        mine, incoming = confirmed_only(self._bench.project.pieces(photo.id)), theirs.pieces
        self._comparison = compare(mine, confirmed_only(incoming))
        title = _("{name}, {number} of {count}")
        count = len(self._differences)
        self.title.setText(title.format(name=photo.path.name, number=self._index + 1, count=count))
        people = sorted({piece.confirmed_by for piece in incoming if piece.confirmed_by})
        origin = ", ".join([theirs.source.name, *people])
        self.their_title.setText(_("Theirs: {origin}").format(origin=origin))
        self.account.setText(_account(self._comparison))
        colours = self._bench.colours
        for name in {piece.class_name for piece in incoming if piece.class_name} - set(colours):
            colours[name] = next_colour(list(colours.values()))
        for side, (view, pieces) in enumerate(((self.mine, mine), (self.theirs, incoming))):
            disputes = [(pair[side], pair[1 - side]) for pair in self._comparison.disputes]
            view.places = [piece.box for own, other in disputes if (piece := own or other)]
            view.names, view.chosen = [_describe(own) for own, _other in disputes], set()
            view.fit()  # a zoom kept from the last photo could hide a ring
            view.show_file(photo.path)
            view.set_pieces(pieces, colours)
        self.mix.setEnabled(False)
        for each in (self.keep_all, self.take_all):
            each.setVisible(self._index + 1 < count)

    @property
    def _current(self) -> Difference:
        return self._differences[self._index]

    @staticmethod
    def _follow(view: SideView, other: SideView) -> None:
        if view.underMouse():
            other.set_view(view.scale, view.origin)

    def _pick(self, index: int, view: SideView, other: SideView) -> None:
        view.chosen.add(index)
        other.chosen.discard(index)
        self.mix.setEnabled(True)
        view.update()
        other.update()

    def _use_picks(self) -> None:
        mixed = replace(self._current.theirs, pieces=self._comparison.mixed(self.theirs.chosen))
        self._settle([replace(self._current, theirs=mixed)], [])

    def _decide(self, *, take: bool) -> None:
        self._settle([self._current] * take, [self._current] * (not take))

    def _settle(self, taken: list[Difference], kept: list[Difference]) -> None:
        with self._bench.guarded():
            settle(self._bench.project, taken, kept)
            self._index += 1
            self._show()

    def _decide_all(self, *, take: bool) -> None:
        project, rest = self._bench.project, self._differences[self._index :]
        taken, kept = (rest, ()) if take else ((), rest)
        self._bench.jobs.start(_("Storing labels"), lambda progress: settle(project, taken, kept))
        self._index = len(self._differences)
        self.accept()

    def _close(self) -> None:
        self.mine.clear()
        self.theirs.clear()
        if waiting := len(self._differences) - self._index:
            text = _("Photos that keep your labels for now: {count}. Import again to choose.")
            self._bench.warn(text.format(count=waiting))
        self.deleteLater()


def _describe(piece: Piece | None) -> str:
    if piece is None:
        return _("no piece")
    name = title_of(piece.class_name or _("no class"))
    return _("{name}, difficult").format(name=name) if piece.difficult else name


def _account(comparison: Comparison) -> str:
    pairs = [(mine, theirs) for mine, theirs in comparison.disputes if mine and theirs]
    reclassed = sum(_describe(mine) != _describe(theirs) for mine, theirs in pairs)
    counted = (
        (len(comparison.agreed), _("{count} agree")),
        (reclassed, _("{count} in another class")),
        (len(pairs) - reclassed, _("{count} moved")),
        (sum(theirs is None for _mine, theirs in comparison.disputes), _("{count} only mine")),
        (sum(mine is None for mine, _theirs in comparison.disputes), _("{count} only theirs")),
    )
    return " · ".join(text.format(count=count) for count, text in counted if count)
