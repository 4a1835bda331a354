"""`traylab restore`."""

from pathlib import Path
from typing import Any

import click
import numpy as np

from ..core.errors import Problem, noting
from ..core.files import unused_path
from ..core.i18n import _
from ..core.progress import track
from ..imaging.patches import at_restored_scale
from ..imaging.photos import PhotoFile, write_photo
from ..imaging.sheets import contact_sheet
from ..inference.restorer import MODES, Restorer, open_restorer, trial
from ..sources.folder import photo_paths
from .common import PATH, Outcome, progress_bar, reported, table

_SCORES = ("psnr", "bicubic_psnr", "ssim", "bicubic_ssim")


@click.command(help=_("Enlarge photos fourfold with an srgan or sa-sryolov8 model."))
@click.argument("model", type=PATH)
@click.argument("photos", nargs=-1, type=PATH)
@click.option("--out", type=PATH, help=_("The folder for the results, which are PNG files."))
@click.option(
    "--compare",
    is_flag=True,
    help=_("Reduce each photo first, and show it beside bicubic with PSNR and SSIM."),
)
@click.option("--blur", is_flag=True, help=_("With --compare: blur it before it is reduced."))
@click.option("--mode", type=click.Choice(MODES), help=_("Store when an sa-sryolov8 restores."))
@reported
def command(
    model: Path,
    photos: tuple[Path, ...],
    out: Path | None,
    compare: bool,
    blur: bool,
    mode: str | None,
) -> Outcome:
    if bool(photos) != bool(out) or not (photos or mode):
        raise click.UsageError(_("Give PHOTOS with --out, or --mode."))
    if mode:
        from ..inference.cascade import set_mode

        set_mode(model, mode)
    if not out:
        return Outcome({"mode": mode}, _("Restoration is now: {mode}.").format(mode=mode))
    restorer, documents, problems = open_restorer(model), [], list[Problem]()
    with progress_bar(_("Restoring")) as progress:
        for path in track(photo_paths(photos, problems), progress):
            with noting(problems, path):
                rgb, scores = _result(restorer, PhotoFile(path), compare or blur, blur)
                write_photo(target := unused_path(out / f"{path.stem}.png"), rgb)
                documents.append({"path": path, "out": target, **scores})
    return Outcome({"photos": documents}, _text(documents, out), problems)


def _result(
    restorer: Restorer, photo: PhotoFile, compare: bool, blur: bool
) -> tuple[np.ndarray, dict[str, float]]:
    if not compare:
        return restorer.enlarge(photo.decode()), {}
    rgb = at_restored_scale(photo, ())[0]
    tried = trial(restorer, rgb, np.random.default_rng(0) if blur else None)
    return contact_sheet(tried.panels(), 4, max(*rgb.shape[:2], 320)), tried.scores()


def _text(documents: list[dict[str, Any]], out: Path) -> str:
    text = _("Wrote {count} pictures to {folder}.").format(count=len(documents), folder=out)
    rows = [[d["path"].name, *(f"{d[n]:.3f}" for n in _SCORES)] for d in documents if "psnr" in d]
    header = _("Photo"), _("PSNR"), _("Bicubic PSNR"), _("SSIM"), _("Bicubic SSIM")
    return f"{table(header, rows)}\n{text}" if rows else text
