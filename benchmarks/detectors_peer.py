"""Drives Ultralytics for detectors.py, in an interpreter of its own. TrayLab is not imported."""

import json
import os
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import torch
from ultralytics import YOLO, settings


def train(dataset: Path, minutes: str) -> dict[str, Any]:
    began, data = time.monotonic(), str(dataset / "data.yaml")
    quiet = {"plots": False, "device": "cpu", "project": str(dataset), "exist_ok": True}
    hours = float(minutes) / 60
    fresh = YOLO("yolov8n.yaml")
    fresh.add_callback("on_train_start", use_every_core)
    # By default it steps once in 64 photos, some twenty times in all here, and learns nothing.
    fresh.train(
        data=data, time=hours, imgsz=640, batch=4, nbs=4, pretrained=False, amp=False, val=False,
        name="run", **quiet,
    )  # fmt: skip
    seconds, model = time.monotonic() - began, trained(dataset)
    photos = {
        path.stem: [
            model(path, conf=least, max_det=3000, verbose=False)[0].boxes.data.tolist()
            for least in (0.001, 0.25)
        ]
        for path in (dataset / "test").glob("*.jpg")
    }
    own = model.val(data=data, max_det=3000, name="scored", **quiet).box.map50
    return {"photos": photos, "seconds": seconds, "map50_by_its_own_count": float(own)}


def speed(dataset: Path) -> dict[str, Any]:
    model, paths, rounds = trained(dataset), sorted((dataset / "test").glob("*.jpg")), []
    for _ in range(6):
        began = time.perf_counter()
        for path in paths:
            model(path, imgsz=640, verbose=False)[0].boxes.data.tolist()
        rounds.append(time.perf_counter() - began)
        use_every_core()
    return {"seconds": statistics.median(rounds[1:])}


def use_every_core(*trainer: object) -> None:
    """As TrayLab does, whatever the peer would choose."""
    torch.set_num_threads(os.cpu_count() or 1)


def trained(dataset: Path) -> YOLO:
    return YOLO(dataset / "run" / "weights" / "last.pt")


if __name__ == "__main__":
    settings.update({"sync": False})
    answer, action, folder, *more = sys.argv[1:]
    result = {"train": train, "speed": speed}[action](Path(folder), *more)
    Path(answer).write_text(json.dumps(result))
