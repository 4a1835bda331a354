"""Pretrained weights, asked of servers on the loopback address that these tests start."""

import hashlib
import io
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import huggingface_hub.constants as hub_settings
import pytest
import safetensors.torch
import torch
import torchvision

from traylab.core.errors import TrayLabError
from traylab.runs.catalogue import entry_named
from traylab.runs.settings import HUB
from traylab.training import weights

TENSORS = {"layer.weight": torch.arange(6.0)}
ON_THE_HUB, IN_TORCHVISION = entry_named("resnet18"), entry_named("alexnet")


def files():
    buffer = io.BytesIO()
    torch.save(TENSORS, buffer)
    return {".safetensors": safetensors.torch.save(TENSORS), ".pth": buffer.getvalue()}


FILES = files()


@pytest.fixture
def download(tmp_path, monkeypatch):
    """Fetches a network's weights from a port on this computer, through an empty cache."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setattr(weights, "PATIENCE_SECONDS", 0.5)

    def fetch(entry, port):
        address = f"http://127.0.0.1:{port}"
        # The first two are what the library makes of HF_ENDPOINT when it is imported.
        settings = {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        }
        for name, value in settings.items():
            monkeypatch.setattr(hub_settings, name, value)
        digest = hashlib.sha256(FILES[".pth"]).hexdigest()[:8]
        published = torchvision.models.AlexNet_Weights.DEFAULT.value
        monkeypatch.setattr(published, "url", f"{address}/alexnet-{digest}.pth")
        return weights.pretrained_weights(HUB, entry)

    return fetch


@contextmanager
def dead_server(listening):
    """One that is listening takes connections and never answers; the other refuses them."""
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listening:
            server.listen()
        yield server


class Mirror(BaseHTTPRequestHandler):
    def do_HEAD(self):
        data = next(data for suffix, data in FILES.items() if self.path.endswith(suffix))
        self.send_response(200)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(data).hexdigest())
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        return data

    def do_GET(self):
        self.wfile.write(self.do_HEAD())


@contextmanager
def mirror():
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
            thread.join()


@pytest.mark.parametrize("listening", [False, True], ids=["refusing", "silent"])
@pytest.mark.parametrize("entry", [ON_THE_HUB, IN_TORCHVISION], ids=lambda entry: entry.name)
def test_a_server_out_of_reach_is_tried_once_and_the_ways_round_are_named(
    download, entry, listening
):
    with dead_server(listening) as server:
        port = server.getsockname()[1]
        with pytest.raises(TrayLabError) as failure:
            download(entry, port)
        if listening:
            server.setblocking(False)
            server.accept()[0].close()
            with pytest.raises(BlockingIOError):
                server.accept()
    reason = failure.value.reason
    assert f"127.0.0.1:{port}/" in reason and "--weights" in reason
    assert ("HF_ENDPOINT" in reason) == (entry is ON_THE_HUB)


@pytest.mark.parametrize("entry", [ON_THE_HUB, IN_TORCHVISION], ids=lambda entry: entry.name)
def test_weights_from_a_mirror_are_kept_for_when_it_is_out_of_reach(download, entry):
    with mirror() as port:
        first = download(entry, port)
    with dead_server(listening=True) as server:
        again = download(entry, server.getsockname()[1])
    for found in (first, again):
        assert torch.equal(found["layer.weight"], TENSORS["layer.weight"])


def test_the_file_that_the_message_names_is_found_in_a_folder(tmp_path):
    (tmp_path / weights.HUB_FILE).write_bytes(FILES[".safetensors"])
    assert weights.pretrained_weights(str(tmp_path), ON_THE_HUB).keys() == TENSORS.keys()
