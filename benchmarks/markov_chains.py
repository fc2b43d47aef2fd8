"""Sampling from a Markov network, beside the same network on plain dense NumPy matrices."""

import numpy as np
from timing import print_table, side_by_side

import synfire_brian as sb

SMALL = [[0.1, 0.6, 0.3], [0.5, 0.2, 0.3], [0.2, 0.1, 0.7]]
JUMPS = {0: 0.10, 1: 0.45, 3: 0.25, 6: 0.15, 9: 0.05}
LARGE = sum(chance * np.roll(np.eye(10), jump, axis=1) for jump, chance in JUMPS.items())


def dense_sampler(network):
    """Return a sampler that makes every product at every step, in float32 like the package."""
    weights = {key: each.T.astype(np.float32, order="C") for key, each in network.weights().items()}
    rng = np.random.default_rng(1)

    def sample(length, chains):
        memory, noise, mixed = (
            np.tile(part.patterns[0], (chains, 1))
            for part in (network.memory, network.ring, network.mixed)
        )
        delayed, states = mixed, []
        for step in range(length * network.period):
            field = memory @ weights["memory", "memory"]
            noise_field = rng.standard_normal(noise.shape, np.float32)
            if step % network.period == 0:
                states.append((memory @ network.memory.patterns.T).argmax(axis=1))
                field += delayed @ weights["memory", "mixed"]
            else:
                noise_field = noise @ weights["noise", "noise"] + 1e-4 * noise_field
            mixed_field = (
                mixed @ weights["mixed", "mixed"]
                + memory @ weights["mixed", "memory"]
                + noise @ weights["mixed", "noise"]
            )
            delayed = mixed
            memory, noise, mixed = np.sign(field), np.sign(noise_field), np.sign(mixed_field)
        return np.transpose(states)

    return sample


def compare(matrix, transitions, chains, dense_transitions):
    network = sb.MarkovNetwork(matrix, seed=1)
    dense = dense_sampler(network)
    ours, theirs = side_by_side(
        lambda: network.sample(transitions // chains, chains=chains, progress=False),
        lambda: dense(dense_transitions // chains, chains),
    )
    ours_each, theirs_each = 1e6 * ours / transitions, 1e6 * theirs / dense_transitions
    return (
        len(matrix),
        chains,
        f"{transitions:,}",
        ours,
        f"{ours_each:,.0f}",
        f"{theirs_each:,.0f}",
        theirs_each / ours_each,
    )


def main():
    print("The dense version runs fewer transitions; its time for each does not depend on that.\n")
    print_table(
        ["States", "Chains", "Transitions", "Seconds", "µs each", "Dense, µs each", "Speed-up"],
        (
            compare(*case)
            for case in [
                (SMALL, 10_000, 1, 1000),
                (SMALL, 100_000, 1, 1000),
                (SMALL, 10_000, 100, 5000),
                (SMALL, 100_000, 100, 5000),
                (LARGE, 2000, 1, 100),
                (LARGE, 5000, 100, 1000),
            ]
        ),
    )


if __name__ == "__main__":
    main()
