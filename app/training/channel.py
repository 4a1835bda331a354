"""The training process's end of its pipes: one JSON object a line, each way."""

import json
import os
import queue
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any, NoReturn

from ..runs.child import GRACE_SECONDS


class Channel:
    """A closed pipe means that the parent has cancelled or is gone; either way, leave."""

    def __init__(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to answer
        # Private copies: libraries may print, and on Windows a thread that waits on the standard
        # input blocks the loading of DLLs.
        self._input, self._output = os.dup(0), os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._sending = threading.Lock()
        self.stopping = self.cancelled = False
        self.requests: queue.Queue[dict[str, Any] | None] = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, kind: str, **values: Any) -> None:
        with self._sending, suppress(OSError):
            print(json.dumps({"kind": kind, **values}), file=self._output, flush=True)

    def leave(self) -> NoReturn:
        sys.stderr.flush()
        os._exit(0)  # tearing torch down takes most of a second

    def _listen(self) -> None:
        with suppress(OSError, ValueError):
            for line in os.fdopen(self._input, encoding="utf-8"):
                request = json.loads(line)
                if request["kind"] == "stop":
                    self.stopping = True
                else:
                    self.requests.put(request)
        self.cancelled = True
        self.requests.put(None)
        time.sleep(GRACE_SECONDS)
        self.leave()
