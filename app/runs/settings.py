"""What the user chooses for a run. Whatever is left out comes from the recipe."""

import math
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..imaging.crops import CropSpec
from ..imaging.preset import Preset
from .catalogue import DEFAULT_MODEL, Entry, entry_named
from .recipes import QUICK, Recipe

DEFAULT_MINUTES = 3.0
RECIPES = ("quick", "paper", "enhanced", "two-round", "extended")
DEVICES = ("auto", "cpu", "cuda", "mps")
PROJECT_SPLIT, ALL_PHOTOS = "project", "all"
HUB = "hub"
LIMITS: dict[str, tuple[float, float]] = {
    "minutes": (0.01, 100_000),
    "epochs": (1, 100_000),
    "size": (32, 4096),
    "batch": (2, 4096),
    "learning_rate": (1e-12, 1),
    "seed": (0, 2**31 - 1),
}
_PRETRAINED_QUICK: dict[str, Any] = {"optimiser": "adamw", "identity_start": False}
_PRETRAINED_RATE = 1e-3
# Each input size pays only if the network still sees this many crops. At 32 pixels the last
# feature maps shrink to a single cell, so that size is the last resort.
_CROPS_FOR_SIZE = {48: 6000} | dict.fromkeys((64, 96, 128, 160, 224), 60_000)


@dataclass(frozen=True)
class RunSettings:
    model: str = DEFAULT_MODEL
    recipe: str = "quick"
    minutes: float | None = None
    epochs: int | None = None
    size: int | None = None
    batch: int | None = None
    learning_rate: float | None = None
    seed: int = 42
    classes: dict[str, str] = field(default_factory=dict)
    """The project classes to learn, each with the name it is learnt under. Empty means all."""
    preset: dict[str, Any] | None = None
    pretrained: str | None = None
    """`HUB`, or a folder or file of weights."""
    split: str = PROJECT_SPLIT
    """`PROJECT_SPLIT`, `ALL_PHOTOS`, or a CSV file of photos and their splits."""
    device: str = "auto"
    options: dict[str, Any] = field(default_factory=dict)
    """Laid over the recipe's."""
    recipe_of: str | None = None
    """The model whose paper gives the published recipe, when a baseline stands in its line-up."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "model", self.entry.name)
        for name, (low, high) in LIMITS.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                reason = _("The setting {name} must lie between {low} and {high}.")
                raise TrayLabError(reason.format(name=name, low=low, high=high))
        if self.recipe not in self.entry.recipes:
            reason = _("The recipe for {model} must be one of: {recipes}.")
            known = ", ".join(self.entry.recipes)
            raise TrayLabError(reason.format(model=self.entry.title, recipes=known))
        if self.size and self.size > self.entry.largest:
            reason = _("{model} takes an input size of at most {size} pixels.")
            raise TrayLabError(reason.format(model=self.entry.title, size=self.entry.largest))
        if self.size and self.size < self.entry.smallest:
            reason = _("{model} needs an input size of at least {size} pixels.")
            raise TrayLabError(reason.format(model=self.entry.title, size=self.entry.smallest))
        if self.pretrained == HUB and not self.entry.has_pretrained:
            reason = _("No pretrained weights are published for {model}. Train it from scratch.")
            raise TrayLabError(reason.format(model=self.entry.title))

    @property
    def entry(self) -> Entry:
        return entry_named(self.model)

    @property
    def seconds(self) -> float:
        """The time that the whole run may take."""
        if self.minutes is None and (self.epochs or self.recipe != "quick"):
            return math.inf
        return 60 * (self.minutes or DEFAULT_MINUTES)

    @property
    def blends(self) -> bool:
        """Whether the model gets a second opinion from the features that `instant` uses."""
        return self.recipe == "quick" and not self.options.get("alone")

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def full_recipe(self) -> Recipe:
        entry, paper = self.entry, entry_named(self.recipe_of or self.model).paper
        if self.recipe != "quick" and paper:
            recipe, strategy = paper.recipe, paper.strategies.get(self.recipe, {})
            options = recipe.options | strategy.get("options", {})
            recipe = replace(recipe, **strategy | {"options": options})
            if recipe.scratch_rate and not self.pretrained:
                recipe = replace(recipe, learning_rate=recipe.scratch_rate)
        else:
            changes = (entry.paper.quick if entry.paper else {}) | entry.quick
            # A detector that starts from another run still learns best by its own recipe.
            if self.pretrained and (entry.task != "detect" or self.pretrained == HUB):
                rate = min(changes.get("learning_rate", 1), _PRETRAINED_RATE)
                changes |= _PRETRAINED_QUICK | {"learning_rate": rate}
            recipe = replace(QUICK, **changes)
        chosen = {
            name: getattr(self, name) for name in ("epochs", "size", "batch", "learning_rate")
        }
        recipe = replace(recipe, options=recipe.options | self.options)
        return replace(recipe, **{name: value for name, value in chosen.items() if value})

    def crop_spec(self, size: int) -> CropSpec:
        recipe = self.full_recipe()
        preset = Preset.from_dict(self.preset) if self.preset else None
        if preset is None and recipe.enhance:
            preset = Preset()
        elif preset is None and recipe.median:
            off = dict.fromkeys(("use_wavelet", "use_lut", "use_cap", "use_contrast"), False)
            preset = Preset.from_dict({**Preset(denoise="median").to_dict(), **off})
        if recipe.crop == "masked":
            return CropSpec(size, preset=preset)
        return (CropSpec.plain if recipe.crop == "plain" else CropSpec.cut_out)(size, preset)

    def input_size(self, piece_pixels: float, gmacs_per_second: float) -> int:
        """The largest size that both the pieces' resolution and the time can fill."""
        if fixed := self.full_recipe().size:
            return fixed
        entry = self.entry
        work = gmacs_per_second * 60 * (self.minutes or DEFAULT_MINUTES)
        work *= 10 if self.pretrained else 1  # it needs far fewer crops
        fitting = [
            size
            for size, crops in _CROPS_FOR_SIZE.items()
            if size <= max(48, 2 * piece_pixels) and crops * entry.gmacs * (size / 224) ** 2 <= work
        ]
        return max(entry.smallest, 64 if self.pretrained else 0, *fitting)
