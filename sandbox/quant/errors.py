"""How a routine refuses its input."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


class QuantError(ValueError):
    """Input for which a routine has no answer. The message gives the cause and a way forward."""


def finite(name: str, value: ArrayLike) -> Array:
    numbers = np.asarray(value, dtype=float)
    if not np.isfinite(numbers).all():
        raise QuantError(f"The {name} must be a number, but a value is missing or infinite. Remove or replace it.")
    return numbers


def positive(name: str, value: ArrayLike, hint: str = "") -> Array:
    numbers = finite(name, value)
    if numbers.size and numbers.min() <= 0:
        raise QuantError(f"The {name} must be above zero, not {numbers.min():g}. {hint}".strip())
    return numbers
