"""Decoding: every photo is seen upright, as 8-bit RGB."""

import hashlib
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from ..core.errors import TrayLabError, as_error
from ..core.files import read_bytes, write_bytes
from ..core.i18n import _
from ..core.photos import PhotoFacts

MAX_MEGAPIXELS = 260
MAX_FILE_BYTES = 1 << 30
Image.MAX_IMAGE_PIXELS = None  # replaced by our own limit, which is above any phone's sensor

_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
_JPEG_REDUCTIONS = {
    8: cv2.IMREAD_REDUCED_GRAYSCALE_8,
    4: cv2.IMREAD_REDUCED_GRAYSCALE_4,
    2: cv2.IMREAD_REDUCED_GRAYSCALE_2,
    1: 0,
}
# EXIF orientation: whether to transpose, then the axis that `cv2.flip` takes.
_TURNS = {
    2: (False, 1), 3: (False, -1), 4: (False, 0),
    5: (True, None), 6: (True, 1), 7: (True, -1), 8: (True, 0),
}  # fmt: skip


class PhotoFile:
    """A photo's bytes and header. Decode it at several sizes without reading it again."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        try:
            self.data = read_bytes(self.path, MAX_FILE_BYTES)
        except OSError as error:
            raise as_error(error) from None
        with self._explaining():
            self._header = self._open()
            width, height = self._header.size
            if width * height > MAX_MEGAPIXELS * 1e6:
                reason = _("The photo is {width}×{height}, over the limit of {limit} megapixels.")
                limit = MAX_MEGAPIXELS
                raise TrayLabError(
                    reason.format(width=width, height=height, limit=limit), self.path
                )
            self._exif = self._header.getexif()
        stated = self._exif.get(ExifTags.Base.Orientation)
        # Pillow's TIFF reader turns the pixels itself and reports the upright size.
        self.orientation: int = stated if stated in _TURNS and self._header.format != "TIFF" else 1
        self.width, self.height = (height, width) if self.orientation > 4 else (width, height)

    def decode(self, at_least: float = 1.0) -> np.ndarray:
        """The upright pixels, at no less than the scale `at_least`.

        A JPEG decodes faster at a half, quarter or eighth, so the result may be any size from that
        scale up to full: take the true scale from its shape.
        """
        with self._explaining():
            if self._header.format in ("JPEG", "MPO") and self._header.mode != "CMYK":
                rgb = self._decode_jpeg(at_least)
            else:
                rgb = _as_rgb(self._open())
        transposed, axis = _TURNS.get(self.orientation, (False, None))
        rgb = cv2.transpose(rgb) if transposed else rgb
        return rgb if axis is None else cv2.flip(rgb, axis)

    def fitted(self, longest_side: int) -> np.ndarray:
        return shrink(self.decode(longest_side / max(self.width, self.height)), longest_side)

    def facts(self) -> PhotoFacts:
        """Decodes a small copy, so a truncated file is found out here."""
        grey = cv2.cvtColor(self.decode(at_least=0), cv2.COLOR_RGB2GRAY)
        return PhotoFacts(
            path=self.path,
            width=self.width,
            height=self.height,
            orientation=self.orientation,
            digest=digest(self.data),
            file_size=len(self.data),
            modified_ns=self.path.stat().st_mtime_ns,
            taken_at=self._taken_at(),
            fingerprint=cv2.resize(grey, (16, 16), interpolation=cv2.INTER_AREA).tobytes(),
        )

    def _open(self) -> Image.Image:
        formats = _FORMATS + (_heif_format() if self.data[4:8] == b"ftyp" else ())
        return Image.open(io.BytesIO(self.data), formats=formats)

    def _decode_jpeg(self, at_least: float) -> np.ndarray:
        # OpenCV decodes straight into the array, which saves Pillow's two copies.
        flags = next((flag for by, flag in _JPEG_REDUCTIONS.items() if 1 / by >= at_least), 0)
        flags |= cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
        rgb = cv2.imdecode(np.frombuffer(self.data, np.uint8), flags)
        if rgb is None:
            raise ValueError("undecodable JPEG")
        return rgb

    def _taken_at(self) -> float | None:
        with suppress(ValueError, OSError):
            stated = self._exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
            moment = datetime.strptime(str(stated), "%Y:%m:%d %H:%M:%S")
            return moment.replace(tzinfo=UTC).timestamp()  # the camera's clock, whatever its zone
        return None

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except UnidentifiedImageError:
            if not self.data:
                reason = _("The file is empty. Copy it again from the camera.")
            elif self.data[4:8] == b"ftyp" and not _heif_format():
                reason = _("HEIC photos need TrayLab's heic extra. Install it, or save as JPEG.")
            else:
                reason = _("This is not a JPEG, PNG, BMP, TIFF, WebP or HEIC photo.")
            raise TrayLabError(reason, self.path) from None
        except (OSError, ValueError, SyntaxError, EOFError, cv2.error) as error:
            reason = _("The photo is damaged or cut short. Copy it again from the camera.")
            raise TrayLabError(reason, self.path) from error


def read_photo(path: str | os.PathLike[str]) -> np.ndarray:
    """The photo, upright, as an RGB `uint8` array."""
    return PhotoFile(path).decode()


def write_photo(path: Path, rgb: np.ndarray, quality: int = 95) -> None:
    """Write in the format that the suffix names; `quality` counts for JPEG."""
    is_jpeg = path.suffix.lower() in (".jpg", ".jpeg")
    options = [cv2.IMWRITE_JPEG_QUALITY, quality] if is_jpeg else []
    encoded = cv2.imencode(path.suffix, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), options)[1]
    write_bytes(path, encoded.tobytes())


def shrink(rgb: np.ndarray, longest_side: int) -> np.ndarray:
    height, width = rgb.shape[:2]
    scale = longest_side / max(width, height)
    if scale >= 1:
        return rgb
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _as_rgb(image: Image.Image) -> np.ndarray:
    if image.mode.startswith(("I", "F")):
        # Industrial cameras put 10, 12 or 14 bits into 16, and only the values tell which.
        values = np.asarray(image, dtype=np.float32)
        bits = next((n for n in (8, 10, 12, 14) if values.max() < 1 << n), 16)
        grey = cv2.convertScaleAbs(values, alpha=255 / ((1 << bits) - 1))
        return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return np.array(image.convert("RGB"))


@cache
def _heif_format() -> tuple[str, ...]:
    try:
        from pillow_heif import register_heif_opener
    except ImportError:
        return ()
    register_heif_opener()
    return ("HEIF",)
