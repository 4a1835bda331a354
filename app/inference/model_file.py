"""What a model file says about itself, kept as JSON in its ONNX metadata."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core import metrics
from ..core.errors import TrayLabError
from ..core.files import write_bytes
from ..core.i18n import _
from ..imaging.crops import CropSpec
from ..imaging.features import FEATURE_COUNT, FEATURES_VERSION
from .blend import Blend
from .detector_spec import DetectorSpec
from .novelty import Novelty
from .onnx_schema import parse
from .runtime import Session
from .size_cue import SizeCue

if TYPE_CHECKING:
    import onnx

FORMAT = 1
METADATA_KEY = "traylab"
TRAYS, SINGLES = "trays", "singles"
DETECT = "detect"


@dataclass(frozen=True)
class ModelInfo:
    name: str
    """The catalogue name."""
    classes: tuple[str, ...]
    crop: CropSpec = field(default_factory=CropSpec)
    task: str = "classify"
    takes: str = "crops"
    """The graph's input: `crops`, or the `features` measured on them."""
    temperature: float = 1.0
    held_out: dict[str, list[list[int]]] = field(default_factory=dict)
    """Confusion matrices under `TRAYS` and `SINGLES`; a kind that was never scored is absent."""
    drift: float = 0.0
    """How far its error rate strays from photo to photo, which widens grading's intervals."""
    class_map: dict[str, str] = field(default_factory=dict)
    """Project classes that were trained under another name, as when defects make up "bad"."""
    trained_on: tuple[str, ...] = ()
    """Digests of the photos that shaped it, validation photos included."""
    size_cue: SizeCue = field(default_factory=lambda: SizeCue([]))
    blend: Blend | None = None
    novelty: Novelty | None = None
    detector: DetectorSpec | None = None
    """Only of a model that finds the pieces itself."""
    restoration: dict[str, Any] | None = None
    """Only of a cascade: its `mode`, and the blur gate's limit as `blurred_above`."""
    notes: dict[str, Any] = field(default_factory=dict)
    """For people: project, run, recipe, date."""

    @property
    def scored_on_trays(self) -> bool:
        return TRAYS in self.held_out

    def confusion(self, kind: str | None = None) -> np.ndarray:
        """Held-out counts, true class by predicted class, of one kind of photo or of both."""
        matrices = [matrix for name, matrix in self.held_out.items() if kind in (None, name)]
        return sum(map(np.array, matrices), np.zeros((len(self.classes),) * 2, np.int64))

    def scores(self) -> dict[str, Any]:
        """`metrics.scores` of all held-out pieces, with those of each kind under its name."""
        apart = {
            kind: metrics.scores(matrix, self.classes) for kind, matrix in self.held_out.items()
        }
        return {**metrics.scores(self.confusion(), self.classes), **apart}


def read_info(path: Path) -> ModelInfo:
    return info_of(Session(path))


def info_of(session: Session) -> ModelInfo:
    try:
        stored = json.loads(session.metadata[METADATA_KEY])
        if stored.pop("format") > FORMAT or stored.pop("features") > FEATURES_VERSION:
            reason = _("This model was made by a newer TrayLab. Update TrayLab to use it.")
            raise TrayLabError(reason, session.path)
        stored["crop"] = CropSpec.from_dict(stored["crop"])
        stored["classes"] = tuple(map(str, stored["classes"]))
        stored["trained_on"] = tuple(stored["trained_on"])
        stored["size_cue"] = SizeCue(**stored["size_cue"])
        stored["blend"] = stored.get("blend") and Blend(**stored["blend"])
        stored["novelty"] = stored["novelty"] and Novelty(**stored["novelty"])
        stored["detector"] = stored.get("detector") and DetectorSpec(**stored["detector"])
        info = ModelInfo(**stored)
        _check(info)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        reason = _("This ONNX file is not a TrayLab model. Choose a file that Train saved.")
        raise TrayLabError(reason, session.path) from error
    return info


def _check(info: ModelInfo) -> None:
    """Try each stored number now, so that a spoilt file fails when it is chosen and not mid-lot."""
    if not info.temperature > 0:
        raise ValueError("impossible temperature")
    info.confusion()
    info.size_cue.evidence(np.zeros(1), 0.0, np.zeros((1, len(info.classes) or 1)))
    if info.blend:
        info.blend.applied(np.zeros((1, len(info.classes))), np.zeros((1, FEATURE_COUNT)))
    if info.novelty:
        info.novelty.unknown(np.full((1, FEATURE_COUNT), 4, np.float32))


def model_bytes(graph: "onnx.ModelProto", info: ModelInfo) -> bytes:
    stored = {"format": FORMAT, "features": FEATURES_VERSION, **vars(info)}
    text = json.dumps(stored | {"crop": info.crop.to_dict()}, default=vars, allow_nan=False)
    del graph.metadata_props[:]
    graph.metadata_props.add(key=METADATA_KEY, value=text)
    return graph.SerializeToString()


def write_model(path: Path, graph: "onnx.ModelProto", info: ModelInfo) -> None:
    write_bytes(path, model_bytes(graph, info))


def write_info(path: Path, info: ModelInfo) -> None:
    """Put `info` into the ONNX file at `path`, in place of what it held."""
    write_model(path, parse(path.read_bytes()), info)
