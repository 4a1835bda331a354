"""What stops a grade from being given, and what an inspector should question."""

import numpy as np

from ..core.i18n import _
from .lot import Lot, Tray
from .sample import Sample

MOST_UNKNOWN = 0.2
_MOST_FOREIGN = 0.5
_ANY_PIECE_G = (0.005, 300.0)
# Grams a piece weighs for each cm³ of its area to the power 1.5: from a dry husk to a wet ball.
_ANY_HEFT = (0.03, 2.0)
_TRAYS_DIFFER_BY = 1.7


def obstacles(sample: Sample) -> list[str]:
    """The reasons to give no grade."""
    lot, tally = sample.lot, sample.tally
    if not lot.trays:
        return [_("The lot has no photo yet.")]
    reasons = [text for tray in lot.trays if (text := photo_fault(tray))]
    unknown = int((tally.unknown & tally.unchecked).sum())
    if unknown > MOST_UNKNOWN * len(sample):
        text = _(
            "{unknown} of {total} pieces are unlike anything the model was trained on. "
            "Check them, or make sure that the model is the one for this product."
        )
        reasons.append(text.format(unknown=unknown, total=len(sample)))
    elif tally.counts[-1] > _MOST_FOREIGN * len(sample):
        reasons.append(_("Most of the sample is foreign matter."))
    return reasons


def photo_fault(tray: Tray) -> str:
    """Why a photo stands in the way of a grade; nothing if it does not."""
    if not tray.pieces:
        text = _("No piece was found on {photo}. Retake or remove it, or try another model.")
        return text.format(photo=tray.path.name)
    if tray.flaws and not tray.accepted:
        text = _("{photo} is {flaws}. Retake or remove it, or choose to use it anyway.")
        return text.format(photo=tray.path.name, flaws=_flaws_text(tray))
    return ""


def model_caution(lot: Lot) -> str:
    if lot.model is None or lot.model.scored_on_trays:
        return ""
    if np.any(lot.model.confusion):
        return _("The model was never scored on trays, so it may err more than the intervals say.")
    return _("The model was never scored on trays or other photos, so only checked pieces count.")


def questions(sample: Sample) -> list[str]:
    """Doubts that leave the verdict standing."""
    lot = sample.lot
    found = [model_caution(lot), *(_mass_questions(sample) if len(sample) else ())]
    for tray in lot.trays:
        if tray.seen_in:
            text = _("{photo} was also graded in lot “{lot}”.")
            found.append(text.format(photo=tray.path.name, lot=tray.seen_in))
        if tray.flaws and tray.accepted:
            text = _("{photo} was used although it is {flaws}.")
            found.append(text.format(photo=tray.path.name, flaws=_flaws_text(tray)))
    return [text for text in found if text]


def _flaws_text(tray: Tray) -> str:
    names = {
        "blurred": _("blurred"),
        "dark": _("too dark"),
        "bright": _("overexposed"),
        "twin": _("a repeat of an earlier tray"),
    }
    return ", ".join(names[flaw] for flaw in tray.flaws)


def _mass_questions(sample: Sample) -> list[str]:
    lot, found = sample.lot, []
    if not lot.mass_g:
        return []
    each = lot.mass_g / len(sample)
    lightest, heaviest = (lot.rules and lot.rules.piece_mass_g) or _ANY_PIECE_G
    believable = lightest <= each <= heaviest
    if lot.has_scale:
        heft = lot.mass_g / ((sample.sizes[:, 2] / 100) ** 1.5).sum()
        believable = believable and _ANY_HEFT[0] <= heft <= _ANY_HEFT[1]
    if not believable:
        text = _("{mass:g} g makes {each:.3g} g a piece, which is unlikely. Is the mass right?")
        found.append(text.format(mass=lot.mass_g, each=each))
    by_tray = [tray.mass_g / len(tray.pieces) for tray in lot.trays if tray.mass_g and tray.pieces]
    if by_tray and max(by_tray) > _TRAYS_DIFFER_BY * min(by_tray):
        text = _(
            "A piece weighs {low:.3g} g on one tray and {high:.3g} g on another. Is that right?"
        )
        found.append(text.format(low=min(by_tray), high=max(by_tray)))
    if lot.details.mass_g and abs(lot.details.mass_g / lot.mass_g - 1) > 0.02:
        text = _(
            "The trays add up to {trays:g} g, which is used, but the sample mass is {mass:g} g."
        )
        found.append(text.format(trays=lot.mass_g, mass=lot.details.mass_g))
    return found
