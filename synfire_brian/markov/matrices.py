"""Transition matrices: checking them, and sharing the noise states out among their entries."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import LimitError, SpecificationError
from .units import numbers

Matrix = NDArray[np.float64]
MatrixLike = ArrayLike | Mapping[str, Mapping[str, float]]

MOST_STATES = 500

_AIM = 0.01
_RELATIVE_AIM = 0.1
_EXACT = 1e-6  # leaves room for probabilities that were once float32
_CHEAP_NOISE_STATES = 100
_MIDDLING_PAIRS = 2000


def named_matrix(
    matrix: MatrixLike, states: Iterable[str] | None = None
) -> tuple[Matrix, tuple[str, ...]]:
    """Return a checked transition matrix, and the names of its states."""
    if isinstance(matrix, Mapping):
        matrix, states = _from_rows(matrix, states)
    table = numbers("the transition matrix", matrix)
    if table.ndim != 2 or table.shape[0] != table.shape[1] or not table.size:
        raise SpecificationError(
            f"the transition matrix has shape {table.shape}, but must be square and not empty"
        )
    _check_size(len(table))
    given = range(len(table)) if states is None else states
    names = tuple(map(str, given)) if isinstance(given, Iterable) else ()
    if not len(table) == len(names) == len(set(names)):
        raise SpecificationError(f"states is {given!r}, but must be {len(table)} different names")
    for source, target in np.argwhere(~((table >= 0) & (table <= 1 + _EXACT)))[:1]:
        raise SpecificationError(
            f"the probability from state {names[source]!r} to {names[target]!r} is "
            f"{table[source, target]:g}, but must be from 0 to 1"
        )
    totals = table.sum(axis=1)
    for source in np.flatnonzero(abs(totals - 1) > _EXACT)[:1]:
        hint = "; the columns do, so transpose it" if np.allclose(table.sum(axis=0), 1) else ""
        raise SpecificationError(
            f"the row of state {names[source]!r} sums to {totals[source]:.8g}, "
            f"but every row must sum to 1{hint}"
        )
    return table, names


def _from_rows(
    rows: Mapping[str, Mapping[str, float]], states: Iterable[str] | None
) -> tuple[list[list[float]], list[str]]:
    if states is not None:
        raise SpecificationError("a dictionary of rows names its own states; leave out `states`")
    _check_size(len(rows))
    for source, row in rows.items():
        if not isinstance(row, Mapping):
            raise SpecificationError(f"the row of state {source!r} must be a dictionary too")
        for target in row:
            if target not in rows:
                raise SpecificationError(f"state {source!r} leads to {target!r}, which has no row")
    return [[row.get(target, 0) for target in rows] for row in rows.values()], list(rows)


def _check_size(states: int) -> None:
    if states > MOST_STATES:
        raise LimitError(f"the chain has {states:,} states, but the limit is {MOST_STATES}")


def share_out(matrix: Matrix, noise_states: int) -> NDArray[np.int64]:
    """Return how many noise states each transition gets: at least one, if it is possible.

    There must be as many noise states as any row has positive entries.
    """
    ideal = matrix * noise_states
    counts = np.maximum(ideal, matrix > 0).astype(np.int64)
    rows = np.arange(len(matrix))
    while (spare := noise_states - counts.sum(axis=1)).any():
        neediest = np.where(matrix > 0, ideal - counts, -np.inf).argmax(axis=1)
        richest = np.where(counts > 1, counts - ideal, -np.inf).argmax(axis=1)
        counts[rows, np.where(spare > 0, neediest, richest)] += np.sign(spare)
    return counts


def far_off(implemented: Matrix, target: Matrix) -> NDArray[np.bool_]:
    """Return which entries miss their target by more than 0.01, or by more than a tenth of it."""
    return np.abs(implemented - target) > np.minimum(_AIM, _RELATIVE_AIM * target) + _EXACT


def best_noise_states(matrix: Matrix, least: int, most: int) -> int:
    """Return the even number of noise states that comes closest to `matrix`.

    The search ends at an exact fit. Larger networks are slower, so it leaves the cheap sizes only
    while an entry is `far_off`, and the middling ones only while an entry is off by over 0.01.
    """
    best, best_error, close = least, math.inf, False
    for size in range(least, most + 1, 2):
        implemented = share_out(matrix, size) / size
        error = np.abs(implemented - matrix).max()
        if error < best_error - _EXACT / 10:
            best, best_error, close = size, error, not far_off(implemented, matrix).any()
        good_enough = close or (best_error <= _AIM and size * len(matrix) >= _MIDDLING_PAIRS)
        if best_error <= _EXACT or (good_enough and size >= _CHEAP_NOISE_STATES):
            break
    return best


def metropolis_matrix(weights: ArrayLike, proposal: MatrixLike | None = None) -> Matrix:
    """Return the Metropolis-Hastings chain whose stationary distribution is ∝ `weights`.

    `proposal` is a transition matrix. By default, every state is proposed equally often.
    """
    density = numbers("the weights", weights)
    if density.ndim != 1 or not density.size or not np.all((density > 0) & np.isfinite(density)):
        raise SpecificationError("the weights must be a list of positive, finite numbers")
    size = len(density)
    _check_size(size)
    moves = np.full((size, size), 1 / size) if proposal is None else named_matrix(proposal)[0]
    if len(moves) != size:
        raise SpecificationError(f"there are {size} weights, but {len(moves)} states to propose")
    flow = density[:, None] * moves
    matrix = np.minimum(flow, flow.T) / density[:, None]
    # Where nothing is rejected, rounding must not invent a possible transition.
    rejected = (moves - matrix).sum(axis=1)
    return matrix + np.diag(np.where(rejected > 1e-12, rejected, 0))
