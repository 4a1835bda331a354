from pathlib import Path

import click

from ..core.boxes import Box
from ..core.errors import Problem, noting
from ..core.i18n import _
from ..core.progress import track
from ..imaging.photos import PhotoFile
from ..inference.finder import METHODS, Method, find_in_file
from ..sources.folder import photo_paths
from .common import Outcome, photos_argument, progress_bar, reported, table
from .documents import photo_document


@click.command(help=_("Locate and count the pieces on photos. No project is needed."))
@photos_argument
@click.option(
    "--method",
    type=click.Choice(METHODS),
    default="learned",
    show_default=True,
    help=_("The contour method needs a plain ground and pieces that do not touch."),
)
@click.option(
    "--region",
    type=(float, float, float, float),
    metavar="X0 Y0 X1 Y1",
    help=_("Look only in this part of each photo, in pixels."),
)
@click.option(
    "--piece-size",
    type=click.FloatRange(2, 100_000),
    metavar="PIXELS",
    help=_("The side of a usual piece's box, if the finder misjudges it."),
)
@click.option("--outlines", is_flag=True, help=_("Add each piece's outline to the JSON."))
@reported
def command(
    photos: tuple[Path, ...],
    method: Method,
    region: Box | None,
    piece_size: float | None,
    outlines: bool,
) -> Outcome:
    problems: list[Problem] = []
    documents, rows = [], []
    with progress_bar(_("Finding pieces")) as progress:
        for path in track(photo_paths(photos, problems), progress):
            with noting(problems, path):
                pieces = find_in_file(
                    PhotoFile(path),
                    method=method,
                    region=region,
                    size=piece_size,
                    outlines=outlines,
                )
                document = photo_document(path, pieces)
                for entry, piece in zip(document["pieces"], pieces, strict=True):
                    if outlines and piece.outline is not None:
                        entry["outline"] = piece.outline.astype(float).round(2).tolist()
                documents.append(document)
                rows.append([path.name, len(pieces)])
    return Outcome({"photos": documents}, table([_("Photo"), _("Pieces")], rows), problems)
