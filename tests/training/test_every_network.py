"""The paper networks and a few baselines; with TRAYLAB_ALL_NETWORKS=1, the whole catalogue."""

import os

import numpy as np
import pytest
import torch

from traylab.runs.catalogue import catalogue
from traylab.runs.recipes import QUICK
from traylab.training.classifier import Classifier, as_pictures, build_network
from traylab.training.export import TOLERANCE, disagreement, export
from traylab.training.gradcam import grad_cam
from traylab.training.optimisers import make_optimisers

USUAL = ("coatnet-lr-had", "shufflenet_v2_x0_5", "mobilevit_xxs")
ENTRIES = [
    entry
    for entry in catalogue().values()
    if entry.task == "classify"
    and entry.builder
    and (entry.role == "paper" or entry.name in USUAL or os.environ.get("TRAYLAB_ALL_NETWORKS"))
]


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_a_network_learns_exports_agrees_with_torch_and_explains_itself(entry):
    torch.manual_seed(0)
    size = max(entry.smallest, 48)
    crops = np.random.default_rng(0).integers(256, size=(5, size, size, 3), dtype=np.uint8)
    network = Classifier(build_network(entry, 3, size)).to(memory_format=torch.channels_last)
    first = next(network.parameters()).clone()

    logits = network.logits(as_pictures(torch.from_numpy(crops)))
    torch.nn.functional.cross_entropy(logits, torch.tensor([0, 1, 2, 0, 1])).backward()
    for optimiser in make_optimisers(network, QUICK):
        optimiser.param_groups[0]["lr"] = 1e-4
        optimiser.step()
    assert all(w.grad is not None and w.grad.isfinite().all() for w in network.parameters())
    assert not torch.equal(first, next(network.parameters()))

    graph = export(network, crops, "crops", ("logits", "features"))
    assert disagreement(network, graph, torch.from_numpy(crops)) < TOLERANCE

    heats = [grad_cam(network, crops[0], index) for index in range(3)]
    assert all(heat.ndim == 2 and len(heat) >= 4 and heat.min() >= 0 for heat in heats)
    assert max(heat.max() for heat in heats) == pytest.approx(1)
