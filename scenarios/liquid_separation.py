"""A liquid's states lie further apart the more its inputs differ.

Figures 2 and 7C of Maass, Natschläger and Markram, Neural Computation 14 (2002), 2531-2560.
"""

import matplotlib.pyplot as plt
import numpy as np
from brian2 import Hz, ms

import synfire_brian as sb

DISTANCES = [0, 0.1, 0.2, 0.4]
PAIRS, CIRCUITS = 200, 5
LIQUIDS = {
    "1 column, λ = 2": {},
    "1 column, λ = 8": {"connection_length": 8},
    "4 columns, λ = 2": {"columns": 4},
}
times = np.arange(0, 501, 10)

# Draw pairs of Poisson trains until every distance has enough. Equal trains give the noise floor.
rng = np.random.default_rng(1)
pairs = {distance: [] for distance in DISTANCES}
while any(len(found) < PAIRS for found in pairs.values()):
    u, v = (sb.liquid.poisson_trains(20 * Hz, 500 * ms, seed=rng) for _ in range(2))
    measured = sb.liquid.train_distance(u, v)
    for distance, found in pairs.items():
        if len(found) < PAIRS and (distance == 0 or abs(measured - distance) < 0.01):
            found.append((u, v if distance else u))

curves = {}  # for each liquid: (circuits, distances, times)
for name, options in LIQUIDS.items():
    liquids = [sb.Liquid(**options, random_state=seed).fit([u]) for seed in range(CIRCUITS)]
    curves[name] = np.array(
        [
            [sb.liquid.separation(liquid, pairs[d], times * ms).mean(axis=0) for d in DISTANCES]
            for liquid in liquids
        ]
    )

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
for distance, curve in zip(DISTANCES, curves["1 column, λ = 2"].swapaxes(0, 1), strict=True):
    mean, error = curve.mean(axis=0), curve.std(axis=0, ddof=1) / np.sqrt(CIRCUITS)
    (line,) = left.plot(times, mean, color=plt.cm.viridis(2 * distance), label=f"d = {distance}")
    left.fill_between(times, mean - error, mean + error, color=line.get_color(), alpha=0.2)
left.set(title="1 column, λ = 2", xlabel="Time (ms)", ylabel="Distance between states")
left.legend(title="Inputs at distance")

print(f"Distance between states from 100 to 500 ms, for inputs at distance {DISTANCES}")
for name, curve in curves.items():
    late = curve[:, :, times >= 100].mean(axis=2)
    mean, error = late.mean(axis=0), late.std(axis=0, ddof=1) / np.sqrt(CIRCUITS)
    rising = np.all(np.diff(late) > 0, axis=1).sum()
    print(f"{name:17} {mean.round(2)} ± {error.round(2)}; rises in {rising} of {CIRCUITS} circuits")
    right.errorbar(DISTANCES, mean, error, marker="o", capsize=3, label=name)
right.set(title="Mean from 100 to 500 ms", xlabel="Distance d between inputs")
right.set(ylabel="Distance between states")
right.legend(title=f"± standard error, {CIRCUITS} circuits", loc="lower right")
sb.save_figure(figure, "liquid-separation.png", dpi=120)
