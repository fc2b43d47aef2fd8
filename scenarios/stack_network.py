"""A Turing machine for 0^n 1^n as a rational sigmoid network, with its tape in two cells.

The construction is Siegelmann and Sontag's, one of the baselines of Cabessa's 2018 talk.
"""

from itertools import islice

import matplotlib.pyplot as plt
import numpy as np

import synfire_brian as sb

machine = sb.load_machine("zeros-ones")
stacks = sb.sigmoid.StackNetwork(machine)
print(stacks.network)
for word in ["000111", "00011", "0" * 30 + "1" * 30]:
    trace = stacks.run(word)
    agrees = trace == machine.run(word)
    print(f"{word}: {trace.verdict} after {trace.steps} steps; as the interpreter: {agrees}")

word = "000111"
steps = stacks.run(word).steps
history = list(islice(stacks.activity(word), (steps + 1) * stacks.period + 1))
configurations = history[stacks.period :: stacks.period]
print(f"{word} on the right stack is", configurations[0]["tape 0: right stack"])

figure, (top, middle, bottom) = plt.subplots(
    3, figsize=(9, 8), height_ratios=[3, 1.3, 2], sharex=True, layout="constrained"
)
values = [[float(active.get(cell, 0)) for active in history] for cell in stacks.network.cells]
image = top.imshow(values, "Greys", aspect="auto", interpolation="nearest")
figure.colorbar(image, label="Activation")
top.set(title=f"The network accepts {word}", ylabel="Cell")

times = np.arange(1, steps + 2) * stacks.period
middle.plot(times, stacks.run(word).states, "k.-", linewidth=0.5)
middle.set(ylabel="Active state cell")
for side in ["left", "right"]:
    stack = [float(cells[f"tape 0: {side} stack"]) for cells in configurations]
    bottom.plot(times, stack, "o-", markersize=4, label=f"{side} stack")
bottom.set(xlabel="Time (network steps)", ylabel="Activation", ylim=(0, 1.2))
bottom.legend(loc="upper right", ncols=2)
sb.save_figure(figure, "stack-network.png", dpi=120)
