"""The Label workspace: toolbar, canvas, classes, and a line that says what to do next."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QToolBar, QWidget

from ...core.i18n import _, title_of
from ...core.photos import Photo, PhotoState
from ...project.photo_edits import FileCondition, file_condition
from ..commands import Command
from ..opening import Opener
from ..widgets.basics import EmptyPanel, button, column, text_label
from ..workbench import Workbench
from ..workspace import Workspace
from .assistant import Assistant
from .canvas import Canvas, Tool
from .class_panel import ClassPanel
from .editor import Editor
from .keys import GESTURES, other_commands, toolbar_commands


class LabelWorkspace(Workspace):
    gestures = GESTURES

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.canvas = Canvas(bench.jobs)
        self.editor = Editor(bench, self.canvas)
        self.assistant = Assistant(self.editor)
        self.classes = ClassPanel(self.editor)
        self.hint = text_label(muted=True)
        self.hint.setMargin(5)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._file_checker = bench.jobs.latest()
        self._on_toolbar = toolbar_commands(self.editor, self.assistant)
        self.toolbar = self._make_toolbar()
        self._pages = QStackedWidget()
        self._pages.addWidget(self._make_empty_panel())
        self._pages.addWidget(self.canvas)
        self._lay_out()
        self.main_part = self.canvas
        self.editor.refreshed.connect(self._refresh)
        self.canvas.tool_changed.connect(self._refresh)
        self.assistant.suggesting_changed.connect(self._refresh)
        bench.photo_changed.connect(self._check_file)
        self.editor.show_photo()
        self._check_file()

    def commands(self) -> list[Command]:
        others = other_commands(self.editor, self.assistant)
        return [*self._on_toolbar, *others, *self.classes.commands()]

    def _make_toolbar(self) -> QToolBar:
        toolbar = QToolBar(iconSize=QSize(18, 18))
        toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for action in self.command_actions[: len(self._on_toolbar)]:
            if action.command.separated:
                toolbar.addSeparator()
            toolbar.addAction(action)
        for turning in self.command_actions[:2]:  # arrows need no words, and Done needs the room
            turning.setPriority(turning.Priority.LowPriority)
        return toolbar

    def _make_empty_panel(self) -> QWidget:
        return EmptyPanel(
            _("No photo to show"),
            _("Drop a folder of tray photos here. Labels lying beside them come in too."),
            button(_("Open a folder of photos…"), Opener(self.bench).choose_folder, primary=True),
        )

    def _lay_out(self) -> None:
        middle = QWidget()
        layout = column(self.toolbar, self._pages, self.hint)
        layout.setSpacing(0)
        middle.setLayout(layout)
        splitter = QSplitter()
        splitter.addWidget(middle)
        splitter.addWidget(self.classes)
        splitter.setStretchFactor(0, 1)
        splitter.setSizes([800, 215])
        self.setLayout(column(splitter))

    def _refresh(self) -> None:
        photo = self.bench.photo
        if self._pages.currentIndex() != bool(photo):
            self._pages.setCurrentIndex(bool(photo))
            if self.isVisible():
                self.canvas.setFocus()
        self.hint.setText(self._advice(photo) if photo and not self.editor.reading else "")
        for action in self.command_actions[: len(self._on_toolbar)]:
            action.refresh()

    def _advice(self, photo: Photo) -> str:
        pieces, name = self.editor.pieces, self.editor.drawing_class or _("No class")
        tools = {
            Tool.DRAW: _(
                "Drag, or click two corners, to box a “{name}”. A number picks the class."
            ),
            Tool.PICK: _("Click a piece to box it as “{name}”. A number picks the class."),
            Tool.REGION: _("Drag round the tray. On photos of this size, F looks only there."),
        }
        if self.canvas.tool in tools:
            return tools[self.canvas.tool].format(name=title_of(name))
        if photo.state == PhotoState.DONE:
            return _("This photo is done. D goes to the next, and Space to the next that is not.")
        if not pieces:
            return _(
                "Press F to find all pieces, or W to draw a box. Space marks the tray as empty."
            )
        if not self.bench.classes:
            return _("Add your classes on the right.")
        if any(piece.class_name is None for piece in pieces):
            if self.assistant.suggesting:
                return _("Suggesting classes…")
            return _(
                "Select a few pieces of each kind and press their number. The rest will follow."
            )
        if not all(piece.confirmed for piece in pieces):
            return _(
                "Correct wrong suggestions with a number (N shows the doubtful), then press Enter."
            )
        return _("Press Space to mark the photo done and go on.")

    def _check_file(self) -> None:
        if photo := self.bench.photo:
            self._file_checker.submit(lambda: file_condition(photo), self._report_file)

    def _report_file(self, condition: FileCondition) -> None:
        if (photo := self.bench.photo) and condition == "missing":
            told = _("{file} is missing. If its folder moved, use File › Relink a moved folder.")
            self.canvas.clear(told.format(file=photo.path))
        elif photo and condition == "changed":
            told = _(
                "{file} has changed since it was added, so its boxes may not fit. "
                "Check them, then use Label › Accept the changed file."
            )
            self.bench.warn(told.format(file=photo.path))
