"""What the user asks of a study, and the kinds that there are."""

from dataclasses import dataclass, field
from typing import Any

from ..core.errors import TrayLabError
from ..core.i18n import _

MAX_RUNS = 1000
LIMITS = {"folds": (2, 100), "repeats": (2, 100)}


@dataclass(frozen=True)
class Kind:
    title: str
    gives: str
    takes: tuple[str, ...]
    """The fields of a `Request` that mean something to it, beside models and run settings."""
    chooses: bool = False
    """It picks a winner, which only validation photos may do."""


_CROSSED = "folds", "repeats"
KINDS = {
    "compare": Kind(
        _("Compare models"),
        _("Scores, size, speed, confusion matrices, Grad-CAM and McNemar tests on one split."),
        ("paper", "runs", *_CROSSED),
    ),
    "ablation": Kind(
        _("Ablation"),
        _("A paper's network with its parts switched on and off, or moved."),
        ("paper", "table", *_CROSSED),
    ),
    "enhancement": Kind(
        _("Enhancement"),
        _("The same network on raw pieces, and on pieces enhanced by each preset."),
        ("presets", *_CROSSED),
        chooses=True,
    ),
    "kfold": Kind(
        _("Cross-validation"),
        _("Every group of photos is tested once, by a model that has not seen it."),
        ("paper", *_CROSSED),
    ),
    "repeats": Kind(
        _("Repeats"), _("Several seeds, with the mean and the variance."), ("paper", *_CROSSED)
    ),
    "learning-rate": Kind(
        _("Learning rate"),
        _("A sweep of rates, with the best epoch and the good class's F1."),
        ("paper", "rates", "good", *_CROSSED),
        chooses=True,
    ),
    "robustness": Kind(
        _("Robustness"),
        _("Scores under uneven light, noise, motion blur and occlusion of rising strength."),
        ("paper", "runs"),
    ),
    "strategies": Kind(
        _("Training strategies"),
        _("The star anise paper's four ways to train a detector, with and without the cascade."),
        (),
    ),
    "latency": Kind(
        _("Latency"),
        _("Speed at batch 1 and 16, in torch and in ONNX Runtime."),
        ("paper", "runs"),
    ),
}
_OPTIONAL = sorted({name for kind in KINDS.values() for name in kind.takes})


@dataclass(frozen=True)
class Request:
    kind: str
    models: list[str] = field(default_factory=list)
    paper: str | None = None
    """A paper's network, which stands for that paper's line-up or ablation."""
    table: str | None = None
    """Which of the paper's ablation tables."""
    runs: list[int] = field(default_factory=list)
    """Finished runs to examine, in place of new ones."""
    presets: list[dict[str, Any]] = field(default_factory=list)
    """To set against raw pieces."""
    preset: dict[str, Any] | None = None
    """For every network of any other kind of study."""
    rates: list[float] = field(default_factory=list)
    good: str | None = None
    folds: int | None = None
    repeats: int | None = None
    recipe: str = "quick"
    epochs: int | None = None
    size: int | None = None
    batch: int | None = None
    seed: int = 42
    classes: dict[str, str] = field(default_factory=dict)
    pretrained: bool = False
    device: str = "auto"

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            reason = _("The kind of study must be one of: {kinds}.")
            raise TrayLabError(reason.format(kinds=", ".join(KINDS)))
        for name in _OPTIONAL:
            if getattr(self, name) and name not in KINDS[self.kind].takes:
                reason = _("A study of the kind {kind} takes no {setting}.")
                raise TrayLabError(reason.format(kind=self.kind, setting=name))
        for name, (low, high) in LIMITS.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                reason = _("The setting {name} must lie between {low} and {high}.")
                raise TrayLabError(reason.format(name=name, low=low, high=high))
        if self.runs and (self.models or self.paper or self.folds or self.repeats or self.preset):
            raise TrayLabError(_("Choose finished runs or models to train, not both."))
