"""ONNX graphs, run on the calling thread with nothing reported to anyone."""

import os

from paraph.arrays import Floats
from paraph.errors import DamagedModelError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as onnxruntime is imported

import onnxruntime


class Network:
    def __init__(self, graph: bytes, *, often_run: bool = False) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = often_run  # an arena for each writer's SVM would fill a small board
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(
                graph, options, providers=["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # onnxruntime's errors share no base class
            raise DamagedModelError(f"The model is damaged: its ONNX graph does not load ({error}).") from error
        self._inputs = [given.name for given in self._session.get_inputs()]

    def run(self, *inputs: Floats) -> list[Floats]:
        try:
            outputs: list[Floats] = self._session.run(None, dict(zip(self._inputs, inputs, strict=True)))
        except Exception as error:
            raise DamagedModelError(f"The model is damaged: its ONNX graph does not run ({error}).") from error
        return [output.copy() for output in outputs]  # one that is kept would pin the arena, which never shrinks
