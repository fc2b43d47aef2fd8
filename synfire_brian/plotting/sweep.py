"""Success rates against a perturbation."""

from collections import defaultdict
from itertools import product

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
    x = _usual_x(sweep) if x is None else one_of("setting", x, sweep.points[0].settings)
    others = [name for name in sweep.varied if name != x]
    lines = defaultdict(list)
    for point in sweep.points:
        lines[", ".join(_setting(name, point.settings[name]) for name in others)].append(point)

    is_crowded = len(lines) > _MOST_LINES_LABELLED_INSIDE
    ax = axes_or_new(ax, 8.4 if is_crowded else 6.4)
    is_named = any(isinstance(point.settings[x], str | bool) for point in sweep.points)
    drawn = [
        _draw(ax, points, x, is_named, *_STYLES[index % len(_STYLES)])
        for index, points in enumerate(lines.values())
    ]
    for line, label in zip(drawn, lines, strict=True):
        line.set_label(literal(label))
    if 1 < len(lines) <= len(_STYLES):
        beside = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if is_crowded else {}
        ax.legend(handles=drawn, fontsize="small", ncols=len(lines) // 17 + 1, **beside)
    if isinstance(result, Tolerance):
        ax.axhline(result.rate, color=GREY, linestyle=":", linewidth=1)
    if x == "width":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel=_axis_label(sweep, x), ylabel="Runs right at every step", ylim=(-0.03, 1.03))
    ax.set_title(literal(sweep.name))
    return ax


def _usual_x(sweep: Sweep) -> str:
    def merit(name: str) -> tuple[bool, bool, int]:
        is_number = name in _AXIS_LABELS
        return is_number, name != "width", len({each.settings[name] for each in sweep.points})

    return max(sweep.varied or ["neuron"], key=merit)


def _setting(name: str, value: object) -> str:
    if name in ("neuron", "construction"):
        return str(value)
    return f"{name} {value:g}" if isinstance(value, float) else f"{name} {value}"


def _draw(
    ax: Axes, points: list[SweepPoint], x: str, is_named: bool, style: str, colour: str
) -> Line2D:
    if not is_named:
        points = sorted(points, key=lambda point: point.settings[x])
    places = [literal(point.settings[x]) if is_named else point.settings[x] for point in points]
    low, high = np.transpose([point.interval for point in points])
    if is_named or len(points) == 1:
        ax.vlines(places, low, high, color=colour)
        style = style[0]
    else:
        ax.fill_between(places, low, high, color=colour, alpha=0.15, linewidth=0)
    return ax.plot(places, [point.rate for point in points], style, color=colour, markersize=4)[0]


def _axis_label(sweep: Sweep, x: str) -> str:
    label = _AXIS_LABELS.get(x, x.capitalize())
    if x == "noise":
        is_boolean = {point.backend == "boolean" for point in sweep.points}
        units = ["thresholds" if each else "mV/√ms" for each in sorted(is_boolean)]
        return f"{label} ({'; on Boolean cells, '.join(units)})"
    if x == "death_time" and not isinstance(sweep.points[0].settings[x], str):
        return f"{label} (ticks)"
    return label
