"""Dialogs about the project as a whole."""

from pathlib import Path

from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
)

from ..core.files import safe_name, unused_path
from ..core.groups import Grouping
from ..core.i18n import _, title_of
from ..core.user import projects_folder
from ..project.project import Project
from ..project.splits import grouping, groups, set_grouping
from ..project.templates import templates
from .widgets.basics import button, row, text_label
from .widgets.form_dialog import FormDialog
from .workbench import Workbench


class NewProjectDialog(FormDialog):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.window, _("New project"), _("Create"))
        self._bench = bench
        self.name = QLineEdit(unused_path(projects_folder() / _("My project")).name)
        self.name.selectAll()
        self.place = QLineEdit(str(projects_folder()))
        self.template = QComboBox()
        self.classes = QPlainTextEdit(placeholderText=_("One a line. You can add more later."))
        self.classes.setTabChangesFocus(True)
        self.template.currentIndexChanged.connect(self._list_classes)
        for name, template in templates().items():
            self.template.addItem(template.title, name)
        self.template.addItem(_("Other produce"))
        self.form.addRow(_("Name"), self.name)
        self.form.addRow(_("Inside"), row(self.place, button(_("Choose…"), self._choose_place)))
        self.form.addRow(_("Product"), self.template)
        self.form.addRow(_("Classes"), self.classes)

    def apply(self) -> None:
        folder = Path(self.place.text()).expanduser() / safe_name(self.name.text())
        template = self.template.currentData()
        own = templates()[template].classes if template else []
        stored = {title_of(name): name for name in own}
        lines = filter(None, map(str.strip, self.classes.toPlainText().splitlines()))
        names = [stored.get(line, line) for line in lines]
        # A template's example rules speak of its classes, so it goes when they do.
        kept = names[: len(own)] == own
        self._bench.set_project(Project.create(folder, template if kept else None, names))

    def _list_classes(self) -> None:
        template = templates().get(self.template.currentData())
        self.classes.setPlainText("\n".join(map(title_of, template.classes)) if template else "")

    def _choose_place(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, _("Inside"), self.place.text()):
            self.place.setText(chosen)


class GroupingDialog(FormDialog):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.window, _("Group photos"), _("Group"))
        self._bench = bench
        current = grouping(bench.project)
        self.by = QComboBox()
        self.by.addItem(_("Bursts and near-identical pictures"), "auto")
        self.by.addItem(_("Each photo alone"), "photo")
        self.by.addItem(_("Folder"), "folder")
        self.by.addItem(_("Date"), "date")
        self.by.addItem(_("Name pattern"), "name")
        example = _("A regular expression; ^[^_]+ is the part before the first _")
        self.pattern = QLineEdit(current.pattern, placeholderText=example)
        self.pattern.setEnabled(False)
        self.by.currentIndexChanged.connect(
            lambda: self.pattern.setEnabled(self.by.currentData() == "name")
        )
        self.by.setCurrentIndex(self.by.findData(current.by))
        why = _(
            "Photos that may show the same pieces stay together, in training or in testing, "
            "so that scores are honest."
        )
        self.form.addRow(text_label(why, wrap=True, muted=True))
        self.form.addRow(_("Group by"), self.by)
        self.form.addRow(_("Pattern"), self.pattern)

    def apply(self) -> None:
        bench, project = self._bench, self._bench.project
        set_grouping(project, Grouping(self.by.currentData(), self.pattern.text()))
        bench.jobs.start(
            _("Grouping"),
            lambda progress: len(set(groups(project).values())),
            lambda count: bench.notify(_("Groups: {count}.").format(count=count)),
        )


def choose_grouping(bench: Workbench) -> None:
    GroupingDialog(bench).open()
