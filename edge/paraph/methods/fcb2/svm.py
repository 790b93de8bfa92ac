"""Training a writer's SVM and exporting it. The only part of enrolment that needs scikit-learn."""

import warnings

import numpy as np

from paraph.arrays import Floats
from paraph.errors import EnrolmentError, MissingExtraError
from paraph.methods.runtime import Network

_HARD_MARGIN = 1e4
_TOLERANCE = 1e-3


def trained_svm(genuine: Floats, negatives: Floats) -> tuple[bytes, int]:
    """The ONNX graph, and the column of its scores that is scikit-learn's decision value."""
    try:
        from skl2onnx import to_onnx
        from sklearn.svm import SVC
    except ImportError:
        raise MissingExtraError("Enrolling with fcb2", "server") from None

    samples = np.concatenate([genuine, negatives])
    labels = np.repeat([1, 0], [len(genuine), len(negatives)])
    svm = SVC(C=_HARD_MARGIN, gamma=2 / samples.var(axis=0).sum()).fit(samples, labels)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # skl2onnx reads `probA_`
        graph: bytes = to_onnx(
            svm, samples[:1], name="fcb2", options={"zipmap": False, "raw_scores": True}
        ).SerializeToString()
    return graph, agreeing_column(graph, samples, svm.decision_function(samples))


def agreeing_column(graph: bytes, samples: Floats, expected: Floats) -> int:
    """One column is the other's negative, and which is which changes with the exporter's options."""
    scores = Network(graph).run(samples)[1]
    for column in range(scores.shape[1]):
        if np.allclose(scores[:, column], expected, atol=_TOLERANCE, rtol=0):
            return column
    raise EnrolmentError("The exported SVM disagrees with scikit-learn's own decision values, so it was not kept.")
