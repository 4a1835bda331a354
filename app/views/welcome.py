"""What the window shows before a project is open."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCommandLinkButton, QListWidget, QListWidgetItem, QWidget

from ..core.i18n import _
from .icons import icon
from .opening import Opener, recent_projects
from .widgets.basics import column, heading, row, text_label

_CHOICE_STYLE = (
    "QCommandLinkButton { border: 1px solid transparent; border-radius: 4px; }"
    "QCommandLinkButton:hover { background: palette(base); }"
    "QCommandLinkButton:focus { background: palette(base); border-color: palette(highlight); }"
)


class Welcome(QWidget):
    def __init__(self, opener: Opener) -> None:
        super().__init__()
        self._opener = opener
        offers = {
            "sample": (
                _("Try the sample project"),
                _("Rendered star anise trays and a model, ready to label and grade."),
                opener.open_sample,
            ),
            "folder": (
                _("Open a folder of photos"),
                _("Or drop one here. Labels lying beside the photos come in with them."),
                opener.choose_folder,
            ),
            "new": (
                _("New project"),
                _("Start from the classes for star anise, goji or jujubes, or from your own."),
                opener.new_project,
            ),
            "grade": (
                _("Grade with a model file"),
                _("You were given a model, and perhaps rules, and want to grade lots."),
                lambda: opener.start_with_model(),
            ),
            "open": (_("Open a project"), _("Go on where you left off."), opener.choose_project),
        }
        self.buttons = {name: QCommandLinkButton(*offer[:2]) for name, offer in offers.items()}
        for name, choice in self.buttons.items():
            choice.clicked.connect(offers[name][2])
            choice.setIcon(QIcon())
            choice.setIconSize(QSize(32, 32))
            choice.setFixedHeight(56)
            choice.setAutoDefault(True)  # which is what lets Enter press it
            choice.setStyleSheet(_CHOICE_STYLE)
        self._recent_title = heading(_("Recent projects"))
        self.recent = QListWidget()
        self.recent.setMaximumHeight(150)
        self.recent.itemClicked.connect(self._open_recent)
        self.recent.itemActivated.connect(self._open_recent)
        motto = _("From a photo of a tray to labels, a trained model and a lot grade.")
        content = QWidget(minimumWidth=580)
        content.setLayout(
            column(
                heading("TrayLab", 2.4),
                text_label(motto, muted=True),
                *self.buttons.values(),
                self._recent_title,
                self.recent,
            )
        )
        self.setLayout(column(None, row(None, content, None), None, margin=12))

    def add_icons(self) -> None:
        """Apart from the rest, since reading the icon fonts would hold up the first paint."""
        names = (
            "star-four-points-outline",
            "folder-image",
            "plus-box-outline",
            "clipboard-check-outline",
            "folder-open-outline",
        )
        for choice, name in zip(self.buttons.values(), names, strict=True):
            choice.setIcon(icon(name, "#2f76c9"))

    def refresh(self) -> None:
        self.recent.clear()
        for folder in recent_projects():
            item = QListWidgetItem(f"{folder.name}  –  {folder.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(folder))
        for widget in (self._recent_title, self.recent):
            widget.setVisible(self.recent.count() > 0)
        self.recent.setCurrentRow(0)
        (self.recent if self.recent.count() else self.buttons["sample"]).setFocus()

    def _open_recent(self, item: QListWidgetItem) -> None:
        if self.isVisible():  # one click may also count as activating
            self._opener.open_project(Path(item.data(Qt.ItemDataRole.UserRole)))
