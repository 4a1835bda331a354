import os
import threading
import time
from collections import deque
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from making import noise_photo

from traylab.core.errors import TrayLabError
from traylab.imaging.photos import read_photo
from traylab.imaging.render import render_tray
from traylab.inference.finder import find
from traylab.project import captures
from traylab.project.splits import groups
from traylab.sources import watched
from traylab.sources.camera import Camera, Control
from traylab.sources.cameras import list_cameras
from traylab.sources.opencv_camera import UsbCamera
from traylab.sources.rest import RestWatcher
from traylab.sources.stream import Patience, State, Stream

QUICK = Patience(frozen=0.3, retry=0.02)


@pytest.fixture(autouse=True)
def no_real_cameras(monkeypatch):
    monkeypatch.delenv("GENICAM_GENTL64_PATH", raising=False)
    monkeypatch.setattr(cv2.videoio_registry, "enumerateDevices", lambda api: [], raising=False)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


class Rigged(Camera):
    """Its driver's buffers are always full, as with a camera that outruns the computer."""

    address = "rigged"
    buffered = 4
    has_sensor_noise = True

    def __init__(self):
        self.rig = SimpleNamespace(
            tray=1, plugged=True, repeating=False, exposure=0, opened=0, closed=0,
            may_open=threading.Event(), may_read=threading.Event(),
        )  # fmt: skip
        self.rig.may_open.set()
        self.rig.may_read.set()

    def open(self):
        self.rig.may_open.wait()
        if not self.rig.plugged:
            raise TrayLabError("No device.")
        self.rig.opened += 1
        self.rig.exposure = 0
        self.held = deque([self.rig.tray] * self.buffered)

    def read(self):
        self.rig.may_read.wait()
        self.held.append(self.rig.tray)
        time.sleep(0.005)
        if not self.rig.plugged:
            raise TrayLabError("Unplugged.")
        rgb = np.random.default_rng(0 if self.rig.repeating else None).integers(0, 99, (8, 8, 3))
        rgb[0, 0, 0] = self.held.popleft()
        return rgb.astype(np.uint8)

    def close(self):
        self.rig.closed += 1

    def controls(self):
        return [Control("exposure", self.rig.exposure)]

    def adjust(self, key, value):
        self.rig.exposure = min(value, 100)


@pytest.fixture
def rigged():
    camera = Rigged()
    stream = Stream(camera, {"exposure": 250}, QUICK)
    wait_for(lambda: stream.state is State.LIVE)
    yield stream, camera.rig
    camera.rig.may_read.set()
    stream.close(10)
    wait_for(lambda: camera.rig.closed == camera.rig.opened)


@pytest.fixture(scope="module")
def trays():
    return [render_tray(seed, size=(480, 360), count=10).rgb for seed in (1, 2)]


