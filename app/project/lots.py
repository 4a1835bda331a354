"""Lists of lots and reports. `grading/store.py` reads and writes whole lots."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ..core.errors import TrayLabError
from ..core.i18n import _, spellings
from .project import Project
from .schema.base import among
from .schema.lots import TEXT_DETAILS, lots, reports, trays


@dataclass(frozen=True)
class LotEntry:
    id: int
    name: str
    supplier: str
    origin: str
    product: str
    operator: str
    notes: str
    mass_g: float | None
    graded_at: float | None
    summary: dict[str, Any] | None
    report: str | None
    """The number of the latest report."""


@dataclass(frozen=True)
class Report:
    lot_id: int
    number: str
    issued_at: float
    amends: str | None
    reason: str
    signature: str

    def folder(self, project: Project) -> Path:
        return project.folder / "reports" / self.number


def waiting_lots(project: Project) -> list[LotEntry]:
    """The queue: lots that have no photo yet, oldest first."""
    return _entries(project, _ENTRIES.where(lots.c.graded_at.is_(None)).order_by(lots.c.id))


def next_waiting_lot(project: Project, after: int) -> int | None:
    """The id of the lot that follows `after` in the queue, which goes round."""
    query = sa.select(lots.c.id).where(lots.c.graded_at.is_(None), lots.c.id != after)
    with project.reading() as connection:
        return connection.scalar(query.order_by(lots.c.id < after, lots.c.id).limit(1))


def last_lot_serial(project: Project, prefix: str) -> int:
    """The highest number that follows `prefix` in a lot's name."""
    serial = sa.cast(sa.func.substr(lots.c.name, len(prefix) + 1), sa.Integer)
    query = sa.select(sa.func.max(serial)).where(lots.c.name.startswith(prefix))
    with project.reading() as connection:
        return connection.scalar(query) or 0


def search_lots(
    project: Project, text: str = "", since: date | None = None, until: date | None = None
) -> list[LotEntry]:
    """Graded lots whose details, grade or report numbers hold every word, newest first."""
    query = _ENTRIES.where(lots.c.graded_at.is_not(None))
    day = sa.func.date(lots.c.graded_at, "unixepoch", "localtime")
    if since:
        query = query.where(day >= since.isoformat())
    if until:
        query = query.where(day <= until.isoformat())
    grade = lots.c.summary["grade"].as_string()
    fields = [*(lots.c[name] for name in TEXT_DETAILS), grade]
    with project.reading() as connection:
        grades = set(connection.scalars(sa.select(grade).distinct()) if text else ()) - {None}
    for word in text.split():
        translated = [name for name in grades if any(word in title for title in spellings(name))]
        reported = sa.select(reports.c.lot_id).where(
            reports.c.number.icontains(word, autoescape=True)
        )
        matches = (field.icontains(word, autoescape=True) for field in fields)
        query = query.where(sa.or_(lots.c.id.in_(reported), grade.in_(translated), *matches))
    return _entries(project, query.order_by(lots.c.graded_at.desc(), lots.c.id.desc()))


def lots_by_id(project: Project, ids: list[int]) -> list[LotEntry]:
    query = _ENTRIES.where(among(lots.c.id, ids)).order_by(lots.c.graded_at, lots.c.id)
    return _entries(project, query)


def lot_named(project: Project, name: str, *, waiting: bool = False) -> int | None:
    """The id of the newest lot of that name, or of the first such lot in the queue."""
    query = sa.select(sa.func.min(lots.c.id) if waiting else sa.func.max(lots.c.id))
    if waiting:
        query = query.where(lots.c.graded_at.is_(None))
    with project.reading() as connection:
        return connection.scalar(query.where(lots.c.name == name))


def lot_holding(project: Project, digest: str, besides: int) -> str | None:
    """The name of another lot that holds the photo with this digest."""
    query = sa.select(lots.c.name).join(trays).where(trays.c.digest == digest, lots.c.id != besides)
    with project.reading() as connection:
        return connection.scalar(query.limit(1))


def delete_lots(project: Project, ids: list[int]) -> None:
    with project.writing() as connection:
        reported = sa.select(lots.c.name).join(reports).where(among(lots.c.id, ids))
        if (name := connection.scalar(reported)) is not None:
            reason = _("A report was issued on lot “{name}”, so it is kept. Nothing was deleted.")
            raise TrayLabError(reason.format(name=name))
        connection.execute(lots.delete().where(among(lots.c.id, ids)))


def reports_of(project: Project, lot_id: int) -> list[Report]:
    """Oldest first."""
    columns = (reports.c[name] for name in Report.__dataclass_fields__)
    query = sa.select(*columns).where(reports.c.lot_id == lot_id).order_by(reports.c.id)
    with project.reading() as connection:
        return [Report(*row) for row in connection.execute(query)]


def last_report_serial(project: Project, prefix: str) -> int:
    query = sa.select(reports.c.number).where(reports.c.number.startswith(prefix))
    with project.reading() as connection:
        number = connection.scalar(query.order_by(reports.c.id.desc()).limit(1))
    return int(number.removeprefix(prefix)) if number else 0


def add_report(project: Project, report: Report) -> None:
    with project.writing() as connection:
        connection.execute(reports.insert().values(vars(report)))


def _entries(project: Project, query: sa.Executable) -> list[LotEntry]:
    with project.reading() as connection:
        return [LotEntry(*row) for row in connection.execute(query)]


_ENTRIES = sa.select(
    lots.c.id,
    *(lots.c[name] for name in TEXT_DETAILS),
    lots.c.mass_g,
    lots.c.graded_at,
    lots.c.summary,
    sa.select(reports.c.number)
    .where(reports.c.lot_id == lots.c.id)
    .order_by(reports.c.id.desc())
    .limit(1)
    .scalar_subquery(),
)
