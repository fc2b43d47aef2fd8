"""Weights as whole numbers, so that a sum which should land on the threshold does."""

import math
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import SpecificationError

_SIMPLE_DENOMINATOR = 1000
_LARGEST_INT64_SUM = 2**62


def as_array(values: Any) -> NDArray[Any]:
    """Return `values` as an array, without the rounding that NumPy applies to a mixed list."""
    return np.asarray(values) if isinstance(values, np.ndarray) else np.array(values, dtype=object)


def as_fraction(name: str, value: object) -> Fraction:
    """Return the number that `value` was meant to be.

    A float within rounding error of a simple fraction is that fraction, so ``0.3 - 0.1`` is 1/5 and
    ``1 / 3`` is a third. Other floats are read to 15 digits. Text may be a ratio, as in ``"2/7"``.
    """
    try:
        if isinstance(value, np.generic):
            # Through text, as float32(0.7) is 0.699999988 once it is widened.
            value = float(str(value)) if isinstance(value, np.floating) else value.item()
        if isinstance(value, str) and "/" not in value:
            value = float(value)
        if isinstance(value, float):
            simple = Fraction(value).limit_denominator(_SIMPLE_DENOMINATOR)
            close = math.isclose(simple, value, rel_tol=1e-12, abs_tol=1e-14)
            return simple if close else Fraction(f"{value:.15g}")
        if isinstance(value, Rational | Decimal | str):
            return Fraction(value)
    except (ValueError, ArithmeticError):
        pass
    raise SpecificationError(f"{name} has the value {value!r}, which is not a finite number")


def as_floats(name: str, values: NDArray[Any]) -> NDArray[np.float64]:
    """Return `values` as finite floats."""
    if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
        numbers = [each if _is_finite(each) else as_fraction(name, each) for each in values.flat]
        values = np.reshape(np.array(numbers), values.shape)
    return values.astype(float)


def scale_to_integers(
    arrays: Mapping[str, NDArray[Any]], terms: int
) -> tuple[int, list[NDArray[Any]]]:
    """Return the least common denominator of some named arrays, and each array multiplied by it.

    The results are int64 if any `terms` of their values can be added in 64 bits, and hold Python's
    unbounded integers otherwise.
    """
    tables = [_distinct(name, values) for name, values in arrays.items()]
    scale = math.lcm(*(each.denominator for table, _ in tables for each in table))
    largest = max((abs(each) for table, _ in tables for each in table), default=0)
    dtype = np.int64 if max(largest, 1) * scale * terms < _LARGEST_INT64_SUM else object
    return scale, [
        values.astype(dtype) * scale
        if places is None
        else np.array([int(each * scale) for each in table], dtype)[places.reshape(values.shape)]
        for values, (table, places) in zip(arrays.values(), tables, strict=True)
    ]


def _distinct(name: str, values: NDArray[Any]) -> tuple[list[Fraction], NDArray[np.intp] | None]:
    """Return the distinct values and each entry's place among them; for integers, the extremes."""
    if values.dtype.kind in "biu":
        return [
            Fraction(int(each)) for each in (values.min(initial=0), values.max(initial=0))
        ], None
    if values.dtype.kind == "f":
        distinct, places = np.unique(values, return_inverse=True)
        return [as_fraction(name, each) for each in distinct], places
    seen: dict[tuple[type, Any], int] = {}  # by type too, as only floats are rounded
    try:
        order = [seen.setdefault((type(each), each), len(seen)) for each in values.flat]
    except TypeError:
        raise SpecificationError(f"{name} must hold single numbers") from None
    return [as_fraction(name, each) for _, each in seen], np.array(order, dtype=np.intp)


def _is_finite(value: object) -> bool:
    return isinstance(value, float) and math.isfinite(value)
