"""The elastic match between two descriptions."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph.methods.strokes.cells import CELL_COLUMNS, CELL_ROWS, SHAPE, WEIGHT

_CELLS = CELL_ROWS * CELL_COLUMNS
_SHIFTS = torch.cartesian_prod(torch.arange(-1, 2), torch.arange(-2, 3))  # rows, columns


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
        likeness = nearby.reshape(writers, _CELLS, -1, own.shape[2]) @ own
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
