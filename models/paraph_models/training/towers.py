"""The two networks that describe each place of a signature. They err differently, and so do better together."""

from collections import OrderedDict
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from paraph.errors import InvalidValueError
from paraph.methods.strokes.canvas import DIRECTIONS
from paraph.methods.strokes.cells import SHAPE, VARIATION, WEIGHT

_FINE, _COARSE, _NUMBERS = 48, 96, 24


class Tower(nn.Module):
    """One view to (signatures, cells, numbers), laid out as `paraph.methods.strokes.cells` says."""

    view: str
    kernel_rate: float
    decay: float
    share_of_steps: float

    def __init__(self, stem: nn.Module, trunk: nn.Module, channels: int) -> None:
        super().__init__()
        self.stem, self.trunk, self.head = stem, trunk, nn.Conv2d(channels, SHAPE.start + _NUMBERS, 1)

    def forward(self, canvases: Tensor) -> Tensor:
        raw = self.head(self.trunk(self.stem(canvases))).float().flatten(2).transpose(1, 2)
        weights = raw[..., WEIGHT, None].sigmoid()
        shapes = functional.normalize(raw[..., SHAPE], dim=-1)
        return torch.cat([weights / weights.mean(1, keepdim=True), raw[..., VARIATION, None], shapes], -1)


def _normed(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> tuple[nn.Module, nn.Module]:
    return nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False), nn.BatchNorm2d(outputs)


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Module:
    return nn.Sequential(*_normed(inputs, outputs, size, stride), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.layer = _layer(channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.layer(features)


class DirectionTower(Tower):
    view, kernel_rate, decay, share_of_steps = "directions", 0.012, 0.05, 1

    def __init__(self) -> None:
        stem = _layer(DIRECTIONS, _FINE, size=4, stride=2)
        trunk = _Residual(_FINE), _layer(_FINE, _COARSE, stride=2), _Residual(_COARSE), _Residual(_COARSE)
        super().__init__(stem, nn.Sequential(*trunk), _COARSE)


class _ResNetBlock(nn.Module):
    """Its parts are named as in the published weights."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.conv1, self.bn1 = _normed(inputs, outputs, stride=stride)
        self.conv2, self.bn2 = _normed(outputs, outputs)
        self.downsample = nn.Sequential(*_normed(inputs, outputs, 1, stride)) if stride > 1 else nn.Identity()

    def forward(self, features: Tensor) -> Tensor:
        return (self.bn2(self.conv2(self.bn1(self.conv1(features)).relu())) + self.downsample(features)).relu()


class PictureTower(Tower):
    """The first half of a ResNet-18 (He and others, 2016). Trained for longer, it forgets what it came with."""

    view, kernel_rate, decay, share_of_steps = "picture", 0.03, 0.005, 0.5

    def __init__(self, pretrained: Path | None) -> None:
        conv1, bn1 = _normed(1, 64, 7, 2)
        stem = OrderedDict(conv1=conv1, bn1=bn1, pool=nn.MaxPool2d(3, 2, 1), relu=nn.ReLU())
        trunk = OrderedDict(
            layer1=nn.Sequential(_ResNetBlock(64, 64), _ResNetBlock(64, 64)),
            layer2=nn.Sequential(_ResNetBlock(64, 128, stride=2), _ResNetBlock(128, 128)),
        )
        super().__init__(nn.Sequential(stem), nn.Sequential(trunk), 128)
        if pretrained is None:
            return
        try:
            weights = load_file(pretrained)
            weights["conv1.weight"] = weights["conv1.weight"].sum(1, keepdim=True)  # grey is the same in each colour
            for part in (self.stem, self.trunk):
                part.load_state_dict({name: weights[name] for name in part.state_dict()})
        except (SafetensorError, KeyError, RuntimeError) as error:
            raise InvalidValueError(f"{pretrained} is not a ResNet-18 in safetensors form ({error}).") from error
        self.stem.requires_grad_(False)
