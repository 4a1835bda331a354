"""New processes, with only the window's setting to tell them, speak Chinese and store the same."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from pypdf import PdfReader

from traylab.core.user import set_preference

WINDOW_TEXTS = Path(__file__).parents[1] / "window_texts.py"


def in_chinese(*arguments):
    set_preference("language", "zh_CN")
    set_preference("name", "检验员")
    variables = {**os.environ, "TRAYLAB_LANGUAGE": ""}
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=variables, capture_output=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return json.loads(done.stdout)


def english(text):
    """Words, as against symbols, file names and the names of networks and programs."""
    without_files = re.sub(r"[\w./\\-]*\.[a-z]{3,4}\b|<.*?>", "", text)
    return set(re.findall(r"(?<![\w-])[A-Z]?[a-z]{3,}(?![\w-])", without_files, re.ASCII))


def test_every_workspace_comes_out_in_chinese(project, write_tray):
    texts = in_chinese(WINDOW_TEXTS, project.folder, write_tray("1.jpg")[0])
    assert {"文件(&F)", "复核", "分级", "打印报告", "恢复默认值"} <= set(texts)
    assert any("大红" in text for text in texts)
    names = {"English", "Enter", "Ctrl", "Letter", "Scientific", "Reports", "haar", "dmey"}
    assert [text for text in texts if english(text) - names] == []


def test_a_report_comes_out_in_chinese_and_the_json_as_in_english(project, write_tray, cli):
    photo, _truth = write_tray("1.jpg")
    report = photo.with_name("1.pdf")
    grading = ["grade", project.folder, photo, "--product", "大红"]
    chinese = in_chinese("-m", "traylab", *grading, "--report", report, "--json")
    text = "".join(page.extract_text() for page in PdfReader(report).pages)
    assert all(words in text for words in ("批次分级报告", "判定规则", "一级", "大红"))
    assert english(text) - {"instant"} == set()
    plain = cli(*grading)
    assert chinese.keys() == plain.keys() and plain["status"] == "graded"
    assert all(chinese[key] == plain[key] for key in ("grade", "counts", "shares", "photos"))
