import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import pytest

from traylab.project.runs import stored_runs

STUDY = (
    "repeats",
    "--model",
    "shufflenet_v2_x0_5",
    "--repeats",
    "2",
    "--epochs",
    "1",
    "--size",
    "32",
)
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
needs_ray = pytest.mark.skipif(not find_spec("ray"), reason="needs the cluster extra")


@pytest.fixture
def cluster():
    # Ray's socket paths must be short, which pytest's folders are not.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        environment = os.environ | dict.fromkeys(
            ("HOME", "USERPROFILE", "TMPDIR", "RAY_TMPDIR"), home
        )
        environment |= {
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this keeps it to loopback
            "RAY_AUTH_MODE": "disabled",
            "OMP_NUM_THREADS": "1",
        }
        script = Path(__file__).with_name("loopback_cluster.py")
        with subprocess.Popen([sys.executable, script], env=environment, **PIPES) as process:
            address = next(line for line in process.stdout if line.startswith("address")).split()[1]
            assert address.startswith("127.0.0.1:")
            yield process, address, environment


@needs_ray
def test_two_workers_give_the_same_rows_though_one_is_killed(trays, cli, cluster):
    process, address, environment = cluster
    command = [sys.executable, "-c", "from traylab.cli.main import main; main()", "study"]
    arguments = [trays.folder, *STUDY, "--ray", address, "--json"]
    with subprocess.Popen([*command, *arguments], env=environment, **PIPES) as study:
        while len(list(Path(environment["TMPDIR"]).glob("traylab-*/models/*/log.txt"))) < 2:
            assert study.poll() is None, "both workers should have begun to train"
            time.sleep(0.05)
        print(file=process.stdin, flush=True)
        spread = json.loads(study.communicate()[0])
    assert study.returncode == 0, spread["problems"]
    assert any("worker died" in notice for run in stored_runs(trays) for notice in run.notices)
    alone = cli("study", trays.folder, *STUDY)
    for there, here in zip(spread["rows"], alone["rows"], strict=True):
        assert there | {"run": 0} == here | {"run": 0}
    weights = [
        (trays.folder / f"models/run-{n}/weights.safetensors").read_bytes() for n in (1, 2, 3, 4)
    ]
    assert set(weights[:2]) == set(weights[2:]) and weights[0] != weights[1]


def test_a_wrong_address_is_refused_in_plain_words(trays, cli, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    study = "study", trays.folder, "kfold", "--model", "instant", "--ray"
    assert "HOST:PORT" in cli(*study, "local", status=1)["error"]
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        error = cli(*study, f"127.0.0.1:{unused.getsockname()[1]}", status=1)["error"]
    assert ("could not be joined" if find_spec("ray") else "needs Ray") in error
