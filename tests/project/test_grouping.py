import pytest
from making import add_photo, labelled, noise_photo

from traylab.imaging.photos import read_photo, write_photo
from traylab.project.splits import assign_splits


def names(document):
    return sorted(sorted(path[-19:-4] for path in group) for group in document["groups"])


def test_bursts_and_near_identical_pictures_are_groups(project, tmp_path, cli):
    stems = ["20260101_120000", "20260101_120003", "20260101_130000", "20260102_090000"]
    for seed, stem in enumerate(stems):
        add_photo(project, noise_photo(tmp_path / f"{stem}.png", seed, (32, 32)))
    darker = (read_photo(tmp_path / f"{stems[-1]}.png") * 0.8).astype("uint8")
    write_photo(tmp_path / "20260105_090000.png", darker)
    add_photo(project, tmp_path / "20260105_090000.png")
    assert names(cli("group", project.folder)) == [
        stems[:2],
        stems[2:3],
        [stems[3], "20260105_090000"],
    ]
    assert len(cli("group", project.folder, "--by", "folder")["groups"]) == 1
    assert names(cli("group", project.folder, "--by", "date"))[0] == stems[:3]
    assert len(cli("group", project.folder, "--pattern", r"_(\d\d)")["groups"]) == 3
    assert "pattern" in cli("group", project.folder, "--pattern", "(", status=1)["error"]


@pytest.mark.parametrize("ratio", [(0.7, 0.15, 0.15), (0.8, 0.1, 0.1)])
def test_test_groups_stay_test_groups_as_the_project_grows(project, tmp_path, ratio):
    def add(number, seed):
        path = noise_photo(tmp_path / f"{number}.png", seed, (32, 32))
        return add_photo(project, path, [labelled((1, 1, 9, 9), ("good", "bad")[seed % 2])])

    ids = [add(number, number) for number in range(20)]
    first = assign_splits(project)
    copies = [add(number + 20, number) for number in range(20)]
    for number in range(40, 60):
        add(number, number)
    later = assign_splits(project, ratio)
    assert set(first.values()) == {"train", "val", "test"}
    assert [later[id] for id in ids] == [later[id] for id in copies] == [first[id] for id in ids]
