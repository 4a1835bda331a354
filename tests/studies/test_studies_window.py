from driving import Person
from PySide6.QtCore import Qt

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
