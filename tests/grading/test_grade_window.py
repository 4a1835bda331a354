import shutil
from dataclasses import replace

import openpyxl
import pypdf
import pytest
from driving import Person, middle
from making import add_photo
from PySide6.QtCore import QLineF
from PySide6.QtGui import QDesktopServices, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from traylab.grading import edits, store
from traylab.grading.reports.exporting import export_report
from traylab.grading.rule_files import example_rules, project_rules, save_rules
from traylab.project.lots import reports_of, search_lots, waiting_lots
from traylab.project.project import Project
from traylab.views.grade.starting import start_with_model


class Inspector(Person):
    @property
    def grade(self):
        return self.window.desk.workspaces["grade"]

    @property
    def page(self):
        return self.grade.page

    @property
    def canvas(self):
        return self.page.checking.view

    @property
    def stored(self):
        return store.load(self.window.bench.project, self.grade.session.lot.id)

    @property
    def dialog(self):
        return QApplication.activeModalWidget()

    def settle(self):
        def quiet():
            QApplication.processEvents()
            desk = self.window.desk
            return not self.window.bench.busy and not (
                desk and desk.name == "grade" and self.grade.session.busy
            )

        self.qtbot.waitUntil(quiet, timeout=120_000)

    def go_to_grade(self):
        desk = self.window.desk
        self.click_on(desk.rail.widgetForAction(desk.rail_actions["grade"]))

    def drop(self, *paths):
        assert self.grade.take_files(list(paths))
        self.settle()

    def type_in(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)

    def choose(self, title):
        next(a for a in self.grade.command_actions if a.command.title.startswith(title)).trigger()
        self.settle()

    def accept_dialog(self):
        self.click_on(self.dialog.accept_button)
        with self.qtbot.waitActive(self.window):
            self.window.activateWindow()


@pytest.fixture
def opened(monkeypatch):
    """The files handed to the system's viewer."""
    files = []
    monkeypatch.setattr(
        QDesktopServices, "openUrl", lambda url: not files.append(url.toLocalFile())
    )
    return files


@pytest.fixture
def inspector(qtbot, window):
    person = Inspector(qtbot, window)
    person.go_to_grade()
    return person


def test_three_clicks_lead_from_an_open_project_to_a_pdf(
    qtbot, window, project, write_tray, opened
):
    window.bench.show_photo(photo_id := add_photo(project, write_tray("lot.jpg", count=60)[0]))
    window.bench.selected_photo_ids = [photo_id]
    person = Inspector(qtbot, window)
    person.go_to_grade()
    person.click_on(person.page.selected_button)
    verdict = person.page.banner.title.text()
    assert verdict.startswith("Grade") and "example rules" in person.page.banner.rules.text()
    person.click_on(person.page.print_button)
    assert person.actions == 3 and verdict in pypdf.PdfReader(opened[0]).pages[0].extract_text()
    assert window.minimumSizeHint().width() <= 1366 and window.minimumSizeHint().height() <= 700


def test_digits_correct_pieces_and_the_verdict_follows(inspector, write_tray):
    inspector.drop(write_tray("a.jpg", count=20)[0])
    strip, before = inspector.page.checking.strip, inspector.page.banner.title.text()
    for _piece in range(8):  # faster than the verdict can follow
        QTest.keyClicks(QApplication.focusWidget(), "4")
    inspector.settle()
    assert [p.checked for p in inspector.stored.pieces].count(3) == 8 and len(strip.keys) == 12
    assert inspector.page.banner.title.text().startswith("Meets no grade") and "Grade" in before
    inspector.press("Return", "X", "Del")
    assert len(inspector.stored.pieces) == 19 and len(strip.keys) == 9
    inspector.press(*["Ctrl+Z"] * 11)
    assert [piece.checked for piece in inspector.stored.pieces] == [None] * 20
    assert inspector.page.banner.title.text() == before


