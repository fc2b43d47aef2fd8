"""Figures of Markov networks: the units at work, and transition matrices."""

from collections.abc import Iterable
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from ..errors import SpecificationError
from ..markov import MarkovNetwork, MarkovRun
from ..markov.matrices import MatrixLike, named_matrix
from .style import COLOURS, GREY, axes_or_new, literal

_UNITS_SHOWN = 50
_MOST_LABELS = 25
_MOST_WRITTEN_ROWS = 12
_BAND_PITCH = 1.15  # bands are 1 high


def plot_markov_activity(run: MarkovRun, ax: Axes | None = None) -> Axes:
    """Draw a recorded run: the memory's overlaps with its patterns, and each network's units.

    Of each network, 50 evenly spaced units are shown, dark at +1. Dotted lines mark the ticks.
    """
    if not isinstance(run, MarkovRun) or run.activity is None:
        raise SpecificationError("plotting activity needs the result of run(..., record=True)")
    ax = axes_or_new(ax, 9, 6)
    network, activity = run.network, run.activity
    steps = len(activity.memory)

    overlaps = network.memory.overlaps(activity.memory).T
    lines = [
        ax.stairs(overlap, baseline=None, color=colour, linewidth=1.5)
        for overlap, colour in zip(overlaps, cycle(COLOURS))
    ]
    if len(network.states) <= len(COLOURS):
        names = [literal(state) for state in network.states]
        ax.legend(lines, names, title="Pattern", loc="upper left", bbox_to_anchor=(1, 1))

    labels = {0.0: "0", 0.5: "Overlap of\nthe memory", 1.0: "1"}
    shades = ListedColormap(["#EEEEEE", "#222222"])
    for band, (name, units) in enumerate(activity._asdict().items(), start=1):
        bottom = -0.1 - band * _BAND_PITCH
        shown = np.unique(np.linspace(0, units.shape[1] - 1, _UNITS_SHOWN).astype(int))
        extent = (0, steps, bottom, bottom + 1)
        ax.imshow(units[:, shown].T, shades, aspect="auto", extent=extent, vmin=-1, vmax=1)
        labels[bottom + 0.5] = f"{name.capitalize()} units\n({len(shown)} of {units.shape[1]:,})"

    ticks = range(0, steps, network.period)
    if len(ticks) <= _MOST_LABELS:
        ax.vlines(ticks, -0.2, 1.1, colors=GREY, linestyles=":", linewidths=0.8)
    ax.set_yticks(list(labels), list(labels.values()))
    ax.tick_params(axis="y", length=0)
    ax.set(xlim=(0, steps), ylim=(bottom, 1.1), xlabel="Time (steps)")
    return ax


def plot_transition_matrix(
    matrix: MarkovRun | MarkovNetwork | MatrixLike,
    ax: Axes | None = None,
    *,
    states: Iterable[str] | None = None,
) -> Axes:
    """Draw what a run measured, what a network implements, or a matrix with its `states`."""
    if isinstance(matrix, MarkovRun):
        table, names = matrix.matrix, matrix.network.states
    elif isinstance(matrix, MarkovNetwork):
        table, names = matrix.matrix, matrix.states
    else:
        table, names = named_matrix(matrix, states)
    ax = axes_or_new(ax, 5.6, 4.8)
    image = ax.imshow(table, "Blues", vmin=0, vmax=1)
    ax.figure.colorbar(image, ax.inset_axes((1.03, 0, 0.04, 1)), label="Probability")
    if len(names) <= _MOST_WRITTEN_ROWS:
        digits, size = (3, "medium") if len(names) <= 5 else (2, "x-small")
        for source, target in np.argwhere(table > 0).tolist():
            value = table[source, target]
            text = f"{value:.{digits}f}" if value >= 10**-digits else f"{value:.0e}"
            colour = "white" if value > 0.65 else "black"
            ax.text(target, source, text, ha="center", va="center", color=colour, size=size)
    ticks = range(0, len(names), len(names) // _MOST_LABELS + 1)
    labels = [literal(names[tick]) for tick in ticks]
    ax.set_xticks(ticks, labels, rotation=90 if sum(map(len, labels)) > 30 else 0)
    ax.set_yticks(ticks, labels)
    ax.set(xlabel="To state", ylabel="From state")
    return ax
