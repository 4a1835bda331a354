"""YOLOv4 (Bochkovskiy et al., 2020), on timm's CSPDarknet-53 or torchvision's MobileNetV2."""

from torch import nn

from .anchored_yolo import AnchoredYolo
from .backbones import darknet, mobilenet_layers
from .detector import Taps
from .yolo_blocks import Pools, separable_conv
from .yolo_neck import Neck
from .yolov3 import Layers


def build(classes: int, size: int, *, mobile: bool = False) -> AnchoredYolo:
    backbone: nn.Module
    if mobile:
        blocks = mobilenet_layers()
        backbone, (p3, p4, p5) = Taps([blocks[:7], blocks[7:14], blocks[14:18]]), (32, 96, 320)
        layers = Layers(separable_conv, nn.ReLU6)
    else:
        backbone, (p3, p4, p5), layers = darknet("cspdarknet53"), (256, 512, 1024), Layers()
    pooling = nn.Sequential(layers.stack(p5, 512, 3), Pools(), layers.stack(4 * 512, 512, 3))
    neck = Neck(
        laterals=[pooling, layers.narrow(p4, 256), layers.narrow(p3, 128)],
        halvers=layers.halvers(),
        top_down=[layers.stack(2 * width, width) for width in (256, 128)],
        reducers=[layers.widen(width, stride=2) for width in (128, 256)],
        bottom_up=[layers.stack(2 * width, width) for width in (256, 512)],
    )
    return AnchoredYolo("v3", classes, backbone, neck, layers.head(classes))
