"""Lots whose readings are made up, for testing what is concluded from them."""

from pathlib import Path

import numpy as np

from traylab.grading.lot import Details, Lot, LotModel, Tray, TrayPiece
from traylab.grading.measuring import given_scale
from traylab.grading.rules import Grade, Kind, Limit, Rules

GOOD, BAD, FOREIGN = 0, 1, 2
NINETY = [[900, 100], [100, 900]]
PERFECT = [[100_000, 0], [0, 100_000]]


def pieces(count, read, checked=None, *, unknown=False, sure=0.9, length=10.0, area=50.0):
    chances = np.where(np.arange(2) == read, sure, 1 - sure)
    size = np.array([length, length / 2, area])
    return [(chances, size, np.ones(3), unknown, checked)] * count


def tray_of(*groups, name="tray", **facts):
    rows = [row for group in groups for row in group]
    outline = np.zeros((3, 2), np.float32)
    made = tuple(TrayPiece(n, (0, 0, 1, 1), outline, *row) for n, row in enumerate(rows, 1))
    return Tray(Path(f"{name}.jpg"), name, 100, 100, made, **facts)


def lot_of(*groups, rules=None, confusion=PERFECT, scaled=False, trays=None, **details):
    model = LotModel("made up", "model.onnx", "0", ["good", "bad"], confusion, True)
    trays = trays or [tray_of(*groups, scale=given_scale(1) if scaled else None)]
    return Lot(Details(**details), tuple(trays), model, rules)


def bad_at_most(percent, **more):
    return Limit(Kind.SHARE, ("bad",), at_most=percent, **more)


def rules_of(*grades):
    """Each grade is a limit or a list of them. They are named A, B, C."""
    limits = [tuple(grade) if isinstance(grade, list) else (grade,) for grade in grades]
    return Rules("Test", tuple(map(Grade, "ABC", limits)))
