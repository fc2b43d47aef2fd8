"""The state after one second still tells earlier segments apart, thanks to dynamic synapses.

Figures 4 and 5 of Maass, Natschläger and Markram, Neural Computation 14 (2002), 2531-2560.
"""

from collections import defaultdict

import matplotlib.pyplot as plt
import numpy as np
from sklearn.linear_model import RidgeClassifier

import synfire_brian as sb

REPEATS, TRAINING, TEST = 50, 1000, 500
# Least squares can read the faint tail of the filter, which a small penalty prevents.
PENALTIES = {"Least squares": 1e-8, "Ridge, α = 0.01": 0.01}

scores, rates, factors = defaultdict(list), [], []
for seed in range(REPEATS):
    trials, labels = sb.liquid.segment_task(TRAINING + TEST, seed=seed)
    dynamic = sb.Liquid(random_state=seed).fit(trials)
    static = sb.Liquid(dynamic_synapses=False, random_state=seed).fit(trials)
    factors.append(static.static_scale_)
    rates.append([[each.rate for each in one.spikes(trials[-20:])] for one in (dynamic, static)])
    unaided = sb.liquid.SpikeFilter().fit(trials)
    for name, front in {"Dynamic": dynamic, "Static": static, "No liquid": unaided}.items():
        states = front.transform(trials)
        for readout, alpha in PENALTIES.items():
            fitted = RidgeClassifier(alpha).fit(states[:TRAINING], labels[:TRAINING])
            right = fitted.predict(states[TRAINING:]) == labels[TRAINING:]
            scores[readout, name].append(right.mean(axis=0))


def mean_and_error(values):
    return np.mean(values, axis=0), np.std(values, axis=0, ddof=1) / np.sqrt(REPEATS)


print(f"Static weights × {np.mean(factors):.3f}; rates {np.mean(rates, axis=(0, 2)).round(2)} Hz")
figure, axes = plt.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
for ax, readout in zip(axes, PENALTIES, strict=True):
    print(f"{readout}, accuracy on segments 1 to 4")
    for shift, name in enumerate(["Dynamic", "Static", "No liquid"], start=-1):
        mean, error = mean_and_error(scores[readout, name])
        print(f"  {name:17} {mean.round(3)} ± {error.round(3)}")
        ax.bar(np.arange(4) + 0.27 * shift, mean, 0.27, yerr=error, capsize=2, label=name)
    gain, error = mean_and_error(np.subtract(scores[readout, "Dynamic"], scores[readout, "Static"]))
    print(f"  Dynamic − static  {gain.round(3)} ± {error.round(3)}")
    ax.axhline(0.5, color="black", linestyle=":")
    ax.set_xticks(range(4), ["0–250", "250–500", "500–750", "750–1000"])
    ax.set(title=readout, xlabel="Segment (ms)", ylim=(0.4, 1.02))
axes[0].set(ylabel="Accuracy from the state at 1000 ms")
axes[0].legend(title=f"± standard error, {REPEATS} repeats")
sb.save_figure(figure, "liquid-segments.png", dpi=120)
