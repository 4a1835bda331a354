import numpy as np
import pytest

from traylab.imaging.features import COLUMNS, FEATURE_COUNT
from traylab.inference.samples import Samples
from traylab.runs.blending import fit_blend, with_best_share


def pieces(seed, gap, count=400):
    """Two classes whose shapes lie `gap` standard deviations apart."""
    numbers = np.arange(count)
    features = np.random.default_rng(seed).normal(size=(count, FEATURE_COUNT))
    features[:, COLUMNS["shape"].start] += gap * (numbers % 2)
    photos, unset = numbers // 20, np.zeros(count, bool)
    return Samples(features, numbers % 2, numbers, photos, photos, np.ones(count), unset, unset)


@pytest.mark.parametrize(("plain_gap", "network_gap", "share"), [(3, 0, 0.75), (0, 3, 0.25)])
def test_the_better_part_of_a_blend_gets_the_larger_share(plain_gap, network_gap, share):
    held_out = pieces(1, plain_gap)
    logits = (
        np.random.default_rng(2).normal(size=(400, 2)) + network_gap * np.eye(2)[held_out.labels]
    )
    blend = with_best_share(fit_blend(pieces(0, 3), 2), held_out, logits)
    assert blend.share == share
    assert np.mean(blend.applied(logits, held_out.features).argmax(1) == held_out.labels) > 0.85
