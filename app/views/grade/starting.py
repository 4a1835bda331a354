"""A way in for an inspector who was handed only a model file and a rule file."""

from collections.abc import Sequence
from pathlib import Path

from ...core.i18n import _
from ...core.user import projects_folder
from ...workers.loader import load_then
from ..workbench import Workbench
from .choosers import ask_model, ask_rules


def start_with_model(bench: Workbench, dropped: Sequence[Path] = ()) -> None:
    """Asks for whichever of the two files is not among those `dropped`."""
    given = {path.suffix.lower(): path.resolve() for path in dropped}
    if not (model := given.get(".onnx") or ask_model(bench.window)):
        return
    title = _("Choose the rule file, or Cancel if you have none")
    rules = given.get(".toml") or ask_rules(bench.window, title)

    def work(_progress: object) -> Path:
        from ...grading.station import set_up_station

        return set_up_station(projects_folder(), model, rules)

    def show(folder: Path) -> None:
        from ...project.project import Project

        bench.set_project(Project.open(folder))
        bench.go_to("grade")

    def load(folder: Path) -> None:
        load_then(bench.jobs.latest(), [f"{__package__}.workspace"], lambda: show(folder))

    bench.jobs.start(_("Loading the model"), work, load)
