"""Which runs each kind of study consists of."""

from collections.abc import Iterator
from dataclasses import replace

from ..core.errors import TrayLabError
from ..core.i18n import _, title_of
from ..imaging.preset import PAPER, Preset
from ..runs.catalogue import DEFAULT_MODEL, INSTANT, Entry, catalogue, entry_named
from ..runs.settings import HUB, RunSettings
from ..runs.tasks import TASKS
from .request import KINDS, MAX_RUNS, Request
from .study import Arm, Row

DEFAULT_FOLDS, DEFAULT_REPEATS = 5, 3
DEFAULT_DETECTOR, GENERATOR = "imp-yolov8", "srgan"
QUICK_EPOCHS, QUICK_SIZE = 30, 64
_RATE_FACTORS = (3, 1, 1 / 3)
_RAW = Preset(use_wavelet=False, use_lut=False, use_cap=False, use_contrast=False)


def papers() -> list[Entry]:
    """The first network of each paper that compares models."""
    leads: dict[int, Entry] = {}
    for entry in catalogue().values():
        if entry.role == "paper" and entry.paper and entry.paper.compared_with:
            leads.setdefault(id(entry.paper), entry)
    return list(leads.values())


def line_up(lead: Entry) -> list[str]:
    if lead.paper is None:
        raise TrayLabError(_("{model} belongs to no paper.").format(model=lead.title))
    own = [e.name for e in catalogue().values() if e.paper is lead.paper and e.role == "paper"]
    return [*lead.paper.compared_with, *own]


def ablation_tables(lead: Entry) -> dict[str, list[str]]:
    return lead.paper.studies.get("tables", {}) if lead.paper else {}


def can_study(kind: str, entry: Entry) -> bool:
    if kind == "strategies":
        return entry.task == "detect" and len(entry.recipes) > 2
    return TASKS[entry.task].grades and not (entry.name == INSTANT and KINDS[kind].chooses)


def completed(request: Request) -> Request:
    """With the models, epochs and input size that all its runs share spelt out."""
    kind = request.kind
    if kind == "ablation":
        request = _with_table(request)
    elif request.paper or (kind == "compare" and not request.models):
        lead = entry_named(request.paper or DEFAULT_MODEL)
        request = replace(request, paper=lead.name, models=line_up(lead) + request.models)
    names = request.models or [DEFAULT_DETECTOR if kind == "strategies" else DEFAULT_MODEL]
    entries = [entry_named(name) for name in dict.fromkeys(entry_named(n).name for n in names)]
    check_models(kind, entries)
    recipe = "paper" if kind == "strategies" else request.recipe
    epochs, size = _shared(replace(request, recipe=recipe), entries)
    return replace(
        request,
        models=[entry.name for entry in entries],
        recipe=recipe,
        epochs=request.epochs or (1 if kind == "latency" else epochs),
        size=request.size or size,
        folds=request.folds or (DEFAULT_FOLDS if kind == "kfold" else None),
        repeats=request.repeats or (DEFAULT_REPEATS if kind == "repeats" else None),
    )


def arms_of(request: Request) -> list[Arm]:
    """Of a `completed` request: each variant in each fold with each seed."""
    vary = {"enhancement": _presets, "learning-rate": _rates, "strategies": _strategies}
    plain = [_plain(request, entry_named(name)) for name in request.models]
    variants = plain
    if request.kind in vary:
        variants = [variant for arm in plain for variant in vary[request.kind](request, arm)]
    folds = range(1, request.folds + 1) if request.folds else [None]
    if len(variants) * len(folds) * (request.repeats or 1) > MAX_RUNS:
        raise TrayLabError(_("A study may have at most {runs:,} runs.").format(runs=MAX_RUNS))
    arms = [
        replace(arm, settings=replace(arm.settings, seed=request.seed + repeat), fold=fold)
        for arm in variants
        for fold in folds
        for repeat in range(request.repeats or 1)
    ]
    for arm in arms:
        own = published_for(arm.settings, "kfold").get(str(arm.fold))
        if own and request.kind == "kfold" and request.folds == DEFAULT_FOLDS:
            arm.published = _score(own)
    if request.kind == "strategies":
        shared = {"epochs": request.epochs, "seed": request.seed, "device": request.device}
        arms.insert(0, Arm(entry_named(GENERATOR).title, RunSettings(GENERATOR, **shared)))  # type: ignore[arg-type]
    return arms


def published_for(settings: RunSettings, kind: str) -> dict[str, float]:
    """What any paper printed for this model in this kind of study, as it printed it."""
    found: dict[str, float] = {}
    for lead in papers():
        assert lead.paper
        found |= lead.paper.studies.get("published", {}).get(kind, {}).get(settings.model, {})
    return found


def check_models(kind: str, entries: list[Entry]) -> None:
    for entry in entries:
        if not can_study(kind, entry):
            reason = _("{model} has no place in a study of the kind {kind}. Choose another model.")
            raise TrayLabError(reason.format(model=entry.title, kind=kind))
    if len({entry.task == "classify" for entry in entries}) > 1:
        raise TrayLabError(_("Classifiers and detectors are scored differently. Study them apart."))


