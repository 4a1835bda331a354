"""Grad-CAM for a finished run. The gradient is taken in a child process, which stays for more."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..imaging.crops import crops_from_file
from ..inference.model import Model, load_model
from ..project.features import open_photo
from ..project.project import Project
from ..project.runs import Run
from .catalogue import catalogue
from .child import Child
from .frozen import RunFiles
from .manage import model_of

SHOWN_SIDE = 288


@dataclass(frozen=True)
class Explanation:
    crop: np.ndarray
    """As the network received it."""
    heat: np.ndarray
    class_name: str
    chances: dict[str, float]

    @property
    def score(self) -> float:
        return self.chances[self.class_name]

    def side_by_side(self) -> np.ndarray:
        shape = SHOWN_SIDE, SHOWN_SIDE
        crop = cv2.resize(self.crop, shape, interpolation=cv2.INTER_CUBIC)
        heat = cv2.resize(self.heat, shape, interpolation=cv2.INTER_CUBIC).clip(0, 1)
        colours = cv2.applyColorMap((heat * 255).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
        return np.hstack([crop, cv2.addWeighted(crop, 0.45, colours, 0.55, 0)])


def can_explain(project: Project, run: Run) -> bool:
    entry = catalogue().get(run.settings["model"])
    classifier = entry is not None and entry.task == "classify"
    return classifier and RunFiles(project.folder, run.id).weights.exists()


class Explainer:
    """Use it from one thread at a time; `close` may come from another."""

    def __init__(self, project: Project, run: Run) -> None:
        self._project, self._path = project, model_of(run)
        if not can_explain(project, run):
            raise TrayLabError(_("Grad-CAM needs a neural classifier, which this run is not."))
        self._child = Child("explain", RunFiles(project.folder, run.id))

    @cached_property
    def _model(self) -> Model:
        return load_model(self._path)

    def explain(self, piece_id: int, class_index: int | None = None) -> Explanation:
        """For the class given, or else the one that the model predicts."""
        found = self._project.pieces_by_id([piece_id])
        photo = self._project.photo(found[0].photo_id) if found else None
        if photo is None:
            raise TrayLabError(_("This project has no piece {piece}.").format(piece=piece_id))
        file, pieces, info = open_photo(photo), self._project.pieces(photo.id), self._model.info
        row = [piece.id for piece in pieces].index(piece_id)
        crop = crops_from_file(file, pieces, info.crop)[row]
        chances = self._model.classify_file(file, pieces).probabilities[row]
        index = int(chances.argmax()) if class_index is None else class_index
        self._child.send("explain", crop=crop.tolist(), class_index=index)
        while (answer := self._child.receive()) is None:
            pass
        by_class = dict(zip(info.classes, chances.tolist(), strict=True))
        return Explanation(
            crop, np.array(answer["heat"], np.float32), info.classes[index], by_class
        )

    def close(self) -> None:
        self._child.close(grace=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
