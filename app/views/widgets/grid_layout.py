"""Where each tile of a grid lies. It is arithmetic, so many tiles cost no more than few."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from PySide6.QtCore import QPoint, QRect, QSize


class GridLayout:
    """Sections of `counts` tiles, one below the other, each under a header of that height."""

    def __init__(self, counts: Sequence[int], columns: int, cell: QSize, header: int) -> None:
        self.columns, self.cell, self.header = max(columns, 1), cell, header
        self._counts = counts
        self._starts = [0, *accumulate(counts)]
        heights = (header + -(-count // self.columns) * cell.height() for count in counts)
        self._tops = [0, *accumulate(heights)]

    @property
    def size(self) -> QSize:
        return QSize(self.columns * self.cell.width(), self._tops[-1])

    def rows_of(self, section: int) -> slice:
        return slice(self._starts[section], self._starts[section + 1])

    def section_of(self, row: int) -> int:
        return bisect_right(self._starts, row) - 1

    def rect(self, row: int) -> QRect:
        section = self.section_of(row)
        line, column = divmod(row - self._starts[section], self.columns)
        top = self._tops[section] + self.header + line * self.cell.height()
        return QRect(QPoint(column * self.cell.width(), top), self.cell)

    def headers(self, area: QRect) -> Iterator[tuple[int, int]]:
        """Each section in the area with its header's top. A header stays while its tiles show."""
        for section in self._sections(area) if self.header else ():
            last = self._tops[section + 1] - self.header
            yield section, min(max(self._tops[section], area.top()), last)

    def rows_in(self, area: QRect) -> np.ndarray:
        """The tiles that an area touches."""
        found = [np.empty(0, int)]
        first, last = (x // self.cell.width() for x in (area.left(), area.right()))
        columns = np.arange(max(first, 0), min(last + 1, self.columns))
        for section in self._sections(area):
            top, count = self._tops[section] + self.header, self._counts[section]
            first, last = ((y - top) // self.cell.height() for y in (area.top(), area.bottom()))
            lines = np.arange(max(first, 0), min(last, count // self.columns) + 1)
            within = (lines[:, None] * self.columns + columns).ravel()
            found.append(self._starts[section] + within[within < count])
        return np.concatenate(found)

    def line_from(self, row: int, step: int) -> int:
        """The tile one line down (`step` 1) or up (-1), across sections too."""
        section = self.section_of(row)
        line, column = divmod(row - self._starts[section], self.columns)
        line += step
        if not 0 <= line * self.columns < self._counts[section]:
            section += step
            if not 0 <= section < len(self._counts):
                return row
            line = 0 if step > 0 else (self._counts[section] - 1) // self.columns
        return self._starts[section] + min(line * self.columns + column, self._counts[section] - 1)

    def _sections(self, area: QRect) -> range:
        first, last = (bisect_right(self._tops, y) - 1 for y in (area.top(), area.bottom()))
        return range(max(first, 0), min(last + 1, len(self._counts)))
