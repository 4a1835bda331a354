"""An arrangement of pieces, as the tiles and sections that the grid shows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.classes import UNCLASSED_COLOUR
from ...core.i18n import _
from ...project.review import Arrangement, Query, Review
from ..widgets.crop_grid import Section, Tile


class Tiles(Sequence[Tile]):
    """Each tile is made when it is asked for."""

    def __init__(self, review: Review, arrangement: Arrangement, query: Query) -> None:
        self._review, self._arrangement, self._query = review, arrangement, query
        self._index = review.index

    def __len__(self) -> int:
        return len(self._arrangement.rows)

    def __getitem__(self, place: Any) -> Any:
        index, row = self._index, int(self._arrangement.rows[place])
        piece, position = index.piece(row), index.positions[row]
        colour = index.classes[position].colour if position >= 0 else None
        return Tile(index.photos[piece.photo_id].path, piece, self._caption(row), colour)

    def ids(self, places: np.ndarray | slice = slice(None)) -> np.ndarray:
        return self._index.ids[self._arrangement.rows[places]]

    def sections(self) -> list[Section]:
        return [self._section(key, count) for key, count in self._arrangement.sections]

    def _section(self, key: int, count: int) -> Section:
        if self._query.show == "clusters":
            return Section(_("Look-alikes {number}").format(number=key + 1), count)
        if key < 0:
            return Section(_("No class"), count, UNCLASSED_COLOUR)
        return Section(self._index.classes[key].name, count, self._index.classes[key].colour)

    def _caption(self, row: int) -> str:
        index, review = self._index, self._review
        if self._query.show != "clusters" and self._query.sort in ("largest", "smallest"):
            return _("{length:.0f} px").format(length=index.lengths[row])
        if (rival := review.rivals[row]) >= 0:
            return _("{name}?").format(name=index.classes[rival].name)
        if index.labelled[row]:
            return _("bulk") if index.columns["bulk"][row] else ""
        return f"{review.confidence[row]:.0%}" if index.positions[row] >= 0 else ""
