from dataclasses import replace

import numpy as np
import pytest
from grading.made_lots import BAD, FOREIGN, GOOD, NINETY, lot_of, pieces
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.simulated_lots import simulate
from traylab.core.metrics import wilson
from traylab.grading.drift import measure_drift
from traylab.grading.result import Result
from traylab.grading.shares import UNCHECKED, Tally


def bad_share(*groups, **options):
    return Result(lot_of(*groups, **options)).classes[BAD].share


@pytest.mark.parametrize(("bad", "total", "low", "high"), [(3, 100, 1.0, 8.5), (0, 50, 0, 7.1)])
def test_with_every_piece_checked_the_interval_is_wilsons(bad, total, low, high):
    misread = pieces(10, BAD, GOOD) + pieces(bad, GOOD, BAD)
    share = bad_share(misread, pieces(total - bad - 10, GOOD, GOOD), confusion=NINETY)
    assert (round(share.low * 100, 1), round(share.high * 100, 1)) == (low, high)
    assert (share.low, share.high) == pytest.approx(wilson(bad, total))


def test_two_percent_read_as_twelve_is_corrected_back():
    result = Result(lot_of(pieces(884, GOOD), pieces(116, BAD), confusion=NINETY))
    bad = result.classes[BAD]
    assert bad.raw_share == pytest.approx(0.116)
    assert bad.share.value == pytest.approx(0.02, abs=0.003)
    assert bad.share.low == 0 and 0.04 < bad.share.high < 0.07


def test_a_smaller_test_of_the_model_widens_the_interval():
    groups = pieces(700, GOOD), pieces(300, BAD)
    large, small = (bad_share(*groups, confusion=c) for c in (NINETY, [[27, 3], [3, 27]]))
    assert small.high - small.low > 2 * (large.high - large.low)


def test_checking_only_the_mistakes_does_not_move_the_estimate_as_a_random_check_would():
    # All 80 checked "bad" pieces were good, and all 20 checked "good" ones bad: the doubtful ones.
    groups = pieces(720, GOOD), pieces(20, GOOD, BAD), pieces(180, BAD), pieces(80, BAD, GOOD)
    share = bad_share(*groups, confusion=NINETY)
    assert share.low < 0.2 < share.high and share.high - share.low < 0.08


def test_checks_that_contradict_the_models_test_widen_the_interval():
    confusion = [[990, 10], [10, 990]]
    share = bad_share(pieces(376, GOOD), pieces(20, GOOD, BAD), pieces(4, BAD), confusion=confusion)
    assert share.high > 0.12


def test_a_model_that_was_never_scored_vouches_for_nothing():
    groups = pieces(60, GOOD), pieces(10, BAD), pieces(30, GOOD, GOOD)
    share = bad_share(*groups, confusion=[[0, 0], [0, 0]])
    assert share.value == pytest.approx(0.1) and share.low == 0 and share.high > 0.7


def test_drift_between_photos_is_measured_and_widens_the_interval():
    random = np.random.default_rng(0)
    photos, truth = np.repeat(np.arange(40), 100), np.zeros(4000, int)
    steady = (random.random(4000) < 0.2).astype(int)
    drifting = (random.random(4000) < random.beta(1.8, 7.2, 40)[photos]).astype(int)
    assert measure_drift(truth, steady, photos) < 0.005
    assert measure_drift(truth, drifting, photos) == pytest.approx(0.1, abs=0.04)
    lot = lot_of(pieces(700, GOOD), pieces(300, BAD), confusion=NINETY)
    drifted = replace(lot, model=replace(lot.model, drift=0.1))
    before, after = (Result(one).classes[BAD].share for one in (lot, drifted))
    assert after.value == before.value and after.low < before.low - 0.1


def test_shares_by_mass_follow_the_pieces_areas():
    groups = pieces(90, GOOD, GOOD, area=100), pieces(10, BAD, BAD, area=50)
    bad = Result(lot_of(*groups, mass_g=190)).classes[BAD]
    assert bad.mass_share.value == pytest.approx(500 / 9500)
    assert Result(lot_of(*groups)).classes[BAD].mass_share is None


@pytest.mark.parametrize("accuracy", [0.7, 0.9, 0.99])
@pytest.mark.parametrize("checked", [0.0, 0.2])
def test_intervals_hold_the_true_share(accuracy, checked):
    held, _borderline, confident_and_wrong = simulate(accuracy, checked, lots=80)
    assert held.mean() >= 0.93
    assert confident_and_wrong <= 0.03


@given(st.data(), st.integers(1, 5), st.integers(1, 60), st.sampled_from([0, 0.3]))
def test_any_sample_gives_ordered_intervals_and_shares_that_add_up(data, classes, size, drift):
    def drawn(values, count):
        return np.array(data.draw(st.lists(values, min_size=count, max_size=count)))

    tally = Tally(
        drawn(st.integers(0, classes - 1), size),
        drawn(st.booleans(), size),
        drawn(st.just(UNCHECKED) | st.integers(0, classes), size),
        drawn(st.sampled_from([0, 1, 30, 50_000]), classes**2).reshape(classes, classes),
        drift,
    )
    weights = drawn(st.floats(0.1, 10), size)
    shares = [tally.share([n]) for n in range(classes + 1)]
    assert sum(share.value for share in shares) == pytest.approx(1)
    assert tally.counts.sum() == size
    for share in (*shares, tally.share([0, classes]), tally.weighted_share([0], weights)):
        assert 0 <= share.low <= share.value <= share.high <= 1


def test_unknown_pieces_count_as_foreign_until_someone_looks():
    before = Result(lot_of(pieces(95, GOOD), pieces(5, GOOD, unknown=True)))
    assert before.counts == {"good": 95, "bad": 0, "unknown": 5}
    assert before.classes[FOREIGN].share.value == 0.05 and before.classes[FOREIGN].share.low == 0
    after = Result(lot_of(pieces(95, GOOD), pieces(5, GOOD, GOOD, unknown=True)))
    assert after.counts == {"good": 100, "bad": 0, "unknown": 0}
