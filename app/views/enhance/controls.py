"""Every setting of a preset."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QGridLayout,
    QSpinBox,
    QToolButton,
    QWidget,
)

from ...core.i18n import _
from ...imaging.preset import LIMITS, PAPER, Preset
from ..widgets.basics import column
from .sliders import Setting

FILTER_NAMES = {
    "mean": _("Mean"),
    "gaussian": _("Gaussian"),
    "median": _("Median"),
    "bilateral": _("Bilateral"),
}
_SWITCHES = {
    "use_wavelet": (_("Lab and wavelet"), ("wavelet_gain", "edge_thresholds")),
    "use_lut": (_("LUT"), ("saturation",)),
    "use_cap": (_("Colorfulness cap"), ("colorfulness_cap",)),
    "use_contrast": (_("Contrast"), ("contrast_gain", "contrast_sigma")),
}
# Each slider's title, tip and decimals. The first four are always on show.
_SLIDERS = {
    "wavelet_gain": (
        _("Wavelet gain"),
        _("Boosts the finest colour detail, away from edges. Zoom in to see it."),
        2,
    ),
    "saturation": (
        _("LUT saturation"),
        _("Each colour's saturation changes by a share between these bounds."),
        0,
    ),
    "colorfulness_cap": (
        _("Colorfulness cap"),
        _("A picture that is more colourful than this is toned down to it."),
        0,
    ),
    "contrast_gain": (
        _("Contrast gain"),
        _("Local contrast is multiplied by a gain between these bounds."),
        2,
    ),
    "edge_thresholds": (
        _("Edge thresholds"),
        _("Colour edges this strong are spared the wavelet boost."),
        0,
    ),
    "contrast_sigma": (
        _("Contrast window (px)"),
        _("The sigma of the neighbourhood whose contrast is measured."),
        1,
    ),
}


class Controls(QWidget):
    changed = Signal()
    released = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.preset = PAPER
        self.settings = {
            key: Setting(key, *looks, percent=key == "saturation")
            for key, looks in _SLIDERS.items()
        }
        self.switches = {key: QCheckBox(title) for key, (title, _keys) in _SWITCHES.items()}
        self.wavelet, self.denoise, self.denoise_size = QComboBox(), QComboBox(), QComboBox()
        self.seed = QSpinBox(maximum=int(LIMITS["seed"][1]))
        self.seed.setKeyboardTracking(False)
        self.more = QToolButton(autoRaise=True)
        self.more.setText(_("More"))
        self.more.setCheckable(True)
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._rest = self._make_rest()
        self.setLayout(column(*list(self.settings.values())[:4], self.more, self._rest, None))
        self._connect()
        self._unfold(False)
        self.show_preset(PAPER)

    @property
    def dragging(self) -> bool:
        return any(setting.dragging for setting in self.settings.values())

    def show_preset(self, preset: Preset) -> None:
        self.preset = preset
        for key, setting in self.settings.items():
            setting.show_value(getattr(preset, key))
        for key, switch in self.switches.items():
            switch.setChecked(getattr(preset, key))
            for dependent in _SWITCHES[key][1]:
                self.settings[dependent].setEnabled(getattr(preset, key))
        if self.wavelet.findText(preset.wavelet) < 0:
            self.wavelet.addItem(preset.wavelet, preset.wavelet)
        for key, choice in self._choices().items():
            choice.setCurrentIndex(max(choice.findData(getattr(preset, key)), 0))
        self.denoise_size.setEnabled(preset.denoise is not None)
        with QSignalBlocker(self.seed):
            self.seed.setValue(preset.seed)

    def offer_wavelets(self, names: list[str]) -> None:
        self.wavelet.clear()
        for name in names:
            self.wavelet.addItem(name, name)
        self.wavelet.setCurrentText(self.preset.wavelet)

    def change(self, key: str, value: object) -> None:
        self.show_preset(replace(self.preset, **{key: value}))  # type: ignore[arg-type]
        self.changed.emit()

    def _choices(self) -> dict[str, QComboBox]:
        return {"wavelet": self.wavelet, "denoise": self.denoise, "denoise_size": self.denoise_size}

    def _make_rest(self) -> QWidget:
        for key, name in ((None, _("Off")), *FILTER_NAMES.items()):
            self.denoise.addItem(name, key)
        for size in range(3, int(LIMITS["denoise_size"][1]) + 1, 2):
            self.denoise_size.addItem(f"{size}×{size}", size)
        stages = QGridLayout()
        for index, switch in enumerate(self.switches.values()):
            stages.addWidget(switch, index // 2, index % 2)
        form = QFormLayout()
        form.addRow(_("Denoise first"), self.denoise)
        form.addRow(_("Filter size"), self.denoise_size)
        form.addRow(_("Wavelet"), self.wavelet)
        form.addRow(_("LUT seed"), self.seed)
        rest = QWidget()
        rest.setLayout(column(stages, form, *list(self.settings.values())[4:]))
        return rest

    def _connect(self) -> None:
        for setting in self.settings.values():
            setting.changed.connect(self.change)
            setting.released.connect(self.released)
        for key, switch in self.switches.items():
            switch.clicked.connect(partial(self._switched, key))
        for key, choice in self._choices().items():
            choice.activated.connect(partial(self._chosen, key))
        self.seed.valueChanged.connect(partial(self.change, "seed"))
        self.more.toggled.connect(self._unfold)

    def _switched(self, key: str, *_checked: bool) -> None:
        self.change(key, self.switches[key].isChecked())

    def _chosen(self, key: str, index: int) -> None:
        self.change(key, self._choices()[key].itemData(index))

    def _unfold(self, shown: bool) -> None:
        self.more.setArrowType(Qt.ArrowType.DownArrow if shown else Qt.ArrowType.RightArrow)
        self._rest.setVisible(shown)
