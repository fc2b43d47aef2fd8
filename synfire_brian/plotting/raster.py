"""The raster of a run: what was decoded, the spikes of every ring, and recorded voltages.

All three share one Axes. Its y axis points down, and a ring's row is 1 high if there is room.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from ..errors import SpecificationError
from ..experiments import Run
from .bands import Band, bands_of, squeezed
from .labels import Lane, Series, label_axis
from .marks import PlacedBand, draw_spikes
from .style import INK, LABEL_POINTS, VERMILION, axes_or_new
from .timeline import (
    Window,
    checked_window,
    events_of,
    reading_ticks,
    set_time_axis,
    time_unit,
    title_of,
)
from .voltage import Voltage, voltages_of

_MOST_HEIGHT = 56
_GAP = 0.4
_POOL_ROW = 0.7
_VOLTAGE_ROW = 2.6
_ROW_INCHES = 0.27
_MOST_INCHES = 9.5
_LANE_INCHES = 0.19
_MARGIN_INCHES = 0.85
_MOST_STEPS_UNNUMBERED = 16
_MOST_READINGS_SHADED = 60
_MOST_ROWS_RULED = 32


def plot_raster(
    run: Run,
    ax: Axes | None = None,
    *,
    window: Any = None,
    reference: Run | None = None,
    voltage: bool = True,
    groups: Iterable[str] | None = None,
) -> Axes:
    """Draw a run's spikes, with a row for each ring and a band for each group of rings.

    Above them are the input symbols, and the states and outputs that were decoded in the shaded
    windows. Time is in ms, or in ticks for Boolean cells.

    Parameters
    ----------
    window
        ``(start, stop)``, in ticks or as Brian2 quantities. None stands for either end.
    reference
        Another run of the circuit, such as the Boolean one, to draw beside it over the same ticks.
    voltage
        Draw the voltage of the cells that were recorded, if any.
    groups
        The bands to draw, by their labels. By default, all.
    """
    runs = [run] if reference is None else [run, reference]
    window = checked_window(window, *runs)
    if reference is not None and reference.circuit.pools != run.circuit.pools:
        raise SpecificationError("the reference must be a run of the same circuit")
    for each in runs:
        _ = each.simulated_spikes  # refuse a run without them before a figure is opened
    bands = bands_of(run.circuit, groups)
    traces = voltages_of(run, window) if voltage else []
    placed, trace_edges = _stack(bands, len(traces))
    bottom = trace_edges[-1] if traces else placed[-1].bottom + _GAP / 2
    events = [_lanes_of(each, window) for each in runs]
    names = [
        name
        for name in ("step", "input", "state", "output")
        if any(name in each for each in events)
    ]

    inches = min(_MARGIN_INCHES + _LANE_INCHES * len(names) + _ROW_INCHES * bottom, _MOST_INCHES)
    ax = axes_or_new(ax, 9 if reference is None else 13, max(inches, 2))
    panels = [ax] if reference is None else [ax, _split(ax)]
    lane = _lane_height(ax, len(names), bottom)
    lanes = dict(zip(names, (np.arange(-len(names), 0) + 0.35) * lane, strict=True))
    top = -(len(lanes) + 0.15) * lane if lanes else 0

    rows: list[Series] = [([y], [name]) for name, y in lanes.items()]
    rows += [(each.centres, list(each.band.rows)) for each in placed]
    for panel, each, own in zip(panels, runs, events, strict=True):
        _rule(panel, placed)
        draw_spikes(panel, each, placed, window)
        _draw_decoded(panel, each, window, own, lanes, (top, placed[-1].bottom + _GAP / 2))
        set_time_axis(panel, each, window)
        panel.set(ylim=(bottom, top), yticks=[])
        panel.spines[["top", "left", "right"]].set_visible(False)
        panel.set_title(_title(each), size="medium")
    if traces:
        rows.append((trace_edges[:-1] + np.diff(trace_edges) / 2, [each.label for each in traces]))
        _draw_voltages(ax, traces, trace_edges, bands_of(run.circuit))
    label_axis(ax.yaxis, rows)
    _name_bands(panels[-1], placed)
    return ax


def _stack(bands: Sequence[Band], traces: int) -> tuple[list[PlacedBand], Any]:
    """Return where each band goes, and the edges of the voltage traces' rows."""
    heights = [
        len(band.rows) * (1 if len(band.pools) > len(band.rows) else _POOL_ROW) for band in bands
    ]
    # Numbered rows can do without most of their labels, so they give up room to named ones.
    shares = [1 if list(band.rows)[-1].isdigit() else 3 for band in bands]
    *heights, voltages = squeezed([*heights, traces * _VOLTAGE_ROW], _MOST_HEIGHT, [*shares, 3])
    gap = min(_GAP, _MOST_HEIGHT / 4 / len(bands))
    bottoms = np.cumsum(np.add(heights, gap)) - gap / 2
    placed = [PlacedBand(*each) for each in zip(bands, bottoms - heights, bottoms, strict=True)]
    return placed, bottoms[-1] + _GAP + np.linspace(0, voltages, traces + 1)


