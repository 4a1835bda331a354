from collections import Counter
from pathlib import Path

import click

from ..core.errors import Problem, noting
from ..core.i18n import _
from ..core.progress import track
from ..imaging.photos import PhotoFile
from ..inference.model import load_model
from ..sources.folder import photo_paths
from .common import (
    PATH,
    Outcome,
    photos_argument,
    progress_bar,
    reported,
    restoration_option,
    table,
)
from .documents import photo_document


@click.command(help=_("Find the pieces on photos and name their classes. No project is needed."))
@click.argument("model", type=PATH)
@photos_argument
@click.option("--single", is_flag=True, help=_("Each photo shows one piece."))
@restoration_option
@reported
def command(
    model: Path, photos: tuple[Path, ...], single: bool, restoration: str | None
) -> Outcome:
    loaded = load_model(model, restoration)
    problems: list[Problem] = []
    documents, rows = [], []
    with progress_bar(_("Predicting")) as progress:
        for path in track(photo_paths(photos, problems), progress):
            with noting(problems, path):
                pieces = loaded.predict_file(PhotoFile(path), single)
                counts = Counter(piece.class_name for piece in pieces)
                documents.append(photo_document(path, pieces))
                rows.append([path.name, len(pieces), *(counts[c] for c in loaded.info.classes)])
    text = table([_("Photo"), _("Pieces"), *loaded.info.classes], rows)
    return Outcome({"photos": documents}, text, problems)
