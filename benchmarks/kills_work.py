"""The work that `kills.py` interrupts. As a script, it prints a line for each finished step."""

import random
import sys
from collections.abc import Callable
from pathlib import Path

from traylab.grading import edits, store
from traylab.grading.grader import Grader
from traylab.grading.reports.issuing import issue
from traylab.project import piece_edits
from traylab.project.importing import import_photos
from traylab.project.project import Project

EDITS = 120
LOTS = 4
Acknowledge = Callable[[], object]


def editing(project: Project, photos: Path, acknowledge: Acknowledge) -> None:
    dice = random.Random(0)
    names = [piece_class.name for piece_class in project.classes()]
    for _edit in range(EDITS):
        photo = dice.choice(project.photos())
        ids = [piece.id for piece in project.pieces(photo.id)]
        some = dice.sample(ids, min(len(ids), dice.choice((1, 3, 20))))
        x, y, name = dice.randrange(300), dice.randrange(200), dice.choice(names)
        match dice.choice(["draw", "draw", "move", "class", "delete", "undo", "undo", "redo"]):
            case "draw":
                piece_edits.draw_piece(project, photo.id, (x, y, x + 30, y + 30), name)
            case "move":
                piece_edits.move_pieces(project, dict.fromkeys(some, (x, y, x + 20, y + 40)))
            case "class":
                piece_edits.classify_pieces(project, some, name)
            case "delete":
                piece_edits.delete_pieces(project, some[:3])
            case "undo":
                project.undo()
            case "redo":
                project.redo()
        acknowledge()


def importing(project: Project, photos: Path, acknowledge: Acknowledge) -> None:
    """A step is a transaction, of which an import makes many."""
    project.listeners.append(lambda _change: acknowledge())
    result = import_photos(project, [photos / "labelled"])
    assert not result.problems and not result.differences


def grading(project: Project, photos: Path, acknowledge: Acknowledge) -> None:
    grader = Grader(project)
    for photo in sorted(photos.glob("tray-*.jpg"))[:LOTS]:
        result = store.save(project, grader.add_photos(grader.lot(photo.stem), [photo], []))
        acknowledge()
        for key in result.lot.keys[:5]:
            result = store.save(project, edits.check(result.lot, [key], 0), result.lot)
            acknowledge()
        issue(project, result)
        acknowledge()


WORK = {"editing": editing, "importing": importing, "grading": grading}

if __name__ == "__main__":
    kind, folder, photo_folder = sys.argv[1:]
    with Project.open(folder) as opened:
        print("started", flush=True)
        WORK[kind](opened, Path(photo_folder), lambda: print("step", flush=True))
        print("finished", flush=True)
