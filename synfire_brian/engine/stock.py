"""The back ends in which stock Brian2 runs the network: ``runtime`` and ``standalone``."""

import logging
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from ..checks import job_count
from ..errors import SimulationError
from ..spikes import Spikes
from .brian import b2, own_device, quick_exprel
from .brian_objects import BrianWiring, monitored_spikes
from .kernel.compiler import find_compiler
from .simulator import Consumer, Result, Simulator
from .tiling import tile, untile
from .wiring import Recording, Trial

_MOST_TILED_CELLS = 100_000
_STEPS_IN_A_CHUNK = 20_000  # each costs a fraction of a second to prepare
# Cython needs about a minute to compile a new model, in which NumPy does this many steps.
_STEPS_WORTH_COMPILING = 400_000


class _MonitoredNetwork:
    """One trial as a Brian2 network on the active device, with its monitors."""

    def __init__(self, simulator: Simulator, trial: Trial, recording: Recording | None) -> None:
        self._simulator, self._recording = simulator, recording
        self._spikes_taken = self._samples_taken = 0
        self.objects = BrianWiring(simulator.wiring, trial, name="wiring")
        neurons = self.objects.neurons
        self._spikes = b2.SpikeMonitor(neurons, name="wiring_spikes")
        self.network = b2.Network(self.objects, self._spikes)
        if recording is not None:
            self._samples = b2.StateMonitor(
                neurons,
                recording.variables,
                recording.cells,
                clock=neurons.clock,
                name="wiring_samples",
            )
            self.network.add(self._samples)

    def run(self, steps: int) -> None:
        self.network.run(steps * self._simulator.wiring.dt * b2.second, namespace={})

    def take_chunk(self, until: int) -> Spikes:
        wiring = self._simulator.wiring
        # Brian2 only warns when a variable is NaN.
        for name in wiring.variables:
            if not np.isfinite(getattr(self.objects.neurons, f"{name}_")[:]).all():
                raise self._simulator.divergence(until)
        if self._recording is not None:
            samples = [getattr(self._samples, f"{name}_") for name in self._recording.variables]
            self._recording.chunks.append(np.transpose(samples, (2, 0, 1))[self._samples_taken :])
            self._samples_taken = until
        chunk = monitored_spikes(self._spikes, wiring.dt, until, self._spikes_taken)
        self._spikes_taken += len(chunk)
        return chunk


class _StockSimulator(Simulator):
    def run_each(
        self, trials: Sequence[Trial], consume: Consumer[Result], jobs: int | None = None
    ) -> list[Result]:
        if self.equations.is_random or len(trials) == 1:  # each trial's draws follow its own seed
            return super().run_each(trials, consume)
        size = max(_MOST_TILED_CELLS // self.wiring.cells, 1)
        results: list[Result] = []
        for first in range(0, len(trials), size):
            batch = trials[first : first + size]
            wiring, trial = tile(self.wiring, batch)
            simulator = type(self)(wiring)
            for spikes in untile(Spikes.joined(simulator.run(trial)), self.wiring, batch):
                results.append(consume(len(results), iter([spikes])))
            self.compile_seconds += simulator.compile_seconds
        return results


class RuntimeSimulator(_StockSimulator):
    """Brian2's runtime mode: NumPy, or Cython for long runs."""

    name = "runtime"

    def run(self, trial: Trial, recording: Recording | None = None) -> Iterator[Spikes]:
        end = trial.inputs.until
        target = b2.prefs.codegen.target
        # Cython's random numbers sit in a buffer that the user's own groups share.
        if self.equations.is_random or (
            target == "auto" and (end < _STEPS_WORTH_COMPILING or not find_compiler())
        ):
            target = "numpy"
        generator = np.random.MT19937(trial.seed)

        with _borrowed_runtime(target, generator):
            monitored = _MonitoredNetwork(self, trial, recording)
        for step in range(0, max(end, 1), _STEPS_IN_A_CHUNK):
            until = min(step + _STEPS_IN_A_CHUNK, end)
            with _borrowed_runtime(target, generator):
                monitored.run(until - step)
                if round(monitored.network.t_ / self.wiring.dt) < until:
                    raise KeyboardInterrupt  # Brian2 caught the Ctrl-C, and stopped early
                chunk = monitored.take_chunk(until)
            yield chunk


class StandaloneSimulator(_StockSimulator):
    """Brian2's C++ standalone mode, with the compiler flags in its preferences."""

    name = "standalone"

    def run(self, trial: Trial, recording: Recording | None = None) -> Iterator[Spikes]:
        began = time.perf_counter()
        jobs = [f"-j{job_count(None)}"]
        fresh = type(b2.all_devices["cpp_standalone"])()
        with tempfile.TemporaryDirectory() as folder, own_device(fresh) as device, _quietly():
            device.seed(trial.seed % 2**32)
            monitored = _MonitoredNetwork(self, trial, recording)
            monitored.run(trial.inputs.until)
            try:
                # Brian2's own setting starts a compiler for each of some thirty files at once.
                with _preference("devices.cpp_standalone.extra_make_args_unix", jobs):
                    device.build(directory=folder, run=False, with_output=False)
                self.compile_seconds += time.perf_counter() - began
                self.execute(device)
            except RuntimeError as error:
                raise SimulationError(f"Brian2's standalone mode failed: {error}") from None
            chunk = monitored.take_chunk(trial.inputs.until)
        yield chunk

    def execute(self, device: Any) -> None:
        """Run the compiled program."""
        device.run(with_output=False)


@contextmanager
def _borrowed_runtime(target: str, generator: Any) -> Iterator[None]:
    """Run with our own code target and random numbers, and put the user's back afterwards."""
    with own_device(), _quietly(), np.errstate(all="ignore"), ExitStack() as restore:
        if target == "numpy":
            restore.enter_context(quick_exprel())
        restore.enter_context(_preference("codegen.target", target))
        shared: Any = np.random  # Brian2 draws from NumPy's global generator
        restore.callback(shared.set_state, shared.get_state(legacy=False))
        restore.callback(shared.set_bit_generator, shared.get_bit_generator())
        shared.set_bit_generator(generator)
        yield


@contextmanager
def _preference(name: str, value: Any) -> Iterator[None]:
    """Set one of Brian2's preferences for a while."""
    users_value, b2.prefs[name] = b2.prefs[name], value
    try:
        yield
    finally:
        b2.prefs[name] = users_value


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide two of Brian2's warnings: we raise for NaN, and the order of random draws is free."""
    loggers = ["brian2.groups.group.invalid_values", "brian2.codegen.generators.base"]
    with ExitStack() as restore:
        for logger in map(logging.getLogger, loggers):
            restore.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.ERROR)
        yield
