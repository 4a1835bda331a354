"""The networks that can be trained, read from one TOML file a paper. It needs no torch."""

import difflib
import tomllib
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..core.shipped import shipped
from .recipes import Augmentation, Recipe

INSTANT = "instant"
DEFAULT_MODEL = "ju-litemobileatt"
PAPER_SIZE = 224
ROLES = ("paper", "instant", "baseline", "variant")


@dataclass(frozen=True)
class Paper:
    title: str
    short: str
    classes: int
    compared_with: list[str]
    recipe: Recipe
    quick: dict[str, Any]
    """What its networks change in the `quick` recipe."""
    strategies: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Further recipes of the paper, each as its changes to `recipe`."""
    studies: dict[str, Any] = field(default_factory=dict)
    """Its ablation `tables`, and by kind of study the scores that it `published`."""


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    role: Literal["paper", "instant", "baseline", "variant"]
    paper: Paper | None = None
    task: str = "classify"
    builder: str = ""
    """The module of `nets` whose `build(classes, size, **switches)` makes it."""
    switches: dict[str, Any] = field(default_factory=dict)
    parameters: int = 0
    """With the paper's classes, at its input size."""
    gmacs: float = 0
    published: dict[str, float] = field(default_factory=dict)
    weights: str | None = None
    """The Hugging Face repository of timm's pretrained copy of this network."""
    smallest: int = 32
    """The smallest input that leaves something of the last feature map."""
    largest: int = 512
    quick: dict[str, Any] = field(default_factory=dict)
    """What it changes in the `quick` recipe, after its paper's changes."""

    @property
    def recipes(self) -> tuple[str, ...]:
        return "quick", "paper", *(self.paper.strategies if self.paper else ())

    @property
    def has_pretrained(self) -> bool:
        return bool(self.weights) or self.switches.get("library") == "torchvision"


@cache
def catalogue() -> dict[str, Entry]:
    entries = [Entry(INSTANT, _("Instant"), "instant")]
    for path in sorted(shipped("models").glob("*.toml")):
        stored = tomllib.loads(path.read_text("utf-8"))
        augmentation = Augmentation(**stored["recipe"].pop("augmentation", {}))
        recipe = Recipe(**stored["recipe"], augmentation=augmentation)
        paper = Paper(
            **stored["paper"],
            recipe=recipe,
            quick=stored.get("quick", {}),
            strategies=stored.get("strategies", {}),
            studies=stored.get("studies", {}),
        )
        entries += [Entry(**network, paper=paper) for network in stored["networks"]]
    entries.sort(key=lambda e: (ROLES.index(e.role), e.name != DEFAULT_MODEL))
    return {entry.name: entry for entry in entries}


def entry_named(name: str) -> Entry:
    """Case and punctuation don't count, so `MobileNetV2` finds `mobilenet_v2`."""
    by_letters = {_letters(known): entry for known, entry in catalogue().items()}
    if _letters(name) in by_letters:
        return by_letters[_letters(name)]
    nearest = difflib.get_close_matches(name.lower(), catalogue(), n=1, cutoff=0)[0]
    reason = _("There is no model “{name}”. The nearest is {nearest}; `traylab models` lists all.")
    raise TrayLabError(reason.format(name=name, nearest=nearest))


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
