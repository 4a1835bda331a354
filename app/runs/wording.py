"""A run in words, the same in the window and on the command line."""

import time
from typing import Any

from ..core.i18n import _, title_of
from ..core.metrics import MEASURES
from ..project.runs import Run, RunState
from .catalogue import INSTANT, catalogue


def model_title(run: Run) -> str:
    entry = catalogue().get(run.settings["model"])
    return title_of(entry.title) if entry else run.settings["model"]


def run_title(run: Run) -> str:
    return _("Run {run}: {model}").format(run=run.id, model=model_title(run))


def state_text(run: Run) -> str:
    return {
        RunState.QUEUED: _("Queued"),
        RunState.RUNNING: _("Running"),
        RunState.DONE: _("Stopped early") if run.facts.get("stopped_early") else _("Done"),
        RunState.CANCELLED: _("Cancelled"),
        RunState.INTERRUPTED: _("Interrupted"),
        RunState.FAILED: _("Failed"),
    }[run.state]


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
    )


def run_header() -> tuple[str, ...]:
    return _("Run"), _("Model"), _("Recipe"), _("Started"), _("Took"), _("Score"), _("State")


def run_row(run: Run) -> tuple[str, ...]:
    scores = run.scores or {}
    if scores.get("pieces") and "accuracy" in scores:
        score = f"{scores['accuracy']:.1%}"
    else:
        score = scores.get("brief", "")
    recipe = "" if run.settings["model"] == INSTANT else title_of(run.settings["recipe"])
    started = time.strftime("%m-%d %H:%M", time.localtime(run.created_at))
    return (
        str(run.id),
        model_title(run),
        recipe,
        started,
        clock(run.seconds),
        score,
        state_text(run),
    )


def method(run: Run) -> str:
    text = _("{train_pieces:,} training, {val_pieces:,} validation and {test_pieces:,} test pieces")
    parts = [text.format(**run.facts)]
    if "size" in run.facts:
        device = run.facts["device"].upper()
        parts.append(_("{size} px on the {device}").format(size=run.facts["size"], device=device))
    if run.settings["preset"]:
        parts.append(
            _("preset {name}").format(name=title_of(run.settings["preset"].get("name", "")))
        )
    if run.settings["pretrained"]:
        parts.append(_("pretrained"))
    if run.scores and "network_alone" in run.scores:
        blended = _("blended with Instant; the network alone scores {network_alone:.1%}")
        parts.append(blended.format(**run.scores))
    return " · ".join(parts)


def headline(run: Run) -> str:
    scores = run.scores
    if scores is None:
        return state_text(run)
    if "headline" in scores:
        return scores["headline"]
    if not scores["pieces"]:
        return _("Not scored: there were no photos to spare.")
    if scores["pieces"] <= run.facts["test_pieces"]:
        text = _("Accuracy {accuracy} on {pieces:,} test pieces")
    else:
        text = _("Accuracy {accuracy} on {pieces:,} held-out pieces")
    text = text.format(accuracy=with_interval(scores, "accuracy"), pieces=scores["pieces"])
    if "trays" in scores and "singles" in scores:
        apart = _(
            "{text}: {trays[accuracy]:.1%} on trays, {singles[accuracy]:.1%} on single pieces"
        )
        return apart.format(text=text, **scores)
    return text


def with_interval(scores: dict[str, Any], measure: str) -> str:
    low, high = scores[f"{measure}_interval"]
    return f"{scores[measure]:.1%} ({100 * low:.0f}–{100 * high:.0f})"


def score_header() -> tuple[str, ...]:
    return _("Class"), _("Pieces"), _("Precision"), _("Recall"), _("Specificity"), _("F1")


def score_rows(scores: dict[str, Any]) -> list[tuple[str, ...]]:
    """Each class and both averages, with 95% intervals. Empty unless a classifier was scored."""
    if not scores.get("pieces") or "macro" not in scores:
        return []
    averages = (_("Macro average"), scores["macro"]), (_("Weighted average"), scores["weighted"])
    rows = []
    for name, own in (*scores["per_class"].items(), *averages):
        count = own.get("support", scores["pieces"])
        cells = [with_interval(own, measure) if count else "–" for measure in MEASURES]
        rows.append((title_of(name), f"{count:,}", *cells))
    return rows
