"""The preview strip, training and grading feed a model the same pixels for the same piece."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from making import add_photo
from onnx import TensorProto, helper

from traylab.core.progress import silent
from traylab.grading.reading import TrayPhoto, read_tray
from traylab.imaging.crops import CropSpec
from traylab.imaging.photos import PhotoFile, write_photo
from traylab.imaging.preset import Preset
from traylab.imaging.render import render_tray
from traylab.inference.finder import find_in_file
from traylab.inference.model import load_model
from traylab.inference.model_file import ModelInfo, write_model
from traylab.runs.classifiers import freeze
from traylab.runs.settings import RunSettings
from traylab.training.crop_store import CropStore

PRESET = Preset("vivid", wavelet_gain=2, saturation=(0, 0.6), seed=5, denoise="median")
CLASSES = ("good", "bad", "other")


def mean_colour_graph(size):
    crops = helper.make_tensor_value_info("crops", TensorProto.UINT8, ["n", size, size, 3])
    logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["n", 3])
    nodes = [
        helper.make_node("Cast", ["crops"], ["values"], to=TensorProto.FLOAT),
        helper.make_node("ReduceMean", ["values"], ["logits"], axes=[1, 2], keepdims=0),
    ]
    graph = helper.make_graph(nodes, "mean colour", [crops], [logits])
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


def fed_in_training(project, settings, spec):
    frozen, _notices = freeze(project, settings)
    with closing(CropStore(project.folder, frozen.photos, spec)) as store:
        store.fill(silent)
        crops = store.read(np.arange(len(store.rows)))
    return dict(zip(store.rows["id"].tolist(), crops, strict=True))


def fed_in_grading(photo, spec, model_path):
    write_model(model_path, mean_colour_graph(spec.size), ModelInfo("mean", CLASSES, spec))
    model, fed = load_model(model_path), []
    run = model.session.run
    model.session.run = lambda batch, outputs: fed.extend(batch) or run(batch, outputs)
    read_tray(TrayPhoto(photo), model)
    return {crop.tobytes() for crop in fed}


@pytest.mark.parametrize(
    ("model", "recipe", "size"),
    [
        ("ju-litemobileatt", "quick", 48),
        ("rj-tinyvit", "paper", 224),
        ("lsh-coatnet", "paper", 224),
    ],
)
def test_strip_training_and_grading_agree(window, qtbot, project, tmp_path, model, recipe, size):
    # A JPEG of large pieces, which may be decoded at a reduced size.
    photo = tmp_path / "tray.jpg"
    write_photo(photo, render_tray(1, size=(1400, 1000), count=15, length=160).rgb)
    found = find_in_file(PhotoFile(photo))
    pieces = [replace(p, class_name=CLASSES[n % 2], confirmed=True) for n, p in enumerate(found)]
    window.bench.show_photo(add_photo(project, photo, pieces))
    settings = RunSettings(model, recipe, preset=PRESET.to_dict())
    spec = settings.crop_spec(size)

    window.bench.go_to("enhance")
    workspace = window.desk.workspace
    workspace.set_preset(PRESET)
    strip = workspace.strip
    offered: list[CropSpec] = [strip.kind.itemData(n) for n in range(strip.kind.count())]
    strip.kind.setCurrentIndex(offered.index(replace(spec, preset=None)))
    qtbot.waitUntil(lambda: strip.crops is not None and not window.bench.busy, timeout=120_000)

    trained = fed_in_training(project, settings, spec)
    graded = fed_in_grading(photo, spec, tmp_path / "model.onnx")
    assert len(strip.crops) > 5 and not np.array_equal(strip.crops, strip.source.raw)
    for piece, shown in zip(strip.source.pieces, strip.crops, strict=True):
        assert np.array_equal(shown, trained[piece.id]), "training differs"
        assert shown.tobytes() in graded, "grading differs"
