"""Checks of the numbers that callers pass in."""

import math
from numbers import Real
from typing import Any

from cattlesdk.errors import PhotoMismatchError


def finite(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, not {value}.")
    return float(value)


def positive(value: object, name: str) -> float:
    number = finite(value, name)
    if number <= 0:
        raise ValueError(f"{name} must be above zero, not {value}.")
    return number


def point(value: Any, name: str) -> tuple[float, float]:
    try:
        x, y = value
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be an (x, y) pair, not {value!r}.") from None
    return finite(x, name), finite(y, name)


def check_within(place: tuple[float, float], size: tuple[int, int], name: str) -> None:
    (x, y), (width, height) = place, size
    if not (0 <= x <= width and 0 <= y <= height):
        raise PhotoMismatchError(f"{name} ({x:g}, {y:g}) is outside the {width} x {height} photo.")
