"""From a trained network to the two ONNX files that a box runs."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

import onnx
import torch
from onnxruntime.quantization import QuantFormat, QuantType, quantize_static

from paraph.arrays import Floats
from paraph.methods import assets
from paraph.methods.strokes.canvas import Trace, picture_of
from paraph_models.training.fitting import Learner


def _quantise(file: Path, examples: list[dict[str, Floats]]) -> None:
    """The trunk runs three times as fast in 8 bits. The stem stays in floats, since rounding it costs accuracy."""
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


def export(learner: Learner, examples: Sequence[Trace], folder: Path) -> None:
    """`examples` show the range of the values within the network."""
    learner.cpu().eval().requires_grad_(False)
    pictures = [picture_of(trace)[None] for trace in examples]
    picture = torch.from_numpy(pictures[0])
    described = learner.network(picture)[None]
    with warnings.catch_warnings(action="ignore"):  # the tracer doubts shapes that are fixed
        torch.onnx.export(learner.network, (picture,), folder / assets.CELLS, input_names=["picture"], dynamo=False)
        torch.onnx.export(
            learner.matcher,
            (described.repeat(1, 3, 1, 1), described),
            folder / assets.MATCHER,
            input_names=["references", "questioned"],
            dynamic_axes={"references": {1: "references"}},
            dynamo=False,
        )
    _quantise(folder / assets.CELLS, [{"picture": picture} for picture in pictures])
