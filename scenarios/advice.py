"""One sigmoid network decides any set of lengths that a real or an evolving weight hands to it.

After the analog and evolving networks in Cabessa's 2018 talk on synfire rings.
This shows the mechanism. It computes nothing uncomputable, since a program supplies the advice.
"""

from itertools import islice

import matplotlib.pyplot as plt

import synfire_brian as sb

# Walk along the word and the advice together, and answer with the bit found at the word's end.
machine = sb.TuringMachine(
    transitions={
        "walk": {
            ("a", "0"): ("walk", ("a", "0"), ("R", "R")),
            ("a", "1"): ("walk", ("a", "1"), ("R", "R")),
            ("_", "0"): ("no", ("_", "0"), ("S", "S")),
            ("_", "1"): ("yes", ("_", "1"), ("S", "S")),
        }
    },
    initial="walk",
    tapes=2,
    accepting={"yes"},
    rejecting={"no"},
)
sets = {
    "primes": lambda n: n > 1 and all(n % divisor for divisor in range(2, n)),
    "powers of 2": lambda n: n.bit_count() == 1,
}
lengths = range(41)

figure, (top, bottom) = plt.subplots(2, figsize=(9, 5), height_ratios=[1, 2], layout="constrained")
for name, member in sets.items():
    for weight in ["real", "evolving"]:
        stacks = sb.sigmoid.StackNetwork(machine, advice=member, advice_weight=weight)
        accepted = [n for n in lengths if stacks.run("a" * n).verdict == "accept"]
        right = accepted == [n for n in lengths if member(n)]
        print(f"{name}, {weight} weight: accepts the lengths {accepted}; right: {right}")
        bottom.plot(accepted, [f"{name},\n{weight} weight"] * len(accepted), "s")
bottom.set(title="Words that the network accepts", xlabel="Length of the word (symbols)")
bottom.set(xlim=(-1, len(lengths)), ylim=(3.5, -0.5))

stacks = sb.sigmoid.StackNetwork(machine, advice=sets["primes"], advice_weight="evolving")
# The cell called "advice" shows the evolving weight one step later.
bits = [cells.get("advice", 0) for cells in islice(stacks.activity(), 1, len(lengths) + 1)]
top.step(lengths, bits, "C1", where="mid")
top.set(title="The evolving weight for the primes", xlabel="Time (network steps)", ylabel="Weight")
top.set(xlim=(-1, len(lengths)), yticks=[0, 1])
sb.save_figure(figure, "advice.png", dpi=120)
