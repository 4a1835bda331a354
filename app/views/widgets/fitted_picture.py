"""A picture that fills the room it is given, and keeps its proportions."""

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...workers.pictures import as_qimage
from ..theme import PHOTO_GROUND


class FittedPicture(QWidget):
    def __init__(self, *, smooth: bool = True, ground: QColor = PHOTO_GROUND) -> None:
        """Without `smooth`, pixels stay square, so that the view adds no enlargement of its own."""
        super().__init__()
        self.image = QImage()
        self._smooth, self._ground = smooth, ground
        self.setMinimumSize(96, 96)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_rgb(self, rgb: np.ndarray | None) -> None:
        self.image = QImage() if rgb is None else as_qimage(rgb)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self._ground)
            if not self.image.isNull():
                place = QRect(self.rect())
                place.setSize(
                    self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
                )
                place.moveCenter(self.rect().center())
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._smooth)
                painter.drawImage(place, self.image)
