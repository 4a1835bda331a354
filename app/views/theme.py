"""Light and dark palettes."""

from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from ..core.user import preference

PHOTO_GROUND = QColor("#777777")
"""People judge colour here, so a photo sits on neutral grey in either theme."""

_Role = QPalette.ColorRole
# Each role's light colour, then its dark one.
_COLOURS = {
    (_Role.Window,): ("#f2f2f2", "#343434"),
    (_Role.Base, _Role.ToolTipBase): ("#ffffff", "#1b1b1b"),
    (_Role.AlternateBase,): ("#f7f7f7", "#222222"),
    (_Role.Button,): ("#fafafa", "#454545"),
    (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText): ("#1c1c1c", "#ebebeb"),
    (_Role.PlaceholderText,): ("#666666", "#a3a3a3"),
    (_Role.Highlight, _Role.Accent): ("#1565c0", "#2f76c9"),
    (_Role.HighlightedText,): ("#ffffff", "#ffffff"),
    (_Role.Link,): ("#1565c0", "#7db4f5"),
    (_Role.Light,): ("#ffffff", "#5c5c5c"),
    (_Role.Mid, _Role.Midlight): ("#cfcfcf", "#555555"),
    (_Role.Dark, _Role.Shadow): ("#9e9e9e", "#121212"),
}
# Fusion outlines them darker than the window, which can't be seen on a dark one.
_DARK_TICK_BOXES = (
    "QCheckBox::indicator:unchecked, QRadioButton::indicator:unchecked,"
    "QAbstractItemView::indicator:unchecked"
    "{ width: 12px; height: 12px; border: 1px solid #8c8c8c; border-radius: 2px; }"
    "QRadioButton::indicator:unchecked { border-radius: 7px; }"
    "QCheckBox::indicator:unchecked:focus { border-color: #7db4f5; }"
)


def apply_theme() -> None:
    """Follow the `theme` preference: `light`, `dark`, or else the system."""
    system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = {"light": False, "dark": True}.get(preference("theme"), system_dark)
    palette = QPalette()
    for roles, pair in _COLOURS.items():
        for role in roles:
            palette.setColor(role, QColor(pair[dark]))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#777" if dark else "#9a9a9a"))
    QApplication.setPalette(palette)
    cast(QApplication, QApplication.instance()).setStyleSheet(_DARK_TICK_BOXES if dark else "")
    for widget in QApplication.allWidgets():
        if sheet := widget.styleSheet():  # a style sheet keeps the palette that it first met
            widget.setStyleSheet(sheet)


def is_dark() -> bool:
    return QApplication.palette().window().color().lightness() < 128
