"""The forms that start an import, an export and a hand-over."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QLineEdit, QSpinBox, QWidget

from ...core.errors import TrayLabError
from ...core.files import safe_name, unused_path
from ...core.i18n import _
from ...core.user import preference, set_preference
from ...project.colleagues import require_empty
from ...project.exporting import ExportOptions, Readiness
from ...project.importing import ImportOptions
from ...project.splits import DEFAULT_RATIO
from ..widgets.basics import button, row, text_label
from ..widgets.form_dialog import FormDialog
from ..workbench import Workbench

_FORMAT_TITLES = {
    "voc": _("Pascal VOC, for labelImg"),
    "yolo": _("YOLO, for Ultralytics and labelImg"),
    "coco": _("COCO, with outlines"),
    "crops": _("Crops, in a folder per class"),
    "cut-outs": _("Cut-outs on black, 224 pixels, in a folder per class"),
}


class PathField(QWidget):
    def __init__(self, placeholder: str = "", *, files: str = "") -> None:
        """`files` is a file dialog's filter, where a single file will do too."""
        super().__init__()
        self.text = QLineEdit(placeholderText=placeholder)
        self.text.setMinimumWidth(300)
        buttons = [button(_("Folder…"), self._choose_folder)]
        buttons += [button(_("File…"), lambda: self._choose_file(files))] if files else []
        for each in buttons:
            each.setAutoDefault(False)
        self.setLayout(row(self.text, *buttons))

    def path(self) -> Path | None:
        text = self.text.text().strip().strip('"')  # Windows' "Copy as path" adds quotes
        return Path(text).expanduser().resolve() if text else None

    def required(self) -> Path:
        if path := self.path():
            return path
        raise TrayLabError(_("Choose a folder."))

    def _choose_folder(self) -> None:
        chosen = QFileDialog.getExistingDirectory(self, _("Choose a folder"), self.text.text())
        self.text.setText(chosen or self.text.text())

    def _choose_file(self, files: str) -> None:
        chosen = QFileDialog.getOpenFileName(self, _("Choose a file"), self.text.text(), files)[0]
        self.text.setText(chosen or self.text.text())


def _beside_project(bench: Workbench, what: str) -> Path:
    return bench.project.folder.with_name(safe_name(f"{bench.project.name}-{what}"))


class ImportDialog(FormDialog):
    def __init__(
        self, bench: Workbench, start: Callable[[list[Path], Path | None, ImportOptions], None]
    ) -> None:
        super().__init__(bench.window, _("Import"), _("Import"))
        self._start = start
        self.labels = PathField(
            _("Those beside the photos"), files=_("Labels (*.xml *.json *.txt *.yaml *.sqlite)")
        )
        self.photos = PathField(_("Those already in the project"))
        self.sorting = QComboBox()
        self.sorting.addItem(_("Ask, if they look like classes"), None)
        self.sorting.addItem(_("Classes, one piece a photo"), "single")
        self.sorting.addItem(_("Classes, a tray a photo"), "trays")
        self.copy = QCheckBox(_("Copy the photos into the project"))
        kinds = _("VOC, YOLO, COCO, labelme, X-AnyLabeling, CVAT, or a colleague's project.")
        self.form.addRow(_("Labels"), self.labels)
        self.form.addRow("", text_label(kinds, muted=True))
        self.form.addRow(_("Photos"), self.photos)
        self.form.addRow(_("Folder names"), self.sorting)
        self.form.addRow("", self.copy)
        self.labels.text.setFocus()

    def apply(self) -> None:
        photos, labels = self.photos.path(), self.labels.path()
        if not (photos or labels):
            raise TrayLabError(_("Choose labels, photos or both."))
        for path in (photos, labels):
            if path and not path.exists():
                raise TrayLabError(_("There is no such file or folder."), path)
        options = ImportOptions(self.sorting.currentData(), self.copy.isChecked())
        self._start([photos] if photos else [], labels, options)


