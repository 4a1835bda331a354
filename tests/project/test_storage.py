import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from making import add_photo, contents, labelled, noise_photo

from traylab.core.errors import TrayLabError
from traylab.core.pieces import Piece
from traylab.project import migrations, piece_edits
from traylab.project.project import Project
from traylab.project.schema import REVISION, metadata

BOX = (10.0, 10.0, 50.0, 40.0)
PRELUDE = """
import sys, time
from traylab.project import piece_edits
from traylab.project.project import Project
project = Project.open(sys.argv[1])
draw = lambda: piece_edits.draw_piece(project, 1, (1, 2, 3, 4), "bad")
"""


@pytest.fixture
def filled(project):
    add_photo(project, noise_photo(project.folder / "captures" / "a.png"), [labelled(BOX)])
    return project


def start(project, code):
    arguments = [sys.executable, "-u", "-c", PRELUDE + code, project.folder]
    return subprocess.Popen(arguments, stdout=subprocess.PIPE)


@pytest.mark.parametrize(("code", "count"), [("draw()", 2), ("draw(); draw(); project.undo()", 2)])
def test_an_edit_or_an_undo_survives_a_kill_that_follows_it(filled, code, count):
    with start(filled, f"{code}; print(); time.sleep(60)") as child:
        child.stdout.readline()
        child.kill()
    assert len(filled.pieces(1)) == count


def test_two_processes_edit_one_project_and_nothing_is_lost(filled):
    with start(filled, "print()\nfor _ in range(40): draw()") as child:
        child.stdout.readline()
        for _ in range(40):
            piece_edits.draw_piece(filled, 1, BOX, "good")
    assert (child.returncode, len(filled.pieces(1))) == (0, 81)


@pytest.mark.parametrize(
    ("pragma", "word"), [("query_only=1", "written"), ("max_page_count=1", "full")]
)
def test_a_refused_edit_changes_neither_the_project_nor_its_history(filled, pragma, word):
    before = contents(filled)
    with filled.reading() as connection:
        connection.exec_driver_sql(f"PRAGMA {pragma}")
    with pytest.raises(TrayLabError, match=word):
        piece_edits.paste_pieces(filled, filled.photo(1), [labelled(BOX)] * 2000, offset=1)
    assert contents(filled) == before
    assert filled.history.undo_title is None


def test_a_project_can_be_moved(filled, tmp_path):
    filled.close()
    with Project.open(filled.folder.rename(tmp_path / "八角 #1?")) as moved:
        assert moved.photo(1).path.is_file()


@pytest.mark.parametrize("content", [None, b"", b"not a database" * 100])
def test_what_is_no_project_is_named_and_left_alone(tmp_path, content, cli):
    if content is not None:
        (tmp_path / "project.sqlite").write_bytes(content)
    (problem,) = cli("info", tmp_path, status=1)["problems"]
    assert problem["file"].startswith(str(tmp_path))
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [content] * (content is not None)


def test_a_new_project_never_replaces_one(filled, cli):
    cli("new", filled.folder, status=1)
    assert len(filled.pieces(1)) == 1


def test_the_migrations_make_the_schema_that_new_projects_get(tmp_path):
    engine = sa.create_engine(f"sqlite:///{tmp_path / 'migrated.sqlite'}", poolclass=sa.NullPool)
    with engine.begin() as connection:
        config = migrations.configuration()
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == REVISION
        assert compare_metadata(context, metadata) == []


def test_a_newer_project_is_refused_by_name(filled):
    with closing(sqlite3.connect(filled.folder / "project.sqlite")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(TrayLabError, match=r"newer TrayLab.*9999"):
        Project.open(filled.folder)


def test_an_older_project_is_backed_up_and_survives_a_table_rebuild(filled, tmp_path, monkeypatch):
    scripts = shutil.copytree(migrations.SCRIPTS, tmp_path / "scripts")
    (scripts / "versions" / "next.py").write_text(
        f"from alembic import op\nrevision, down_revision = 'next', {REVISION!r}\n"
        "def upgrade():\n"
        "    with op.batch_alter_table('photos', recreate='always') as batch:\n"
        "        batch.create_index('ix_photos_width', ['width'])\n"
    )
    monkeypatch.setattr(migrations, "SCRIPTS", scripts)
    monkeypatch.setattr("traylab.project.project.REVISION", "next")
    before = contents(filled)
    with Project.open(filled.folder) as opened, opened.reading() as connection:
        assert contents(opened) == before
        assert MigrationContext.configure(connection).get_current_revision() == "next"
        assert connection.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1
    assert (filled.folder / f"backup-{REVISION}.sqlite").stat().st_size > 0


def test_numpy_numbers_are_stored_as_numbers(filled):
    piece = Piece(tuple(np.float32(BOX)), "good", np.float16(0.5), confirmed=np.True_)
    (piece_id,) = piece_edits.add_pieces(filled, np.int64(1), [piece], "Add")
    (stored,) = filled.pieces_by_id([piece_id])
    assert (stored.box, stored.score, stored.confirmed, stored.photo_id) == (BOX, 0.5, True, 1)
