from dataclasses import replace

import pytest
from grading.made_lots import (
    BAD,
    FOREIGN,
    GOOD,
    NINETY,
    bad_at_most,
    lot_of,
    pieces,
    rules_of,
    tray_of,
)

from traylab.grading import edits
from traylab.grading.result import Result
from traylab.grading.rules import Kind, Limit
from traylab.grading.verdict import Status

LADDER = rules_of(bad_at_most(5), bad_at_most(15))
NO_BAD = Limit(Kind.NONE, ("bad",))


def verdict(*groups, **options):
    return Result(lot_of(*groups, **options)).verdict


@pytest.mark.parametrize(
    ("bad", "grade", "borderline", "others"),
    [
        (10, "A", False, []),
        (50, "A", True, ["B"]),
        (55, "B", True, ["A"]),
        (100, "B", False, []),
        (160, None, True, ["B"]),
        (300, None, False, []),
    ],
)
def test_the_verdict_is_the_best_grade_whose_limits_hold(bad, grade, borderline, others):
    found = verdict(pieces(1000 - bad, GOOD, GOOD), pieces(bad, BAD, BAD), rules=LADDER)
    assert (found.grade, found.borderline, found.others) == (grade, borderline, others)
    assert found.status is (Status.GRADED if grade else Status.MEETS_NONE)


def test_a_share_exactly_on_its_limit_meets_it():
    assert verdict(
        pieces(93, GOOD, GOOD), pieces(7, BAD, BAD), rules=rules_of(bad_at_most(7))
    ).grade


def test_a_straddled_limit_of_a_grade_that_is_lost_anyway_decides_nothing():
    rules = rules_of([bad_at_most(10), NO_BAD], bad_at_most(30))
    found = verdict(pieces(180, GOOD, GOOD), pieces(20, BAD, BAD), rules=rules)
    assert (found.grade, found.borderline) == ("B", False)


def test_none_allowed_fails_only_on_a_confirmed_piece():
    rules = rules_of(NO_BAD)
    lot = lot_of(pieces(99, GOOD), pieces(1, BAD), rules=rules)
    suspected = Result(lot)
    assert (suspected.verdict.grade, suspected.verdict.borderline) == ("A", True)
    assert (suspected.advice.checks, suspected.advice.order[0]) == (1, 99)
    confirmed, cleared = (Result(edits.check(lot, lot.keys[99:], to)).verdict for to in (BAD, GOOD))
    assert (confirmed.status, confirmed.borderline) == (Status.MEETS_NONE, False)
    assert (cleared.grade, cleared.borderline) == ("A", False)


def test_checking_the_pieces_it_names_settles_the_grade():
    groups = pieces(442, GOOD), pieces(49, BAD, sure=0.6), pieces(9, BAD)
    lot = lot_of(*groups, rules=LADDER, confusion=[[180, 20], [20, 180]])
    result = Result(lot)
    assert result.verdict.borderline and not result.advice.more_pieces
    rows = result.advice.order[: result.advice.checks]
    assert 0 < len(rows) <= 58
    for row in rows:
        lot = edits.check(lot, [lot.keys[row]], BAD if row >= 491 else GOOD)
    assert Result(lot).verdict.title == "A"


def test_the_further_pieces_it_asks_for_settle_the_grade():
    result = Result(lot_of(pieces(97, GOOD, GOOD), pieces(3, BAD, BAD), rules=LADDER))
    assert result.advice.more_pieces == 400
    assert "400 more pieces" in " ".join(result.explanation)
    assert verdict(pieces(485, GOOD, GOOD), pieces(15, BAD, BAD), rules=LADDER).title == "A"


