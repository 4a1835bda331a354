from driving import Person
from PySide6.QtCore import Qt

from traylab.project.runs import stored_runs
from traylab.project.splits import assign_splits
from traylab.runs.execute import train
from traylab.runs.settings import RunSettings
from traylab.studies.planning import plan_study
from traylab.studies.summary import mcnemar_tests
from traylab.views.studies.form import StudyForm
from traylab.views.studies.panel import StudiesPanel


def test_a_study_is_set_up_watched_and_exported_in_the_window(trays, window, qtbot, tmp_path):
    person = Person(qtbot, window)
    window.bench.go_to("train")
    tabs = window.desk.workspace.tabs
    tabs.setCurrentIndex([tabs.tabText(n) for n in range(tabs.count())].index("Studies"))
    person.settle()
    panel = window.findChild(StudiesPanel)
    person.click_on(panel.first)
    form = window.findChild(StudyForm)
    form.kind.setCurrentIndex(form.kind.findData("kfold"))
    for item in map(form.models.item, range(form.models.count())):
        item.setCheckState(Qt.CheckState(2 * (item.text() == "Instant")))
    form.folds.setValue(40)
    person.settle()
    assert "too few" in form.error.text() and not form.accept_button.isEnabled()
    form.folds.setValue(3)
    person.settle()
    assert form.estimate.text().startswith("3 runs")
    person.click_on(form.accept_button)
    assert [row[1] for row in panel.results.cells.texts] == ["1", "2", "3"]
    assert not panel.results.picture.image.isNull() and panel.resume.isHidden()
    panel.export_to(tmp_path)
    person.settle()
    assert (tmp_path / "study-1-kfold" / "scores.svg").exists()


def test_finished_runs_are_compared_only_on_the_same_test_pieces(trays, window, qtbot):
    assign_splits(trays, (2, 1, 1))
    for classes in ({}, {}, {"good": "sound", "bad": "bad"}):
        train(trays, RunSettings("instant", classes=classes))
    person, warnings = Person(qtbot, window), []
    window.bench.warned.connect(lambda text, _details: warnings.append(text))
    window.bench.go_to("train")
    person.settle()
    workspace = window.desk.workspace
    workspace.table.selectAll()
    person.click_on(workspace.buttons["compare"])
    assert "Runs 1 and 3 have different" in warnings[0]
    workspace.studies.compare([1, 2])
    person.settle()
    (test,) = mcnemar_tests(workspace.studies.study)
    assert (test["first"], test["second"], test["p"]) == ("Run 1: Instant", "Run 2: Instant", 1)
    assert len(stored_runs(trays)) == 3


def test_a_preset_reaches_every_network_of_a_study(trays, window, qtbot):
    person = Person(qtbot, window)
    window.bench.go_to("train")
    next(c for c in window.desk.workspace.commands() if c.title == "New study…").run()
    form = window.findChild(StudyForm)
    form.preset.setCurrentIndex(1)
    person.settle()
    arms = plan_study(trays, form.request()).arms
    assert {arm.settings.model: bool(arm.settings.preset) for arm in arms} == {
        "ju-litemobileatt": True,
        "mobilenet_v2": True,
        "instant": False,
    }
