import pytest
from turntable import add_trays, add_turntable

from traylab.project.project import Project
from traylab.runs.execute import train
from traylab.runs.settings import RunSettings


def trained(project, model, **settings):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        run, problems = train(project, RunSettings(model, **settings))
    assert not problems
    return run


@pytest.fixture(scope="session")
def trays(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trays")
    with Project.create(folder / "project") as project:
        for split, seeds in (("train", range(4)), ("val", [4]), ("test", [5])):
            add_trays(project, folder, seeds, split=split)
        yield project


@pytest.fixture(scope="session")
def generator_run(trays):
    return trained(trays, "srgan", epochs=36, size=48)


@pytest.fixture(scope="session")
def cascade_run(trays):
    return trained(trays, "sa-sryolov8", epochs=1, options={"restoration": "auto"})


@pytest.fixture(scope="session")
def filter_run(tmp_path_factory):
    """Trained on frames with no labels, and with nothing downloaded."""
    folder = tmp_path_factory.mktemp("frames")
    with Project.create(folder / "project") as project:
        for specimen in range(10, 18):
            add_turntable(project, folder, specimen, range(0, 60, 20), class_name=None)
        return trained(project, "siamese-vgg", epochs=10, size=32)
