"""A project's groups, and its lasting split into training, validation and test photos."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict

import numpy as np
import sqlalchemy as sa

from ..core.groups import Grouping, group_photos
from ..core.i18n import _
from ..core.photos import Photo, Split
from ..core.splits import deal
from .project import Project
from .schema.labels import photos, pieces

# Test before validation: when only one group can be spared, it gives the honest score.
SPLITS: tuple[Split, ...] = ("train", "test", "val")
DEFAULT_RATIO = (0.7, 0.15, 0.15)


def grouping(project: Project) -> Grouping:
    return Grouping(**project.setting("grouping", {}))


def set_grouping(project: Project, chosen: Grouping) -> None:
    project.set_setting("grouping", asdict(chosen))


def groups(project: Project, listed: Sequence[Photo] | None = None) -> dict[int, int]:
    """Each photo's group. Pass `project.photos()` if you have it already."""
    return group_photos(project.photos() if listed is None else listed, grouping(project))


def assign_splits(
    project: Project,
    ratio: tuple[float, float, float] = DEFAULT_RATIO,
    among: Collection[int] | None = None,
) -> dict[int, Split]:
    """Give every labelled or done photo a split, for good, and return each photo's.

    `ratio` is train, validation, test. Splits already given or imported stay; a newcomer joins
    its group, and new groups fill whichever part lacks its share. `among` deals only those
    photos, as a set of their own.
    """
    listed = project.photos()
    group_of = groups(project, listed)
    counts = _class_counts(project, [p for p in listed if among is None or p.id in among])
    splits = {photo.id: photo.split for photo in listed if photo.split}
    held: dict[int, set[Split]] = defaultdict(set)
    for photo_id, split in splits.items():
        held[group_of[photo_id]].add(split)
    fresh: dict[int, Split] = {}
    for photo_id in counts.keys() - splits.keys():
        if sides := held.get(group_of[photo_id]):
            fresh[photo_id] = next(split for split in (*SPLITS[1:], "train") if split in sides)
    fresh |= _deal_rest(counts, splits | fresh, group_of, (ratio[0], ratio[2], ratio[1]))
    if fresh:
        with project.edit() as edit:
            edit.update(photos, [{"id": id, "split": split} for id, split in fresh.items()])
    return splits | fresh


def set_split(project: Project, photo_ids: Collection[int], split: Split | None) -> None:
    """Move the photos, and the rest of their groups, to one side."""
    group_of = groups(project)
    chosen = {group_of.get(photo_id) for photo_id in photo_ids}  # some may have been removed since
    with project.edit(_("Set split")) as edit:
        edit.assign(photos, [id for id, group in group_of.items() if group in chosen], split=split)


def cut_groups(project: Project) -> list[list[Photo]]:
    """The groups whose photos lie on more than one side, which flatters test scores."""
    listed = project.photos()
    group_of = groups(project, listed)
    members = defaultdict(list)
    for photo in listed:
        if photo.split:
            members[group_of[photo.id]].append(photo)
    return [group for group in members.values() if len({photo.split for photo in group}) > 1]


def _deal_rest(
    counts: dict[int, np.ndarray],
    splits: dict[int, Split],
    group_of: dict[int, int],
    shares: Sequence[float],
) -> dict[int, Split]:
    waiting: dict[int, np.ndarray] = {}
    placed = np.zeros((len(SPLITS), len(next(iter(counts.values()), ()))))
    for photo_id, own in counts.items():
        if photo_id in splits:
            placed[SPLITS.index(splits[photo_id])] += own
        else:
            waiting[group_of[photo_id]] = own + waiting.get(group_of[photo_id], 0)
    parts = deal(waiting, shares, placed=placed)
    return {id: SPLITS[parts[group_of[id]]] for id in counts if id not in splits}


def _class_counts(project: Project, listed: Sequence[Photo]) -> dict[int, np.ndarray]:
    """Confirmed pieces per class on each photo. The last column counts done, empty photos."""
    query = (
        sa.select(pieces.c.photo_id, pieces.c.class_id, sa.func.count())
        .where(pieces.c.confirmed, pieces.c.class_id.is_not(None))
        .group_by(pieces.c.photo_id, pieces.c.class_id)
    )
    with project.reading() as connection:
        rows = connection.execute(query).all()
    column = {class_id: index for index, class_id in enumerate(sorted({row[1] for row in rows}))}
    counts: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(len(column) + 1))
    for photo_id, class_id, count in rows:
        counts[photo_id][column[class_id]] = count
    for photo in listed:
        if photo.state == "done" and photo.id not in counts:
            counts[photo.id][-1] = 1
    return {photo.id: counts[photo.id] for photo in listed if photo.id in counts}
