"""The winter jujube paper's AlexNet, whose large kernels became stacks of 3×3 layers."""

from torch import nn

STAGES = ((64, 64, 64), (128, 128), (256, 256, 192))
DENSE, DROPOUT = 2048, 0.3


def build(classes: int, size: int) -> nn.Module:
    stages, width_in, side = [], 3, -(-size // 2)
    for widths in STAGES:
        layers: list[nn.Module] = []
        for width in widths:
            stride = 2 if width_in == 3 else 1
            layers += [nn.Conv2d(width_in, width, 3, stride, padding=1), nn.ReLU(inplace=True)]
            width_in = width
        # The original is a Keras model: hence this epsilon, and the initialisation below.
        stages.append(
            nn.Sequential(*layers, nn.BatchNorm2d(width_in, eps=1e-3), nn.MaxPool2d(3, 2))
        )
        side = (side - 1) // 2
    head: list[nn.Module] = [nn.Flatten(), nn.Dropout(DROPOUT)]
    for inputs in (width_in * side**2, DENSE):
        head += [nn.Linear(inputs, DENSE), nn.ReLU(inplace=True), nn.Dropout(DROPOUT)]
    network = nn.Sequential(*stages, *head, nn.Linear(DENSE, classes))
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.get_parameter("bias"))
    return network
