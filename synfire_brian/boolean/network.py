"""The threshold network of McCulloch and Pitts, with delays."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..checks import whole_number
from ..errors import SpecificationError, unknown
from .exact import as_array, as_floats, scale_to_integers

MOST_DELAY = 1_000_000


class ThresholdNetwork:
    """Cells that fire when the weights arriving in one tick, plus a bias, reach a threshold.

    Parameters
    ----------
    cells, inputs
        How many there are. As sources, the inputs are numbered after the cells.
    source, target, weight, delay
        One entry for each synapse; `weight` and `delay` may be single numbers. A spike at tick t
        arrives at tick ``t + delay``.
    threshold, bias
        One number, or one for each cell.
    exact
        Read every number as a fraction and add without rounding. If false, add floats.
    names, input_names
        By default ``x0, x1, ...`` and ``u0, u1, ...``.
    initial
        The cells that fire at tick 0, by name or number. By default, those whose bias is enough.

    Attributes
    ----------
    scale
        `weight`, `threshold` and `bias` are kept multiplied by this common denominator. It is 1
        when they were given as integers, or `exact` is false.
    """

    def __init__(
        self,
        *,
        cells: int,
        inputs: int = 0,
        source: Any,
        target: Any,
        weight: Any,
        delay: Any = 1,
        threshold: Any = 1,
        bias: Any = 0,
        exact: bool = True,
        names: Sequence[str] | None = None,
        input_names: Sequence[str] | None = None,
        initial: Iterable[str | int] | None = None,
        name: str = "network",
    ) -> None:
        self.name = name
        self.cells = whole_number("cells", cells)
        self.inputs = whole_number("inputs", inputs)
        self.source = _whole_numbers("source", source, 0, cells + inputs - 1)
        count = len(self.source)
        self.target = _one_each("target", _whole_numbers("target", target, 0, cells - 1), count)
        self.delay = _one_each("delay", _whole_numbers("delay", delay, 1, MOST_DELAY), count)

        given = {"weight": weight, "threshold": threshold, "bias": bias}
        arrays = {what: np.atleast_1d(as_array(values)) for what, values in given.items()}
        if exact:
            most_terms = int(np.bincount(self.target).max(initial=0)) + 2
            self.scale, numbers = scale_to_integers(arrays, most_terms)
        else:
            self.scale, numbers = 1, [as_floats(*each) for each in arrays.items()]
        self.weight = _one_each("weight", numbers[0], count)
        self.threshold = _one_each("threshold", numbers[1], cells)
        self.bias = _one_each("bias", numbers[2], cells)

        if names is not None:
            self.names = _checked_names("names", names, cells)
        if input_names is not None:
            self.input_names = _checked_names("input_names", input_names, inputs)
        self.initial = (
            np.flatnonzero(self.bias >= self.threshold) if initial is None else self.find(initial)
        )

    @classmethod
    def from_matrices(
        cls,
        weights: Any,
        input_weights: Any = None,
        *,
        initial: Iterable[str | int] = (),
        **options: Any,
    ) -> "ThresholdNetwork":
        """Return ``x(t+1) = [weights @ x(t) + input_weights @ u(t) + bias >= threshold]``.

        ``weights[i][j]`` is the weight onto cell i from cell j, and ``input_weights[i][k]`` from
        input k. All cells start silent unless `initial` lists some. The other keywords are the
        class's own.
        """
        matrix = as_array(weights)
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise SpecificationError(f"weights has shape {matrix.shape}, but must be square")
        cells = len(matrix)
        blocks = [matrix]
        if input_weights is not None:
            columns = as_array(input_weights)
            if columns.ndim not in (1, 2) or len(columns) != cells:
                raise SpecificationError(
                    f"input_weights has shape {columns.shape}, but needs a row for each of the "
                    f"{cells:,} cells"
                )
            blocks.append(columns[:, None] if columns.ndim == 1 else columns)
        present = np.hstack([block != 0 for block in blocks])
        source, target = np.nonzero(present.T)
        # A list, because joining arrays of two types would round one of them.
        weight = [each for block in blocks for each in block.T[block.T != 0]]
        return cls(
            cells=cells,
            inputs=present.shape[1] - cells,
            source=source,
            target=target,
            weight=weight,
            initial=initial,
            **options,
        )

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The name of each cell."""
        return tuple(f"x{cell}" for cell in range(self.cells))

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        """The name of each input."""
        return tuple(f"u{number}" for number in range(self.inputs))

    def find(self, cells: Iterable[str | int]) -> NDArray[np.intp]:
        """Return, in order, the numbers of some cells given by name or number."""
        numbers = []
        for cell in [cells] if isinstance(cells, str) else cells:
            if not isinstance(cell, str):
                numbers.append(whole_number("a cell's number", cell, most=self.cells - 1))
            elif cell in self._numbers:
                numbers.append(self._numbers[cell])
            else:
                raise unknown("cell", cell, self.names)
        if len(set(numbers)) < len(numbers):
            raise SpecificationError("a cell is listed twice; give names or numbers, not 0s and 1s")
        return np.array(sorted(numbers), dtype=np.intp)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    def __repr__(self) -> str:
        return (
            f"<ThresholdNetwork {self.name!r}: {self.cells:,} cells, {self.inputs:,} inputs and "
            f"{len(self.source):,} synapses>"
        )


def _whole_numbers(name: str, values: Any, least: int, most: int) -> NDArray[np.int32]:
    array = np.atleast_1d(values)
    if array.ndim > 1 or array.dtype.kind not in "iuf":
        raise SpecificationError(f"{name} must be a list of whole numbers")
    valid = (least <= array) & (array <= most) & (array == array.round())
    if not valid.all():
        whole_number(name, array[~valid][0].item(), least=least, most=most)
    return array.astype(np.int32, copy=False)


def _one_each(name: str, values: NDArray[Any], count: int) -> NDArray[Any]:
    if values.shape not in ((1,), (count,)):
        raise SpecificationError(
            f"{name} has shape {values.shape}, but needs 1 or {count:,} values"
        )
    return np.broadcast_to(values, count)


def _checked_names(what: str, names: Sequence[str], count: int) -> tuple[str, ...]:
    if len(names) != count or not all(isinstance(name, str) and name for name in names):
        raise SpecificationError(f"{what} must be {count:,} strings, none of them empty")
    for name, times in Counter(names).items():
        if times > 1:
            raise SpecificationError(f"{what} has {name!r} more than once")
    return tuple(names)
