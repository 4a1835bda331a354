"""The models on offer, each as a card with its paper, its size and its speed on this computer."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QFont, QPainter, QPen
from PySide6.QtWidgets import (
    QComboBox,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from ...core.i18n import _, title_of
from ...runs.catalogue import Entry, catalogue
from ...runs.speed import milliseconds
from ..widgets.basics import column, plain_tip

_Index = QModelIndex | QPersistentModelIndex
_NAME = Qt.ItemDataRole.UserRole
_PADDING = 7
# Each shelf's title, whether it holds classifiers, and the roles on it.
SHELVES = (
    (_("Classifiers"), True, ("paper", "instant")),
    (_("Baseline classifiers"), True, ("baseline",)),
    (_("Ablation variants"), True, ("variant",)),
    (_("Detectors and other networks"), False, ("paper", "baseline", "variant")),
)


def _on_shelf(entry: Entry, shelf: int) -> bool:
    _title, classifiers, roles = SHELVES[shelf]
    return (entry.task == "classify") == classifiers and entry.role in roles


def _card_text(entry: Entry) -> str:
    if entry.paper is None:
        lines = _("Colour, texture and shape; no network"), _("Ready in seconds")
    else:
        ms = milliseconds(entry)
        size = _("{millions:.1f} M parameters · about {ms} ms here").format(
            millions=entry.parameters / 1e6, ms=f"{ms:.1f}" if ms < 10 else f"{ms:.0f}"
        )
        lines = title_of(entry.paper.short), size
    return "\n".join((title_of(entry.title), *lines))


class _Card(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(100, 3 * option.fontMetrics.height() + 2 * _PADDING + 3)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        palette, chosen = option.palette, bool(option.state & QStyle.StateFlag.State_Selected)
        frame, step = option.rect.adjusted(1, 1, -2, -3), option.fontMetrics.height()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(palette.highlight(), 2) if chosen else QPen(palette.mid(), 1))
        painter.setBrush(palette.base())
        painter.drawRoundedRect(frame, 5, 5)
        for number, line in enumerate(index.data().split("\n")):
            font = QFont(option.font)
            font.setBold(number == 0)
            painter.setFont(font)
            painter.setPen((palette.placeholderText() if number else palette.text()).color())
            area = frame.adjusted(_PADDING + 2, _PADDING - 1 + number * step, -_PADDING, 0)
            text = painter.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area, Qt.AlignmentFlag.AlignTop, text)
        painter.restore()


class ModelCards(QWidget):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.shelf = QComboBox()
        self.shelf.setAccessibleName(_("Kind of model"))
        self.shelf.addItems([title for title, _classifiers, _roles in SHELVES])
        self.list = QListWidget()
        self.list.setAccessibleName(_("Model"))
        self.list.setItemDelegate(_Card(self.list))
        self.list.setFrameShape(QListWidget.Shape.NoFrame)
        self.list.viewport().setAutoFillBackground(False)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setLayout(column(self.shelf, self.list))
        self._fill(0)
        self.shelf.currentIndexChanged.connect(self._fill)
        self.list.currentRowChanged.connect(self._moved)

    @property
    def entry(self) -> Entry:
        return catalogue()[self.list.currentItem().data(_NAME)]

    def choose(self, name: str) -> None:
        entry = catalogue()[name]
        self.shelf.setCurrentIndex(next(n for n in range(len(SHELVES)) if _on_shelf(entry, n)))
        names = [self.list.item(row).data(_NAME) for row in range(self.list.count())]
        self.list.setCurrentRow(names.index(name))

    def _fill(self, shelf: int) -> None:
        self.list.clear()
        for entry in catalogue().values():
            if _on_shelf(entry, shelf):
                item = QListWidgetItem(_card_text(entry), self.list)
                item.setData(_NAME, entry.name)
                if entry.paper:
                    note = _("The time is an estimate for one input of the paper's size.")
                    item.setToolTip(plain_tip(f"{entry.paper.title}\n{note}"))
        self.list.setCurrentRow(0)

    def _moved(self, row: int) -> None:
        if row >= 0:
            self.chosen.emit()
