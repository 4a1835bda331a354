import shutil

import pytest
from making import add_photo

from traylab.imaging.photos import write_photo
from traylab.imaging.render import STAR_ANISE_CLASSES, render_tray
from traylab.project.project import Project
from traylab.runs.instant import train_instant


def _write_tray(path, seed, shares=None, count=40, **options):
    options = {"size": (960, 720), "length": 64, "layout": "rows", **options}
    tray = render_tray(seed, count=count, shares=shares or {"Dahong": 1}, **options)
    write_photo(path, tray.rgb)
    return tray


@pytest.fixture
def write_tray(tmp_path):
    """Renders a tray of star anise into a file, and returns the file and the truth."""

    def write(name, seed=10, *more, **options):
        return tmp_path / name, _write_tray(tmp_path / name, seed, *more, **options)

    return write


@pytest.fixture(scope="package")
def trained_folder(tmp_path_factory):
    folder, even = tmp_path_factory.mktemp("trained"), dict.fromkeys(STAR_ANISE_CLASSES, 1)
    with Project.create(folder, "star-anise") as project:
        for seed in range(4):
            tray = _write_tray(path := folder / "photos" / f"{seed}.jpg", seed, even, count=60)
            add_photo(project, path, tray.pieces, done=True)
        project.set_setting("grading_model", project.stored_path(train_instant(project)))
    return folder


@pytest.fixture
def project(trained_folder, tmp_path):
    """A star anise project with a grading model."""
    with Project.open(shutil.copytree(trained_folder, tmp_path / "project")) as opened:
        yield opened
