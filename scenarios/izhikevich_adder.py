"""The serial binary adder on rings of Izhikevich cells, with and without synaptic noise.

After Cabessa's 2018 talk: the connectivity matrix, the raster and one cell's voltage.
"""

import matplotlib.pyplot as plt

import synfire_brian as sb

word = "11 00 10 11 01 11 00"
circuit = sb.build_circuit(sb.load_machine("adder"), construction="published", width=12)
noise = sb.Perturbation(synaptic_noise=0.2)
cell = "q0, 11"
quiet = sb.simulate(circuit, word, neuron="izhikevich", record=cell)
noisy = sb.simulate(circuit, word, neuron="izhikevich", record=cell, perturbation=noise, seed=0)
print(circuit)
print("Without noise:", *quiet.output, "-", sb.compare(quiet))
print("With noise:   ", *noisy.output, "-", sb.compare(noisy))

runs = [
    sb.simulate(circuit, word, neuron="izhikevich", perturbation=noise, seed=seed)
    for seed in range(30)
]
correct = sum(sb.compare(run).agrees for run in runs)
print(f"With 20% synaptic noise, {correct} of {len(runs)} runs are right at every step")

cells = circuit.cells_of(circuit.rings["q0", "11"].first)
layer = sb.simulate(circuit, word, neuron="izhikevich", record=cells, perturbation=noise, seed=0)

figure = plt.figure(figsize=(12.5, 10.5), layout="constrained")
top, bottom = figure.subfigures(2)
(matrix, close_up), (left, right) = top.subplots(1, 2), bottom.subplots(1, 2)
sb.plot_connectivity(circuit, matrix)
sb.plot_voltage(layer, close_up, window=(23.5, 26.5))
close_up.set_title("With noise: the 12 cells of a first layer sum their inputs", size="medium")
sb.plot_raster(quiet, left).set_title("Izhikevich cells, without noise", size="medium")
sb.plot_raster(noisy, right).set_title("With 20% synaptic noise", size="medium")
sb.save_figure(figure, "izhikevich-adder.png", dpi=110)
