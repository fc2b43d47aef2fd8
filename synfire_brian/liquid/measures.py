"""The paper's measures: distance between inputs, separation of states, and correctness."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..engine.brian import b2
from ..errors import SpecificationError
from .arguments import span
from .states import StateTransformer
from .trains import checked_trials

_REACH = 9  # widths, past which two spikes' overlap is below rounding error


def train_distance(u: Any, v: Any, *, duration: Any = None, width: Any = 5 * b2.ms) -> float:
    """Return the mean squared difference between two smoothed trials, summed over channels.

    Each spike becomes ``exp(-(t/width)²)``, and the integral is divided by `duration`, which is by
    default that of the longer trial.
    """
    u, v = checked_trials([u, v])
    tau, longer = span("width", width), max(u.duration_, v.duration_)
    seconds = longer if duration is None else span("duration", duration)
    # Channels are laid end to end, out of each other's reach.
    places = np.concatenate([each.t_ / tau + each.i * (longer / tau + _REACH) for each in (u, v)])
    order = places.argsort()
    places, signs = places[order], np.where(order < len(u.i), 1, -1)
    overlap = float(len(places))
    for lag in range(1, len(places)):
        gaps = places[lag:] - places[:-lag]
        if gaps.min() > _REACH:
            break
        overlap += 2 * float((signs[lag:] * signs[:-lag]) @ np.exp(-(gaps**2) / 2))
    return max(overlap, 0) * tau * math.sqrt(math.pi / 2) / (seconds or math.inf)


def separation(
    liquid: StateTransformer, pairs: Iterable[tuple[Any, Any]], times: Any = None
) -> NDArray[np.float64]:
    """Return the Euclidean distance between the states of each pair of trials: (pairs, times).

    The liquid must be fitted. A pair of equal trials gives the floor set by the starting voltages.
    """
    pairs = list(pairs)
    if any(len(pair) != 2 for pair in pairs):
        raise SpecificationError("separation takes a list of pairs of trials")
    states = liquid.states([trial for pair in pairs for trial in pair], times)
    return np.linalg.norm(states[::2] - states[1::2], axis=2)


def correctness(outputs: ArrayLike, targets: ArrayLike) -> NDArray[np.float64]:
    """Return ``1 - |output - target|``, for values from 0 to 1."""
    return 1 - np.abs(np.asarray(outputs, float) - np.asarray(targets, float))


def certainty(outputs: ArrayLike, targets: ArrayLike, *, axis: int = 1) -> NDArray[np.float64]:
    """Return the running mean of `correctness` along the axis of time, as in (trials, times)."""
    values = correctness(outputs, targets)
    axis = axis if values.ndim > 1 else 0
    return values.cumsum(axis) / np.ones_like(values).cumsum(axis)
