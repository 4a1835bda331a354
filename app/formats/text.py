"""The text, XML and JSON that label files are made of."""

import codecs
import json
import math
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any

from lxml import etree

from ..core.errors import TrayLabError
from ..core.files import read_bytes
from ..core.i18n import _

_ENCODINGS = ("utf-8", "utf-8-sig", "gb18030", "cp1252", "cp1251", "cp932", "big5")
_MARKUP = re.compile(rb'[<>"\r\n]')
_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w-]+)""")
_CONTROLS = re.compile(r"[\x00-\x1f\ufeff]")


def read_label_text(path: Path) -> str:
    """A label file is nearly all ASCII markup, which drowns the few letters that tell its encoding.

    Shown a whole VOC file, chardet takes GBK for Windows-1250. So it is shown each name once.
    """
    data = read_bytes(path)
    wide = b"\0" in data
    if data.isascii() and not wide:
        return data.decode()
    import chardet

    if wide:
        detected = chardet.detect(data)
    else:
        names = b"\n".join(
            dict.fromkeys(run.strip() for run in _MARKUP.split(data) if not run.isascii())
        )
        detected = chardet.detect(names, include_encodings=_candidates(data, names))
    try:
        return data.decode(detected["encoding"] or "utf-8").lstrip("\ufeff")
    except UnicodeError:
        raise TrayLabError(_("This is not readable text. Save it as UTF-8."), path) from None


def _candidates(data: bytes, names: bytes) -> tuple[str, ...]:
    """A declaration of UTF-8 proves nothing: editors keep it when they change the encoding."""
    declared = _DECLARATION.match(data)
    with suppress(LookupError):
        if declared and not (name := codecs.lookup(declared[1].decode()).name).startswith("utf"):
            return "utf-8", name
    return _ENCODINGS if len(names) > 1 else ("cp1252",)  # one byte tells nothing


def read_xml(path: Path) -> etree._Element:
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True)
    try:
        return etree.fromstring(read_label_text(path).strip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise _damaged(path, error.lineno) from None


def read_json(path: Path) -> Any:
    try:
        # A hook written in Python lets the window's thread run during a long parse.
        return json.loads(read_label_text(path), object_hook=lambda record: record)
    except (ValueError, RecursionError) as error:
        raise _damaged(path, getattr(error, "lineno", 1)) from None


def _damaged(path: Path, line: int | None) -> TrayLabError:
    reason = _("The label file is damaged or cut short at line {line}. Save or export it again.")
    return TrayLabError(reason.format(line=line or 1), path)


def number(value: Any) -> float:
    """A finite number. Tools that follow the PC's language write a decimal comma."""
    parsed = float(value.replace(",", ".") if isinstance(value, str) else value)
    if not math.isfinite(parsed):
        raise ValueError(value)
    return parsed


def clean_name(value: Any) -> str | None:
    name = "" if value is None else str(value)
    if not (name.isascii() and name.isprintable()):
        name = unicodedata.normalize("NFC", _CONTROLS.sub(" ", name))
    return name.strip() or None


def decimal(value: float) -> str:
    """A pixel position to a hundredth, and a whole number without its point."""
    return f"{value:.2f}".rstrip("0").rstrip(".")
