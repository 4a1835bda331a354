"""How to train: each paper's published recipe, and `quick`."""

from dataclasses import dataclass, field
from typing import Any, Literal

Range = tuple[float, float]


@dataclass(frozen=True)
class Augmentation:
    """Both flips always apply. A single number is a limit either way."""

    area: Range = (1, 1)
    """Of a random crop that stays inside the picture."""
    aspect: Range = (1, 1)
    zoom: Range = (1, 1)
    shift: float = 0
    rotation: float = 0
    shear: float = 0
    one_or_two: bool = False
    """Apply only one or two of rotation, mirroring, zoom and shift to each copy."""
    bicubic: bool = False
    erase: float = 0
    """The chance that a rectangle of 2 to 20% is blanked."""
    brightness: float = 0
    contrast: float = 0
    saturation: float = 0
    tint: float = 0
    """Gain of each colour channel on its own: what is left of a lamp's colour after balancing."""
    blur: float = 0
    noise: float = 0
    ground: float = 0
    """The chance that some ground shows round the piece, as when its mask is imperfect."""


@dataclass(frozen=True)
class Recipe:
    optimiser: Literal["adam", "adamw", "muon", "sgd"]
    learning_rate: float
    schedule: Literal["constant", "cosine", "linear", "held-cosine"]
    batch: int
    epochs: float
    ratio: tuple[float, float, float]
    """Training, validation, test."""
    weight_decay: float = 0
    epsilon: float = 1e-8
    momentum: float = 0.9
    """Nesterov's, for SGD."""
    scratch_rate: float | None = None
    """Replaces a learning rate that was published for pretrained weights, when there are none."""
    clip_norm: float | None = None
    rounds: int = 1
    """How many times the schedule is run through within the epochs."""
    warmup_epochs: float = 0
    warmup_share: float = 0
    size: int | None = 224
    """None leaves it to the pieces' resolution and the time."""
    crop: Literal["plain", "cut-out", "masked"] = "plain"
    enhance: bool = False
    median: bool = False
    normalise: Literal["imagenet", "unit"] = "imagenet"
    label_smoothing: float = 0
    balance: float = 0
    """0 draws pieces evenly, 1 draws classes evenly."""
    keep: Literal["best", "last"] = "best"
    identity_start: bool = False
    """Residual branches start at zero, so a deep network learns like a shallow one at first."""
    augmentation: Augmentation = field(default_factory=Augmentation)
    options: dict[str, Any] = field(default_factory=dict)
    """Whatever only one task reads."""


QUICK = Recipe(
    optimiser="adamw",
    learning_rate=3e-3,
    weight_decay=0.05,
    schedule="linear",
    warmup_share=0.1,
    batch=32,
    epochs=300,
    ratio=(0.7, 0.15, 0.15),
    size=None,
    crop="masked",
    label_smoothing=0.1,
    balance=0.5,
    keep="last",
    identity_start=True,
    augmentation=Augmentation(
        zoom=(0.9, 1.15),
        shift=0.04,
        rotation=180,
        brightness=0.3,
        contrast=0.3,
        saturation=0.2,
        tint=0.02,  # any more washes out the tints that tell cultivars apart
        blur=1.0,
        noise=0.035,
        ground=0.25,
    ),
)
