"""Names for the kinds of array that pass between modules."""

from typing import Any

from numpy.typing import NDArray

Pixels = NDArray[Any]  # uint8: (h, w, 3) RGB, or (h, w) classes
Floats = NDArray[Any]  # float32 or float64
Point = tuple[float, float]  # x, y
Box = tuple[float, float, float, float]  # x0, y0, x1, y1
Size = tuple[int, int]  # width, height
