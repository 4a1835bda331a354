"""Small widgets with the house style."""

import html
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette, QPen, QPixmap
from PySide6.QtWidgets import QBoxLayout, QLabel, QLayout, QPushButton, QWidget

ADVICE_WIDTH = 480


def text_label(text: str = "", *, wrap: bool = False, muted: bool = False) -> QLabel:
    """A label that never takes a user's text for markup."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(wrap)
    if muted:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return label


def heading(text: str, scale: float = 1.1) -> QLabel:
    label = text_label(text)
    font = label.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setWeight(QFont.Weight.DemiBold)
    label.setFont(font)
    return label


def plain_tip(text: str) -> str:
    """A tooltip that shows `text` as it is."""
    return f"<p style='white-space:pre'>{html.escape(text)}</p>"


def button(text: str, on_click: Callable[[], object], *, primary: bool = False) -> QPushButton:
    made = QPushButton(text.replace("&", "&&"))
    made.clicked.connect(lambda: on_click())
    if primary:
        made.setStyleSheet(
            "QPushButton:enabled { background: palette(highlight); color: white; }"
            "QPushButton { padding: 6px 14px; border: 1px solid palette(mid); border-radius: 4px; }"
            "QPushButton:focus, QPushButton:hover { border-color: palette(text); }"
        )
    return made


def swatch(colour: str) -> QIcon:
    pixmap = QPixmap(24, 24)
    pixmap.fill(QColor(colour))
    icon = QIcon(pixmap)
    with QPainter(pixmap) as painter:  # or a blue class would vanish in the blue selection
        painter.setPen(QPen(QColor("white"), 4))
        painter.drawRect(pixmap.rect())
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


def row(*parts: QWidget | QLayout | None, margin: int = 0) -> QBoxLayout:
    """Parts side by side; None is a stretch."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin)


def column(*parts: QWidget | QLayout | None, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin)


def _box(
    direction: QBoxLayout.Direction, parts: tuple[QWidget | QLayout | None, ...], margin: int
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


class EmptyPanel(QWidget):
    """Stands where there is nothing yet, and says what to do next."""

    def __init__(self, title: str, advice: str, *buttons: QPushButton) -> None:
        super().__init__()
        self.title = heading(title, 1.3)
        self.advice = text_label(advice, wrap=True, muted=True)
        for label in (self.title, self.advice):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.advice.setMaximumWidth(ADVICE_WIDTH)
        advice_row = row(None, self.advice, None)
        advice_row.setStretch(1, 1)
        choices = row(None, *buttons, None)
        self.setLayout(column(None, self.title, advice_row, choices, None, margin=24))
