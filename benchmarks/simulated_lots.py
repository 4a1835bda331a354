"""Lots and marker sheets whose truth is known, for the grading benchmark and the tests."""

from pathlib import Path

import cv2
import numpy as np

from traylab.core.groups import Grouping
from traylab.grading.grader import choose_model
from traylab.grading.lot import Lot, LotModel, Tray, TrayPiece
from traylab.grading.marker_sheet import MARKER_MM, SHEETS, marker_cells
from traylab.grading.measuring import given_scale, size_of
from traylab.grading.result import Result
from traylab.grading.rule_files import example_rules
from traylab.grading.rules import Limit
from traylab.imaging.photos import PhotoFile, write_photo
from traylab.imaging.render import STAR_ANISE_CLASSES, render_tray
from traylab.project.project import Project
from traylab.project.splits import set_grouping
from traylab.runs.instant import train_instant

PIECES, HELD_OUT_PER_CLASS = 400, 100
RULES = example_rules()["star-anise"]
PIXELS_PER_MM = 10


def trained_project(folder: Path, size: tuple[int, int], count: int) -> Path:
    """Three labelled trays of so many pieces, and a grading model learned from them."""
    with Project.create(folder, "star-anise") as project:
        set_grouping(project, Grouping("photo"))
        for seed in range(3):
            tray = render_tray(seed, size=size, count=count)
            write_photo(path := project.folder / "photos" / f"{seed}.jpg", tray.rgb)
            with project.edit() as edit:
                edit.add_pieces(*edit.add_photos([PhotoFile(path).facts()], done=True), tray.pieces)
        choose_model(project, train_instant(project))
    return project.folder


def simulate(accuracy: float, checked: float, lots: int) -> tuple[np.ndarray, float, float]:
    """How often each class's interval holds its true share, the verdict is borderline, and a
    verdict that is not borderline is wrong. The most doubtful pieces are checked."""
    random, outcomes = np.random.default_rng(7), []
    for _lot in range(lots):
        shares = random.dirichlet((8, 0.7, 0.5, 0.8))
        result = Result(simulated_lot(random, shares, accuracy, checked))
        held = [
            c.share.low <= s <= c.share.high for c, s in zip(result.classes, shares, strict=False)
        ]
        measured = shares[:3].max() * 100, shares[3] * 100, 0
        met = [g.name for g in RULES.grades if all(map(Limit.allows, g.limits, measured))]
        wrong = result.verdict.grade != next(iter(met), None) and not result.verdict.borderline
        outcomes.append([*held, result.verdict.borderline, wrong])
    *held_by_class, borderline, wrong = np.mean(outcomes, axis=0)
    return np.array(held_by_class), borderline, wrong


def simulated_lot(
    random: np.random.Generator, shares: np.ndarray, accuracy: float, checked: float
) -> Lot:
    """Each lot has a classifier of its own, with uneven errors and a finite test."""
    count = len(shares)
    errors = random.dirichlet(np.ones(count - 1), count) * (1 - accuracy)
    rates = np.array([np.insert(row, n, accuracy) for n, row in enumerate(errors)])
    truth = random.choice(count, PIECES, p=shares)
    read = random.multinomial(1, rates[truth]).argmax(axis=1)
    sureness = random.normal(size=PIECES) + 1.5 * (read == truth)  # mistakes are more doubtful
    looked_at = sureness.argsort().argsort() < checked * PIECES
    chances, nothing = np.eye(count)[read], np.ones(3)
    pieces = tuple(
        TrayPiece(
            n, (0, 0, 1, 1), nothing, chances[n], nothing, nothing, checked=true if seen else None
        )
        for n, (true, seen) in enumerate(zip(truth.tolist(), looked_at, strict=True))
    )
    confusion = random.multinomial(HELD_OUT_PER_CLASS, rates).tolist()
    model = LotModel("simulated", "", "", list(STAR_ANISE_CLASSES), confusion, True)
    return Lot(trays=(Tray(Path("simulated"), "", 1, 1, pieces),), model=model, rules=RULES)


def tilted_sheet(
    seed: int, produce: str, mm: float, degrees: float = 15, width: int = 4000
) -> tuple[np.ndarray, list[np.ndarray], list[float]]:
    """A photo of rendered pieces on the A4 sheet, their outlines on it, and their true lengths."""
    sheet, side = SHEETS["A4"], round(MARKER_MM * PIXELS_PER_MM)
    size = round(sheet.width * PIXELS_PER_MM), round(sheet.height * PIXELS_PER_MM)
    paper, room = np.full((*size[::-1], 3), 235, np.uint8), np.zeros(size[::-1], bool)
    for marker_id, box in sheet.markers.items():
        x, y = (round(edge * PIXELS_PER_MM) for edge in box[:2])
        cells = cv2.resize(
            marker_cells(marker_id), (side, side), interpolation=cv2.INTER_NEAREST_EXACT
        )
        paper[y : y + side, x : x + side] = cells[..., None].clip(30, 235)
    room[36 * PIXELS_PER_MM : -36 * PIXELS_PER_MM, 10 * PIXELS_PER_MM : -10 * PIXELS_PER_MM] = True
    flat = render_tray(
        seed, size=size, count=round(420 / mm), produce=produce, ground=paper, room=room,
        length=mm * PIXELS_PER_MM,
    )  # fmt: skip
    heading = np.random.default_rng(seed).uniform(0, 2 * np.pi)
    turn = cv2.Rodrigues(np.radians(degrees) * np.array([np.cos(heading), np.sin(heading), 0]))[0]
    lens = np.array([[0.8, 0, 0.5], [0, 0.8, 0.375], [0, 0, 1 / width]]) * width
    middle = np.array([0, 0, size[0] * 1.05]) - turn[:, :2] @ np.divide(size, 2)
    view = lens @ np.column_stack([turn[:, :2], middle])
    photo = cv2.warpPerspective(
        flat.rgb, view, (width, width * 3 // 4), borderValue=(150, 150, 150)
    )
    true_outlines = [np.asarray(piece.outline) for piece in flat.pieces]
    outlines = [cv2.perspectiveTransform(points[None], view)[0] for points in true_outlines]
    scale = given_scale(1 / PIXELS_PER_MM)
    return photo, outlines, [float(size_of(points, scale)[0]) for points in true_outlines]