class ExportDialog(FormDialog):
    def __init__(
        self,
        bench: Workbench,
        ready: Mapping[bool, Readiness],
        start: Callable[[Path, ExportOptions], None],
    ) -> None:
        """`ready` is by whether unfinished photos are taken."""
        super().__init__(bench.window, _("Export"), _("Export"))
        self._bench, self._start = bench, start
        self._proposed = ""
        self._ready = ready
        self.format = QComboBox()
        for kind, title in _FORMAT_TITLES.items():
            self.format.addItem(title, kind)
        self.format.setCurrentIndex(max(self.format.findData(preference("export_format")), 0))
        self.folder = PathField()
        self.split = QCheckBox(_("Split for training"))
        self.split.setToolTip(_("Like photos stay on one side. Photos that have a split keep it."))
        self.val = self._share(_("validation "), DEFAULT_RATIO[1])
        self.test = self._share(_("test "), DEFAULT_RATIO[2])
        self.unfinished = QCheckBox(_("Also photos in progress, as far as they are labelled"))
        self.count = text_label(wrap=True, muted=True)
        self.form.addRow(_("Format"), self.format)
        self.form.addRow(_("Folder"), self.folder)
        self.form.addRow("", row(self.split, self.val, self.test, None))
        self.form.addRow("", self.unfinished)
        self.form.addRow("", self.count)
        self.split.setChecked(ready[False].all_split)
        self.format.currentIndexChanged.connect(self._refresh)
        self.split.toggled.connect(self._refresh)
        self.unfinished.toggled.connect(self._refresh)
        self._refresh()
        self.format.setFocus()

    @staticmethod
    def _share(name: str, share: float) -> QSpinBox:
        return QSpinBox(prefix=name, suffix=" %", maximum=45, value=round(100 * share))

    def _refresh(self) -> None:
        if self.folder.text.text() == self._proposed:
            self._proposed = str(_beside_project(self._bench, self.format.currentData()))
            self.folder.text.setText(self._proposed)
        ready = self._ready[self.unfinished.isChecked()]
        for share in (self.val, self.test):
            share.setEnabled(self.split.isChecked() and not ready.all_split)
        if ready.photos:
            text = _("Photos to export: {count}. Unfinished and left out: {rest}.")
        else:
            text = _("No photo is done yet. Press Space in Label to mark one done.")
        self.count.setText(text.format(count=ready.photos, rest=ready.left_out))
        self.accept_button.setEnabled(ready.photos > 0)

    def apply(self) -> None:
        val, test = self.val.value(), self.test.value()
        options = ExportOptions(
            self.format.currentData(),
            self.split.isChecked(),
            (100 - val - test, val, test),
            self.unfinished.isChecked(),
        )
        set_preference("export_format", options.format)
        self._start(self.folder.required(), options)


class HandOverDialog(FormDialog):
    def __init__(
        self,
        bench: Workbench,
        selected: Sequence[int],
        unfinished: Sequence[int],
        start: Callable[[Sequence[int], Path], None],
    ) -> None:
        super().__init__(bench.window, _("Hand photos to a colleague"), _("Hand over"))
        self._start = start
        offers = (
            (_("Selected ({count})"), list(selected)),
            (_("Not done yet ({count})"), unfinished),
            (_("All in the list ({count})"), list(bench.listed_photo_ids)),
        )
        self._offers = [ids for _title, ids in offers if ids]
        self.which = QComboBox()
        self.which.addItems([title.format(count=len(ids)) for title, ids in offers if ids])
        self.folder = PathField()
        self.folder.text.setText(str(unused_path(_beside_project(bench, _("for-colleague")))))
        advice = _(
            "The folder becomes a project of its own, with copies of the photos. When it comes"
            " back, drop it on this window: you choose wherever your labels differ."
        )
        self.form.addRow(_("Photos"), self.which)
        self.form.addRow(_("New folder"), self.folder)
        self.form.addRow(text_label(advice, wrap=True, muted=True))
        self.which.setFocus()

    def apply(self) -> None:
        if not self._offers:
            raise TrayLabError(_("There are no photos to hand over."))
        require_empty(folder := self.folder.required())
        self._start(self._offers[self.which.currentIndex()], folder)
