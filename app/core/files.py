"""Reading and writing files without harming what is there."""

import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .errors import TrayLabError
from .i18n import _

MAX_TEXT_BYTES = 1 << 30
_ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "gb18030", "big5", "cp932", "cp1251", "cp1252",
)  # fmt: skip
_MARKUP = re.compile(rb'[<>"\r\n]')
_FORBIDDEN_IN_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    if path.stat().st_size > limit:
        reason = _("The file is larger than the limit of {limit} MB.")
        raise TrayLabError(reason.format(limit=limit >> 20), path)
    return path.read_bytes()


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """A text file in whatever encoding it was saved."""
    return as_text(read_bytes(path, limit), path)


def as_text(data: bytes, file: Path, encodings: Sequence[str] = _ENCODINGS) -> str:
    """Our files are nearly all ASCII markup, which drowns the few letters that tell the encoding.

    Shown a whole VOC file, chardet takes GBK for Windows-1250, so it is shown each name once.
    """
    wide = b"\0" in data
    if data.isascii() and not wide:
        return data.decode()  # chardet takes a tenth of a second to load
    import chardet

    names = dict.fromkeys(run.strip() for run in _MARKUP.split(data) if not run.isascii())
    sample = data if wide else b"\n".join(names)
    found = chardet.detect(sample, include_encodings=encodings if sample[1:] else ["cp1252"])
    try:
        return data.decode(found["encoding"] or "utf-8").lstrip("\ufeff")
    except UnicodeError:
        raise TrayLabError(_("This is not readable text. Save it as UTF-8."), file) from None


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path beside `target`, and rename it to `target` once it is written whole."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(6)}{target.suffix}")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(target: Path, data: bytes) -> None:
    with replacing(target) as draft:
        draft.write_bytes(data)


def safe_name(text: str) -> str:
    """A user's text as one file or folder name that every system accepts."""
    name = _FORBIDDEN_IN_NAMES.sub("_", text).encode()[:200].decode(errors="ignore").strip(" .")
    return f"_{name}" if not name or _WINDOWS_DEVICES.match(name) else name


def unused_path(path: Path) -> Path:
    """`path`, or the first of `name-2`, `name-3`… that does not exist yet."""
    candidate, number = path, 1
    while candidate.exists():
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate
