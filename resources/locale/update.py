"""Brings the Chinese catalogue up to date with the code, compiles it, and lists what is missing.

python resources/locale/update.py
"""

import io
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from string import Formatter
from typing import Any

from babel.messages import Catalog, Message
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from traylab.core.i18n import SHIPPED_NAME

ROOT = Path(__file__).parents[2]
SOURCE = Path(__file__).with_name("zh_CN") / "LC_MESSAGES" / "traylab.po"
COMPILED = SOURCE.with_suffix(".mo")
# The built-in preset and the recipes.
_NAMES_IN_CODE = ("Paper", "quick", "paper")


def extracted() -> Catalog:
    """Every string to translate, with the files that it comes from."""
    found = Catalog()
    for file, _line, text, _comments, context in extract_from_dir(ROOT / "app"):
        found.add(text, locations=[(f"app/{file}", None)], context=context)
    for name in _NAMES_IN_CODE:
        found.add(name, context=SHIPPED_NAME)
    for path in sorted([*ROOT.glob("resources/**/*.toml"), *ROOT.glob("models/*.toml")]):
        place = path.relative_to(ROOT).as_posix(), None
        for name in _names(path.parent.name, tomllib.loads(path.read_text("utf-8"))):
            found.add(name, locations=[place], context=SHIPPED_NAME)
    return found


def stored() -> Catalog:
    with SOURCE.open("rb") as file:
        return read_po(file, abort_invalid=True)


def compiled(catalogue: Catalog) -> bytes:
    buffer = io.BytesIO()
    write_mo(buffer, catalogue)
    return buffer.getvalue()


def faults(catalogue: Catalog) -> Iterator[str]:
    for message in filter(lambda message: message.id, catalogue):
        english, chinese = _last(message.id), _last(message.string or "")
        if not chinese or message.fuzzy:
            yield f"Not translated: {_named(message)}"
        elif _placeholders(english) != _placeholders(chinese):
            yield f"Its placeholders differ: {_named(message)}"


def main() -> int:
    catalogue = stored()
    catalogue.update(extracted(), no_fuzzy_matching=True, update_creation_date=False)
    for message in catalogue:
        message.flags.discard("python-format")  # Babel takes "95% from" for a placeholder
    with SOURCE.open("wb") as file:
        write_po(file, catalogue, width=0, ignore_obsolete=True, include_lineno=False)
    COMPILED.write_bytes(compiled(stored()))
    left = list(faults(catalogue))
    print("\n".join(left) or f"All {len(catalogue)} strings are translated.")
    return bool(left)


def _names(folder: str, document: dict[str, Any]) -> list[str]:
    if folder == "rules":
        return [document["name"], *(grade["name"] for grade in document["grades"])]
    if folder == "models":
        titles = [network["title"] for network in document["networks"]]
        return [document["paper"]["short"], *document.get("strategies", ()), *titles]
    return [name for entry in document.values() for name in (entry["title"], *entry["classes"])]


def _last(forms: Any) -> str:
    """Chinese has one form, which stands for the English plural."""
    return forms if isinstance(forms, str) else forms[-1]


def _named(message: Message) -> str:
    return f"{message.id!r} ({message.context})" if message.context else repr(message.id)


def _placeholders(text: str) -> set[tuple[str | None, ...]] | None:
    try:
        return {tuple(field) for _text, *field in Formatter().parse(text) if field[0] is not None}
    except ValueError:
        return None


if __name__ == "__main__":
    sys.exit(main())
