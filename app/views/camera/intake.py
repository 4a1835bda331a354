"""Getting photos into the project: by key, timer, coming to rest, or a watched folder."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ...core.errors import Problem, TrayLabError
from ...core.i18n import _
from ...core.progress import Progress
from ...project import captures
from ...project.captures import Capture, Stopped
from ...sources.stream import Stream
from ...workers.camera import LiveCamera
from ...workers.jobs import Job
from ..workbench import Workbench

Arrivals = Callable[[Stopped], Iterator[Capture | Problem]]


class Intake(QObject):
    """The standing kinds run as jobs, so the status bar shows them whichever tab is in front."""

    changed = Signal()

    def __init__(self, bench: Workbench, camera: LiveCamera, parent: QObject) -> None:
        super().__init__(parent)
        self._bench, self._camera = bench, camera
        self._jobs: dict[str, Job] = {}

    @property
    def automatic(self) -> bool:
        return "automatic" in self._jobs

    @property
    def watching(self) -> bool:
        return "watch" in self._jobs

    def capture(self) -> None:
        project, stream = self._bench.project, self._live_stream()

        def show(taken: Capture) -> None:
            self._bench.show_photo(taken.photo_id)
            self._announce(taken)

        def work(progress: Progress) -> Capture:
            return captures.store_frame(project, stream.fresh_frame().rgb)

        self._bench.jobs.start(_("Capturing"), work, show)

    def capture_automatically(self, every: float | None) -> None:
        """Every so many seconds or, with None, each tray that comes to rest."""
        project, stream = self._bench.project, self._live_stream()

        def arrivals(stopped: Stopped) -> Iterator[Capture]:
            if every:
                frames = captures.timed_frames(stream, every, stopped)
            else:
                frames = captures.rested_frames(stream, stopped)
            return (captures.store_frame(project, rgb) for rgb in frames)

        title = _("Capturing on a timer") if every else _("Capturing trays at rest")
        self._stand("automatic", title, arrivals)

    def watch(self, folder: Path) -> None:
        bench, project = self._bench, self._bench.project

        def arrivals(stopped: Stopped) -> Iterator[Capture | Problem]:
            watched = captures.watch(project, folder)
            ready = _("New photos in {folder} will be added.").format(folder=folder)
            bench.jobs.relay.post(partial(bench.notify, ready))
            return captures.watched_photos(project, watched, stopped)

        self._stand("watch", _("Watching {folder}").format(folder=folder.name), arrivals)

    def stop(self, kind: str) -> None:
        if job := self._jobs.pop(kind, None):
            job.cancel()
        self.changed.emit()

    def _live_stream(self) -> Stream:
        stream = self._camera.stream
        if stream is None or not self._camera.live:
            cause = stream.status() if stream else _("Start a camera in the Camera tab first.")
            raise TrayLabError(_("Nothing was captured. {cause}").format(cause=cause))
        return stream

    def _stand(self, kind: str, title: str, arrivals: Arrivals) -> None:
        project, post = self._bench.project, self._bench.jobs.relay.post

        def tell(arrival: Capture | Problem) -> None:
            if self._bench.has_project and self._bench.project is project:
                self._announce(arrival)

        def work(progress: Progress) -> None:
            def stopped() -> bool:
                progress(0, 0)  # raises once the job is cancelled
                return False

            for arrival in arrivals(stopped):
                post(partial(tell, arrival))

        def ended() -> None:
            if self._jobs.get(kind) is job:
                self.stop(kind)

        if earlier := self._jobs.get(kind):
            earlier.cancel()
        job = self._jobs[kind] = self._bench.jobs.start(title, work, on_end=ended)
        self.changed.emit()

    def _announce(self, arrival: Capture | Problem) -> None:
        if isinstance(arrival, Problem):
            self._bench.show_problems([arrival])
        else:
            self._bench.notify(_("Added {name}.").format(name=arrival.path.name))
            self._bench.photo_arrived.emit(arrival.path)
