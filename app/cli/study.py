"""`traylab study`"""

from pathlib import Path
from typing import Any

import click

from ..core.errors import TrayLabError
from ..core.i18n import _
from ..project.presets import choose_preset
from ..project.project import Project
from ..runs.settings import DEVICES
from ..runs.settings import LIMITS as RUN_LIMITS
from ..studies.estimate import estimate_text
from ..studies.planning import plan_study, start_study
from ..studies.request import KINDS, LIMITS, Request
from .common import Outcome, project_argument, reported
from .studies import carry_out, out_option, ray_option, study_outcome
from .train import class_map, class_option, number_option

_KINDS = "\n".join(f"{name}: {kind.gives}" for name, kind in KINDS.items())


@click.command(
    help=_("Run one of the papers' experiments on this project. Run it again to resume it."),
    epilog=f"\b\n{_KINDS}",
)
@project_argument
@click.argument("kind", type=click.Choice(list(KINDS)), metavar="KIND")
@click.option(
    "--model",
    "--models",
    "models",
    multiple=True,
    metavar="NAME",
    help=_("Repeat it, or list several with commas."),
)
@click.option("--paper", metavar="NAME", help=_("The line-up or ablation of this network's paper."))
@click.option("--table", metavar="NAME", help=_("Another of its tables, such as ca-position."))
@click.option("--run", "runs", type=int, multiple=True, help=_("Examine a finished run instead."))
@click.option(
    "--preset",
    "presets",
    multiple=True,
    metavar="NAME|FILE",
    help=_("For every network; or, in an enhancement study, to set against raw."),
)
@click.option(
    "--rate",
    "rates",
    type=click.FloatRange(*RUN_LIMITS["learning_rate"]),
    multiple=True,
    help=_("A learning rate to try."),
)
@click.option("--good", metavar="CLASS", help=_("The class whose F1 a sweep reports."))
@click.option("--folds", type=click.IntRange(*LIMITS["folds"]), help=_("Cross-validate by group."))
@click.option(
    "--repeats", "--seeds", type=click.IntRange(*LIMITS["repeats"]), help=_("How many seeds.")
)
@click.option("--recipe", type=click.Choice(["quick", "paper"]), default="quick", show_default=True)
@number_option("epochs", int, _("Of every run."))
@number_option("size", int, _("Input size in pixels, of every run."))
@number_option("batch", int, _("Examples a step."))
@number_option("seed", int, _("The first seed. It also deals the folds."))
@class_option
@click.option(
    "--pretrained", is_flag=True, help=_("Start from ImageNet weights where there are any.")
)
@click.option("--device", type=click.Choice(DEVICES), default="auto", show_default=True)
@click.option("--estimate", is_flag=True, help=_("Only list the runs and say how long they take."))
@ray_option
@out_option
@reported
def command(
    folder: Path, estimate: bool, ray: str | None, out: Path | None, **choices: Any
) -> Outcome:
    with Project.open(folder) as project:
        plan = plan_study(project, _request(project, **choices))
        if estimate:
            runs = [{"label": a.label, "fold": a.fold, "seconds": a.seconds} for a in plan.arms]
            labels = dict.fromkeys(arm.label for arm in plan.arms)
            text = "\n".join([*labels, *plan.notices, estimate_text(len(runs), plan.seconds)])
            return Outcome({"rows": [], "runs": runs, "seconds": plan.seconds}, text)
        study, problems = carry_out(project, start_study(project, plan), ray)
    return study_outcome(study, out, problems)


def _request(
    project: Project,
    models: tuple[str, ...],
    presets: tuple[str, ...],
    classes: tuple[str, ...],
    **plain: Any,
) -> Request:
    chosen: dict[str, Any] = {k: list(v) if isinstance(v, tuple) else v for k, v in plain.items()}
    chosen |= {
        "models": [name for names in models for name in names.split(",") if name.strip()],
        "presets": [choose_preset(project, name).to_dict() for name in presets],
        "classes": class_map(classes, [piece_class.name for piece_class in project.classes()]),
    }
    if chosen["kind"] != "enhancement" and len(presets) == 1:
        chosen["preset"] = chosen.pop("presets")[0]
    try:
        return Request(**{name: value for name, value in chosen.items() if value is not None})
    except TrayLabError as error:
        raise click.UsageError(str(error)) from None