@pytest.mark.parametrize(
    ("limit", "named", "entered"),
    [
        (Limit(Kind.PIECES_PER_MASS, at_most=280), "mass", {"mass_g": 50}),
        (bad_at_most(10, by="mass"), "mass", {"mass_g": 50}),
        (Limit(Kind.SIZE, at_least=90, min_mm=8), "scale", {"scaled": True}),
    ],
)
def test_an_unmeasurable_limit_neither_passes_nor_lowers_the_grade(limit, named, entered):
    rules = rules_of([limit, bad_at_most(5)], bad_at_most(60))
    found = verdict(pieces(200, GOOD), rules=rules)
    assert (found.status, found.grade) == (Status.INCOMPLETE, None)
    assert named in found.reasons[0]
    assert verdict(pieces(200, GOOD), rules=rules, **entered).title == "A"
    assert verdict(pieces(150, GOOD), pieces(50, BAD), rules=rules).title == "B"


def test_a_class_that_the_model_lacks_is_never_passed_as_absent():
    found = verdict(pieces(200, GOOD), rules=rules_of(Limit(Kind.NONE, ("moldy",))))
    assert found.status is Status.INCOMPLETE and "moldy" in found.reasons[0]


def test_pieces_per_mass_pool_trays_with_their_own_masses():
    trays = tray_of(pieces(200, GOOD), mass_g=30), tray_of(pieces(120, GOOD), name="b", mass_g=20)
    rules = rules_of(*(Limit(Kind.PIECES_PER_MASS, at_most=most) for most in (280, 370)))
    result = Result(lot_of(trays=trays, rules=rules))
    assert result.verdict.title == "B"
    assert result.pieces_per_mass == "6400 pieces per kg, 320.0 per 50 g"
    half_weighed = lot_of(trays=(trays[0], replace(trays[1], mass_g=None)), rules=rules)
    assert Result(half_weighed).verdict.reasons == ["Enter the mass of every tray."]


def test_the_size_range_counts_produce_between_its_bounds():
    groups = [pieces(n, GOOD, length=mm) for n, mm in ((10, 5), (80, 12), (10, 30))]
    rules = rules_of(Limit(Kind.SIZE, at_least=50, min_mm=10, max_mm=20))
    found = verdict(*groups, pieces(9, GOOD, FOREIGN, length=12), rules=rules, scaled=True)
    assert found.findings["A"][0].measured.value == pytest.approx(80)


@pytest.mark.parametrize(
    ("product", "title"),
    [
        ("good", "A"),
        ("Fine GOOD anise", "A"),
        ("", "A"),
        ("bad", "Meets no grade"),
        ("x", "Incomplete"),
    ],
)
def test_a_lot_is_judged_on_its_declared_type(product, title):
    rules = rules_of(Limit(Kind.DECLARED, ("bad", "good"), at_least=80))
    result = Result(lot_of(pieces(190, GOOD), pieces(10, BAD), rules=rules, product=product))
    assert result.verdict.title == title
    assert ("No type was declared" in " ".join(result.explanation)) == (not product)


def test_many_unknown_pieces_give_no_grade_until_they_are_checked():
    lot = lot_of(pieces(140, GOOD), pieces(60, GOOD, unknown=True), rules=LADDER)
    assert Result(lot).verdict.status is Status.WITHHELD
    assert set(Result(lot).advice.order[:60]) == set(range(140, 200))
    assert Result(edits.check(lot, lot.keys[140:], GOOD)).verdict.grade == "A"
    assert Result(edits.check(lot, lot.keys, FOREIGN)).verdict.status is Status.WITHHELD


def test_an_implausible_mass_is_questioned():
    rules = replace(LADDER, piece_mass_g=(0.4, 4))
    assert not Result(lot_of(pieces(100, GOOD), rules=rules, mass_g=150)).questions
    assert (
        "15 g a piece" in Result(lot_of(pieces(100, GOOD), rules=rules, mass_g=1500)).questions[0]
    )
    assert Result(lot_of(pieces(100, GOOD), scaled=True, mass_g=1500)).questions
    trays = tray_of(pieces(100, GOOD), mass_g=50), tray_of(pieces(100, GOOD), name="b", mass_g=150)
    assert "on another" in Result(lot_of(trays=trays, rules=rules)).questions[0]


def test_a_model_never_scored_on_trays_says_so():
    lot = lot_of(pieces(10, GOOD), confusion=NINETY)
    lot = replace(lot, model=replace(lot.model, scored_on_trays=False))
    assert "never scored on trays" in Result(lot).questions[0]
