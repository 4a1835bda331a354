"""The options that make up a preset, shared by `enhance` and `preset`."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..imaging.preset import FILTERS, PAPER, SWITCHES, Preset

if TYPE_CHECKING:
    from ..project.project import Project

_STAGES = [switch.removeprefix("use_") for switch in SWITCHES]
_PAIR: dict[str, Any] = {"type": float, "nargs": 2, "metavar": "LOW HIGH"}
_OPTIONS: dict[str, dict[str, Any]] = {
    "--preset": {"metavar": "FILE", "help": _("Start from this file or named preset.")},
    "--wavelet-gain": {"type": float, "metavar": "K", "help": _("Colour detail. Paper: 0.5.")},
    "--saturation": {**_PAIR, "help": _("Bounds of the LUT's change. Paper: -0.1 0.3.")},
    "--colorfulness-cap": {"type": float, "metavar": "C", "help": _("Paper: 100.")},
    "--contrast-gain": {**_PAIR, "help": _("Bounds of the local gain. Paper: 0.1 5.")},
    "--seed": {"type": int, "help": _("The LUT's seed. Default: 42.")},
    "--wavelet": {"metavar": "NAME", "help": _("A PyWavelets name. Paper: haar.")},
    "--edge-thresholds": {**_PAIR, "help": _("Canny's. Default: 20 60.")},
    "--contrast-sigma": {"type": float, "help": _("The contrast window in pixels. Default: 3.")},
    "--denoise": {"type": click.Choice(["none", *FILTERS]), "help": _("Filter noise first.")},
    "--denoise-size": {"type": int, "help": _("The filter's odd width. Default: 3.")},
    "--skip": {"type": click.Choice(_STAGES), "multiple": True, "help": _("Switch a stage off.")},
}  # fmt: skip


def preset_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for name, settings in reversed(_OPTIONS.items()):
        function = click.option(name, **settings)(function)
    return function


def preset_from(options: dict[str, Any], project: "Project | None" = None) -> Preset:
    given = {key: value for key, value in options.items() if value not in (None, ())}
    base = PAPER
    if name_or_file := given.pop("preset", None):
        from ..project.presets import choose_preset

        base = choose_preset(project, name_or_file)
    given |= {f"use_{stage}": False for stage in given.pop("skip", ())}
    if given.get("denoise") == "none":
        given["denoise"] = None
    try:
        return replace(base, **given, name="") if given else base
    except TrayLabError as error:
        raise click.UsageError(error.reason) from None
