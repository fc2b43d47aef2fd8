"""A readout holds its answer steady while the liquid's state never repeats.

Figure 9 of Maass, Natschläger and Markram, Neural Computation 14 (2002), 2531-2560.
"""

import matplotlib.pyplot as plt
import numpy as np
from brian2 import ms

import synfire_brian as sb

CIRCUITS, TEST = 3, 100
SETTINGS = [(4, 100), (1, 100), (1, 20)]  # columns, and examples of each class; the paper's last
times = np.arange(20, 501, 20)
late = times > 100

figure, axes = plt.subplots(3, 2, figsize=(11, 7.5), layout="constrained")
print("Columns, examples: own and other outputs; bins and whole trials above 0.5; correlation")
for columns, examples in SETTINGS:
    training, measures = 5 * examples, []
    for seed in range(CIRCUITS):
        trials, labels = sb.liquid.pattern_task(training + TEST, seed=seed)
        liquid = sb.Liquid(columns=columns, random_state=seed).fit(trials)
        states = liquid.states(trials, times * ms)
        pool = sb.liquid.PDeltaClassifier(random_state=seed)
        pool.fit(np.concatenate(states[:training]), labels[:training].repeat(len(times)))

        outputs = np.array([pool.outputs(each).T for each in states[training:]])
        is_own = labels[training:, None] == np.arange(5)
        own, others = outputs[is_own][:, late], outputs[~is_own][:, late]
        centred = states[training:, late] - states[training:, late].mean(axis=(0, 1))
        alike = np.corrcoef(centred[:, 5:].ravel(), centred[:, :-5].ravel())[0, 1]  # 100 ms apart
        above = own > 0.5
        measures.append([own.mean(), others.mean(), above.mean(), above.all(axis=1).mean(), alike])
    mean, error = np.mean(measures, axis=0), np.std(measures, axis=0, ddof=1) / np.sqrt(CIRCUITS)
    print(f"{columns}, {examples:3}: {mean.round(2)} ± {error.round(2)}")
    name = f"{columns} column{'s' * (columns > 1)},\n{examples} examples"
    axes[2, 1].bar(name, 100 * mean[3], yerr=100 * error[3], capsize=3, color="lightsteelblue")
axes[2, 1].set(title=f"Trials with no drop-out after 100 ms, {CIRCUITS} circuits")
axes[2, 1].set(ylabel="Share ± standard error (%)")

# The first test trial of the last circuit, whatever it shows.
(spikes,) = liquid.spikes([trials[training]])
edges = np.array([0, *times])
sb.plot_spike_trains(trials[training], axes[0, 0]).set(title="Input: a new version of pattern 1")
sb.plot_spike_trains(spikes, axes[1, 0]).set(title="The liquid", ylabel="Cell")
axes[2, 0].stairs(np.histogram(spikes.t / ms, edges)[0] / len(spikes) / 0.02, edges, baseline=None)
axes[2, 0].set(title="The liquid's rate", xlabel="Time (ms)", ylabel="Rate (Hz)", xlim=(0, 500))
axes[0, 1].stairs(outputs[0, 0], edges, baseline=None, color="C1", linewidth=2)
axes[0, 1].set(title="The pool of pattern 1", xlabel="Time (ms)", ylabel="Share of units that fire")
axes[0, 1].set(xlim=(0, 500), ylim=(-0.05, 1.05))
axes[1, 1].bar(range(len(spikes)), pool.coef_[0, 0], color="grey")
axes[1, 1].set(title="The weights of one of its units", xlabel="Cell", ylabel="Weight")
sb.save_figure(figure, "liquid-equivalent-states.png", dpi=110)
