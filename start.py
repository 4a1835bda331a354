"""Sets TrayLab up beside this file, then opens its window or runs its tests.

python start.py [PROJECT, FOLDER or any traylab command]
python start.py test [pytest options]
"""

from __future__ import annotations

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
TRAYLAB = (PYTHON, "-m", "traylab")
SAMPLE = ROOT / "sample-project"
OLDEST_PYTHON = (3, 11)
DEBIAN_PACKAGES = (
    "libegl1", "libgl1", "libglib2.0-0", "libdbus-1-3", "libfontconfig1", "libxkbcommon-x11-0",
    "libxcb-cursor0", "libxcb-icccm4", "libxcb-image0", "libxcb-keysyms1", "libxcb-randr0",
    "libxcb-render-util0", "libxcb-shape0", "libxcb-xinerama0", "libsm6",
    "fonts-dejavu-core", "fonts-wqy-microhei",
)  # fmt: skip


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"TrayLab needs Python 3.11 or later. This is {sys.version.split()[0]}.")
    testing = arguments[:1] == ["test"]
    install_system_packages()
    install("heic,test" if testing else "heic")
    if testing:
        return run(PYTHON, "-m", "pytest", *(arguments[1:] or ["-n", "auto"]), cwd=ROOT)
    if arguments or has_display():
        return run(*TRAYLAB, *arguments)
    return show_command_line()


def run(*command: str | Path, cwd: Path | None = None) -> int:
    return subprocess.run(command, cwd=cwd, check=False).returncode


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def install_system_packages() -> None:
    """Qt's wheels lean on libraries and fonts that a bare Debian or Ubuntu lacks."""
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    query = ["dpkg-query", "-W", "-f", "${db:Status-Status} ${Package}\n"]
    listed = subprocess.run(query, capture_output=True, text=True, check=False).stdout
    # Newer releases add t64 to some library names.
    present = {line.removesuffix("t64") for line in listed.splitlines()}
    missing = [name for name in DEBIAN_PACKAGES if f"installed {name}" not in present]
    if not PYTHON.exists() and importlib.util.find_spec("ensurepip") is None:
        missing.append(f"python3.{sys.version_info.minor}-venv")
    if not missing:
        return
    sudo = ["sudo"] if os.geteuid() and shutil.which("sudo") else []
    how = " through sudo, which may ask for your password" if sudo else ""
    say(f"Installing system packages{how}: {' '.join(missing)}")
    run(*sudo, "apt-get", "update", "-qq")
    if run(*sudo, "apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing):
        say("They could not be installed. If the window does not open, ask an administrator.")


def install(extras: str) -> None:
    """Does nothing once these extras are installed for today's dependencies, in this place."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT))
    stamp = ENVIRONMENT / f"installed-{extras}-{wanted.hexdigest()[:12]}"
    if stamp.exists():
        return
    say(f"Setting TrayLab up in {ENVIRONMENT}. The first time takes several minutes.")
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    if run(*pip, "--editable", f".[{extras}]", cwd=ROOT):
        sys.exit("The installation failed; the cause is above. Run this again to retry.")
    run(PYTHON, "-m", "compileall", "-q", ROOT / "app")  # pip leaves an editable package undone
    stamp.touch()


def has_display() -> bool:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform != "linux" or any(map(os.environ.get, screens))


def show_command_line() -> int:
    print("There is no display, so here is the command line, grading a rendered sample tray.")
    steps = [["grade", str(SAMPLE), str(SAMPLE / "photos" / "rendered-lot-b.jpg")], ["--help"]]
    if not SAMPLE.exists():
        steps.insert(0, ["sample", str(SAMPLE)])
    for step in steps:
        print(f"\n$ python start.py {' '.join(step)}", flush=True)
        if status := run(*TRAYLAB, *step):
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
