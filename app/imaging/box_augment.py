"""The star anise paper's eight augmentations. None of them moves a box.

The operators are those of "Learning Data Augmentation Strategies for Object Detection" (Zoph et
al., 2019). Colour defines the classes here, so the ranges are narrower than theirs.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import cv2
import numpy as np

from ..core.boxes import Boxes, as_array
from ..core.errors import TrayLabError
from ..core.i18n import _

GREY = (128, 128, 128)
MAX_BALANCING_ROUNDS = 4
"""A rare class gets at most this many copies per operator: more would only repeat it."""
_SMOOTHING = np.array([[1, 1, 1], [1, 5, 1], [1, 1, 1]], np.float32) / 13

Operator = Callable[[np.ndarray, Boxes, np.random.Generator], np.ndarray]


def colour(rgb: np.ndarray, boxes: Boxes, rng: np.random.Generator) -> np.ndarray:
    grey = cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return _blend(grey, rgb, rng.uniform(0.7, 1.3))


def brightness(rgb: np.ndarray, boxes: Boxes, rng: np.random.Generator) -> np.ndarray:
    return cv2.convertScaleAbs(rgb, alpha=rng.uniform(0.7, 1.3))


def sharpness(rgb: np.ndarray, boxes: Boxes, rng: np.random.Generator) -> np.ndarray:
    return _blend(cv2.filter2D(rgb, -1, _SMOOTHING), rgb, rng.uniform(0.1, 1.9))


def posterize(rgb: np.ndarray, boxes: Boxes, rng: np.random.Generator) -> np.ndarray:
    return rgb & np.uint8(0xF0)


def rotate_boxes(rgb: np.ndarray, boxes: Boxes, rng: np.random.Generator) -> np.ndarray:
    def turned(inside: np.ndarray) -> np.ndarray:
        height, width = inside.shape[:2]
        centre = (width - 1) / 2, (height - 1) / 2
        turn = cv2.getRotationMatrix2D(centre, rng.uniform(-30, 30), 1)
        return cv2.warpAffine(inside, turn, (width, height), borderValue=GREY)

    return _in_each_box(rgb, boxes, turned)


def flip_boxes(rgb: np.ndarray, boxes: Boxes, rng: np.random.Generator) -> np.ndarray:
    return _in_each_box(rgb, boxes, lambda inside: inside[:, ::-1])


def equalize_boxes(rgb: np.ndarray, boxes: Boxes, rng: np.random.Generator) -> np.ndarray:
    return _in_each_box(
        rgb, boxes, lambda inside: cv2.merge([cv2.equalizeHist(one) for one in cv2.split(inside)])
    )


def cutout(rgb: np.ndarray, boxes: Boxes, rng: np.random.Generator) -> np.ndarray:
    """A grey patch, 0.3 of one box's sides, centred somewhere within that box."""
    result = rgb.copy()
    if windows := list(_windows(rgb, boxes)):
        patch = []
        for side in windows[rng.integers(len(windows))]:
            length = max(1, round(0.3 * (side.stop - side.start)))
            start = int(rng.integers(side.start, side.stop)) - length // 2
            patch.append(slice(max(start, 0), start + length))
        result[tuple(patch)] = GREY
    return result


OPERATORS: dict[str, Operator] = {
    "colour": colour,
    "brightness": brightness,
    "sharpness": sharpness,
    "posterize": posterize,
    "rotate-boxes": rotate_boxes,
    "flip-boxes": flip_boxes,
    "equalize-boxes": equalize_boxes,
    "cutout": cutout,
}


def operator_titles() -> dict[str, str]:
    titles = (
        _("Colour"), _("Brightness"), _("Sharpness"), _("Posterize"),
        _("Rotate in boxes"), _("Flip in boxes"), _("Equalize in boxes"), _("Cutout"),
    )  # fmt: skip
    return dict(zip(OPERATORS, titles, strict=True))


def checked_operators(names: Iterable[str]) -> tuple[str, ...]:
    chosen = tuple(dict.fromkeys(names))
    if unknown := [name for name in chosen if name not in OPERATORS]:
        reason = _("There is no augmentation “{name}”. Choose from: {known}.")
        raise TrayLabError(reason.format(name=unknown[0], known=", ".join(OPERATORS)))
    return chosen


def augment_at_random(
    rgb: np.ndarray,
    boxes: Boxes,
    rng: np.random.Generator,
    operators: Sequence[str] = tuple(OPERATORS),
) -> np.ndarray:
    """One draw from the picture and its copies, as if one copy per operator were in the set."""
    choice = int(rng.integers(len(operators) + 1))
    return rgb if choice == len(operators) else OPERATORS[operators[choice]](rgb, boxes, rng)


def balancing_weights(class_counts: Sequence[Mapping[str, int]]) -> np.ndarray:
    """How often to show each photo, given its pieces per class, so that the classes even out.

    A photo of the commonest class weighs 1, as does an empty one; a mixed photo weighs the mean
    of its pieces.
    """
    totals: Counter[str] = Counter()
    for counts in class_counts:
        totals.update(counts)
    most = max(totals.values(), default=1)
    lack = {name: min(most / total, MAX_BALANCING_ROUNDS) for name, total in (+totals).items()}
    return np.array(
        [
            sum(lack[name] * n for name, n in counts.items() if n) / sum(counts.values())
            if any(counts.values())
            else 1.0
            for counts in class_counts
        ]
    )


def plan_copies(
    class_counts: Sequence[Mapping[str, int]], operators: Sequence[str], balance: bool
) -> list[list[str]]:
    """The operator behind each copy of each photo: every operator once, and more to balance."""
    weights = balancing_weights(class_counts) if balance else np.ones(len(class_counts))
    # Rounding the running total keeps a class's share right when each photo is owed a fraction.
    order = np.argsort(weights, kind="stable")
    pictures = np.empty(len(weights), int)
    owed = np.rint(np.cumsum(weights[order] * (len(operators) + 1)))
    pictures[order] = np.diff(owed, prepend=0)
    return [
        [operators[copy % len(operators)] for copy in range(count - 1 if operators else 0)]
        for count in pictures.tolist()
    ]


def _blend(base: np.ndarray, rgb: np.ndarray, factor: float) -> np.ndarray:
    return cv2.addWeighted(rgb, factor, base, 1 - factor, 0)


def _windows(rgb: np.ndarray, boxes: Boxes) -> Iterator[tuple[slice, slice]]:
    height, width = rgb.shape[:2]
    edges = np.rint(as_array(boxes)).clip(0, [width, height] * 2).astype(int)
    for x0, y0, x1, y1 in edges.tolist():
        if x1 > x0 and y1 > y0:
            yield slice(y0, y1), slice(x0, x1)


def _in_each_box(
    rgb: np.ndarray, boxes: Boxes, change: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    # Each box reads the original, so the overlap of two boxes is not changed twice.
    result = rgb.copy()
    for window in _windows(rgb, boxes):
        result[window] = change(rgb[window])
    return result
