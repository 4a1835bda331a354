"""Bringing an older project up to today's schema."""

import sqlite3
from contextlib import closing
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory

from ...core.errors import TrayLabError
from ...core.files import replacing, unused_path
from ...core.i18n import _
from ..database import Database

SCRIPTS = Path(__file__).parent


def configuration() -> Config:
    config = Config()
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    return config


def upgrade(database: Database, revision: str | None) -> None:
    """Back the file up, then migrate it in one transaction."""
    config = configuration()
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if revision is not None and revision not in known:
        reason = _("A newer TrayLab saved this project (format {revision}). Update TrayLab.")
        raise TrayLabError(reason.format(revision=revision), database.file)
    backup = unused_path(database.file.with_name(f"backup-{revision}.sqlite"))
    with (
        replacing(backup) as draft,
        closing(sqlite3.connect(database.file)) as source,
        closing(sqlite3.connect(draft)) as target,
    ):
        source.backup(target)
    try:
        with database.reading() as connection:
            # With them on, rebuilding a table would delete the rows that refer to it.
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
            connection.commit()
    finally:
        database.close()  # the next connection has foreign keys on again
