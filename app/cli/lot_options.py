"""What `grade` and `lots` share: options that describe a lot, and how a result is printed."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import TrayLabError
from ..core.i18n import _, title_of
from .common import PATH, table

if TYPE_CHECKING:
    from ..grading.findings import Finding
    from ..grading.grader import Grader
    from ..grading.lot import Lot
    from ..grading.result import Result

POSITIVE = click.FloatRange(0, 1e6, min_open=True)
DETAILS = ("supplier", "origin", "product", "operator", "notes", "mass_g")
_DETAIL_OPTIONS = (
    click.option("--supplier"),
    click.option("--origin"),
    click.option("--product", help=_("The declared product type.")),
    click.option("--operator"),
    click.option("--notes"),
    click.option("--mass-g", type=POSITIVE, metavar="G", help=_("The mass of the whole sample.")),
)
_TRAY_OPTIONS = (
    click.option(
        "--tray-mass-g", type=POSITIVE, metavar="G", multiple=True,
        help=_("A tray's mass. Give it once for each tray, in order."),
    ),
    click.option("--mm-per-pixel", type=POSITIVE, metavar="MM", help=_("Set the scale.")),
    click.option(
        "--line", type=float, nargs=5, metavar="X0 Y0 X1 Y1 MM",
        help=_("Set the scale by a line of known length on the first photo."),
    ),
    click.option(
        "--coin", type=float, nargs=3, metavar="X Y MM",
        help=_("Set the scale by a coin of known diameter on the first photo."),
    ),
    click.option("--accept-photos", is_flag=True, help=_("Grade despite poor photos.")),
    click.option("--rules", type=PATH, metavar="FILE", help=_("A rule file.")),
)  # fmt: skip


def detail_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_DETAIL_OPTIONS):
        function = option(function)
    return function


def lot_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_TRAY_OPTIONS):
        function = option(function)
    return detail_options(function)


def given_details(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in DETAILS if options[name] is not None}


def apply_options(grader: "Grader", lot: "Lot", options: dict[str, Any]) -> "Lot":
    from ..grading import edits, measuring

    lot = edits.describe(lot, **given_details(options))
    if masses := options["tray_mass_g"]:
        if len(masses) != len(lot.trays):
            reason = _("There are {masses} tray masses for {trays} trays. Give one for each.")
            raise TrayLabError(reason.format(masses=len(masses), trays=len(lot.trays)))
        for tray, mass in zip(lot.trays, masses, strict=True):
            lot = edits.weigh_tray(lot, tray.digest, mass)
    if not lot.trays:
        return lot
    first = lot.trays[0]
    if options["mm_per_pixel"]:
        lot = edits.set_scale(lot, first.digest, measuring.given_scale(options["mm_per_pixel"]))
    if line := options["line"]:
        lot = edits.set_scale(lot, first.digest, measuring.line_scale(line[:2], line[2:4], line[4]))
    if options["coin"]:
        lot = grader.scale_by_coin(lot, first, *options["coin"])
    return edits.accept_photos(lot) if options["accept_photos"] else lot


def result_document(result: "Result") -> dict[str, Any]:
    lot, advice, per_kg = result.lot, result.advice, result.sample.pieces_per(1000)
    trays = {tray.digest: number for number, tray in enumerate(lot.trays, 1)}
    to_check = [result.sample.keys[row] for row in advice.order[: advice.checks]]
    return {
        "id": lot.id,
        "lot": lot.details.name,
        "details": vars(lot.details),
        **result.summary(),
        "could_be": result.verdict.others,
        "mass_shares": {c.name: vars(c.mass_share) for c in result.classes if c.mass_share},
        "pieces_per_kg": per_kg and vars(per_kg),
        "limits": [
            {"grade": grade, **_finding_document(finding)}
            for grade, findings in result.verdict.findings.items()
            for finding in findings
        ],
        "to_check": [f"{trays[digest]}:{number}" for digest, number in to_check],
        "more_pieces": advice.more_pieces,
        "photos": _photo_documents(lot),
    }


def result_text(result: "Result") -> str:
    from ..grading.result import share_text

    title = _("Lot {name}: {verdict}").format(
        name=result.lot.details.name, verdict=result.verdict.title
    )
    top = [title, _("Rules: {rules}").format(rules=result.rules_title), *result.explanation]
    classes = [
        (c.title, c.count, f"{c.raw_share:.1%}", share_text(c.share)) for c in result.classes
    ] + [(_("All"), result.total, "", result.pieces_per_mass)]
    limits = [
        (title_of(grade), f.subject, f.limit.requirement(), f.measured_text, f.state_text)
        for grade, findings in result.verdict.findings.items()
        for f in findings
    ]
    parts = ["\n".join([*top, *result.questions])]
    if result.total:
        parts.append(
            table((_("Class"), _("Count"), _("As counted"), _("Corrected share (95%)")), classes)
        )
    if limits:
        header = _("Grade"), _("Limit"), _("Required"), _("Measured (95%)"), _("Outcome")
        parts.append(table(header, limits))
    return "\n\n".join(parts)


def _finding_document(finding: "Finding") -> dict[str, Any]:
    from ..grading.rule_files import limit_document

    return {
        **limit_document(finding.limit),
        "measured": finding.measured and vars(finding.measured),
        "state": str(finding.state),
        "borderline": finding.borderline,
    }


def _photo_documents(lot: "Lot") -> list[dict[str, Any]]:
    from .documents import photo_document

    documents, classes = [], lot.classes
    for tray in lot.trays:
        document = photo_document(tray.path, [piece.as_piece(classes) for piece in tray.pieces])
        for entry, piece in zip(document["pieces"], tray.pieces, strict=True):
            entry |= {"number": piece.number, "checked": piece.checked is not None}
            entry["lab"] = [round(value, 1) for value in piece.colour.tolist()]
            if tray.scale:
                sizes = (round(value, 2) for value in piece.size.tolist())
                entry |= zip(("length_mm", "width_mm", "area_mm2"), sizes, strict=True)
        scale = tray.scale and tray.scale.source
        documents.append(document | {"scale": scale, "flaws": tray.flaws, "mass_g": tray.mass_g})
    return documents
