"""The XML, JSON, numbers and names that label files are made of."""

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
from ..core.files import as_text, read_bytes, read_text
from ..core.i18n import _

_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w-]+)""")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


def read_xml(path: Path) -> etree._Element:
    data = read_bytes(path)
    declared = _declared_encoding(data)
    # UTF-8 is tried whatever is declared: editors keep the line when they change the encoding.
    text = as_text(data, path, ("utf-8", declared)) if declared else as_text(data, path)
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True)
    try:
        return etree.fromstring(text.strip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise _damaged(path, error.lineno) from None


def _declared_encoding(data: bytes) -> str | None:
    """Only a legacy one. Tools declare UTF-8 out of habit."""
    found = _DECLARATION.match(data)
    with suppress(LookupError):
        if found and not (name := codecs.lookup(found[1].decode()).name).startswith("utf"):
            return name
    return None


def read_json(path: Path) -> Any:
    try:
        # A hook written in Python lets the window's thread run during a long parse.
        return json.loads(read_text(path), object_hook=lambda record: record)
    except (ValueError, RecursionError) as error:
        raise _damaged(path, getattr(error, "lineno", 1)) from None


def _damaged(path: Path, line: int | None) -> TrayLabError:
    if not path.stat().st_size:
        return TrayLabError(_("The label file is empty. Save or export it again."), path)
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
    return " ".join(name.split()) or None


def decimal(value: float) -> str:
    """A pixel position to a hundredth, and a whole number without its point."""
    return f"{value:.2f}".rstrip("0").rstrip(".")
