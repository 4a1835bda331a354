"""The filters above Review's grid, and the actions beside it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QSlider,
    QSpinBox,
    QWidget,
)

from ...core.classes import PieceClass
from ...core.i18n import _, title_of
from ...project.review import UNCLASSED, Query
from ...project.review_opinions import CLUSTERS, MAX_CLUSTERS
from ..widgets.basics import column, heading, plain_tip, row, swatch, text_label
from .wording import SORT_TITLES

PANEL_WIDTH = 190


class Filters(QWidget):
    class_chosen = Signal(object)
    sort_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.classes, self.sort = QComboBox(), QComboBox()
        self.classes.setMinimumContentsLength(16)
        self.classes.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.classes.setAccessibleName(_("Class"))
        self.sort.setAccessibleName(_("Order"))
        for sort, title in SORT_TITLES.items():
            self.sort.addItem(title, sort)
        self.clusters = QSpinBox(minimum=2, maximum=MAX_CLUSTERS, value=CLUSTERS)
        self.clusters.setPrefix(_("Sets of look-alikes: "))
        self.clusters.setKeyboardTracking(False)
        self.zoom = QSlider(Qt.Orientation.Horizontal)
        self.zoom.setRange(48, 240)
        self.zoom.setValue(88)
        self.zoom.setSingleStep(8)
        self.zoom.setFixedWidth(120)
        self.zoom.setAccessibleName(_("Picture size"))
        size = text_label(_("Picture size"), muted=True)
        self.setLayout(row(self.classes, self.sort, self.clusters, None, size, self.zoom))
        self.classes.activated.connect(lambda: self.class_chosen.emit(self.classes.currentData()))
        self.sort.activated.connect(lambda: self.sort_chosen.emit(self.sort.currentData()))

    def list_classes(self, classes: Sequence[PieceClass]) -> None:
        self.classes.clear()
        self.classes.addItem(_("Every class"), None)
        for known in classes:
            self.classes.addItem(swatch(known.colour), title_of(known.name), known.position)
        self.classes.addItem(_("No class"), UNCLASSED)

    def show_query(self, query: Query) -> None:
        self.classes.setCurrentIndex(max(self.classes.findData(query.position), 0))
        self.sort.setCurrentIndex(self.sort.findData(query.sort))
        self.classes.setVisible(query.show != "clusters")
        self.sort.setVisible(query.show != "clusters")
        self.clusters.setVisible(query.show == "clusters")


class ActionPanel(QWidget):
    def __init__(
        self,
        give_class: Callable[[int], object],
        on_selection: Sequence[QPushButton],
        always: QPushButton,
    ) -> None:
        super().__init__()
        self.setFixedWidth(PANEL_WIDTH)
        self._on_selection = on_selection
        self.selected = heading("", 1.0)
        self.classes = QListWidget()
        self.classes.setAccessibleName(_("Give the selection a class"))
        self.classes.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.classes.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # classes past the tenth have no key
        self.classes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.classes.setSpacing(3)
        self.classes.itemClicked.connect(lambda item: give_class(self.classes.row(item)))
        for key in ("Return", "Enter"):
            shortcut = QShortcut(key, self.classes, context=Qt.ShortcutContext.WidgetShortcut)
            shortcut.activated.connect(lambda: give_class(max(self.classes.currentRow(), 0)))
        self.new_class = QLineEdit(placeholderText=_("Add a class, then Enter"))
        for action in (*on_selection, always):
            action.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(self.selected, self.classes, self.new_class, *on_selection, always))

    def list_classes(self, classes: Sequence[PieceClass]) -> None:
        self.classes.clear()
        for known in classes:
            title = title_of(known.name)
            item = QListWidgetItem(swatch(known.colour), f"{known.key}  {title}", self.classes)
            item.setToolTip(plain_tip(title))

    def show_selected(self, count: int) -> None:
        self.selected.setText(_("Selected: {count:,}").format(count=count))
        for action in self._on_selection:
            action.setEnabled(count > 0)
