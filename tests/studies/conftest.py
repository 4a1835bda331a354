import cv2
import numpy as np
import pytest
from making import add_photo, labelled

from traylab.core.groups import Grouping
from traylab.imaging.photos import write_photo
from traylab.project.project import Project
from traylab.project.splits import set_grouping

COLOURS = {"good": (190, 60, 40), "bad": (60, 50, 40)}


def fill(project, folder, names, colour_of, pieces=4):
    """A tray of like pieces for each name, each tray a group."""
    rng = np.random.default_rng(0)
    for number, name in enumerate(names):
        rgb, colour = np.full((48, 40 * pieces, 3), 225, np.uint8), colour_of(name, rng)
        for n in range(pieces):
            own = np.clip(colour + rng.normal(0, 3, 3), 0, 255).tolist()
            cv2.ellipse(rgb, (40 * n + 20, 24), (13, 9), 0, 0, 360, own, -1)
        path = folder / f"tray{number}" / "tray.png"
        write_photo(path, rgb)
        boxes = [(40.0 * n + 6, 14.0, 40.0 * n + 35, 35.0) for n in range(pieces)]
        add_photo(project, path, [labelled(box, name) for box in boxes])
    set_grouping(project, Grouping("folder"))
    return project


@pytest.fixture
def trays(project, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr("traylab.studies.measuring.TIMED_SECONDS", 0.01)
    return fill(project, tmp_path, ["good", "bad"] * 8, lambda name, rng: COLOURS[name])


@pytest.fixture
def dealt_at_random(tmp_path):
    """Each tray has a colour of its own, which says nothing of its class."""
    with Project.create(tmp_path / "random", classes=list(COLOURS)) as project:
        names = np.random.default_rng(1).permutation(list(COLOURS) * 30).tolist()
        yield fill(project, tmp_path, names, lambda name, rng: rng.uniform(20, 170, 3), pieces=6)
