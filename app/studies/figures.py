"""A study's figures, drawn with Matplotlib's objects alone, which any thread may do."""

import io
import math
import textwrap
import threading
import warnings
from collections.abc import Callable
from functools import cache
from itertools import cycle
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..core.classes import PALETTE
from ..core.fonts import figure_fonts
from ..core.i18n import _, title_of
from ..imaging.photos import read_photo
from ..imaging.spoiling import SPOILS
from .study import Study
from .summary import by_label, is_repeated, rows_of, spreads
from .tables import COLUMNS, CONDITIONS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WIDTH = 8.0
_NUMBERED_UP_TO = 12
_drawing = threading.Lock()  # Matplotlib's settings are global


class Chart(NamedTuple):
    name: str
    """For its file."""
    title: str
    draw: Callable[["Figure", Study], None]


def charts_of(study: Study) -> list[Chart]:
    kind, rows = study.request.kind, [row for row in rows_of(study) if "error" not in row]
    details = [arm.details for arm in study.arms if arm.rows]
    offered = {
        Chart("scores", _("Scores"), _scores): kind not in ("robustness", "latency"),
        Chart("robustness", _("Robustness"), _robustness): kind == "robustness",
        Chart("latency", _("Speed"), _latency): kind == "latency",
        Chart("speed", _("Score against speed"), _speed): any("file_bytes" in r for r in rows),
        Chart("confusion", _("Confusion matrices"), _confusions): any(details),
        Chart("curves", _("Validation curves"), _curves): any(d.get("curve") for d in details),
        Chart("grad-cam", "Grad-CAM", _heat_maps): any("explained" in d for d in details),
    }
    return [chart for chart, applies in offered.items() if applies and rows]


def rendered(chart: Chart, study: Study, format: str, dpi: int = 200) -> bytes:
    """As `png` or `svg`."""
    import matplotlib
    from matplotlib.figure import Figure

    buffer = io.BytesIO()
    with _drawing, matplotlib.rc_context(_style()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure((_WIDTH, 4.5), layout="constrained")
        chart.draw(figure, study)
        figure.savefig(buffer, format=format, dpi=dpi)
    return buffer.getvalue()


@cache
def _style() -> Any:
    from matplotlib.rcsetup import cycler

    lines = cycler(linestyle=["-", "--", ":"]) * cycler(color=PALETTE)
    return {
        "font.family": figure_fonts(),
        "font.size": 9,
        "text.parse_math": False,  # a class may be named with dollar signs
        "axes.prop_cycle": lines,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
    }


def _bars(figure: "Figure", labels: list[str], values: list[float], title: str) -> Any:
    figure.set_figheight(1.3 + 0.36 * max(len(labels), 3))
    axes = figure.subplots()
    bars = axes.barh(range(len(labels)), values, 0.6, color=PALETTE[4])
    axes.bar_label(
        bars, fmt="%.1f", label_type="center" if min(values) > max(values) / 8 else "edge"
    )
    axes.set(xlabel=title, yticks=range(len(labels)), yticklabels=labels)
    spare = max(3 - len(labels), 0) / 2  # or a lone bar would fill the figure
    axes.set_ylim(len(labels) - 0.5 + spare, -0.5 - spare)
    return axes


def _scores(figure: "Figure", study: Study) -> None:
    rows, score = [row for row in rows_of(study) if "error" not in row], study.score
    bars: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        label = _("{label} + cascade").format(**row) if row.get("cascade") else row["label"]
        bars.setdefault(label, []).append(row)
    means = [100 * float(np.mean([row[score] for row in own])) for own in bars.values()]
    axes = _bars(figure, list(bars), means, COLUMNS[score].title)
    marks = {}
    for place, own in enumerate(bars.values()):
        if is_repeated(study):
            each = [100 * row[score] for row in own]
            marks[_("Each run")] = axes.plot(each, [place] * len(own), "k|", clip_on=False)[0]
        elif "accuracy_interval" in own[0]:
            ends = [100 * end for end in own[0]["accuracy_interval"]]
            marks[_("95% interval")] = axes.plot(ends, [place + 0.22] * 2, "k|-", linewidth=1)[0]
        if printed := [100 * row["published"] for row in own if "published" in row]:
            mark = axes.plot(np.mean(printed), place, "D", color=PALETTE[5], clip_on=False)[0]
            marks[_("Published, on other data")] = mark
    axes.set_xlim(0, 100)
    if marks:
        figure.legend(list(marks.values()), list(marks), loc="outside upper right", ncols=3)


def _latency(figure: "Figure", study: Study) -> None:
    rows = [row for row in rows_of(study) if "error" not in row]
    labels = [_("{label}: {engine}, batch {batch}").format(**row) for row in rows]
    _bars(figure, labels, [row["per_second"] for row in rows], COLUMNS["per_second"].title)


def _speed(figure: "Figure", study: Study) -> None:
    from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

    axes, timed = figure.subplots(), [s for s in spreads(study) if "per_second" in s["mean"]]
    for own, marker in zip(timed, cycle("osD^v")):
        point = own["mean"]["per_second"], 100 * own["mean"][study.score]
        axes.plot(*point, marker=marker, linestyle="", markersize=8)
    speed = _("Images a second (ONNX Runtime, batch 1)")
    axes.set(xscale="log", xlabel=speed, ylabel=COLUMNS[study.score].title)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, place: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.3)
    figure.legend(axes.lines, [own["label"] for own in timed], loc="outside right upper")


