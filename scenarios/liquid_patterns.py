"""Pools of readouts name five noisy spike patterns while they are still arriving.

Figure 3 of Maass, Natschläger and Markram, Neural Computation 14 (2002), 2531-2560.
"""

from collections import defaultdict

import matplotlib.pyplot as plt
import numpy as np
from brian2 import ms
from sklearn.linear_model import Ridge

import synfire_brian as sb

CIRCUITS, TRAINING, TEST = 10, 100, 250
times = np.arange(20, 501, 20)


def ridge_outputs(states, labels):
    """Fit one readout for each class, the same at all times, and apply it to the test trials."""
    rows = states.reshape(-1, states.shape[2])
    targets = np.eye(5)[labels.repeat(len(times))]
    taught = TRAINING * len(times)
    ridge = Ridge(alpha=1).fit(rows[:taught], targets[:taught])
    return ridge.predict(rows[taught:]).reshape(TEST, len(times), 5)


accuracy, certainty = defaultdict(list), defaultdict(list)
for seed in range(CIRCUITS):
    trials, labels = sb.liquid.pattern_task(TRAINING + TEST, seed=seed)
    spikes = sb.Liquid(output="spikes", random_state=seed).fit_transform(trials)
    states = sb.liquid.SpikeFilter().fit(spikes).states(spikes, times * ms)
    unaided = sb.liquid.SpikeFilter().fit(trials).states(trials, times * ms)

    # The spiking pool is made from a pool of perceptrons, which it keeps as pool_.
    spiking = sb.liquid.SpikingPool(random_state=seed).fit(spikes[:TRAINING], labels[:TRAINING])
    outputs = {  # (trials, times, classes)
        "Spiking pool": np.array(spiking.outputs(spikes[TRAINING:])),
        "Perceptron pool": np.array([spiking.pool_.outputs(each) for each in states[TRAINING:]]),
        "Ridge": ridge_outputs(states, labels),
        "Ridge, no liquid": ridge_outputs(unaided, labels),
    }
    answers = labels[TRAINING:, None]
    is_own = answers == np.arange(5)
    for name, output in outputs.items():
        accuracy[name].append((output.cumsum(axis=1).argmax(axis=2) == answers).mean(axis=0))
        running = sb.liquid.certainty(output.clip(0, 1), is_own[:, None]).swapaxes(1, 2)
        certainty[name].append([running[is_own].mean(axis=0), running[~is_own].mean(axis=0)])

figure, ((top, middle, bottom), axes) = plt.subplots(2, 3, figsize=(12, 6.5), layout="constrained")
sb.plot_spike_trains(trials[TRAINING], top).set(title="A new version of pattern 1")
sb.plot_spike_trains(spikes[TRAINING], middle).set(title="The liquid", ylabel="Cell")
for number, output in enumerate(outputs["Spiking pool"][0].T):
    colour, label = ("black", "Pool 1") if number == 0 else ("silver", "The other four")
    bottom.stairs(
        output, [0, *times], baseline=None, color=colour, label=label if number < 2 else None
    )
bottom.set(title="The spiking pools", xlabel="Time (ms)", ylabel="Rate / 180 Hz", xlim=(0, 500))
bottom.legend(loc="center right")

print("Readout            Accuracy at 100 and 500 ms   Correctness of own and other pools")
for name in accuracy:
    curves = np.concatenate([np.array(accuracy[name])[:, None], certainty[name]], axis=1)
    means, errors = curves.mean(axis=0), curves.std(axis=0, ddof=1) / np.sqrt(CIRCUITS)
    print(
        f"{name:18} {means[0, 4]:.3f}  {means[0, -1]:<21.3f} {means[1, -1]:.3f}  {means[2, -1]:.3f}"
    )
    for ax, mean, error in zip(axes, means, errors, strict=True):
        ax.errorbar(times, mean, error, label=name)
for ax, title in zip(axes, ["Summed outputs", "Own class", "Other classes"], strict=True):
    ax.set(title=title, xlabel="Time (ms)", ylabel="Accuracy" if ax is axes[0] else "Certainty")
axes[0].legend(title=f"± standard error, {CIRCUITS} circuits")
sb.save_figure(figure, "liquid-patterns.png", dpi=110)
