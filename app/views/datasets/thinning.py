"""Looking over the groups of near-identical photos before any is set aside."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QLayout, QProgressBar, QSlider, QStackedWidget

from ...core.boxes import bounds
from ...core.i18n import _
from ...core.photos import Photo
from ...core.pieces import Piece, boxes_of
from ...core.progress import Progress, part
from ...inference.similarity import DEFAULT_THRESHOLD
from ...project import thinning
from ...project.thinning import Comparison, Likes
from ...workers.jobs import Job
from ..widgets.basics import EmptyPanel, button, column, row, text_label
from ..widgets.crop_grid import CropGrid, Section, Tile
from ..workbench import Workbench

TRAINING_MINUTES = 1
_KEPT_COLOUR = "#009e73"


def thin_photos(bench: Workbench) -> None:
    ThinDialog(bench).open()


class ThinDialog(QDialog):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.window)
        self._bench, self._worker = bench, bench.jobs.latest()
        self._chosen = list(bench.selected_photo_ids) if len(bench.selected_photo_ids) > 1 else None
        self._job: Job | None = None
        self._comparison: Comparison | None = None
        self._likes: Sequence[Likes] = ()
        self._spared: set[int] = set()
        self._ticker = QTimer(self, interval=200)
        self._ticker.timeout.connect(self._show_progress)
        self._build()
        self.finished.connect(self._close)
        if thinning.filter_file(bench.project):
            self._start(_("Comparing photos"), self._compare)

    def _build(self) -> None:
        self.setWindowTitle(_("Thin the selected photos") if self._chosen else _("Thin photos"))
        self.train_button = button(_("Train the filter"), self._train, primary=True)
        advice = _(
            "Frames from a turntable repeat one another. A filter learns from this project's "
            "photos which are alike. It takes a minute, and needs neither labels nor a download."
        )
        self.panel = EmptyPanel(_("There is no filter yet"), advice, self.train_button)
        self.grid, self._pages = CropGrid(), QStackedWidget()
        self.grid.opened.connect(lambda row: self._spare([row]))
        self._pages.addWidget(self.panel)
        self._pages.addWidget(self.grid)
        self._bar = QProgressBar(textVisible=False)
        self._bar.hide()
        self.threshold = QSlider(Qt.Orientation.Horizontal)
        self.threshold.setRange(50, 100)
        self.threshold.setEnabled(False)
        self.threshold.setAccessibleName(_("Threshold"))
        self.threshold.setValue(round(100 * DEFAULT_THRESHOLD))
        self.threshold.valueChanged.connect(self._regroup)
        self._value, self.summary = text_label(), text_label(wrap=True)
        fewer, more = (text_label(end, muted=True) for end in (_("Keep fewer"), _("Keep more")))
        top = row(fewer, self.threshold, more, self._value)
        parts = top, self._pages, self._bar, self.summary, self._buttons()
        self.setLayout(column(*parts, margin=12))
        self.resize(980, 640)
        self._regroup()

    def _buttons(self) -> QLayout:
        self.spare_button = button(
            _("Keep selected"), lambda: self._spare(self.grid.selected_rows())
        )
        self.spare_button.setToolTip(_("Double-clicking a photo does the same, and undoes it."))
        self.back_button = button(_("Bring all back"), self._bring_back)
        self.back_button.setEnabled(bool(thinning.aside_ids(self._bench.project)))
        self.apply_button = button(_("Set aside"), self._apply, primary=True)
        close = button(_("Cancel"), self.reject)
        for each in (self.spare_button, self.back_button, self.apply_button, close):
            each.setAutoDefault(False)
        return row(self.back_button, self.spare_button, None, self.apply_button, close)

    def _compare(self, progress: Progress) -> Comparison:
        return thinning.compare_photos(self._bench.project, None, self._chosen, progress)

    def _train(self) -> None:
        def work(progress: Progress) -> Comparison:
            from ...runs.execute import Controls, train
            from ...runs.settings import RunSettings

            settings = RunSettings(thinning.FILTER, minutes=TRAINING_MINUTES)
            train(self._bench.project, settings, Controls(part(progress, 0, 0.8)))
            return self._compare(part(progress, 0.8, 1))

        self._start(_("Training the filter"), work)

    def _start(self, title: str, work: Callable[[Progress], Comparison]) -> None:
        self.panel.title.setText(title)
        self.panel.advice.setText(_("Nothing changes until you choose Set aside."))
        self.train_button.hide()
        self._bar.show()
        self._ticker.start()
        self._job = self._bench.jobs.start(title, work, self._compared, on_error=self._failed)

    def _show_progress(self) -> None:
        if self._job:
            self._bar.setValue(round(100 * (self._job.fraction or 0)))

    def _still_open(self) -> bool:
        """Called as the job ends, which may be after the dialog has gone."""
        if self._job is None or self._job.cancelled:
            return False
        self._ticker.stop()
        self._bar.hide()
        return True

    def _failed(self, error: Exception) -> None:
        self._bench.show_error(error)
        if self._still_open():
            self.panel.title.setText(_("The photos could not be compared"))
            self.panel.advice.setText(str(error))
            self.train_button.show()

    def _compared(self, comparison: Comparison) -> None:
        self._bench.show_problems(comparison.problems)
        if self._still_open():
            self._comparison = comparison
            self.threshold.setEnabled(True)
            self.threshold.setFocus()
            self._regroup()

    def _regroup(self, *_value: object, keep_place: bool = False) -> None:
        threshold, spared = self.threshold.value() / 100, set(self._spared)
        self._value.setText(_("Threshold {threshold:.2f}").format(threshold=threshold))
        self.apply_button.setEnabled(False)
        self.spare_button.setEnabled(bool(self._comparison))
        if self._comparison:
            work = partial(_laid_out, self._comparison, threshold, spared)
            self._worker.submit(work, lambda laid_out: self._show(*laid_out, keep_place))

    def _show(
        self, likes: list[Likes], tiles: list[Tile], sections: list[Section], keep_place: bool
    ) -> None:
        self._likes = likes
        self.grid.show_tiles(tiles, sections, keep_place=keep_place)
        self._pages.setCurrentWidget(self.grid)
        aside = sum(tile.colour is None for tile in tiles)
        text = _(
            "{kept} photos are kept and {aside} set aside. Those stay in the project and on the "
            "disk; training and exports leave them out."
        )
        self.summary.setText(text.format(kept=len(tiles) - aside, aside=aside))
        self.apply_button.setText(_("Set {count} aside").format(count=aside))
        self.apply_button.setEnabled(bool(tiles))

    def _spare(self, rows: Sequence[int]) -> None:
        ids = {self.grid.tiles[row].piece.photo_id for row in rows}
        self._spared = self._spared - ids if ids <= self._spared else self._spared | ids
        self._regroup(keep_place=True)

    def _apply(self) -> None:
        work = partial(thinning.set_aside, self._bench.project, self._likes, self._spared)
        self._finish_with(work, _("Photos set aside: {count}. Undo brings them back."))

    def _bring_back(self) -> None:
        work = partial(thinning.bring_back, self._bench.project)
        self._finish_with(work, _("Photos brought back: {count}."))

    def _finish_with(self, edit: Callable[[], int], report: str) -> None:
        bench = self._bench
        bench.jobs.start(
            _("Thinning"), lambda progress: edit(), lambda n: bench.notify(report.format(count=n))
        )
        self.accept()

    def _close(self) -> None:
        if self._job:
            self._job.cancel()
        self._worker.discard()
        self.deleteLater()


def _laid_out(
    comparison: Comparison, threshold: float, spared: Collection[int]
) -> tuple[list[Likes], list[Tile], list[Section]]:
    def tile(photo: Photo, cosine: float | None = None) -> Tile:
        corners = boxes_of(comparison.pieces[photo.id]).reshape(-1, 2)
        box = bounds(corners) if len(corners) else (0, 0, photo.width, photo.height)
        piece = Piece(box, confirmed=True, photo_id=photo.id)
        if cosine is None or photo.id in spared:
            return Tile(photo.path, piece, _("Kept"), _KEPT_COLOUR)
        return Tile(photo.path, piece, f"{cosine:.2f}")

    likes, tiles, sections = comparison.likes(threshold), [], []
    for one in likes:
        if one.others:
            tiles += [tile(one.kept), *(tile(*other) for other in one.others)]
            title = _("{name} and {count} like it")
            title = title.format(name=one.kept.path.name, count=len(one.others))
            sections.append(Section(title, 1 + len(one.others)))
    if alone := [tile(one.kept) for one in likes if not one.others]:
        sections.append(Section(_("Like no other"), len(alone)))
    return likes, tiles + alone, sections
