"""A Turing machine for 0^n 1^n on Boolean rings: position, symbol and cache tapes, and a program.

The construction of Cabessa's 2018 talk, driven by its tic, tac and toc cells.
"""

import synfire_brian as sb

words = ["000111", "00011", "0101", ""]
machine = sb.load_machine("zeros-ones")
circuit = sb.build_circuit(machine, construction="published", width=2, words=words)
print(circuit)
runs = {word: sb.simulate(circuit, word, neuron="boolean") for word in words}
for word, run in runs.items():
    print(f"{word!r}: {run.verdict} at step {run.steps}; {sb.compare(run)}")

ax = sb.plot_raster(runs["000111"])
ax.set_title(f"$0^n 1^n$ on Boolean rings: {runs['000111'].verdict} 000111", size="medium")
sb.save_figure(ax, "published-tapes.png", dpi=100)
