"""How much tape and time a Turing machine needs. The interpreter is used for nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ..errors import LimitError
from ..machines import TuringMachine

Tapes = tuple[tuple[str, ...], ...]

PROBE_STEPS = 100_000
MOST_STEPS = 1_000_000
# The budget of a machine that does not halt within the probe, and the margin of one that does.
ENDLESS_STEPS = 100
SPARE_STEPS = 3


@dataclass(frozen=True, eq=False)
class Needs:
    """A run's budget of steps, and the cells that it has used by each of them.

    Attributes
    ----------
    left, cells
        ``(configurations, tapes)``: the cells used left of the head's start, and in all.
    """

    budget: int
    left: NDArray[np.intp]
    cells: NDArray[np.intp]

    def placed(self, cells: Sequence[int]) -> tuple[list[int], int]:
        """Return the starting cells that take the run furthest on such tapes, and its steps."""
        fitting = int((self.cells <= cells).all(axis=1).sum())
        return self.left[fitting - 1].tolist(), min(fitting, len(self.cells) - 1)


def probe(machine: TuringMachine, tapes: Tapes, max_steps: int | None, most_cells: int) -> Needs:
    """Interpret `machine` to learn its needs, giving up once a tape outgrows `most_cells`."""
    lengths = [max(len(symbols), 1) for symbols in tapes]
    positions = machine.head_positions(tapes)
    first_try = PROBE_STEPS if max_steps is None else min(max_steps, PROBE_STEPS)
    heads = list(islice(positions, first_try + 1))
    following = list(islice(positions, 1))
    endless = bool(following)
    if max_steps is None:
        return _needs(heads, lengths, ENDLESS_STEPS if endless else len(heads) - 1 + SPARE_STEPS)
    needs = _needs(heads, lengths, max_steps)
    if not endless or max_steps <= PROBE_STEPS or needs.cells.max() > most_cells:
        return needs
    if max_steps > MOST_STEPS:
        raise LimitError(
            f"max_steps is {max_steps:,} and {machine.name} does not halt within "
            f"{PROBE_STEPS:,} steps; the limit for such a run is {MOST_STEPS:,}"
        )
    heads += [*following, *islice(positions, max_steps - len(heads))]
    return _needs(heads, lengths, max_steps)


def _needs(positions: Sequence[tuple[int, ...]], lengths: Sequence[int], budget: int) -> Needs:
    heads = np.array(positions[: budget + 1])
    left = -np.minimum.accumulate(heads)
    return Needs(budget, left, left + np.maximum(np.maximum.accumulate(heads) + 1, lengths))
