"""Trials laid side by side as one large network, which is how stock Brian2 runs many at once."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from ..spikes import Spikes
from .wiring import SynapseTable, Trial, Wiring


def tile(wiring: Wiring, trials: Sequence[Trial]) -> tuple[Wiring, Trial]:
    """Return a copy of `wiring` for each trial, unconnected, and one trial that drives them all."""
    copies, deaths = len(trials), wiring.death_steps
    tiled = dataclasses.replace(
        wiring,
        cells=wiring.cells * copies,
        inputs=wiring.inputs * copies,
        tables=[_tile_table(table, wiring, copies) for table in wiring.tables],
        parameters={name: np.tile(values, copies) for name, values in wiring.parameters.items()},
        death_steps=None if deaths is None else np.tile(deaths, copies),
    )
    cells = np.concatenate([each.inputs.cells + k * wiring.inputs for k, each in enumerate(trials)])
    steps = np.concatenate([each.inputs.steps for each in trials])
    order = np.argsort(steps, kind="stable")
    inputs = Spikes(cells[order], steps[order], max(each.inputs.until for each in trials))
    initial = {
        name: np.concatenate(
            [np.broadcast_to(each.initial.get(name, usual), wiring.cells) for each in trials]
        )
        for name, usual in wiring.variables.items()
        if any(name in each.initial for each in trials)
    }
    return tiled, Trial(inputs, initial, trials[0].seed)


def untile(spikes: Spikes, wiring: Wiring, trials: Sequence[Trial]) -> list[Spikes]:
    """Return each trial's own spikes, from those of the network that `tile` made."""
    copy, cells = np.divmod(spikes.cells, np.int32(wiring.cells))
    order = np.argsort(copy, kind="stable")
    parts = np.split(order, np.searchsorted(copy[order], np.arange(1, len(trials))))
    separate = []
    for trial, part in zip(trials, parts, strict=True):
        kept = part[spikes.steps[part] < trial.inputs.until]
        separate.append(Spikes(cells[kept], spikes.steps[kept], trial.inputs.until))
    return separate


def _tile_table(table: SynapseTable, wiring: Wiring, copies: int) -> SynapseTable:
    copy = np.arange(copies)[:, None]
    # The inputs of all the copies are numbered after the cells of all the copies.
    input_shift = (copies - 1) * wiring.cells + copy * wiring.inputs
    shift = np.where(table.source < wiring.cells, copy * wiring.cells, input_shift)
    return dataclasses.replace(
        table,
        source=(table.source + shift).ravel(),
        target=(table.target + copy * wiring.cells).ravel(),
        weight=np.tile(table.weight, copies),
        delay=np.tile(table.delay, copies),
        values={
            name: np.tile(np.broadcast_to(values, table.source.shape), copies)
            for name, values in table.values.items()
        },
    )
