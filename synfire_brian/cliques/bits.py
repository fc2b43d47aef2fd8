"""Sets of nodes as bits. The last axis of a `Bits` array holds one set, 64 nodes to a word."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint64]
Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]

WORD = 64
BLANK = -1  # erased in a cue, undecided in a recall, and padding in a list of nodes


def words_for(nodes: int) -> int:
    """Return how many words hold a set of `nodes` nodes."""
    return -(-nodes // WORD)


def pack(flags: Flags) -> Bits:
    """Return the sets whose members are flagged along the last axis."""
    *shape, nodes = flags.shape
    if nodes % WORD:
        flags = np.concatenate([flags, np.zeros((*shape, -nodes % WORD), bool)], axis=-1)
    return np.packbits(flags, bitorder="little").view(np.uint64).reshape(*shape, words_for(nodes))


def unpack(sets: Bits, nodes: int) -> Flags:
    """Return a flag for each of the first `nodes` nodes."""
    return np.unpackbits(sets.view(np.uint8), axis=-1, count=nodes, bitorder="little").view(bool)


def sizes(sets: Bits) -> Integers:
    """Return the number of nodes in each set."""
    return np.bitwise_count(sets).sum(axis=-1, dtype=np.int64)


def from_lists(lists: Integers, nodes: int) -> Bits:
    """Return a set for each row of node numbers, skipping blanks."""
    sets = np.zeros((len(lists), words_for(nodes)), np.uint64)
    add(sets, np.arange(len(lists)), lists)
    return sets


def add(sets: Bits, rows: Integers, lists: Integers) -> None:
    """Add a list of nodes to each of the `rows` of contiguous `sets`, skipping blanks."""
    places = (lists + rows[:, None] * (sets.shape[1] * WORD))[lists != BLANK]
    bit = np.uint64(1) << (places & (WORD - 1)).astype(np.uint64)
    np.bitwise_or.at(sets.reshape(-1), places // WORD, bit)


def members(sets: Bits) -> tuple[Integers, Integers]:
    """Return the row and the number of every node in the sets, both in rising order."""
    words = sets.reshape(-1)
    occupied = np.flatnonzero(words != 0)
    bit = np.flatnonzero(unpack(words[occupied], len(occupied) * WORD))
    place = occupied[bit // WORD] * WORD + (bit & (WORD - 1))
    nodes = sets.shape[1] * WORD
    row = place // nodes
    return row, place - row * nodes


def to_lists(sets: Bits, width: int) -> Integers:
    """Return each set's nodes in rising order, then blanks. A set past `width` is all blank."""
    rows, nodes = members(sets)
    counts = np.bincount(rows, minlength=len(sets))
    fits = counts <= width
    return padded(nodes[fits[rows]], counts * fits, width)


def padded(nodes: Integers, counts: Integers, width: int) -> Integers:
    """Deal `nodes` into rows, `counts` to each, and fill them up with blanks."""
    lists = np.full((len(counts), width), BLANK)
    lists[np.arange(width) < counts[:, None]] = nodes
    return lists


def lone_members(sets: Bits, clusters: int, fanals: int) -> Integers:
    """Return each cluster's fanal where exactly one is in the set, and a blank elsewhere."""
    rows, nodes = members(sets)
    cluster = nodes // fanals
    places = rows * clusters + cluster
    symbols = np.full(len(sets) * clusters, BLANK)
    symbols[places] = nodes - cluster * fanals
    symbols[places[1:][places[1:] == places[:-1]]] = BLANK
    return symbols.reshape(len(sets), clusters)


def turns(rows: Integers) -> Iterator[Integers]:
    """Yield where each value of sorted `rows` stands for the first time, then the second, ...

    No row comes twice in a turn, so ``total[rows[turn]] += ...`` loses nothing. This is many
    times faster than ``ufunc.at`` or ``reduceat`` on whole rows.
    """
    repeats = np.concatenate([[False], rows[1:] == rows[:-1], [False]])
    turn = np.flatnonzero(~repeats[: len(rows)])
    while len(turn):
        yield turn
        turn = turn[repeats[turn + 1]] + 1