def _robustness(figure: "Figure", study: Study) -> None:
    figure.set_figheight(3.4)
    panels, models = figure.subplots(1, len(SPOILS), sharey=True), by_label(study)
    for axes, condition in zip(panels, SPOILS, strict=True):
        for arms in models.values():
            own = [row for row in rows_of(study, arms) if row["condition"] in ("clean", condition)]
            scores = [100 * row[study.score] for row in own]
            axes.plot([row["strength"] for row in own], scores, marker="o", clip_on=False)
        axes.set(title=CONDITIONS[condition], xlabel=COLUMNS["strength"].title, ylim=(0, 100))
        axes.grid(alpha=0.3)
    panels[0].set_ylabel(COLUMNS[study.score].title)
    figure.legend(panels[0].lines, list(models), loc="outside lower center", ncols=4)


def _curves(figure: "Figure", study: Study) -> None:
    axes, lines = figure.subplots(), dict[str, Any]()
    for label, arms in by_label(study).items():
        for curve in filter(None, (arm.details["curve"] for arm in arms)):
            same = lines.get(label)
            look: Any = (
                {"color": same.get_color(), "linestyle": same.get_linestyle()} if same else {}
            )
            epochs, scores = np.transpose(curve)
            lines[label] = axes.plot(epochs, 100 * scores, marker=".", **look)[0]
    measure = _("Validation {measure}").format(measure=COLUMNS[study.score].title)
    axes.set(xlabel=_("Epoch"), ylabel=measure)
    axes.grid(alpha=0.3)
    figure.legend(list(lines.values()), list(lines), loc="outside right upper")


def _confusions(figure: "Figure", study: Study) -> None:
    """Each row sums to 100%. Folds and seeds are added up."""
    models = by_label(study)
    across = len(models) if len(models) < 4 else math.ceil(math.sqrt(2 * len(models)))
    down = math.ceil(len(models) / across)
    figure.set_size_inches(max(3.1 * across + 0.6, 4.8), 3.2 * down + 0.6)
    for number, (label, arms) in enumerate(models.items(), 1):
        axes, counts = (
            figure.add_subplot(down, across, number),
            [a.details["confusion"] for a in arms],
        )
        shares = np.sum(counts, axis=0) / np.maximum(np.sum(counts, axis=(0, 2)), 1)[:, None]
        titles = map(title_of, arms[0].details["classes"])
        names = [textwrap.shorten(title, 24, placeholder="…") for title in titles]
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        axes.set_title(label)
        axes.set_xticks(range(len(names)), names, rotation=45, ha="right")
        axes.set_yticks(range(len(names)), names)
        for (row, column), share in np.ndenumerate(shares):
            if share and len(names) <= _NUMBERED_UP_TO:
                ink = "white" if share > 0.5 else "black"
                axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center", color=ink)
    figure.supxlabel(_("Predicted class (% of the row)"))
    figure.supylabel(_("True class"))


def _heat_maps(figure: "Figure", study: Study) -> None:
    """The pieces, then a row a model, each under the chance that it gave the true class."""
    arms = [arm for arm in study.arms if arm.rows and "explained" in arm.details]
    strips = [np.vsplit(read_photo(study.heat_maps(arm)), 2) for arm in arms]
    lines = [("", strips[0][0], [title_of(name) for name, _chance in arms[0].details["explained"]])]
    for arm, (_pieces, heat) in zip(arms, strips, strict=True):
        lines.append(
            (arm.label, heat, [f"{chance:.0%}" for _name, chance in arm.details["explained"]])
        )
    figure.set_size_inches(1.8 + 1.25 * len(lines[0][2]), 1.5 * len(lines))
    for axes, (label, strip, captions) in zip(figure.subplots(len(lines)), lines, strict=True):
        axes.imshow(strip, extent=(0, len(captions), 0, 1))
        axes.set_xticks(np.arange(len(captions)) + 0.5, captions)
        axes.set_yticks([0.5], [label])
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.spines[:].set_visible(False)
