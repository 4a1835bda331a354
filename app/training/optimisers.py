"""A recipe's optimisers and its learning-rate schedule."""

import math

import torch
from torch import Tensor, nn

from ..runs.recipes import Recipe

# Orthogonalising costs more than it gains on a CPU once a matrix's shorter side passes this.
MUON_MAX_SIDE = 128


class Muon(torch.optim.Optimizer):
    """Momentum whose update is orthogonalised (Jordan et al., 2024), scaled to AdamW's size.

    torch's own takes no convolutions and works in bfloat16, which most CPUs only emulate.
    """

    def __init__(self, weights: list[nn.Parameter], lr: float, weight_decay: float) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in group["params"]:
            if weight.grad is None:
                continue
            if not self.state[weight]:
                self.state[weight]["momentum"] = torch.zeros_like(weight)
            momentum = self.state[weight]["momentum"].lerp_(weight.grad, 0.1)
            update = _orthogonal(weight.grad.lerp(momentum, 0.9).flatten(1))
            update *= 0.2 * math.sqrt(max(update.shape))
            weight -= group["lr"] * update.reshape(weight.shape).add(
                weight, alpha=group["weight_decay"]
            )


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps that bring every singular value near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        mix = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, mix, matrix, beta=3.4445)
    return matrix


def make_optimisers(network: nn.Module, recipe: Recipe) -> list[torch.optim.Optimizer]:
    rate, decay = recipe.learning_rate, recipe.weight_decay
    optimisers: list[torch.optim.Optimizer] = []
    orthogonal = _muon_weights(network) if recipe.optimiser == "muon" else []
    if orthogonal:
        optimisers.append(Muon(orthogonal, rate, decay))
    taken = set(orthogonal)
    rest = [weight for weight in network.parameters() if weight not in taken]
    groups = [
        {"params": [weight for weight in rest if weight.ndim > 1], "weight_decay": decay},
        {"params": [weight for weight in rest if weight.ndim <= 1], "weight_decay": 0.0},
    ]
    if recipe.optimiser == "sgd":
        return [torch.optim.SGD(groups, rate, recipe.momentum, nesterov=True)]
    adam = torch.optim.Adam if recipe.optimiser == "adam" else torch.optim.AdamW
    return [*optimisers, adam(groups, rate, eps=recipe.epsilon, fused=True)]


def _muon_weights(network: nn.Module) -> list[nn.Parameter]:
    """Those of the inner layers that mix channels."""
    layers = [m for m in network.modules() if isinstance(m, nn.Conv2d | nn.Linear)][1:-1]
    return [
        layer.get_parameter("weight")
        for layer in layers
        if getattr(layer, "groups", 1) == 1
        and 16 <= min(layer.weight.flatten(1).shape) <= MUON_MAX_SIDE
    ]


def learning_rate(recipe: Recipe, share: float, epoch: float) -> float:
    """The rate once `share` of the schedule has passed."""
    if recipe.schedule == "held-cosine":
        return recipe.learning_rate * _held_cosine(recipe, share * recipe.rounds % 1)
    warmth = 1.0
    if recipe.warmup_epochs:
        warmth = epoch / recipe.warmup_epochs
    elif recipe.warmup_share:
        warmth = share / recipe.warmup_share
    decay = {"constant": 1, "cosine": (1 + math.cos(math.pi * share)) / 2, "linear": 1 - share}
    return recipe.learning_rate * min(max(warmth, 0.02), 1) * decay[recipe.schedule]


def _held_cosine(recipe: Recipe, share: float) -> float:
    """Up from a tenth along a parabola, down to a hundredth, and held there for the last 5%."""
    warming = min(recipe.warmup_epochs * recipe.rounds / recipe.epochs, 0.05)
    if share < warming:
        return 0.1 + 0.9 * (share / warming) ** 2
    falling = min((share - warming) / (0.95 - warming), 1)
    return 0.01 + 0.99 * (1 + math.cos(math.pi * falling)) / 2
