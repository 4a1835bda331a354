"""Messages and running jobs: the banner over the workspace, and the status bar."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QFrame, QPlainTextEdit, QProgressBar, QStatusBar, QWidget

from ..core.i18n import _
from ..workers.jobs import Job
from .widgets.basics import button, column, row, text_label
from .workbench import Workbench

SHOW_JOB_AFTER_S = 0.25
MESSAGE_MS = 10_000
MOST_DETAILS = 5_000


class Banner(QFrame):
    """Says what went wrong, or where a result lies, without stopping the work."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.message = text_label(wrap=True)
        self._details: list[str] = []
        self._folder = QUrl()
        self._more = button(_("Show all"), self._show_details)
        self._open = button(_("Open the folder"), lambda: QDesktopServices.openUrl(self._folder))
        buttons = self._more, self._open, button(_("Dismiss"), self.hide)
        for each in buttons:  # a click must leave the keys with the workspace
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        layout = row(self.message, *buttons, margin=6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()
        bench.warned.connect(self._warn)
        bench.folder_written.connect(self._offer)
        bench.project_changed.connect(self.hide)

    def _warn(self, text: str, details: list[str]) -> None:
        self._details, self._folder = details, QUrl()
        self._show(text, "230, 159, 0")

    def _offer(self, text: str, folder: Path) -> None:
        self._details, self._folder = [], QUrl.fromLocalFile(folder)
        self._show(text, "0, 158, 115")

    def _show(self, text: str, rgb: str) -> None:
        self.setStyleSheet(
            f"Banner {{ background: rgba({rgb}, 25%); border-bottom: 1px solid rgb({rgb}); }}"
        )
        self.message.setText(text[:600])
        self._more.setVisible(bool(self._details))
        self._open.setVisible(not self._folder.isEmpty())
        self.show()

    def _show_details(self) -> None:
        dialog = QDialog(self)
        dialog.setWindowTitle(_("Problems"))
        text = QPlainTextEdit(readOnly=True)
        text.setPlainText("\n".join(self._details[:MOST_DETAILS]))
        dialog.setLayout(column(text, row(None, button(_("Close"), dialog.accept)), margin=10))
        dialog.finished.connect(dialog.deleteLater)
        dialog.resize(820, 420)
        dialog.open()


class JobRow(QWidget):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job
        self._title = text_label()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedSize(110, 10)
        self.cancel_button = button(_("Cancel"), job.cancel)
        self.cancel_button.setFixedSize(self.cancel_button.sizeHint().width(), 20)
        self.setLayout(row(self._title, self._bar, self.cancel_button))

    def refresh(self) -> None:
        job, text = self.job, self.job.title[:48]
        if job.cancelled:
            text = _("{job}: stopping").format(job=text)
        elif (left := job.seconds_left) is not None:
            clock = f"{int(left // 60)}:{int(left % 60):02}"
            text = _("{job}: {time} left").format(job=text, time=clock)
        self._title.setText(text)
        self._bar.setMaximum(1000 if job.fraction else 0)
        self._bar.setValue(int((job.fraction or 0) * 1000))


class StatusBar(QStatusBar):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.setMinimumHeight(26)
        self.rows: dict[Job, JobRow] = {}
        self._jobs = bench.jobs
        self._timer = QTimer(self, interval=250)
        self._timer.timeout.connect(self._refresh)
        bench.jobs.changed.connect(self._refresh)
        bench.notified.connect(self._notify)

    def _notify(self, text: str) -> None:
        self.showMessage(text, MESSAGE_MS)

    def _refresh(self) -> None:
        running = self._jobs.running
        for job in self.rows.keys() - running:
            self.removeWidget(self.rows[job])
            self.rows.pop(job).deleteLater()
        for job in running:
            if job not in self.rows and job.age > SHOW_JOB_AFTER_S:
                self.rows[job] = JobRow(job)
                self.addPermanentWidget(self.rows[job])
        for shown in self.rows.values():
            shown.refresh()
        if not running:
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()
