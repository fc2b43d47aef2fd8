"""The memory, noise and mixed networks stepping through a three-state Markov chain.

After the poster of Bernstein, Dasgupta, Rolnick and Sompolinsky, "Markov transitions between
attractor states in a recurrent neural network".
"""

import synfire_brian as sb

weather = {
    "sun": {"sun": 0.1, "cloud": 0.6, "rain": 0.3},
    "cloud": {"sun": 0.5, "cloud": 0.2, "rain": 0.3},
    "rain": {"sun": 0.2, "cloud": 0.1, "rain": 0.7},
}
network = sb.MarkovNetwork(weather, seed=1)
run = network.run(12, start="sun", record=True)

print(network)
print("States:      ", *run.names)
print("Noise states:", *run.noise_states)
print("Fidelity:    ", run.fidelity)

ax = sb.plot_markov_activity(run)
ax.set_title("At each tick, the mixed network pushes the memory on and the ring is shaken")
sb.save_figure(ax, "markov-activity.png")
