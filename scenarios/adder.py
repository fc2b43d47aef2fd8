"""Rings of Hodgkin-Huxley cells add two numbers, a bit at a time, and hold the carry between.

The serial binary adder of Cabessa's 2018 talk, on this project's default construction.
"""

import matplotlib.pyplot as plt

import synfire_brian as sb

first, second, bits = 45, 57, 7
word = [f"{first >> bit & 1}{second >> bit & 1}" for bit in range(bits)]
circuit = sb.build_circuit(sb.load_machine("adder"))
run = sb.simulate(
    circuit,
    word,
    neuron="hodgkin-huxley",
    times=range(18, 18 * (bits + 1), 18),  # in ticks: slow enough for two laps of each ring
    record=["q0", "q1"],
)
total = int("".join(reversed(run.output)), 2)
print(circuit)
print("Input: ", *run.word)
print("States:", *run.states)
print("Output:", *run.output)
print(f"{first} + {second} = {total}; {sb.compare(run)}")

figure, (left, right) = plt.subplots(
    1, 2, figsize=(12.5, 4.8), width_ratios=[1, 1.1], layout="constrained"
)
sb.plot_circuit(circuit, left).set_anchor("N")
left.set_title(f"A serial adder of {circuit.cells} cells, {circuit.width} to a disc")
sb.plot_raster(run, right)
right.set_title(f"Hodgkin-Huxley spikes add {first} + {second} = {total}, lowest bit first")
sb.save_figure(figure, "adder.png", dpi=120)
