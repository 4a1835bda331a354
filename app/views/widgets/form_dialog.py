"""A dialog that stays open, and says why, when what was entered can't be used."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from ...core.errors import TrayLabError, as_error
from ...core.i18n import _
from .basics import column, text_label


class FormDialog(QDialog):
    """Add rows to `form`, override `apply`, and show it with `open`."""

    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setMinimumWidth(520)
        self.form = QFormLayout()
        self.error = text_label(wrap=True)
        self.error.setStyleSheet("color: #d55e00")
        buttons = QDialogButtonBox()
        self.accept_button = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton(_("Cancel"), QDialogButtonBox.ButtonRole.RejectRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(self.form, self.error, buttons, margin=14))
        self.accept_button.setDefault(True)
        self.finished.connect(self.deleteLater)

    def apply(self) -> None:
        """Act on the form. A `TrayLabError` is shown in the dialog."""

    def accept(self) -> None:
        try:
            self.apply()
        except (TrayLabError, OSError) as error:
            self.error.setText(str(as_error(error)))
        else:
            super().accept()
