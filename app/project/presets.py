"""A project's named presets."""

from dataclasses import replace
from pathlib import Path

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..imaging.preset import PAPER, Preset
from .edit import tidy_name
from .project import Project

SETTING = "presets"
WORKING_SETTING = "working_preset"


def presets(project: Project) -> dict[str, Preset]:
    """By name, the paper's first."""
    stored = map(Preset.from_dict, project.setting(SETTING, []))
    return {preset.name: preset for preset in (PAPER, *stored)}


def working_preset(project: Project) -> Preset:
    """The sliders as they were left, named after the preset that they started from."""
    return Preset.from_dict(project.setting(WORKING_SETTING, PAPER.to_dict()))


def keep_working_preset(project: Project, preset: Preset) -> None:
    project.set_setting(WORKING_SETTING, preset.to_dict())


def store_preset(project: Project, preset: Preset) -> Preset:
    """It replaces one of the same name. Models keep their own copies, so none of them changes."""
    if not preset.name.strip():
        raise TrayLabError(_("A preset needs a name."))
    preset = replace(preset, name=tidy_name(preset.name))
    _refuse_paper(preset.name)
    _store(project, presets(project) | {preset.name: preset})
    return preset


def delete_preset(project: Project, name: str) -> None:
    _refuse_paper(name)
    kept = presets(project)
    if not kept.pop(name, None):
        raise _unknown(name, kept)
    _store(project, kept)


def choose_preset(project: Project | None, name_or_file: str) -> Preset:
    known = presets(project) if project else {PAPER.name: PAPER}
    if name_or_file in known:
        return known[name_or_file]
    if Path(name_or_file).is_file():
        return Preset.load(Path(name_or_file).resolve())
    if name_or_file.casefold() == PAPER.name.casefold():
        return PAPER
    raise _unknown(name_or_file, known)


def _store(project: Project, kept: dict[str, Preset]) -> None:
    project.set_setting(SETTING, [p.to_dict() for name, p in kept.items() if name != PAPER.name])


def _refuse_paper(name: str) -> None:
    if name == PAPER.name:
        reason = _("“{name}” always holds the paper's values. Choose another name.")
        raise TrayLabError(reason.format(name=name))


def _unknown(name: str, known: dict[str, Preset]) -> TrayLabError:
    reason = _("There is no preset or file “{name}”. The presets are: {known}.")
    return TrayLabError(reason.format(name=name, known=", ".join(known)))
