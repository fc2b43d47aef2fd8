"""A liquid remembers best when its connections are neither all local nor all long.

Figure 6 of Maass, Natschläger and Markram, Neural Computation 14 (2002), 2531-2560.
"""

import matplotlib.pyplot as plt
import numpy as np
from brian2 import ms
from sklearn.linear_model import RidgeClassifier

import synfire_brian as sb

LENGTHS = [0, 1, 2, 3, 4, 8]
REPEATS, TRAINING, TEST = 20, 1000, 500
PENALTIES = {"Least squares": 1e-8, "Ridge, α = 0.01": 0.01}

scores = np.empty((len(PENALTIES), REPEATS, len(LENGTHS)))
for seed in range(REPEATS):
    trials, labels = sb.liquid.segment_task(TRAINING + TEST, seed=seed)
    third = labels[:, 2]
    for column, length in enumerate(LENGTHS):
        liquid = sb.Liquid(connection_length=length, dt=0.25 * ms, random_state=seed)
        states = liquid.fit_transform(trials)
        for row, alpha in enumerate(PENALTIES.values()):
            readout = RidgeClassifier(alpha).fit(states[:TRAINING], third[:TRAINING])
            scores[row, seed, column] = readout.score(states[TRAINING:], third[TRAINING:])

print(f"Accuracy on the third segment, for λ = {LENGTHS}")
figure, ax = plt.subplots(figsize=(6.4, 4), layout="constrained")
for name, table in zip(PENALTIES, scores, strict=True):
    mean, error = table.mean(axis=0), table.std(axis=0, ddof=1) / np.sqrt(REPEATS)
    print(f"{name:16} {mean.round(3)} ± {error.round(3)}")
    for end in (0, -1):
        gain = table[:, mean.argmax()] - table[:, end]
        print(
            f"  λ = {LENGTHS[mean.argmax()]} beats λ = {LENGTHS[end]} by {gain.mean():.3f}"
            f" ± {gain.std(ddof=1) / np.sqrt(REPEATS):.3f}"
        )
    ax.errorbar(LENGTHS, mean, error, marker="o", capsize=3, label=name)
ax.axhline(0.5, color="black", linestyle=":", label="Chance")
ax.set(xlabel="Connection length λ (grid units)", ylabel="Accuracy on the segment at 500–750 ms")
ax.legend(title=f"± standard error, {REPEATS} repeats", loc=(0.55, 0.1))
sb.save_figure(figure, "liquid-connection-length.png", dpi=120)
