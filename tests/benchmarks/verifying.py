"""File to verdict on one core, over two baselines timed in the same run.

    python -m tests.benchmarks.verifying [CORPUS]

Needs the dev extra, and a corpus laid out as for `paraph evaluate` (default: the Hindi test writers).
"""

import os
import sys
import time
from collections import defaultdict
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import cv2
import numpy as np
from onnx import TensorProto, helper, numpy_helper
from skimage.feature import local_binary_pattern

import paraph
from paraph.choices import METHODS
from paraph.evaluation.corpus import corpora_in
from paraph.methods.runtime import Network

HINDI = Path(__file__).resolve().parents[3] / "shared/signatures/test/bhsig-hindi"


def signet():
    """SigNet's shape (Hafemann and others, 2017), with random weights."""
    nodes, weights, random = [], [], np.random.default_rng(0)

    def add(operator, *shapes, **attributes):
        names = [f"w{len(weights) + n}" for n in range(len(shapes))]
        for name, shape in zip(names, shapes, strict=True):
            weights.append(numpy_helper.from_array(random.normal(0, 0.02, shape).astype(np.float32), name))
        nodes.append(helper.make_node(operator, [f"x{len(nodes)}", *names], [f"x{len(nodes) + 1}"], **attributes))

    layers = (96, 1, 11, 4, 0, True), (256, 96, 5, 1, 2, True), (384, 256, 3, 1, 1, False)
    for outputs, inputs, size, stride, pad, pooled in (*layers, (384, 384, 3, 1, 1, False), (256, 384, 3, 1, 1, True)):
        add("Conv", (outputs, inputs, size, size), (outputs,), strides=[stride] * 2, pads=[pad] * 4)
        add("Relu")
        if pooled:
            add("MaxPool", kernel_shape=[3, 3], strides=[2, 2])
    add("Flatten")
    for inputs in (256 * 3 * 5, 2048):
        add("Gemm", (inputs, 2048), (2048,))
        add("Relu")
    ends = [
        helper.make_tensor_value_info(*end)
        for end in (("x0", TensorProto.FLOAT, [1, 1, 150, 220]), (f"x{len(nodes)}", TensorProto.FLOAT, None))
    ]
    graph = helper.make_graph(nodes, "signet", ends[:1], ends[1:], weights)
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
    return Network(model.SerializeToString(), often_run=True)


def three_lbp_maps(grey, halved):
    local_binary_pattern(halved, 8, 1, "nri_uniform")
    local_binary_pattern(grey, 8, 1, "uniform")
    local_binary_pattern(grey, 16, 2, "uniform")


def main():
    cv2.setNumThreads(1)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    times, sizes = defaultdict(list), defaultdict(list)

    def timed(name, work, *arguments):
        start = time.process_time()
        result = work(*arguments)
        times[name].append(time.process_time() - start)
        return result

    baseline, canvas = signet(), np.random.default_rng(0).random((1, 1, 150, 220), np.float32)
    (writers,) = corpora_in(sys.argv[1] if sys.argv[1:] else HINDI).values()
    for writer in writers:
        questioned = writer.genuine[8:13] + writer.forged[:5]
        for _ in questioned:
            timed("SigNet", baseline.run, canvas)
        for grey in (cv2.imread(file, cv2.IMREAD_GRAYSCALE) for file in questioned[:3]):
            timed("LBP maps", three_lbp_maps, grey, grey[::2, ::2].copy())
        for method in METHODS:
            packed = timed(f"{method}, enrolling", paraph.enrol, writer.genuine[:8], method).to_bytes()
            sizes[method].append(len(packed))

            def first(packed=packed, file=writer.genuine[-1]):
                paraph.verify(model := paraph.WriterModel.from_bytes(packed), file)
                return model

            model = timed(f"{method}, first verification", first)
            for file in questioned:
                timed(method, paraph.verify, model, file)

    medians = {name: np.median(taken) for name, taken in times.items()}
    print(f"{'median':30} {'ms':>7} {'/SigNet':>8} {'/LBP maps':>10}")
    for name, median in medians.items():
        print(f"{name:30} {1000 * median:7.2f} {median / medians['SigNet']:8.2f} {median / medians['LBP maps']:10.2f}")
    for method, taken in sizes.items():
        print(f"{method} model: median {np.median(taken) / 1000:.1f} kB, largest {max(taken) / 1000:.1f} kB")


if __name__ == "__main__":
    main()
