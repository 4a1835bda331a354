import shutil

import numpy as np
from beads import BY_SIZE, UNLABELLED, add_beads, names
from hypothesis import given
from hypothesis import strategies as st
from making import add_photo, labelled
from PySide6.QtCore import QRect, QSize

from traylab.project import class_edits, photo_edits, piece_edits
from traylab.project.review import settle
from traylab.project.review_index import PieceIndex
from traylab.views.widgets.grid_layout import GridLayout


def listed(cli, project, *options):
    return cli("review", project.folder, *options)["pieces"]


def test_a_wrong_label_is_a_likely_mistake_until_someone_upholds_it(project, cli):
    for seed in range(4):
        photo_id, _pieces = add_beads(project, seed)
    wrong = next(piece for piece in project.pieces(photo_id) if piece.class_name == "good")
    piece_edits.classify_pieces(project, [wrong.id], "bad")
    (mistake,) = listed(cli, project, "--show", "mistakes")
    assert (mistake["id"], mistake["likely"]) == (wrong.id, "good")
    assert listed(cli, project, "--class", "bad")[0]["id"] == wrong.id
    cli("review", project.folder, "--piece", wrong.id, "--accept")
    assert listed(cli, project, "--show", "mistakes") == []


def test_clusters_class_a_project_that_has_no_labels(project, cli):
    photo_id, truth = add_beads(project, 0, UNLABELLED, names=["good"] * 14 + ["bad"] * 6)
    cli("review", project.folder, "--clusters", 2, "--cluster", 1, "--set-class", "good")
    after = project.pieces(photo_id)
    assert names(after) == [name if name == "good" else None for name in names(truth)]
    assert len(listed(cli, project, "--show", "bulk")) == 14


def test_pieces_sort_by_size_and_by_likeness(project, cli):
    _photo_id, truth = add_beads(project, 0, UNLABELLED, kinds=BY_SIZE)
    boxes = np.array([piece["box"] for piece in listed(cli, project, "--sort", "largest")])
    assert (np.diff((boxes[:, 2:] - boxes[:, :2]).max(axis=1)) <= 0).all()
    alike = [piece["id"] for piece in listed(cli, project, "--like", 7, "--limit", 4)]
    assert alike[0] == 7
    assert {truth[id - 1].class_name for id in alike} == {truth[6].class_name}


def test_only_pieces_that_were_seen_count_as_reviewed(project):
    photo_id, _truth = add_beads(project, 0, {"confirmed": False}, names=["good"] * 3)
    checked, seen, unseen = (piece.id for piece in project.pieces(photo_id))
    piece_edits.classify_pieces(project, [checked], "good")
    before = project.pieces(photo_id)
    assert settle(project, [checked, seen, unseen], [seen], "good") == 3
    assert [(p.confirmed, p.bulk) for p in project.pieces(photo_id)] == [(1, 0), (1, 0), (1, 1)]
    project.undo()
    assert project.pieces(photo_id) == before


def test_a_doubtful_photo_is_cleared_once_all_its_pieces_are_checked(project, cli):
    photo_id, _truth = add_beads(project, 0, photo={"doubtful": True}, names=["good"] * 2)
    ids = [piece["id"] for piece in listed(cli, project, "--show", "doubtful")]
    settle(project, ids[:1], ids[:1])
    assert project.photo(photo_id).doubtful
    settle(project, ids, ids)
    assert not project.photo(photo_id).doubtful


def test_health_names_each_fault(project, cli):
    first, second = (project.photo(add_beads(project, seed)[0]) for seed in range(2))
    copy = project.folder / "copy.png"
    shutil.copy(first.path, copy)
    add_photo(project, copy, [labelled((9, 9, 40, 40))] * 2 + [labelled((1, 1, 3, 3))])
    class_edits.add_class(project, "rare")
    second.path.unlink()
    health = cli("review", project.folder, "--health")
    assert health["confirmed"] == {"good": 23, "bad": 20, "rare": 0}
    assert sum(health["size_counts"]) == 43
    assert {(found["kind"], found["path"]) for found in health["findings"]} == {
        ("missing", str(second.path)),
        ("few", None),
        *((kind, str(copy)) for kind in ("duplicate", "doubled", "tiny")),
    }


def test_an_empty_project_and_wrong_calls_get_plain_answers(project, cli):
    for show in ("all", "clusters", "mistakes"):
        assert listed(cli, project, "--show", show) == []
    assert cli("review", project.folder, "--health")["size_counts"] == [0] * 24
    assert "no piece 5" in cli("review", project.folder, "--like", 5, status=1)["error"]
    cli("review", project.folder, "--delete", status=2)
    cli("review", project.folder, "--set-class", "good", status=2)


def test_a_refreshed_index_equals_a_fresh_one(project):
    first, second, _third = (add_beads(project, seed)[0] for seed in range(3))
    index = PieceIndex.load(project)
    piece_edits.draw_piece(project, first, (1, 2, 30, 40), "new")
    piece_edits.delete_pieces(project, [3])
    photo_edits.remove_photos(project, [second])
    refreshed, fresh = index.refreshed(project, {first, second}), PieceIndex.load(project)
    assert (refreshed.photos, refreshed.classes) == (fresh.photos, fresh.classes)
    assert all(np.array_equal(refreshed.columns[name], own) for name, own in fresh.columns.items())


@given(
    st.lists(st.integers(1, 30), min_size=1, max_size=4),
    st.integers(1, 7),
    st.tuples(*[st.integers(-50, 300)] * 2, *[st.integers(1, 300)] * 2),
)
def test_an_area_holds_exactly_the_tiles_that_it_touches(counts, columns, area):
    layout, rect = GridLayout(counts, columns, QSize(20, 30), 12), QRect(*area)
    touched = [row for row in range(sum(counts)) if layout.rect(row).intersects(rect)]
    assert layout.rows_in(rect).tolist() == touched
