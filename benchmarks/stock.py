"""The baseline: the same wiring in stock Brian2's C++ standalone mode, on one core."""

import contextlib
import dataclasses
import re
import statistics
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from timing import seconds

from synfire_brian.engine import Trial, Wiring
from synfire_brian.engine.brian import b2
from synfire_brian.engine.stock import StandaloneSimulator
from synfire_brian.engine.tiling import tile, untile
from synfire_brian.spikes import Spikes

# Without the last flag GCC gives up on vectorising Brian2's loops over many arrays.
TUNED_FLAGS = [
    *("-w", "-O3", "-ffast-math", "-march=native", "-mprefer-vector-width=512"),
    "--param=vect-max-version-for-alias-checks=200",
]
REPEATS = 3


class Race(NamedTuple):
    """Median seconds of stock's simulation loop and of its rival; stock's compiling and spikes."""

    loop: float
    rival: float
    compiling: float
    spikes: list[Spikes]


class _TakingTurns(StandaloneSimulator):
    """Runs its program and a rival in turn, so that a slow spell hits them alike."""

    def __init__(self, wiring: Wiring, rival: Callable[[], object]) -> None:
        super().__init__(wiring)
        self.rival = rival
        self.rounds: list[tuple[float, float]] = []

    def execute(self, device: Any) -> None:
        for _ in range(REPEATS):
            super().execute(device)
            self.rounds.append((device._last_run_time, seconds(self.rival)))


def race_standalone(
    wiring: Wiring, trials: Sequence[Trial], rival: Callable[[], object], *, tuned: bool
) -> Race:
    """Run `trials` side by side as one network, with Brian2's own flags or an expert's.

    The expert also marks the gates' rates as constant over a step, which Brian2 then works out
    once and in the form given; but not under noise, whose draws would then share their loop and
    keep it from being vectorised.
    """
    if tuned and not wiring.noise:
        model = re.sub(r"(?m)^((alpha|beta)_.*)$", r"\1 (constant over dt)", wiring.neuron.model)
        wiring = dataclasses.replace(wiring, neuron=dataclasses.replace(wiring.neuron, model=model))
    tiled, trial = tile(wiring, trials)
    simulator = _TakingTurns(tiled, rival)
    with _flags(TUNED_FLAGS) if tuned else contextlib.nullcontext():
        spikes = Spikes.joined(simulator.run(trial))
    loop, rival_seconds = map(statistics.median, zip(*simulator.rounds, strict=True))
    return Race(loop, rival_seconds, simulator.compile_seconds, untile(spikes, wiring, trials))


@contextlib.contextmanager
def _flags(flags: list[str]) -> Iterator[None]:
    key = "codegen.cpp.extra_compile_args_gcc"
    before, b2.prefs[key] = b2.prefs[key], flags
    try:
        yield
    finally:
        b2.prefs[key] = before
