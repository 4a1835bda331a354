"""The panel beside the workspaces."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget

from ...core.i18n import _
from ..widgets.basics import column
from ..widgets.focus_passer import FocusPasser
from ..workbench import Workbench
from .photos_tab import PhotosTab

if TYPE_CHECKING:
    from ..camera.panel import CameraPanel

LEAST_WIDTH = 200


class SourcePanel(QTabWidget):
    photo_clicked = Signal()
    finished = Signal()
    """A photo or a filter was chosen, so the keys belong to the workspace again."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(documentMode=True)
        self._bench = bench
        self.photos_tab = PhotosTab(bench)
        self.camera: CameraPanel | None = None
        self._camera_page = FocusPasser()
        self._camera_page.main_part = self.tabBar()
        self.addTab(self.photos_tab, _("Photos"))
        self.addTab(self._camera_page, _("Camera"))
        self.setMinimumWidth(LEAST_WIDTH)
        tab = self.photos_tab
        for chosen in (tab.photos.clicked, tab.photos.activated, tab.search.returnPressed):
            chosen.connect(self.photo_clicked)
        for chosen in (self.photo_clicked, tab.state.activated, tab.piece_class.activated):
            chosen.connect(self.finished)
        self.currentChanged.connect(self._make_camera)
        bench.capture_requested.connect(self._offer_camera)

    def shutdown(self) -> None:
        if self.camera:
            self.camera.shutdown()

    def _offer_camera(self) -> None:
        if self.camera is None:
            self.setCurrentWidget(self._camera_page)
            self._bench.notify(_("Choose a camera first, then capture."))

    def _make_camera(self) -> None:
        if self.camera is None:
            from ..camera.panel import CameraPanel

            self.camera = CameraPanel(self._bench)
            self._camera_page.setLayout(column(self.camera))
            self._camera_page.main_part = self.camera
