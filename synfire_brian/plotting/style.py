"""What all figures share: colours, new axes, literal labels and saving."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib import rc_context, rcParams
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from ..checks import one_of
from ..files import PathLike, atomic_path, check_writable

# The palette of Okabe and Ito, which colour-blind readers can tell apart.
BLUE = "#0072B2"
VERMILION = "#D55E00"
GREEN = "#009E73"
ORANGE = "#E69F00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
GREY = "#666666"
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, GREY)
INK = "#222222"


def label_points() -> float:
    """Return the size of small labels, which follows Matplotlib's ``font.size``."""
    return 0.8 * rcParams["font.size"]


def new_figure(width: float, height: float) -> Figure:
    """Return a pyplot figure, so that ``plt.show()`` and notebooks display it. Sizes in inches."""
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(width, height), layout="constrained")


def axes_or_new(ax: Axes | None, width: float = 6.4, height: float = 4) -> Axes:
    """Return `ax`, or the axes of a new figure."""
    return new_figure(width, height).add_subplot() if ax is None else ax


@contextmanager
def closing_figures() -> Iterator[None]:
    """Free the figures that a block makes, and undo its changes to Matplotlib's settings."""
    import matplotlib.pyplot as plt

    before = set(plt.get_fignums())
    with plt.rc_context():
        yield
    for number in set(plt.get_fignums()) - before:
        plt.close(number)


def literal(text: object) -> str:
    """Return a user's text so that Matplotlib draws it as typed, not as mathematics."""
    return str(text).replace("$", r"\$")


def short(text: object, most: int = 18) -> str:
    """Return a user's text as a `literal` label of one line, less its middle if it is long."""
    line = " ".join(str(text).splitlines())
    if len(line) > most:
        line = f"{line[: most // 2]}…{line[len(line) - (most - 1) // 2 :]}"
    return literal(line.replace(" ", "␣") if line.isspace() else line)


def check_figure_path(path: PathLike) -> None:
    """Raise now if a figure could not be saved to `path`."""
    suffixes = [f".{kind}" for kind in FigureCanvasBase.get_supported_filetypes()]
    suffixes.remove(".pgf")  # it needs a TeX installation
    one_of("figure format", Path(path).suffix.lower(), suffixes)
    check_writable(path)


def save_figure(drawing: Axes | Figure, path: PathLike, *, dpi: int = 150) -> None:
    """Save the figure that holds `drawing`, in the format that the suffix names."""
    check_figure_path(path)
    figure = drawing.figure.figure  # through a subfigure, if there is one
    # Many publishers refuse the Type 3 fonts that Matplotlib embeds by default.
    with atomic_path(path) as scratch, rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
        figure.savefig(scratch, dpi=dpi)
