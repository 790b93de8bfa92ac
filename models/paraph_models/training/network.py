"""The network that describes each place of a signature, and the elastic match between two descriptions."""

import warnings
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph.methods import assets
from paraph.methods.strokes.canvas import COLUMNS, DIRECTIONS, ROWS
from paraph.methods.strokes.cells import CELL_COLUMNS, CELL_ROWS, SHAPE, VARIATION, WEIGHT

_FINE, _COARSE, _NUMBERS = 48, 96, 24
_CELLS = CELL_ROWS * CELL_COLUMNS
_SHIFTS = torch.cartesian_prod(torch.arange(-1, 2), torch.arange(-2, 3))  # rows, columns


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2 * dilation, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, channels: int, dilation: int = 1) -> None:
        super().__init__()
        self.layer = _layer(channels, channels, dilation=dilation)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.layer(features)


class Cells(nn.Module):
    """Canvases to (signatures, cells, numbers), laid out as `paraph.methods.strokes.cells` says."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _layer(DIRECTIONS, _FINE, size=4, stride=2),
            _Residual(_FINE),
            _layer(_FINE, _COARSE, stride=2),
            _Residual(_COARSE),
            _Residual(_COARSE),
            nn.Conv2d(_COARSE, SHAPE.start + _NUMBERS, 1),
        )

    def forward(self, canvases: Tensor) -> Tensor:
        raw = self.layers(canvases).float().flatten(2).transpose(1, 2)
        weights = raw[..., WEIGHT, None].sigmoid()
        shapes = functional.normalize(raw[..., SHAPE], dim=-1)
        return torch.cat([weights / weights.mean(1, keepdim=True), raw[..., VARIATION, None], shapes], -1)


class Matcher(nn.Module):
    """Each cell's weighted distance from its best match nearby, judged together with its 3x3 neighbours.

    It takes (writers, signatures, cells, numbers) twice. For each pair of one of the first and one of the second,
    it gives the distances of the first's cells, and of the second's: (writers, first, second, cells) twice.
    """

    def __init__(self) -> None:
        super().__init__()
        self.shift_costs = nn.Parameter(torch.full((2,), 0.02))
        places = torch.cartesian_prod(torch.arange(CELL_ROWS), torch.arange(CELL_COLUMNS))[:, None]
        last, strides = torch.tensor([CELL_ROWS - 1, CELL_COLUMNS - 1]), torch.tensor([CELL_COLUMNS, 1])
        self.shifted = (torch.minimum((places + _SHIFTS).clamp(min=0), last) * strides).sum(-1).flatten()
        # Seen from the second signature, the same costs stand at the place that each shift came from.
        origins = places - _SHIFTS
        mirrored = (origins * strides).sum(-1) * len(_SHIFTS) + torch.arange(len(_SHIFTS))
        unshifted = torch.arange(_CELLS)[:, None] * len(_SHIFTS) + len(_SHIFTS) // 2
        self.mirrored = torch.where(((origins >= 0) & (origins <= last)).all(-1), mirrored, unshifted).flatten()

    def forward(self, first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
        writers, firsts, seconds, device = first.shape[0], first.shape[1], second.shape[1], first.device
        nearby = second[..., SHAPE].transpose(1, 2).contiguous().index_select(1, self.shifted.to(device))
        own = first[..., SHAPE].permute(0, 2, 3, 1).contiguous()
        likeness = nearby.reshape(writers, _CELLS, -1, _NUMBERS) @ own
        grid = likeness.reshape(writers, CELL_ROWS, CELL_COLUMNS, -1).permute(0, 3, 1, 2)
        pooled = functional.avg_pool2d(grid, 3, 1, 1, count_include_pad=False).permute(0, 2, 3, 1)
        penalties = 1 + 0.1 * (_SHIFTS.abs().to(device) * self.shift_costs.abs()).sum(-1, keepdim=True)
        costs = penalties - pooled.reshape(writers, _CELLS, len(_SHIFTS), -1)
        mirrored = costs.flatten(1, 2).index_select(1, self.mirrored.to(device)).reshape(costs.shape)
        of_first, of_second = (
            side.min(2).values.clamp(min=0).reshape(writers, _CELLS, seconds, firsts).permute(0, 3, 2, 1)
            for side in (costs, mirrored)
        )
        return of_first * first[:, :, None, :, WEIGHT], of_second * second[:, None, :, :, WEIGHT]


def export(cells: Cells, matcher: Matcher, folder: Path) -> None:
    cells, matcher = cells.cpu().eval(), matcher.cpu().eval()
    canvases = torch.rand(3, DIRECTIONS, ROWS, COLUMNS)
    described = cells(canvases).detach()[None]
    warnings.filterwarnings("ignore", module=r"torch\.onnx|paraph_models")  # the tracer doubts shapes that are fixed
    torch.onnx.export(cells, (canvases[:1],), folder / assets.CELLS, input_names=["canvas"], dynamo=False)
    torch.onnx.export(
        matcher,
        (described, described[:, :1]),
        folder / assets.MATCHER,
        input_names=["references", "questioned"],
        dynamic_axes={"references": {1: "references"}},
        dynamo=False,
    )