def _with_table(request: Request) -> Request:
    if len(request.models) + bool(request.paper) > 1:
        raise TrayLabError(_("An ablation is of one paper. To pick the models, use compare."))
    lead = entry_named(request.paper or next(iter(request.models), DEFAULT_MODEL))
    tables, table = ablation_tables(lead), request.table or "ablation"
    if not tables:
        known = ", ".join(entry.name for entry in papers() if ablation_tables(entry))
        reason = _("{model} has no published ablation. These have: {known}.")
        raise TrayLabError(reason.format(model=lead.title, known=known))
    if table not in tables:
        reason = _("The table for {model} must be one of: {tables}.")
        raise TrayLabError(reason.format(model=lead.title, tables=", ".join(tables)))
    return replace(request, paper=lead.name, table=table, models=tables[table])


def _shared(request: Request, entries: list[Entry]) -> tuple[int, int | None]:
    """The epochs and size to use unless told. A detector's quick size follows from the photos."""
    named = [entry_named(request.paper)] if request.paper else entries
    paper = next((entry.paper for entry in named if entry.paper), None)
    if request.recipe != "quick" and paper:
        return round(paper.recipe.epochs), paper.recipe.size
    if entries[0].task != "classify":
        return QUICK_EPOCHS, None
    return QUICK_EPOCHS, max(QUICK_SIZE, *(entry.smallest for entry in entries))


def _plain(request: Request, entry: Entry) -> Arm:
    pretrained = request.pretrained and entry.has_pretrained
    # A blend with Instant would hide how the networks differ.
    options: Row = {"alone": True} if request.recipe == "quick" else {}
    if entry.task == "cascade":
        options["restoration"] = "auto"  # or its row would repeat its detector's
    if KINDS[request.kind].chooses:
        options["keep_validation"] = True
    settings = RunSettings(
        entry.name,
        "quick" if entry.name == INSTANT else request.recipe,
        epochs=request.epochs,
        size=request.size,
        batch=request.batch,
        classes=request.classes,
        preset=None if entry.name == INSTANT else request.preset,
        pretrained=HUB if pretrained else None,
        device=request.device,
        options=options,
        recipe_of=request.paper,
    )
    title = title_of(entry.title)
    label = _("{model}, pretrained").format(model=title) if pretrained else title
    shown = request.kind in ("compare", "ablation", "repeats")
    return Arm(label, settings, _published(request, entry) if shown else {})


def _published(request: Request, entry: Entry) -> Row:
    """In a line-up, only that paper's figures: another's come from yet other data."""
    paper = entry_named(request.paper).paper if request.paper else entry.paper
    if paper and paper is not entry.paper:
        return _score(paper.studies.get("published", {}).get("compare", {}).get(entry.name))
    own = entry.published
    counts = {"published_parameters": round(own["millions"] * 1e6)} if "millions" in own else {}
    return _score(own.get("accuracy") or own.get("map50")) | counts


def _score(percent: float | None) -> Row:
    return {"published": round(percent / 100, 6)} if percent else {}


def _varied(request: Request, arm: Arm, name: str, percent: float | None, **changes: object) -> Arm:
    label = f"{arm.label}, {name}" if len(request.models) > 1 else name
    return Arm(label, replace(arm.settings, **changes), _score(percent))  # type: ignore[arg-type]


def _presets(request: Request, arm: Arm) -> Iterator[Arm]:
    printed, recipe = published_for(arm.settings, request.kind), arm.settings.full_recipe()
    # Given no preset, these recipes would bring their own.
    raw = _RAW.to_dict() if recipe.enhance or recipe.median else None
    yield _varied(request, arm, _("Raw"), printed.get("raw"), preset=raw)
    names = [_("Raw")]
    for preset in dict.fromkeys(map(Preset.from_dict, request.presets or [PAPER.to_dict()])):
        name = title_of(preset.name) if preset.name else _("Preset")
        names.append(f"{name} ({len(names)})" if name in names else name)
        percent = printed.get("enhanced") if preset == PAPER else None
        yield _varied(request, arm, names[-1], percent, preset=preset.to_dict())


def _rates(request: Request, arm: Arm) -> Iterator[Arm]:
    printed = {float(k): v for k, v in published_for(arm.settings, request.kind).items()}
    usual = arm.settings.full_recipe().learning_rate
    rates = [float(f"{usual * factor:.2g}") for factor in _RATE_FACTORS]
    if request.recipe == "paper" and printed:
        rates = list(printed)
    for rate in dict.fromkeys(request.rates or rates):
        yield _varied(request, arm, f"{rate:g}", printed.get(rate), learning_rate=rate)


def _strategies(request: Request, arm: Arm) -> Iterator[Arm]:
    """A strategy that the paper trains for twice as long has twice the epochs here too."""
    paper, printed = arm.settings.entry.paper, published_for(arm.settings, request.kind)
    assert paper and request.epochs
    titles = {
        "paper": _("Baseline"),
        "enhanced": _("Enhanced"),
        "two-round": _("Two rounds"),
        "extended": _("Extended"),
    }
    for name, changes in {"paper": {}, **paper.strategies}.items():
        longer = changes.get("epochs", paper.recipe.epochs) / paper.recipe.epochs
        epochs, title = round(request.epochs * longer), titles.get(name, name)
        yield _varied(request, arm, title, printed.get(name), recipe=name, epochs=epochs)
