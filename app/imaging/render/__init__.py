"""Rendered trays with exact outlines and classes: the finder's teacher, and test photos."""

from .anise import CLASSES as STAR_ANISE_CLASSES
from .grounds import GROUNDS
from .layout import LAYOUTS
from .tray import PRODUCE, RenderedTray, render_tray

__all__ = ["GROUNDS", "LAYOUTS", "PRODUCE", "STAR_ANISE_CLASSES", "RenderedTray", "render_tray"]
