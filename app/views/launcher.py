"""TrayLab's entry in the system's list of applications, for this user alone."""

import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from ..core.errors import TrayLabError
from ..core.files import write_bytes
from ..core.i18n import _
from ..core.shipped import shipped
from ..core.user import home

SYSTEM = sys.platform
# -P: nothing in the folder that the system starts it in may be imported.
_ARGUMENTS = ("-P", "-m", "traylab", "open")
# The Shell object, since WScript.Shell loses letters that the system's code page lacks.
_FILL_SHORTCUT = (
    "$ErrorActionPreference = 'Stop';"
    "$folder = (New-Object -ComObject Shell.Application).NameSpace($env:LINK_FOLDER);"
    "$link = $folder.ParseName($env:LINK_NAME).GetLink;"
    "$link.Path = $env:LINK_PROGRAM; $link.Arguments = $env:LINK_ARGUMENTS;"
    "$link.SetIconLocation($env:LINK_ICON, 0); $link.Save()"
)


def launcher_path() -> Path:
    if SYSTEM == "win32":
        return Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/TrayLab.lnk")
    if SYSTEM == "darwin":
        return Path.home() / "Applications" / "TrayLab.app"
    return platformdirs.user_data_path() / "applications" / "traylab.desktop"


def add_launcher() -> Path:
    """It starts this very installation, and replaces a launcher made by another."""
    write = {"win32": _write_shortcut, "darwin": _write_bundle}.get(SYSTEM, _write_desktop_entry)
    write(path := launcher_path())
    return path


def remove_launcher() -> Path:
    if (path := launcher_path()).is_dir():
        shutil.rmtree(path)
    for file in (path, _windows_icon()):
        file.unlink(missing_ok=True)
    return path


def _write_desktop_entry(path: Path) -> None:
    program = re.sub(r'(["`$\\])', r"\\\1", sys.executable).replace("%", "%%")
    values = {
        "Type": "Application",
        "Name": "TrayLab",
        "Comment": _("Label, train and grade trays of dried produce"),
        "Exec": " ".join([f'"{program}"', *_ARGUMENTS]),
        "Icon": str(shipped("resources", "icon.svg")),
        "Terminal": "false",
        "Categories": "Science;",
        "StartupWMClass": "TrayLab",
    }
    lines = [f"{key}={value}".replace("\\", "\\\\") for key, value in values.items()]
    write_bytes(path, os.fsencode("\n".join(["[Desktop Entry]", *lines, ""])))


def _write_bundle(path: Path) -> None:
    facts = {
        "CFBundleName": "TrayLab",
        "CFBundleIdentifier": "org.traylab.TrayLab",
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": "TrayLab",
        "CFBundleIconFile": "icon.icns",
        "NSCameraUsageDescription": _("TrayLab photographs trays with the camera."),
    }
    write_bytes(path / "Contents" / "Info.plist", plistlib.dumps(facts))
    _write_icon(path / "Contents" / "Resources" / "icon.icns")
    script = path / "Contents" / "MacOS" / "TrayLab"
    write_bytes(script, f"#!/bin/sh\nexec {shlex.join([sys.executable, *_ARGUMENTS])}\n".encode())
    script.chmod(0o755)


def _write_shortcut(path: Path) -> None:
    _write_icon(_windows_icon())
    write_bytes(path, b"")
    values = {
        "LINK_FOLDER": str(path.parent),
        "LINK_NAME": path.name,
        "LINK_PROGRAM": str(Path(sys.executable).with_name("pythonw.exe")),  # it has no console
        "LINK_ARGUMENTS": " ".join(_ARGUMENTS),
        "LINK_ICON": str(_windows_icon()),
    }
    filled = subprocess.run(
        ["powershell", "-NoProfile", "-NonInteractive", "-Command", _FILL_SHORTCUT],
        env=os.environ | values,
        capture_output=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    if filled.returncode:
        remove_launcher()
        reason = _("Windows did not make the shortcut. PowerShell may be barred on this computer.")
        raise TrayLabError(reason, path)


def _windows_icon() -> Path:
    return home() / "icon.ico"


def _write_icon(path: Path) -> None:
    from PIL import ImageQt

    reader = QImageReader(str(shipped("resources", "icon.svg")))
    reader.setScaledSize(QSize(512, 512))
    path.parent.mkdir(parents=True, exist_ok=True)
    ImageQt.fromqimage(reader.read()).save(path)