def test_a_piece_is_picked_removed_and_added_on_the_photo(inspector, write_tray):
    inspector.drop(write_tray("a.jpg", count=12)[0])
    point = middle(inspector.stored.pieces[3].box)
    inspector.click(point)
    inspector.press("2")
    assert inspector.stored.pieces[3].checked == 1
    inspector.click(point)
    inspector.press("Del")
    assert len(inspector.stored.pieces) == 11
    inspector.press("W")
    inspector.click(point)
    inspector.press("3")
    assert inspector.stored.pieces[-1].added and inspector.stored.pieces[-1].checked == 2


def test_closing_the_project_loses_no_edit(inspector, project, write_tray):
    inspector.drop(write_tray("a.jpg", count=12)[0])
    QTest.keyClicks(QApplication.focusWidget(), "444")
    inspector.type_in(inspector.page.details.fields["supplier"], "Li")
    inspector.window.bench.set_project(None)
    with Project.open(project.folder) as again:
        (entry,) = search_lots(again)
    assert (entry.supplier, entry.summary["counts"]["Buhege"]) == ("Li", 3)


def test_a_drawn_line_sets_the_scale_and_a_stand_keeps_it(inspector, write_tray):
    inspector.drop(write_tray("a.jpg", count=12)[0])
    inspector.choose("Set the scale by a line")
    inspector.drag((100, 100), (900, 100))
    inspector.dialog.length.setValue(400)
    inspector.dialog.fixed.setChecked(True)
    inspector.accept_dialog()
    assert inspector.stored.trays[0].scale.matrix[0] == pytest.approx(0.5, rel=0.01)
    assert "mm²" in inspector.canvas.note
    inspector.click_on(inspector.page.next_button)
    inspector.drop(write_tray("b.jpg", 11, count=12)[0])
    assert inspector.stored.has_scale and len(inspector.stored.trays) == 1


def test_a_lot_is_named_scaled_and_printed_by_keys_alone(
    inspector, write_tray, opened, monkeypatch
):
    photo = write_tray("a.jpg", count=12)[0]
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(photo)], ""))
    inspector.press("Ctrl+T", "Ctrl+L", "A", "Tab", "B", "Tab", "Tab", "9", "Return", "2")
    inspector.choose("Set the scale by a line")
    zoom = inspector.canvas.scale
    inspector.press("Space", *["Right"] * 5, "Space")
    inspector.accept_dialog()
    lot = inspector.stored
    assert (lot.details.name, lot.details.supplier, lot.mass_g) == ("a", "b", 9)
    assert [piece.checked for piece in lot.pieces].count(1) == 1
    assert lot.trays[0].scale.matrix[0] == pytest.approx(100 / 50 * zoom)
    inspector.press("Ctrl+P", "Ctrl+Return")
    assert len(opened) == 1 and not inspector.grade.session.lot.trays


def test_tab_reaches_the_fields_and_buttons(inspector, write_tray):
    inspector.drop(write_tray("a.jpg", count=12)[0])
    page, reached = inspector.page, set()
    for _step in range(40):
        inspector.press("Tab")
        reached.add(QApplication.focusWidget())
    assert {page.details.fields["name"], page.print_button, page.checking.view} <= reached


def test_a_verdict_that_arrives_never_takes_the_keys_from_a_field(inspector, window, write_tray):
    inspector.press("Ctrl+L")
    window.bench.photo_arrived.emit(write_tray("a.jpg", count=12)[0])
    inspector.settle()
    inspector.press("4", "Return")
    assert (
        inspector.stored.details.name == "4" and inspector.grade.session.state.result.checked == 0
    )


def test_a_report_that_would_give_no_grade_is_asked_about(inspector, write_tray, opened):
    inspector.drop(write_tray("empty.jpg", count=0)[0])
    inspector.press("Ctrl+P")
    assert not opened
    inspector.accept_dialog()
    assert len(opened) == 1


def test_a_retake_whose_tray_has_gone_is_a_new_tray(inspector, window, write_tray):
    inspector.drop(write_tray("a.jpg", count=12)[0])
    inspector.choose("Retake with the camera")
    inspector.choose("Remove the tray")
    window.bench.photo_arrived.emit(write_tray("b.jpg", count=9)[0])
    inspector.settle()
    assert len(inspector.stored.pieces) == 9


