"""Labels that thin themselves as they are drawn, and so suit any size of axes and any zoom."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, Locator, MaxNLocator
from numpy.typing import ArrayLike, NDArray

from .style import label_points, short

# Positions, in rising order, and the label at each.
Series = tuple[ArrayLike, Sequence[str]]


_STRIDES = np.outer(10 ** np.arange(9), (1, 2, 5)).ravel()
# As shares of the font's size.
_LINE_HEIGHT = 1.1
_CHARACTER_WIDTH = 0.68
_LONGEST_IN_A_LANE = 10


def number_axis(axis: Axis) -> None:
    """Mark `axis` with round numbers, written out in full."""
    axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axis.set_major_formatter("{x:,.10g}")


def label_axis(axis: Axis, series: Sequence[Series], *, minor: bool = False) -> None:
    """Put as many of the labels on `axis` as fit, one line apart. Each series is thinned evenly."""
    labels = {
        position: label
        for positions, texts in series
        for position, label in zip(np.asarray(positions, float).tolist(), texts, strict=True)
    }
    formatter = FuncFormatter(lambda position, _: short(labels.get(position, "")))
    if minor:
        axis.set(minor_locator=_Thinned(series), minor_formatter=formatter)
        axis.remove_overlapping_locs = False
    else:
        axis.set(major_locator=_Thinned(series), major_formatter=formatter)
    axis.set_tick_params(which="minor" if minor else "major", labelsize=label_points(), length=0)


class _Thinned(Locator):
    def __init__(self, series: Sequence[Series]) -> None:
        self._points = _LINE_HEIGHT * label_points()
        # Where rows are numbered, count the stride from 0, so that round numbers are shown.
        self._series = [
            (np.asarray(positions, float), labels.index("0") if "0" in labels else 0)
            for positions, labels in series
        ]

    def __call__(self) -> list[float]:
        axis: Any = self.axis
        gap, view = _in_data(axis, self._points), sorted(axis.get_view_interval())
        even = [each[_evenly(each, gap, view, anchor)] for each, anchor in self._series]
        positions = np.sort(np.concatenate([np.empty(0), *even]))
        return positions[_apart(positions, gap)].tolist()


class Lane(Artist):
    """Labels along the x axis at height `y`: all of them, or every 2nd, 5th, 10th and so on.

    Each is given the room of the longest label in `among`, so that lanes can be thinned alike.
    """

    def __init__(self, ax: Axes, y: float, series: Series, among: Iterable[str]) -> None:
        super().__init__()
        self._positions, self._labels = np.asarray(series[0], float), series[1]
        longest = max((len(label) for label in among), default=0)
        self._character = _CHARACTER_WIDTH * label_points()
        self._points = (min(longest, _LONGEST_IN_A_LANE) + 0.8) * self._character
        self._text = Text(0, y, size=label_points(), ha="center", va="center_baseline")
        self._text.set(figure=ax.figure, transform=ax.transData)
        self._axis = ax.xaxis
        self.set(zorder=3, in_layout=False)
        ax.add_artist(self)

    def shown(self) -> list[tuple[float, str]]:
        """Return the position and the text of each label that fits now."""
        gap = _in_data(self._axis, self._points)
        indices = _evenly(self._positions, gap, sorted(self._axis.get_view_interval()))
        return [
            (self._positions[index], short(self._labels[index], _LONGEST_IN_A_LANE))
            for index in indices[_apart(self._positions[indices], gap)]
        ]

    def draw(self, renderer: Any) -> None:
        left, right = sorted(self._axis.get_view_interval())
        for position, label in self.shown():
            # A label at either end moves inwards, clear of the axes' own labels.
            half = min(_in_data(self._axis, len(label) * self._character), right - left) / 2
            self._text.set(x=np.clip(position, left + half, right - half), text=label)
            self._text.draw(renderer)


def lane_inches() -> float:
    """Return the height of one line of labels above a plot."""
    return 0.19 * (label_points() / 8)


def lane_height(ax: Axes, lanes: int, rest: float) -> float:
    """Return the height on the y axis that gives each lane a line, when the `rest` is below."""
    inches = ax.bbox.height / ax.figure.dpi
    return rest * lane_inches() / max(inches - lanes * lane_inches(), inches / 2)


def _in_data(axis: Any, points: float) -> float:
    """Return the length along `axis` that a number of points now covers."""
    pixels = axis.axes.bbox.width if axis.axis_name == "x" else axis.axes.bbox.height
    return np.ptp(axis.get_view_interval()) * points * axis.figure.dpi / 72 / max(pixels, 1)


def _evenly(
    positions: NDArray[np.float64], gap: float, view: Sequence[float], anchor: int = 0
) -> NDArray[np.intp]:
    """Return indices of positions in view, at a round stride that mostly keeps them `gap` apart."""
    indices = np.arange(positions.searchsorted(view[0]), positions.searchsorted(view[1], "right"))
    if len(indices) < 2:
        return indices
    stride = _STRIDES[:-1].searchsorted(gap / np.median(np.diff(positions[indices])))
    return indices[(indices - anchor) % _STRIDES[stride] == 0]


def _apart(positions: NDArray[np.float64], gap: float) -> list[int]:
    """Return the indices of the positions that are `gap` past the last one kept."""
    kept, index = [], 0
    while index < len(positions):
        kept.append(index)
        index = max(int(positions.searchsorted(positions[index] + gap)), index + 1)
    return kept
