"""The network that describes each place of a signature: the first half of a ResNet-18 (He and others, 2016)."""

from collections import OrderedDict
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from paraph.errors import InvalidValueError
from paraph.methods.strokes.cells import SHAPE, VARIATION, WEIGHT

_NUMBERS = 24


def _normed(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> tuple[nn.Module, nn.Module]:
    return nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False), nn.BatchNorm2d(outputs)


class _Block(nn.Module):
    """Its parts are named as in the published weights."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.conv1, self.bn1 = _normed(inputs, outputs, stride=stride)
        self.conv2, self.bn2 = _normed(outputs, outputs)
        self.downsample = nn.Sequential(*_normed(inputs, outputs, 1, stride)) if stride > 1 else nn.Identity()

    def forward(self, features: Tensor) -> Tensor:
        return (self.bn2(self.conv2(self.bn1(self.conv1(features)).relu())) + self.downsample(features)).relu()


class Cells(nn.Module):
    """Pictures to (signatures, cells, numbers), laid out as `paraph.methods.strokes.cells` says."""

    def __init__(self, pretrained: Path | None) -> None:
        super().__init__()
        conv1, bn1 = _normed(1, 64, 7, 2)
        self.stem = nn.Sequential(OrderedDict(conv1=conv1, bn1=bn1, pool=nn.MaxPool2d(3, 2, 1), relu=nn.ReLU()))
        layer1 = nn.Sequential(_Block(64, 64), _Block(64, 64))
        layer2 = nn.Sequential(_Block(64, 128, stride=2), _Block(128, 128))
        self.trunk = nn.Sequential(OrderedDict(layer1=layer1, layer2=layer2))
        self.head = nn.Conv2d(128, SHAPE.start + _NUMBERS, 1)
        # Pretrained kernels move slowly, or they forget what they came with.
        self.kernel_rate = 0.003 if pretrained else 0.012
        if pretrained:
            self._start_from(pretrained)

    def _start_from(self, file: Path) -> None:
        try:
            weights = load_file(file)
            weights["conv1.weight"] = weights["conv1.weight"].sum(1, keepdim=True)  # grey is the same in each colour
            for part in (self.stem, self.trunk):
                part.load_state_dict({name: weights[name] for name in part.state_dict()})
        except (SafetensorError, KeyError, RuntimeError) as error:
            raise InvalidValueError(f"{file} is not a ResNet-18 in safetensors form ({error}).") from error
        self.stem.requires_grad_(False)

    def forward(self, pictures: Tensor) -> Tensor:
        raw = self.head(self.trunk(self.stem(pictures))).float().flatten(2).transpose(1, 2)
        weights = raw[..., WEIGHT, None].sigmoid()
        shapes = functional.normalize(raw[..., SHAPE], dim=-1)
        return torch.cat([weights / weights.mean(1, keepdim=True), raw[..., VARIATION, None], shapes], -1)
