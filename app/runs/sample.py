"""The sample project: rendered star anise trays, some labelled, and a model learned from them."""

import tempfile
from pathlib import Path

import cv2
import numpy as np

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..core.progress import Progress, part, silent, track
from ..imaging.photos import PhotoFile, write_photo
from ..imaging.render import STAR_ANISE_CLASSES, render_tray
from ..project.project import Project
from .instant import train_instant

SIZE = (1600, 1200)
# Each tray's name, layout, count and make-up in the order of the classes. The lots come first,
# unlabelled, so that the project opens on something to do.
_LOTS = (
    ("lot-a", "spread", 160, (0.97, 0.03, 0.0, 0.0)),
    ("lot-b", "touching", 160, (0.8, 0.12, 0.06, 0.02)),
    ("lot-c", "spread", 90, (0.3, 0.25, 0.2, 0.25)),
)
_LABELLED = tuple(
    (f"labelled-{number}", layout, 90, (0.3, 0.25, 0.25, 0.2))
    for number, layout in enumerate(("spread", "touching", "spread", "touching", "spread"), 1)
)
PIECE_LENGTH = 76


def write_sample(folder: Path, progress: Progress = silent) -> Path:
    """Made beside `folder` and moved there whole, so a cancelled one leaves nothing."""
    if folder.exists() and any(folder.iterdir()):
        raise TrayLabError(_("This folder is not empty. Choose a new one."), folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        with Project.create(Path(scratch, folder.name), "star-anise") as project:
            _add_trays(project, part(progress, 0, 0.8))
            model = train_instant(project, progress=part(progress, 0.8, 1))
            project.set_setting("grading_model", project.stored_path(model))
        folder.mkdir(exist_ok=True)
        for made in project.folder.iterdir():
            made.rename(folder / made.name)
    return folder


def _add_trays(project: Project, progress: Progress) -> None:
    for seed, plan in enumerate(track(_LOTS + _LABELLED, progress), 1):
        name, layout, count, shares = plan
        make_up = dict(zip(STAR_ANISE_CLASSES, shares, strict=True))
        tray = render_tray(
            seed, size=SIZE, count=count, shares=make_up, layout=layout, length=PIECE_LENGTH
        )
        path = project.folder / "photos" / f"rendered-{name}.jpg"
        write_photo(path, _marked_as_rendered(tray.rgb), quality=92)
        with project.edit() as edit:
            (photo_id,) = edit.add_photos([PhotoFile(path).facts()], done=plan in _LABELLED)
            edit.add_pieces(photo_id, tray.pieces if plan in _LABELLED else [])


def _marked_as_rendered(rgb: np.ndarray) -> np.ndarray:
    corner, grey = (12, rgb.shape[0] - 10), (130, 130, 130)
    text = "Rendered by TrayLab, not a photograph"
    return cv2.putText(rgb, text, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.55, grey, 1, cv2.LINE_AA)