def test_a_capture_is_graded_even_from_behind_the_large_live_view(inspector, window, write_tray):
    window.desk.source.setCurrentIndex(1)
    window.desk.source.camera.monitor.show_large(True)
    window.bench.photo_arrived.emit(write_tray("a.jpg", count=12)[0])
    inspector.settle()
    assert len(inspector.stored.pieces) == 12 and inspector.page.banner.isVisible()


def test_what_is_still_being_typed_gets_into_the_report_and_a_change_is_an_amendment(
    inspector, project, write_tray, opened
):
    inspector.drop(write_tray("a.jpg", count=12)[0])
    inspector.type_in(inspector.page.details.fields["supplier"], "<b>Li 4</b>")
    inspector.press("Ctrl+P")
    assert "<b>Li 4</b>" in pypdf.PdfReader(opened[0]).pages[0].extract_text()
    assert not any(piece.checked for piece in inspector.stored.pieces)
    inspector.type_in(inspector.page.details.fields["mass_g"], "1500")
    inspector.press("Return")
    assert "Is the mass right?" in inspector.page.banner.questions.text()
    inspector.click_on(inspector.page.print_button)
    QTest.keyClicks(inspector.dialog.reason, "Weighed")
    inspector.accept_dialog()
    first, second = reports_of(project, inspector.stored.id)
    assert (second.amends, second.reason, len(opened)) == (first.number, "Weighed", 2)


def test_the_queue_is_typed_or_dropped_and_fed_by_the_camera(
    inspector, project, write_tray, tmp_path, opened
):
    (tmp_path / "queue.csv").write_text("Lot;Supplier;Mass\nA;Li;20,5\n")
    inspector.drop(tmp_path / "queue.csv", tmp_path / "queue.csv")
    table = inspector.grade.queue.table
    table.setCurrentIndex(table.lots.index(1, 0))
    table.setFocus()
    inspector.press("B", "Tab", "W", "Return")
    assert [(e.name, e.supplier) for e in waiting_lots(project)] == [("A", "Li"), ("b", "w")]
    inspector.press("Ctrl+Return")
    for seed in (10, 11):
        inspector.window.bench.photo_arrived.emit(write_tray(f"{seed}.jpg", seed, count=12)[0])
        inspector.settle()
        inspector.press("Ctrl+P")
    graded = [(e.name, e.mass_g, e.summary["total"]) for e in search_lots(project)]
    assert graded == [("b", None, 12), ("A", 20.5, 12)] and not waiting_lots(project)


def test_a_past_lot_is_found_plotted_and_reopened(inspector, cli, project, write_tray):
    for seed, name in ((10, "north"), (11, "south")):
        cli("grade", project.folder, write_tray(f"{seed}.jpg", seed, count=seed)[0], "--lot", name)
    history = inspector.grade.history
    inspector.grade.tabs.setCurrentWidget(history)
    inspector.type_in(history.search, "nor")
    inspector.settle()
    assert len(history.table.lots.entries) == 1 and "No supplier" in history.plot.legend.text()
    history.table.setFocus()
    inspector.press("Return")
    assert inspector.page.details.fields["name"].text() == "north"
    assert len(inspector.canvas.overlay.pieces) == 10


def test_the_open_lot_can_be_deleted(inspector, project, write_tray):
    inspector.drop(write_tray("a.jpg", count=10)[0])
    session = inspector.grade.session
    session.delete([session.lot.id], lambda: None)
    inspector.settle()
    assert (search_lots(project), session.lot.trays, inspector.page.checking.strip.keys) == (
        [],
        (),
        [],
    )


def test_the_project_can_close_just_as_an_edit_ends(inspector, window, qtbot):
    session = inspector.grade.session
    session.run("", lambda _progress: None, lambda _nothing: window.bench.set_project(None))
    qtbot.waitUntil(lambda: window.desk is None)
    inspector.settle()
    assert not window.banner.isVisible()


