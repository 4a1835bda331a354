"""The settings that a camera has, at the values it reports."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QWidget

from ...core.i18n import _
from ...sources.camera import Control
from ..widgets.wheel_guard import WheelGuard

_TITLES = {
    "resolution": _("Resolution"),
    "pixel_format": _("Pixel format"),
    "auto_exposure": _("Automatic exposure"),
    "exposure": _("Exposure"),
    "gain": _("Gain"),
    "auto_white_balance": _("Automatic white balance"),
    "white_balance": _("White balance"),
    "auto_focus": _("Automatic focus"),
    "focus": _("Focus"),
    "frame_rate": _("Frame rate"),
    "seconds_per_tray": _("Seconds a tray"),
}
_UNKNOWN_LIMITS = (-100_000, 100_000)
Editor = QCheckBox | QComboBox | QDoubleSpinBox


class CameraSettings(QWidget):
    asked = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self.editors: dict[str, Editor] = {}
        self._wheel = WheelGuard(self)
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)

    def show_controls(self, controls: list[Control]) -> None:
        if list(self.editors) != [control.key for control in controls]:
            while self._form.rowCount():
                self._form.removeRow(0)
            self.editors = {control.key: self._add(control) for control in controls}
            self._wheel.watch(self)
        automatic = {c.key.removeprefix("auto_") for c in controls if c.value is True}
        for control in controls:
            editor = self.editors[control.key]
            with QSignalBlocker(editor):
                _show(editor, control)
            editor.setEnabled(control.key not in automatic)

    def _add(self, control: Control) -> Editor:
        ask, title = partial(self.asked.emit, control.key), _TITLES[control.key]
        if isinstance(control.value, bool):
            switch = QCheckBox(title)
            switch.toggled.connect(ask)
            self._form.addRow(switch)
            return switch
        if isinstance(control.value, str):
            choice = QComboBox()
            choice.textActivated.connect(ask)
            self._form.addRow(title, choice)
            return choice
        low, high = control.limits or _UNKNOWN_LIMITS
        box = QDoubleSpinBox(decimals=0 if high - low > 100 else 1)
        box.setKeyboardTracking(False)
        box.setSingleStep(100 if control.value >= 2000 else 0.5 if high - low <= 20 else 1)
        box.setMinimumWidth(70)
        box.valueChanged.connect(ask)
        self._form.addRow(title, box)
        return box


def _show(editor: Editor, control: Control) -> None:
    """It leaves alone what the user is in the middle of choosing or typing."""
    if isinstance(editor, QCheckBox):
        editor.setChecked(bool(control.value))
    elif isinstance(editor, QComboBox):
        if not editor.view().isVisible():
            editor.clear()
            editor.addItems(list(dict.fromkeys((*control.choices, str(control.value)))))
            editor.setCurrentText(str(control.value))
    elif not (editor.hasFocus() and editor.cleanText() != editor.textFromValue(editor.value())):
        limits = control.limits or _UNKNOWN_LIMITS
        if (editor.minimum(), editor.maximum(), editor.value()) != (*limits, control.value):
            editor.setRange(*limits)
            editor.setValue(float(control.value))
