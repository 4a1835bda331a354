"""A run's crops, decoded once and kept in a file, so that memory does not grow with the project."""

import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..core.errors import Problem, noting
from ..core.progress import Progress
from ..imaging.crops import CropSpec, crops_from_file
from ..inference.runtime import in_parallel
from ..runs.frozen import LEFT_OUT, FrozenPhoto

ROW = np.dtype([("id", int), ("label", int), ("group", int), ("single", bool), ("val", bool)])


class CropStore:
    """`rows` describes each crop. Those of a photo that could not be read are `LEFT_OUT`."""

    def __init__(self, project_folder: Path, photos: Sequence[FrozenPhoto], spec: CropSpec) -> None:
        self.spec = spec
        self.problems: list[Problem] = []
        self._project_folder, self._photos = project_folder, photos
        rows = [
            (id, label, photo.group, photo.single, photo.split == "val")
            for photo in photos
            for id, label in zip(photo.ids, photo.labels, strict=True)
            if label != LEFT_OUT
        ]
        self.rows = np.array(rows, ROW)
        self._crop_bytes = spec.size**2 * 3
        cache = project_folder / "cache"
        cache.mkdir(exist_ok=True)
        # The system removes it however the process ends.
        self._file = tempfile.TemporaryFile(dir=cache)  # noqa: SIM115
        self._writing = threading.Lock()
        self._done = 0

    def fill(self, progress: Progress) -> None:
        counts = [len(photo.labels) - photo.labels.count(LEFT_OUT) for photo in self._photos]
        starts = np.cumsum([0, *counts]).tolist()

        def cut(index: int) -> None:
            progress(self._done, len(self.rows))
            crops = self._cut(self._photos[index])
            with self._writing:
                self._done += counts[index]
                if crops is None:
                    self.rows["label"][starts[index] : starts[index + 1]] = LEFT_OUT
                else:
                    self._file.seek(starts[index] * self._crop_bytes)
                    self._file.write(crops.data)

        in_parallel(cut, range(len(self._photos)))

    def read(self, indices: np.ndarray) -> np.ndarray:
        crops = np.empty((len(indices), self.spec.size, self.spec.size, 3), np.uint8)
        for crop, index in zip(crops, indices.tolist(), strict=True):
            self._file.seek(index * self._crop_bytes)
            self._file.readinto(crop.data)
        return crops

    def close(self) -> None:
        self._file.close()

    def _cut(self, photo: FrozenPhoto) -> np.ndarray | None:
        path = self._project_folder / photo.path
        with noting(self.problems, path):
            crops = crops_from_file(photo.open(self._project_folder), photo.pieces(), self.spec)
            return crops[np.array(photo.labels) != LEFT_OUT]
        return None
