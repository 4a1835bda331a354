"""Keeping lots in a project."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import sqlalchemy as sa

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..project.lots import reports_of, waiting_lots
from ..project.project import Project
from ..project.schema.base import among
from ..project.schema.lots import lots, tray_pieces, trays
from .lot import Details, Lot, LotModel, Scale, Tray, TrayPiece
from .result import Result
from .rule_files import rules_document, rules_from

_ARRAYS = ("outline", "probabilities", "size", "colour")
_TRAY_VALUES = ("digest", "width", "height", "mass_g", "accepted", "removed", "seen_in")


def save(project: Project, lot: Lot, stored: Lot | None = None) -> Result:
    """Write the lot in one transaction, and return its result.

    `stored` is the lot as it was loaded or last saved: only what differs from it is written.
    """
    if not lot.trays and reports_of(project, lot.id):
        raise TrayLabError(_("A lot that has a report must keep a tray. Retake it instead."))
    result = Result(lot)
    row = _lot_row(lot) | {"summary": result.summary() if lot.trays else None}
    with project.writing() as connection:
        if not lot.id:
            lot_id = connection.scalar(lots.insert().values(row).returning(lots.c.id))
            result.lot = lot = replace(lot, id=lot_id)
        elif not connection.execute(lots.update().where(lots.c.id == lot.id).values(row)).rowcount:
            raise _gone()
        _save_trays(project, connection, lot, stored or Lot())
    return result


def enqueue(project: Project, lots_to_come: Iterable[Details]) -> None:
    """A lot that already waits with the very same details is not added again."""
    waiting = set(map(_as_details, waiting_lots(project)))
    if rows := [_lot_row(Lot(details)) for details in lots_to_come if details not in waiting]:
        with project.writing() as connection:
            connection.execute(lots.insert(), rows)


def load(project: Project, lot_id: int) -> Lot:
    own = trays.c.lot_id == lot_id
    pieces: dict[int, list[TrayPiece]] = {}
    with project.reading() as connection:
        row = connection.execute(lots.select().where(lots.c.id == lot_id)).first()
        tray_rows = connection.execute(trays.select().where(own).order_by(trays.c.position)).all()
        query = tray_pieces.select().join(trays).where(own).order_by(tray_pieces.c.number)
        for piece in connection.execute(query):
            pieces.setdefault(piece.tray_id, []).append(_as_piece(piece))
    if row is None:
        raise _gone()
    return Lot(
        _as_details(row),
        tuple(_as_tray(project, tray, pieces.get(tray.id, [])) for tray in tray_rows),
        LotModel(**row.model) if row.model else None,
        rules_from(row.rules) if row.rules else None,
        row.received_at,
        row.graded_at,
        row.id,
    )


def _gone() -> TrayLabError:
    return TrayLabError(_("This lot is no longer in the project."))


def _lot_row(lot: Lot) -> dict[str, Any]:
    return {
        **vars(lot.details),
        "received_at": lot.received_at,
        "graded_at": lot.graded_at if lot.trays else None,
        "model": lot.model and vars(lot.model),
        "rules": lot.rules and rules_document(lot.rules),
    }


def _save_trays(project: Project, connection: sa.Connection, lot: Lot, stored: Lot) -> None:
    own = trays.c.lot_id == lot.id
    dropped = {tray.digest for tray in stored.trays} - {tray.digest for tray in lot.trays}
    connection.execute(trays.delete().where(own, among(trays.c.digest, dropped)))
    ids = {row.digest: row.id for row in connection.execute(trays.select().where(own))}
    for position, tray in enumerate(lot.trays):
        if stored.trays[position : position + 1] == (tray,):
            continue
        row = {name: getattr(tray, name) for name in _TRAY_VALUES} | {
            "lot_id": lot.id,
            "position": position,
            "path": project.stored_path(tray.path),
            "scale": tray.scale and vars(tray.scale),
            "flaws": tray.flaws,
        }
        if tray_id := ids.get(tray.digest):
            connection.execute(trays.update().where(trays.c.id == tray_id).values(row))
            before = stored.tray(tray.digest)
        else:
            tray_id, before = (
                connection.scalar(trays.insert().values(row).returning(trays.c.id)),
                None,
            )
        _save_pieces(connection, tray_id, set(tray.pieces), set(before.pieces if before else ()))


def _save_pieces(
    connection: sa.Connection, tray_id: Any, now: set[TrayPiece], before: set[TrayPiece]
) -> None:
    stale = among(tray_pieces.c.number, (piece.number for piece in before ^ now))
    connection.execute(tray_pieces.delete().where(tray_pieces.c.tray_id == tray_id, stale))
    rows = [
        {
            "tray_id": tray_id,
            **dict(zip(("x0", "y0", "x1", "y1"), map(float, piece.box), strict=True)),
            **{name: getattr(piece, name) for name in ("number", "unknown", "checked", "added")},
            **{name: getattr(piece, name).astype("<f4").tobytes() for name in _ARRAYS},
        }
        for piece in now - before
    ]
    if rows:
        connection.execute(tray_pieces.insert(), rows)


def _as_details(row: object) -> Details:
    return Details(*(getattr(row, name) for name in Details.__dataclass_fields__))


def _as_piece(row: sa.Row[Any]) -> TrayPiece:
    outline, chances, size, colour = (np.frombuffer(getattr(row, name), "<f4") for name in _ARRAYS)
    box = row.x0, row.y0, row.x1, row.y1
    states = row.unknown, row.checked, row.added
    return TrayPiece(row.number, box, outline.reshape(-1, 2), chances, size, colour, *states)


def _as_tray(project: Project, row: sa.Row[Any], pieces: list[TrayPiece]) -> Tray:
    return Tray(
        path=project.resolve(row.path),
        pieces=tuple(pieces),
        scale=Scale(row.scale["source"], tuple(row.scale["matrix"])) if row.scale else None,
        flaws=tuple(row.flaws),
        **{name: getattr(row, name) for name in _TRAY_VALUES},
    )
