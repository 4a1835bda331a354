import subprocess
import sys

from making import add_photo, labelled, noise_photo


def test_new_takes_a_template_and_class_names(tmp_path, cli):
    cli("new", tmp_path / "a", "--template", "star-anise")
    assert cli("info", tmp_path / "a")["classes"] == ["Dahong", "Jiaohua", "Ganzhi", "Buhege"]
    cli("new", tmp_path / "b", "--classes", "八角", "=1+1", "no")
    assert cli("info", tmp_path / "b") == {
        "classes": ["八角", "=1+1", "no"],
        "photos": [],
        "problems": [],
    }
    cli("new", tmp_path / "c", "--template", "tea", status=2)


def test_classes_change_from_the_command_line(project, tmp_path, cli):
    add_photo(project, noise_photo(tmp_path / "a.png"), [labelled((1, 2, 3, 4), "bad")], done=True)
    changes = "--add", "x", "--rename", "good", "fine", "--merge", "bad", "x", "--first", "x"
    assert cli("classes", project.folder, *changes)["classes"] == ["x", "fine"]
    (photo,) = cli("info", project.folder, "--pieces")["photos"]
    assert (photo["state"], photo["width"], photo["height"]) == ("done", 400, 300)
    assert [(piece["box"], piece["class"]) for piece in photo["pieces"]] == [([1, 2, 3, 4], "x")]


def test_the_sample_can_be_used_from_python_without_qt_or_torch(tmp_path, cli):
    cli("sample", tmp_path / "sample")
    cli("sample", tmp_path / "sample", status=1)
    assert {photo["state"] for photo in cli("info", tmp_path / "sample")["photos"]} == {
        "new",
        "done",
    }
    script = """
import sys, traylab
with traylab.Project.open(sys.argv[1]) as project:
    rgb = traylab.read_photo(project.photos()[0].path)
    model = traylab.load_model(project.resolve(project.setting("grading_model")))
names = [piece.class_name for piece in model.predict(rgb)]
assert len(traylab.find(rgb)) == len(names) == 160, len(names)
assert names.count("Dahong") >= 145, names
assert traylab.enhance(rgb[:64, :64], wavelet_gain=1).shape == (64, 64, 3)
assert not {"torch", "PySide6"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "sample"], check=True)
