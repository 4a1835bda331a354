import csv
import statistics
from pathlib import Path

import openpyxl
import pytest

from traylab.core.errors import TrayLabError
from traylab.core.progress import Cancelled
from traylab.project.runs import stored_runs
from traylab.runs import classifiers
from traylab.runs.frozen import Frozen, RunFiles
from traylab.studies.exporting import export_study
from traylab.studies.planning import plan_study, start_study
from traylab.studies.request import Request
from traylab.studies.running import run_study
from traylab.studies.summary import rows_of

INSTANT = "--model", "instant"
FOLDS = Request("kfold", ["instant"], folds=3)


def test_kfold_tests_every_group_once_and_never_learns_from_it(trays, cli):
    result = cli("study", trays.folder, "kfold", *INSTANT, "--folds", 4)
    scores = [row["accuracy"] for row in result["rows"]]
    assert [row["fold"] for row in result["rows"]] == [1, 2, 3, 4]
    assert result["mean"] == pytest.approx(statistics.mean(scores)) and result["mean"] > 0.9
    assert result["std"] == pytest.approx(statistics.stdev(scores))
    tested = []
    for row in result["rows"]:
        photos = Frozen.load(RunFiles(trays.folder, row["run"]).frozen).photos
        own = {photo.group for photo in photos if photo.split == "test"}
        assert own.isdisjoint(photo.group for photo in photos if photo.split != "test")
        tested += own
    assert len(tested) == len(set(tested)) == 16
    assert not trays.setting("grading_model")


def test_classes_dealt_to_photos_at_random_score_no_better_than_chance(dealt_at_random, cli):
    result = cli("study", dealt_at_random.folder, "kfold", *INSTANT, "--folds", 5)
    # Two standard errors of a share of 60 trays.
    assert len(result["rows"]) == 5 and result["mean"] < 0.5 + 2 * 0.5 / 60**0.5


def test_too_few_groups_are_refused_before_anything_trains(trays, cli):
    assert "too few" in cli("study", trays.folder, "kfold", "--folds", 20, status=1)["error"]
    assert len(cli("study", trays.folder, "ablation", "--estimate")["runs"]) == 5
    cli("study", trays.folder, "latency", "--folds", 3, status=2)
    assert not stored_runs(trays) and not cli("studies", trays.folder)["studies"]


def test_a_cancelled_study_resumes_without_repeating_finished_runs(trays):
    def cancel(study, arm):
        raise Cancelled

    study = start_study(trays, plan_study(trays, FOLDS))
    with pytest.raises(Cancelled):
        run_study(trays, study.id, on_arm=cancel)
    (first,) = stored_runs(trays)
    again, seen = start_study(trays, plan_study(trays, FOLDS)), []
    run_study(trays, again.id, on_arm=lambda study, arm: seen.append(len(rows_of(study))))
    assert again.id == study.id and seen == [2, 3]
    assert stored_runs(trays)[0] == first and len(stored_runs(trays)) == 3


def test_a_failed_run_costs_only_its_own_row(trays, cli, monkeypatch):
    def fail_second(project, files, *rest):
        if files.run_id == 2:
            raise TrayLabError("The disk is full.")
        return learn(project, files, *rest)

    learn = classifiers.learn_instantly
    with monkeypatch.context() as patch:
        patch.setattr(classifiers, "learn_instantly", fail_second)
        failed = cli("study", trays.folder, "kfold", *INSTANT, "--folds", 3, status=1)
    assert [row.get("error") for row in failed["rows"]] == [None, "The disk is full.", None]
    resumed = cli("studies", trays.folder, failed["study"], "--resume")
    assert resumed["finished"] and [row["run"] for row in resumed["rows"]] == [1, 2, 3]
    cli("studies", trays.folder, failed["study"], "--delete")
    assert not stored_runs(trays) and not cli("studies", trays.folder)["studies"]


def test_robustness_falls_and_a_finished_run_can_be_examined_again(trays, cli):
    rows = cli("study", trays.folder, "robustness", *INSTANT)["rows"]
    assert len(rows) == 18 and rows[0]["condition"] == "clean" and rows[0]["accuracy"] == 1
    assert min(row["accuracy"] for row in rows) < 1
    again = cli("study", trays.folder, "robustness", "--run", rows[0]["run"])
    assert [row["accuracy"] for row in again["rows"]] == [row["accuracy"] for row in rows]
    cli("studies", trays.folder, again["study"], "--delete")
    assert len(stored_runs(trays)) == 1


def test_compare_gives_costs_tests_and_every_figure(trays, cli, tmp_path):
    models = "--model", "instant,shufflenet_v2_x0_5"
    result = cli(
        "study", trays.folder, "compare", *models, "--epochs", 1, "--size", 32, "--out", tmp_path
    )
    instant, network = result["rows"]
    (test,) = result["mcnemar"]
    assert network["parameters"] == 347_942 - 4 * 1025 and network["published"] == 0.9596
    assert network["gmacs"] > 0 and network["file_bytes"] > 4 * network["parameters"] * 0.9
    assert instant["pieces"] == network["pieces"]
    assert test["both_right"] + test["only_second"] == network["accuracy"] * network["pieces"]
    files = {Path(file).name: Path(file) for file in result["files"]}
    assert {"grad-cam.png", "speed.svg", "confusion.svg", "mcnemar.tex"} <= files.keys()
    assert "(other data)" in files["results.csv"].read_text("utf-8-sig")
    timed = cli("study", trays.folder, "latency", "--run", network["run"])["rows"]
    assert [(row["engine"], row["batch"]) for row in timed] == [
        ("torch", 1), ("torch", 16), ("ONNX Runtime", 1), ("ONNX Runtime", 16),
    ]  # fmt: skip


def test_class_names_stay_text_in_every_export_and_nothing_is_overwritten(trays, tmp_path):
    names = {"good": "=1+1", "bad": r"$\x_$ & 八角"}
    request = Request("kfold", ["instant"], folds=2, classes=names)
    study, _problems = run_study(trays, start_study(trays, plan_study(trays, request)).id)
    mine = tmp_path / "study-1-kfold" / "results.csv"
    mine.parent.mkdir()
    mine.write_text("mine")
    files = {file.name: file for file in export_study(study, tmp_path)}
    assert mine.read_text() == "mine"
    assert (
        list(csv.reader(files["classes.csv"].read_text("utf-8-sig").splitlines()))[1][1] == "'=1+1"
    )
    book = openpyxl.load_workbook(files["tables.xlsx"])
    assert (book["By class"]["B2"].value, book["By class"]["B2"].data_type) == ("=1+1", "s")
    assert book["Results"]["C2"].value == pytest.approx(
        100 * rows_of(study)[0]["accuracy"], abs=0.01
    )
    assert r"\$\textbackslash{}x\_\$ \& 八角" in files["classes.tex"].read_text("utf-8")
