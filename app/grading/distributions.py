"""Size and colour distributions, for the window and the report alike."""

from dataclasses import dataclass

import numpy as np

from ..core.classes import PALETTE
from ..core.i18n import _
from ..project.project import Project
from .sample import Sample

FOREIGN_COLOUR = "#e5254b"
_BINS = 20


@dataclass(frozen=True)
class Distribution:
    title: str
    edges: np.ndarray
    counts: np.ndarray
    """A row for each of the model's classes, a column for each bin."""
    mean: float
    deviation: float


def measure_titles(scaled: bool) -> list[str]:
    """For the columns of `Sample.sizes` and then of `Sample.colours`."""
    titles = _("Length ({unit})"), _("Width ({unit})"), _("Area ({unit}²)")
    sizes = [title.format(unit="mm" if scaled else "px") for title in titles]
    return [*sizes, _("Lightness L*"), _("Redness a*"), _("Yellowness b*")]


def distributions(sample: Sample) -> list[Distribution]:
    """Of the produce alone. Sizes are left out while only some trays have a scale."""
    lot, classes = sample.lot, sample.tally.current[sample.produce]
    if not len(classes):
        return []
    columns = np.hstack([sample.sizes, sample.colours])[sample.produce].T
    found = []
    for title, values in zip(measure_titles(lot.has_scale), columns, strict=True):
        edges = np.histogram_bin_edges(values, _BINS)
        counts = [np.histogram(values[classes == c], edges)[0] for c in range(sample.tally.foreign)]
        found.append(Distribution(title, edges, np.array(counts), values.mean(), values.std()))
    return found if lot.has_scale or not any(tray.scale for tray in lot.trays) else found[3:]


def class_colours(project: Project, classes: list[str]) -> list[str]:
    """A colour for each of `Lot.classes`: the project's own where it has the class."""
    own = {known.name: known.colour for known in project.classes() if known.name in classes}
    spare = [colour for colour in PALETTE if colour not in own.values()] or list(PALETTE)
    strangers = [name for name in classes if name not in own]
    own |= {name: spare[number % len(spare)] for number, name in enumerate(strangers)}
    return [*(own[name] for name in classes[:-1]), FOREIGN_COLOUR]
