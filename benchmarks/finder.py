"""The finder beside the contour method: `python benchmarks/finder.py [--json] [--data FOLDER]`.

The rows on real photos need the data folder, and are left out without it. A found box is right if
it overlaps a true one by half (IoU), one to one.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from lxml import etree

from traylab.cli.common import table
from traylab.core.boxes import match
from traylab.core.pieces import Piece, boxes_of
from traylab.formats import voc
from traylab.imaging.photos import PhotoFile, read_photo, write_photo
from traylab.imaging.render import GROUNDS, render_tray
from traylab.inference.finder import METHODS, Method, find, find_in_file
from traylab.inference.outline import outline
from traylab.sources.folder import photo_paths

DATA = Path(__file__).parents[2] / "shared" / "data"
Labelled = Sequence[tuple[np.ndarray, Sequence[Piece]]]
Figures = dict[str, float]
Measure = Callable[[Method], Figures]

_PEAK_MEMORY = """
import sys
from traylab.imaging.photos import PhotoFile
from traylab.inference.finder import find_in_file
find_in_file(PhotoFile(sys.argv[1]), method=sys.argv[2])
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def accuracy(photos: Labelled, method: Method) -> Figures:
    hits = found = true = miscount = 0
    for rgb, truth in photos:
        pieces = find(rgb, method=method, outlines=False)
        hits += len(match(boxes_of(pieces), boxes_of(truth)))
        found, true = found + len(pieces), true + len(truth)
        miscount += abs(len(pieces) - len(truth))
    return {"f1": 2 * hits / (found + true), "recall": hits / true, "count_error": miscount / true}


def counts(photos: Iterable[np.ndarray], method: Method) -> list[int]:
    return [len(find(rgb, method=method, outlines=False)) for rgb in photos]


def labelled(folder: Path) -> Labelled:
    files = {path.stem: path for path in (folder / "derived_voc").rglob("*.xml")}
    photos = []
    for path in photo_paths([folder], []):
        labels = voc.read(etree.parse(files[path.stem]).getroot(), files[path.stem])
        assert labels is not None
        photos.append((read_photo(path), labels.photos[0].pieces))
    return photos


def real_rows(data: Path) -> Iterator[tuple[str, Measure]]:
    for name in ("coffee-trays", "nuts-date-fig-hazelnut"):
        yield name, partial(accuracy, labelled(data / name))
    beans = [read_photo(path) for path in photo_paths([data / "kidney-beans-colour-card"], [])]
    yield "kidney-beans-colour-card (10)", lambda method: {"found": counts(beans, method)[0]}
    grains = photo_paths([data / "rice-varieties"], [])[::4]
    yield (
        f"rice-varieties ({len(grains)} photos)",
        lambda method: {
            "exactly_one": counts(map(read_photo, grains), method).count(1) / len(grains)
        },
    )


def rendered_rows(scratch: Path) -> Iterator[tuple[str, Measure]]:
    stars = [
        render_tray(seed, count=60, layout="touching", ground=ground, wear=0.3)
        for seed, ground in enumerate(GROUNDS, 1000)
    ]
    yield "rendered star anise, touching", partial(accuracy, [(t.rgb, t.pieces) for t in stars])
    empty = [
        render_tray(seed, count=0, ground=ground, clutter=seed % 2 == 0, wear=0.3).rgb
        for seed, ground in enumerate(GROUNDS * 2, 2000)
    ]
    yield f"{len(empty)} rendered empty trays", lambda method: {"found": sum(counts(empty, method))}
    crowd = render_tray(3000, size=(4000, 3000), count=1500, produce="coffee", layout="touching")
    yield "1,500 rendered beans, 4 shifts", partial(worst_count, crowd.rgb, len(crowd.pieces))
    path = scratch / "tray.jpg"
    write_photo(path, render_tray(4000, size=(4000, 3000), count=400).rgb, quality=92)
    yield "12 MP JPEG, 400 rendered stars", partial(cost, path)
    yield "lengths from outlines, rendered", length_error


def worst_count(rgb: np.ndarray, true: int, method: Method) -> Figures:
    shifted = (np.pad(rgb, ((by, 0), (by, 0), (0, 0)), "edge") for by in (0, 37, 150, 411))
    return {"count_error": max(abs(count - true) for count in counts(shifted, method)) / true}


def cost(path: Path, method: Method) -> Figures:
    """Warm, from the file to boxes and outlines; the memory is a fresh process's peak."""
    seconds = []
    for _run in range(8):
        start = time.perf_counter()
        pieces = find_in_file(PhotoFile(path), method=method)
        seconds.append(time.perf_counter() - start)
    figures = {"seconds": statistics.median(seconds[1:]), "found": len(pieces)}
    if sys.platform == "linux":
        peak = subprocess.check_output([sys.executable, "-c", _PEAK_MEMORY, path, method])
        figures["megabytes"] = int(peak) // 1024
    return figures


def length_error(method: Method) -> Figures:
    errors = []
    for seed, produce in enumerate(("star anise", "jujube", "goji", "rice", "coffee"), 5000):
        tray = render_tray(seed, produce=produce, layout="touching", ground="steel")
        found = outline(tray.rgb, find(tray.rgb, method=method))
        for i, j in match(boxes_of(found), boxes_of(tray.pieces)).items():
            errors.append(abs(length(found[i]) / length(tray.pieces[j]) - 1))
    return {"median_error": float(np.median(errors)), "95th": float(np.quantile(errors, 0.95))}


def length(piece: Piece) -> float:
    assert piece.outline is not None
    hull = cv2.convexHull(piece.outline)
    return float(np.linalg.norm(hull - hull[:, 0], axis=2).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--data", type=Path, default=DATA)
    options = parser.parse_args()
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        real = real_rows(options.data) if options.data.is_dir() else ()
        for rows in (real, rendered_rows(Path(scratch))):
            for name, measure in rows:
                results[name] = {method: measure(method) for method in METHODS}
    lines = [
        [name, figure, *(f"{result[method][figure]:.4g}" for method in METHODS)]
        for name, result in results.items()
        for figure in result["learned"]
    ]
    print(json.dumps(results) if options.json else table(["Photos", "Figure", *METHODS], lines))


if __name__ == "__main__":
    main()
