"""A macrocolumn of 100 clusters recalls 100,000 sparse messages from damaged cues.

The claim is from Berrou, Jiang, Gripon, Dufor, Wendling and Hassan, "Binary recurrent neural
networks with random coding" (ICMNS 2015).
"""

import matplotlib.pyplot as plt
import numpy as np

import synfire_brian as sb

cliques = sb.cliques
LOADS = [75_000, 100_000, 125_000, 150_000]
TRIALS = {"winners-take-all": 500, "prune-then-complete": 5_000, "prune-then-search": 5_000}

messages = cliques.sparse_messages(LOADS[-1], clusters=100, fanals=64, order=12, seed=1)
tried = messages[: max(TRIALS.values())]
damaged = {
    "3 erased": cliques.erase(tried, 3, seed=1),
    "6 erased": cliques.erase(tried, 6, seed=1),
    "3 substituted": cliques.substitute(tried, 3, fanals=64, seed=1),
    "12 intruders": cliques.intrude(tried, 12, nodes=6400, seed=1),
    "blurred by 2": cliques.blur(tried, 2, fanals=64),
}

errors = {(decoder, damage): [] for decoder in TRIALS for damage in damaged}
for load in LOADS:
    memory = cliques.Macrocolumn(clusters=100, fanals=64, order=12).store(messages[:load])
    print(f"{load:,} messages, density {memory.density:.3f}")
    for (decoder, damage), rates in errors.items():
        trials = TRIALS[decoder]
        recalled = memory.recall(damaged[damage][:trials], decoder=decoder, seed=1)
        failed = (recalled != tried[:trials]).any(axis=1)
        wrong = failed & (recalled != -1).all(axis=1)
        rates.append(failed.mean())
        if load == 100_000:
            print(f"  {decoder:20} {damage:14} error {failed.mean():.4f}, wrong {wrong.mean():.4f}")

figure, axes = plt.subplots(1, 3, figsize=(10, 4), sharey=True, layout="constrained")
for ax, decoder in zip(axes, TRIALS, strict=True):
    for damage, marker in zip(damaged, "os^vD", strict=True):
        rates = np.array(errors[decoder, damage])
        ax.plot(np.divide(LOADS, 1000), np.where(rates, rates, np.nan), marker=marker, label=damage)
    ax.axvline(100, color="grey", linestyle=":", zorder=0)
    ax.set(title=decoder, xlabel="Messages stored (thousands)", yscale="log")
axes[0].set_ylabel("Error rate (0 not drawn)")
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
sb.save_figure(figure, "clique-macrocolumn.png")
