import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from driving import Person
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from turntable import add_trays, add_turntable

from traylab.inference.model import load_model
from traylab.project.augmenting import training_augmenting
from traylab.project.exporting import ExportOptions, export_dataset
from traylab.project.project import Project
from traylab.project.runs import add_run
from traylab.project.thinning import aside_ids
from traylab.views.train.restoration import RestorationPane


@pytest.fixture
def person(qtbot, window):
    return Person(qtbot, window)


def dialog_from_menu(person, title):
    next(action for action in person.window.menus.actions if action.text() == title).trigger()
    person.settle()
    return QApplication.activeModalWidget()


def test_the_groups_follow_the_threshold_before_anything_is_set_aside(
    person, project, tmp_path, filter_run
):
    frames = add_turntable(project, tmp_path, 1, [0, 1, 2, 90, 91, 92])
    model = shutil.copy(filter_run.model, project.folder / "filter.onnx")
    add_run(project, filter_run.settings, state="done", model=model.name)
    dialog = dialog_from_menu(person, "Thin photos…")
    assert [section.count for section in dialog.grid.sections] == [3, 3]
    QTest.keyClick(dialog.threshold, Qt.Key.Key_End)
    person.settle()
    assert dialog.apply_button.text() == "Set 0 aside"
    dialog.threshold.setValue(90)
    person.settle()
    person.click_on(dialog.grid.viewport(), dialog.grid.tile_rect(1).center())
    person.click_on(dialog.spare_button)
    assert not aside_ids(project)
    person.click_on(dialog.apply_button)
    assert aside_ids(project) == {frames[2], frames[4], frames[5]}
    person.click_on(dialog_from_menu(person, "Thin photos…").back_button)
    assert not aside_ids(project)


def test_with_no_filter_the_dialog_offers_to_train_one_and_says_why_it_cannot(person):
    dialog = dialog_from_menu(person, "Thin photos…")
    assert not dialog.apply_button.isEnabled()
    person.click_on(dialog.train_button)
    assert "no photos" in dialog.panel.advice.text()
    dialog.reject()


def test_the_preview_sheet_leads_to_training_and_to_an_export(person, project, tmp_path):
    add_trays(project, tmp_path, [1], split="train")
    dialog = dialog_from_menu(person, "Augment…")
    original, *copies = (picture.image for picture in dialog.pictures)
    assert [copy != original and not copy.isNull() for copy in copies] == [True] * 8
    dialog.operators["posterize"].click()
    dialog.training.click()
    person.click_on(dialog.export_button)
    assert len(training_augmenting(project).operators) == 7
    export = QApplication.activeModalWidget()
    export.folder.text.setText(str(tmp_path / "out"))
    person.click_on(export.accept_button)
    assert len(list((tmp_path / "out").rglob("*.png"))) == 8


def test_sources_are_fused_from_the_window(person, project, tmp_path):
    for name, seeds in (("a", [1, 2]), ("b", [3])):
        with Project.create(tmp_path / f"{name}-project") as made:
            add_trays(made, tmp_path / "raw", seeds)
            export_dataset(made, tmp_path / name, ExportOptions("yolo"))
    dialog = dialog_from_menu(person, "Fuse data sets…")
    person.click_on(dialog.accept_button)
    assert "at least one" in dialog.error.text()
    dialog.add_source(tmp_path / "a")
    dialog.add_source(tmp_path / "b")
    dialog.table.topLevelItem(1).setCheckState(2, Qt.CheckState.Checked)
    person.click_on(dialog.accept_button)
    assert [photo.path.name for photo in project.photos() if photo.split == "test"] == [
        "tray-3.png"
    ]
    assert len(project.photos()) == 3


def test_a_cascades_results_show_four_pictures_and_store_the_mode(person, trays, cascade_run):
    person.window.bench.set_project(Project.open(trays.folder))
    model = Path(shutil.copy(cascade_run.model, trays.folder / "copy.onnx"))
    pane = RestorationPane(person.window.bench)
    person.qtbot.addWidget(pane)
    pane.show_run(replace(cascade_run, model=model))
    person.qtbot.waitUntil(lambda: not person.window.bench.jobs.busy, timeout=60_000)
    assert [picture.image.width() for picture in pane.pictures] == [24, 96, 96, 96]
    assert ["PSNR" in caption.text() for caption in pane.captions] == [False, True, True, False]
    QTest.keyClick(pane.mode, Qt.Key.Key_End)
    person.qtbot.waitUntil(lambda: not person.window.bench.jobs.busy, timeout=60_000)
    assert load_model(model).mode == "never"
