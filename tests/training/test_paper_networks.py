"""The networks against the figures in their papers."""

import pytest
import torch
from torch import nn

from traylab.nets import ju_litemobileatt as ju
from traylab.nets import lsh_coatnet as lsh
from traylab.nets import rj_tinyvit as rj
from traylab.runs.catalogue import catalogue, entry_named
from traylab.training.classifier import Classifier, build_network

NETWORKS = [e for e in catalogue().values() if e.task == "classify" and e.builder]
# Parameters and G multiply-accumulates as THOP counts them, which skips CoAtNet's position tables.
TABLES = 31_864
SPECIFIED = {
    "ju-litemobileatt": (2_162_364, 0.323), "ju-baseline": (2_231_558, 0.326),
    "ju-position-a": (2_258_036, 0.328), "ju-position-b": (3_086_692, 0.355),
    "ju-efficient-rcam": (2_289_166, 0.329), "ju-cascaded-rcam": (2_135_886, 0.322),
    "lsh-coatnet": (6_409_072, 1.603), "coatnet": (16_993_600 + TABLES, 3.346),
    "coatnet-lr": (6_414_784, 1.679), "coatnet-smb": (16_599_136 + TABLES, 3.020),
    "coatnet-had": (17_293_456 + TABLES, 3.620), "coatnet-lr-smb": (6_333_856, 1.577),
    "coatnet-lr-had": (6_344_272, 1.572), "coatnet-smb-had": (16_679_824 + TABLES, 3.076),
    "rj-tinyvit": (2_017_502, 0.691), "tinyvit-5m": (5_073_690, 1.184),
    "rj-simplified": (1_930_708, 0.512), "rj-mk": (1_988_278, 0.694), "rj-ca": (1_956_380, 0.512),
    "rj-mbconv": (1_934_260, 0.509), "rj-mk-ca": (2_013_950, 0.695),
    "rj-mk-mbconv": (1_991_830, 0.691), "rj-ca-mbconv": (1_959_932, 0.509),
    "improved-alexnet": (72_281_666, 2.659),
}  # fmt: skip


def count(module):
    return sum(weight.numel() for weight in module.parameters())


def weightless(name, classes, size=224):
    with torch.device("meta"):
        return build_network(entry_named(name), classes, size).eval()


def gmacs(network):
    counted = []

    def note(layer, inputs, output):
        if isinstance(layer, nn.Conv2d | nn.Linear):
            counted.append(output.numel() * layer.weight.shape[1:].numel())
        elif isinstance(layer, nn.BatchNorm2d | nn.LayerNorm):
            counted.append(4 * output.numel())

    for layer in network.modules():
        layer.register_forward_hook(note)
    with torch.no_grad():
        network(torch.empty(1, 3, 224, 224, device="meta"))
    return sum(counted) / 1e9


@pytest.mark.parametrize("entry", NETWORKS, ids=lambda entry: entry.name)
def test_the_catalogue_states_each_networks_true_size(entry):
    network = weightless(entry.name, entry.paper.classes)
    assert count(network) == entry.parameters
    if entry.name in SPECIFIED:
        parameters, cost = SPECIFIED[entry.name]
        assert entry.parameters == parameters
        assert (gmacs(network), entry.gmacs) == pytest.approx((cost, cost), rel=0.02)


def test_every_model_that_a_paper_compares_is_in_the_catalogue():
    assert {name for e in NETWORKS for name in e.paper.compared_with} <= set(catalogue())


@pytest.mark.parametrize("name", ["ju-litemobileatt", "lsh-coatnet", "coatnet", "rj-tinyvit"])
def test_a_small_input_keeps_the_papers_parameters(name):
    entry = entry_named(name)
    assert count(weightless(name, entry.paper.classes, 48)) == entry.parameters


def test_blocks_have_their_specified_parameters():
    blocks = [
        (ju.CoordAtt(320), 16_020), (ju.efficient_rcam(320), 57_608),
        (ju.cascaded_rcam(320), 109_128), (lsh.HwdADown(64, 96), 9_312),
        (lsh.HwdADown(96, 192), 25_584), (lsh.ShuffleMBConv(96, 384, 12), 53_664),
        (lsh.ShuffleMBConv(192, 768, 24), 204_096), (rj.MultiKernel(48), 57_570),
        (rj.mbconv(48, improved=True), 24_576), (rj.mbconv(48, improved=False), 21_024),
        (rj.CoordinateAttention(48), 1_272),
    ]  # fmt: skip
    assert [count(block) for block, _ in blocks] == [expected for _, expected in blocks]


def test_ju_holds_seven_attention_modules_whose_masks_start_at_a_half():
    gates = [m for m in ju.build(6, 224).modules() if isinstance(m, ju.CoordAtt)]
    assert len(gates) == 7
    for gate in gates:
        assert (gate.mask(torch.randn(2, gate.spatial.in_channels, 5, 5)) == 0.5).all()


def test_ju_costs_a_sixth_of_resnet18():
    share = entry_named("ju-litemobileatt").gmacs / gmacs(weightless("resnet18", 6))
    assert share == pytest.approx(0.176, abs=0.003)


def test_haar_and_shuffle_give_their_oracles():
    bands = lsh.Haar(1)(torch.tensor([[[[1.0, 2], [3, 4]]]]))
    assert bands.abs().flatten().tolist() == [5, 2, 1, 0]
    halves = torch.arange(6).view(1, 6, 1, 1).chunk(2, dim=1)
    assert lsh.shuffle(*halves).flatten().tolist() == [0, 3, 1, 4, 2, 5]


def test_linear_attention_is_a_weighted_mean_of_the_values():
    torch.manual_seed(0)
    query, key, value = torch.rand(3, 1, 4, 9, 16)
    weights = query @ key.transpose(2, 3)
    expected = weights / weights.sum(3, keepdim=True) @ value
    assert torch.allclose(lsh.LinearAttention()(query, key, value), expected, atol=1e-5)


def test_attention_stays_inside_its_window():
    attention, plain = rj.WindowAttention(8, 2, window=7, side=10), torch.zeros(1, 10, 10, 8)
    marked = plain.clone()
    marked[0, 0, 0, 0] = 5
    moved = (attention(marked) != attention(plain)).any(3)[0]
    assert moved[:7, :7].all()
    assert moved.sum() == 49


def test_the_alexnet_has_its_layer_table():
    network, x = weightless("improved-alexnet", 1000), torch.empty(1, 3, 224, 224, device="meta")
    shapes = [tuple((x := stage(x)).shape[1:]) for stage in network[:3]]
    assert shapes == [(64, 55, 55), (128, 27, 27), (192, 13, 13)]
    layers = [count(m) for m in network.modules() if isinstance(m, nn.Conv2d | nn.Linear)]
    assert layers[:8] == [1792, 36_928, 36_928, 73_856, 147_584, 295_168, 590_080, 442_560]
    assert layers[8:] == [66_455_552, 4_196_352, 2_049_000]
    assert count(network) == 74_326_568


@pytest.mark.parametrize("side", [1, 2, 4])
@pytest.mark.parametrize(("kernel", "stride", "groups"), [(1, 1, 1), (3, 1, 8), (5, 2, 8)])
def test_the_fast_routes_for_small_maps_are_the_same_convolution(side, kernel, stride, groups):
    layer, x = (
        nn.Conv2d(8, 8, kernel, stride, kernel // 2, groups=groups),
        torch.rand(2, 8, side, side),
    )
    expected = layer(x)
    assert torch.allclose(Classifier(layer).network(x), expected, atol=1e-5)
