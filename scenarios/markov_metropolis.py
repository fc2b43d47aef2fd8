"""A Metropolis sampler for a two-peaked distribution, run on an attractor network.

Sampling is an open question on the poster of Bernstein, Dasgupta, Rolnick and Sompolinsky,
"Markov transitions between attractor states in a recurrent neural network".
"""

import matplotlib.pyplot as plt
import numpy as np

import synfire_brian as sb

values = np.arange(12)
wanted = np.exp(-((values - 2.5) ** 2) / 4) + 0.6 * np.exp(-((values - 8) ** 2) / 3) + 0.05
wanted /= wanted.sum()

# Propose a step of one or two, either way round the circle.
proposal = sum(np.roll(np.eye(12), jump, axis=1) for jump in (-2, -1, 1, 2)) / 4
network = sb.MarkovNetwork(sb.markov.metropolis_matrix(wanted, proposal), seed=1)
run = network.run(1050, chains=100)
samples = run.states[:, 50:]  # once the chains have forgotten their start

implemented = np.linalg.matrix_power(network.matrix, 1000)[0]
measured = np.bincount(samples.ravel(), minlength=12) / samples.size
print(network)
print(f"Fidelity {run.fidelity:.6g}; {samples.size:,} samples. Total variation distance:")
print(f"  from rounding the matrix: {np.abs(implemented - wanted).sum() / 2:.4f}")
print(f"  from sampling:            {np.abs(measured - implemented).sum() / 2:.4f}")
print(f"  in all:                   {np.abs(measured - wanted).sum() / 2:.4f}")

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
left.step(range(300), run.states[0, :300], linewidth=1)
left.set(title="One chain", xlabel="Time (ticks)", ylabel="State of the memory")
right.bar(values, measured, color="lightsteelblue", label="Sampled by the network")
right.plot(values, wanted, "ko", label="Wanted")
right.set(title=f"{samples.size:,} samples", xlabel="State", ylabel="Probability", xticks=values)
right.legend()
sb.save_figure(figure, "markov-metropolis.png", dpi=120)
