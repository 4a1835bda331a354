"""A way in for an inspector who was handed only a model file and a rule file."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from ...core.files import safe_name, unused_path
from ...core.i18n import _
from ...core.user import projects_folder
from ..workbench import Workbench


def ask_model(parent: QWidget) -> Path | None:
    return ask_file(parent, _("Choose the model file"), _("Models (*.onnx)"))


def ask_rules(parent: QWidget, start: Path | None = None) -> Path | None:
    return ask_file(parent, _("Choose the rule file"), _("Rules (*.toml)"), start)


def ask_file(parent: QWidget, title: str, kinds: str, start: Path | None = None) -> Path | None:
    chosen, _kind = QFileDialog.getOpenFileName(parent, title, str(start or ""), kinds)
    return Path(chosen).resolve() if chosen else None


def ask_target(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` gives each ending's title, the default first."""
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    start = projects_folder().parent / f"{safe_name(name)}{next(iter(kinds))}"
    chosen, kind = QFileDialog.getSaveFileName(parent, title, str(start), ";;".join(filters))
    if not chosen:
        return None
    path, suffix = Path(chosen).resolve(), filters.get(kind, start.suffix)
    # The dialog asked before replacing the name as typed, but not that name with an ending.
    return path if path.suffix.lower() in kinds else unused_path(path.with_name(path.name + suffix))


def start_with_model(bench: Workbench) -> None:
    if model := ask_model(bench.window):
        rules = ask_rules(bench.window, model.parent)

        def show(folder: Path) -> None:
            from ...project.project import Project

            bench.set_project(Project.open(folder))
            bench.go_to("grade")

        bench.jobs.start(_("Loading the model"), lambda _progress: _project_for(model, rules), show)


def _project_for(model: Path, rule_file: Path | None) -> Path:
    from ...grading.grader import choose_model
    from ...grading.rule_files import load_rules, set_project_rules
    from ...inference.model_file import read_info
    from ...project.project import Project

    rules, classes = load_rules(rule_file) if rule_file else None, read_info(model).classes
    folder = unused_path(projects_folder() / safe_name(rules.name if rules else model.stem))
    with Project.create(folder, classes=classes) as project:
        choose_model(project, model)
        if rules:
            set_project_rules(project, rules)
    return folder
