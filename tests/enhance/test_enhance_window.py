import threading

import numpy as np
import pytest
from driving import LEFT, PLAIN, Person
from making import add_photo, noise_photo
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from traylab.imaging.enhance import apply_preset
from traylab.imaging.photos import read_photo, write_photo
from traylab.imaging.preset import PAPER, Preset
from traylab.imaging.render import render_tray
from traylab.project.presets import presets, working_preset
from traylab.sources.simulated_camera import SimulatedCamera
from traylab.views.enhance.folder_dialog import FolderDialog
from traylab.views.enhance.noise_dialog import NoiseDialog
from traylab.views.enhance.preset_bar import NameDialog
from traylab.workers.pump import Pump


@pytest.fixture
def person(qtbot, window):
    return Person(qtbot, window)


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)


@pytest.fixture
def bench(window, project, tmp_path, person):
    """The Enhance workspace, showing a photo that is large enough to need drafts."""
    tray, path = render_tray(1, size=(800, 600), count=12), tmp_path / "photos" / "tray.png"
    write_photo(path, tray.rgb)
    window.bench.show_photo(add_photo(project, path, tray.pieces))
    person.press("Ctrl+3")
    return window.desk.workspace


@pytest.fixture
def panel(window, monkeypatch):
    monkeypatch.setattr("traylab.views.camera.panel.list_cameras", lambda _: [SimulatedCamera()])
    window.desk.source.setCurrentIndex(1)
    return window.desk.source.camera


def shows(bench, exact):
    answer = bench.compare.view.answer
    return answer and answer.request.preset == bench.preset and answer.rendering.exact == exact


def test_dragging_shows_drafts_and_release_the_exact_picture(bench, project, person, until):
    setting = bench.controls.settings["contrast_gain"]
    slider = setting.sliders[0]
    QTest.mousePress(slider, LEFT, PLAIN, slider.handle_at(slider.value()).center())
    QTest.mouseMove(slider, slider.handle_at(700).center())
    low, high = bench.preset.contrast_gain
    assert low == high == pytest.approx(7, abs=0.1) == setting.boxes[1].value()
    until(lambda: shows(bench, exact=False))
    QTest.mouseRelease(slider, LEFT, PLAIN, slider.handle_at(700).center())
    until(lambda: shows(bench, exact=True))
    expected = apply_preset(read_photo(bench.bench.photo.path), bench.preset)
    assert np.array_equal(bench.compare.view.answer.rendering.picture, expected)
    assert working_preset(project) == bench.preset
    person.click_on(setting.reset)
    assert bench.preset == PAPER


def test_a_stage_that_is_switched_off_greys_its_slider(bench, person):
    person.click_on(bench.controls.more)
    person.click_on(bench.controls.switches["use_lut"], QPoint(8, 10))
    assert bench.preset == Preset(use_lut=False)
    assert not bench.controls.settings["saturation"].isEnabled()


def test_the_wipe_shows_before_left_and_after_right(bench, person, until):
    bench.set_preset(Preset(saturation=(-1, -1)))
    until(lambda: shows(bench, exact=True))
    view = bench.compare.view

    def coloured():
        image = view.grab().toImage()
        pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)
        return np.flatnonzero((np.ptp(pixels[40:, :, :3], axis=2) > 30).any(axis=0))

    assert 0 < coloured().max() <= view.width() // 2
    QTest.mousePress(view, LEFT, PLAIN, QPoint(view.width() - 1, 50))
    QTest.mouseRelease(view, LEFT, PLAIN, QPoint(view.width() - 1, 50))
    assert coloured().max() > view.width() // 2
    bench.layout_choice.setCurrentIndex(1)
    person.press("Ctrl+0")
    assert (bench.compare.left.scale, bench.compare.left.origin) == (1, view.origin)


def test_paging_never_shows_another_photos_result(bench, project, tmp_path, until):
    paths = [noise_photo(tmp_path / f"{n}.png", n, (300 + n, 200)) for n in range(4)]
    seen = []
    bench.worker.answered.connect(lambda a: seen.append((a.before.width, bench.bench.photo.width)))
    for path in paths:
        bench.bench.show_photo(add_photo(project, path))
        QTest.qWait(20)
    until(lambda: shows(bench, exact=True))
    assert all(shown == current for shown, current in seen) and seen[-1] == (303, 303)
    paths[0].write_bytes(b"")
    bench.bench.show_photo(2)
    until(lambda: "empty" in bench.compare.view.advice)


