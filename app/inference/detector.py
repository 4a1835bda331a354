"""A detector's model file at work: one network finds the pieces and names them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from ..core.boxes import areas, as_box
from ..core.errors import TrayLabError
from ..core.i18n import _
from ..core.metrics import softmax
from ..core.pieces import Piece, boxes_of
from ..imaging.crops import decode_for
from ..imaging.features import FEATURE_CROP, describe
from ..imaging.letterbox import MULTIPLE, letterbox, prepared
from ..imaging.photos import PhotoFile
from ..imaging.viewable import Pixels, Viewable
from .model import Model, Readings
from .runtime import Session, cores
from .sight import Sight
from .tiling import tiles

TILE_SIDE = 1280
# On a photo at the right scale, what the network sees at all, it sees clearly.
_GLIMPSED, _CLEAR = 0.2, 0.6
_FINEST_SEARCH = 1.05
_LEAST_FOUND_CLOSER = 3
_LEAST_CHANCE = 1e-6


class Detector(Model):
    def __init__(self, path: Path) -> None:
        super().__init__(path, Session(path, threads=cores()))
        if self.info.detector is None:
            raise TrayLabError(_("This model gives no usable answer. Train it again."), path)
        self.spec = self.info.detector
        self._found_on: WeakKeyDictionary[PhotoFile, Sight] = WeakKeyDictionary()

    def predict(self, rgb: np.ndarray, single: bool = False) -> list[Piece]:
        return self._predict(Pixels(rgb), single)

    def predict_file(self, photo: PhotoFile, single: bool = False) -> list[Piece]:
        return self._predict(photo, single)

    def find_file(self, photo: PhotoFile) -> list[Piece]:
        from .outline import outline_on

        sight = self._found_on[photo] = self.sight(photo)
        return outline_on(photo, pieces_in(sight))

    def classify(self, rgb: np.ndarray, pieces: Sequence[Piece], scale: float = 1.0) -> Readings:
        photo = Pixels(rgb, scale)
        return self.read(photo, self.sight(photo), pieces)

    def classify_file(self, photo: PhotoFile, pieces: Sequence[Piece]) -> Readings:
        return self.read(photo, self._found_on.get(photo) or self.sight(photo), pieces)

    def read(
        self, photo: Viewable, sight: Sight, pieces: Sequence[Piece], wary: bool = True
    ) -> Readings:
        """The classes of pieces on a photo already seen. If not `wary`, none is unknown."""
        chances, unknown = sight.chances(boxes_of(pieces)), np.zeros(len(pieces), bool)
        blend, novelty = self.info.blend, self.info.novelty if wary else None
        if not pieces or not (blend or novelty):
            return Readings(chances, unknown)
        rgb, scale = decode_for(photo, pieces, FEATURE_CROP.size)
        features = describe(rgb, pieces, scale)
        if blend:
            chances = softmax(blend.applied(np.log(chances + _LEAST_CHANCE), features))
        return Readings(chances, novelty.unknown(features) if novelty else unknown)

    def sight(self, photo: Viewable) -> Sight:
        """Look at the scale of training; if the pieces are another size there, find their scale."""
        first = self.spec.scale_for(photo.width, photo.height)
        plain = first, self.sight_at(photo, first)
        scale, seen = self._fitted(photo, *plain) if _clear(plain[1]) else plain
        if self._convincing(seen, scale):
            return seen
        looks = [(scale, seen), *self._other_looks(photo, first, _evidence(seen))]
        return self._fitted(photo, *max(looks, key=lambda look: _evidence(look[1])))[1]

    def _fitted(self, photo: Viewable, scale: float, seen: Sight) -> tuple[float, Sight]:
        """Resized until the pieces that were seen have the length of those in training."""
        for _attempt in range(2):
            boxes = seen.boxes[seen.pieces]
            if not len(boxes) or self.spec.suits(boxes, scale):
                break
            better = self.spec.scale_for(photo.width, photo.height, boxes)
            again = self.sight_at(photo, better) if better != scale else seen
            if _evidence(again) < _evidence(seen) / 2:
                break
            scale, seen = better, again
        return scale, seen

    def sight_at(self, photo: Viewable, scale: float) -> Sight:
        size = photo.width * scale, photo.height * scale
        rgb = prepared(photo.decode(scale), *size, self.spec.balance, self.info.crop.preset)
        seen = self._over_tiles(letterbox(rgb))
        limits = np.array([photo.width, photo.height] * 2, np.float32)
        boxes = seen.boxes * (limits / np.array(rgb.shape[1::-1] * 2, np.float32))
        return Sight(np.minimum(np.maximum(boxes, 0), limits), seen.scores)

    def _over_tiles(self, rgb: np.ndarray) -> Sight:
        """Tiles share one grid of cells, and each cell is taken from the one tile that owns it."""
        parts = []
        for tile in tiles(rgb.shape[1], rgb.shape[0], TILE_SIDE, self.spec.margin, MULTIPLE):
            x0, y0, x1, y1 = tile.window
            output, centres = self.session.run(np.ascontiguousarray(rgb[None, y0:y1, x0:x1]))
            if output.shape[1] != 4 + len(self.info.classes) or not np.isfinite(output).all():
                reason = _("This model gives no usable answer. Train it again.")
                raise TrayLabError(reason, self.path)
            x, y = (centres + np.array([x0, y0], np.float32)).T
            left, top, right, bottom = tile.core
            parts.append(output[0][:, (x >= left) & (x < right) & (y >= top) & (y < bottom)])
            parts[-1][:2] += [[x0], [y0]]
        return Sight.of(np.concatenate(parts, axis=1))

    def _convincing(self, seen: Sight, scale: float) -> bool:
        return _clear(seen) and self.spec.suits(seen.boxes[seen.pieces], scale)

    def _other_looks(
        self, photo: Viewable, first: float, best: float
    ) -> Iterator[tuple[float, Sight]]:
        """By halves, which cost little, and then by doubles until one convinces or they fade."""
        scale = first / 2
        while min(photo.width, photo.height) * scale >= self.spec.shortest:
            yield scale, self.sight_at(photo, scale)
            scale /= 2
        scale = first * 2
        while scale <= _FINEST_SEARCH:
            seen = self.sight_at(photo, scale)
            # Up close, a speck of dust on an empty tray can pass for a piece.
            if len(seen.pieces) >= _LEAST_FOUND_CLOSER:
                yield scale, seen
            if self._convincing(seen, scale) or _evidence(seen) < best / 2:
                return
            scale, best = scale * 2, max(best, _evidence(seen))

    def _predict(self, photo: Viewable, single: bool) -> list[Piece]:
        sight = self.sight(photo)
        pieces = pieces_in(sight)
        if single:
            whole = Piece((0.0, 0.0, float(photo.width), float(photo.height)))
            pieces = [max(pieces, key=_prominence, default=whole)]
        return self.read(photo, sight, pieces, wary=False).applied(pieces, self.info.classes)


def pieces_in(sight: Sight) -> list[Piece]:
    cells = sight.pieces
    rows = zip(sight.boxes[cells].tolist(), sight.presence[cells].tolist(), strict=True)
    return [Piece(as_box(box), score=min(presence, 1.0)) for box, presence in rows]


def _prominence(piece: Piece) -> float:
    return (piece.score or 0) * float(areas(boxes_of([piece]))[0])


def _clear(seen: Sight) -> bool:
    return bool(len(seen.pieces) and np.median(seen.presence[seen.distinct(_GLIMPSED)]) >= _CLEAR)


def _evidence(seen: Sight) -> float:
    """How much of the photo clearly seen pieces cover, which no scale is favoured by."""
    return float(areas(seen.boxes[seen.pieces]) @ seen.presence[seen.pieces].clip(0, 0.9) ** 6)
