"""`traylab thin`."""

from pathlib import Path

import click

from ..core.i18n import _
from ..inference.similarity import DEFAULT_THRESHOLD
from ..project.project import Project
from ..project.thinning import Likes, bring_back, compare_photos, set_aside
from .common import PATH, Outcome, progress_bar, project_argument, reported, table


@click.command(help=_("List the groups of near-identical photos, and set all but one aside."))
@project_argument
@click.option("--model", type=PATH, help=_("A siamese-vgg model; by default the project's."))
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1, min_open=True),
    default=DEFAULT_THRESHOLD,
    show_default=True,
    help=_("Photos at least this similar are one group. Higher keeps more."),
)
@click.option("--apply", is_flag=True, help=_("Set the photos aside. No file is deleted."))
@click.option("--bring-back", "back", is_flag=True, help=_("Undo all setting aside."))
@reported
def command(folder: Path, model: Path | None, threshold: float, apply: bool, back: bool) -> Outcome:
    if apply and back:
        raise click.UsageError(_("Choose either --apply or --bring-back."))
    with Project.open(folder) as project, progress_bar(_("Comparing photos")) as progress:
        if back:
            count = bring_back(project)
            text = _("Photos brought back: {count}.").format(count=count)
            return Outcome({"brought_back": count}, text)
        comparison = compare_photos(project, model, progress=progress)
        likes = comparison.likes(threshold)
        if apply:
            set_aside(project, likes)
    counts = {"kept": len(likes), "aside": len(comparison.photos) - len(likes)}
    if apply:
        text = _("Kept {kept} photos and set {aside} aside.")
    else:
        text = _("This would keep {kept} photos and set {aside} aside. Add --apply to do so.")
    rows = [(one.kept.path.name, len(one.others)) for one in likes if one.others]
    lines = [table([_("Kept"), _("Photos like it")], rows)] if rows else []
    document = {**counts, "applied": apply, "groups": list(map(_described, likes))}
    return Outcome(document, "\n".join([*lines, text.format(**counts)]), comparison.problems)


def _described(likes: Likes) -> dict[str, object]:
    others = [{"path": photo.path, "similarity": cosine} for photo, cosine in likes.others]
    return {"kept": likes.kept.path, "aside": others}
