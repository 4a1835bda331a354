"""Starting the process that holds torch, and talking to it."""

import json
import os
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Self, cast

from ..core.errors import TrayLabError
from ..core.i18n import _

if TYPE_CHECKING:
    from .frozen import RunFiles

ENTRY_POINT = "traylab.training"
GRACE_SECONDS = 4
_POLL_SECONDS = 0.1
ENVIRONMENT = {
    # Otherwise glibc hands each step's buffers back to the system and faults them in again.
    "MALLOC_TRIM_THRESHOLD_": str(1 << 29),
    "MALLOC_MMAP_THRESHOLD_": str(1 << 25),
    # By default OpenMP's threads spin for milliseconds while they wait for one another, which
    # makes training tens of times slower whenever another program wants a core.
    "GOMP_SPINCOUNT": "3000",
    "KMP_BLOCKTIME": "1",
    "PYTORCH_ENABLE_MPS_FALLBACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # Xet fetches weights from a host of its own, which a mirror does not stand in for.
    "HF_HUB_DISABLE_XET": "1",
}


class ChildDied(TrayLabError):
    def __init__(self, status: int, log: Path) -> None:
        self.killed = status == -9
        """As the system does when memory runs out."""
        if self.killed:
            reason = _(
                "The system ended the training process, most likely for lack of memory. "
                "Resume the run: it goes on with a smaller batch."
            )
        else:
            reason = _("The training process ended unexpectedly. This log has the details.")
        super().__init__(reason, None if self.killed else log)


class Child:
    def __init__(self, action: str, files: "RunFiles") -> None:
        self._log = files.log
        # -P: a script named torch.py in the user's current folder must not be imported.
        command = [sys.executable, "-P", "-m", ENTRY_POINT, action]
        with files.log.open("ab") as log:
            self._process = subprocess.Popen(
                [*command, str(files.project_folder), str(files.run_id)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env={**ENVIRONMENT, **os.environ},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        self._input = cast(IO[bytes], self._process.stdin)
        self._lines: queue.Queue[bytes] = queue.Queue()
        self._reader = threading.Thread(target=self._read, name="training pipe", daemon=True)
        self._reader.start()

    def send(self, kind: str, **values: Any) -> None:
        with suppress(OSError, ValueError):  # `receive` reports its death
            self._input.write(json.dumps({"kind": kind, **values}).encode() + b"\n")
            self._input.flush()

    def receive(self) -> dict[str, Any] | None:
        """Its next message, or None after a moment without one."""
        try:
            line = self._lines.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            return None
        if not line.endswith(b"\n"):
            raise ChildDied(self._process.wait(), self._log)
        message = json.loads(line)
        if message["kind"] == "error":
            raise TrayLabError(message["reason"], message["file"] and Path(message["file"]))
        return message

    def close(self, grace: float = GRACE_SECONDS) -> None:
        """Ask it to save its place and leave, and kill it if it has not after `grace` seconds."""
        with suppress(OSError):
            self._input.close()
        try:
            self._process.wait(grace)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._reader.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _read(self) -> None:
        with cast(IO[bytes], self._process.stdout) as output:
            for line in output:
                self._lines.put(line)
        self._lines.put(b"")
