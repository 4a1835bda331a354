import subprocess
import sys
from pathlib import Path


def test_one_person_does_the_whole_job_in_a_window_that_never_loads_torch():
    script = Path(__file__).with_name("whole_job.py")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", script]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
