"""Choosing the sources of a fused data set."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFileDialog,
    QHeaderView,
    QSpinBox,
    QTreeWidget,
    QTreeWidgetItem,
)

from ...core.i18n import _
from ...project.fusion import Fused, Source, check_sources, fuse, table_of
from ..widgets.basics import button, plain_tip, row, text_label
from ..widgets.form_dialog import FormDialog
from ..workbench import Workbench

_PATH, _TAKE, _EVALUATION = range(3)


def fuse_sources(bench: Workbench) -> None:
    FuseDialog(bench).open()


class FuseDialog(FormDialog):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench.window, _("Fuse data sets"), _("Fuse"))
        self._bench = bench
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.table.setHeaderLabels([_("Source"), _("Photos to use"), _("Evaluation only")])
        header = self.table.header()
        header.setStretchLastSection(False)
        header.setDefaultSectionSize(130)
        header.setSectionResizeMode(_PATH, QHeaderView.ResizeMode.Stretch)
        add, remove = button(_("Add a source…"), self._choose), button(_("Remove"), self._remove)
        for each in (add, remove):
            each.setAutoDefault(False)
        advice = _(
            "Add folders of labelled photos, or other projects. They join this project, each split "
            "8:1:1 by group. A source for evaluation only is never learnt from: it becomes the "
            "test part, and the others are split 9:1."
        )
        self.form.addRow(text_label(advice, wrap=True))
        self.form.addRow(self.table)
        self.form.addRow(row(add, remove, None))
        self.resize(680, 380)

    def add_source(self, path: Path) -> None:
        item = QTreeWidgetItem(self.table, [str(path)])
        item.setToolTip(_PATH, plain_tip(str(path)))
        item.setCheckState(_EVALUATION, Qt.CheckState.Unchecked)
        take = QSpinBox(maximum=10**7, singleStep=100)
        take.setSpecialValueText(_("All"))
        self.table.setItemWidget(item, _TAKE, take)

    def sources(self) -> list[Source]:
        root, found = self.table.invisibleRootItem(), []
        for item in filter(None, map(root.child, range(root.childCount()))):
            take = self.table.itemWidget(item, _TAKE).property("value")
            held_out = item.checkState(_EVALUATION) == Qt.CheckState.Checked
            found.append(Source(Path(item.text(_PATH)), take or None, held_out))
        return found

    def apply(self) -> None:
        check_sources(sources := self.sources())
        work = partial(fuse, self._bench.project, sources, None)
        self._bench.jobs.start(_("Fusing"), work, partial(_report, self._bench))

    def _choose(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, _("Choose a source")):
            self.add_source(Path(folder).resolve())

    def _remove(self) -> None:
        for item in self.table.selectedItems():
            self.table.invisibleRootItem().removeChild(item)


def _report(bench: Workbench, fused: Fused) -> None:
    header, rows = table_of(fused)
    lines = [" · ".join(map("{}: {}".format, header, cells)) for cells in rows]
    details = [*lines, *fused.notes, *map(str, fused.problems)]
    text = _("Sources fused: {count}. Problems: {problems}.")
    bench.warn(text.format(count=len(rows), problems=len(fused.problems)), details)
