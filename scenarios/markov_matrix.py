"""Target against measured transition matrix, for chains of three and of ten states.

After the poster of Bernstein, Dasgupta, Rolnick and Sompolinsky, "Markov transitions between
attractor states in a recurrent neural network". It also tries the poster's own delay and rule.
"""

import matplotlib.pyplot as plt
import numpy as np

import synfire_brian as sb

small = np.array([[0.1, 0.6, 0.3], [0.5, 0.2, 0.3], [0.2, 0.1, 0.7]])
jumps = {0: 0.10, 1: 0.45, 3: 0.25, 6: 0.15, 9: 0.05}
large = sum(chance * np.roll(np.eye(10), jump, axis=1) for jump, chance in jumps.items())

figure, rows = plt.subplots(2, 2, figsize=(10.8, 9), layout="constrained")
for target, (left, right) in zip([small, large], rows, strict=True):
    run = sb.MarkovNetwork(target, seed=1).run(1001, chains=100)
    error = np.abs(run.matrix - target).max()
    print(
        f"{len(target)} states, {run.counts.sum():,} transitions: fidelity {run.fidelity:.6g}, "
        f"largest error {error:.4f}, {run.spurious} spurious states, "
        f"{run.counts[target == 0].sum()} forbidden transitions"
    )
    sb.plot_transition_matrix(target, left).set_title("Target")
    sb.plot_transition_matrix(run, right).set_title(f"Measured: largest error {error:.4f}")

for option in [{"delay": 10}, {"rule": "hebbian"}]:
    run = sb.MarkovNetwork(small, seed=1, **option).run(101, chains=100)
    error = np.abs(run.matrix - small).max()
    print(f"3 states with {option}: fidelity {run.fidelity:.2f}, largest error {error:.2f}")

sb.save_figure(figure, "markov-matrix.png", dpi=120)
