"""A slider with its number box, the paper's value marked, and a reset."""

from PySide6.QtCore import QPointF, QRect, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QGridLayout,
    QSlider,
    QStyle,
    QStyleOptionSlider,
    QToolButton,
    QWidget,
)

from ...core.i18n import _
from ...imaging.preset import LIMITS, PAPER, SLIDER_RANGES
from ..icons import icon
from ..widgets.basics import row, text_label


class MarkedSlider(QSlider):
    def __init__(self, low: int, high: int, mark: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(low, high)
        self.setPageStep(max(1, (high - low) // 10))
        self.setMinimumHeight(24)
        self._mark = mark

    def handle_at(self, value: int) -> QRect:
        option = QStyleOptionSlider()
        self.initStyleOption(option)
        option.sliderPosition = value
        control, part = QStyle.ComplexControl.CC_Slider, QStyle.SubControl.SC_SliderHandle
        return self.style().subControlRect(control, option, part, self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click on the track takes the handle there, ready to be dragged."""
        point = event.position().toPoint()
        left_button = event.button() is Qt.MouseButton.LeftButton
        if left_button and not self.handle_at(self.value()).contains(point):
            low, high = self.minimum(), self.maximum()
            start, end = self.handle_at(low).center().x(), self.handle_at(high).center().x()
            self.setValue(QStyle.sliderValueFromPosition(low, high, point.x() - start, end - start))
        super().mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        x, y = self.handle_at(self._mark).center().x() + 0.5, self.height()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self.palette().placeholderText())
            painter.drawPolygon([QPointF(x, y - 5), QPointF(x - 4, y), QPointF(x + 4, y)])


class Setting(QWidget):
    """One number of a preset, or a pair of bounds in which each pushes the other along."""

    changed = Signal(str, object)
    released = Signal()

    def __init__(
        self, key: str, title: str, tip: str, decimals: int, percent: bool = False
    ) -> None:
        super().__init__()
        self.key = key
        self._unit = 100 if percent else 1
        self._steps = self._unit * 10**decimals
        self._paper = getattr(PAPER, key)
        marks = self._paper if isinstance(self._paper, tuple) else (self._paper,)
        low, high = (round(end * self._steps) for end in SLIDER_RANGES[key])
        self.sliders = [MarkedSlider(low, high, round(mark * self._steps)) for mark in marks]
        self.boxes = [self._number_box(decimals, percent) for _mark in marks]
        self.reset = QToolButton(autoRaise=True)
        self.reset.setIcon(icon("restore"))
        paper = " … ".join(f"{mark * self._unit:g}{'%' * percent}" for mark in marks)
        self.reset.setToolTip(_("Back to the marked value: {value}").format(value=paper))
        self.reset.setAccessibleName(_("Reset {setting}").format(setting=title))
        self.reset.clicked.connect(self._restore)
        self.setToolTip(tip)
        self._lay_out(title)

    @property
    def dragging(self) -> bool:
        return any(slider.isSliderDown() for slider in self.sliders)

    def show_value(self, value: float | tuple[float, ...]) -> None:
        self._values = list(value) if isinstance(value, tuple) else [value]
        for number, slider, box in zip(self._values, self.sliders, self.boxes, strict=True):
            with QSignalBlocker(slider), QSignalBlocker(box):
                slider.setValue(round(number * self._steps))
                box.setValue(number * self._unit)
        self.reset.setEnabled(value != self._paper)

    def _number_box(self, decimals: int, percent: bool) -> QDoubleSpinBox:
        box = QDoubleSpinBox(decimals=decimals, suffix="%" * percent)
        box.setKeyboardTracking(False)
        box.setRange(*(min(limit * self._unit, 1000) for limit in LIMITS[self.key]))
        box.setSingleStep(0.1 if decimals else 1)
        box.setFixedWidth(box.fontMetrics().horizontalAdvance("−100%") + 32)
        return box

    def _lay_out(self, title: str) -> None:
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(1)
        grid.addLayout(row(text_label(title), None, self.reset), 0, 0, 1, 3)
        ends = (_("from"), _("to")) if len(self.sliders) == 2 else ("",)
        for index, (end, slider, box) in enumerate(
            zip(ends, self.sliders, self.boxes, strict=True)
        ):
            if end:
                grid.addWidget(text_label(end, muted=True), index + 1, 0)
            grid.addWidget(slider, index + 1, 1)
            grid.addWidget(box, index + 1, 2)
            for part in (slider, box):
                part.setAccessibleName(f"{title} {end}".strip())
            slider.valueChanged.connect(self._moved)
            slider.sliderReleased.connect(self.released)
            box.valueChanged.connect(self._moved)

    def _moved(self, shown: float) -> None:
        source = self.sender()
        if isinstance(source, MarkedSlider):
            index, number = self.sliders.index(source), shown / self._steps
        else:
            index, number = self.boxes.index(source), round(shown / self._unit, 4)  # type: ignore[arg-type]
        if len(self._values) == 1:
            self.changed.emit(self.key, number)
        elif index == 0:
            self.changed.emit(self.key, (number, max(number, self._values[1])))
        else:
            self.changed.emit(self.key, (min(number, self._values[0]), number))

    def _restore(self) -> None:
        self.changed.emit(self.key, self._paper)
