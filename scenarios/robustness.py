"""Success against cell death, synaptic failure and weight jitter, for three constructions.

They are the network of Minsky (1967), the rings of Cabessa's talk (2018), and the veto rings. Each
runs the serial adder on random words, on Boolean cells, the only ones that Minsky's network has.
"""

import matplotlib.pyplot as plt

import synfire_brian as sb

LEVELS = {
    "death": [0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5],
    "failure": [0, 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.7],
    "jitter": [0, 0.05, 0.1, 0.2, 0.4, 0.7, 1, 1.5],
}
WIDTHS = {"minsky": [1], "published": [3, 6, 12], "veto": [3, 6, 12]}
adder = sb.load_machine("adder")

figure, axes = plt.subplots(3, 3, figsize=(11, 8), sharex="col", sharey=True, layout="constrained")
for row, (construction, widths) in zip(axes, WIDTHS.items(), strict=True):
    for ax, (name, levels) in zip(row, LEVELS.items(), strict=True):
        result = sb.sweep(
            adder,
            length=10,
            trials=40,
            neuron="boolean",
            construction=construction,
            width=widths,
            seed=1,
            **{name: levels},
        )
        print(result, end="\n\n")
        sb.plot_sweep(result, ax)
        ax.set_title(construction)
        ax.label_outer()
figure.suptitle("The adder on Boolean cells: 40 runs of 10 symbols a point, with 95% intervals")
sb.save_figure(figure, "robustness.png", dpi=110)
