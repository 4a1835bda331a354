"""The part of each photo where the tray lies. The finder looks only there."""

from ..core.boxes import Box, as_box
from ..core.photos import Photo
from .project import Project


def tray_region(project: Project, photo: Photo) -> Box | None:
    stored = project.setting("region")
    # Kept for photos of one size only: another camera or a turned phone frames the tray anew.
    if stored and stored["size"] == [photo.width, photo.height]:
        return as_box(stored["box"])
    return None


def set_tray_region(project: Project, photo: Photo, box: Box | None) -> None:
    project.set_setting("region", box and {"size": [photo.width, photo.height], "box": box})
