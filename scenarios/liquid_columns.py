"""Four columns stand more jitter than one, however long that one's connections are.

Figure 7D of Maass, Natschläger and Markram, Neural Computation 14 (2002), 2531-2560.
"""

import matplotlib.pyplot as plt
import numpy as np
from brian2 import ms
from sklearn.linear_model import RidgeClassifier

import synfire_brian as sb

JITTERS = [0, 4, 8, 16]
REPEATS, TRAINING, TEST = 8, 1000, 500
LIQUIDS = {
    "4 columns, λ = 2": {"columns": 4},
    "1 column, λ = 2": {},
    "1 column, λ = 8": {"connection_length": 8},
}

scores = {name: np.empty((REPEATS, len(JITTERS))) for name in LIQUIDS}
for seed in range(REPEATS):
    for column, jitter in enumerate(JITTERS):
        trials, labels = sb.liquid.segment_task(TRAINING + TEST, jitter=jitter * ms, seed=seed)
        third = labels[:, 2]
        for name, options in LIQUIDS.items():
            states = sb.Liquid(**options, dt=0.25 * ms, random_state=seed).fit_transform(trials)
            readout = RidgeClassifier(1e-8).fit(states[:TRAINING], third[:TRAINING])
            scores[name][seed, column] = readout.score(states[TRAINING:], third[TRAINING:])

print(f"Accuracy on the third segment, with a jitter of {JITTERS} ms")
figure, ax = plt.subplots(figsize=(6.4, 4), layout="constrained")
for name, table in scores.items():
    mean, error = table.mean(axis=0), table.std(axis=0, ddof=1) / np.sqrt(REPEATS)
    print(f"{name:17} {mean.round(3)} ± {error.round(3)}")
    ax.errorbar(JITTERS, mean, error, marker="o", capsize=3, label=name)
ax.set(xlabel="Jitter (ms)", ylabel="Accuracy on the segment at 500–750 ms")
ax.set(xticks=JITTERS, ylim=(0.5, 1.02))
ax.legend(title=f"± standard error, {REPEATS} repeats", loc="lower left")
sb.save_figure(figure, "liquid-columns.png", dpi=120)
