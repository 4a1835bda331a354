"""The dialog that sets a study up, and says how long it will take."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
)

from ...core.errors import TrayLabError
from ...core.i18n import _, title_of
from ...core.user import preference, set_preference
from ...project.presets import presets
from ...project.runs import stored_runs
from ...runs.catalogue import DEFAULT_MODEL, catalogue, entry_named
from ...runs.settings import LIMITS as RUN_LIMITS
from ...runs.wording import run_title
from ...studies import arms
from ...studies.estimate import estimate_text
from ...studies.planning import Plan, plan_study
from ...studies.request import KINDS, LIMITS, Request
from ...workers.jobs import Latest
from ..widgets.basics import row, text_label
from ..widgets.form_dialog import FormDialog
from ..workbench import Workbench

RAY_PREFERENCE = "ray_address"
_VALUE = Qt.ItemDataRole.UserRole
Choices = Iterable[tuple[str, Any]]


class Ticks(QListWidget):
    def __init__(self, height: int) -> None:
        super().__init__()
        self.setFixedHeight(height)

    def offer(self, choices: Choices, ticked: Iterable[Any] = ()) -> None:
        self.clear()
        for title, value in choices:
            item = QListWidgetItem(title)
            item.setData(_VALUE, value)
            item.setCheckState(
                Qt.CheckState.Checked if value in ticked else Qt.CheckState.Unchecked
            )
            self.addItem(item)

    def ticked(self) -> list[Any]:
        items = map(self.item, range(self.count()))
        return [item.data(_VALUE) for item in items if item.checkState() == Qt.CheckState.Checked]


class StudyForm(FormDialog):
    def __init__(
        self, bench: Workbench, planner: Latest, start: Callable[[Plan, str], None]
    ) -> None:
        super().__init__(bench.window, _("New study"), _("Start"))
        self._project, self._planner, self._start = bench.project, planner, start
        self._presets = presets(bench.project)
        self._plan: Plan | None = None
        self.kind, self.source, self.good, self.recipe = (QComboBox() for _n in range(4))
        self.preset = QComboBox()
        self.models, self.presets = Ticks(150), Ticks(66)
        self.rates = QLineEdit(placeholderText=_("Three round the recipe's, or list your own"))
        self.folds, self.repeats = (_spin(1, LIMITS[n][1]) for n in ("folds", "repeats"))
        self.epochs, self.side, self.batch = (
            _spin(0, int(RUN_LIMITS[name][1]), _("Auto")) for name in ("epochs", "size", "batch")
        )
        self.pretrained = QCheckBox(_("Start from ImageNet weights where there are any"))
        self.ray = QLineEdit(preference(RAY_PREFERENCE, ""))
        self.ray.setPlaceholderText(_("HOST:PORT, or empty for this computer"))
        self.gives, self.estimate = text_label(muted=True), text_label(wrap=True)
        _fill(self.kind, ((kind.title, name) for name, kind in KINDS.items()))
        _fill(self.recipe, ((_("Quick"), "quick"), (_("As published"), "paper")))
        _fill(self.good, [(_("Auto"), None), *((title_of(c.name), c.name) for c in bench.classes)])
        self.presets.offer(
            ((title_of(name), name) for name in self._presets), list(self._presets)[:1]
        )
        _fill(self.preset, [(_("The recipe's"), None), *((title_of(n), n) for n in self._presets)])
        self._lay_out()
        self._connect()
        self.kind.setFocus()
        self._kind_chosen()

    def request(self) -> Request:
        kind, source = self.kind.currentData(), self.source.currentData() or {}
        ticked = self.models.ticked()
        if not ticked and not source.get("paper"):
            raise TrayLabError(_("Tick at least one model."))
        own = {
            "presets": [self._presets[name].to_dict() for name in self.presets.ticked()],
            "rates": _numbers(self.rates.text()) if kind == "learning-rate" else [],
            "good": self.good.currentData(),
            "folds": self.folds.value() if self.folds.value() > 1 else None,
            "repeats": self.repeats.value() if self.repeats.value() > 1 else None,
        }
        if source.get("runs"):
            return Request(kind, runs=ticked)
        shared = self._presets.get(self.preset.currentData()) if kind != "enhancement" else None
        return Request(
            kind,
            **(source or {"models": ticked}),
            **{name: value for name, value in own.items() if name in KINDS[kind].takes},
            recipe=self.recipe.currentData(),
            preset=shared.to_dict() if shared else None,
            epochs=self.epochs.value() or None,
            size=self.side.value() or None,
            batch=self.batch.value() or None,
            pretrained=self.pretrained.isChecked(),
        )

    def apply(self) -> None:
        if self._plan:
            set_preference(RAY_PREFERENCE, self.ray.text().strip())
            self._start(self._plan, self.ray.text().strip())

    def done(self, result: int) -> None:
        self._planner.discard()
        super().done(result)

    def _lay_out(self) -> None:
        self.setMinimumWidth(680)
        self._crossing = row(self.folds, text_label(_("Seeds")), self.repeats, None)
        self._training = row(
            self.epochs,
            text_label(_("Input size")),
            self.side,
            text_label(_("Batch")),
            self.batch,
            None,
        )
        rows: list[tuple[str, Any]] = [
            (_("Kind"), self.kind), ("", self.gives), (_("Models"), self.source), ("", self.models),
            (_("Presets"), self.presets), (_("Rates"), self.rates), (_("Good class"), self.good),
            (_("Folds"), self._crossing), (_("Recipe"), self.recipe), (_("Epochs"), self._training),
            (_("Preset"), self.preset), ("", self.pretrained), (_("Ray cluster"), self.ray),
            (_("Estimate"), self.estimate),
        ]  # fmt: skip
        for title, field in rows:
            self.form.addRow(title, field)

    def _connect(self) -> None:
        self.kind.currentIndexChanged.connect(self._kind_chosen)
        self.source.activated.connect(self._source_chosen)
        spins = self.folds, self.repeats, self.epochs, self.side, self.batch
        for signal in (
            *(box.currentIndexChanged for box in (self.good, self.recipe, self.preset)),
            *(ticks.itemChanged for ticks in (self.models, self.presets)),
            *(spin.valueChanged for spin in spins),
            self.rates.textChanged,
            self.pretrained.toggled,
        ):
            signal.connect(self._estimate)

    def _kind_chosen(self) -> None:
        kind = self.kind.currentData()
        self.gives.setText(KINDS[kind].gives)
        _fill(self.source, _sources(kind))
        for spin, own, usual in (
            (self.folds, "kfold", arms.DEFAULT_FOLDS),
            (self.repeats, "repeats", arms.DEFAULT_REPEATS),
        ):
            spin.setMinimum(2 if kind == own else 1)
            spin.setValue(usual if kind == own else 1)
        self._source_chosen()

    def _source_chosen(self) -> None:
        kind, source = self.kind.currentData(), self.source.currentData() or {}
        if source.get("runs"):
            done = [run for run in reversed(stored_runs(self._project)) if run.model]
            fit = [r for r in done if arms.can_study(kind, entry_named(r.settings["model"]))]
            ticked = [run.id for run in fit[: 2 if kind == "compare" else 1]]
            self.models.offer(((run_title(r), r.id) for r in fit), ticked)
        elif source:
            names = arms.completed(Request(kind, **source)).models
            self.models.offer(((title_of(entry_named(name).title), name) for name in names), names)
        else:
            fit_models = [entry for entry in catalogue().values() if arms.can_study(kind, entry)]
            usual = [arms.DEFAULT_DETECTOR if kind == "strategies" else DEFAULT_MODEL]
            usual += ["instant", "mobilenet_v2"] if kind == "compare" else []
            fit_models.sort(key=lambda entry: (entry.name not in usual, entry.task != "classify"))
            self.models.offer(((title_of(entry.title), entry.name) for entry in fit_models), usual)
        if source.get("paper"):
            for item in map(self.models.item, range(self.models.count())):
                item.setData(Qt.ItemDataRole.CheckStateRole, None)
        self._show_fields(kind, trains=not source.get("runs"))
        self._estimate()

    def _show_fields(self, kind: str, trains: bool) -> None:
        takes = KINDS[kind].takes
        shown: list[tuple[Any, bool]] = [
            (self.presets, "presets" in takes),
            (self.rates, "rates" in takes),
            (self.good, "good" in takes),
            (self._crossing, trains and "folds" in takes),
            (self.preset, trains and "presets" not in takes),
            (self.recipe, trains and kind != "strategies"),
            *((field, trains) for field in (self._training, self.pretrained, self.ray)),
        ]
        for field, visible in shown:
            self.form.setRowVisible(field, visible)
        self.adjustSize()

    def _estimate(self) -> None:
        self._plan = None
        self.accept_button.setEnabled(False)
        self.estimate.setText(_("Working it out…"))
        try:
            request, project = self.request(), self._project
        except TrayLabError as error:
            self._planner.discard()
            self._refused(error)
        else:
            self._planner.submit(lambda: plan_study(project, request), self._planned, self._refused)

    def _planned(self, plan: Plan) -> None:
        self._plan = plan
        self.error.clear()
        lines = [estimate_text(len(plan.arms), plan.seconds), *plan.notices]
        self.estimate.setText("\n".join(lines))
        if not plan.request.runs:
            for spin, value in ((self.epochs, plan.request.epochs), (self.side, plan.request.size)):
                auto = _("Auto ({value})").format(value=value) if value else _("Auto")
                spin.setSpecialValueText(_("Auto") if spin.value() else auto)
        self.accept_button.setEnabled(True)
        self.accept_button.setDefault(True)

    def _refused(self, error: Exception) -> None:
        self.estimate.setText("–")
        self.error.setText(error.reason if isinstance(error, TrayLabError) else str(error))


def _sources(kind: str) -> Choices:
    """Where the models come from, each with the fields of a `Request` that say so."""
    if kind == "ablation":
        return [
            (f"{title_of(lead.title)}: {table}", {"paper": lead.name, "table": table})
            for lead in arms.papers()
            for table in arms.ablation_tables(lead)
        ]
    takes, sources = KINDS[kind].takes, [(_("Train those ticked below"), dict[str, Any]())]
    if "runs" in takes:
        sources.append((_("Finished runs"), {"runs": True}))
    if "paper" in takes:
        text = _("The line-up of the {model} paper")
        sources += [
            (text.format(model=title_of(e.title)), {"paper": e.name}) for e in arms.papers()
        ]
    return sources


def _fill(box: QComboBox, choices: Choices) -> None:
    box.clear()
    for title, value in choices:
        box.addItem(title, value)


def _spin(low: int, high: int, special: str = "") -> QSpinBox:
    spin = QSpinBox(minimum=low, maximum=high)
    spin.setSpecialValueText(special)
    spin.setMinimumWidth(100)
    return spin


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.replace(",", " ").replace(";", " ").split()]
    except ValueError:
        raise TrayLabError(_("List the rates as numbers, such as 0.001 1e-4.")) from None
