"""The menu bar and the shortcut sheet, both filled from the same commands."""

import re
from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QDialog, QMenu, QMenuBar, QTreeWidget, QTreeWidgetItem

from ..core.i18n import _
from .commands import CommandAction, Menu
from .opening import Opener, recent_projects
from .widgets.basics import button, column, row

_SHEET_ORDER = ("workspace", None, "edit", "view", "file", "help")
_ON_ANY_PHOTO = (
    (_("Zoom at the pointer"), _("Wheel")),
    (_("Pan"), _("Middle or right drag")),
)


class Menus:
    def __init__(self, bar: QMenuBar, opener: Opener) -> None:
        self._bar = bar
        self._opener = opener
        self.actions: Sequence[CommandAction] = []
        self.gestures: Sequence[tuple[str, str]] = ()
        self._menus: dict[Menu, QMenu] = {
            "file": bar.addMenu(_("&File")),
            "edit": bar.addMenu(_("&Edit")),
            "view": bar.addMenu(_("&View")),
            "workspace": bar.addMenu(""),
            "help": bar.addMenu(_("&Help")),
        }
        self._recent = QMenu(_("Open recent"), bar)
        self._recent.aboutToShow.connect(self._list_recent)
        for menu in self._menus.values():
            menu.aboutToShow.connect(self._grey_out)
            menu.aboutToHide.connect(self._revive)

    def fill(self, actions: Sequence[CommandAction], workspace_title: str) -> None:
        self.actions = actions
        self._menus["workspace"].setTitle(_with_mnemonic(workspace_title))
        for name, menu in self._menus.items():
            menu.clear()
            for action in actions:
                if action.command.menu == name:
                    if action.command.separated:
                        menu.addSeparator()
                    menu.addAction(action)
            menu.menuAction().setVisible(not menu.isEmpty())
        self._menus["file"].insertMenu(self._menus["file"].actions()[2], self._recent)

    def show_sheet(self) -> None:
        sheet = QTreeWidget()
        sheet.setRootIsDecorated(False)
        sheet.setAlternatingRowColors(True)
        sheet.setHeaderLabels([_("Action"), _("Keys")])
        keyed = [a for a in self.actions if a.command.title and a.command.keys]
        keyed.sort(key=lambda action: _SHEET_ORDER.index(action.command.menu))
        lines = [(action.command.title, action.keys_text()) for action in keyed]
        own = sum(action.command.menu == "workspace" for action in keyed)
        lines[own:own] = [*self.gestures, *_ON_ANY_PHOTO]
        sheet.addTopLevelItems([QTreeWidgetItem(list(line)) for line in lines])
        sheet.setStyleSheet("QTreeView::item { padding: 3px 12px 3px 2px; }")
        sheet.resizeColumnToContents(0)
        dialog = QDialog(self._bar.window())
        dialog.setWindowTitle(_("Shortcuts"))
        dialog.setLayout(column(sheet, row(None, button(_("Close"), dialog.accept)), margin=10))
        dialog.finished.connect(dialog.deleteLater)
        dialog.resize(640, 620)
        dialog.open()

    def _grey_out(self) -> None:
        for action in self.actions:
            action.setEnabled(action.command.enabled())
            action.refresh()

    def _revive(self) -> None:
        for action in self.actions:
            action.setEnabled(True)

    def _list_recent(self) -> None:
        self._recent.clear()
        for folder in recent_projects():
            opening = partial(self._opener.open_project, folder)
            self._recent.addAction(str(folder).replace("&", "&&"), opening)
        if self._recent.isEmpty():
            self._recent.addAction(_("No projects yet")).setEnabled(False)


def _with_mnemonic(title: str) -> str:
    """Alt and its first letter that no other menu has opens it; Alt+W if it has no such letter."""
    marked, found = re.subn("(?![FEVH])[A-Z]|[a-z]", r"&\g<0>", title, count=1)
    return marked if found else f"{title}(&W)"
