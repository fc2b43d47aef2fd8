"""The serial binary adder as Minsky's Boolean network, with a cell for each transition.

Minsky (1967), as Cabessa's 2018 talk presents it. The printed table is the talk's.
"""

import matplotlib.pyplot as plt

import synfire_brian as sb

circuit = sb.build_circuit(sb.load_machine("adder"), construction="minsky")
run = sb.simulate(circuit, "11 00 10 11 01 11 00", neuron="boolean")
print(circuit)
print(sb.compare(run))

ticks = range(len(run.word) + 2)
fired = set(zip(run.i.tolist(), run.spikes.steps.tolist(), strict=True))


def fires(pool, tick):
    return (circuit.cells_of(pool)[0], tick) in fired


table = {"Time": ticks, "State": run.states, "Input": run.word, "Output": run.output}
table["Transition cell"] = [
    "".join(",".join(pair) for pair, cell in circuit.transitions.items() if fires(cell, tick))
    for tick in ticks
]
for symbol, cell in circuit.outputs.items():
    table[f"Output cell {symbol}"] = [int(fires(cell, tick)) for tick in ticks]
for name, row in table.items():
    print(f"{name:16}", *(f"{entry:>5}" for entry in row))

figure, (left, right) = plt.subplots(
    1, 2, figsize=(12, 4.4), width_ratios=[1.25, 1], layout="constrained"
)
sb.plot_circuit(circuit, left).set_title("Minsky's network for the adder", size="medium")
sb.plot_raster(run, right)
sb.save_figure(figure, "minsky-adder.png", dpi=120)
