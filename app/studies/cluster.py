"""Training a study's runs on a Ray cluster. Photos go there, and model files come back."""

import ipaddress
import logging
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self
from urllib.parse import urlsplit

from ..core.errors import TrayLabError
from ..core.files import read_bytes, write_bytes
from ..core.i18n import _
from ..runs.frozen import Frozen, RunFiles
from . import cluster_worker

ATTEMPTS = 4
_MOST_CORES_A_RUN = 8
_PARCEL_BYTES = 32 << 20
_POLL_SECONDS, _CONNECT_SECONDS = 0.2, 5
_joining = threading.Lock()


@contextmanager
def joined(address: str) -> Iterator["Cluster"]:
    """It only ever joins a cluster, and never starts one."""
    if not _joining.acquire(blocking=False):
        raise TrayLabError(_("Another study is using a cluster. Wait for it to end."))
    try:
        ray = _connect(address.strip())
        try:
            yield Cluster(ray)
        finally:
            ray.shutdown()
    finally:
        _joining.release()


def _connect(address: str) -> Any:
    host, port = _host_and_port(address)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if _is_loopback(host):
        # Or Ray would swap the address for one that faces the network, found by probing it.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    try:
        import ray
    except ImportError:
        reason = _("Using a cluster needs Ray. Install it with: pip install '.[cluster]'")
        raise TrayLabError(reason) from None
    try:
        # Left to itself, Ray tries an address where nothing listens for minutes.
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:  # Ray's errors share no narrower base
        ray.shutdown()
        reason = _("The Ray cluster at {address} could not be joined: {why}")
        raise TrayLabError(reason.format(address=address, why=error)) from error
    return ray


def _host_and_port(address: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"//{address}")
        if parts.scheme in ("", "ray") and parts.hostname and parts.port:
            return parts.hostname, parts.port
    raise TrayLabError(_("Give the cluster's address as HOST:PORT or ray://HOST:PORT."))


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def share_of_a_run(nodes: list[dict[str, float]]) -> tuple[dict[str, int], int]:
    """What each run asks for, given each node's resources, and how many fit at once."""
    if gpus := sum(int(node.get("GPU", 0)) for node in nodes):
        with_gpus = [node for node in nodes if node.get("GPU", 0) >= 1]
        cores = min(int(node.get("CPU", 0) // node["GPU"]) for node in with_gpus)
        return {"num_gpus": 1, "num_cpus": min(cores, _MOST_CORES_A_RUN)}, gpus
    counts = [int(node["CPU"]) for node in nodes if node.get("CPU", 0) >= 1]
    if not counts:
        raise TrayLabError(_("The Ray cluster has no workers. Start some, then resume the study."))
    cores = min(*counts, _MOST_CORES_A_RUN)
    return {"num_cpus": cores}, sum(count // cores for count in counts)


class Cluster:
    def __init__(self, ray: Any) -> None:
        self.ray = ray
        self._needs, self.places = share_of_a_run(self.nodes())
        self._sent: dict[frozenset[str], list[Any]] = {}
        self._sending = threading.Lock()

    def nodes(self) -> list[dict[str, float]]:
        return [node["Resources"] for node in self.ray.nodes() if node["Alive"]]

    def child(self, files: RunFiles) -> "RemoteChild":
        return RemoteChild(self, files)

    def submit(self, files: RunFiles, orders: dict[str, Any]) -> Any:
        share_of_a_run(self.nodes())  # Ray would wait for ever on a cluster that has emptied
        # Retries are ours, so that each one is noted in the run.
        task = self.ray.remote(max_retries=0, **self._needs)(cluster_worker.train)
        release = cluster_worker.release()
        return task.remote(release, files.frozen.read_bytes(), self._parcels(files), orders)

    def _parcels(self, files: RunFiles) -> list[Any]:
        """The run's photos by digest. Runs that share their photos share one upload."""
        paths = {photo.digest: photo.path for photo in Frozen.load(files.frozen).photos}
        with self._sending:
            if frozenset(paths) not in self._sent:
                parcels, parcel, size = [], dict[str, bytes](), 0
                for digest, path in paths.items():
                    with suppress(OSError, TrayLabError):  # the run reports it as missing
                        parcel[digest] = read_bytes(files.project_folder / path)
                        size += len(parcel[digest])
                    if size >= _PARCEL_BYTES:
                        parcels.append(self.ray.put(parcel))
                        parcel, size = {}, 0
                self._sent[frozenset(paths)] = [*parcels, self.ray.put(parcel)]
            return self._sent[frozenset(paths)]


class RemoteChild:
    """Stands in for a run's `Child`: when the worker is done, it passes on all that was said."""

    def __init__(self, cluster: Cluster, files: RunFiles) -> None:
        self._cluster, self._files = cluster, files
        self._orders: dict[str, Any] = {}
        self._task: Any = None
        self._attempts = 0
        self._said: list[dict[str, Any]] = []

    def send(self, kind: str, **values: Any) -> None:
        if kind == "orders":
            self._orders = values

    def receive(self) -> dict[str, Any] | None:
        if not self._said:
            self._listen()
        message = self._said.pop(0) if self._said else None
        if message and message["kind"] == "error":
            raise TrayLabError(message["reason"], self._files.log if message["logged"] else None)
        if message and message["kind"] == "problem":
            message["file"] = str(self._files.project_folder / message["file"])
        return message

    def _listen(self) -> None:
        ray = self._cluster.ray
        try:
            if self._task is None:
                self._attempts += 1
                self._task = self._cluster.submit(self._files, self._orders)
            if not ray.wait([self._task], timeout=_POLL_SECONDS)[0]:
                return
            task, self._task = self._task, None
            self._said, made = ray.get(task)
        except (ray.exceptions.RayError, ConnectionError) as error:
            self._task = None
            if isinstance(error, ray.exceptions.RayTaskError) or self._attempts >= ATTEMPTS:
                reason = _(
                    "The cluster could not train this run. Every worker needs this version of "
                    "TrayLab. Ray says: {why}"
                )
                raise TrayLabError(
                    reason.format(why=str(error).strip().splitlines()[-1])
                ) from error
            self._said = [{"kind": "notice", "text": _("A worker died, so the run began again.")}]
            return
        for name in cluster_worker.RETURNED:
            if name in made:
                write_bytes(getattr(self._files, name), made[name])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._task is not None:
            self._cluster.ray.cancel(self._task)
