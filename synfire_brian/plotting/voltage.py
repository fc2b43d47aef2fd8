"""Traces of the membrane voltage."""

import math
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ..errors import SpecificationError
from ..experiments import Run
from .style import COLOURS, axes_or_new, label_points, short
from .timeline import Window, checked_window, set_time_axis, time_unit

# Longer traces are cut into this many stretches, of which only the extremes are drawn.
_STRETCHES = 2000


class Voltage(NamedTuple):
    """One recorded cell, in ms and, if the model has volts, mV."""

    pool: int
    label: str
    times: NDArray[np.float64]
    values: NDArray[np.float64]


def plot_voltage(run: Run, ax: Axes | None = None, *, window: Any = None) -> Axes:
    """Draw the voltage of the cells that a run recorded. `window` is as for `plot_raster`."""
    window = checked_window(window, run)
    traces = voltages_of(run, window)
    if not traces:
        raise SpecificationError(
            "this run recorded no voltage; simulate spiking cells with record=[cells]"
        )
    ax = axes_or_new(ax, 8, 2.8)
    lines = [
        ax.plot(trace.times, trace.values, color=colour, linewidth=0.8)[0]
        for trace, colour in zip(traces, cycle(COLOURS))
    ]
    if len(traces) <= len(COLOURS):
        # Matplotlib would leave out a label that begins with an underscore.
        labels = [f" {short(trace.label)}" for trace in traces]
        style: dict[str, Any] = {"fontsize": label_points(), "frameon": False, "handlelength": 1}
        ax.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1), **style)
    set_time_axis(ax, run, window)
    ax.set_ylabel("Voltage (mV)" if has_volts(run) else "Voltage")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def has_volts(run: Run) -> bool:
    """Return whether a run's voltages have a unit to show."""
    return run.model is not None and run.model.has_volts


def voltages_of(run: Run, window: Window) -> list[Voltage]:
    """Return the recorded voltages within `window`, thinned without losing a spike."""
    recording = run.recording
    if recording is None or run.model is None or run.model.voltage not in recording.variables:
        return []
    steps_per_tick = run.tick_ / run.dt_
    first, last = (math.ceil(tick * steps_per_tick) for tick in window)
    pools = np.argsort(run.circuit.places)[recording.cells // run.circuit.width]
    traces = []
    for cell, pool, values in zip(
        recording.cells, pools, recording.values(run.model.voltage)[:, first:last], strict=True
    ):
        if not len(kept := _extremes(values)):
            return []
        times = (first + kept) / steps_per_tick * time_unit(run)[1]
        label = f"{run.circuit.pools[pool].row}, cell {cell}"
        traces.append(Voltage(pool, label, times, values[kept] / run.model.millivolt))
    return traces


def _extremes(values: NDArray[np.float64]) -> NDArray[np.intp]:
    length = len(values) // _STRETCHES + 1
    whole = len(values) // length * length
    stretches, starts = values[:whole].reshape(-1, length), np.arange(0, whole, length)
    rest = np.arange(whole, len(values))
    return np.unique([*(starts + stretches.argmin(1)), *(starts + stretches.argmax(1)), *rest])
