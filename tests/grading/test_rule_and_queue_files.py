from dataclasses import replace

import openpyxl
import pytest
from grading.made_lots import bad_at_most, rules_of
from hypothesis import given
from hypothesis import strategies as st

from traylab.core.errors import TrayLabError
from traylab.grading.lot import Details
from traylab.grading.queue_file import parse_mass, read_queue
from traylab.grading.rule_files import (
    are_examples,
    example_rules,
    load_rules,
    project_rules,
    rules_from,
    save_rules,
    set_project_rules,
)
from traylab.grading.rules import UNKNOWN, Grade, Kind, Limit, Rules
from traylab.project.project import Project

LOTS = [
    Details("007", "广西八角合作社", product="Dahong", mass_g=250.5),
    Details("B 2", "Müller, Sons"),
]
CLEAN = 'Lot,Supplier,Type,Mass (g)\n007,广西八角合作社,Dahong,250.5\nB 2,"Müller, Sons",,\n'


@pytest.mark.parametrize("template", ["star-anise", "goji", "red-jujube", "winter-jujube"])
def test_each_template_has_example_rules_on_its_own_classes(template, tmp_path):
    with Project.create(tmp_path, template) as project:
        rules, known = project_rules(project), {c.name for c in project.classes()}
        assert are_examples(rules)
        assert {name for limit in rules.limits for name in limit.classes} <= {*known, UNKNOWN}
        set_project_rules(project, replace(rules, grades=rules.grades[1:]))
        assert not are_examples(project_rules(project))


def test_goji_examples_follow_the_trade_counts():
    counts = [limit for limit in example_rules()["goji"].limits if not limit.classes]
    assert [(c.at_most, c.per_g) for c in counts] == [(280, 50), (370, 50), (580, 50), (900, 50)]


@pytest.mark.parametrize("name", ["=1+1", "<b>x</b>", "../x", "CON", "no", '八角 "é" \\'])
def test_rules_survive_their_file_whatever_their_names(name, tmp_path):
    limits = (
        Limit(Kind.SHARE, (name, "b"), 1, 2.5, by="mass"),
        Limit(Kind.NONE, (name,)),
        Limit(Kind.PIECES_PER_MASS, at_most=900, per_g=1000),
        Limit(Kind.SIZE, at_least=90, dimension="width", min_mm=3, max_mm=8),
    )
    rules = Rules(name, (Grade(name, limits), Grade("rest", ())), (0.1, 2))
    save_rules(tmp_path / "rules.toml", rules)
    assert load_rules(tmp_path / "rules.toml") == rules


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("max_percent", "max_procent", "max_procent"),
        ("= 5", "= 500", "0 to 100"),
        ("= 5", "= nan", "0 to 100"),
        ("format = 1", "format = 2", "newer"),
        ('"share"', '"most"', "kind must be"),
        ('["bad"]', "[]", "at least one class"),
        ("[[grades]]", "[[grades", "not a readable"),
    ],
)
def test_a_wrong_rule_file_is_refused_by_cause(old, new, cause, tmp_path):
    save_rules(path := tmp_path / "rules.toml", rules_of(bad_at_most(5)))
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(TrayLabError, match=cause) as raised:
        load_rules(path)
    assert raised.value.file == path


_KEYS = st.sampled_from(["kind", "classes", "by", "max_percent", "per_g", "min_mm", "max_pieces"])
_ATOMS = st.sampled_from([*Kind, "mass", "", 0, 5, -1, 1e400, True, 10**400])


@given(st.dictionaries(_KEYS, _ATOMS | st.lists(_ATOMS, max_size=2)))
def test_any_limit_is_read_or_refused_in_words(limit):
    try:
        rules = rules_from({"format": 1, "name": "x", "grades": [{"name": "A", "limits": [limit]}]})
    except TrayLabError as error:
        assert error.reason.startswith("Grade “A”, limit 1")
    else:
        assert rules.limits[0].subject() and rules.limits[0].requirement()


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        ("Lots of 2 January\n\n" + CLEAN + ",,,\nTotal,,,250.5\n").encode(),
        'sep=;\nWEIGHT_KG;Lot no.;Vendor;Type\n0,2505;="007"; 广西八角合作社;Dahong\n'
        ";B 2;Müller, Sons".encode(),
        "批号\t供应商\t品种\t样品重量（克）\n007\t广西八角合作社\tDahong\t２５０.５克\n"
        "B 2\tMüller, Sons".encode("gb18030"),
    ],
)  # fmt: skip
def test_a_queue_reads_alike_however_it_was_saved(data, tmp_path):
    (path := tmp_path / "queue.csv").write_bytes(data)
    problems = []
    assert (read_queue(path, problems), problems) == (LOTS, [])


def test_a_workbook_is_read_from_the_sheet_that_holds_the_lots(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in (["Today"], [], ["Lot", "Mass"], [20270102001, 1.234], ["B", "1 kg"]):
        sheet.append([None, *row])
    book.save(path := tmp_path / "queue.xlsx")
    assert read_queue(path, []) == [Details("20270102001", mass_g=1.234), Details("B", mass_g=1000)]


def test_an_ambiguous_mass_is_reported_by_row_and_the_lot_is_kept(tmp_path):
    (path := tmp_path / "queue.csv").write_text("Lot;Mass\nA;1,250\nB;1.250,5\n")
    problems = []
    assert read_queue(path, problems) == [Details("A"), Details("B", mass_g=1250.5)]
    assert "Row 2" in problems[0].reason and "1,250" in problems[0].reason


@pytest.mark.parametrize("text", ["0", "-5", "heavy", "1e99", "1.2.3", "5 lb"])
def test_what_is_no_mass_is_refused(text):
    with pytest.raises(TrayLabError, match="not a mass"):
        parse_mass(text)


@pytest.mark.parametrize("data", [b"", b"a,b\n1,2\n", b"PK\x05\x06" + bytes(18), bytes(range(256))])
def test_what_is_no_queue_is_refused(data, tmp_path):
    (path := tmp_path / "queue.xlsx").write_bytes(data)
    with pytest.raises(TrayLabError):
        read_queue(path, [])
