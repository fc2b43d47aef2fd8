"""The serial binary adder on rings of Hodgkin-Huxley cells, as a raster and an animation.

The construction of Cabessa's 2018 talk. The animation is hodgkin-huxley-adder.gif.
"""

import synfire_brian as sb

run = sb.simulate(
    "adder",
    "11 00 10 11 01 11 00",
    construction="published",
    neuron="hodgkin-huxley",
    record=["q0, 11", "output 1, layer 0"],
)
print(run.circuit)
print("Input: ", *run.word)
print("States:", *run.states)
print("Output:", *run.output)
print(sb.compare(run))

sb.save_figure(sb.plot_raster(run), "hodgkin-huxley-adder.png")
sb.animate(run).save("hodgkin-huxley-adder.gif")