def write_video(path, frames, rate):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), rate, (480, 360))
    for rgb in frames:
        writer.write(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
    writer.release()
    return path


def looks_like(path, rgb):
    return np.abs(read_photo(path).astype(int) - rgb).mean() < 3


def test_a_capture_is_newer_than_the_click():
    camera = Rigged()
    with closing(Stream(camera, patience=Patience(frozen=60))) as stream:
        wait_for(lambda: stream.state is State.LIVE)
        for tray in range(2, 12):
            camera.rig.tray = tray
            assert stream.fresh_frame().rgb[0, 0, 0] == tray


def test_an_unplugged_camera_blocks_capture_and_comes_back_with_its_settings(rigged):
    stream, rig = rigged
    rig.plugged = False
    wait_for(lambda: stream.fault == "No device.")
    with pytest.raises(TrayLabError, match=r"Nothing was captured\. No device.*reconnect"):
        stream.fresh_frame()
    rig.plugged = True
    wait_for(lambda: stream.state is State.LIVE)
    assert rig.opened >= 2 and stream.controls == [Control("exposure", 100)]


@pytest.mark.parametrize("fault", ["hangs", "repeats"])
def test_a_frozen_camera_blocks_capture_and_is_reopened(rigged, fault):
    stream, rig = rigged
    opened = rig.opened
    rig.repeating = fault == "repeats"
    if fault == "hangs":
        rig.may_read.clear()
    with pytest.raises(TrayLabError, match="frozen"):
        stream.fresh_frame()
    wait_for(lambda: rig.opened > opened)
    rig.repeating = False
    rig.may_read.set()
    wait_for(lambda: stream.state is State.LIVE)


def test_the_window_goes_on_while_a_camera_is_slow_to_open(window, qtbot, project):
    camera = Rigged()
    camera.rig.may_open.clear()
    window.desk.source.setCurrentIndex(1)
    panel, warnings = window.desk.source.camera, []
    window.bench.warned.connect(lambda text, details: warnings.append(text))
    panel.start(camera)
    window.bench.capture_requested.emit()
    assert "Waiting for the camera" in warnings[0] and not panel.capture_button.isEnabled()
    camera.rig.may_open.set()
    qtbot.waitUntil(lambda: panel.monitor.large.picture is not None, timeout=60_000)
    camera.rig.plugged = False
    qtbot.waitUntil(lambda: "reconnect" in panel.monitor.large.alarm, timeout=60_000)
    assert not panel.capture_button.isEnabled() and not project.photos()
    camera.rig.plugged = True
    qtbot.waitUntil(panel.capture_button.isEnabled, timeout=60_000)


def test_a_usb_camera_shows_the_values_in_force_and_is_followed_by_name(monkeypatch):
    values = {cv2.CAP_PROP_FRAME_WIDTH: 640, cv2.CAP_PROP_FRAME_HEIGHT: 480}
    values[cv2.CAP_PROP_EXPOSURE] = 50
    opened = []

    def device(index, backend):
        opened.append(index)
        return SimpleNamespace(
            isOpened=lambda: True,
            get=lambda key: values.get(key, -1),
            set=lambda key, value: key in values and values.update({key: min(value, 800)}),
        )

    attached = [SimpleNamespace(cam_idx=0, cam_name="Rig")]
    monkeypatch.setattr(cv2.videoio_registry, "enumerateDevices", lambda api: attached)
    monkeypatch.setattr(cv2, "VideoCapture", device)
    camera = list_cameras([])[0]
    assert isinstance(camera, UsbCamera) and camera.name == "Rig"
    attached[:] = [
        SimpleNamespace(cam_idx=n, cam_name=name) for n, name in enumerate(("Lid", "Rig"))
    ]
    camera.open()
    camera.adjust("resolution", "1280×720")
    camera.adjust("exposure", 5000)
    assert opened == [1]
    assert {c.key: c.value for c in camera.controls()} == {"resolution": "800x720", "exposure": 800}


def test_a_video_gives_one_capture_for_each_tray_at_rest(cli, project, tmp_path, trays):
    first, second = trays
    table = np.full_like(first, 215)
    sliding = [np.roll(second, 40 * step, axis=1) for step in range(8, 0, -1)]
    find(first)  # or the video would play on while the finder loads
    frames = [first] * 60 + [table] * 25 + sliding + [second] * 60
    video = write_video(tmp_path / "belt.avi", frames, 20)
    taken = cli("capture", project.folder, "--camera", video, "--at-rest")["photos"]
    assert [photo.path for photo in project.photos()] == [Path(one["path"]) for one in taken]
    assert len(taken) == 2 and all(map(looks_like, (one["path"] for one in taken), trays))


def test_a_hand_passing_or_a_flickering_lamp_is_no_new_tray(trays):
    first, second = trays
    hand = cv2.circle(first.copy(), (200, 200), 90, (200, 150, 130), -1)
    dimmer = (first * 0.85).astype(np.uint8)
    frames = [first, dimmer] * 10 + [hand] * 3 + [first] * 20 + [second] * 20
    watcher, arrivals = RestWatcher(), []
    for number, rgb in enumerate(frames):
        if watcher.arrived(rgb, number / 8):
            watcher.captured(rgb)
            arrivals.append(number)
    assert arrivals == [6, 49]


def test_timed_captures_form_one_group(cli, project):
    settings = "--set", "resolution=640x480", "--set", "focus=5"
    taken = cli(
        "capture", project.folder, "--camera", "simulated", *settings, "--every", 0.2, "--count", 3
    )
    assert [(photo.width, photo.height) for photo in project.photos()] == [(640, 480)] * 3
    assert len(set(groups(project).values())) == 1
    assert all(photo["sharpness"] < 0.4 for photo in taken["photos"])


def test_what_is_no_camera_is_named_and_creates_no_project(cli, tmp_path):
    (tmp_path / "notes.mp4").write_text("no video")
    for options, cause in (
        ((), "No camera was found"),
        (("--camera", "Rig"), "no camera or video"),
        (("--camera", tmp_path / "notes.mp4"), "not a video"),
        (("--camera", "simulated", "--set", "zoom=2"), "no setting “zoom”"),
        (("--camera", "simulated", "--set", "resolution=big"), "width x height"),
        (("--watch", tmp_path / "absent"), "no such folder"),
    ):
        assert cause in cli("capture", tmp_path / "new", *options, status=1)["error"]
    assert not (tmp_path / "new").exists()


def test_genicam_frames_come_from_the_simulated_producer(cli, project):
    genicam = pytest.importorskip("genicam", reason="the genicam extra is not installed")
    producer = "--producer", Path(genicam.__file__).with_name("viky.cti")
    *cameras, _simulated = cli("capture", "--list", *producer)["cameras"]
    assert cameras and all("Viky" in camera["name"] for camera in cameras)
    for size, pixels in (("320x200", "RGBa8"), ("5000x240", "Mono8")):
        settings = "--set", f"resolution={size}", "--set", f"pixel_format={pixels}"
        cli("capture", project.folder, *producer, "--camera", cameras[0]["address"], *settings)
    assert [(photo.width, photo.height) for photo in project.photos()] == [(320, 200), (800, 240)]


@pytest.mark.parametrize("pattern", ["RGGB", "GRBG", "GBRG", "BGGR"])
def test_bayer_patterns_keep_red_red(pattern):
    from traylab.sources.genicam_camera import to_rgb

    levels = {"R": 200, "G": 100, "B": 30}
    mosaic = np.tile(np.reshape([levels[c] << 4 for c in pattern], (2, 2)), (4, 4)).astype("u2")
    assert to_rgb(mosaic[..., None], f"Bayer{pattern[:2]}12")[4, 4].tolist() == [200, 100, 30]


class Dropbox:
    def __init__(self, folder):
        folder.mkdir()
        noise_photo(folder / "old.jpg")
        self.watched, self.now, self.problems = watched.WatchedFolder(folder), 0, []

    def after(self, seconds):
        taken = list(self.watched.arrivals(self.problems, self.now))
        self.now += seconds
        return [p.data for p in (*taken, *self.watched.arrivals(self.problems, self.now))]


@pytest.mark.parametrize("name", ["八角.JPG", "a.png", "a.bmp", "a.tif", "a.webp"])
def test_a_file_still_being_copied_is_taken_once_it_is_whole(tmp_path, name):
    data, box = noise_photo(tmp_path / name).read_bytes(), Dropbox(tmp_path / "in")
    for length in (0, 20, len(data) // 2, len(data) - 500):
        (tmp_path / "in" / name).write_bytes(data[:length])
        assert box.after(5) == []
    (tmp_path / "in" / name).write_bytes(data)
    assert box.after(5) == [data]
    os.utime(tmp_path / "in" / name, (1, 1))
    assert box.after(5) == [] and not box.problems


def test_a_copy_that_stalls_in_reserved_space_is_reported_once_and_still_taken(tmp_path):
    data, box = noise_photo(tmp_path / "a.jpg", 1).read_bytes(), Dropbox(tmp_path / "in")
    (tmp_path / "in" / "a.jpg").write_bytes(data[:5000].ljust(len(data), b"\0"))
    assert box.after(100) == box.after(100) == []
    assert [problem.file.name for problem in box.problems] == ["a.jpg"]
    (tmp_path / "in" / "a.jpg").write_bytes(data)
    os.utime(tmp_path / "in" / "a.jpg", (1, 1))
    assert box.after(5) == [data]


def test_a_name_that_is_used_again_gives_a_second_photo(project, tmp_path, monkeypatch):
    monkeypatch.setattr(watched, "SETTLE_SECONDS", 0)
    arrivals = captures.watched_photos(project, captures.watch(project, tmp_path), lambda: False)
    for seed in (1, 2):
        noise_photo(tmp_path / "scan.jpg", seed)
        next(arrivals)
    assert [photo.path.name for photo in project.photos()] == ["scan.jpg", "scan-2.jpg"]
    assert len({photo.digest for photo in project.photos()}) == 2
