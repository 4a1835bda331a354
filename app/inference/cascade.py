"""SA-SRYOLOv8: a detector that restores blurred photos first. Both parts are one file."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ..core.errors import TrayLabError
from ..core.files import read_bytes
from ..core.i18n import _
from ..imaging.blur_gate import BLURRED_ABOVE, JUDGED_SIDE, low_scale, needs_restoring
from ..imaging.degrade import bicubic
from ..imaging.patches import piece_length
from ..imaging.viewable import Viewable
from .detector import Detector
from .model_file import read_info, write_info, write_model
from .onnx_schema import parse, schema
from .restorer import GENERATOR, Restorer, checked_mode, open_restorer
from .runtime import MAX_MODEL_BYTES
from .sight import Sight

AUTO_LOW_PIXELS = 512 * 384
"""Under `auto`, a tray whose pieces are too small for it to shrink to this is left as it is."""


@dataclass(frozen=True, eq=False)
class _Restored:
    """Has the photo's own width and height, so that boxes come back in its coordinates."""

    width: float
    height: float
    rgb: np.ndarray

    def decode(self, at_least: float = 1.0) -> np.ndarray:
        return self.rgb


class Cascade(Detector):
    def __init__(self, path: Path, mode: str | None = None) -> None:
        """`mode` stands in for the one in the file."""
        super().__init__(path)
        stored = self.info.restoration or {}
        self.mode = checked_mode(mode or stored.get("mode"))
        self._blurred_above = stored.get("blurred_above", BLURRED_ABOVE)

    @cached_property
    def restorer(self) -> Restorer:
        return open_restorer(self.path)

    def sight(self, photo: Viewable) -> Sight:
        plain = super().sight(photo)
        low = self.low_picture(photo, plain)
        if low is None:
            return plain
        restored = super().sight(_Restored(photo.width, photo.height, self.restorer.enlarge(low)))
        lost_most = len(restored.pieces) < len(plain.pieces) / 2
        return plain if lost_most and self.mode == "auto" else restored

    def low_picture(self, photo: Viewable, plain: Sight) -> np.ndarray | None:
        """What goes into the generator, or None if the photo is not to be restored."""
        longer, auto = max(photo.width, photo.height), self.mode == "auto"
        if self.mode == "never":
            return None
        # Blur may hide the smallest pieces or merge them, so those of training count as well.
        usual = self.spec.length * longer / self.spec.side
        scale = low_scale(longer, min(usual, piece_length(plain.boxes[plain.pieces]) or usual))
        size = max(1, round(photo.width * scale)), max(1, round(photo.height * scale))
        if auto and size[0] * size[1] > AUTO_LOW_PIXELS:
            return None
        rgb = photo.decode(max(JUDGED_SIDE / longer, 2 * scale))
        if auto and not needs_restoring(rgb, longer, self._blurred_above):
            return None
        return bicubic(rgb, size)


def join(detector: Path, generator: Path, mode: str, blurred_above: float = BLURRED_ABOVE) -> None:
    """Put the generator into the detector's file, as a tensor that its graph does not use."""
    graph = parse(read_bytes(detector, MAX_MODEL_BYTES))
    data, kind = read_bytes(generator, MAX_MODEL_BYTES), schema().TensorProto.UINT8
    others = [tensor for tensor in graph.graph.initializer if tensor.name != GENERATOR]
    del graph.graph.initializer[:]
    graph.graph.initializer.extend(others)
    graph.graph.initializer.add(name=GENERATOR, data_type=kind, dims=[len(data)], raw_data=data)
    restoration = {"mode": checked_mode(mode), "blurred_above": blurred_above}
    write_model(detector, graph, replace(read_info(detector), restoration=restoration))


def set_mode(path: Path, mode: str) -> None:
    """Kept in the file, so that it holds wherever the model is used or copied."""
    info = read_info(path)
    if not info.restoration:
        raise TrayLabError(_("This model restores no photos. Train sa-sryolov8."), path)
    write_info(path, replace(info, restoration=info.restoration | {"mode": checked_mode(mode)}))
