"""An arrangement of pieces, as the tiles and sections that the grid shows."""

from collections.abc import Sequence
from typing import Any

from ...core.classes import UNCLASSED_COLOUR
from ...core.i18n import _, title_of
from ...project.review import Query, Review
from ..widgets.crop_grid import Section, Tile


class Tiles(Sequence[Tile]):
    """Made off the window's thread, but each tile only when it is asked for."""

    def __init__(self, review: Review, query: Query) -> None:
        self.review, self.query = review, query
        self._index, self._arrangement = review.index, review.arrange(query)
        self.ids = self._index.ids[self._arrangement.rows]
        review.prepare()

    def __len__(self) -> int:
        return len(self._arrangement.rows)

    def __getitem__(self, place: Any) -> Any:
        index, row = self._index, int(self._arrangement.rows[place])
        piece, position = index.piece(row), index.positions[row]
        colour = index.classes[position].colour if position >= 0 else None
        return Tile(index.photos[piece.photo_id].path, piece, self._caption(row), colour)

    def sections(self) -> list[Section]:
        return [self._section(key, count) for key, count in self._arrangement.sections]

    def _section(self, key: int, count: int) -> Section:
        if self.query.show == "clusters":
            return Section(_("Look-alikes {number}").format(number=key + 1), count)
        if key < 0:
            return Section(_("No class"), count, UNCLASSED_COLOUR)
        known = self._index.classes[key]
        return Section(title_of(known.name), count, known.colour)

    def _caption(self, row: int) -> str:
        index, review = self._index, self.review
        if self.query.show != "clusters" and self.query.sort in ("largest", "smallest"):
            return _("{length:.0f} px").format(length=index.lengths[row])
        if (rival := review.rivals[row]) >= 0:
            return _("{name}?").format(name=title_of(index.classes[rival].name))
        if index.labelled[row]:
            return _("bulk") if index.columns["bulk"][row] else ""
        return f"{review.confidence[row]:.0%}" if index.positions[row] >= 0 else ""
