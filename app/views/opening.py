"""Making, opening and reopening projects from the window."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from ..core.files import safe_name, unused_path
from ..core.i18n import _
from ..core.user import preference, projects_folder, set_preference
from ..sources.folder import PROJECT_FILE, is_project
from .workbench import Workbench

if TYPE_CHECKING:
    from ..project.project import Project

RECENT_KEPT = 8


def recent_projects() -> list[Path]:
    return [folder for folder in map(Path, preference("recent", [])) if is_project(folder)]


def remember(folder: Path) -> None:
    recent = dict.fromkeys([str(folder), *preference("recent", [])])
    set_preference("recent", list(recent)[:RECENT_KEPT])


class Opener:
    """The database and the image libraries load on first use, which keeps the start quick."""

    def __init__(self, bench: Workbench) -> None:
        self._bench = bench

    def new_project(self) -> None:
        from .project_dialogs import NewProjectDialog

        NewProjectDialog(self._bench).open()

    def choose_project(self) -> None:
        if folder := self.ask_folder(_("Open a project"), projects_folder()):
            # Someone who comes from labelImg takes the folder of photos for the project.
            self.open_project(_known_project_of(folder.resolve()) or folder)

    def choose_folder(self) -> None:
        start = Path(preference("photo_folder", Path.home()))
        if folder := self.ask_folder(_("Open a folder of photos"), start):
            with self._bench.guarded():
                set_preference("photo_folder", str(folder.parent))
                self.open_paths([folder])

    def open_project(self, folder: Path) -> None:
        from ..project.project import Project

        with self._bench.guarded():
            self._bench.set_project(Project.open(folder))

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Open a project, or add photos. With no project open, their folder gets its own."""
        from .exchange.flows import import_photos

        def bring(project: "Project") -> None:
            self._bench.set_project(project)
            self._bench.notify(_("Your labels are kept in {folder}.").format(folder=project.folder))
            import_photos(self._bench, paths)

        first = paths[0].resolve()
        if self._bench.has_project:
            import_photos(self._bench, paths)
        elif any(path.suffix.lower() == ".onnx" for path in paths):
            self.start_with_model(paths)
        elif first.name == PROJECT_FILE or is_project(first):
            self.open_project(first)
        else:
            folder = first if first.is_dir() else first.parent
            self._bench.jobs.start(_("Opening"), lambda progress: _project_of(folder), bring)

    def open_sample(self) -> None:
        folder = projects_folder() / _("Sample star anise")
        if is_project(folder):
            self.open_project(folder)
        elif not self._bench.jobs.running:
            from ..runs.sample import write_sample

            self._bench.jobs.start(
                _("Rendering the sample project"),
                lambda progress: write_sample(unused_path(folder), progress),
                self.open_project,
            )

    def start_with_model(self, dropped: Sequence[Path] = ()) -> None:
        from .grade.starting import start_with_model

        with self._bench.guarded():
            start_with_model(self._bench, dropped)

    def ask_folder(self, title: str, start: Path) -> Path | None:
        chosen = QFileDialog.getExistingDirectory(self._bench.window, title, str(start))
        return Path(chosen) if chosen else None


def _known_project_of(photos: Path) -> Path | None:
    folder = preference("folder_projects", {}).get(str(photos))
    return Path(folder) if folder and is_project(Path(folder)) and not is_project(photos) else None


def _project_of(photos: Path) -> "Project":
    """The project that was made for a folder of photos, or else a new one."""
    from ..project.project import Project

    if folder := _known_project_of(photos):
        return Project.open(folder)
    project = Project.create(unused_path(projects_folder() / safe_name(photos.name)))
    known = preference("folder_projects", {})
    set_preference("folder_projects", known | {str(photos): str(project.folder)})
    return project
