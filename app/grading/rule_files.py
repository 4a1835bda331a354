"""Rule files (TOML), the examples that come with the templates, and a project's own rules."""

import json
import math
import tomllib
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import TrayLabError
from ..core.files import read_text, write_bytes
from ..core.i18n import _, title_of
from ..core.shipped import shipped
from .rules import Grade, Kind, Limit, Rules

if TYPE_CHECKING:
    from ..project.project import Project

FORMAT = 1
MAX_FILE_BYTES = 1 << 20
MAX_LIMITS = 500
RULES_SETTING = "rules"
_PERCENT, _PIECES = ("min_percent", "max_percent"), ("min_pieces", "max_pieces")
_KEYS = {
    Kind.SHARE: ("classes", "by", *_PERCENT),
    Kind.NONE: ("classes",),
    Kind.DECLARED: ("classes", "by", *_PERCENT),
    Kind.PIECES_PER_MASS: ("per_g", *_PIECES),
    Kind.SIZE: ("dimension", "min_mm", "max_mm", *_PERCENT),
}


def load_rules(path: Path) -> Rules:
    try:
        # Rules pasted from an e-mail or a web page come with no-break spaces.
        return rules_from(tomllib.loads(read_text(path, MAX_FILE_BYTES).replace("\xa0", " ")))
    except (ValueError, RecursionError) as error:
        reason = _("This is not a readable rule file: {cause}").format(cause=error)
        raise TrayLabError(reason, path) from None
    except TrayLabError as error:
        raise TrayLabError(error.reason, path) from None


def save_rules(path: Path, rules: Rules) -> None:
    write_bytes(path, rules_text(rules).encode())


def rules_text(rules: Rules) -> str:
    document = rules_document(rules)
    grades = document.pop("grades")
    lines = [f"{key} = {_toml(value)}" for key, value in document.items()]
    for grade in grades:
        lines += ["", "[[grades]]", f"name = {_toml(grade['name'])}", "limits = ["]
        lines += [f"    {_toml(limit)}," for limit in grade["limits"]] + ["]"]
    return "\n".join(lines) + "\n"


def project_rules(project: "Project") -> Rules | None:
    """The project's own rules, or else its template's examples."""
    if stored := project.setting(RULES_SETTING):
        return rules_from(stored)
    return example_rules().get(project.setting("template"))


def set_project_rules(project: "Project", rules: Rules) -> None:
    project.set_setting(RULES_SETTING, rules_document(rules))


@cache
def example_rules() -> dict[str, Rules]:
    """By template name."""
    files = sorted(shipped("resources", "rules").glob("*.toml"))
    return {file.stem: rules_from(tomllib.loads(file.read_text("utf-8"))) for file in files}


def are_examples(rules: Rules) -> bool:
    """Rules stay examples until a grade or a limit is changed, in the editor or in their file."""
    return any(rules.grades == example.grades for example in example_rules().values())


def rules_title(rules: Rules | None) -> str:
    if rules is None:
        return _("No rules")
    text = _("{name} (example rules)") if are_examples(rules) else "{name}"
    return text.format(name=title_of(rules.name))


def rules_document(rules: Rules) -> dict[str, Any]:
    grades = [
        {"name": grade.name, "limits": [limit_document(limit) for limit in grade.limits]}
        for grade in rules.grades
    ]
    masses = {"piece_mass_g": list(rules.piece_mass_g)} if rules.piece_mass_g else {}
    return {"format": FORMAT, "name": rules.name, **masses, "grades": grades}


def limit_document(limit: Limit) -> dict[str, Any]:
    values = {**vars(limit), "classes": list(limit.classes)}
    values |= dict(zip(_bound_keys(limit.kind), (limit.at_least, limit.at_most), strict=True))
    stated = {key: values[key] for key in _KEYS[limit.kind] if values[key] is not None}
    return {"kind": str(limit.kind), **stated}


def rules_from(document: dict[str, Any]) -> Rules:
    """Checks every value, and names the grade and the limit of a wrong one."""
    if not isinstance(document.get("format"), int):
        raise TrayLabError(_("A rule file begins with the line: format = 1"))
    if document["format"] > FORMAT:
        raise TrayLabError(_("These rules were made by a newer TrayLab. Update TrayLab."))
    _only(document, ("format", "name", "piece_mass_g", "grades"))
    grades = tuple(map(_grade, _tables(document, "grades")))
    if not grades:
        raise TrayLabError(_("The rules hold no grade. Add at least one."))
    if len({grade.name for grade in grades}) < len(grades):
        raise TrayLabError(_("Two grades have the same name. Rename one."))
    if sum(len(grade.limits) + 1 for grade in grades) > MAX_LIMITS:
        raise TrayLabError(_("The rules hold more than {limit} limits.").format(limit=MAX_LIMITS))
    return Rules(_name(document.get("name")), grades, _piece_mass(document.get("piece_mass_g")))


