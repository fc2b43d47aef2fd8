"""The noise network: a ring of equivalent attractors, which is the only source of chance."""

import numpy as np
from numpy.typing import NDArray

from ..checks import whole_number
from ..errors import SpecificationError
from .units import Units, differs, flipped, random_units, sign

# Far above rounding error, and far below the weakest field inside an attractor.
_TIE_BREAKER = 1e-9


class NoiseRing:
    """Blocks of ±1 units on a circle, joined by J = (π / units) cos(θ − θ').

    In attractor k, half of the blocks are on, from block k onwards. Symmetry makes all attractors
    equally likely after a shake, provided that no rule favours one at a tie. So ties are broken
    by a faint input, ε cos(θ − φ), whose direction φ is drawn afresh at each step.
    """

    def __init__(self, attractors: int, block: int) -> None:
        if whole_number("noise_states", attractors, least=2) % 2:
            raise SpecificationError(
                f"noise_states is {attractors}, but must be even: an odd ring has unequal basins"
            )
        blocks = np.arange(attractors).repeat(whole_number("block", block, least=1))
        self.units = len(blocks)
        is_on = (blocks - np.arange(attractors)[:, None]) % attractors < attractors // 2
        self.patterns: Units = np.where(is_on, 1, -1).astype(np.float32)
        angles = 2 * np.pi * blocks / attractors
        self._tuning = np.sqrt(np.pi / self.units) * np.array([np.cos(angles), np.sin(angles)])

    @property
    def weights(self) -> NDArray[np.float64]:
        """The full matrix J, whose rank is 2."""
        return self._tuning.T @ self._tuning

    def shake(
        self, times: int, steps: int, rng: np.random.Generator, flip: float = 0
    ) -> list[Units]:
        """Return the units at each step of many shakes, as arrays of shape (times, units).

        A shake wipes out what came before, so all of them run side by side. The list ends short
        of `steps` once nothing changes any more.
        """
        states = [random_units(rng, times, self.units)]
        while len(states) < steps:
            direction = rng.uniform(0, 2 * np.pi, times)
            faint = _TIE_BREAKER * np.column_stack([np.cos(direction), np.sin(direction)])
            field = (states[-1] @ self._tuning.T + faint) @ self._tuning
            state = sign(field.astype(np.float32))
            if flip:
                state = flipped(state, flip, rng)
            elif not differs(state, states[-1]):
                break
            states.append(state)
        return states

    def identify(self, states: Units) -> NDArray[np.int64]:
        """Return the number of the nearest attractor."""
        return (states @ self.patterns.T).argmax(axis=-1)
