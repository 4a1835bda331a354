"""Every command of the Label workspace. The keys follow labelImg's and labelme's habits."""

from functools import partial

from ...core.classes import CLASS_KEYS
from ...core.i18n import _
from ...project.photo_edits import accept_changed_file
from ..commands import Command
from .assistant import Assistant
from .canvas import Tool
from .editor import Editor

GESTURES = (
    (_("Class the selection, or choose the class to draw"), "1–9, 0"),
    (_("Move the selected boxes, or else the view"), _("Arrows; with Shift, further")),
    (_("Resize the selected boxes"), _("Ctrl+arrows; with Shift, further")),
    (_("Select several pieces"), _("Drag on the ground")),
    (_("Add to the selection"), _("Ctrl+click")),
    (_("Box the piece under the pointer"), _("Double-click")),
    (_("Hide the boxes"), _("Hold H")),
)


def toolbar_commands(editor: Editor, assistant: Assistant) -> list[Command]:
    canvas = editor.canvas
    command = partial(Command, enabled=lambda: editor.bench.photo is not None)

    def tool(title: str, chosen: Tool, keys: list[str], icon: str) -> Command:
        arm = partial(canvas.set_tool, chosen)
        return command(title, arm, keys, icon=icon, checked=lambda: canvas.tool == chosen)

    return [
        command(_("Previous"), partial(editor.turn, -1), ["A"], icon="chevron-left"),
        command(_("Next"), partial(editor.turn, 1), ["D"], icon="chevron-right"),
        command(_("Find all"), assistant.find, ["F"], icon="auto-fix", separated=True),
        tool(_("Select"), Tool.SELECT, ["V"], "cursor-default-outline"),
        tool(_("Draw"), Tool.DRAW, ["W", "R"], "vector-rectangle"),
        tool(_("Click to box"), Tool.PICK, ["C"], "cursor-default-click-outline"),
        tool(_("Tray region"), Tool.REGION, ["T"], "selection"),
        command(
            _("Accept"),
            editor.accept,
            ["Return", "Enter"],
            icon="check",
            focus=canvas,
            separated=True,
        ),
        command(_("Done"), editor.finish_and_turn, ["Space"], icon="check-all", focus=canvas),
    ]


def other_commands(editor: Editor, assistant: Assistant) -> list[Command]:
    return [
        *_help_commands(editor, assistant),
        *_edit_commands(editor, assistant),
        *_view_commands(editor),
        *_key_only_commands(editor),
    ]


def _help_commands(editor: Editor, assistant: Assistant) -> list[Command]:
    bench, project = editor.bench, editor.bench.project
    command = partial(Command, enabled=lambda: bench.photo is not None)
    return [
        command(_("Next doubtful piece"), editor.next_doubtful, ["N"]),
        command(_("Next piece"), partial(editor.step, 1), ["E"]),
        command(_("Previous piece"), partial(editor.step, -1), ["Q"]),
        command(_("New box in the middle of the view"), editor.add_box, ["B"]),
        command(
            _("Find on all listed photos"), assistant.find_everywhere, ["Shift+F"], separated=True
        ),
        command(_("Clear the tray region"), partial(editor.set_region, None), ["Shift+T"]),
        Command(
            _("Find by contours, as in the goji paper"),
            assistant.toggle_contours,
            checked=lambda: assistant.method == "contours",
        ),
        Command(
            _("Suggest classes from my labels"),
            assistant.use_instant,
            checked=lambda: not project.setting("suggestion_model"),
            separated=True,
        ),
        Command(
            _("Suggest classes with a model…"),
            assistant.choose_model,
            checked=lambda: bool(project.setting("suggestion_model")),
        ),
        command(
            _("Accept the changed file"),
            lambda: accept_changed_file(project, editor.photo),
            separated=True,
        ),
    ]


def _edit_commands(editor: Editor, assistant: Assistant) -> list[Command]:
    canvas = editor.canvas
    anytime = partial(
        Command, menu="edit", focus=canvas, enabled=lambda: editor.bench.photo is not None
    )
    selected = partial(anytime, enabled=lambda: bool(canvas.selection))
    return [
        anytime(_("Select all"), editor.select_all, ["Ctrl+A"], separated=True),
        selected(_("Copy"), editor.copy, ["Ctrl+C"]),
        anytime(_("Paste"), editor.paste, ["Ctrl+V"]),
        selected(_("Duplicate"), editor.duplicate, ["Ctrl+D"]),
        selected(_("Delete"), editor.delete, ["Delete", "Backspace"]),
        anytime(_("Copy boxes from the previous photo"), editor.copy_previous, ["Ctrl+Shift+V"]),
        anytime(
            _("Split the box"),
            assistant.split,
            ["S"],
            enabled=lambda: len(canvas.selection) == 1,
            separated=True,
        ),
        anytime(
            _("Merge the boxes"), editor.merge, ["M"], enabled=lambda: len(canvas.selection) > 1
        ),
        selected(_("Mark or unmark as difficult"), editor.toggle_difficult, ["X"]),
    ]


def _view_commands(editor: Editor) -> list[Command]:
    canvas = editor.canvas
    view = partial(Command, menu="view")
    return [
        view(_("Fit the photo"), canvas.fit, ["Ctrl+F"], separated=True),
        view(_("Actual size"), canvas.actual_size, ["Ctrl+0"]),
        view(_("Zoom in"), lambda: canvas.zoom_to(canvas.scale * 1.5), ["Ctrl++", "Ctrl+="]),
        view(_("Zoom out"), lambda: canvas.zoom_to(canvas.scale / 1.5), ["Ctrl+-"]),
    ]


def _key_only_commands(editor: Editor) -> list[Command]:
    """The sheet lists digits and arrows on a line a family, so they need no titles."""
    key = partial(Command, "", menu=None)
    arrow = partial(key, focus=editor.canvas, enabled=lambda: editor.bench.photo is not None)
    directions = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
    return [
        Command(_("Cancel, or select nothing"), editor.escape, ["Esc"], menu=None),
        *(key(partial(editor.choose_class, at), [digit]) for at, digit in enumerate(CLASS_KEYS)),
        *(
            arrow(partial(act, dx * far, dy * far), [control + shift + name])
            for control, act in (("", editor.nudge), ("Ctrl+", editor.stretch))
            for shift, far in (("", 1), ("Shift+", 10))
            for name, (dx, dy) in directions.items()
        ),
    ]
