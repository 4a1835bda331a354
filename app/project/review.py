"""Reviewing pieces across a project: which to show, in what order, and settling them."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
import sqlalchemy as sa

from ..core.batches import batches
from ..core.i18n import _
from ..core.user import user_name
from .project import Project
from .review_index import PieceIndex, find_ids
from .review_opinions import Opinions
from .schema.base import among
from .schema.labels import photos, pieces

Show = Literal["all", "suggested", "clusters", "mistakes", "bulk", "doubtful"]
Sort = Literal["doubt", "likeness", "largest", "smallest", "photo"]
SHOWS: tuple[Show, ...] = get_args(Show)
SORTS: tuple[Sort, ...] = get_args(Sort)
UNCLASSED = -1
CHECKED_SETTING = "checked_mistakes"
"""Piece id and class id pairs that a person has upheld against the model."""


@dataclass(frozen=True)
class Query:
    show: Show = "all"
    sort: Sort = "doubt"
    position: int | None = None
    """Only this class, or `UNCLASSED`."""
    like: int = 0
    """The piece that `likeness` sorts by."""

    @property
    def needs_opinions(self) -> bool:
        return self.show in ("clusters", "mistakes") or self.sort == "likeness"


@dataclass(frozen=True, eq=False)
class Arrangement:
    rows: np.ndarray
    """Of the index, in the order shown."""
    sections: list[tuple[int, int]]
    """Each one's class position or cluster number, and how many rows it takes."""


class Review:
    """One state of the project, ready to be arranged any way in a few milliseconds."""

    def __init__(
        self, index: PieceIndex, opinions: Opinions | None, checked: Collection[list[int]] = ()
    ) -> None:
        self.index, self.opinions = index, opinions
        self._checked = np.array(list(checked), int).reshape(-1, 2)
        self._orders: dict[tuple[str, int], np.ndarray] = {}

    @cached_property
    def clusters(self) -> np.ndarray:
        return self._aligned(self.opinions.clusters if self.opinions else None, -1)

    @cached_property
    def rivals(self) -> np.ndarray:
        """The other class that a cross-validated model holds likelier than not; else -1."""
        index, opinions = self.index, self.opinions
        if not (opinions and opinions.chances.size):
            return np.full(len(index), -1)
        best = index.positions_of(opinions.class_ids)[opinions.chances.argmax(axis=1)]
        best = self._aligned(np.where(opinions.chances.max(axis=1) > 0.5, best, -1), -1)
        disputed = index.labelled & (best != index.positions) & np.isfinite(self._own_chances)
        rows = find_ids(index.ids, self._checked[:, 0])
        rows, upheld_as = rows[rows >= 0], self._checked[rows >= 0, 1]
        disputed[rows[index.columns["class_id"][rows] == upheld_as]] = False
        return np.where(disputed, best, -1)

    @cached_property
    def confidence(self) -> np.ndarray:
        """In each piece's class: a suggestion's score, or a cross-validated model's chance."""
        index, score = self.index, self.index.columns["score"]
        stated = np.where(score >= 0, score, np.float32(1)) * (index.positions >= 0)
        judged = index.labelled & np.isfinite(self._own_chances)
        return np.where(judged, self._own_chances, stated)

    @cached_property
    def counts(self) -> dict[Show, int]:
        return {show: int(self._shown(show).sum()) for show in SHOWS}

    def prepare(self) -> None:
        """Work out ahead, off the window's thread, what showing will need."""
        for name in ("counts", "confidence"):
            getattr(self, name)

    def arrange(self, query: Query) -> Arrangement:
        by_cluster = query.show == "clusters"
        shown = self._shown(query.show)
        if query.position is not None and not by_cluster:
            shown = shown & (self.index.positions == query.position)
        order = self._order("oddness" if by_cluster else query.sort, query.like)
        rows = order[shown[order]]
        keys = (self.clusters if by_cluster else self.index.positions)[rows].astype(np.int16)
        sizes = np.bincount(keys + 1).tolist()
        sections = [(key, size) for key, size in enumerate(sizes, -1) if size]
        return Arrangement(rows[np.argsort(keys, kind="stable")], sections)

    def _shown(self, show: Show) -> np.ndarray:
        index = self.index
        match show:
            case "suggested":
                return ~index.labelled
            case "clusters":
                return ~index.labelled & (self.clusters >= 0)
            case "mistakes":
                return self.rivals >= 0
            case "bulk":
                return index.labelled & index.columns["bulk"]
            case "doubtful":
                return index.on_doubtful_photo
        return np.ones(len(index), bool)

    def _order(self, sort: str, like: int) -> np.ndarray:
        key = sort, like * (sort == "likeness")
        if key not in self._orders:
            # Packed with the row, the values sort fast and still tie the same way every time.
            values = np.ascontiguousarray(self._values(sort, like), np.float32).view(np.uint32)
            packed = values.astype(np.int64) << 32 | np.arange(len(values))
            packed.sort()
            self._orders[key] = packed.astype(np.int32)
        return self._orders[key]

    def _values(self, sort: str, like: int) -> np.ndarray:
        """Never negative, and least for the piece to show first."""
        index, opinions = self.index, self.opinions
        match sort:
            case "doubt":
                return self.confidence
            case "largest":
                return 1 / (index.lengths + 1)
            case "smallest":
                return index.lengths
            case "oddness" if opinions:
                return self._aligned(opinions.oddness, np.inf)
            case "likeness" if opinions:
                return self._aligned(opinions.unlikeness(like), np.inf)
        return index.photo_ids

    @cached_property
    def _opinion_rows(self) -> np.ndarray:
        return find_ids(self.opinions.ids if self.opinions else np.empty(0), self.index.ids)

    @cached_property
    def _own_chances(self) -> np.ndarray:
        chances = np.full(len(self.index), np.nan, np.float32)
        if opinions := self.opinions:
            columns = find_ids(opinions.class_ids, self.index.columns["class_id"])
            known = (columns >= 0) & (self._opinion_rows >= 0)
            chances[known] = opinions.chances[self._opinion_rows[known], columns[known]]
        return chances

    def _aligned(self, values: np.ndarray | None, absent: float) -> np.ndarray:
        """A column of the opinions, row for row with the index."""
        if values is None:
            return np.full(len(self.index), absent)
        return np.append(values, np.array(absent, values.dtype))[self._opinion_rows]


