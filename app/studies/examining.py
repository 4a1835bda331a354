"""From a finished run to its rows, for each kind of study."""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np

from ..core.errors import Problem, noting
from ..core.files import write_bytes
from ..core.progress import Progress, part
from ..imaging.blur_gate import BLURRED_ABOVE
from ..imaging.photos import write_photo
from ..imaging.spoiling import SPOILS
from ..inference.cascade import join
from ..inference.model import Model, load_model
from ..project.project import Project
from ..project.runs import stored_run
from ..runs.explain import SHOWN_SIDE, Explainer, can_explain
from ..runs.frozen import Frozen, RunFiles
from ..runs.manage import model_of
from .arms import published_for
from .measuring import Meter
from .request import KINDS
from .scoring import CLEAN, Condition, Tested, score_on_test
from .study import Arm, Row, Study

STRENGTHS = (0.25, 0.5, 0.75, 1.0)
BLURRED: Condition = ("motion-blur", 0.5)
EXPLAINED_CLASSES = 10
_GOOD_NAMES = ("good", "normal", "sound")


class Examination:
    def __init__(
        self, project: Project, study: Study, arm: Arm, meter: Meter, progress: Progress
    ) -> None:
        assert arm.run is not None
        self.problems: list[Problem] = []
        self._project, self._study, self._arm = project, study, arm
        self._meter, self._progress = meter, progress
        self._run, self._files = stored_run(project, arm.run), RunFiles(project.folder, arm.run)
        self._frozen = Frozen.load(self._files.frozen)
        self._model = load_model(model_of(self._run))

    def rows(self) -> list[Row]:
        own = {
            "robustness": self._robustness,
            "strategies": self._strategies,
            "latency": self._latency,
        }
        return own.get(self._study.request.kind, self._scores)()

    def _scores(self) -> list[Row]:
        kind, (tested,) = self._study.request.kind, self._test(self._model, CLEAN)
        row = tested.row | self._arm.published
        self._keep(tested)
        if kind in ("compare", "ablation"):
            with noting(self.problems, self._model.path):
                row |= self._meter.costs(self._model, self._files, self._frozen, self._progress)
        if kind == "compare":
            with noting(self.problems, self._model.path):
                self._explain(tested)
        if KINDS[kind].chooses:
            row |= self._validation()
        if kind == "learning-rate":
            classes = self._frozen.classes
            usual = next((name for name in classes if name.lower() in _GOOD_NAMES), classes[0])
            good = self._study.request.good or usual
            row |= {"learning_rate": self._frozen.settings.learning_rate, "good_class": good}
            row["good_f1"] = tested.details["per_class"][good]["f1"]
        return [row]

    def _robustness(self) -> list[Row]:
        conditions = [CLEAN, *((name, strength) for name in SPOILS for strength in STRENGTHS)]
        results = zip(conditions, self._test(self._model, *conditions), strict=True)
        rows = [{"condition": c[0], "strength": c[1], **tested.row} for c, tested in results]
        # Each condition has the same pieces, so a mean of scores is a fair summary.
        scores = [name for name, value in rows[0].items() if isinstance(value, float)]
        overall: Row = {name: float(np.mean([row[name] for row in rows[1:]])) for name in scores}
        overall |= {"condition": "all", "strength": None, "pieces": rows[0]["pieces"]}
        if printed := published_for(self._arm.settings, "robustness").get("all"):
            overall["published"] = printed / 100
        return [*rows, overall]

    def _strategies(self) -> list[Row]:
        """The cascade is the same detector behind the study's one generator."""
        settings = self._arm.settings
        clean, blurred = self._test(self._model, CLEAN, BLURRED)
        self._keep(clean)
        shared = {"epochs": settings.epochs}
        rows = [{"cascade": False, **shared, **clean.row, "blurred": blurred.row["map50"]}]
        rows[0] |= self._arm.published
        generator = stored_run(self._project, self._study.arms[0].run or 0)
        restorer = model_of(generator)
        limit = max(BLURRED_ABOVE, generator.facts["usual_blur"])
        with tempfile.TemporaryDirectory() as folder:
            joined = shutil.copyfile(self._model.path, Path(folder, "cascade.onnx"))
            join(joined, restorer, "auto", limit)
            clean, blurred = self._test(load_model(joined), CLEAN, BLURRED)
        rows.append({"cascade": True, **shared, **clean.row, "blurred": blurred.row["map50"]})
        if printed := published_for(settings, "strategies").get(f"{settings.recipe}-cascade"):
            rows[1]["published"] = printed / 100
        return rows

    def _latency(self) -> list[Row]:
        rows = self._meter.latency(self._model, self._files, self._frozen, self._progress)
        printed = published_for(self._arm.settings, "latency")
        for row in rows:
            if row["engine"] == "torch" and str(row["batch"]) in printed:
                row["published_per_second"] = printed[str(row["batch"])]
        return rows

    def _test(self, model: Model, *conditions: Condition) -> list[Tested]:
        progress = part(self._progress, 0, 0.8)
        return score_on_test(
            self._project, model, self._frozen, conditions, self.problems, progress
        )

    def _keep(self, tested: Tested) -> None:
        curve = [[p["epoch"], p["val_accuracy"]] for p in self._run.curve if "val_accuracy" in p]
        self._arm.details = tested.details | {"curve": curve}
        write_bytes(self._study.verdicts(self._arm), json.dumps(tested.right).encode())

    def _validation(self) -> Row:
        """The score of the weights that were kept, and when the score was highest."""
        points = [point for point in self._run.curve if "val_accuracy" in point]
        if not points:
            return {}
        best = max(points, key=lambda point: (point["val_accuracy"], -point["val_loss"]))
        kept = best if self._frozen.settings.full_recipe().keep == "best" else points[-1]
        return {"validation": kept["val_accuracy"], "best_epoch": max(1, round(best["epoch"]))}

    def _explain(self, tested: Tested) -> None:
        """A strip of one test piece a class: as the network saw it above, its evidence below."""
        arm = self._arm
        first = next(other for other in self._study.arms if other.label == arm.label)
        if arm is not first or self._study.detects or not can_explain(self._project, self._run):
            return
        pieces: dict[int, int] = {}
        for photo in self._frozen.photos:
            for piece, label in zip(photo.ids, photo.labels, strict=True):
                if piece in tested.right:
                    pieces.setdefault(label, piece)
        tiles, captions = [], []
        with Explainer(self._project, self._run) as explainer:
            for label in sorted(pieces)[:EXPLAINED_CLASSES]:
                self._progress(0.8, 1)
                seen = explainer.explain(pieces[label], label)
                tiles.append(np.vstack(np.hsplit(seen.side_by_side(), [SHOWN_SIDE])))
                captions.append([seen.class_name, seen.score])
        write_photo(self._study.heat_maps(arm), np.hstack(tiles))
        arm.details["explained"] = captions
