"""Networks of saturating linear cells, simulated in exact fractions."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, islice, repeat
from numbers import Rational, Real

from ..checks import whole_number
from ..errors import SpecificationError, unknown

Exact = int | Fraction
State = dict[str, Exact]

DEFAULT_DIGITS = 64


@dataclass(frozen=True)
class RealWeight:
    """The number Σ digit(i) / base^(i + 1), for i from 0, whose digits are asked for as needed."""

    digit: Callable[[int], int]
    base: int = 2

    def __post_init__(self) -> None:
        whole_number("base", self.base, least=2)
        if not callable(self.digit):
            raise SpecificationError(f"digit is {self.digit!r}, but must be a function")

    def truncated(self, digits: int) -> Fraction:
        """Return the value of the first `digits` digits."""
        base, numerator = int(self.base), 0
        for index in range(digits):
            digit = whole_number(f"digit {index}", self.digit(index), most=base - 1)
            numerator = numerator * base + digit
        return Fraction(numerator, base**digits)


Weight = Exact | float | RealWeight | Callable[[int], Exact | float]


class SigmoidNetwork:
    """Cells that follow x_i(t+1) = σ(Σ a_ij(t) x_j(t) + Σ b_ij(t) u_j(t) + c_i(t)).

    σ clips to [0, 1]. A weight or bias is a rational number, a `RealWeight`, or a function of the
    time t, which makes it evolving. A float is taken as written, so 0.1 is exactly 1/10.

    Parameters
    ----------
    weights
        ``weights[cell][source]``, where a source is a cell or an input line.
    biases
        By cell; 0 where none is given.
    inputs
        The names of the input lines.
    """

    def __init__(
        self,
        weights: Mapping[str, Mapping[str, Weight]],
        biases: Mapping[str, Weight] | None = None,
        *,
        inputs: Iterable[str] = (),
    ) -> None:
        self.weights = {
            cell: _checked_weights(f"weights[{cell!r}]", row)
            for cell, row in _mapping("weights", weights).items()
        }
        self.biases = _checked_weights("biases", {} if biases is None else biases)
        self.cells = tuple(self.weights)
        self.inputs = (inputs,) if isinstance(inputs, str) else tuple(inputs)
        if both := [line for line in self.inputs if line in self.weights]:
            raise SpecificationError(f"{both[0]!r} is both a cell and an input line")
        _check_names("cell", self.biases, self.cells)
        sources = chain.from_iterable(self.weights.values())
        _check_names("source", sources, self.cells + self.inputs)

    def run(
        self,
        steps: int,
        *,
        inputs: Iterable[Mapping[str, Exact | float]] = (),
        initial: Mapping[str, Exact | float] | None = None,
        digits: int = DEFAULT_DIGITS,
    ) -> list[State]:
        """Return every cell's value at times 0 to `steps`. The arguments are as in `activity`."""
        states = self.activity(inputs=inputs, initial=initial, digits=digits)
        silent: State = dict.fromkeys(self.cells, 0)
        return [silent | state for state in islice(states, whole_number("steps", steps) + 1)]

    def activity(
        self,
        *,
        inputs: Iterable[Mapping[str, Exact | float]] = (),
        initial: Mapping[str, Exact | float] | None = None,
        digits: int = DEFAULT_DIGITS,
    ) -> Iterator[State]:
        """Yield the cells that are above 0, with their values, from time 0 and without end.

        Parameters
        ----------
        inputs
            The input lines' values at each time. Whatever is left out is 0.
        initial
            The cells' values at time 0.
        digits
            How many digits of each `RealWeight` are used. Nothing else is ever rounded.
        """
        state = _checked_values("initial", {} if initial is None else initial, "cell", self.cells)
        for cell, value in state.items():
            if not 0 < value <= 1:
                raise SpecificationError(f"initial[{cell!r}] is {value}, but must be from 0 to 1")
        targets, thresholds, evolving = self._tables(whole_number("digits", digits))
        for time, given in enumerate(chain(inputs, repeat(None))):
            yield dict(state)
            if given is not None:
                state |= _checked_values(f"inputs[{time}]", given, "input line", self.inputs)
            sources: dict[str | None, Exact] = {None: 1, **state}  # type: ignore[dict-item]
            sums: State = {}
            for source, value in sources.items():
                for cell, weight in targets.get(source, ()):
                    # Arithmetic on fractions is slow, so none is spent on a 1 or a 0.
                    term = value if weight is None else weight * value
                    sums[cell] = sums[cell] + term if cell in sums else term
            for cell, source, function in evolving:
                if source in sources:
                    weight = _exact(f"a weight or bias of {cell!r} at time {time}", function(time))
                    sums[cell] = sums.get(cell, 0) + weight * sources[source]
            state = {}
            for cell, value in sums.items():
                if cell in thresholds:
                    value += thresholds[cell]
                if value.numerator > 0:
                    state[cell] = value if value.numerator < value.denominator else 1

    def _tables(self, digits: int) -> tuple[dict, State, list]:
        """Return the static weights by source, the negative biases, and the evolving weights.

        Other biases count as weights from the source None, which is always 1. So a cell needs a
        look only when one of its sources is active. A weight of 1 is given as None.
        """
        targets: dict[str | None, list[tuple[str, Exact | None]]] = {}
        thresholds, evolving = {}, []
        for cell, row in self.weights.items():
            for source, given in [*row.items(), (None, self.biases.get(cell, 0))]:
                weight = given.truncated(digits) if isinstance(given, RealWeight) else given
                if callable(weight):
                    evolving.append((cell, source, weight))
                elif source is None and weight < 0:
                    thresholds[cell] = weight
                elif weight:
                    targets.setdefault(source, []).append((cell, None if weight == 1 else weight))
        return targets, thresholds, evolving

    def __repr__(self) -> str:
        synapses = sum(map(len, self.weights.values()))
        return f"<SigmoidNetwork: {len(self.cells):,} cells, {synapses:,} synapses>"


def _exact(name: str, value: object) -> Exact:
    if isinstance(value, Rational):
        number = Fraction(int(value.numerator), int(value.denominator))
    elif isinstance(value, Real) and math.isfinite(value):
        number = Fraction(str(value))
    else:
        raise SpecificationError(f"{name} is {value!r}, but must be a finite number")
    return number.numerator if number.denominator == 1 else number


def _mapping(name: str, value: object) -> Mapping:
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        raise SpecificationError(f"{name} must be a dictionary whose keys are names")
    return value


def _checked_weights(name: str, row: object) -> dict[str, Exact | RealWeight | Callable]:
    return {
        key: weight
        if callable(weight) or isinstance(weight, RealWeight)
        else _exact(f"{name}[{key!r}]", weight)
        for key, weight in _mapping(name, row).items()
    }


def _checked_values(name: str, values: object, what: str, known: tuple[str, ...]) -> State:
    given = _mapping(name, values)
    _check_names(what, given, known)
    exact = {key: _exact(f"{name}[{key!r}]", value) for key, value in given.items()}
    return {key: value for key, value in exact.items() if value}


def _check_names(what: str, names: Iterable[str], known: tuple[str, ...]) -> None:
    if strangers := set(names).difference(known):
        raise unknown(what, min(strangers), known)
