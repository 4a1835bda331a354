import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["TRAYLAB_LANGUAGE"] = "en"
settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Settings, logs and default projects never touch the real user's."""
    monkeypatch.setenv("TRAYLAB_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the real photos in ../shared/data are not beside this checkout")
    return SHARED_DATA


@pytest.fixture
def project(tmp_path):
    from traylab.project.project import Project

    with Project.create(tmp_path / "project", classes=["good", "bad"]) as created:
        yield created


@pytest.fixture
def cli():
    """Runs a command with --json, checks its exit status and returns its document."""
    from traylab.cli.main import traylab

    def run(*arguments, status=0):
        result = CliRunner().invoke(
            traylab, [*map(str, arguments), "--json"], catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if result.stdout else None

    return run


@pytest.fixture
def window(qtbot, project):
    """The real main window, showing `project`."""
    import shiboken6

    from traylab.views.window import MainWindow

    shown = MainWindow()
    shown.resize(1366, 728)
    with qtbot.waitActive(shown):
        shown.show()
        shown.activateWindow()
    shown.bench.set_project(project)
    yield shown
    shown.close()
    shiboken6.delete(shown)
