"""From trained towers to the two ONNX files that a box runs."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

import onnx
import torch
from onnxruntime.quantization import QuantFormat, QuantType, quantize_static
from torch import Tensor, nn

from paraph.arrays import Floats
from paraph.methods import assets
from paraph.methods.strokes.canvas import VIEWS, Trace
from paraph.methods.strokes.cells import SHAPE
from paraph_models.training.fitting import Learner
from paraph_models.training.matcher import Matcher


class _Joined(nn.Module):
    """The towers' cells side by side, scaled so that each tower adds as much to a usual distance."""

    def __init__(self, learners: Sequence[Learner]) -> None:
        super().__init__()
        self.towers = nn.ModuleList(learner.tower for learner in learners)
        self.shares = (-torch.stack([learner.usual_distance for learner in learners])).softmax(0).tolist()

    def forward(self, *views: Tensor) -> Tensor:
        cells = [tower(view) for tower, view in zip(self.towers, views, strict=True)]
        shapes = [own[..., SHAPE] * share**0.5 for own, share in zip(cells, self.shares, strict=True)]
        return torch.cat([torch.stack([own[..., : SHAPE.start] for own in cells]).mean(0), *shapes], -1)


def _quantise(file: Path, examples: list[dict[str, Floats]]) -> None:
    """The trunks run three times as fast in 8 bits. The stems stay in floats, since rounding them costs accuracy."""
    remaining = iter(examples)
    logging.disable(logging.WARNING)  # it advises a step that the export has already taken
    try:
        quantize_static(
            file,
            file,
            SimpleNamespace(get_next=lambda: next(remaining, None)),
            QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Add", "Relu"],
            nodes_to_exclude=[node.name for node in onnx.load(file).graph.node if "/trunk/" not in node.name],
            per_channel=True,
            reduce_range=True,  # or sums would overflow on x86 processors that lack VNNI
            activation_type=QuantType.QUInt8,
        )
    finally:
        logging.disable(logging.NOTSET)


def export(learners: Sequence[Learner], examples: Sequence[Trace], folder: Path) -> None:
    """`learners` are in the order of the views. `examples` show the range of the values within the network."""
    joined, matcher = _Joined(learners).cpu().eval().requires_grad_(False), Matcher().requires_grad_(False)
    costs = torch.stack([learner.matcher.shift_costs.detach().cpu().abs() for learner in learners])
    matcher.shift_costs.copy_(torch.tensor(joined.shares) @ costs)
    inputs = [{name: view(trace)[None] for name, view in VIEWS.items()} for trace in examples]
    views = tuple(map(torch.from_numpy, inputs[0].values()))
    described = joined(*views)[None]
    with warnings.catch_warnings(action="ignore"):  # the tracer doubts shapes that are fixed
        torch.onnx.export(joined, views, folder / assets.CELLS, input_names=list(VIEWS), dynamo=False)
        torch.onnx.export(
            matcher,
            (described.repeat(1, 3, 1, 1), described),
            folder / assets.MATCHER,
            input_names=["references", "questioned"],
            dynamic_axes={"references": {1: "references"}},
            dynamo=False,
        )
    _quantise(folder / assets.CELLS, inputs)