def settle(
    project: Project, ids: Collection[int], seen: Collection[int], class_name: str | None = None
) -> int:
    """Confirm pieces, in a class or each in its own, as one undo step. Returns how many.

    Only those in `seen` count as reviewed. The rest are accepted in bulk, unless they were
    confirmed in that class already.
    """
    with project.edit(_("Set class") if class_name else _("Accept suggestions")) as edit:
        values = {"confirmed": True, "confirmed_by": user_name()}
        fresh = ~pieces.c.confirmed
        usable = sa.true() if class_name else pieces.c.class_id.is_not(None)
        if class_name:
            class_id = edit.class_id(class_name)
            values |= {"class_id": class_id, "score": None}
            fresh |= pieces.c.class_id.is_distinct_from(class_id)
        count, looked_at, seen = 0, set(), set(seen)
        for batch in batches(ids):
            chosen = among(pieces.c.id, batch), usable
            count += len(settled := edit.piece_ids(*chosen))
            looked_at |= seen.intersection(settled)
            edit.assign(pieces, set(edit.piece_ids(*chosen, fresh)) - seen, bulk=True, **values)
        edit.assign(pieces, looked_at, bulk=False, **values)
        own, checked = pieces.c.photo_id == photos.c.id, among(pieces.c.id, looked_at)
        touched = photos.c.id.in_(sa.select(pieces.c.photo_id).where(checked))
        cleared = sa.select(photos.c.id).where(
            touched, photos.c.doubtful, ~sa.exists().where(own, ~checked)
        )
        edit.assign(photos, edit.connection.scalars(cleared).all(), doubtful=False)
    return count


def uphold(project: Project, ids: Collection[int]) -> None:
    """A person has checked these likely mistakes, so they are not listed again in that class."""
    query = sa.select(pieces.c.id, pieces.c.class_id).where(among(pieces.c.id, ids))
    with project.reading() as connection:
        now = {id: class_id for id, class_id in connection.execute(query) if class_id}
    earlier = [pair for pair in upheld(project) if pair[0] not in now]
    project.set_setting(CHECKED_SETTING, [*earlier, *now.items()])


def upheld(project: Project) -> list[list[int]]:
    return project.setting(CHECKED_SETTING, [])
