"""A volley crosses a synfire chain once, and lights a ring that sustains it until inhibited.

After Cabessa's 2018 talk on synfire rings. The circuit is wired by hand.
"""

import matplotlib.pyplot as plt

import synfire_brian as sb
from synfire_brian.builder import add_chain, add_ring, light, silence

circuit = sb.Circuit(width=10, name="A chain and a ring")
go, stop = circuit.add_input("go"), circuit.add_input("stop")
chain = add_chain(circuit, "chain", length=12, group="chain")
ring = add_ring(circuit, "ring", length=8, group="ring")
light(circuit, go, chain)
light(circuit, chain.last, ring)
silence(circuit, stop, ring)

run = sb.simulate(
    circuit,
    {go: [2], stop: [58]},
    duration=70,
    neuron="hodgkin-huxley",
    perturbation=sb.Perturbation(noise=0.5, jitter=0.2),
    seed=1,
    record=[chain.first, ring.first],
)
for each in (chain, ring):
    times = run.t_[run.i == circuit.cells_of(each.first)[0]]
    print(f"The first cell of the {each.name} fires at", (times * 1e3).round().tolist(), "ms")
print(f"The last spike is at {run.t_[-1] * 1e3:.0f} ms, of {run.duration_ * 1e3:.0f} ms")

figure, (top, bottom) = plt.subplots(
    2, figsize=(8, 6.5), height_ratios=[1, 3.2], layout="constrained"
)
sb.plot_circuit(circuit, top)
sb.plot_raster(run, bottom)
bottom.set_title("On noisy Hodgkin-Huxley cells", size="medium")
sb.save_figure(figure, "chain-and-ring.png")
