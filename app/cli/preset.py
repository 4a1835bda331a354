"""`traylab preset`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..core.files import unused_path
from ..core.i18n import _
from ..imaging import denoise
from ..imaging.photos import read_photo, write_photo
from ..imaging.preset import Preset
from ..project.presets import choose_preset, delete_preset, presets, store_preset
from ..project.project import Project
from .common import PATH, Outcome, progress_bar, project_argument, reported, table
from .preset_options import preset_from, preset_options

if TYPE_CHECKING:
    from ..studies.presets import Comparison


@click.group(help=_("Keep enhancement presets, and measure whether they help."))
def command() -> None:
    pass


@command.command("list", help=_("The project's presets."))
@project_argument
@reported
def list_(folder: Path) -> Outcome:
    with Project.open(folder) as project:
        found = presets(project).values()
    return Outcome({"presets": [preset.to_dict() for preset in found]}, _table(*found))


@command.command(help=_("Store a preset in the project. With --preset FILE, it loads a file."))
@project_argument
@click.argument("name")
@preset_options
@reported
def save(folder: Path, name: str, **options: Any) -> Outcome:
    with Project.open(folder) as project:
        preset = store_preset(project, replace(preset_from(options, project), name=name))
    return Outcome({"preset": preset.to_dict()}, _table(preset))


@command.command(help=_("Write one of the project's presets to a file."))
@project_argument
@click.argument("name")
@click.argument("file", type=PATH)
@reported
def export(folder: Path, name: str, file: Path) -> Outcome:
    file = unused_path(file)
    with Project.open(folder) as project:
        choose_preset(project, name).save(file)
    return Outcome({"file": file}, _("Wrote {file}.").format(file=file))


@command.command(help=_("Remove a preset. Models trained with it keep their copy."))
@project_argument
@click.argument("name")
@reported
def delete(folder: Path, name: str) -> Outcome:
    with Project.open(folder) as project:
        delete_preset(project, name)
    return Outcome({"deleted": name}, _("Deleted “{name}”.").format(name=name))


@command.command(help=_("Does it help? Cross-validate the instant classifier, raw and enhanced."))
@project_argument
@preset_options
@reported
def check(folder: Path, **options: Any) -> Outcome:
    from ..studies.presets import check_preset

    with Project.open(folder) as project, progress_bar(_("Checking")) as progress:
        return _outcome(check_preset(project, preset_from(options, project), progress))


@command.command(help=_("Search the sliders, and score the best on groups that did not choose it."))
@project_argument
@click.option("--trials", type=click.IntRange(2, 1000), help=_("How many presets to try."))
@click.option("--save", "name", metavar="NAME", help=_("Store the best under this name."))
@preset_options
@reported
def search(folder: Path, trials: int | None, name: str | None, **options: Any) -> Outcome:
    from ..studies.presets import TRIALS, search_presets

    with Project.open(folder) as project, progress_bar(_("Searching")) as progress:
        start = preset_from(options, project)
        found = search_presets(project, start, trials or TRIALS, progress=progress)
        if name:
            found = replace(found, preset=store_preset(project, replace(found.preset, name=name)))
    return _outcome(found)


@command.command(help=_("Add noise to a photo and compare the four filters by PSNR and SSIM."))
@click.argument("photo", type=PATH)
@click.option("--noise", type=click.Choice(list(denoise.NOISES)), default="salt-and-pepper")
@click.option(
    "--amount", type=click.FloatRange(0, 1), help=_("Share of pixels, or sigma as a share of 255.")
)
@click.option("--size", type=click.Choice([3, 5, 7, 9]), default=3, help=_("The filters' width."))
@click.option("--out", type=PATH, metavar="DIR", help=_("Write the five pictures here."))
@reported
def filters(photo: Path, noise: str, amount: float | None, size: int, out: Path | None) -> Outcome:
    amount = denoise.NOISES[noise] if amount is None else amount
    rows = []
    for trial in denoise.compare_filters(read_photo(photo), noise, amount, size):
        name = trial.filter or "none"
        file = unused_path(out / f"{photo.stem}-{noise}-{name}.png") if out else None
        if file:
            write_photo(file, trial.rgb)
        rows.append({"filter": name, "psnr": trial.psnr, "ssim": trial.ssim, "path": file})
    cells = [(row["filter"], f"{row['psnr']:.2f}", f"{row['ssim']:.3f}") for row in rows]
    return Outcome({"filters": rows}, table([_("Filter"), "PSNR (dB)", "SSIM"], cells))


def _outcome(found: "Comparison") -> Outcome:
    keys = ("raw", "enhanced", "difference", "margin", "verdict", "pieces", "groups")
    document = {"preset": found.preset.to_dict(), **{key: getattr(found, key) for key in keys}}
    text = f"{_table(found.preset)}\n\n{found.headline()}\n{found.explanation()}"
    return Outcome(document, text, found.problems)


def _table(*listed: Preset) -> str:
    def shown(on: bool, *values: float) -> str:
        return " ".join(f"{value:g}" for value in values) if on else _("off")

    header = [
        _("Preset"),
        _("Denoise"),
        _("Wavelet gain"),
        _("Saturation"),
        _("Cap"),
        _("Contrast"),
    ]
    rows = [
        (
            preset.name or _("(not saved)"),
            preset.denoise or _("off"),
            shown(preset.use_wavelet, preset.wavelet_gain),
            shown(preset.use_lut, *preset.saturation),
            shown(preset.use_cap, preset.colorfulness_cap),
            shown(preset.use_contrast, *preset.contrast_gain),
        )
        for preset in listed
    ]
    return table(header, rows)
