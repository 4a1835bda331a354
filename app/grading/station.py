"""The project of a computer that only grades, made from a model file and a rule file."""

from pathlib import Path

from ..core.files import safe_name, unused_path
from ..core.i18n import _
from ..core.user import preference, set_preference
from ..inference.model import load_model
from ..project.project import Project
from ..sources.folder import is_project
from .grader import choose_model
from .rule_files import load_rules, set_project_rules

_STATIONS = "stations"


def set_up_station(projects: Path, model: Path, rule_file: Path | None) -> Path:
    """A model of the same classes as an earlier one goes to that one's project, so that the lots
    stay together and no report number is given twice."""
    rules = load_rules(rule_file) if rule_file else None
    classes = load_model(model).info.classes
    known, key = preference(_STATIONS, {}), "\n".join(sorted(classes))
    if key in known and is_project(Path(known[key])):
        project = Project.open(known[key])
    else:
        folder = unused_path(projects / safe_name(rules.name if rules else _("Grading")))
        project = Project.create(folder, classes=classes)
    with project:
        choose_model(project, model)
        if rules:
            set_project_rules(project, rules)
    set_preference(_STATIONS, known | {key: str(project.folder)})
    return project.folder
