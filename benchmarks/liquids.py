"""Trials of a liquid through ``Liquid.transform``, beside stock Brian2's standalone mode."""

import functools
import tracemalloc

import numpy as np
from brian2 import second
from stock import race_standalone
from timing import print_table

import synfire_brian as sb


def one_core_liquid(columns, trials):
    liquid = sb.Liquid(
        columns=columns, duration=1 * second, n_jobs=1, progress=False, random_state=0
    )
    liquid.fit(trials).transform(trials[:1])  # compiles the kernel, if it is not in the cache
    return liquid


def segment_trials(count):
    """Return trials as plain lists of arrays, so that checking and sorting them is timed too."""
    return [list(trial) for trial in sb.liquid.segment_task(count, seed=0)[0]]


def compare(columns, count):
    trials = segment_trials(count)
    liquid = one_core_liquid(columns, trials)
    prepared = liquid.engine_trials(trials)
    transform = functools.partial(liquid.transform, trials)
    default, tuned = (
        race_standalone(liquid.wiring_, prepared, transform, tuned=is_tuned)
        for is_tuned in (False, True)
    )
    ours = (default.rival + tuned.rival) / 2
    same = sum(
        np.array_equal(own.i, stock.cells)
        and np.array_equal(own.t_, stock.steps * liquid.wiring_.dt)
        for own, stock in zip(liquid.spikes(trials), default.spikes, strict=True)
    )
    gains = default.loop / default.rival, tuned.loop / tuned.rival
    return columns, f"{count:,}", ours, default.loop, tuned.loop, *gains, f"{same:,}"


def memory(count):
    trials = segment_trials(count)
    liquid = one_core_liquid(1, trials)
    tracemalloc.start()
    states = liquid.transform(trials)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{count:,}", states.nbytes / 1e6, (peak - states.nbytes) / 1e6


def main():
    print("One-second trials on one core. Standalone runs them side by side as one network, and")
    print("only its simulation loop is timed; transform is timed whole. Times are in seconds.\n")
    print_table(
        [
            *("Columns", "Trials", "transform", "Default standalone", "Tuned standalone"),
            *("Gain over default", "Gain over tuned", "Trials with the same spikes"),
        ],
        (compare(*case) for case in [(1, 10), (1, 1000), (4, 1000)]),
    )
    print()
    print_table(["Trials", "Result, MB", "Other memory, MB"], map(memory, [2000, 20_000]))


if __name__ == "__main__":
    main()
