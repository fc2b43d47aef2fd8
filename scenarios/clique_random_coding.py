"""Clique memories: error against load for one layer, two layers and inhibitory feedback.

After Berrou, Jiang, Gripon, Dufor, Wendling and Hassan, "Binary recurrent neural networks with
random coding" (ICMNS 2015). The feedback is a reconstruction: the talk gives no details.
"""

import matplotlib.pyplot as plt
import numpy as np

import synfire_brian as sb

cliques, theory = sb.cliques, sb.cliques.theory
LOADS = [2_500, 5_000, 10_000, 15_000, 20_000, 25_000]
NETWORKS, TRIALS = 4, 2_500
DESIGNS = ["one layer, 1 iteration", "one layer, 4 iterations", "two layers", "feedback"]
GENERATORS = {
    "Independent": cliques.independent_messages,
    "Correlated": cliques.correlated_messages,
}


def error_rates(messages, seed):
    tried = messages[:: len(messages) // TRIALS]
    cues = cliques.erase(tried, 4, seed=seed)
    one_layer = cliques.WillshawMemory().store(messages)
    recalls = [
        one_layer.recall(cues, decoder="winners-take-all", iterations=1),
        one_layer.recall(cues, decoder="winners-take-all", iterations=4),
        cliques.TwoLayerMemory(seed=seed).store(messages).recall(cues),
        cliques.FeedbackMemory(seed=seed).store(messages).train().recall(cues),
    ]
    return [(recalled != tried).any(axis=1).mean() for recalled in recalls]


figure, axes = plt.subplots(1, 2, figsize=(10, 4.8), sharey=True, layout="constrained")
for ax, (kind, generate) in zip(axes, GENERATORS.items(), strict=True):
    print(f"{kind} messages: load, " + "; ".join(DESIGNS))
    curves = []
    for load in LOADS:
        rates = [error_rates(generate(load, seed=seed), seed) for seed in range(NETWORKS)]
        curves.append(np.mean(rates, axis=0))
        print(f"{load:>8,}", *(f"{rate:8.4f}" for rate in curves[-1]))
    for design, marker, rates in zip(DESIGNS, "v^os", np.transpose(curves), strict=True):
        ax.plot(LOADS, np.where(rates > 0, rates, np.nan), marker=marker, label=design)
    ax.set(title=f"{kind} messages", xlabel="Messages stored", yscale="log", ylim=(5e-5, 1.5))

loads = range(2_500, 25_001, 500)
one_iteration = [theory.willshaw_error(load, erased=4) for load in loads]
talk = [theory.two_layer_error(load, corrected=False) for load in loads]
corrected = [theory.two_layer_error(load) for load in loads]
axes[0].plot(loads, one_iteration, "k-.", lw=1, label="formula, 1 iteration")
axes[0].plot(loads, talk, "k:", lw=1, label="formula, two layers (the talk's)")
axes[0].plot(loads, corrected, "k--", lw=1, label="formula, two layers (corrected)")
axes[0].set_ylabel("Error rate, 4 of 8 features erased (0 not drawn)")
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
at = loads.index(15_000)
print(f"Two layers at 15,000: the talk's formula {talk[at]:.5f}, corrected {corrected[at]:.5f}")
sb.save_figure(figure, "clique-random-coding.png")
