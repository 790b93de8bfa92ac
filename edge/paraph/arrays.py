"""Names for the kinds of array that pass between modules."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# OpenCV's stubs do not track element types, so these say what is meant and leave the element open.
Pixels: TypeAlias = NDArray[Any]  # uint8: (rows, columns) grey, or (rows, columns, 3) RGB
Mask: TypeAlias = NDArray[Any]  # uint8: 1 where there is ink, else 0
Floats: TypeAlias = NDArray[Any]
Integers: TypeAlias = NDArray[Any]
