"""Makes the manual's pictures from the rendered sample project.

python -m docs.make_pictures [NAME…] [--work FOLDER] [--out FOLDER]

It first trains for a few minutes; --work keeps that project for next time. The report's picture
needs Poppler's pdftoppm.
"""

import argparse
import io
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QApplication

from tests.resting import settle

SIZE = (1366, 728)
MOST_BYTES = 150_000
MIXED_TRAY = 2
STUDY = "compare --model instant,ju-litemobileatt,shufflenet_v2_x0_5 --epochs 12 --size 32"


def traylab(*arguments):
    subprocess.run(
        [sys.executable, "-m", "traylab", *map(str, arguments)],
        check=True,
        stdout=subprocess.DEVNULL,
    )


def prepare(project):
    traylab("sample", project)
    traylab("study", project, *STUDY.split())
    traylab("train", project, "--minutes", 1)


def visit(window, workspace, photo_id=MIXED_TRAY):
    window.bench.show_photo(photo_id)
    window.bench.go_to(workspace)
    settle(window, seconds=1)
    return window.desk.workspace


def choose(window, title):
    next(action for action in window.menus.actions if action.text() == title).trigger()
    settle(window, seconds=1)


def screenshot(window):
    """With the dialog, if one is open, drawn over the window."""
    settle(window, seconds=1)
    picture = window.grab()
    if dialog := QApplication.activeModalWidget():
        place = dialog.rect()
        place.moveCenter(picture.rect().center())
        with QPainter(picture) as painter:
            painter.fillRect(picture.rect(), QColor(0, 0, 0, 90))
            painter.drawPixmap(place, dialog.grab())
    return ImageQt.fromqpixmap(picture)


def label(window):
    visit(window, "label")
    choose(window, "Find all")
    return screenshot(window)


def review(window):
    choose(window, "Find on all listed photos")
    workspace = visit(window, "review")
    choose(window, "Suggest classes for all photos")
    workspace.show_view("clusters")
    settle(window, seconds=1)
    scroll = workspace.grid.verticalScrollBar()
    scroll.setValue(scroll.maximum())  # to the small sets, several of which fit
    return screenshot(window)


def export(window):
    from traylab.views.exchange.flows import export_dataset

    visit(window, "label", 4)
    export_dataset(window.bench)
    settle(window, seconds=1)
    dialog = QApplication.activeModalWidget()
    dialog.split.setChecked(True)
    dialog.folder.text.setText("star-anise-voc")
    return screenshot(window)


def enhance(window):
    visit(window, "enhance", 4)
    choose(window, "Actual size")
    return screenshot(window)


def train(window):
    visit(window, "train")
    return screenshot(window)


def studies(window):
    visit(window, "train").tabs.setCurrentIndex(1)
    return screenshot(window)


def grade(window):
    from traylab.core.i18n import title_of

    page = visit(window, "grade").page
    page.add_selected()
    settle(window, seconds=1)
    for field, text in (("name", "0071"), ("product", title_of("Dahong")), ("mass_g", "190")):
        page.details.fields[field].selectAll()
        page.details.fields[field].insert(text)
    page.commit()
    return screenshot(window)


def report(window):
    folder = window.bench.project.folder
    target = folder.with_name("report.pdf")
    traylab("lots", "setup", folder, "--laboratory", "Sample laboratory")
    details = "--lot", "0071", "--product", "Dahong", "--mass-g", 190, "--operator", "Sample"
    traylab("grade", folder, folder / "photos" / "rendered-lot-b.jpg", *details, "--report", target)
    page = subprocess.check_output(["pdftoppm", "-r", "100", "-singlefile", target])
    return Image.open(io.BytesIO(page))


SCENES = {
    scene.__name__: scene
    for scene in (label, review, export, enhance, train, studies, grade, report)
} | {"chinese": grade}


def save(picture, target):
    for quality in range(92, 40, -2):
        picture.convert("RGB").save(target, quality=quality, optimize=True, progressive=True)
        if target.stat().st_size <= MOST_BYTES:
            return


def take(name, sample, target):
    """On its own copy of the project, in a process whose language is not yet settled."""
    with tempfile.TemporaryDirectory() as home:
        language = "zh_CN" if name == "chinese" else "en"
        os.environ.update(TRAYLAB_HOME=home, TRAYLAB_LANGUAGE=language, QT_QPA_PLATFORM="offscreen")
        from traylab.views.application import start

        window = start(shutil.copytree(sample, Path(home, "Sample star anise")))
        window.resize(*SIZE)
        settle(window, seconds=1)
        save(SCENES[name](window), target)
        window.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(SCENES))
    parser.add_argument("--work", type=Path)
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("pictures"))
    asked = parser.parse_args()
    os.environ["TRAYLAB_LANGUAGE"] = "en"
    with tempfile.TemporaryDirectory() as scratch:
        sample = (asked.work or Path(scratch)) / "sample"
        if not sample.exists():
            prepare(sample)
        for name in asked.names:
            job = multiprocessing.get_context("spawn").Process(
                target=take, args=(name, sample, asked.out / f"{name}.jpg")
            )
            job.start()
            job.join()
            if job.exitcode:
                sys.exit(f"The picture {name} was not made.")


if __name__ == "__main__":
    main()
