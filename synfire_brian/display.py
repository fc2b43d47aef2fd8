"""Small tables, for notebooks and for terminals."""

import html
import itertools
from collections.abc import Iterable, Sequence

MOST_ROWS = 40
_LONGEST_CELL = 200


def html_table(title: str, rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> str:
    """Return a titled table of the first rows, in which all text stays text."""

    def row_of(tag: str, cells: Iterable[object]) -> str:
        inner = (f'<{tag} style="text-align: left">{_escaped(cell)}</{tag}>' for cell in cells)
        return f"<tr>{''.join(inner)}</tr>"

    first = list(itertools.islice(rows, MOST_ROWS + 1))
    lines = [row_of("th", header)] if header else []
    lines += [row_of("td", row) for row in first[:MOST_ROWS]]
    lines += [row_of("td", ["…"])] if len(first) > MOST_ROWS else []
    # The classes keep notebooks from typesetting what stands between two dollar signs.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><strong>{_escaped(title)}</strong>'
        f"<table>{''.join(lines)}</table></div>"
    )


def text_table(title: str, rows: Iterable[Sequence[object]], header: Sequence[str]) -> str:
    """Return a titled table, in aligned columns."""
    lines = [[_text(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join([title, *("  ".join(map(str.rjust, line, widths)) for line in lines)])


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:g}"
    return f"{value:,}" if type(value) is int else str(value)


def _escaped(value: object) -> str:
    text = _text(value)
    return html.escape(text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…")
