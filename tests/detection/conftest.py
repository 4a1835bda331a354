import pytest
from discs import add_tray, disc_tray

from traylab.inference.model import load_model
from traylab.project.project import Project
from traylab.runs.execute import train
from traylab.runs.settings import RunSettings


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A project of disc trays, and a quick run on it. Tests leave both as they are."""
    folder = tmp_path_factory.mktemp("discs") / "project"
    with (
        pytest.MonkeyPatch.context() as patch,
        Project.create(folder, classes=["red", "green"]) as project,
    ):
        patch.setenv("OMP_NUM_THREADS", "1")
        for seed, split in enumerate(["train"] * 4 + ["val", "test", "test"]):
            add_tray(project, f"tray-{seed}", *disc_tray(seed), split=split)
        run, problems = train(project, RunSettings("imp-yolov8", epochs=50, batch=4))
        assert problems == []
        yield project, run


@pytest.fixture(scope="session")
def detector(trained):
    return load_model(trained[1].model)
