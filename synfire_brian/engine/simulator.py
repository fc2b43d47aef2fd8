"""What every back end offers."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ..errors import DivergenceError
from ..spikes import Spikes
from .equations import describe
from .wiring import Recording, Trial, Wiring

Result = TypeVar("Result")
Consumer = Callable[[int, Iterator[Spikes]], Result]


class Simulator:
    """Runs trials of one wiring.

    Attributes
    ----------
    compile_seconds
        The time spent so far on generating and compiling code.
    """

    name: str

    def __init__(self, wiring: Wiring) -> None:
        self.wiring = wiring
        self.equations = describe(wiring)
        self.compile_seconds = 0.0

    def run(self, trial: Trial, recording: Recording | None = None) -> Iterator[Spikes]:
        """Yield the trial's spikes in chunks. It goes on only as far as they are asked for."""
        raise NotImplementedError

    def run_each(
        self, trials: Sequence[Trial], consume: Consumer[Result], jobs: int | None = None
    ) -> list[Result]:
        """Return ``consume(index, chunks)`` for each trial, in the back end's quickest way.

        The fused back end calls `consume` from `jobs` threads; by default, one for each core.
        """
        return [consume(index, self.run(trial)) for index, trial in enumerate(trials)]

    def divergence(self, step: int) -> DivergenceError:
        return DivergenceError(
            f"the {self.wiring.neuron.name} cells diverged (a variable is NaN or infinite) within "
            f"{step * self.wiring.dt * 1e3:,.1f} ms; try a shorter dt, or weaker inputs"
        )
