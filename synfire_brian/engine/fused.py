"""The default back end: our own kernel, filled with the statements that Brian2 generates."""

import ctypes
import itertools
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, c_bool, c_int64, c_void_p

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..checks import job_count
from ..spikes import Spikes
from .kernel import layout
from .kernel.compiler import load_kernel
from .simulator import Consumer, Result, Simulator
from .wiring import Recording, Trial, Wiring

# A chunk takes 0.01 to 0.3 s, so that Ctrl-C and a decoder that has seen enough act promptly.
_CELL_STEPS_IN_A_CHUNK = 30_000_000
_FEWEST_CELLS = 128  # a step has a cost of its own, of about this many cells


class FusedSimulator(Simulator):
    """Raises `UnsupportedError` if there is no compiler, or the equations do not fit the kernel."""

    name = "fused"

    def __init__(self, wiring: Wiring) -> None:
        super().__init__(wiring)
        began = time.perf_counter()
        source, library = load_kernel(self.equations)
        self.compile_seconds = time.perf_counter() - began
        self._variables = source.variables
        self._layout = layout.Layout(wiring, self.equations, source, library.lanes())
        self._start = ctypes.CFUNCTYPE(c_void_p, POINTER(layout.Network), POINTER(layout.Trial))(
            ("start", library)
        )
        self._advance = ctypes.CFUNCTYPE(
            c_bool, c_void_p, c_int64, c_void_p, POINTER(layout.Chunk)
        )(("advance", library))
        self._finish = ctypes.CFUNCTYPE(None, c_void_p)(("finish", library))

    def run(self, trial: Trial, recording: Recording | None = None) -> Iterator[Spikes]:
        blocks = self._layout.initial_blocks(trial.initial)
        cells = np.ascontiguousarray(trial.inputs.cells, np.int32)
        steps = np.ascontiguousarray(trial.inputs.steps, np.int64)
        if len(cells) and cells.view(np.uint32).max() >= self.wiring.inputs:
            raise IndexError("an input spike comes from an input that the wiring does not have")
        data = layout.Trial(
            blocks.ctypes.data, cells.ctypes.data, steps.ctypes.data, len(cells), trial.seed
        )
        if recording is not None:
            recorded = self._recorded_pairs(recording)
            data.recorded, data.recorded_count = recorded.ctypes.data, len(recorded)

        simulation = self._start(self._layout.network, data)
        if not simulation:
            raise MemoryError
        try:
            yield from self._chunks(simulation, trial.inputs.until, recording)
        finally:
            self._finish(simulation)

    def run_each(
        self, trials: Sequence[Trial], consume: Consumer[Result], jobs: int | None = None
    ) -> list[Result]:
        threads = min(job_count(jobs), len(trials))
        if threads < 2:
            return super().run_each(trials, consume)
        stopped = threading.Event()

        def run_one(index: int) -> Result:
            chunks = itertools.takewhile(lambda _: not stopped.is_set(), self.run(trials[index]))
            return consume(index, chunks)

        with ThreadPoolExecutor(threads) as pool:
            try:
                return list(pool.map(run_one, range(len(trials))))
            finally:  # after an error or Ctrl-C, the running trials end with their current chunk
                stopped.set()

    def _chunks(self, simulation: int, end: int, recording: Recording | None) -> Iterator[Spikes]:
        length = max(_CELL_STEPS_IN_A_CHUNK // max(self.wiring.cells, _FEWEST_CELLS), 16)
        chunk = layout.Chunk()
        while (step := chunk.until) < end:
            until, address = min(step + length, end), None
            if recording is not None:
                samples = np.empty((until - step, len(recording.variables), len(recording.cells)))
                address = samples.ctypes.data
            if not self._advance(simulation, until, address, chunk):
                raise MemoryError
            if chunk.diverged:
                raise self.divergence(chunk.until)
            if recording is not None:
                recording.chunks.append(samples[: chunk.until - step])
            yield Spikes(
                _copied(chunk.cells, chunk.count, np.int32),
                _copied(chunk.steps, chunk.count, np.int64),
                chunk.until,
            )

    def _recorded_pairs(self, recording: Recording) -> NDArray[np.int64]:
        cells = np.arange(self.wiring.cells)[recording.cells]
        variables = [self._variables.index(name) for name in recording.variables]
        return np.array([(cell, variable) for variable in variables for cell in cells], np.int64)


def _copied(address: int, count: int, dtype: DTypeLike) -> NDArray:
    array = np.empty(count, dtype)
    ctypes.memmove(array.ctypes.data, address, array.nbytes)
    return array
