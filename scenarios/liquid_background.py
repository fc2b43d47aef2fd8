"""Four columns remember all four segments better when their cells rest nearer to threshold.

The task of figure 4, with the background currents of figure 8, of Maass, Natschläger and Markram,
Neural Computation 14 (2002), 2531-2560.
"""

import matplotlib.pyplot as plt
import numpy as np
from brian2 import ms, nA
from sklearn.linear_model import RidgeClassifier

import synfire_brian as sb

REPEATS, TRAINING, TEST = 20, 1000, 500
BACKGROUNDS = {"13.5 nA": None, "14 to 14.5 nA": {"I_b": (14 * nA, 14.5 * nA)}}

scores = {name: [] for name in BACKGROUNDS}
for seed in range(REPEATS):
    trials, labels = sb.liquid.segment_task(TRAINING + TEST, seed=seed)
    for name, ranges in BACKGROUNDS.items():
        liquid = sb.Liquid(columns=4, cell_ranges=ranges, dt=0.25 * ms, random_state=seed)
        states = liquid.fit_transform(trials)
        readout = RidgeClassifier(1e-8).fit(states[:TRAINING], labels[:TRAINING])
        scores[name].append((readout.predict(states[TRAINING:]) == labels[TRAINING:]).mean(axis=0))

print("Accuracy of four columns on segments 1 to 4")
figure, ax = plt.subplots(figsize=(6.4, 4), layout="constrained")
for name, table in scores.items():
    mean, error = np.mean(table, axis=0), np.std(table, axis=0, ddof=1) / np.sqrt(REPEATS)
    print(f"{name:14} {mean.round(3)} ± {error.round(3)}")
    ax.errorbar(range(4), mean, error, marker="o", capsize=3, label=f"Background of {name}")
ax.set_xticks(range(4), ["0–250", "250–500", "500–750", "750–1000"])
ax.set(xlabel="Segment (ms)", ylabel="Accuracy from the state at 1000 ms", ylim=(0.5, 1.02))
ax.legend(title=f"± standard error, {REPEATS} repeats", loc="lower right")
sb.save_figure(figure, "liquid-background.png", dpi=120)
