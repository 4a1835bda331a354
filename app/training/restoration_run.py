"""A generator's run in the training process: from the frozen photos to a checked ONNX file."""

from typing import Any

import numpy as np
import onnx
from torch import Tensor, nn

from ..core.errors import Problem, TrayLabError
from ..core.i18n import _
from ..core.photos import Split
from ..imaging.blur_gate import BLURRED_ABOVE, blur
from ..imaging.degrade import FACTOR
from ..imaging.patches import at_restored_scale, cut_patches
from ..imaging.photos import PhotoFile
from ..inference.model_file import ModelInfo, write_model
from ..inference.restorer import TASK
from ..nets.siamese import VggFeatures
from ..nets.srgan import Generator
from ..runs.frozen import FrozenPhoto
from ..runs.settings import HUB
from ..runs.unlabelled import read_each, some_photos
from .classifier import as_pictures
from .export import export
from .restoration import MARGIN, Restoration, Rivals
from .session import Session
from .vgg import pretrained_vgg

PATCH_BYTES = 1 << 29
MOST_PATCHES = 6000
VALIDATION_PATCHES = 16
CLOSING_SECONDS = 7


class Enlarger(nn.Module):
    """The generator as it is exported: `uint8` N×H×W×3 in, and floats from 0 to 255 out."""

    def __init__(self, generator: Generator) -> None:
        super().__init__()
        self.generator = generator

    def forward(self, low: Tensor) -> tuple[Tensor]:
        return ((self.generator(as_pictures(low) * 2 - 1).permute(0, 2, 3, 1) + 1) * 127.5,)


def train(session: Session) -> dict[str, Any]:
    recipe = session.recipe
    size = session.decide("size", (recipe.size or 64) // FACTOR * FACTOR)
    side, network, vgg = size + 2 * MARGIN, Rivals(), _perceptual_network(session)
    if session.saved_weights:
        network.load_state_dict(session.saved_weights)
    count = min(MOST_PATCHES, PATCH_BYTES // (3 * side**2))
    patches, blurs = _sharp_patches(session, "train", side, count)
    task = Restoration(
        session.on_device(network),
        (patches, _sharp_patches(session, "val", side, VALIDATION_PATCHES)[0]),
        len(blurs),
        adversarial_from=recipe.options["adversarial_from"],
        vgg=vgg and session.on_device(vgg),
        seed=session.settings.seed,
    )
    session.learn(task, CLOSING_SECONDS)
    graph = export_generator(network.plain_generator(), patches[:3, :20, :16])
    write_model(session.files.draft, graph, ModelInfo(session.settings.model, (), task=TASK))
    return {"usual_blur": session.decide("usual_blur", float(np.quantile(blurs, 0.9)))}


def export_generator(generator: Generator, examples: np.ndarray) -> onnx.ModelProto:
    """For pictures of any size: no layer depends on the one that it was traced at."""
    graph = export(Enlarger(generator), examples, "low", ["high"], free_axes=(1, 2))
    return onnx.load_model_from_string(graph)


def _perceptual_network(session: Session) -> VggFeatures | None:
    """None leaves the perceptual loss to the discriminator's own features."""
    source, vgg = session.settings.pretrained, None
    try:
        vgg = pretrained_vgg(source, session.settings.entry) if source else None
    except TrayLabError:
        if source != HUB:
            raise
    if vgg is None and (source or session.settings.recipe == "paper") and not session.place.steps:
        text = _("With no VGG weights, the perceptual loss compares the discriminator's features.")
        session.channel.send("notice", text=text)
    session.place.facts["perceptual"] = "vgg" if vgg else "discriminator"
    return vgg


def _sharp_patches(
    session: Session, split: Split, side: int, count: int
) -> tuple[np.ndarray, list[float]]:
    """Patches of the photos that the gate passes, or of the sharper half; and all their blurs."""
    # Reading many large photos would take the time that a brief run needs for learning.
    most = int(min(count, max(50, session.settings.seconds)))
    photos, problems = some_photos(session.frozen, split, most), list[Problem]()

    def cut(photo: FrozenPhoto, file: PhotoFile) -> tuple[float, np.ndarray]:
        rgb, boxes = at_restored_scale(file, np.array(photo.boxes))
        rng = np.random.default_rng([session.settings.seed, int(photo.digest, 16)])
        return blur(rgb), cut_patches(rgb, boxes, side, min(count // len(photos), 400), rng)

    read = read_each(session.files.project_folder, photos, cut, problems, session.reading)
    session.skipped(problems)
    if not read and split == "train":
        reason = _("No photo could be read. If their folder has moved, relink it.")
        raise TrayLabError(reason, problems[0].file)
    blurs = [value for value, _patches in read]
    limit = max(BLURRED_ABOVE, np.median(blurs or 0))
    sharp = [patches for value, patches in read if value <= limit]
    return np.concatenate(sharp or [np.empty((0, side, side, 3), np.uint8)]), blurs
