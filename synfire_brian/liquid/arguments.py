"""Checks on the arguments that liquids, their inputs and their readouts share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..checks import checked_seed
from ..engine.quantities import in_si
from ..errors import LimitError, SpecificationError

Seed = int | np.random.Generator | np.random.RandomState | None

LONGEST_TIME = 1e5  # seconds


def generator(seed: Seed) -> np.random.Generator:
    """Return the generator for a seed. One that is passed in goes on from where it stands."""
    if isinstance(seed, np.random.RandomState):
        return np.random.default_rng(seed.randint(2**31, size=4))
    if isinstance(seed, np.random.Generator):
        return seed
    return np.random.default_rng(checked_seed(seed))


def check_times(name: str, seconds: NDArray[np.float64]) -> None:
    """Refuse sorted times that are negative, NaN or past the limit."""
    for time in seconds[:1].tolist() + seconds[-1:].tolist():  # NaN sorts last
        if not 0 <= time < np.inf:
            raise SpecificationError(f"{name} is {time:g} s, but must be finite and not negative")
        if time > LONGEST_TIME:
            raise LimitError(f"{name} is {time:g} s; the limit is {LONGEST_TIME:,.0f} s")


def times_in_seconds(name: str, times: Any) -> NDArray[np.float64]:
    """Return one time or several, in the order given."""
    seconds = np.atleast_1d(in_si(name, times, "second"))
    if seconds.ndim > 1 or not len(seconds):
        raise SpecificationError(f"{name} must be one time or a flat list of times")
    check_times(name, np.sort(seconds))
    return seconds


def span(name: str, time: Any, *, may_be_zero: bool = False) -> float:
    """Return one length of time, in seconds."""
    seconds = times_in_seconds(name, time)
    if len(seconds) > 1:
        raise SpecificationError(f"{name} has {len(seconds):,} values, but must be one time")
    if not (seconds[0] or may_be_zero):
        raise SpecificationError(f"{name} is 0 s, but must be longer")
    return float(seconds[0])
