"""Classes of pieces, their colours and their keys."""

from collections.abc import Collection
from dataclasses import dataclass

# Okabe and Ito's colour-blind safe set without its black, then from Paul Tol's.
PALETTE = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442",
    "#882255", "#44aa99", "#999933", "#aa4499", "#332288",
)  # fmt: skip
UNCLASSED_COLOUR = "#ff3df2"
CLASS_KEYS = "1234567890"


@dataclass(frozen=True, slots=True)
class PieceClass:
    id: int
    name: str
    colour: str
    position: int
    """The YOLO id."""

    @property
    def key(self) -> str:
        return CLASS_KEYS[self.position : self.position + 1]


def next_colour(in_use: Collection[str]) -> str:
    return next((c for c in PALETTE if c not in in_use), PALETTE[len(in_use) % len(PALETTE)])
