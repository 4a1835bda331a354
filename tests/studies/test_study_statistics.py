import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from traylab.runs.catalogue import entry_named
from traylab.studies.arms import ablation_tables, arms_of, completed, papers
from traylab.studies.cluster import share_of_a_run
from traylab.studies.request import KINDS, Request
from traylab.studies.statistics import agreement, holm, mcnemar, spread


def test_mcnemar_matches_the_goji_paper():
    first = [True] * 2550 + [True] * 3 + [False] * 37 + [False] * 5
    second = [True] * 2550 + [False] * 3 + [True] * 37 + [False] * 5
    table = agreement(dict(enumerate(first)), dict(enumerate(second)))
    assert table == {"both_right": 2550, "only_first": 3, "only_second": 37, "both_wrong": 5}
    assert mcnemar(3, 37) == pytest.approx(1.9465e-8, rel=1e-4)
    assert mcnemar(0, 0) == 1


@given(st.integers(0, 3000), st.integers(1, 3000))
def test_mcnemar_is_the_exact_binomial_test(first, second):
    assert mcnemar(first, second) == pytest.approx(binomtest(first, first + second).pvalue)


def test_fold_statistics_match_the_goji_paper():
    mean, std, variance = spread([98.82, 99.23, 99.21, 99.00, 98.63])
    assert (round(mean, 2), round(std, 2)) == (98.98, 0.26)
    assert variance == pytest.approx(std**2)


def test_holm_keeps_the_order_of_the_tests():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_every_line_up_and_ablation_shares_its_epochs_and_size():
    requests = [Request("compare", paper=lead.name) for lead in papers()]
    requests += [
        Request("ablation", paper=lead.name, table=table)
        for lead in papers()
        for table in ablation_tables(lead)
    ]
    assert len(papers()) == 5
    for request in requests:
        settings = [arm.settings for arm in arms_of(completed(request))]
        assert len(settings) > 2
        assert len({(own.epochs, own.size) for own in settings}) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_no_kind_has_a_time_budget(kind):
    assert {arm.settings.seconds for arm in arms_of(completed(Request(kind)))} == {float("inf")}


def test_a_full_ablation_with_five_folds_is_forty_runs():
    assert len(arms_of(completed(Request("ablation", ["lsh-coatnet"], folds=5)))) == 40


def test_a_baseline_takes_the_recipe_and_the_figure_of_the_line_up_it_stands_in():
    arms = arms_of(completed(Request("compare", paper="rj-tinyvit", recipe="paper")))
    (resnet,) = (arm for arm in arms if arm.settings.model == "resnet18")
    assert resnet.published == {"published": 0.8633}
    assert resnet.settings.full_recipe() == entry_named("rj-tinyvit").paper.recipe


def test_raw_stays_raw_under_a_recipe_that_enhances():
    raw, enhanced = arms_of(completed(Request("enhancement", ["coatnet"], recipe="paper")))
    assert not raw.settings.crop_spec(64).preset.use_contrast
    assert enhanced.settings.crop_spec(64).preset.use_contrast
    assert [raw.published, enhanced.published] == [{"published": 0.922}, {"published": 0.9483}]


def test_the_longer_strategies_train_twice_as_long():
    generator, *arms = arms_of(completed(Request("strategies", epochs=3)))
    assert generator.helps
    assert [(arm.settings.recipe, arm.settings.epochs) for arm in arms] == [
        ("paper", 3), ("enhanced", 3), ("two-round", 6), ("extended", 6),
    ]  # fmt: skip


def test_each_run_gets_one_gpu_where_there_are_any():
    nodes = [{"CPU": 4.0}, {"CPU": 12.0, "GPU": 2.0}, {"CPU": 32.0, "GPU": 1.0}]
    assert share_of_a_run(nodes) == ({"num_gpus": 1, "num_cpus": 6}, 3)
    assert share_of_a_run([{}, {"CPU": 4.0}, {"CPU": 8.0}]) == ({"num_cpus": 4}, 3)
