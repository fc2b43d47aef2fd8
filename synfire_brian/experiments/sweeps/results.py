"""What a sweep found: counts for each point, and the table of them."""

import csv
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any

from ...checks import whole_number
from ...display import html_table, text_table
from ...errors import SimulationError, SpecificationError
from ...files import PathLike, atomic_path
from .trials import Outcome, Setup, trial_seed

TABLE_VERSION = 1
CONFIDENCE = 0.95
_WRONG_TRIALS_KEPT = 20
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(eq=False, repr=False)
class SweepPoint:
    """One combination of settings, and how its trials went.

    Attributes
    ----------
    settings
        The construction, width and neuron, and each field of the perturbation.
    trials, correct, diverged
        Counts. A diverged trial is a wrong one.
    wrong
        The numbers of the first 20 wrong trials.
    backend
        The one that really ran.
    """

    settings: dict[str, Any]
    _setup: Setup | None = None
    trials: int = 0
    correct: int = 0
    diverged: int = 0
    wrong: list[int] = field(default_factory=list)
    backend: str | None = None
    # The finished trials are all those below a mark, and a few that overtook the others.
    _mark: int = 0
    _ahead: set[int] = field(default_factory=set)

    @property
    def setup(self) -> Setup:
        """All that it takes to run a trial."""
        if self._setup is None:
            raise SpecificationError(
                "a sweep that was read from a file cannot repeat trials; call sweep as before, "
                "with the same out, which runs none again"
            )
        return self._setup

    @property
    def rate(self) -> float:
        """The share of trials that were right at every step."""
        return self.correct / self.trials

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% confidence interval for the rate."""
        square = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) ** 2
        half = math.sqrt(square * (self.correct * (1 - self.rate) + square / 4))
        low, high = (
            (self.correct + square / 2 + s * half) / (self.trials + square) for s in (-1, 1)
        )
        return max(low, 0.0) if self.correct else 0.0, high if self.rate < 1 else 1.0

    def add(self, outcome: Outcome) -> None:
        """Count a trial, unless it has been counted."""
        if self.backend not in (None, outcome.backend):
            raise SimulationError(
                f"some trials ran on the {self.backend} back end and some on {outcome.backend}, "
                "which draws other noise; every worker needs a C++ compiler, or none may have one"
            )
        if outcome.trial < self._mark or outcome.trial in self._ahead:
            return
        self._ahead.add(outcome.trial)
        while self._mark in self._ahead:
            self._ahead.remove(self._mark)
            self._mark += 1
        self.backend = outcome.backend
        self.trials += 1
        self.correct += outcome.correct
        self.diverged += outcome.diverged
        if not outcome.correct:
            self.wrong = sorted([*self.wrong, outcome.trial])[:_WRONG_TRIALS_KEPT]

    def missing(self, trials: int) -> Iterator[int]:
        """Return the numbers below `trials` that have not been counted by now."""
        return itertools.filterfalse(set(self._ahead).__contains__, range(self._mark, trials))

    def __repr__(self) -> str:
        used = ", ".join(f"{name}={value}" for name, value in self.settings.items() if value)
        return f"<SweepPoint {used}: {self.correct:,} of {self.trials:,} right>"


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """The result of `sweep`. Printing it gives a table.

    Attributes
    ----------
    name, words
        The machine and its input, as text.
    seed
        The one given, or else the one drawn. It repeats the sweep.
    identity
        Text that is the same just for sweeps with the same settings and seed.
    """

    name: str
    words: str
    points: list[SweepPoint]
    seed: int
    identity: str

    @property
    def varied(self) -> list[str]:
        """The settings that differ between points."""
        names = self.points[0].settings
        return [name for name in names if len({each.settings[name] for each in self.points}) > 1]

    def rows(self) -> list[dict[str, Any]]:
        """Return a dict of plain values for each point, ready for ``pandas.DataFrame``."""
        return [
            {
                "machine": self.name,
                **point.settings,
                "backend": point.backend,
                "trials": point.trials,
                "correct": point.correct,
                "diverged": point.diverged,
                "rate": point.rate,
                "ci_low": point.interval[0],
                "ci_high": point.interval[1],
                "seed": self.seed,
            }
            for point in self.points
        ]

    def to_csv(self, path: PathLike) -> None:
        """Write `rows` as a table, with the sweep's identity and the format's version."""
        rows = [row | {"sweep": self.identity, "format": TABLE_VERSION} for row in self.rows()]
        with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(rows[0])
            writer.writerows(map(_inert, row.values()) for row in rows)

    def trial(self, point: SweepPoint | int, number: int) -> dict[str, Any]:
        """Return the keywords with which `simulate` repeats a trial of a point, or of its index."""
        if not isinstance(point, SweepPoint):
            point = self.points[whole_number("point", point, most=len(self.points) - 1)]
        setup, seed = point.setup, trial_seed(self.seed, whole_number("trial", number))
        return {
            "circuit": setup.design.source,
            "word": setup.word_for(seed),
            **setup.design.building,
            "max_steps": setup.max_steps,
            "neuron": setup.neuron,
            "backend": setup.backend,
            "perturbation": setup.perturbation,
            "seed": seed,
        }

    def __repr__(self) -> str:
        trials = sum(point.trials for point in self.points)
        return f"<Sweep of {self.name}: {len(self.points):,} points, {trials:,} trials>"

    def __str__(self) -> str:
        return text_table(*self._table())

    def _repr_html_(self) -> str:
        return html_table(*self._table())

    def _table(self) -> tuple[str, list[list[Any]], list[str]]:
        varied, diverged = self.varied, any(point.diverged for point in self.points)
        fixed = self.points[0].settings | {"seed": self.seed}
        shared = [
            f"{name} {f'{value:g}' if isinstance(value, float) else value}"
            for name, value in fixed.items()
            if name not in varied and (value or name == "seed")
        ]
        rows = [
            [
                *(point.settings[name] for name in varied),
                f"{point.correct:,}/{point.trials:,}",
                f"{point.rate:.1%}",
                "{:.1%} to {:.1%}".format(*point.interval),
                *[point.diverged] * diverged,
            ]
            for point in self.points
        ]
        header = [*varied, "right", "rate", f"{CONFIDENCE:.0%} interval", *["diverged"] * diverged]
        return f"{self.name} on {self.words[:60]}: {', '.join(shared)}", rows, header


def _inert(value: object) -> object:
    """Return a cell that no spreadsheet takes for a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
