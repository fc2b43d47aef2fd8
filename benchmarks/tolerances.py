"""The highest level of each perturbation at which 190 of 200 runs of the adder are right.

Usage: python benchmarks/tolerances.py [NEURON ...]
"""

import sys

from timing import print_table

import synfire_brian as sb

NEURONS = ["boolean", "lif", "izhikevich", "hodgkin-huxley"]
WIDTHS = [3, 6, 12]


def tolerated(neuron: str, over: str, width: int) -> str:
    step, most = {"jitter": (0.1, 1.5), "noise": (0.25, 3.75)}.get(over, (0.05, 0.75))
    if (neuron, over) == ("boolean", "noise"):
        step, most = 0.05, 0.75
    search = {"over": over, "step": step, "most": most, "seed": 1, "progress": False}
    found = sb.find_tolerance("adder", length=50, neuron=neuron, width=width, **search)
    return f"{found.level:g}{'+' * found.at_limit}"


def main(neurons: list[str]) -> None:
    kinds = ["jitter", "failure", "death", "noise"]
    rows = (
        [neuron, *(" / ".join(tolerated(neuron, over, each) for each in WIDTHS) for over in kinds)]
        for neuron in neurons
    )
    print_table(["Model", *map(str.capitalize, kinds)], rows)


if __name__ == "__main__":
    main(sys.argv[1:] or NEURONS)
