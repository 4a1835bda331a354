"""Grade's small questions."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QLineF, QPointF
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QLineEdit, QWidget

from ...core.errors import TrayLabError
from ...core.i18n import _, pgettext
from ...core.user import preference, set_preference
from ...grading import edits
from ...grading.batch import Per
from ...grading.grader import FIXED_SCALE_SETTING, fix_scale
from ...grading.lot import Lot, Tray
from ...grading.measuring import line_scale
from ...grading.reports.issuing import LABORATORY_SETTING
from ...grading.verdict import Verdict
from ...project.project import Project
from ..widgets.basics import text_label
from ..widgets.form_dialog import FormDialog
from .session import Session

_MOST_REASONS = 6


class ScaleDialog(FormDialog):
    """Asks how long a drawn line is, or how wide the coin at a point."""

    def __init__(
        self, parent: QWidget, session: Session, tray: Tray, mark: QLineF | QPointF
    ) -> None:
        super().__init__(parent, _("Set the scale"), _("Set the scale"))
        self._session, self._tray, self._mark = session, tray, mark
        is_line = isinstance(mark, QLineF)
        self._remembered = "line_mm" if is_line else "coin_mm"
        self.length = QDoubleSpinBox(minimum=0.1, maximum=5000, suffix=" mm")
        self.length.setValue(preference(self._remembered, 100 if is_line else 25))
        self.length.selectAll()
        self.fixed = QCheckBox(_("The camera is on a stand: keep this scale for later lots"))
        self.fixed.setChecked(bool(session.project.setting(FIXED_SCALE_SETTING)))
        self.form.addRow(
            _("Length of the line") if is_line else _("Diameter of the coin"), self.length
        )
        self.form.addRow(self.fixed)
        self.length.setFocus()

    def apply(self) -> None:
        session, tray, mark = self._session, self._tray, self._mark
        length, fixed = self.length.value(), self.fixed.isChecked()
        set_preference(self._remembered, length)

        def scaled(lot: Lot) -> Lot:
            if isinstance(mark, QLineF):
                scale = line_scale((mark.x1(), mark.y1()), (mark.x2(), mark.y2()), length)
                lot = edits.set_scale(lot, tray.digest, scale)
            else:
                lot = session.grader.scale_by_coin(lot, tray, mark.x(), mark.y(), length)
            fix_scale(session.project, lot.tray(tray.digest) if fixed else None)
            return lot

        session.edit(scaled)


class AmendmentDialog(FormDialog):
    def __init__(self, parent: QWidget, number: str, issue: Callable[[str], object]) -> None:
        super().__init__(parent, _("Amend the report"), _("Issue the amendment"))
        self._issue = issue
        self.reason = QLineEdit()
        text = _("Report {number} stays as it was issued. A new report will cite it.")
        self.form.addRow(text_label(text.format(number=number), wrap=True))
        self.form.addRow(_("Reason"), self.reason)
        self.reason.setFocus()

    def apply(self) -> None:
        if not self.reason.text().strip():
            raise TrayLabError(_("Give the reason for the amendment."))
        self._issue(self.reason.text())


class UngradedDialog(FormDialog):
    """A report can't be taken back, so one that would give no grade is asked about first."""

    def __init__(self, parent: QWidget, verdict: Verdict, issue: Callable[[], object]) -> None:
        super().__init__(parent, _("This lot has no grade yet"), _("Issue the report anyway"))
        self._issue = issue
        self.form.addRow(text_label("\n".join(verdict.reasons[:_MOST_REASONS]), wrap=True))
        text = _("A report gets a number, and can be amended but never withdrawn.")
        self.form.addRow(text_label(text, wrap=True, muted=True))

    def apply(self) -> None:
        self._issue()


class LaboratoryDialog(FormDialog):
    def __init__(self, parent: QWidget, project: Project) -> None:
        super().__init__(parent, _("Laboratory"), _("Save"))
        self._project = project
        self.name = QLineEdit(project.setting(LABORATORY_SETTING, ""))
        self.form.addRow(text_label(_("Name and address, as reports give them")))
        self.form.addRow(self.name)
        self.name.setFocus()

    def apply(self) -> None:
        self._project.set_setting(LABORATORY_SETTING, self.name.text().strip())


class BatchDialog(FormDialog):
    def __init__(self, parent: QWidget, folder: Path, start: Callable[[Per], object]) -> None:
        super().__init__(parent, _("Grade a folder"), pgettext("action", "Grade"))
        self._start = start
        self.per = QComboBox()
        self.per.addItem(_("Each photo is a lot"), "photo")
        self.per.addItem(_("Each subfolder is a lot"), "folder")
        self.per.setCurrentIndex(int(next(folder.iterdir(), folder).is_dir()))
        self.form.addRow(text_label(str(folder), wrap=True, muted=True))
        self.form.addRow(self.per)
        text = _("A lot is named after its photo or folder, and takes its details from the queue.")
        self.form.addRow(text_label(text, wrap=True))

    def apply(self) -> None:
        self._start(self.per.currentData())
