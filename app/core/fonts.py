"""Fonts for what is drawn without Qt: reports, figures and sheets of pictures."""

import os
from functools import cache
from pathlib import Path

_FOLDERS = (
    f"{os.environ.get('WINDIR', 'C:/Windows')}/Fonts", "/System/Library/Fonts", "/Library/Fonts",
    "/usr/share/fonts",
)  # fmt: skip
# Noto is last: ReportLab can't embed its kind of outlines, and its first face is Japanese.
_CHINESE = (
    "msyh.ttc", "simhei.ttf", "simsun.ttc", "STHeiti Light.ttc", "Arial Unicode.ttf", "Songti.ttc",
    "wqy-microhei.ttc", "wqy-zenhei.ttc", "DroidSansFallbackFull.ttf", "uming.ttc",
    "NotoSansCJK-Regular.ttc",
)  # fmt: skip


@cache
def chinese_fonts() -> list[Path]:
    """The installed files, best first."""
    files = (path for folder in _FOLDERS for path in Path(folder).rglob("*.[tT][tT][fFcC]"))
    installed = {path.name.lower(): path for path in files}
    return [installed[name] for name in map(str.lower, _CHINESE) if name in installed]


@cache
def figure_fonts() -> list[str]:
    """For Matplotlib's `font.family`. Its own list of fonts misses those installed since its first
    run."""
    from matplotlib import font_manager

    families = ["DejaVu Sans"]
    for path in chinese_fonts()[:1]:
        font_manager.fontManager.addfont(path)
        families.append(font_manager.get_font(path).family_name)
    return families
