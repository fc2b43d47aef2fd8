"""Checks on the arrays of messages and cues that users bring."""

import numpy as np
from numpy.typing import ArrayLike

from ..errors import SpecificationError
from .bits import BLANK, Integers


def checked_table(
    what: str, values: ArrayLike, *, below: int, width: int | None = None, blanks: bool = False
) -> Integers:
    """Return `values` as rows of integers under `below`. A flat list is one row."""
    try:
        table = np.asarray(values)
    except ValueError:
        raise SpecificationError(f"{what} are ragged: all rows must have the same length") from None
    if table.dtype.kind not in "iuf":
        raise SpecificationError(
            f"{what} must be an array of whole numbers, but their type is {table.dtype.name}"
        )
    if table.ndim not in (1, 2):
        raise SpecificationError(f"{what} have shape {table.shape}, but must be a row or a table")
    table = table.reshape(0, width or 1) if table.shape == (0,) else np.atleast_2d(table)
    if width is not None and table.shape[1] != width:
        raise SpecificationError(
            f"{what} have {table.shape[1]:,} symbols a row, but this memory takes {width:,}"
        )
    valid = (table >= (BLANK if blanks else 0)) & (table < below)
    if table.dtype.kind == "f":
        valid &= table == np.floor(table)
    if not valid.all():
        row, column = np.argwhere(~valid)[0]
        raise SpecificationError(
            f"{what}[{row}, {column}] is {table[row, column]}, but must be a whole number from 0 "
            f"to {below - 1:,}{', or -1 for erased' if blanks else ''}"
        )
    return table.astype(np.int64, copy=False)


def checked_sets(messages: ArrayLike, *, nodes: int, order: int, fanals: int = 1) -> Integers:
    """Return messages of `order` node numbers each, with no two in one cluster of `fanals`."""
    table = checked_table("messages", messages, below=nodes, width=order)
    clusters = np.sort(table.astype(np.int32) // fanals, axis=1)
    repeated = clusters[:, 1:] == clusters[:, :-1]
    if repeated.any():
        row, column = np.argwhere(repeated)[0]
        kind = "node" if fanals == 1 else "cluster"
        raise SpecificationError(
            f"messages[{row}] uses {kind} {clusters[row, column]} twice, but a message takes "
            f"{order} different {kind}s"
        )
    return table