def test_a_typed_value_is_named_stored_and_used_on_a_folder(bench, project, person, tmp_path):
    box = bench.controls.settings["saturation"].boxes[1]
    box.selectAll()
    QTest.keyClicks(box, "55")
    QTest.keyClick(box, Qt.Key.Key_Return)
    person.click_on(bench.presets.save_button)
    dialog = person.window.findChild(NameDialog)
    QTest.keyClicks(dialog.name, "Warm")
    person.click_on(dialog.accept_button)
    assert presets(project)["Warm"] == Preset(saturation=(-0.1, 0.55))
    assert bench.presets.names.currentText() == "Warm"
    bench.enhance_folder()
    person.click_on(person.window.findChild(FolderDialog).accept_button)
    expected = apply_preset(read_photo(tmp_path / "photos" / "tray.png"), bench.preset)
    assert np.array_equal(read_photo(tmp_path / "photos-enhanced" / "tray.png"), expected)


def test_a_loaded_file_never_replaces_other_settings_of_its_name(bench, project, tmp_path):
    for gain in (1, 2, 2):
        Preset("Ours", wavelet_gain=gain).save(tmp_path / "p.json")
        assert bench.take_files([tmp_path / "p.json"])
    gains = {name: preset.wavelet_gain for name, preset in presets(project).items()}
    assert gains == {"Paper": 0.5, "Ours": 1, "Ours 2": 2} and bench.preset.name == "Ours 2"


def test_the_noise_comparison_names_its_scores_and_hands_over_a_filter(bench, person):
    bench.compare_noise_filters()
    person.settle()
    dialog = bench.findChild(NoiseDialog)
    assert all("dB, SSIM" in dialog.captions[name].text() for name in (None, "median"))
    dialog.chosen.emit("median", 5)
    assert (bench.preset.denoise, bench.controls.denoise_size.currentText()) == ("median", "5×5")


def test_does_it_help_says_what_is_missing(bench, person):
    person.click_on(bench.trial.check_button)
    assert "Label more trays" in bench.trial.details.text() and bench.trial.idle


def test_slow_work_drops_requests_and_never_queues_them(window, until):
    pump, started, gate, done = Pump(window.bench.jobs), [], threading.Event(), []
    for number in range(50):
        pump.submit(lambda n=number: (started.append(n), gate.wait(), n)[-1], done.append)
    gate.set()
    until(lambda: 49 in done)
    assert started == done == [0, 49]


def test_a_key_captures_from_any_tab_and_overlays_follow(window, project, panel, person, until):
    person.settle()
    QTest.mouseClick(panel.start_button, LEFT)
    until(lambda: panel.monitor.large.isVisible() and panel.monitor.sharpness.share)
    panel.monitor.overlay.setCurrentIndex(2)
    until(lambda: len(panel.monitor.large.overlay.pieces) > 20)
    assert panel.monitor.large.tag == f"{len(panel.monitor.large.overlay.pieces)} pieces"
    panel.settings.editors["resolution"].textActivated.emit("640x480")
    until(lambda: panel.monitor.large.picture.width == 640)
    window.desk.source.setCurrentIndex(0)
    window.bench.go_to("label")
    arrived = []
    window.bench.photo_arrived.connect(arrived.append)
    QTest.keyClick(window, Qt.Key.Key_F9)
    until(lambda: arrived)
    assert [photo.path for photo in project.photos()] == arrived == [window.bench.photo.path]


def test_enhance_previews_the_live_camera_and_the_timer_captures(window, project, panel, until):
    window.bench.go_to("enhance")
    bench = window.desk.workspace
    panel.start(SimulatedCamera())
    until(lambda: shows(bench, exact=False))
    panel.seconds.setValue(0.2)
    panel.on_timer.click()
    until(lambda: len(project.photos()) >= 2)
    panel.start_button.click()
    until(lambda: not panel.on_timer.isChecked())
    assert "Start a camera" in bench.compare.view.advice


def test_a_watched_folders_photos_are_announced(
    window, project, panel, qtbot, until, tmp_path, monkeypatch
):
    (tmp_path / "phone").mkdir()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "phone"))
    arrived = []
    window.bench.photo_arrived.connect(arrived.append)
    with qtbot.waitSignal(window.bench.notified, timeout=60_000):
        panel.watch_button.click()
    noise_photo(tmp_path / "phone" / "IMG_1.jpg")
    until(lambda: arrived)
    assert arrived == [project.folder / "captures" / "IMG_1.jpg"]
    panel.watch_button.click()
    until(lambda: not window.bench.jobs.running)
