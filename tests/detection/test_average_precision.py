import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from traylab.core.average_precision import Detections, Ranking


def grid(count):
    corners = np.stack(np.divmod(np.arange(count), 25), axis=1) * 20.0
    return np.hstack([corners, corners + 10])


def scored(boxes, labels, scores, true_boxes, true_labels, classes=("a", "b")):
    ranking = Ranking(classes)
    found = Detections(np.reshape(boxes, (-1, 4)), np.array(labels, int), np.array(scores, float))
    ranking.add(found, np.reshape(true_boxes, (-1, 4)), np.array(true_labels, int))
    return ranking.scores()


def test_500_true_boxes_scored_against_themselves_give_one():
    labels = np.arange(500) % 2
    scores = scored(grid(500), labels, np.ones(500), grid(500), labels)
    assert [scores[key] for key in ("map50", "map50_95", "precision", "recall", "f1")] == [1] * 5


def test_average_precision_is_the_area_under_the_whole_envelope():
    # Hit, false, false, hit, hit of four: precisions 1, 3/5 and 3/5.
    scores = scored(grid(9)[[0, 7, 8, 1, 2]], [0] * 5, [0.9, 0.8, 0.7, 0.6, 0.4], grid(4), [0] * 4)
    assert scores["map50"] == pytest.approx((1 + 0.6 + 0.6) / 4)
    assert (scores["precision"], scores["recall"]) == (0.5, 0.5)
    assert scores["per_class"]["a"]["curve"][::25] == [1, 1, 0.6, 0.6, 0]


def test_a_true_box_is_claimed_once_and_only_by_its_class():
    scores = scored(grid(1)[[0, 0, 0]], [1, 0, 0], [0.9, 0.8, 0.7], grid(1), [0])["per_class"]
    assert (scores["a"]["ap50"], scores["a"]["precision"], scores["b"]["precision"]) == (1, 0.5, 0)


def test_a_loose_box_counts_only_at_the_overlaps_it_reaches():
    assert scored([[0, 0, 10, 7.2]], [0], [1], grid(1), [0])["map50_95"] == pytest.approx(0.5)


def test_nothing_found_on_nothing_is_no_nan():
    assert scored([], [], [], [], [])["map50"] == 0


@given(st.integers(0, 10_000))
def test_order_and_unsure_false_finds_do_not_change_average_precision(seed):
    rng = np.random.default_rng(seed)
    labels, sure = rng.integers(2, size=60), rng.uniform(0.1, 1, 60)
    boxes = grid(60) + rng.uniform(-2, 2, (60, 4))
    sure[40:] /= 100
    order = rng.permutation(60)
    first = scored(boxes[:40], labels[:40], sure[:40], grid(30), labels[:30])
    second = scored(boxes[order], labels[order], sure[order], grid(30), labels[:30])
    assert second["map50"] == pytest.approx(first["map50"])
    assert 0 <= first["map50_95"] <= first["map50"] <= 1
