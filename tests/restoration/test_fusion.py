import shutil

import numpy as np
import pytest
from turntable import add_photo

from traylab.core.pieces import Piece
from traylab.core.progress import Cancelled
from traylab.project.exporting import ExportOptions, export_dataset
from traylab.project.fusion import Source, fuse
from traylab.project.project import Project
from traylab.project.schema.labels import photos
from traylab.project.splits import assign_splits


@pytest.fixture
def source(tmp_path):
    """Writes a VOC folder of unrelated labelled pictures, and the project that it came from."""

    def write(name, count):
        rng = np.random.default_rng(list(name.encode()))
        with Project.create(tmp_path / f"{name}-project") as made:
            for number in range(count):
                rgb = rng.integers(0, 255, (48, 48, 3), np.uint8)
                piece = Piece((4, 4, 30, 30), "good", confirmed=True)
                add_photo(made, tmp_path / f"{name}-raw" / f"{name}-{number}.png", rgb, [piece])
            return export_dataset(made, tmp_path / name, ExportOptions("voc")).folder

    return write


def places(document):
    return [one["photos"] for one in document["sources"]]


def test_each_source_is_split_eight_to_one_to_one(source, tmp_path, cli):
    fused = cli("fuse", tmp_path / "fused", source("a", 20), source("b", 10))
    assert places(fused) == [{"train": 16, "val": 2, "test": 2}, {"train": 8, "val": 1, "test": 1}]


def test_the_evaluation_source_alone_is_the_test_part(source, tmp_path, cli):
    first, held_out = source("a", 30), source("e", 5)
    call = "fuse", tmp_path / "fused", "--take", first, 20, "--evaluate-only", held_out
    expected = [{"train": 18, "val": 2, "aside": 10}, {"test": 5}]
    assert places(cli(*call)) == expected
    assert places(cli(*call)) == expected
    with Project.open(tmp_path / "fused") as project:
        splits = assign_splits(project)
        tested = [p.path for p in project.photos() if splits[p.id] == "test" and not p.aside]
    assert len(tested) == 5
    assert all(path.is_relative_to(held_out) for path in tested)


def test_a_copy_of_an_evaluation_photo_is_never_learnt_from(source, project):
    first, held_out = source("a", 10), source("e", 3)
    shutil.copy(next(held_out.rglob("e-0.png")), next(first.rglob("a-0.png")))
    fused = fuse(project, [Source(first), Source(held_out, evaluation_only=True)])
    assert [photo.path.name for photo in project.photos() if photo.aside] == ["a-0.png"]
    assert "set aside" in fused.notes[-1]


def test_a_project_can_be_a_source_and_a_source_may_hold_another(source, project, tmp_path):
    source("a", 10)
    outer = source("b", 10)
    inner = shutil.move(source("e", 3), outer / "held-out")
    sources = Source(tmp_path / "a-project"), Source(outer), Source(inner, evaluation_only=True)
    counts = [dict(counts) for _source, counts in fuse(project, sources).sources]
    assert counts == [{"train": 9, "val": 1}, {"train": 9, "val": 1}, {"test": 3}]


def test_a_cancelled_fusion_leaves_no_evaluation_photo_free_for_training(source, project):
    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        fuse(project, [Source(source("e", 4), evaluation_only=True)], progress=cancel)
    assert {photo.split for photo in project.photos()} == {"test"}


def test_a_missing_source_is_named_before_anything_is_made(tmp_path, cli):
    failed = cli("fuse", tmp_path / "fused", tmp_path / "nowhere", status=1)
    assert "nowhere" in failed["error"]
    assert not (tmp_path / "fused").exists()


def test_what_a_source_project_has_set_aside_stays_aside(source, project, tmp_path):
    source("a", 5)
    with Project.open(tmp_path / "a-project") as theirs, theirs.edit() as edit:
        edit.assign(photos, [1, 2], aside=True)
    ((_source, counts),) = fuse(project, [Source(tmp_path / "a-project")]).sources
    assert (counts["aside"], counts.total()) == (2, 5)
