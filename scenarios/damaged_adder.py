"""The adder still adds with jittered weights, unreliable synapses and dead cells.

The serial binary adder of Cabessa's 2018 talk, as in the README.
"""

import synfire_brian as sb

machine = sb.load_machine("adder")  # or a JFLAP, DOT, CSV, YAML or TOML file
circuit = sb.build_circuit(machine, width=6)
damage = sb.Perturbation(jitter=0.2, failure=0.1, death=0.05)
word = "11 00 10 11 01 11 00"  # 45 and 57, lowest bit first
run = sb.simulate(
    circuit, word, neuron="hodgkin-huxley", perturbation=damage, seed=1, record=["q1"]
)
print(run.output)  # ['0', '1', '1', '0', '0', '1', '1'], which is 102
print(sb.compare(run))  # agrees with the Boolean run and the machine at every step
sb.save_figure(sb.plot_raster(run), "damaged-adder.png")
