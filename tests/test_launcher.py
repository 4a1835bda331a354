import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from traylab.views import launcher

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it would alter the real menu")


@pytest.fixture(autouse=True)
def python(tmp_path, monkeypatch):
    """A stand-in at an awkward path, which prints how it was called."""
    for name in ("HOME", "XDG_DATA_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "用户 a"))
    program = tmp_path / '八角 "lab" $x' / "python"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\necho "$@"\n')
    program.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(program))
    return program


def printed(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def test_the_menu_entry_starts_the_window_and_can_be_removed(cli, tmp_path):
    entry = Path(cli("launcher")["launcher"])
    values = dict(line.split("=", 1) for line in entry.read_text().splitlines()[1:])
    assert entry.parent == tmp_path / "用户 a" / "applications"
    assert Path(values["Icon"]).is_file() and values["Terminal"] == "false"
    if shutil.which("gio"):
        assert printed("gio", "launch", entry) == "-P -m traylab open"
    for _again in range(2):
        assert not cli("launcher", "--remove")["present"] and not entry.exists()


def test_the_macos_bundle_names_a_script_that_runs_and_an_icon(monkeypatch):
    monkeypatch.setattr(launcher, "SYSTEM", "darwin")
    contents = launcher.add_launcher() / "Contents"
    facts = plistlib.loads((contents / "Info.plist").read_bytes())
    assert printed(contents / "MacOS" / facts["CFBundleExecutable"]) == "-P -m traylab open"
    with Image.open(contents / "Resources" / facts["CFBundleIconFile"]) as icon:
        assert icon.format == "ICNS"
    assert not launcher.remove_launcher().exists()


def test_a_shortcut_that_windows_refuses_leaves_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "SYSTEM", "win32")
    (tmp_path / "powershell").symlink_to(shutil.which("false"))
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert "did not make the shortcut" in cli("launcher", status=1)["error"]
    assert not launcher.launcher_path().exists()
