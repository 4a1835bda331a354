"""Beside the photo: shares, limits, and size and colour."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFontMetrics, QPalette
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QScrollArea,
    QTabWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from ...core.i18n import _, title_of
from ...grading.findings import Finding, State
from ...grading.reports.contents import accuracy_text
from ..widgets.basics import column, plain_tip, text_label
from .charts import Histograms, SharesChart
from .session import LotState
from .tones import finding_tone

_MARKS = {State.HOLDS: "✓", State.FAILS: "✗", State.UNMEASURED: "–"}


class ResultPanel(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shares, self.histograms = SharesChart(), Histograms()
        self.totals = text_label(wrap=True)
        self.model = text_label(wrap=True, muted=True)
        page = QWidget()
        page.setLayout(column(self.shares, column(self.totals, self.model, margin=8), None))
        self.limits = QTreeWidget()
        self.limits.setRootIsDecorated(False)
        self.limits.setIndentation(8)
        self.limits.setItemsExpandable(False)
        self.limits.setFrameShape(QFrame.Shape.NoFrame)
        self.limits.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.limits.setAlternatingRowColors(True)
        self.limits.setHeaderLabels([_("Limit"), _("Measured (95%)")])
        header = self.limits.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.addTab(_scrolling(page), _("Shares"))
        self.addTab(self.limits, _("Limits"))
        self.addTab(_scrolling(self.histograms), _("Size and colour"))
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 48))

    def show_state(self, state: LotState) -> None:
        result = state.result
        self.shares.show_state(state)
        self.histograms.show_state(state)
        totals = _("Pieces: {total}. Checked: {checked}. Corrected: {corrected}.").format(
            total=result.total, checked=result.checked, corrected=result.corrected
        )
        self.totals.setText("\n".join(filter(None, (totals, result.pieces_per_mass))))
        if model := state.lot.model:
            text = _("Read by {file}. Test accuracy: {accuracy}.")
            self.model.setText(text.format(file=model.file_name, accuracy=accuracy_text(model)))
        self._show_limits(state)

    def _show_limits(self, state: LotState) -> None:
        verdict, place = state.result.verdict, self.limits.verticalScrollBar().value()
        self.limits.clear()
        for name, findings in verdict.findings.items():
            note = _("the verdict") if name == verdict.grade else ""
            grade = QTreeWidgetItem(self.limits, [title_of(name), note])
            font = grade.font(0)
            font.setBold(True)
            for number in (0, 1):
                grade.setFont(number, font)
            grade.addChildren([_item(finding) for finding in findings])
        if not verdict.findings:
            QTreeWidgetItem(self.limits, [verdict.title])
        self.limits.expandAll()
        self.limits.verticalScrollBar().setValue(place)


def _item(finding: Finding) -> QTreeWidgetItem:
    limit = f"{finding.subject}\n{finding.limit.requirement()}"
    mark = "≈" if finding.borderline else _MARKS[finding.state]
    item = QTreeWidgetItem([limit, f"{finding.measured_text}\n{mark} {finding.state_text}"])
    item.setSizeHint(0, QSize(0, 2 * QFontMetrics(item.font(0)).height() + 6))
    item.setForeground(1, finding_tone(finding))
    item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    item.setToolTip(0, plain_tip(f"{limit}\n{finding.missing}".strip()))
    return item


def _scrolling(widget: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setBackgroundRole(QPalette.ColorRole.Base)
    area.setWidget(widget)
    return area
