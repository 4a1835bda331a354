"""A panel that hands the keys to one of its parts."""

from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QWidget


class FocusPasser(QWidget):
    """With Qt's focus proxy, Tab would jump to that part too, past all that lie before it."""

    main_part: QWidget

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.main_part.setFocus()
