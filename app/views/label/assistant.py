"""The editor's background help: finding pieces and suggesting their classes.

The finder and the models are imported on the worker, since they take a moment to load.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QFileDialog

from ...core.i18n import _
from ...core.progress import Progress
from ...project.journal import Change
from ...project.project import Project
from .editor import Editor

if TYPE_CHECKING:
    from ...inference.finder import Method
    from ...project.finding import Found
    from ...project.suggestions import Suggested

SUGGEST_AFTER_MS = 120


class Assistant(QObject):
    suggesting_changed = Signal()

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor = editor
        self._bench = editor.bench
        self._suggester = self._bench.jobs.latest()
        self._pause = QTimer(self, singleShot=True, interval=SUGGEST_AFTER_MS)
        self._pause.timeout.connect(self._suggest)
        self._bench.photo_changed.connect(self._pause.start)
        self._bench.changed.connect(self._follow)
        editor.canvas.picked.connect(self._box_piece_at)

    @property
    def busy(self) -> bool:
        return self._pause.isActive() or self._bench.jobs.busy

    @property
    def suggesting(self) -> bool:
        return self._suggester.busy

    @property
    def method(self) -> "Method":
        return self._bench.project.setting("finder", "learned")

    def toggle_contours(self) -> None:
        other = "contours" if self.method == "learned" else "learned"
        self._bench.project.set_setting("finder", other)

    def find(self) -> None:
        project, photo, method = self._bench.project, self._editor.photo, self.method

        def work(progress: Progress) -> int:
            from ...project.finding import find_on_photo

            return find_on_photo(project, photo, method)

        def report(count: int) -> None:
            none = _("No new pieces. If some are missed, draw one or two boxes and press F again.")
            self._bench.notify(_("Pieces found: {count}.").format(count=count) if count else none)

        self._bench.jobs.start(_("Finding pieces"), work, report)

    def find_everywhere(self) -> None:
        project, ids, method = self._bench.project, self._bench.listed_photo_ids, self.method

        def work(progress: Progress) -> "Found":
            from ...project.finding import find_on_photos

            return find_on_photos(project, ids, method, progress)

        def report(found: "Found") -> None:
            self._bench.notify(_("Pieces found: {count}.").format(count=found.pieces))
            self._bench.show_problems(found.problems)

        self._bench.jobs.start(_("Finding pieces on all photos"), work, report)

    def split(self) -> None:
        project, photo, canvas = self._bench.project, self._editor.photo, self._editor.canvas
        (piece,) = canvas.selection
        canvas.select([])  # a second press must not split the same box again

        def work(progress: Progress) -> list[int]:
            from ...project.finding import split_box

            return split_box(project, photo, piece)

        self._bench.jobs.start(_("Splitting a box"), work, self._editor.select)

    def choose_model(self) -> None:
        project = self._bench.project
        chosen, _filter = QFileDialog.getOpenFileName(
            self._bench.window, _("Suggest with a model"), str(project.folder / "models"), "*.onnx"
        )
        if chosen:
            project.set_setting("suggestion_model", project.stored_path(Path(chosen)))

    def use_instant(self) -> None:
        self._bench.project.set_setting("suggestion_model", None)

    def _box_piece_at(self, x: float, y: float) -> None:
        project, photo, name = self._bench.project, self._editor.photo, self._editor.drawing_class

        def work(progress: Progress) -> bool:
            from ...project.finding import box_piece_at

            return box_piece_at(project, photo, x, y, name)

        def report(boxed: bool) -> None:
            if not boxed:
                self._bench.notify(_("No new piece there. Press W and draw its box."))

        self._bench.jobs.start(_("Boxing a piece"), work, report)

    def _follow(self, change: Change) -> None:
        if (change.labels or "suggestion_model" in change.settings) and not self._pause.isActive():
            self._pause.start()

    def _suggest(self) -> None:
        if self._editor.reading:
            self._pause.start()
        elif self._bench.photo and not all(piece.confirmed for piece in self._editor.pieces):
            project, photo_id = self._bench.project, self._bench.photo.id
            self._suggester.submit(lambda: _suggest_on(project, photo_id), self._ended, self._ended)
            self.suggesting_changed.emit()

    def _ended(self, outcome: "Suggested | Exception") -> None:
        self.suggesting_changed.emit()
        if isinstance(outcome, Exception):
            self._bench.show_error(outcome)


def _suggest_on(project: Project, photo_id: int) -> "Suggested":
    from ...project.suggestions import chosen_model, suggest

    return suggest(project, [photo_id], chosen_model(project))
