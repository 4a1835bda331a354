"""The collector changes how the whole interpreter collects, so each test has its own process."""

import subprocess
import sys

STARTED = """
import gc, threading, weakref
from PySide6.QtTest import QTest
from traylab.views.application import start

window = start(None)

def idle():
    QTest.qWait(70)
"""

BUILDING_TUPLES = """
def build():
    try:
        while not done.is_set():
            tuple(number for number in range(30))  # is resized, which needs the only reference
    except SystemError as error:
        print(error)

done = threading.Event()
(worker := threading.Thread(target=build)).start()
for _ in range(15):
    records = [[] for _ in range(30_000)]
    idle()
    del records
done.set()
worker.join()
print("done")
"""

CYCLE_ON_A_WORKER = """
class Knot:
    pass

def tie():
    knot = Knot()
    knot.itself = knot
    weakref.finalize(knot, lambda: print(threading.current_thread().name))
    del knot
    records.extend([] for _ in range(30_000))

records = []
(worker := threading.Thread(target=tie)).start()
worker.join()
idle()
"""

PILE_OF_RECORDS = """
records = [[] for _ in range(100_000)]
idle()
print(any(walked is records for walked in gc.get_objects()))
"""


def printed_by(script):
    code = f"{STARTED}{script}window.close()"
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=120)
    assert ended.returncode == 0, ended.stderr.decode()
    return ended.stdout.decode().strip()


def test_collecting_leaves_alone_what_a_worker_is_building():
    assert printed_by(BUILDING_TUPLES) == "done"


def test_a_workers_cycle_dies_on_the_windows_thread():
    assert printed_by(CYCLE_ON_A_WORKER) == "MainThread"


def test_a_pile_of_records_is_not_walked_again():
    assert printed_by(PILE_OF_RECORDS) == "False"
