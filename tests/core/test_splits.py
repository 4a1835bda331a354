from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from traylab.core.splits import deal, folds


def test_single_photos_split_as_the_goji_paper_counts_them():
    parts = deal(dict.fromkeys(range(5346), np.ones(1)), (7, 2, 1))
    assert Counter(parts.values()) == {0: 3742, 1: 1069, 2: 535}


def test_a_class_with_one_group_is_trained_on():
    counts = {0: np.array([50, 0])} | {group: np.array([0, 10]) for group in range(1, 11)}
    parts = deal(counts, (0.7, 0.15, 0.15))
    assert parts[0] == 0
    assert set(parts.values()) == {0, 1, 2}


@given(st.integers(0, 999))
def test_folds_keep_groups_whole_and_hold_every_class(seed):
    groups = np.random.default_rng(seed).integers(0, 60, 900)
    fold = folds(groups, groups % 3, 5, seed=seed)
    assert all(len(set(fold[groups == group])) == 1 for group in set(groups))
    assert all(set(groups[fold == number] % 3) == {0, 1, 2} for number in range(5))
