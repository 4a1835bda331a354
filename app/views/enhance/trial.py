"""“Does it help?” and the search for a better preset."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ...core.errors import TrayLabError
from ...core.i18n import _
from ...core.progress import Progress
from ...imaging.preset import PAPER, Preset
from ..widgets.basics import button, column, heading, row, text_label
from ..workbench import Workbench

if TYPE_CHECKING:
    from ...studies.presets import Comparison


class PresetTrial(QWidget):
    chosen = Signal(object)

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._preset = PAPER
        self.found: Comparison | None = None
        self.check_button = button(_("Does it help?"), self.check, primary=True)
        self.search_button = button(_("Find a better one"), self.search)
        self.search_button.setToolTip(_("Search the four sliders for a better preset."))
        self.use_button = button(_("Put those settings on the sliders"), self._use)
        self.headline = heading("", 1.0)
        self.headline.setWordWrap(True)
        self.details = text_label(wrap=True, muted=True)
        buttons = row(self.check_button, self.search_button)
        self.setLayout(column(self.headline, self.details, self.use_button, buttons))
        self._advise()

    @property
    def idle(self) -> bool:
        return self.check_button.isEnabled()

    def show_preset(self, preset: Preset) -> None:
        self._preset = preset
        if self.found:
            other = self.found.preset != preset
            self.use_button.setVisible(other)
            note = [_("Not the settings on the sliders.")] if other else []
            self.details.setText(" ".join([*note, self.found.explanation()]))

    def check(self) -> None:
        project, preset = self._bench.project, self._preset

        def work(progress: Progress) -> "Comparison":
            from ...studies.presets import check_preset

            return check_preset(project, preset, progress)

        self._run(_("Checking the preset"), work, "{result}")

    def search(self) -> None:
        project, preset = self._bench.project, self._preset

        def work(progress: Progress) -> "Comparison":
            from ...studies.presets import search_presets

            return search_presets(project, preset, progress=progress)

        self._run(_("Searching for a preset"), work, _("Best found. {result}"))

    def _run(self, title: str, work: Callable[[Progress], "Comparison"], headline: str) -> None:
        def done(found: "Comparison") -> None:
            self._say(headline.format(result=found.headline()), "")
            self.found = found
            self.show_preset(self._preset)
            self._bench.show_problems(found.problems)

        self._say("", f"{title}…", idle=False)
        self._bench.jobs.start(title, work, done, on_error=self._failed, on_end=self._advise)

    def _advise(self) -> None:
        self._say(
            "", _("Enhancing can also hurt a classifier. Measure it on your labelled pieces.")
        )

    def _failed(self, error: Exception) -> None:
        if isinstance(error, TrayLabError):
            self._say("", str(error))
        else:
            self._bench.show_error(error)

    def _say(self, headline: str, details: str, idle: bool = True) -> None:
        self.found = None
        self.headline.setText(headline)
        self.headline.setVisible(bool(headline))
        self.details.setText(details)
        self.use_button.hide()
        for starter in (self.check_button, self.search_button):
            starter.setEnabled(idle)

    def _use(self) -> None:
        if self.found:
            self.chosen.emit(self.found.preset)
