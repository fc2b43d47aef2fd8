"""Success rates against a perturbation."""

from collections import defaultdict
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..checks import one_of
from ..errors import SpecificationError
from ..experiments.sweeps import Sweep, SweepPoint, Tolerance
from .style import COLOURS, GREY, axes_or_new, literal

_AXIS_LABELS = {
    "jitter": "Weight jitter (deviation / weight)",
    "failure": "Synaptic failure (chance per spike)",
    "synaptic_noise": "Synaptic noise (deviation / weight)",
    "death": "Cell death (chance per cell)",
    "death_time": "Time of cell death",
    "noise": "Membrane noise",
    "spread": "Parameter spread (deviation / value)",
    "delay_jitter": "Delay jitter (deviation, in ticks)",
    "synapse_loss": "Synapse loss (chance in 1,000 ticks)",
    "drift": "Weight drift (deviation after 1,000 ticks)",
    "width": "Width (cells per pool)",
}
_STYLES = list(product(["o-", "s--", "^:", "D-."], COLOURS))
_MOST_LINES_LABELLED_INSIDE = 4


def plot_sweep(result: Sweep | Tolerance, ax: Axes | None = None, *, x: str | None = None) -> Axes:
    """Draw success rates, with their confidence intervals, against the setting `x`.

    By default `x` is the perturbation with the most levels, or else the width. Each combination
    of the other settings has a line.
    """
    sweep = result.sweep if isinstance(result, Tolerance) else result
    if not isinstance(sweep, Sweep):
        raise SpecificationError(f"cannot plot {result!r:.60}; it must be the result of a sweep")
    varied = _free_settings(sweep)
    x = _usual_x(sweep, varied) if x is None else one_of("setting", x, sweep.points[0].settings)
    lines = defaultdict(list)
    for point in sweep.points:
        label = ", ".join(_setting(name, point.settings[name]) for name in varied if name != x)
        lines[label].append(point)

    values = list(dict.fromkeys(point.settings[x] for point in sweep.points))
    is_named = any(isinstance(value, str | bool) for value in values)
    is_crowded = len(lines) > (1 if is_named else _MOST_LINES_LABELLED_INSIDE)
    ax = axes_or_new(ax, 8.4 if is_crowded else 6.4)
    drawn = []
    for index, points in enumerate(lines.values()):
        places = [point.settings[x] for point in points]
        if is_named:  # side by side, so that equal rates do not hide each other
            places = [
                values.index(each) + ((index + 0.5) / len(lines) - 0.5) / 2 for each in places
            ]
        style, colour = _STYLES[index % len(_STYLES)]
        drawn.append(_draw(ax, places, points, style[0] if is_named else style, colour))
    if is_named:
        ax.set_xticks(range(len(values)), map(literal, values))
        ax.set_xlim(-0.5, len(values) - 0.5)
    if 1 < len(lines) <= len(_STYLES):
        beside: Any = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if is_crowded else {}
        ax.legend(
            drawn, [*map(literal, lines)], fontsize="small", ncols=len(lines) // 17 + 1, **beside
        )
    if isinstance(result, Tolerance):
        ax.axhline(result.rate, color=GREY, linestyle=":", linewidth=1)
    if x == "width":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel=_axis_label(sweep, x), ylabel="Runs right at every step", ylim=(-0.03, 1.03))
    ax.set_title(literal(sweep.name))
    return ax


def _free_settings(sweep: Sweep) -> list[str]:
    """Return those that vary, less a width that only follows from the construction."""
    pairs = {(each.settings["construction"], each.settings["width"]) for each in sweep.points}
    return [name for name in sweep.varied if name != "width" or len(pairs) > len(dict(pairs))]


def _usual_x(sweep: Sweep, varied: list[str]) -> str:
    def merit(name: str) -> tuple[bool, bool, int]:
        is_number = name in _AXIS_LABELS
        return is_number, name != "width", len({each.settings[name] for each in sweep.points})

    return max(varied or ["neuron"], key=merit)


def _setting(name: str, value: object) -> str:
    if name in ("neuron", "construction"):
        return str(value)
    return f"{name} {value:g}" if isinstance(value, float) else f"{name} {value}"


def _draw(
    ax: Axes, places: list[float], points: list[SweepPoint], style: str, colour: str
) -> Line2D:
    """Draw rates with a band around their line, or with bars if `style` is a marker alone."""
    rows = [(at, each.rate, *each.interval) for at, each in zip(places, points, strict=True)]
    x, rate, low, high = np.transpose(sorted(rows))
    if len(style) == 1 or len(points) == 1:
        ax.vlines(x, low, high, color=colour)
    else:
        ax.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
    return ax.plot(x, rate, style, color=colour, markersize=4)[0]


def _axis_label(sweep: Sweep, x: str) -> str:
    label = _AXIS_LABELS.get(x, x.capitalize())
    if x == "noise":
        is_boolean = {point.backend == "boolean" for point in sweep.points}
        units = ["thresholds" if each else "mV/√ms" for each in sorted(is_boolean)]
        return f"{label} ({'; on Boolean cells, '.join(units)})"
    if x == "death_time" and not isinstance(sweep.points[0].settings[x], str):
        return f"{label} (ticks)"
    return label
