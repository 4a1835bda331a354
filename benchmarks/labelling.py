"""Times the real window on what a technician does all day, as the peer tools are timed.

python benchmarks/labelling.py [--json] [--inputs DIR] [PHASE]...

A frame is one input event and all that it queues, the paint included. Each phase runs in a new
process with a new home, on Linux, on a 1920×1080 Xvfb screen with openbox. `DIR` holds folders of
photos with VOC files: `b500` and `b2000` (12 MP, that many boxes) and `big` (24,000 small photos).
Those that are missing are rendered.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

REPEATS = {"start": 5, "folder": 3, "whole_import": 1, "next": 1, "frames500": 1, "frames2000": 1}
FOLDERS = {"b500": (500, (4000, 3000), 12), "b2000": (2000, (4000, 3000), 2)}
FOLDERS["big"] = (20, (640, 480), 24_000)


def render_inputs(inputs):
    from labelling_inputs import write_trays

    for name, (count, size, copies) in FOLDERS.items():
        if not (inputs / name).exists():
            write_trays(inputs / name, copies, count, size)


@contextlib.contextmanager
def screen():
    quiet = {"stderr": subprocess.DEVNULL}
    server = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-noreset"]
    with subprocess.Popen(server, stdout=subprocess.PIPE, text=True, **quiet) as xvfb:
        os.environ.update(DISPLAY=f":{xvfb.stdout.readline().strip()}", QT_QPA_PLATFORM="xcb")
        with subprocess.Popen("openbox", stdout=subprocess.DEVNULL, **quiet) as manager:
            time.sleep(0.5)
            try:
                yield
            finally:
                manager.kill()
                xvfb.terminate()


def run_phase(phase, inputs):
    driver = Path(__file__).with_name("labelling_driver.py")
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, driver, phase, inputs, repr(time.time())]
        return json.loads(subprocess.check_output(command, env=os.environ | {"TRAYLAB_HOME": home}))


def measure(phases, inputs):
    figures = {"peer": "traylab", "version": version("traylab")}
    for phase in phases:
        runs = [run_phase(phase, inputs) for _ in range(REPEATS[phase])]
        for key in runs[0]:
            values = [run[key] for run in runs]
            figures[key] = statistics.median(values) if len(values) > 1 else values[0]
            if key in ("start_ms", "open24k_ms", "freeze24k_ms"):
                figures[f"{key}_runs"] = values
        figures[f"load1_{phase}"] = round(os.getloadavg()[0], 1)
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("phases", nargs="*", default=list(REPEATS))
    parser.add_argument("--inputs", type=Path, default=Path(tempfile.gettempdir(), "traylab-trays"))
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    render_inputs(options.inputs)
    with screen():
        print(
            json.dumps(measure(options.phases, options.inputs), indent=None if options.json else 2)
        )
