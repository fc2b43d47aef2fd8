"""Six readouts compute six things at once from one liquid, on inputs unlike those they learned.

Figure 8 of Maass, Natschläger and Markram, Neural Computation 14 (2002), 2531-2560. The paper does
not define its four events or a coincidence, so those below are ours.
"""

from collections import defaultdict

import matplotlib.pyplot as plt
import numpy as np
from brian2 import Hz, ms, nA
from sklearn.linear_model import Ridge

import synfire_brian as sb

CIRCUITS, TRAINING, TEST = 8, 150, 30
TASKS = [
    "Spikes in the last 30 ms",
    "Spikes in the last 200 ms",
    "Pattern",
    "Switch to inputs 1 and 2",
    "Coincidences of 1 and 3",
    "Coincidences of 1 and 2",
]
EVENTS = {  # length in milliseconds, and the four rates that replace the background
    "switch to 1 and 3": (150, [120, 5, 120, 5]),
    "burst": (50, [200] * 4),
    "switch to 1 and 2": (150, [120, 120, 5, 5]),
    "pattern": (100, [0] * 4),
}
times = np.arange(20, 2001, 20)  # all plain times here are in milliseconds


def recent(events, window):
    """Count the events within `window` before each time."""
    return np.searchsorted(events, times) - np.searchsorted(events, times - window)


def coincidences(first, second):
    """Return the later spike of each pair that is at most 5 ms apart."""
    return np.sort(np.maximum.outer(first, second)[np.abs(first[:, None] - second) <= 5])


def make_trial(rng, pattern, *, novel):
    """Return four trains and the six targets. Training never comes near the novel background."""

    def either(*ranges):
        return rng.uniform(*ranges[rng.integers(2)])

    mean, swing = (50, 50) if novel else [either((0, 30), (70, 100)) for _ in range(2)]
    frequency, phase = (2, np.pi) if novel else (either((0.5, 1), (3, 5)), 0)
    wave = mean + swing * np.sin(2 * np.pi * frequency * np.arange(2000) / 1000 + phase)
    rates = np.tile(wave.clip(0), (4, 1))
    slots = rng.permutation(4) if novel else np.arange(4)
    onsets = dict(zip(EVENTS, 500 * slots + rng.integers(100, 300, 4), strict=True))
    for name, (length, levels) in EVENTS.items():
        rates[:, onsets[name] : onsets[name] + length] = np.reshape(levels, (4, 1))

    background = sb.liquid.poisson_trains(rates * Hz, 2000 * ms, seed=rng)
    laid = onsets["pattern"] + rng.normal(pattern, 1)
    trains = [np.append(train / ms, more) for train, more in zip(background, laid, strict=True)]
    every = np.sort(np.concatenate(trains))
    targets = [
        recent(every, 30),
        recent(every, 200),
        recent([onsets["pattern"] + 80], 60),
        recent([onsets["switch to 1 and 2"] + 40], 130),
        recent(coincidences(trains[0], trains[2]), 75),
        recent(coincidences(trains[0], trains[1]), 75),
    ]
    return sb.liquid.SpikeTrains([each * ms for each in trains], 2000 * ms), np.transpose(targets)


correlations, taught = defaultdict(list), TRAINING * len(times)
for seed in range(CIRCUITS):
    rng = np.random.default_rng(seed)
    pattern = rng.uniform(0, 100, (4, 5))
    made = [make_trial(rng, pattern, novel=k >= TRAINING) for k in range(TRAINING + TEST)]
    trials, targets = [trial for trial, _ in made], np.concatenate([each for _, each in made])
    liquid = sb.Liquid(
        columns=2,
        connection_length=[2, 8],
        cell_ranges={"I_b": (14 * nA, 14.5 * nA)},
        random_state=seed,
    )
    states = np.concatenate(liquid.fit(trials).states(trials, times * ms))
    unaided = np.concatenate(sb.liquid.SpikeFilter().fit(trials).states(trials, times * ms))
    outputs = {}
    for name, readout, rows in [
        ("Ridge", Ridge(alpha=1), states),
        ("p-delta pool", sb.liquid.PDeltaRegressor(random_state=seed), states),
        ("Ridge, no liquid", Ridge(alpha=1), unaided),
    ]:
        outputs[name] = readout.fit(rows[:taught], targets[:taught]).predict(rows[taught:])
        correlations[name].append(np.diag(np.corrcoef(outputs[name].T, targets[taught:].T), 6))

figure = plt.figure(figsize=(12, 8), layout="constrained")
left, right = figure.subfigures(1, 2, width_ratios=[2, 1])
top, *panels = left.subplots(7, sharex=True)
sb.plot_spike_trains(trials[TRAINING], top).set(xlabel="", ylabel="Input")
top.set_yticks(range(4), "1234")
top.set_title("A novel trial: targets (grey) and outputs", loc="left")
for task, ax in enumerate(panels):
    ax.fill_between(times, targets[taught : taught + len(times), task], color="silver")
    for name in ("Ridge", "p-delta pool"):
        ax.plot(times, outputs[name][: len(times), task], linewidth=1)
    ax.set_title(TASKS[task], loc="left", fontsize="medium")
ax.set(xlabel="Time (ms)")

print(f"Correlation with the target on novel trials: {'; '.join(TASKS)}")
bars = right.subplots()
for shift, (name, values) in enumerate(correlations.items(), start=-1):
    mean, error = np.mean(values, axis=0), np.std(values, axis=0, ddof=1) / np.sqrt(CIRCUITS)
    print(f"{name:17} {mean.round(3)} ± {error.round(3)}")
    bars.barh(np.arange(6) + 0.22 * shift, mean, 0.22, xerr=error, capsize=2, label=name)
bars.set(xlabel=f"Correlation ± standard error, {CIRCUITS} circuits", xlim=(0, 1))
for task, name in enumerate(TASKS):
    bars.text(0.01, task - 0.38, name)
bars.set(ylim=(5.5, -1.4), yticks=[])
bars.legend(loc="upper right")
sb.save_figure(figure, "liquid-parallel-readouts.png", dpi=100)
