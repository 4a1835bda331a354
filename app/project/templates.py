"""Product templates: the class lists of the papers."""

import tomllib
from dataclasses import dataclass
from functools import cache

from ..core.errors import TrayLabError
from ..core.i18n import _, title_of
from ..core.shipped import shipped


@dataclass(frozen=True)
class Template:
    title: str
    classes: list[str]


@cache
def templates() -> dict[str, Template]:
    listed = tomllib.loads(shipped("resources", "templates.toml").read_text(encoding="utf-8"))
    return {
        name: Template(title_of(entry["title"]), entry["classes"]) for name, entry in listed.items()
    }


def template_classes(name: str) -> list[str]:
    if name not in templates():
        reason = _("There is no template “{name}”. Choose from: {names}.")
        raise TrayLabError(reason.format(name=name, names=", ".join(templates())))
    return templates()[name].classes
