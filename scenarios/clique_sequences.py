"""A loop of 20 tournaments recalls thousands of sequences of 100 symbols from their starts.

After Jiang, Gripon, Berrou and Rabbat, "Storing sequences in binary tournament-based neural
networks" (2015).
"""

import matplotlib.pyplot as plt
import numpy as np

import synfire_brian as sb

LENGTH, TRIALS = 100, 2_000
LOADS = {12: range(4_000, 9_001, 1_000), 19: range(7_000, 13_001, 1_000)}

sequences = sb.cliques.random_symbols(13_000, length=LENGTH, fanals=256, seed=1)
tried = sequences[:TRIALS]

figure, ax = plt.subplots(figsize=(7.5, 4.8), layout="constrained")
for colour, (reach, loads) in zip(["C0", "C1"], LOADS.items(), strict=True):
    cues = np.where(np.arange(LENGTH) < reach, tried, -1)
    whole, symbols, formula = [], [], []
    for load in loads:
        memory = sb.cliques.SequenceMemory(clusters=20, fanals=256, reach=reach)
        missed = (memory.store(sequences[:load]).recall(cues) != tried)[:, reach:]
        whole.append(missed.any(axis=1).mean())
        symbols.append(missed.mean())
        formula.append(sb.cliques.theory.sequence_error(load, length=LENGTH, reach=reach))
        print(
            f"reach {reach}, {load:>6,} sequences: density {memory.density:.3f}, symbol error "
            f"{symbols[-1]:.5f}, sequence error {whole[-1]:.4f} (formula {formula[-1]:.4f})"
        )
    ax.plot(loads, whole, "o-", color=colour, label=f"reach {reach}: sequences")
    ax.plot(loads, formula, "--", color=colour, label=f"reach {reach}: sequences, formula")
    ax.plot(loads, symbols, "s:", color=colour, label=f"reach {reach}: symbols")
ax.set_yscale("log", nonpositive="mask")
ax.set(xlabel="Sequences stored", ylabel="Error rate (0 not drawn)")
figure.legend(loc="outside lower center", ncols=2)
sb.save_figure(figure, "clique-sequences.png")
