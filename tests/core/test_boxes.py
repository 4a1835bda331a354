import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from traylab.core.boxes import match, overlapping, suppress, tidy


def scattered(seed, count):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(0, 500, (count, 2))
    return np.hstack([corners, corners + rng.uniform(5, 60, (count, 2))])


@given(st.integers(0, 999), st.integers(0, 600), st.integers(0, 30))
def test_the_sweep_finds_the_pairs_that_a_full_comparison_finds(seed, many, few):
    a, b = scattered(seed, many), scattered(seed + 1, few)
    sides = np.minimum(a[:, None, 2:], b[:, 2:]) - np.maximum(a[:, None, :2], b[:, :2])
    i, j, shared = overlapping(a, b)
    found = np.zeros((many, few))
    found[i, j] = shared
    assert np.allclose(found, sides.clip(0).prod(axis=2))


def test_matching_and_suppression_have_no_cap():
    grid = np.array([(x, y, x + 8, y + 8) for x in range(0, 500, 10) for y in range(0, 300, 10)])
    assert match(grid, grid) == {i: i for i in range(1500)}
    scores = np.repeat([0.9, 0.5], 1500)
    assert sorted(suppress(np.vstack([grid, grid + 1]), scores, 0.5)) == list(range(1500))


@given(st.tuples(*[st.floats(allow_nan=True)] * 4))
def test_a_tidied_box_is_ordered_and_inside_the_photo(box):
    if tidied := tidy(box, 100, 50):
        assert 0 <= tidied[0] < tidied[2] <= 100
        assert 0 <= tidied[1] < tidied[3] <= 50
