"""The chosen run: how it is going or how it went, and what can be done with it."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from PySide6.QtWidgets import QTabWidget, QWidget

from ...core.i18n import _
from ...project.runs import Run
from ...runs import wording
from ...runs.catalogue import catalogue
from ...runs.execute import Status
from ..widgets.basics import column, heading, text_label
from ..workbench import Workbench
from .curves import Curves
from .panes import RESULT_PANES


def task_of(run: Run) -> str:
    entry = catalogue().get(run.settings["model"])
    return entry.task if entry else ""


class RunDetails(QWidget):
    def __init__(self, bench: Workbench, buttons: QWidget) -> None:
        super().__init__()
        self._bench = bench
        self.panes: dict[str, Any] = {}
        self._paned: Run | None = None
        """The finished run that the result tabs are for."""
        self._filled: set[QWidget] = set()
        self.headline, self._method = heading(""), text_label(wrap=True, muted=True)
        self.headline.setWordWrap(True)
        self.notices = text_label(wrap=True)
        self.notices.setStyleSheet("color: #d55e00")
        self.tabs, self.curves = QTabWidget(), Curves()
        self.tabs.addTab(self.curves, _("Curves"))
        layout = column(self.headline, self._method, self.notices, buttons, self.tabs)
        layout.setStretch(4, 1)
        self.setLayout(layout)
        self.tabs.currentChanged.connect(self._fill_tab)

    def show_runs(self, runs: Sequence[Run], status: Status | None = None) -> None:
        """Curves of them all, and the rest for the first."""
        run = runs[0]
        self.show_status(run, status)
        self._method.setText(wording.method(run))
        self.notices.setText("\n".join(run.notices[-3:]))
        self.notices.setVisible(bool(run.notices))
        self.curves.show_runs(runs)
        scored = run if run.scores and run.scores.get("pieces") != 0 else None
        if scored != self._paned:
            self._show_tabs(scored)
        if len(runs) > 1:
            self.tabs.setCurrentIndex(0)

    def show_status(self, run: Run, status: Status | None) -> None:
        text = status.stage if status and run.active else wording.headline(run)
        self.headline.setText(_("Run {run} · {text}").format(run=run.id, text=text))

    def _show_tabs(self, run: Run | None) -> None:
        index, self._paned = self.tabs.currentIndex(), None
        while self.tabs.count() > 1:
            self.tabs.removeTab(1)
        for title, name in RESULT_PANES.get(task_of(run) if run else "", {}).items():
            if name not in self.panes:
                module, _colon, widget = name.partition(":")
                self.panes[name] = getattr(import_module(f"..{module}", __package__), widget)(
                    self._bench
                )
            self.tabs.addTab(self.panes[name], title)
        self._paned, self._filled = run, {self.curves}
        least = 1 if run and not run.curve else 0
        self.tabs.setCurrentIndex(min(max(index, least), self.tabs.count() - 1))
        self._fill_tab()

    def _fill_tab(self) -> None:
        pane: Any = self.tabs.currentWidget()
        if self._paned and pane not in self._filled:
            self._filled.add(pane)
            pane.show_run(self._paned)
