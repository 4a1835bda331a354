"""The Chinese catalogue is whole, and the window and the reports really use it."""

import ctypes
import plistlib
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from babel.messages import Catalog

from resources.locale import update
from traylab.core import i18n
from traylab.core.user import preference, set_preference

UPDATE = "run python resources/locale/update.py"


@pytest.fixture(scope="module")
def catalogue():
    return update.stored()


@pytest.fixture
def unset(monkeypatch):
    for name in ("TRAYLAB_LANGUAGE", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)


def test_the_catalogue_holds_the_codes_strings_and_no_others(catalogue):
    wanted, held = ({(m.context, m.id) for m in c if m.id} for c in (update.extracted(), catalogue))
    assert held == wanted, UPDATE


def test_every_string_is_translated_with_its_placeholders(catalogue):
    assert list(update.faults(catalogue)) == []


@pytest.mark.parametrize("chinese", ["", "{n} 粒", "{count:.0%} 粒", "{count 粒", "若干粒"])
def test_a_wrong_translation_is_listed(chinese):
    wrong = Catalog()
    wrong.add("{count} pieces", chinese)
    assert len(list(update.faults(wrong))) == 1


def test_the_compiled_catalogue_is_its_sources(catalogue):
    assert update.COMPILED.read_bytes() == update.compiled(catalogue), UPDATE


def test_menus_keep_their_keys(catalogue):
    menus = [m for m in catalogue if isinstance(m.id, str) and m.id.startswith("&")]
    assert menus and all(m.string.endswith(f"(&{m.id[1].upper()})") for m in menus)


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({}, "en"),
        ({"LANG": "zh_CN.UTF-8"}, "zh_CN"),
        ({"LANG": "zh_SG.GBK"}, "zh_CN"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANGUAGE": "de:zh_CN:en", "LANG": "de_DE"}, "zh_CN"),
        ({"LANGUAGE": "en_GB:zh_CN"}, "en"),
    ],
)
def test_the_language_follows_linux(unset, monkeypatch, variables, language):
    monkeypatch.setattr(sys, "platform", "linux")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert i18n.chosen_language() == language


@pytest.mark.parametrize(("identifier", "language"), [(0x0804, "zh_CN"), (0x0407, "en")])
def test_the_language_follows_a_stand_in_for_windows(unset, monkeypatch, identifier, language):
    kernel = SimpleNamespace(GetUserDefaultUILanguage=lambda: identifier)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel), raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    assert i18n.chosen_language() == language


def test_the_language_follows_a_stand_in_for_macos(unset, monkeypatch, tmp_path):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert i18n.chosen_language() == "en"
    settings = tmp_path / "Library" / "Preferences" / ".GlobalPreferences.plist"
    settings.parent.mkdir(parents=True)
    wishes = {"AppleLanguages": ["fr-FR", "zh-Hans-CN", "en-CN"]}
    settings.write_bytes(plistlib.dumps(wishes, fmt=plistlib.FMT_BINARY))
    assert i18n.chosen_language() == "zh_CN"


def test_the_setting_beats_the_system_and_the_variable_beats_both(unset, monkeypatch):
    monkeypatch.setenv("LANG", "en_GB.UTF-8")
    set_preference("language", "zh_CN")
    assert i18n.chosen_language() == "zh_CN"
    monkeypatch.setenv("TRAYLAB_LANGUAGE", "en")
    assert i18n.chosen_language() == "en"


def test_choosing_chinese_in_the_menu_is_kept_and_offers_a_restart(window, unset):
    from traylab.views.language import RestartDialog

    next(action for action in window.menus.actions if action.text() == "简体中文").trigger()
    assert preference("language") == "zh_CN"
    dialog = window.findChild(RestartDialog)
    assert dialog.isVisible()
    dialog.reject()
    assert window.isVisible()
