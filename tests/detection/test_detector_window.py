import shutil

from discs import add_tray, disc_tray

from traylab.core.pieces import Piece
from traylab.core.progress import silent
from traylab.project import runs as records
from traylab.project.runs import RunState
from traylab.runs import detection
from traylab.runs.frozen import Frozen
from traylab.runs.manage import queue_run
from traylab.runs.settings import RunSettings
from traylab.views.train.details import RunDetails


def test_train_shows_curves_and_each_kind_of_mistake(trained, window, project, qtbot, cli):
    rgb, pieces = disc_tray(30, count=6)
    _unboxed, renamed, *rest = pieces
    other = "red" if renamed.class_name == "green" else "green"
    labels = [*rest, Piece(renamed.box, other, confirmed=True)]
    labels.append(Piece((290.0, 240.0, 310.0, 255.0), "red", confirmed=True))
    add_tray(
        project, "learnt", *disc_tray(0, count=1, colours={"red": (170, 50, 40)}), split="train"
    )
    add_tray(project, "learnt-too", *disc_tray(1), split="train")
    add_tray(project, "tested", rgb, labels, split="test")
    # The run is finished with the model that is trained already.
    claim = queue_run(project, RunSettings("imp-yolov8"))
    shutil.copyfile(trained[1].model, claim.files.draft)
    frozen = Frozen.load(claim.files.frozen)
    scores, _problems = detection.finish(project, claim.files, frozen, {}, silent)
    records.update_run(project, claim.run_id, state=RunState.DONE, scores=scores)
    claim.release()

    listed = cli("runs", project.folder, claim.run_id, "--mistakes")["mistakes"]
    assert sorted(made["kind"] for made in listed) == ["false", "misnamed", "missed"]
    window.bench.go_to("train")
    details = window.desk.workspace.findChild(RunDetails)
    qtbot.waitUntil(lambda: details.tabs.count() == 4)
    table, curves, mistakes = (details.tabs.widget(n) for n in (1, 2, 3))
    for pane in (table, curves, mistakes):
        details.tabs.setCurrentWidget(pane)
    assert table.table.rowCount() == 3
    assert len(curves.plot.lines) == 2
    qtbot.waitUntil(lambda: len(mistakes.gallery.tiles) == 3, timeout=30_000)
    mistakes.gallery.opened.emit(1)
    assert window.bench.photo.path.stem == "tested"
