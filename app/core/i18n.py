"""The one gettext catalogue that every string a user sees goes through.

The language is settled on import, so a module may translate its constants.
"""

import gettext
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from .shipped import shipped
from .user import preference

LANGUAGES = {"en": "English", "zh_CN": "简体中文"}
SHIPPED_NAME = "name"
"""The context of the names in the templates, the example rules and the catalogue of networks."""


def chosen_language() -> str:
    """`TRAYLAB_LANGUAGE`, else the preference, else the first of the system's that there is."""
    by_tongue = {_tongue(code): code for code in LANGUAGES}
    for wish in _wishes():
        if code := by_tongue.get(_tongue(wish)):
            return code
    return "en"


def title_of(name: str) -> str:
    """A stored name as it is shown. Those that come with TrayLab are translated."""
    return pgettext(SHIPPED_NAME, name)


def spellings(name: str) -> set[str]:
    """A stored name's title in every language, for matching what someone typed."""
    return {catalogue(code).pgettext(SHIPPED_NAME, name) for code in LANGUAGES}


def _tongue(code: str) -> str:
    return re.split(r"[-_.@]", code.lower())[0]


def _wishes() -> Iterator[str]:
    yield os.environ.get("TRAYLAB_LANGUAGE", "")
    yield str(preference("language"))
    if sys.platform == "win32":
        import ctypes
        import locale

        yield locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    elif sys.platform == "darwin":
        import plistlib

        # A program started from the Finder gets no LANG.
        settings = Path.home() / "Library" / "Preferences" / ".GlobalPreferences.plist"
        with suppress(OSError, ValueError, KeyError):
            yield from plistlib.loads(settings.read_bytes())["AppleLanguages"]
    else:
        values = map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
        yield from next(filter(None, values), "").split(":")


@cache
def catalogue(code: str) -> gettext.NullTranslations:
    return gettext.translation("traylab", shipped("resources", "locale"), [code], fallback=True)


LANGUAGE = chosen_language()
_ = catalogue(LANGUAGE).gettext
ngettext = catalogue(LANGUAGE).ngettext
pgettext = catalogue(LANGUAGE).pgettext
