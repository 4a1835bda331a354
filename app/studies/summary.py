"""A study's rows, and what is worked out across them."""

import json
from collections import defaultdict
from itertools import combinations
from typing import Any

from .request import KINDS
from .statistics import SIGNIFICANCE, agreement, holm, mcnemar, spread
from .study import Arm, Row, Study

AVERAGED = (
    "accuracy", "map50", "map50_95", "precision", "recall", "specificity", "f1", "weighted_f1",
    "good_f1", "validation", "singles", "trays", "per_second",
)  # fmt: skip
_PAIRED_KINDS = ("compare", "ablation", "enhancement", "kfold")


def rows_of(study: Study, arms: list[Arm] | None = None) -> list[Row]:
    """A run that failed has one row, with its `error`. One that has not ended has none."""
    rows = []
    for arm in study.arms if arms is None else arms:
        named: Row = {"label": arm.label, "model": arm.settings.model}
        if arm.fold:
            named["fold"] = arm.fold
        if study.request.repeats:
            named["seed"] = arm.settings.seed
        own = [{study.score: None, "error": arm.error}] if arm.error else arm.rows or []
        rows += [named | row | {"run": arm.run} for row in own]
    return rows


def by_label(study: Study) -> dict[str, list[Arm]]:
    """The arms that have given rows."""
    grouped = defaultdict(list)
    for arm in study.arms:
        if arm.rows:
            grouped[arm.label].append(arm)
    return grouped


def spreads(study: Study) -> list[Row]:
    """For each label, the `mean`, `std` and `variance` of every score over folds and seeds."""
    found = []
    for label, arms in by_label(study).items():
        rows = rows_of(study, arms)
        values = {name: [row[name] for row in rows if name in row] for name in AVERAGED}
        each = {name: spread(own)._asdict() for name, own in values.items() if own}
        parts = {
            p: {name: own[p] for name, own in each.items()} for p in ("mean", "std", "variance")
        }
        found.append({"label": label, "runs": len(arms), **parts})
    return found


def mcnemar_tests(study: Study) -> list[Row]:
    """Every pair of labels. Folds are pooled; further seeds are not, being the same pieces."""
    if study.request.kind not in _PAIRED_KINDS:
        return []
    right: dict[str, dict[str, bool]] = defaultdict(dict)
    for label, arms in by_label(study).items():
        for arm in arms:
            if arm.settings.seed == arms[0].settings.seed:
                right[label] |= json.loads(study.verdicts(arm).read_bytes())
    tests: list[Row] = [
        {"first": first, "second": second, **agreement(right[first], right[second])}
        for first, second in combinations(right, 2)
    ]
    p_values = [mcnemar(test["only_first"], test["only_second"]) for test in tests]
    for test, p, adjusted in zip(tests, p_values, holm(p_values), strict=True):
        test |= {"p": p, "p_holm": adjusted, "differ": adjusted < SIGNIFICANCE}
    return tests


def chosen(study: Study) -> str | None:
    """The label that did best on the validation photos. Test photos have no say."""
    if not KINDS[study.request.kind].chooses or study.waiting == study.arms:
        return None
    scores = {
        s["label"]: s["mean"]["validation"] for s in spreads(study) if "validation" in s["mean"]
    }
    return max(scores, key=scores.__getitem__, default=None)


def is_repeated(study: Study) -> bool:
    return bool(study.request.folds or study.request.repeats)


def document(study: Study) -> dict[str, Any]:
    """Plain JSON values."""
    found: dict[str, Any] = {
        "study": study.id,
        "kind": study.request.kind,
        "finished": not study.waiting,
        "epochs": study.request.epochs,
        "size": study.request.size,
        "rows": rows_of(study),
        "notices": study.notices,
    }
    if is_repeated(study):
        found["summary"] = summary = spreads(study)
        if len(summary) == 1:
            found |= {part: summary[0][part][study.score] for part in ("mean", "std", "variance")}
    if tests := mcnemar_tests(study):
        found["mcnemar"] = tests
    if best := chosen(study):
        found["chosen"] = best
    found["details"] = [{"run": arm.run, **arm.details} for arm in study.arms if arm.details]
    return found
