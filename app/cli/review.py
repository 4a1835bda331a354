from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import numpy as np

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..core.progress import Progress
from ..project import piece_edits
from ..project.health import check_health
from ..project.project import Project
from ..project.review import SHOWS, SORTS, Query, Review, Show, Sort, settle, upheld, uphold
from ..project.review_index import PieceIndex
from ..project.review_opinions import CLUSTERS, MAX_CLUSTERS, form_opinions
from .common import Outcome, progress_bar, project_argument, reported, table
from .documents import piece_document

_ID = click.IntRange(1, 2**62)


@click.command(
    help=_(
        "List the pieces that need a look, or the project's health.\n\n"
        "--accept and --set-class act on each --piece, which counts as reviewed, or else on all "
        "that would be listed, which counts as accepted in bulk."
    )
)
@project_argument
@click.option("--show", type=click.Choice(SHOWS), default="all", help=_("Which pieces."))
@click.option("--class", "class_name", metavar="NAME", help=_("Only this class."))
@click.option("--sort", type=click.Choice(SORTS), default="doubt", help=_("Order in each class."))
@click.option("--like", type=_ID, metavar="ID", help=_("Sort by likeness to this piece."))
@click.option(
    "--clusters",
    type=click.IntRange(2, MAX_CLUSTERS),
    default=CLUSTERS,
    help=_("How many to form."),
)
@click.option("--cluster", type=click.IntRange(1, MAX_CLUSTERS), help=_("Only this cluster."))
@click.option(
    "--limit", type=click.IntRange(1), help=_("At most so many of each class or cluster.")
)
@click.option("--health", is_flag=True, help=_("Class balance, box sizes, duplicates, lost files."))
@click.option("--piece", "ids", type=_ID, metavar="ID", multiple=True, help=_("A piece to change."))
@click.option("--accept", is_flag=True, help=_("Confirm pieces in the class that they have."))
@click.option("--set-class", metavar="NAME", help=_("Confirm pieces in this class."))
@click.option("--delete", is_flag=True, help=_("Delete each --piece."))
@reported
def command(
    folder: Path,
    health: bool,
    ids: tuple[int, ...],
    accept: bool,
    set_class: str | None,
    delete: bool,
    **choice: Any,
) -> Outcome:
    actions = accept + bool(set_class) + delete
    if actions + health > 1 or (delete and not ids) or (ids and not actions):
        raise click.UsageError(_("Give one of --accept, --set-class, or --delete with --piece."))
    if set_class and not (ids or choice["cluster"] or choice["class_name"] or choice["limit"]):
        raise click.UsageError(_("Say which pieces, with --piece, --cluster, --class or --limit."))
    with Project.open(folder) as project, progress_bar(_("Comparing pieces")) as progress:
        if ids:
            _require(project, ids)
            return _change(project, sorted(set(ids)), set_class, delete, reviewed=True)
        index = PieceIndex.load(project)
        if health:
            return _health(index, progress)
        listing = _list(project, index, progress, **choice)
        if not actions:
            return listing
        listed = [piece["id"] for piece in listing.document["pieces"]]
        return _change(project, listed, set_class, delete, reviewed=False)


def _list(
    project: Project,
    index: PieceIndex,
    progress: Progress,
    *,
    show: Show,
    class_name: str | None,
    sort: Sort,
    like: int | None,
    clusters: int,
    cluster: int | None,
    limit: int | None,
) -> Outcome:
    positions = {known.name: known.position for known in index.classes}
    if class_name is not None and class_name not in positions:
        raise TrayLabError(_("The project has no class “{name}”.").format(name=class_name))
    if sort == "likeness" and not like:
        raise click.UsageError(_("Name the piece to compare with, by --like."))
    _require(project, (like,) if like else ())
    show, sort = "clusters" if cluster else show, "likeness" if like else sort
    query = Query(show, sort, positions.get(class_name or ""), like or 0)
    studied = query.needs_opinions or (sort == "doubt" and show != "suggested")
    opinions = form_opinions(project, index, None, clusters, progress) if studied else None
    review = Review(index, opinions, upheld(project))
    arrangement, start = review.arrange(query), 0
    pieces = []
    for key, count in arrangement.sections:
        if cluster in (None, key + 1):
            rows = arrangement.rows[start : start + count][:limit]
            pieces += [_document(review, row) for row in rows.tolist()]
        start += count
    header = [_("Id"), _("Class"), _("Confidence"), _("Likely"), _("Cluster"), _("Photo")]
    lines = [
        [
            p["id"],
            p["class"] or "",
            f"{p['score']:.0%}",
            p["likely"] or "",
            p["cluster"] or "",
            name,
        ]
        for p in pieces
        for name in [p["path"].name]
    ]
    problems = opinions.problems if opinions else []
    return Outcome({"pieces": pieces}, table(header, lines), problems)


def _document(review: Review, row: int) -> dict[str, Any]:
    index, piece, rival = review.index, review.index.piece(row), review.rivals[row]
    return {
        "id": piece.id,
        "path": index.photos[piece.photo_id].path,
        **piece_document(piece),
        "score": round(float(review.confidence[row]), 4),
        "confirmed": piece.confirmed,
        "bulk": piece.bulk,
        "likely": index.classes[rival].name if rival >= 0 else None,
        "cluster": int(review.clusters[row]) + 1 or None,
    }


def _require(project: Project, ids: tuple[int, ...]) -> None:
    if absent := set(ids) - {piece.id for piece in project.pieces_by_id(ids)}:
        raise TrayLabError(_("The project has no piece {id}.").format(id=min(absent)))


def _change(
    project: Project, ids: list[int], class_name: str | None, delete: bool, *, reviewed: bool
) -> Outcome:
    if delete:
        piece_edits.delete_pieces(project, ids)
        count = len(ids)
    else:
        count = settle(project, ids, ids if reviewed else (), class_name)
        if reviewed:
            uphold(project, ids)
    return Outcome({"changed": count}, _("Pieces changed: {count}.").format(count=count))


def _health(index: PieceIndex, progress: Progress) -> Outcome:
    health = check_health(index, progress)
    rows = [[name, count, health.suggested[name]] for name, count in health.confirmed.items()]
    lines = [table([_("Class"), _("Confirmed"), _("Suggested")], rows), ""]
    if len(index):
        sizes = _("Boxes are {least:.0f} to {most:.0f} pixels long, {median:.0f} at the median.")
        least, median, most = np.quantile(index.lengths, [0, 0.5, 1])
        lines.append(sizes.format(least=least, median=median, most=most))
    lines += [
        f"{found.path}: {found.text}" if found.path else found.text for found in health.findings
    ]
    return Outcome(asdict(health), "\n".join(lines))
