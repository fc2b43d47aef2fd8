"""Running the trials of a sweep that are still missing."""

import itertools
import math
import time
from collections.abc import Iterator, Sequence
from typing import Any

from joblib import delayed

from ...checks import checked_seed, whole_number
from ...errors import SimulationError, note
from ...files import PathLike
from ...progress import progress_bar
from ..preparation import make_draws
from .grid import Grid, make_grid
from .journal import Journal, identity
from .results import Sweep
from .trials import Batch, Setup, release, run_batch
from .workers import Workers, workers

MOST_TRIALS = 10**9
# Long beside the cost of sending a batch, and short beside a sweep, so that workers end together.
_BATCH_SECONDS = 0.2
_SECONDS_BETWEEN_TABLES = 10


def sweep(
    machine: Any,
    word: Any = None,
    *,
    trials: int = 100,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: PathLike | None = None,
    progress: bool = True,
    **settings: Any,
) -> Sweep:
    """Measure how often a network is right at every step, for each combination of settings.

    Each trial has its own damage and noise, which depend on `seed` and its number alone.

    Parameters
    ----------
    machine
        Anything that `load_machine` takes, or a circuit built from a machine.
    word
        By default the machine's sample.
    trials
        For each point.
    jobs
        The number of processes; by default, one for each core.
    scheduler
        The address of a Dask cluster to run on instead.
    out
        A CSV file for the table. Each trial is kept beside it, and the same call resumes from them.
    settings
        One value or a list for ``neuron``, ``construction``, ``width``, ``tape``, ``dale``,
        ``twins``, ``perturbation`` and any field of `Perturbation`. One value for ``backend``,
        ``max_steps``, and ``length``, which gives each trial a random word of that length.
    """
    study = Study(make_grid(machine, word, settings), trials, seed, out)
    indices = range(len(study.points))
    with (
        workers(jobs, scheduler) as run,
        progress_bar(f"Sweeping {study.name}", study.remaining, shown=progress) as bar,
    ):
        study.advance(indices, study.trials, run, bar)
    return study.result()


class Study:
    """A sweep in progress, with at most `trials` trials for each point."""

    def __init__(self, grid: Grid, trials: int, seed: int | None, out: PathLike | None) -> None:
        self.name, self._words = grid.description["name"], grid.description["words"]
        self.points = grid.points
        self.trials = whole_number("trials", trials, least=1, most=MOST_TRIALS)
        seed = checked_seed(seed)
        self._journal = None if out is None else Journal(out, grid.description, seed)
        self.seed = make_draws(None, self._journal.seed if self._journal else seed).seed
        self._identity = identity(grid.description, self.seed)
        self._seconds_each: dict[Any, float] = {}
        self._table_written = time.monotonic()
        if self._journal:
            self._journal.check_table(self._identity)
            for index, outcome in self._journal.outcomes(self.trials):
                self.points[index].add(outcome)
            if done := sum(point.trials for point in self.points):
                note(f"Resuming from the {done:,} trials in {self._journal.path}.")

    @property
    def remaining(self) -> int:
        """The trials that would complete every point."""
        return sum(self.trials - point.trials for point in self.points)

    def result(self) -> Sweep:
        """Return the points that have any trials."""
        points = [point for point in self.points if point.trials]
        return Sweep(self.name, self._words, points, self.seed, self._identity)

    def advance(self, indices: Sequence[int], trials: int, run: Workers, bar: Any) -> None:
        """Finish the first `trials` trials of some points."""
        try:
            for batch in run(self._calls(indices, trials)):
                self._record(batch)
                bar.update(len(batch.outcomes))
        except KeyboardInterrupt:
            if self._journal and self._journal.has_header:
                note(f"Stopped. The same sweep resumes from the trials in {self._journal.path}.")
            raise
        finally:
            self._write_table()

    def _calls(self, indices: Sequence[int], trials: int) -> Iterator[Any]:
        """Yield batches, each sized by the latest timing of its kind. Joblib takes them lazily."""
        for index in indices:
            setup, missing = self.points[index].setup, self.points[index].missing(trials)
            while True:
                seconds = self._seconds_each.get(_kind(setup), math.inf)
                numbers = list(itertools.islice(missing, int(_BATCH_SECONDS / seconds) + 1))
                if not numbers:
                    break
                yield delayed(run_batch)(index, setup, self.seed, numbers)

    def _record(self, batch: Batch) -> None:
        if batch.release != release():
            raise SimulationError(
                f"a worker has synfire-brian {batch.release}, but this process has {release()}"
            )
        point = self.points[batch.point]
        self._seconds_each[_kind(point.setup)] = batch.seconds_each
        for outcome in batch.outcomes:
            point.add(outcome)
        if self._journal:
            self._journal.add(batch, self.seed)
            if time.monotonic() > self._table_written + _SECONDS_BETWEEN_TABLES:
                self._write_table()

    def _write_table(self) -> None:
        if self._journal and self._journal.has_header and (result := self.result()).points:
            result.to_csv(self._journal.table)
            self._table_written = time.monotonic()


def _kind(setup: Setup) -> Any:
    """Return what decides a trial's cost, more than the levels do."""
    return setup.design, setup.neuron, *setup.perturbation.levels
