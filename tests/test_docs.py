"""The manual is true: its commands and Python examples run on the sample project as written.

A command that `ONLY_PARSED` matches is not run. The real command line still parses it.
"""

import re
import shlex
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from making import add_photo

import traylab as package
from traylab.cli.main import traylab
from traylab.imaging.photos import write_photo
from traylab.imaging.render import STAR_ANISE_CLASSES, render_tray
from traylab.project.project import Project
from traylab.runs.instant import train_instant

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
ONLY_PARSED = {
    "trains a network for minutes": r"^(train (?!.*--model instant)|study )",
    "needs what such a training leaves": r"^(restore|thin|studies) |--(mistakes|explain|cell)\b",
    "tries dozens of presets": r"^preset search ",
    "needs a camera, or waits for photos": r"^capture |--watch\b",
    "opens the window or changes the desktop": r"^(open|launcher)\b",
}
STAND_INS = {
    "PROJECT": "project",
    "OTHER_PROJECT": "project",
    "PHOTOS": "tray.jpg",
    "PHOTO": "tray.jpg",
    "MODEL": "model.onnx",
    "RUN": "1",
    "MODE": "auto",
}
EVEN = dict.fromkeys(STAR_ANISE_CLASSES, 1)
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda p: p.relative_to(ROOT).as_posix())


def blocks(page, *languages):
    found = re.findall(r"^ *```(\w*)\n(.*?)^ *```", page.read_text("utf-8"), re.M | re.S)
    return [body for language, body in found if language in languages]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)


def commands(page):
    lines = "\n".join(blocks(page, "", "sh")).replace("\\\n", " ").splitlines()
    return [line.strip() for line in lines if line.split()[:1] == ["traylab"]]


def arguments(line):
    """Without its [optional] parts, and with a real value for each placeholder."""
    words = shlex.split(re.sub(r"\[.*?\]|…|\.\.\.", "", line), comments=True)[1:]
    return [STAND_INS.get(word, word) for word in words]


def resolved(words):
    """The innermost command that `words` name, and the words that are left for it."""
    command = traylab
    while isinstance(command, click.Group) and words:
        if inner := command.get_command(click.Context(command), words[0]):
            command, words = inner, words[1:]
        else:
            break
    return command, words


def options(command):
    params = command.get_params(click.Context(command))
    return [[*p.opts, *p.secondary_opts] for p in params if isinstance(p, click.Option)]


def leaves(group, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from leaves(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


def run(*words):
    result = CliRunner().invoke(traylab, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, f"traylab {words}\n{result.output}"


def add_trays(project, seeds):
    for seed in seeds:
        tray = render_tray(seed, size=(640, 480), count=24, length=64, layout="rows", shares=EVEN)
        write_photo(path := project.folder / "photos" / f"{seed}.jpg", tray.rgb)
        add_photo(project, path, tray.pieces, done=True)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """The sample project, and the files that the manual supposes its reader to have."""
    folder, elsewhere = tmp_path_factory.mktemp("manual"), tmp_path_factory.mktemp("elsewhere")
    run("sample", folder / "project")
    for number, name in enumerate(("turntable", "studio", "other-lab", "voc")):
        with Project.create(elsewhere / name, "star-anise") as project:
            add_trays(project, range(20 + 2 * number, 22 + 2 * number))
            if name == "studio":
                shutil.copy(train_instant(project), folder / "model.onnx")
        run("export", elsewhere / name, folder / name, "--format", "voc")
    shutil.copytree(elsewhere / "voc" / "photos", folder / "photos")
    for name, lot in (("tray", "a"), ("tray-1", "a"), ("tray-2", "b")):
        shutil.copy(folder / f"project/photos/rendered-lot-{lot}.jpg", folder / f"{name}.jpg")
    single = render_tray(30, size=(160, 160), count=1, length=100, layout="rows")
    for name in ("sorted/Dahong/one.jpg", "rice/Basmati/one.jpg"):
        write_photo(folder / name, single.rgb)
    return folder


@pytest.mark.parametrize(
    "page", [p for p in PAGES if commands(p) or blocks(p, "python")], ids=lambda page: page.stem
)
def test_a_pages_examples_run_in_order(page, inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "reader"))
    for line in commands(page):
        words = arguments(line)
        command, rest = resolved(words)
        command.make_context(line, rest)
        if words[0] == "sample":  # it ran for `inputs`, and would render the same again
            shutil.copytree(inputs / "project", words[1])
        elif not any(re.search(pattern, " ".join(words)) for pattern in ONLY_PARSED.values()):
            run(*words)
    names = {}
    for example in blocks(page, "python"):
        exec(compile(example, page.name, "exec"), names)


@every_page
def test_the_commands_and_options_that_a_page_names_exist(page):
    for line in [*commands(page), *re.findall(r"`(traylab [a-z][^`]*)`", prose(page))]:
        command, _rest = resolved(line.split()[1:])
        inner = dict(leaves(command)).values() if isinstance(command, click.Group) else []
        known = {name for c in (command, *inner) for names in options(c) for name in names}
        assert command is not traylab or line.split()[1][0] in "-[PF", line
        assert set(re.findall(r"--[\w-]+", line.partition(" #")[0])) <= known, line


@every_page
def test_a_pages_links_and_pictures_exist(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        file, _hash, anchor = target.partition("#")
        linked = page.parent / file if file else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(linked), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_reference_has_every_command_with_every_option():
    reference = (ROOT / "docs" / "command-line.md").read_text("utf-8")
    lacking = []
    for name, command in leaves(traylab):
        row = re.search(rf"^\| `{name}[ `].*", reference, re.M)
        shared = [
            re.search(rf"^\| {group} .*", reference, re.M)[0]
            for group in re.findall(r"(?<![*\w])\*(\w+) options\*", row[0] if row else "")
        ]
        told = {
            "--json",
            "--help",
            *re.findall(r"--[\w-]+", " ".join([row[0] if row else "", *shared])),
        }
        lacking += [name] * (not row)
        lacking += [f"{name} {names[0]}" for names in options(command) if told.isdisjoint(names)]
    assert not lacking


def test_the_reference_has_every_public_python_name():
    reference = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert [name for name in package.__all__ if f"| `{name}" not in reference] == []
