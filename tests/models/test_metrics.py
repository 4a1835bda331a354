import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import precision_recall_fscore_support

from traylab.core import metrics


def test_wilson_intervals_are_the_textbook_ones():
    assert metrics.wilson(3, 100) == pytest.approx((0.010, 0.085), abs=5e-4)
    assert metrics.wilson(0, 50) == pytest.approx((0, 0.071), abs=5e-4)


def test_scores_agree_with_scikit_learn():
    truth, predicted = np.random.default_rng(0).integers(0, 3, (2, 200))
    scores = metrics.scores(metrics.confusion_matrix(truth, predicted, 3), "abc")
    for average in ("macro", "weighted"):
        expected = precision_recall_fscore_support(truth, predicted, average=average)[:3]
        assert [scores[average][m] for m in ("precision", "recall", "f1")] == pytest.approx(
            expected
        )
    assert scores["per_class"]["a"]["specificity"] == np.mean(predicted[truth != 0] != 0)


@given(st.integers(1, 4).flatmap(lambda n: arrays(int, (n, n), elements=st.integers(0, 30))))
def test_any_matrix_gives_plain_numbers_inside_their_intervals(matrix):
    scores = metrics.scores(matrix, "abcd"[: len(matrix)])
    json.dumps(scores, allow_nan=False)
    low, high = scores["accuracy_interval"]
    assert 0 <= low <= scores["accuracy"] <= high <= 1


def test_temperature_undoes_overconfidence():
    random = np.random.default_rng(0)
    honest = random.normal(0, 2, (3000, 4))
    truth = np.array([random.choice(4, p=row) for row in metrics.softmax(honest)])
    assert metrics.fit_temperature(honest * 3, truth) == pytest.approx(3, rel=0.15)


def test_a_flawless_test_leaves_doubt_that_shrinks_with_its_size():
    small, large = (metrics.scores(np.eye(3, dtype=int) * n, "abc") for n in (10, 1000))
    lows = [own["macro"]["f1_interval"][0] for own in (small, large)]
    assert 0.8 < lows[0] < 0.95 < lows[1] < 1
    assert small["per_class"]["a"]["f1_interval"][1] == 1
