"""The four-state busy beaver on Hodgkin-Huxley cells: its spikes, and the tape that they show.

The machine is 1RB1LB_1LA0LC_1RZ1LD_1RD0RA, in the notation of bbchallenge.org.
"""

import matplotlib.pyplot as plt

import synfire_brian as sb

run = sb.simulate("busy-beaver-4", neuron="hodgkin-huxley")
print(run.circuit)
print(run)
print(f"The tape holds {run.tapes[0].count('1')} ones:", "".join(run.tapes[0]))
print(sb.compare(run))

figure, (top, bottom) = plt.subplots(
    2, figsize=(9, 11), height_ratios=[3.4, 1], layout="constrained"
)
sb.plot_raster(run, top)
sb.plot_spacetime(run, bottom).set_title("The tape and the head, decoded", size="medium")
sb.save_figure(figure, "busy-beaver.png", dpi=120)
