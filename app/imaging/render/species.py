"""Every produce but star anise, as settings of one rounded body."""

from dataclasses import dataclass, replace

import numpy as np

from .paint import Rng, log_uniform, natural_colour, pick

MARKINGS = (
    "mottle",
    "speckle",
    "stripes",
    "tip",
    "eye",
    "cap",
    "rim",
    "gape",
    "patch",
    "split",
    "peel",
)


@dataclass(frozen=True)
class Species:
    """Lengths are shares of half the piece's length."""

    name: str
    colour: tuple[float, ...]
    width: float
    bluntness: float = 2.0
    """1.5 is a spindle, 2 an ellipse, 4 nearly a rod."""
    taper: float = 0.0
    bend: float = 0.0
    lumps: float = 0.015
    corners: int = 0
    lobes: int = 0
    dome: float = 0.9
    wrinkles: float = 0.0
    wrinkle_size: float = 0.2
    grain: float = 2.0
    """How much longer wrinkles and mottles are along the piece than across it."""
    gloss: float = 0.15
    polish: float = 20
    markings: tuple[str, ...] = ()
    second_colour: tuple[float, ...] = (0.2, 0.12, 0.08)
    crease: float = 0.0
    """The share of pieces that lie with a groove showing."""
    stalk: float = 0.0
    beak: float = 0.0
    raggedness: float = 0.0
    knobs: float = 0.0
    """The size of the drupelets or folds that make up the piece, if any."""
    broken: float = 0.0
    clearness: float = 0.0
    colour_spread: float = 0.06


# fmt: off
SPECIES = {species.name: species for species in (
    Species("jujube", (0.48, 0.13, 0.11), 0.66, 2.4, 0.1, lumps=0.03, wrinkles=0.035, gloss=0.5),
    Species("goji", (0.80, 0.22, 0.10), 0.38, 1.8, 0.1, 0.08, 0.04, wrinkles=0.025, grain=4),
    Species("bean", (0.45, 0.11, 0.10), 0.5, 2.5, bend=0.2, gloss=0.55, polish=50),
    Species("pinto bean", (0.80, 0.68, 0.54), 0.62, 2.3, bend=0.1, markings=("mottle", "eye")),
    Species("coffee", (0.53, 0.48, 0.32), 0.73, 2.25, 0.05, dome=0.6, wrinkles=0.006, crease=0.55),
    Species("rice", (0.90, 0.88, 0.80), 0.27, 2.3, 0.06, 0.03, clearness=0.25, broken=0.05),
    Species("wheat", (0.76, 0.58, 0.35), 0.44, 2.1, 0.1, crease=0.5, markings=("tip",),
            second_colour=(0.85, 0.76, 0.6)),
    Species("oat", (0.80, 0.69, 0.45), 0.2, 1.5, 0.15, 0.04, wrinkles=0.008, grain=9, crease=0.4),
    Species("lentil", (0.80, 0.45, 0.22), 0.96, dome=0.4),
    Species("soybean", (0.86, 0.73, 0.48), 0.88, markings=("eye",), gloss=0.25),
    Species("chickpea", (0.82, 0.66, 0.45), 0.85, 1.8, 0.15, lumps=0.06, wrinkles=0.015,
            wrinkle_size=0.5, beak=0.2),
    Species("corn", (0.92, 0.66, 0.16), 0.72, 3.0, 0.3, lumps=0.04, dome=0.5, gloss=0.35,
            markings=("tip", "gape"), second_colour=(0.95, 0.9, 0.75)),
    Species("sunflower seed", (0.16, 0.15, 0.15), 0.45, 1.8, 0.4, markings=("stripes",),
            second_colour=(0.8, 0.78, 0.72)),
    Species("pumpkin seed", (0.88, 0.82, 0.66), 0.55, 1.9, 0.35, dome=0.25, markings=("rim",),
            second_colour=(0.95, 0.92, 0.82)),
    Species("buckwheat", (0.55, 0.38, 0.24), 0.8, corners=4),
    Species("peppercorn", (0.17, 0.13, 0.11), 0.95, lumps=0.03, wrinkles=0.05, grain=1),
    Species("berry", (0.20, 0.23, 0.38), 0.96, markings=("eye",), gloss=0.4, polish=40),
    Species("raisin", (0.25, 0.13, 0.12), 0.62, 2.3, lumps=0.08, wrinkles=0.06, gloss=0.5),
    Species("fig", (0.42, 0.36, 0.27), 0.85, 1.9, 0.25, lumps=0.05, wrinkles=0.04, grain=5,
            stalk=0.7),
    Species("hazelnut", (0.60, 0.37, 0.22), 0.9, 2.1, 0.1, grain=8, wrinkles=0.004,
            markings=("cap",), second_colour=(0.76, 0.68, 0.58), gloss=0.3),
    Species("almond", (0.64, 0.39, 0.21), 0.56, 1.9, 0.3, dome=0.6, wrinkles=0.01,
            wrinkle_size=0.07, grain=9),
    Species("pistachio", (0.84, 0.74, 0.57), 0.62, 2.0, 0.15, markings=("split",)),
    Species("peanut", (0.78, 0.64, 0.44), 0.42, 3.0, lobes=2, wrinkles=0.012, wrinkle_size=0.08),
    Species("cashew", (0.88, 0.76, 0.56), 0.36, 2.8, 0.15, 0.6),
    Species("walnut", (0.66, 0.49, 0.31), 0.85, lumps=0.03, wrinkles=0.035, crease=0.7),
    Species("kernel", (0.70, 0.50, 0.28), 0.75, 2.8, lumps=0.07, knobs=0.55, crease=0.9),
    Species("raspberry", (0.72, 0.16, 0.22), 0.88, taper=0.15, knobs=0.25, gloss=0.5),
    Species("pea", (0.50, 0.64, 0.33), 0.95, wrinkles=0.008, wrinkle_size=0.6),
    Species("flake", (0.86, 0.78, 0.62), 0.7, lumps=0.06, dome=0.1, raggedness=0.025, crease=0.6),
    Species("sweet", (0.85, 0.68, 0.2), 0.5, 4.0, lumps=0.07, wrinkles=0.09, wrinkle_size=0.35,
            gloss=1.0, polish=8),
    Species("coin", (0.68, 0.67, 0.63), 1.0, lumps=0, dome=0.05, gloss=0.3, polish=6,
            markings=("mint",)),
    Species("stone", (0.50, 0.49, 0.47), 0.75, lumps=0.04, corners=7, wrinkles=0.012, grain=1,
            gloss=0.05, markings=("speckle",)),
    Species("twig", (0.36, 0.26, 0.17), 0.09, 6.0, 0.15, 0.12, 0.03, wrinkles=0.008, grain=8),
)}
# fmt: on
FOREIGN = ("coin", "stone", "twig")


