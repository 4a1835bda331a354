"""What a person can do to a lot. Each function returns the changed lot and stores nothing."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from ..core.errors import TrayLabError
from ..core.i18n import _
from .lot import MAX_MASS_G, Lot, PieceKey, Scale, Tray, TrayPiece
from .measuring import coin_scale, size_of
from .twins import TWIN, flagged


def describe(lot: Lot, **details: Any) -> Lot:
    _check_mass(details.get("mass_g"))
    return replace(lot, details=replace(lot.details, **details))


def check(lot: Lot, keys: Collection[PieceKey], position: int | None = None) -> Lot:
    """Give pieces the class at `position` of `Lot.classes`; with none, confirm them as they are."""
    return _change_pieces(
        lot, keys, lambda p: replace(p, checked=p.current if position is None else position)
    )


def remove_pieces(lot: Lot, keys: Collection[PieceKey]) -> Lot:
    return _change_pieces(lot, keys, lambda piece: None)


def remove_tray(lot: Lot, digest: str) -> Lot:
    kept = [tray for tray in lot.trays if tray.digest != digest]
    trays = (flagged(t, kept[:n]) if TWIN in t.flaws else t for n, t in enumerate(kept))
    return replace(lot, trays=tuple(trays))


def weigh_tray(lot: Lot, digest: str, mass_g: float | None) -> Lot:
    _check_mass(mass_g)
    return change_tray(lot, digest, lambda tray: replace(tray, mass_g=mass_g))


def accept_photos(lot: Lot) -> Lot:
    """Grade the lot despite the flaws of its photos."""
    trays = (replace(tray, accepted=True) if tray.flaws else tray for tray in lot.trays)
    return replace(lot, trays=tuple(trays))


def set_scale(lot: Lot, digest: str, scale: Scale) -> Lot:
    """Scale a tray, and the others of the same size in pixels that have no scale of their own."""
    chosen = _tray_of(lot, digest)

    def follows(tray: Tray) -> bool:
        borrowed = tray.scale is None or (
            tray.scale == chosen.scale and tray.scale.source != "sheet"
        )
        return borrowed and (tray.width, tray.height) == (chosen.width, chosen.height)

    trays = (scaled(t, scale) if t is chosen or follows(t) else t for t in lot.trays)
    return replace(lot, trays=tuple(trays))


def scale_by_coin(lot: Lot, digest: str, x: float, y: float, millimetres: float) -> Lot:
    """Scale by the round piece at a point. It is no part of the sample, and leaves it."""
    tray = _tray_of(lot, digest)
    coin = piece_under(tray, x, y)
    if coin is None:
        raise TrayLabError(_("No coin was found there. Click its middle."), tray.path)
    rest = tuple(piece for piece in tray.pieces if piece is not coin)
    lot = change_tray(lot, digest, lambda tray: replace(tray, pieces=rest))
    return set_scale(lot, digest, coin_scale(coin.outline, millimetres))


def scaled(tray: Tray, scale: Scale) -> Tray:
    pieces = tuple(replace(piece, size=size_of(piece.outline, scale)) for piece in tray.pieces)
    return replace(tray, scale=scale, pieces=pieces)


def piece_under(tray: Tray, x: float, y: float) -> TrayPiece | None:
    """Of the pieces whose box holds the point, the one whose middle is nearest."""
    near = [p for p in tray.pieces if p.box[0] <= x <= p.box[2] and p.box[1] <= y <= p.box[3]]
    return min(
        near,
        key=lambda p: (p.box[0] + p.box[2] - 2 * x) ** 2 + (p.box[1] + p.box[3] - 2 * y) ** 2,
        default=None,
    )


def change_tray(lot: Lot, digest: str, change: Callable[[Tray], Tray]) -> Lot:
    return replace(lot, trays=tuple(change(t) if t.digest == digest else t for t in lot.trays))


def _tray_of(lot: Lot, digest: str) -> Tray:
    """A camera may have begun the next lot while a person was still measuring this one."""
    if (tray := lot.tray(digest)) is None:
        raise TrayLabError(_("That photo is not in the open lot, so the scale was not set."))
    return tray


def _change_pieces(
    lot: Lot, keys: Collection[PieceKey], change: Callable[[TrayPiece], TrayPiece | None]
) -> Lot:
    chosen = set(keys)

    def changed(tray: Tray) -> Tray:
        after = [change(p) if (tray.digest, p.number) in chosen else p for p in tray.pieces]
        gone = sum(
            new is None and not old.added for old, new in zip(tray.pieces, after, strict=True)
        )
        return replace(tray, pieces=tuple(filter(None, after)), removed=tray.removed + gone)

    for digest in {digest for digest, _number in chosen}:
        lot = change_tray(lot, digest, changed)
    return lot


def _check_mass(mass_g: float | None) -> None:
    if mass_g is not None and not 0 < mass_g <= MAX_MASS_G:
        reason = _("The mass must be above 0 g and at most {limit:,.0f} g.")
        raise TrayLabError(reason.format(limit=MAX_MASS_G))
