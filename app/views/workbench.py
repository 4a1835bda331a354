"""What all parts of the window share: the open project, the current photo, jobs and messages."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from ..core.errors import Problem, TrayLabError, as_error
from ..core.i18n import _, ngettext
from ..core.photos import Photo
from ..core.user import log_file
from ..workers.jobs import Jobs, log_unexpected

if TYPE_CHECKING:
    from ..core.classes import PieceClass
    from ..project.journal import Change
    from ..project.project import Project

T = TypeVar("T")

BACKGROUND_REFRESH_MS = 150
EDIT_AT_ONCE_ROWS = 400


class Workbench(QObject):
    """Workspaces and panels are made after a project opens and destroyed when it closes.

    Connect these signals to methods of a widget, not to lambdas, so that they part with it.
    """

    project_closing = Signal()
    project_changed = Signal()
    changed = Signal(object)
    """A `Change`: at once for the window's own edits, gathered for those of background jobs."""
    photo_changed = Signal()
    photos_selected = Signal()
    photo_arrived = Signal(object)
    """The `Path` of a capture, or of a photo from the watched folder."""
    capture_requested = Signal()
    workspace_requested = Signal(str)
    piece_requested = Signal(int)
    notified = Signal(str)
    warned = Signal(str, list)
    folder_written = Signal(str, object)
    """What was written and the `Path` of its folder, for a banner that offers to open it."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.window = window
        self.jobs = Jobs(self)
        self.jobs.failed.connect(self.show_error)
        self.jobs.changed.connect(self._release_gathered)  # a job's last edits precede its result
        self.photo: Photo | None = None
        self.classes: list[PieceClass] = []
        self.listed_photo_ids: list[int] = []
        """The photos that the source panel's filter lets through, in ascending order."""
        self.selected_photo_ids: list[int] = []
        self._project: Project | None = None
        self._gathered: list[Change] = []
        self._pause = QTimer(self, singleShot=True, interval=BACKGROUND_REFRESH_MS)
        self._pause.timeout.connect(self._release_gathered)

    @property
    def has_project(self) -> bool:
        return self._project is not None

    @property
    def project(self) -> "Project":
        if self._project is None:
            raise TrayLabError(_("Open a project first."))
        return self._project

    @property
    def busy(self) -> bool:
        """Whether work is running, or has changed something that the window has yet to show."""
        return self.jobs.busy or bool(self._gathered)

    @property
    def colours(self) -> dict[str, str]:
        return {piece_class.name: piece_class.colour for piece_class in self.classes}

    def set_project(self, project: "Project | None") -> None:
        if self._project:
            self._project.listeners.remove(self._heard)
            self._gathered = []
            self.project_closing.emit()
            self.jobs.stop_all()
            self._project.close()
        self._project, self.photo = project, None
        self.listed_photo_ids, self.selected_photo_ids = [], []
        self.classes = project.classes() if project else []
        if project:
            project.listeners.append(self._heard)
        self.project_changed.emit()

    def show_photo(self, photo_id: int | None) -> None:
        if photo_id != (self.photo.id if self.photo else None):
            self.photo = None if photo_id is None else self.project.photo(photo_id)
            self.photo_changed.emit()

    def go_to(self, workspace: str) -> None:
        """`label`, `review`, `enhance`, `train` or `grade`."""
        self.workspace_requested.emit(workspace)

    def go_to_piece(self, photo_id: int, piece_id: int) -> None:
        self.show_photo(photo_id)
        self.go_to("label")
        self.piece_requested.emit(piece_id)

    def edit(
        self,
        title: str,
        rows: int,
        work: Callable[[], T],
        on_done: Callable[[T], object] = lambda result: None,
    ) -> None:
        """Change about that many rows: at once if they are few, or else as a job."""
        if rows > EDIT_AT_ONCE_ROWS:
            self.jobs.start(title, lambda progress: work(), on_done)
        else:
            with self.guarded():
                on_done(work())

    def notify(self, text: str) -> None:
        """A passing line in the status bar."""
        self.notified.emit(text)

    def warn(self, text: str, details: Sequence[str] = ()) -> None:
        """A banner that stays until it is dismissed."""
        self.warned.emit(text, list(details))

    def show_problems(self, problems: Sequence[Problem]) -> None:
        if len(problems) == 1:
            self.warn(str(problems[0]))
        elif count := len(problems):
            text = ngettext("{count} problem: {first}", "{count} problems. First: {first}", count)
            self.warn(text.format(count=count, first=problems[0]), [str(p) for p in problems])

    def show_error(self, error: BaseException) -> None:
        log_unexpected(error)
        if isinstance(error, TrayLabError | OSError):
            self.warn(str(as_error(error)))
        elif isinstance(error, MemoryError):
            self.warn(_("The computer ran out of memory. Close other programs and try again."))
        else:
            text = _(
                "Something unexpected went wrong. Your edits are safe, and you can go on working."
                " The details are in {log}."
            )
            self.warn(text.format(log=log_file()), [repr(error)])

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Show a failure that the user can act on, instead of raising it."""
        try:
            yield
        except (TrayLabError, OSError) as error:
            self.show_error(error)

    def _heard(self, change: "Change") -> None:
        if threading.current_thread() is threading.main_thread():
            self._announce(change)
        else:
            project = self._project
            self.jobs.relay.post(lambda: self._gather(change) if project is self._project else None)

    def _gather(self, change: "Change") -> None:
        self._gathered.append(change)
        if not self._pause.isActive():
            self._release_gathered()

    def _release_gathered(self) -> None:
        changes, self._gathered = self._gathered, []
        if changes:
            self._pause.start()
            self._announce(changes[0].joined(changes[1:]))

    def _announce(self, change: "Change") -> None:
        if change.classes:
            self.classes = self.project.classes()
        if (before := self.photo) and before.id in change.photo_ids:
            now = self.photo = self.project.photo(before.id)
            if now is None or (now.path, now.digest) != (before.path, before.digest):
                self.photo_changed.emit()
        self.changed.emit(change)
