"""Rule, preset and queue files, damaged at random: each is read, or refused in plain words."""

import io
import json
import re
import zipfile

import numpy as np
import openpyxl
import pytest
from grading.made_lots import BAD, GOOD, lot_of, pieces
from hypothesis import given, settings
from hypothesis import strategies as st

from traylab.core.errors import TrayLabError
from traylab.grading.lot import MAX_MASS_G
from traylab.grading.queue_file import read_queue
from traylab.grading.result import Result
from traylab.grading.rule_files import load_rules, rules_text
from traylab.imaging.enhance import apply_preset
from traylab.imaging.preset import PAPER, Preset

RULES = b"""format = 1
name = "Beans"
piece_mass_g = [2, 30]
[[grades]]
name = "A"
limits = [
  { kind = "none", classes = ["bad"] },
  { kind = "share", classes = ["bad"], by = "mass", max_percent = 3 },
  { kind = "declared", classes = ["good", "bad"], min_percent = 80 },
  { kind = "pieces_per_mass", per_g = 1000, max_pieces = 180 },
  { kind = "size", dimension = "length", min_mm = 3, min_percent = 90 },
]
"""
QUEUE = 'Lot,Supplier,Mass (g)\n007,广西,250.5\nB 2,"Li, Sons",1 kg\n'.encode()
WORDS = [
    "", "0", "-1", "0.0", "1e-320", "1e999", "nan", "inf", "9" * 5000, "true", "null", "[]", "{}",
    "[[]]", '"', '""', '"x"', '"\\ud800"', "\0", "\n", ",", "=", "[" * 2000, "八角", "1979-05-27",
]  # fmt: skip
MANY = settings(max_examples=150)


@st.composite
def damaged(draw, data):
    """A few of its values swapped for awkward ones, or a few of its bytes for any."""
    for _change in range(draw(st.integers(1, 3))):
        if values := [*re.finditer(rb'"[^"\n]*"|[\w.]+', data)] * draw(st.booleans()):
            start, end = draw(st.sampled_from(values)).span()
            new = draw(st.sampled_from(WORDS)).encode()
        else:
            start = draw(st.integers(0, len(data)))
            end, new = start + draw(st.sampled_from([0, 1, 8, 9999])), draw(st.binary(max_size=4))
        data = data[:start] + new + data[end:]
    return data


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """What a reader makes of some bytes; None if it refuses them, naming the file."""
    path = tmp_path_factory.mktemp("damaged") / "file"

    def read(reader, data):
        path.write_bytes(data)
        try:
            return reader(path)
        except TrayLabError as error:
            assert error.file == path and error.reason
            return None

    return read


@MANY
@given(damaged(RULES))
def test_damaged_rules_are_refused_or_give_a_verdict(read, data):
    if rules := read(load_rules, data):
        assert read(load_rules, rules_text(rules).encode()) == rules
        lot = lot_of(pieces(18, GOOD), pieces(2, BAD), rules=rules, scaled=True, mass_g=100)
        result = Result(lot)
        json.dumps([result.summary(), result.explanation], allow_nan=False)


@MANY
@given(damaged(json.dumps(PAPER.to_dict()).encode()))
def test_a_damaged_preset_is_refused_or_enhances(read, data):
    if preset := read(Preset.load, data):
        rgb = np.arange(16 * 16 * 3).astype(np.uint8).reshape(16, 16, 3)
        assert apply_preset(rgb, preset).shape == rgb.shape
        read(preset.save, b"")


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["Lot", "Supplier", "Mass"], [7, "广西", 250.5], ["B", None, "1 kg"]):
        book.active.append(row)
    book.save(file)
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist() if "docProps" not in name}


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in parts.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


PARTS = workbook()
WORKBOOKS = st.sampled_from([name for name in PARTS if "theme" not in name]).flatmap(
    lambda name: damaged(PARTS[name]).map(lambda data: zipped(PARTS | {name: data}))
)


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=300)
@given(damaged(QUEUE) | damaged(zipped(PARTS)) | WORKBOOKS)
def test_a_damaged_queue_is_refused_or_gives_named_lots(read, data):
    for lot in read(lambda path: read_queue(path, []), data) or ():
        assert lot.name.encode() and 0 < (lot.mass_g or 1) <= MAX_MASS_G
