"""People go on editing while a job runs, so an edit may fall between any two of the job's reads."""

import shutil
import threading
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count

import pytest
from beads import UNLABELLED, add_beads

from traylab.core.errors import TrayLabError
from traylab.imaging.preset import PAPER
from traylab.project import class_edits
from traylab.project.colleagues import hand_over
from traylab.project.database import Database
from traylab.project.exporting import ExportOptions, export_dataset
from traylab.project.finding import find_on_photos
from traylab.project.fusion import Source, fuse
from traylab.project.health import check_health
from traylab.project.importing import import_photos
from traylab.project.photo_edits import relink, remove_photos
from traylab.project.project import Project
from traylab.project.review import Query, Review
from traylab.project.review_index import PieceIndex
from traylab.project.review_opinions import form_opinions
from traylab.project.suggestions import suggest
from traylab.runs.instant import train_instant
from traylab.runs.manage import supervisor_of
from traylab.runs.settings import RunSettings
from traylab.studies.planning import plan_study
from traylab.studies.presets import check_preset
from traylab.studies.request import Request

FEW = ("good", "bad") * 2
IDS = range(1, 7)


def freezing(model):
    def freeze(project, _out):
        frozen, _notices = supervisor_of(settings).freeze(project, settings)
        assert model == "siamese-vgg" or all(photo.boxes for photo in frozen.photos)

    settings = RunSettings(model)
    return freeze


def exporting(format):
    def export(project, out):
        result = export_dataset(project, out, ExportOptions(format, split=True))
        assert result.pieces == len(FEW) * result.photos, "no tray may lose labels on its way out"

    return export


def handing_over(project, out):
    result = hand_over(project, IDS, out)
    assert result.pieces == len(FEW) * result.photos


def reviewing(project, _out):
    index = PieceIndex.load(project).refreshed(project, {1, 2})
    check_health(index)
    Review(index, form_opinions(project, index), []).arrange(Query())


JOBS = {
    "instant": lambda project, _out: train_instant(project),
    "suggest": lambda project, _out: suggest(project, None, None),
    "find": lambda project, _out: find_on_photos(project, [1, 6], "contours"),
    "review": reviewing,
    "preset": lambda project, _out: check_preset(project, PAPER),
    "study": lambda project, _out: plan_study(project, Request("kfold", ["instant"], folds=2)),
    "hand over": handing_over,
    "import": lambda project, out: import_photos(project, [out.with_name("other")]),
    "fuse": lambda project, out: fuse(project, [Source(out.with_name("other"), 1, True)]),
    "relink": lambda project, out: relink(project, out.parent),
    **{format: exporting(format) for format in ("voc", "yolo", "coco", "crops")},
    **{model: freezing(model) for model in ("ju-litemobileatt", "imp-yolov8", "siamese-vgg")},
}
EDITS = {
    "remove every photo": lambda project: remove_photos(project, range(1, 99)),
    "remove some": lambda project: remove_photos(project, [1, 2, 4, 6]),
    "add a photo with a new class": lambda project: add_beads(
        project, 50, {"class_name": "new"}, {"done": True, "split": "test"}, names=FEW
    ),
    "rename a class": lambda project: class_edits.rename_class(project, "good", "fine"),
    "delete a class": lambda project: class_edits.delete_class(project, "good"),
}


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("start")
    with Project.create(folder / "project", classes=FEW[:2]) as project:
        for seed in IDS[:-1]:
            add_beads(project, seed, photo={"done": True}, names=FEW)
        add_beads(project, IDS[-1], UNLABELLED, names=FEW)
    with Project.create(folder / "other", classes=FEW[:2]) as other:
        for seed in (1, 20):
            add_beads(other, seed, photo={"done": True}, names=FEW)
    return folder


class Interruption:
    """Makes an edit just before the job's `turn`th use of the database."""

    def __init__(self, monkeypatch):
        self.arm(-1, None)
        self._inside = threading.local()
        for owner, name in ((Database, "reading"), (Database, "writing"), (Project, "edit")):
            monkeypatch.setattr(owner, name, self._wrapped(getattr(owner, name)))

    def arm(self, turn, edit):
        self._turn, self._edit, self._uses, self.happened = turn, edit, count(), False

    def _wrapped(self, opening):
        @contextmanager
        def opened(*arguments):
            nested, self._inside.now = getattr(self._inside, "now", False), True
            try:
                if not nested and next(self._uses) == self._turn:
                    self.happened = True
                    self._edit()
                with opening(*arguments) as connection:
                    yield connection
            finally:
                self._inside.now = nested

        return opened


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("job", JOBS)
def test_a_job_ends_or_says_why_not_wherever_an_edit_falls(job, edit, start, tmp_path, monkeypatch):
    interruption = Interruption(monkeypatch)
    for turn in count():
        folder = shutil.copytree(start, tmp_path / str(turn))
        with Project.open(folder / "project") as project:
            interruption.arm(turn, partial(EDITS[edit], project))
            with suppress(TrayLabError):
                JOBS[job](project, folder / "out")
        if not interruption.happened:
            break
    assert turn > 0