def _lanes_of(run: Run, window: Window) -> dict[str, Any]:
    """Return the run's events, with the steps' numbers if these are too many to count by eye."""
    events = events_of(run)
    if events:
        ticks, states = events["state"]
        if window[0] > 0 or ticks.searchsorted(window[1]) > _MOST_STEPS_UNNUMBERED:
            events["step"] = ticks, [f"{step:,}" for step in range(len(states))]
    return events


def _lane_height(ax: Axes, lanes: int, bottom: float) -> float:
    """Return the height on the y axis that gives each lane a line of text."""
    inches = ax.bbox.height / ax.figure.dpi
    return bottom * _LANE_INCHES / max(inches - lanes * _LANE_INCHES, inches / 2)


def _split(ax: Axes) -> Axes:
    """Give the right half of the room of `ax` to new axes."""
    if (spec := ax.get_subplotspec()) is None:
        left, right = ax.get_position().splitx(0.48, 0.52)[::2]
        ax.set_position(left)
        return ax.figure.add_axes(right.bounds)
    halves = spec.subgridspec(1, 2, wspace=0.03)
    ax.set_subplotspec(halves[0])
    return ax.figure.add_subplot(halves[1])


def _title(run: Run) -> str:
    if run.decoded is None:
        return title_of(run)
    return f"{title_of(run)}: {run.verdict} after {run.steps:,} step{'s' * (run.steps != 1)}"


def _rule(ax: Axes, bands: Sequence[PlacedBand]) -> None:
    """Draw lines between the bands, and fainter ones between rows, so that silent ones show."""
    across: dict[str, Any] = {"xmin": 0, "xmax": 1, "transform": ax.get_yaxis_transform()}
    between_rows = [
        y + each.pitch / 2
        for each in bands
        if len(each.band.rows) <= _MOST_ROWS_RULED
        for y in each.centres[:-1]
    ]
    gap = 2 * bands[0].top
    between_bands = [0, *[each.bottom + gap / 2 for each in bands]]
    ax.hlines(between_rows, colors="#E4E4E4", linewidths=0.4, zorder=1, **across)
    ax.hlines(between_bands, colors="#999999", linewidths=0.6, zorder=1, **across)


def _name_bands(ax: Axes, bands: Sequence[PlacedBand]) -> None:
    ax.vlines(
        np.ones(len(bands)),
        [each.top for each in bands],
        [each.bottom for each in bands],
        colors=[each.band.colour for each in bands],
        linewidths=3,
        transform=ax.get_yaxis_transform(),
        clip_on=False,
    )
    names = [([(each.top + each.bottom) / 2], [each.band.name]) for each in bands]
    label_axis(ax.yaxis, names, minor=True)
    ax.tick_params("y", which="minor", labelleft=False, labelright=True, pad=6)


def _draw_decoded(
    ax: Axes,
    run: Run,
    window: Window,
    events: dict[str, Any],
    lanes: dict[str, float],
    extent: tuple[float, float],
) -> None:
    """Write the events in their lanes, and shade the windows in which they were read."""
    if run.decoded is None:
        return
    tick = time_unit(run)[1]
    everything = [label for _, labels in events.values() for label in labels]
    for name, (ticks, labels) in events.items():
        Lane(ax, lanes[name], (ticks * tick, labels), among=everything)
    length = reading_ticks(run)
    starts = [start for start in run.trace.ticks if window[0] - length < start < window[1]]
    if len(starts) <= _MOST_READINGS_SHADED:
        across = np.add.outer(starts, np.array([0.04, 0.96, 0.96, 0.04]) * length) * tick
        corners = np.stack(np.broadcast_arrays(across, np.repeat(extent, 2)), axis=-1)
        ax.add_collection(PolyCollection(list(corners), color="#F1F3F6", linewidth=0, zorder=0))
    if run.verdict == "failed":
        ax.axvline(run.duration_ / run.tick_ * tick, color=VERMILION, linestyle="--", linewidth=1)


def _draw_voltages(ax: Axes, traces: Sequence[Voltage], edges: Any, bands: Sequence[Band]) -> None:
    """Draw each trace in its row, all to one scale, which is marked on the last."""
    values = np.concatenate([trace.values for trace in traces])
    low, high = 10 * np.floor(values.min() / 10), 10 * (values.max() // 10 + 1)
    colours = {number: band.colour for band in bands for number in band.pools}
    height = 0.8 * (edges[1] - edges[0])
    for trace, top in zip(traces, edges + height / 10, strict=False):
        y = top + height * (high - trace.values) / (high - low)
        ax.plot(trace.times, y, color=colours[trace.pool], linewidth=0.7)
    across = ax.get_yaxis_transform()
    ax.vlines(1, top, top + height, colors=INK, linewidths=1, transform=across, clip_on=False)
    for y, level, align in ((top, high, "top"), (top + height, low, "baseline")):
        style: dict[str, Any] = {"size": LABEL_POINTS, "va": align, "textcoords": "offset points"}
        ax.annotate(f"{level:g} mV".replace("-", "−"), (1, y), (6, 0), xycoords=across, **style)