def _grade(table: dict[str, Any]) -> Grade:
    _only(table, ("name", "limits"))
    name, limits = _name(table.get("name")), []
    for number, limit in enumerate(_tables(table, "limits"), 1):
        try:
            limits.append(_limit(limit))
        except TrayLabError as error:
            reason = _("Grade “{grade}”, limit {number}: {reason}")
            raise TrayLabError(
                reason.format(grade=name, number=number, reason=error.reason)
            ) from None
    return Grade(name, tuple(limits))


def _limit(table: dict[str, Any]) -> Limit:
    kind = Kind(_choice(table.get("kind"), "kind", list(Kind)))
    _only(table, ("kind", *_KEYS[kind]))
    names = table.get("classes", [])
    classes = tuple(map(_name, names if isinstance(names, list) else [names]))
    if "classes" in _KEYS[kind] and not classes:
        raise TrayLabError(_("Name at least one class."))
    most = math.inf if kind is Kind.PIECES_PER_MASS else 100
    low, high = (None, None) if kind is Kind.NONE else _bounds(table, _bound_keys(kind), most)
    sizes = _bounds(table, ("min_mm", "max_mm")) if kind is Kind.SIZE else (None, None)
    if not (per_g := _number(table.get("per_g", Limit.per_g), "per_g")):
        raise TrayLabError(_("The mass must be above 0 g."))
    by = _choice(table.get("by", Limit.by), "by", ("count", "mass"))
    dimension = _choice(table.get("dimension", Limit.dimension), "dimension", ("length", "width"))
    return Limit(kind, classes, low, high, by, per_g, dimension, *sizes)


def _bound_keys(kind: Kind) -> tuple[str, str]:
    return _PIECES if kind is Kind.PIECES_PER_MASS else _PERCENT


def _bounds(
    table: dict[str, Any], keys: tuple[str, str], most: float = math.inf
) -> tuple[float | None, float | None]:
    low, high = (_number(table[key], key, most) if key in table else None for key in keys)
    if low is None and high is None:
        raise TrayLabError(_("Give {low}, {high} or both.").format(low=keys[0], high=keys[1]))
    if low is not None and high is not None and low > high:
        raise TrayLabError(_("The lower bound is above the upper one."))
    return low, high


def _number(value: Any, key: str, most: float = math.inf) -> float:
    if type(value) not in (int, float) or not 0 <= value <= min(most, 1e9):
        reason = _("{key} is {value!r}, but must be a number from 0 to {most:g}, without quotes.")
        raise TrayLabError(reason.format(key=key, value=value, most=min(most, 1e9)))
    return float(value)


def _piece_mass(masses: Any) -> tuple[float, float] | None:
    if masses is None:
        return None
    if not isinstance(masses, list) or len(masses) != 2:
        raise TrayLabError(_("piece_mass_g must be two numbers, such as [0.4, 4]."))
    low, high = sorted(_number(mass, "piece_mass_g") for mass in masses)
    return low, high


def _name(value: Any) -> str:
    if type(value) not in (str, int) or not str(value).strip():
        raise TrayLabError(_("The rules, each grade and each class need a name."))
    return " ".join(str(value).split())


def _choice(value: Any, key: str, choices: Collection[str]) -> str:
    chosen = str(value).strip().lower()
    if chosen not in choices:
        reason = _("{key} must be one of: {choices}.")
        raise TrayLabError(reason.format(key=key, choices=", ".join(choices)))
    return chosen


def _tables(parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
    tables = parent.get(key, [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise TrayLabError(_("{key} must be a list of tables.").format(key=key))
    return tables


def _only(table: dict[str, Any], known: Collection[str]) -> None:
    """A misspelt key must not drop a limit in silence."""
    for key in table:
        if key not in known:
            reason = _("“{key}” has no meaning here. Use: {known}.")
            raise TrayLabError(reason.format(key=key, known=", ".join(known)))


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
