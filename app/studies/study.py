"""A study as it is stored: one folder beside the runs' own, rewritten as each run ends."""

import json
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..core.errors import TrayLabError
from ..core.files import write_bytes
from ..core.i18n import _
from ..project.project import Project
from ..project.runs import stored_runs
from ..runs.manage import delete_run
from ..runs.settings import RunSettings
from ..runs.tasks import TASKS
from .request import KINDS, Request

FORMAT = 1
Row = dict[str, Any]
_saving = threading.Lock()


@dataclass
class Arm:
    """One run of a study. Arms that differ only in fold or seed share a label."""

    label: str
    settings: RunSettings
    published: Row = field(default_factory=dict)
    """From the paper's data, not the user's."""
    fold: int | None = None
    number: int = 0
    seconds: float = 0
    """As estimated."""
    run: int | None = None
    error: str | None = None
    rows: list[Row] | None = None
    """None until the run has finished and been examined."""
    details: dict[str, Any] = field(default_factory=dict)
    """What figures are drawn from: `classes`, `confusion`, `per_class` and `curve`."""

    @property
    def helps(self) -> bool:
        """It gives no rows itself, but something that the other arms' rows need."""
        return not TASKS[self.settings.entry.task].grades


@dataclass
class Study:
    folder: Path
    request: Request
    arms: list[Arm]
    notices: list[str]
    labels: list[float]
    """The checksum of the project's labels when the split was frozen."""
    created_at: float = field(default_factory=time.time)

    @property
    def id(self) -> int:
        return int(self.folder.name.removeprefix("study-"))

    @property
    def title(self) -> str:
        return _("Study {id}: {kind}").format(id=self.id, kind=KINDS[self.request.kind].title)

    @property
    def waiting(self) -> list[Arm]:
        return [arm for arm in self.arms if arm.rows is None]

    @property
    def detects(self) -> bool:
        return self.arms[-1].settings.entry.task != "classify"

    @property
    def score(self) -> str:
        """The key of its rows' headline score."""
        return "map50" if self.detects else "accuracy"

    def examples(self, arm: Arm) -> Path:
        return self.folder / ("photos.jsonl" if arm.helps else "examples.jsonl")

    def verdicts(self, arm: Arm) -> Path:
        return self.folder / f"verdicts-{arm.number}.json"

    def heat_maps(self, arm: Arm) -> Path:
        return self.folder / f"grad-cam-{arm.number}.png"

    def save(self) -> None:
        with _saving:
            stored = {"format": FORMAT, **vars(self)}
            del stored["folder"]
            write_bytes(self.folder / "study.json", json.dumps(stored, default=vars).encode())


def new_folder(project: Project) -> Path:
    number = max(_ids(project), default=0)
    while True:
        number += 1
        with suppress(FileExistsError):  # another window may be starting one too
            _folder(project, number).mkdir(parents=True)
            return _folder(project, number)


def load_study(project: Project, study_id: int) -> Study:
    path = _folder(project, study_id) / "study.json"
    if not path.is_file():
        raise TrayLabError(_("This project has no study {id}.").format(id=study_id), project.folder)
    try:
        stored = json.loads(path.read_bytes())
        if stored.pop("format") > FORMAT:
            raise TrayLabError(_("This study was made by a newer TrayLab. Update TrayLab."), path)
        arms = [Arm(**a | {"settings": RunSettings(**a["settings"])}) for a in stored["arms"]]
        return Study(
            path.parent, **stored | {"request": Request(**stored["request"]), "arms": arms}
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise TrayLabError(_("This study's record is damaged. Start it again."), path) from error


def list_studies(project: Project) -> list[Study]:
    """Oldest first. `load_study` says why any other can't be read."""
    studies = []
    for study_id in sorted(_ids(project)):
        with suppress(TrayLabError):
            studies.append(load_study(project, study_id))
    return studies


def delete_study(project: Project, study: Study) -> None:
    """With the runs that it trained. A model that the project uses stays."""
    with claimed(study):
        own = set() if study.request.runs else {arm.run for arm in study.arms}
        for run in stored_runs(project):
            if run.id in own:
                delete_run(project, run.id)
    shutil.rmtree(study.folder, ignore_errors=True)


@contextmanager
def claimed(study: Study) -> Iterator[None]:
    lock = FileLock(study.folder / "lock", timeout=0.5)
    try:
        lock.acquire()
    except Timeout:
        reason = _("Study {id} is in progress, perhaps in another window. Stop it there first.")
        raise TrayLabError(reason.format(id=study.id)) from None
    try:
        yield
    finally:
        lock.release()


def _folder(project: Project, study_id: int) -> Path:
    return project.folder / "models" / f"study-{study_id}"


def _ids(project: Project) -> list[int]:
    endings = (p.name.removeprefix("study-") for p in (project.folder / "models").glob("study-*"))
    return [int(ending) for ending in endings if ending.isdecimal()]