def invent_species(rng: Rng) -> Species:
    """A known species with some of its traits drawn afresh, so that no real one is a surprise."""
    base = pick(rng, list(SPECIES.values()))
    if base.name == "coin":
        metal = pick(rng, [base.colour, (0.66, 0.42, 0.28), (0.72, 0.6, 0.3)])
        return replace(base, colour=metal, colour_spread=0.15, gloss=rng.uniform(0.1, 0.8))
    fresh = {
        "width": rng.uniform(0.13, 1),
        "stalk": float(rng.random() < 0.2),
        "beak": rng.uniform(0, 0.4) * (rng.random() < 0.5),
        "raggedness": rng.uniform(0, 0.035) * (rng.random() < 0.4),
        "knobs": rng.uniform(0.15, 0.5) * (rng.random() < 0.15),
        "clearness": rng.uniform(0, 0.5) * (rng.random() < 0.25),
        "corners": int(rng.integers(4, 8) * (rng.random() < 0.25)),
        "bluntness": log_uniform(rng, 1.4, 4),
        "taper": rng.uniform(0, 0.45),
        "bend": rng.uniform(0, 0.3),
        "lumps": log_uniform(rng, 0.005, 0.11),
        "dome": rng.uniform(0.1, 1.1),
        "wrinkles": log_uniform(rng, 0.002, 0.06),
        "wrinkle_size": log_uniform(rng, 0.07, 0.5),
        "gloss": rng.random() ** 2,
        "polish": log_uniform(rng, 5, 120),
        "markings": tuple(pick(rng, MARKINGS) for _ in range(rng.integers(3))),
        "second_colour": tuple(natural_colour(rng)),
        "crease": rng.random() * (rng.random() < 0.4),
        "broken": rng.uniform(0, 0.3),
        "colour_spread": log_uniform(rng, 0.03, 0.35),
    }
    share = rng.uniform(0.1, 0.6)
    traits: dict = {name: value for name, value in fresh.items() if rng.random() < share}
    near = (np.array(base.colour) * rng.normal(1, 0.06, 3) * rng.uniform(0.7, 1.15)).clip(0, 1)
    return replace(
        base, colour=tuple(natural_colour(rng) if rng.random() < 0.55 else near), **traits
    )
