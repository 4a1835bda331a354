"""Class balance, box sizes, and the files and boxes that need attention."""

from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from ...core.i18n import _
from ...project.health import Finding, Health, check_health
from ...project.review_index import PieceIndex
from ...workers.jobs import Job
from ..widgets.basics import column, heading, plain_tip, row, text_label
from ..workbench import Workbench
from .plots import BalancePlot, SizePlot

MOST_LISTED = 1000


class HealthPanel(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._checked: PieceIndex | None = None
        self._job: Job | None = None
        self._listed: list[Finding] = []
        self.balance, self.sizes = BalancePlot(), SizePlot()
        self.summary = text_label(muted=True)
        self.findings = QTreeWidget()
        self.findings.setRootIsDecorated(False)
        self.findings.setUniformRowHeights(True)
        self.findings.setHeaderLabels([_("Photo"), _("What needs attention")])
        self.findings.setColumnWidth(0, 220)
        self.findings.itemActivated.connect(self._open)
        plots = row(
            column(heading(_("Pieces in each class (pale: suggested)")), self.balance),
            column(heading(_("Box sizes (longer side, pixels)")), self.sizes),
        )
        plots.setSpacing(24)
        layout = column(plots, self.summary, self.findings, margin=8)
        for part in (0, 1):
            plots.setStretch(part, 1)
            layout.setStretch(2 * part, 1)
        self.setLayout(layout)

    def check(self, index: PieceIndex, *, again: bool) -> None:
        """Files can vanish at any time, so only `again` on the same pieces is passed over."""
        if again and index is self._checked:
            return
        self._checked = index
        if self._job:
            self._job.cancel()
        self.summary.setText(_("Checking the files…"))
        self._job = self._bench.jobs.start(
            _("Checking the project"),
            lambda progress: check_health(index, progress),
            lambda health: self._show(health) if index is self._checked else None,
        )

    def _show(self, health: Health) -> None:
        self.balance.show_counts(health.confirmed, health.suggested, self._bench.colours)
        self.sizes.show_counts(health.size_edges, health.size_counts)
        self._listed = health.findings[:MOST_LISTED]
        self.findings.clear()
        for finding in self._listed:
            name = finding.path.name if finding.path else ""
            item = QTreeWidgetItem(self.findings, [name, finding.text])
            item.setToolTip(0, plain_tip(str(finding.path or "")))
            item.setToolTip(1, plain_tip(finding.text))
        if not health.findings:
            text = _("No duplicates, missing files, doubled boxes or scarce classes.")
        elif len(health.findings) > MOST_LISTED:
            text = _("To look at: {count}, of which the first {listed} are listed.")
        else:
            text = _("To look at: {count}. Double-click one to go to its photo.")
        self.summary.setText(text.format(count=len(health.findings), listed=MOST_LISTED))

    def _open(self, item: QTreeWidgetItem) -> None:
        finding = self._listed[self.findings.indexOfTopLevelItem(item)]
        if finding.photo_id:
            self._bench.go_to_piece(finding.photo_id, finding.piece_id)
