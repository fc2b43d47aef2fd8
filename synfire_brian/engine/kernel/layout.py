"""A wiring in the kernel's memory layout. The structures mirror those in kernel.cpp."""

import ctypes
import math
from collections.abc import Mapping
from ctypes import c_int64, c_uint64, c_void_p

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..equations import Equations
from ..wiring import SynapseTable, Wiring
from .compiler import ARMED, KernelSource

_TABLE = np.dtype([("targets", np.uintp), ("values", np.uintp), ("bytes_to_copy", np.int64)])
_REST = np.dtype([("value", float), ("tolerance", float), ("keeps_decaying", np.int64)])


class Network(ctypes.Structure):
    _fields_ = (
        ("cells", c_int64),
        ("longest_delay", c_int64),
        ("constants", c_void_p),
        ("first_bundle", c_void_p),
        ("bundles", c_void_p),
        ("tables", c_void_p),
        ("death_steps", c_void_p),
        ("rest", c_void_p),
    )


class Trial(ctypes.Structure):
    _fields_ = (
        ("initial", c_void_p),
        ("input_cells", c_void_p),
        ("input_steps", c_void_p),
        ("inputs", c_int64),
        ("seed", c_uint64),
        ("recorded", c_void_p),
        ("recorded_count", c_int64),
    )


class Chunk(ctypes.Structure):
    _fields_ = (
        ("cells", c_void_p),
        ("steps", c_void_p),
        ("count", c_int64),
        ("until", c_int64),
        ("diverged", c_int64),
    )


class Layout:
    """The arrays of one wiring, which any number of trials read at once."""

    def __init__(
        self, wiring: Wiring, equations: Equations, source: KernelSource, lanes: int
    ) -> None:
        self._arrays: list[NDArray] = []  # the kernel holds only their addresses
        self._variables = source.variables
        self._cells = wiring.cells
        values: dict[str, ArrayLike] = {ARMED: 1.0, **wiring.variables, **wiring.parameters}
        self._blocks = np.zeros((-(-wiring.cells // lanes), len(source.variables), lanes))
        # The cells that fill up the last block copy the last real one.
        places = np.arange(len(self._blocks) * lanes).reshape(-1, lanes)
        self._cell_at = np.minimum(places, wiring.cells - 1)
        self._blocks = self.initial_blocks(
            {k: v for k, v in values.items() if k in self._variables}
        )

        given = {"dt": wiring.dt, **equations.constants}
        constants = [given[name] for name in source.constants]
        tables = np.zeros(len(wiring.tables), _TABLE)
        bundles = [np.empty((0, 5), np.int32)]
        for number, table in enumerate(wiring.tables):
            order, table_bundles = _bundle(table, number, wiring)
            columns, changes = source.tables[number]
            rows = _rows(table, order, columns, equations.tables[number].aliases)
            targets = table.target[order].astype(np.int32)
            tables[number] = (self._hold(targets), self._hold(rows), rows.nbytes * changes)
            bundles.append(table_bundles)

        every = np.concatenate(bundles)
        every = every[np.argsort(every[:, 0], kind="stable")]
        first_bundle = np.searchsorted(every[:, 0], np.arange(wiring.cells + wiring.inputs + 1))
        deaths = wiring.death_steps
        self.network = Network(
            cells=wiring.cells,
            longest_delay=every[:, 2].max(initial=0),
            constants=self._hold(np.array(constants, float)),
            first_bundle=self._hold(first_bundle.astype(np.int32)),
            bundles=self._hold(every[:, 1:]),
            tables=self._hold(tables),
            death_steps=None if deaths is None else self._hold(deaths.astype(np.int64)),
            rest=self._hold(self._rest(wiring)) if _may_sleep(wiring, equations) else None,
        )

    def initial_blocks(self, values: Mapping[str, ArrayLike]) -> NDArray[np.float64]:
        """Return the cells' state, shaped (blocks, variables, lanes), with some variables set."""
        blocks = self._blocks.copy() if values else self._blocks
        for name, value in values.items():
            spread = np.asarray(value)[self._cell_at] if np.ndim(value) else value
            blocks[:, self._variables.index(name)] = spread
        return blocks

    def _hold(self, array: NDArray) -> int:
        self._arrays.append(np.ascontiguousarray(array))
        return self._arrays[-1].ctypes.data

    def _rest(self, wiring: Wiring) -> NDArray:
        values = {ARMED: 1.0, **wiring.variables}
        tolerance = {ARMED: 0.0, **(wiring.sleep_tolerance or {})}
        inert = {
            channel.variable
            for channel in wiring.channels
            if channel.reversal == values[wiring.neuron.voltage]
        }
        rows = [
            (0, math.inf, name in inert)
            if name in inert or name not in values
            else (values[name], tolerance.get(name, 0), False)
            for name in self._variables
        ]
        return np.array(rows, _REST)


def _may_sleep(wiring: Wiring, equations: Equations) -> bool:
    """Cells have one fixed rest only if they are alike, and neither noise nor time drives them."""
    driven = equations.cells.is_random or "t" in equations.cells.names
    return wiring.sleep_tolerance is not None and not wiring.parameters and not driven


def _bundle(table: SynapseTable, number: int, wiring: Wiring) -> tuple[NDArray, NDArray[np.int32]]:
    """Return the order that sorts a table by source and delay, and the bundles that result.

    A bundle's row is: source, table, delay, begin, end.
    """
    for values, bound in [
        (table.source, wiring.cells + wiring.inputs),
        (table.target, wiring.cells),
        (table.delay, 2**31),
    ]:
        if len(values) and not 0 <= values.min() <= values.max() < bound:
            raise IndexError("a synapse table has an index or a delay that is out of range")
    delays = int(table.delay.max(initial=0)) + 1
    keys = table.source.astype(np.int64) * delays + table.delay
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    begins = np.flatnonzero(np.diff(keys, prepend=-1))
    ends = np.append(begins[1:], len(keys))[: len(begins)]
    sources, delay = np.divmod(keys[begins], delays)
    columns = [sources, np.full(len(begins), number), delay, begins, ends]
    return order, np.column_stack(columns).astype(np.int32)


def _rows(
    table: SynapseTable, order: NDArray, columns: list[str], aliases: Mapping[str, str]
) -> NDArray[np.float64]:
    rows = np.zeros((len(order), len(columns)))
    for name, values in {"weight": table.weight, **table.values}.items():
        if (column := aliases.get(name, name)) in columns:
            rows[:, columns.index(column)] = np.broadcast_to(values, order.shape)[order]
    return rows
