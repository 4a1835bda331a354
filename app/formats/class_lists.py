"""The files that give a dataset's class names in the order of their ids."""

from collections.abc import Iterable
from pathlib import Path

from ..core.errors import TrayLabError
from ..core.files import read_text
from ..core.i18n import _
from .labels import MALFORMED
from .text import clean_name

MAX_CLASS_ID = 100_000
_PLAIN_LISTS = ("classes.txt", "predefined_classes.txt", "labels.txt", "labelmap.txt")
SUFFIXES = (".yaml", ".yml", ".names", ".labels")


def class_list_names(file_names: Iterable[str]) -> list[str]:
    """Those of a folder's files that may list classes, the most telling first."""
    order = ("data.yaml", "classes.txt", *SUFFIXES, *_PLAIN_LISTS)
    found = [n for n in file_names if (low := n.lower()).endswith(SUFFIXES) or low in _PLAIN_LISTS]
    return sorted(found, key=lambda n: ([n.lower().endswith(e) for e in order].index(True), n))


def read_class_list(file: Path) -> list[str | None]:
    """Names by id, with None in a gap. It is empty for a YAML file that is about something else."""
    text = read_text(file)
    if file.suffix.lower() in (".yaml", ".yml"):
        return _from_yaml(text, file) if "names" in text else []
    names = [name for line in text.splitlines() if (name := clean_name(line))]
    if file.name.lower() == "labelmap.txt":  # CVAT writes name:colour:parts:actions
        rows = (name for name in names if not name.startswith(("#", "background:")))
        names = [name for row in rows if (name := clean_name(row.split(":")[0]))]
    return [name for name in names if name not in ("__ignore__", "_background_")]


def _from_yaml(text: str, file: Path) -> list[str | None]:
    import yaml

    # Only `names` matters, and a Windows path in double quotes is not valid YAML.
    lines = (n for n in text.splitlines() if not n.startswith(("path:", "train:", "val:", "test:")))
    try:
        # The base loader leaves every value as text, so a class called `no` or `01` stays so.
        document = yaml.load("\n".join(lines).expandtabs(4), yaml.BaseLoader)
        names = document.get("names") if isinstance(document, dict) else None
        if isinstance(names, dict):
            by_id = {int(key): name for key, name in names.items()}
            names = [by_id.get(n) for n in range(min(max(by_id), MAX_CLASS_ID) + 1)]
        if not isinstance(names, list):
            return []
        return [clean_name(name) if isinstance(name, str) else None for name in names]
    except (yaml.YAMLError, RecursionError, *MALFORMED):
        reason = _("Its class names can't be read. Write them as names: [first, second].")
        raise TrayLabError(reason, file) from None
