"""The attractors and the Wagner degree of the basal ganglia-thalamocortical network.

After Cabessa and Villa (2014), "An attractor-based complexity measurement for Boolean recurrent
neural networks", PLoS ONE 9(4), e94204. Their rule for labelling attractors leaves two ties open,
so the degree is computed under all four readings.
"""

from dataclasses import replace
from itertools import product

import matplotlib.pyplot as plt
import numpy as np

import synfire_brian as sb

PUBLISHED = "[-] ω^6"

model = sb.load_network("basal-ganglia")
graph = sb.attractors.StateGraph(model)
cycles = len(sb.attractors.constitutive_cycles(graph))
print(f"{len(graph.states)} reachable states, {cycles} constitutive cycles, ", end="")
print(f"{len(sb.find_attractors(graph))} attractors")

print("\nGPi quiet half the time   tied vote    meaningful attractors   degree")
degrees = []
for half, tie in product(["meaningful", "spurious"], ["spurious", "meaningful"]):
    reading = replace(model.meaningful, exactly_half=half, tied_vote=tie)
    meaningful = sum(each.meaningful for each in sb.find_attractors(graph, meaningful=reading))
    degrees.append(sb.wagner_degree(graph, meaningful=reading))
    print(f"{half:25} {tie:12} {meaningful:21}   {degrees[-1]}")
matches = sum(str(degree) == PUBLISHED for degree in degrees)
print(f"The published degree is {PUBLISHED}; {matches} of the {len(degrees)} readings give it.")


def count(network):
    found = sb.attractors.constitutive_cycles(network)
    return np.nan if found.lower_bound else len(found)


thresholds = np.arange(0.25, 2.01, 0.25)
by_threshold = [count(replace(model, threshold=each)) for each in thresholds]
print("\nConstitutive cycles by threshold:")
print(", ".join(f"{t:g}: {n}" for t, n in zip(thresholds, by_threshold, strict=True)))

synapses = [(source, target) for source, row in model.weights.items() for target in row]
changes = [0.6, 0.1, -0.1, -0.6]
by_weight = np.array(
    [
        [count(model.with_weight(a, b, model.weights[a][b] + change)) for a, b in synapses]
        for change in changes
    ]
)
for change, row in zip(changes, by_weight, strict=True):
    print(f"One weight changed by {change:+}: {row.min()} to {row.max()} cycles")

gains = np.arange(-1, 1.01, 0.5)
by_feedback = np.array(
    [
        [count(replace(model, feedback={"SC": {"In": sc}, "Cx": {"In": cx}})) for sc in gains]
        for cx in gains[::-1]
    ]
)
print(f"Feedback from SC and the cortex: {by_feedback.min()} to {by_feedback.max()} cycles")

figure, axes = plt.subplot_mosaic(
    [["graph", "chain", "chain"], ["graph", "threshold", "feedback"], ["weights"] * 3],
    figsize=(13, 9.5),
    width_ratios=[2, 1, 1],
    height_ratios=[1.1, 1.1, 0.6],
    layout="constrained",
)
sb.plot_state_graph(graph, ax=axes["graph"])
sb.plot_cycle_chain(degrees[0], ax=axes["chain"])
axes["chain"].set_title(axes["chain"].get_title() + "; published: [-] ω$^6$")
axes["threshold"].bar_label(axes["threshold"].bar(thresholds, by_threshold, 0.2, color="#0072B2"))
axes["threshold"].set(xlabel="threshold", ylabel="constitutive cycles", title="By threshold")
axes["threshold"].margins(y=0.1)


def draw_map(ax, counts, columns, rows, **labels):
    """Write each count on a colour: blue for fewer than in the model, red for more."""
    ax.imshow(np.log(counts / cycles), cmap="RdBu_r", vmin=-5, vmax=5, aspect="auto")
    for (row, column), value in np.ndenumerate(counts):
        ax.text(column, row, f"{value:g}", ha="center", va="center", size=8)
    ax.set_xticks(range(len(columns)), columns)
    ax.set_yticks(range(len(rows)), rows)
    ax.set(**labels)


draw_map(
    axes["feedback"],
    by_feedback,
    gains,
    gains[::-1],
    xlabel="weight from SC to the input",
    ylabel="weight from Cx to the input",
    title="Cycles with feedback",
)
draw_map(
    axes["weights"],
    by_weight,
    [f"{source}→{target}" for source, target in synapses],
    [f"{change:+}" for change in changes],
    xlabel="synapse",
    ylabel="change of weight",
    title=f"Constitutive cycles with one weight changed (blue: fewer than {cycles}; red: more)",
)
axes["weights"].tick_params(axis="x", rotation=90)
sb.save_figure(figure, "basal-ganglia.png", dpi=100)