def test_a_scale_for_a_lot_that_has_been_left_is_refused_in_words(inspector, window, write_tray):
    inspector.drop(write_tray("a.jpg", count=10)[0])
    inspector.canvas.line_drawn.emit(QLineF(0, 0, 100, 0))
    inspector.grade.session.new_lot()
    warnings = []
    window.bench.warned.connect(lambda text, _details: warnings.append(text))
    inspector.accept_dialog()
    inspector.settle()
    assert warnings == ["That photo is not in the open lot, so the scale was not set."]


def test_edited_rules_are_no_longer_examples_and_apply_at_once(inspector, project, write_tray):
    inspector.drop(write_tray("a.jpg", count=20)[0])
    inspector.choose("Rules")
    dialog = inspector.dialog
    assert dialog.rules() == example_rules()["star-anise"]
    limit = dialog.grades[0].rows[1]
    limit.kind.setCurrentIndex(limit.kind.findData("pieces_per_mass"))
    limit.at_least.setValue(9)
    inspector.click_on(dialog.accept_button)
    assert "limit 2" in dialog.error.text()
    limit.at_most.setValue(50)
    dialog.grades[0].rows[2].removed.emit()
    inspector.accept_dialog()
    assert len(project_rules(project).grades[0].limits) == 2
    banner = inspector.page.banner
    assert (banner.title.text(), banner.rules.text()) == ("Incomplete", "Star anise")
    assert "Enter the sample mass" in banner.explanation.text()


def test_a_model_file_and_a_rule_file_are_all_an_inspector_needs(
    qtbot, window, project, write_tray, tmp_path, monkeypatch
):
    model = shutil.copy(project.resolve(project.setting("grading_model")), tmp_path / "m.onnx")
    save_rules(tmp_path / "r.toml", example_rules()["star-anise"])
    answers = iter([model, tmp_path / "r.toml"])
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(next(answers)), ""))
    window.bench.set_project(None)
    person = Inspector(qtbot, window)
    start_with_model(window.bench)
    person.settle()
    window.bench.set_project(None)
    start_with_model(window.bench, [tmp_path / "r.toml", model])  # the next morning
    person.settle()
    station = window.bench.project.folder
    assert list(station.parent.iterdir()) == [station]
    assert [path.name for path in station.glob("models/*.onnx")] == ["m.onnx"]
    model.unlink()
    person.drop(write_tray("a.jpg", count=20)[0])
    assert person.page.banner.title.text().startswith("Grade")


def test_a_folder_is_graded_into_one_table(inspector, write_tray, tmp_path, monkeypatch):
    for seed in (10, 11):
        write_tray(f"day/{seed}.jpg", seed, count=seed)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "day"))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "day"), ""))
    inspector.choose("Grade a folder")
    inspector.accept_dialog()
    assert inspector.grade.tabs.currentWidget() is inspector.grade.history
    inspector.grade.history.export()
    inspector.settle()
    rows = list(openpyxl.load_workbook(tmp_path / "day.xlsx").active.values)
    pieces = rows[0].index("Pieces")
    assert [(row[0], row[pieces]) for row in rows[1:]] == [("10", 10), ("11", 11)]


def test_a_class_or_a_supplier_named_like_markup_stays_text(inspector, write_tray, tmp_path):
    def renamed(lot):
        model = replace(lot.model, classes=["<b>x</b>", "=1+1", *lot.model.classes[2:]])
        return replace(edits.describe(lot, supplier="<b>x</b>"), model=model)

    inspector.drop(write_tray("a.jpg", count=12)[0])
    inspector.grade.session.edit(renamed)
    inspector.press("Ctrl+Tab", "Ctrl+Tab")
    tip = inspector.page.checking.strip.classes.actions()[0].toolTip()
    for shown in (tip, inspector.grade.history.plot.legend.text()):
        assert "<b>x</b>" in QTextDocumentFragment.fromHtml(shown).toPlainText()
    session = inspector.grade.session
    export_report(session.project, session.state.result, tmp_path / "r.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "r.xlsx")["Classes"]["A3"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
