"""The serial binary adder on Boolean synfire rings, with a ring for each transition.

The construction of Cabessa's 2018 talk. Beside each ring are its guard and shot, in grey.
"""

import matplotlib.pyplot as plt

import synfire_brian as sb

circuit = sb.build_circuit(sb.load_machine("adder"), construction="published", width=2)
run = sb.simulate(circuit, "11 00 10 11 01 11 00", neuron="boolean")
print(circuit)
print("Input: ", *run.word)
print("States:", *run.states)
print("Output:", *run.output)
print(sb.compare(run))

figure, (top, bottom) = plt.subplots(2, figsize=(8.5, 10.5), layout="constrained")
sb.plot_circuit(circuit, top)
sb.plot_raster(run, bottom)
sb.save_figure(figure, "boolean-adder.png", dpi=100)
