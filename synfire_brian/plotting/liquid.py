"""Figures of liquids."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..liquid.trains import as_trains
from .style import axes_or_new

_HEIGHT_IN_POINTS = 90  # that the marks of all the channels share


def plot_spike_trains(trial: Any, ax: Axes | None = None, *, color: Any = "black") -> Axes:
    """Draw a trial, or a liquid's spikes, with a row for each channel."""
    trains = as_trains(trial)
    ax = axes_or_new(ax)
    size = min(max(_HEIGHT_IN_POINTS / len(trains), 1.2), 10)
    ax.plot(1e3 * trains.t_, trains.i, "|", color=color, markersize=size, markeredgewidth=0.8)
    ax.yaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
    ax.set(xlabel="Time (ms)", ylabel="Channel", ylim=(-0.5, len(trains) - 0.5))
    ax.set_xlim(0, 1e3 * trains.duration_ or None)
    return ax
