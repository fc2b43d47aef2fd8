"""Where a diagram puts each pool. Places are complex numbers, and a ring's radius is about 1."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from ..circuit import Circuit, Pool
from ..errors import LimitError
from .bands import Band, bands_of

MOST_POOLS = 200
MOST_LINKS = 1_000
POOL_RADIUS = 0.24

_LEAST_RING_RADIUS = 1.1
_LEAST_CIRCLE_RADIUS = 5.0
_LAYER_GAP = 1.1
_NODE_GAP = 0.9
_BLOCK_GAP = 1.8
_COLUMN_GAP = 4.0
_TALLEST_COLUMN = 36


@dataclass(eq=False)
class Node:
    """A ring, a chain or a single pool. Satellites, such as a ring's shot, hear only from it.

    A ring's first layer and its satellites are on the side that it is `facing`.
    """

    layers: list[Pool]
    closed: bool = False
    satellites: list[Pool] = field(default_factory=list)
    centre: complex = 0
    facing: complex = -1

    @property
    def radius(self) -> float:
        """Of the circle that a ring's layers lie on; half the length of a chain."""
        length = len(self.layers) * _LAYER_GAP
        if self.closed:
            return max(length / (2 * math.pi), _LEAST_RING_RADIUS)
        return (length - _LAYER_GAP) / 2

    @property
    def size(self) -> complex:
        """The width and the height, without the satellites."""
        return 2 * complex(self.radius + POOL_RADIUS, self.radius * self.closed + POOL_RADIUS)

    def places(self) -> dict[int, complex]:
        """Return the place of each pool. Rings run clockwise, and chains to the right."""
        index = np.arange(len(self.layers))
        if self.closed:
            layers = self.facing * self.radius * np.exp(-2j * np.pi * index / len(index))
        else:
            layers = index * _LAYER_GAP - self.radius + 0j
        across = ((len(self.satellites) - 1) / 2 - np.arange(len(self.satellites))) * _LAYER_GAP
        around = self.facing * (self.radius + _LAYER_GAP - 1j * across)
        numbers = [pool.number for pool in self.layers + self.satellites]
        return dict(zip(numbers, self.centre + np.append(layers, around), strict=True))


@dataclass(eq=False)
class Block:
    """The nodes of one group, or of one row of control. If they are linked, they form a circle."""

    name: str
    colour: str
    nodes: list[Node]
    circular: bool = False
    size: complex = 0
    centre: complex = 0


def lay_out(circuit: Circuit) -> list[Block]:
    """Return blocks in columns from left to right, each after the earlier ones that it touches."""
    bands = bands_of(circuit)
    _check_size(circuit, len(circuit.pools), "pools", MOST_POOLS)
    node_of = _nodes(circuit)
    blocks = _blocks(bands, node_of)
    block_of = {node: block for block in blocks for node in block.nodes}
    links = {(node_of[fibre.source], node_of[fibre.target]) for fibre in circuit.fibres}
    _check_size(circuit, len(links), "links between its rings and pools", MOST_LINKS)
    touching = {frozenset((block_of[a], block_of[b])) for a, b in links if a is not b}

    depths: dict[Block, int] = {}
    columns = defaultdict(list)
    for block in blocks:
        before = [depth for other, depth in depths.items() if {other, block} in touching]
        depths[block] = max(before, default=-1) + 1
        columns[depths[block]].append(block)
        block.circular = {block} in touching and len(block.nodes) > 2
        (_on_a_circle if block.circular else _in_a_column)(block)
    _place(list(columns.values()))
    return blocks


def _check_size(circuit: Circuit, count: int, what: str, most: int) -> None:
    if count > most:
        raise LimitError(
            f"{circuit.name} has {count:,} {what}, and the limit for a diagram is {most:,}; "
            "plot_connectivity and plot_raster take any size"
        )


def _nodes(circuit: Circuit) -> list[Node]:
    """Return the node of each pool. Chains are found from the fibres, so any circuit will do."""
    sources = defaultdict(set)
    for fibre in circuit.fibres:
        sources[fibre.target].add(fibre.source)
    nodes: list[Node] = []
    for pool in circuit.pools:
        last = circuit.pools[pool.number - 1]
        alike = (pool.role, pool.group, pool.row) == (last.role, last.group, last.row)
        heard = {nodes[each] if each < pool.number else None for each in sources[pool.number]}
        owner = heard.pop() if len(heard) == 1 else None
        if nodes and pool.role == "ring" and alike and last.number in sources[pool.number]:
            node = nodes[-1]
            node.layers.append(pool)
            node.closed = pool.number in sources[node.layers[0].number]
        elif pool.group == "control" and owner is not None and owner.closed:
            node = owner
            node.satellites.append(pool)
        else:
            node = Node([pool])
        nodes.append(node)
    return nodes


def _blocks(bands: list[Band], node_of: list[Node]) -> list[Block]:
    blocks: dict[tuple[str, str], Block] = {}
    # Control comes between the inputs that trigger it and the rings that it sets.
    for band in sorted(bands, key=lambda band: (band.name != "input", band.name != "control")):
        for number in band.pools:
            if (first := node_of[number].layers[0]).number == number:
                name = first.row if band.name == "control" else band.name
                block = blocks.setdefault((band.name, name), Block(name, band.colour, []))
                block.nodes.append(node_of[number])
    return list(blocks.values())


def _on_a_circle(block: Block) -> None:
    count, width = len(block.nodes), max(node.size.real for node in block.nodes)
    radius = max((width / 2 + 1.5 * _NODE_GAP) / math.sin(math.pi / count), _LEAST_CIRCLE_RADIUS)
    for index, node in enumerate(block.nodes):
        node.facing = -1j * np.exp(-2j * np.pi * index / count)
        node.centre = -radius * node.facing
    block.size = (2 * radius + width) * (1 + 1j)


def _in_a_column(block: Block, height: float = 0) -> None:
    """Stack the nodes, spread over `height` if they need less, or in several files if too many."""
    count = len(block.nodes)
    width = max(node.size.real + 2 * _LAYER_GAP * bool(node.satellites) for node in block.nodes)
    tallest = max(node.size.imag for node in block.nodes)
    files = min(math.ceil(count * (tallest + _NODE_GAP) / _TALLEST_COLUMN), count)
    ranks = math.ceil(count / files)
    pitch = max(tallest + _NODE_GAP, height / (ranks + 1))
    for index, node in enumerate(block.nodes):
        file, rank = divmod(index, ranks)
        across = (file - (files - 1) / 2) * (width + _BLOCK_GAP)
        node.centre = complex(across, ((ranks - 1) / 2 - rank) * pitch)
    block.size = complex(files * (width + _BLOCK_GAP) - _BLOCK_GAP, (ranks - 1) * pitch + tallest)


def _place(columns: list[list[Block]]) -> None:
    def height_of(column: list[Block]) -> float:
        return sum(block.size.imag + _BLOCK_GAP for block in column) - _BLOCK_GAP

    tallest, left = max(map(height_of, columns)), 0.0
    for column in columns:
        if len(column) == 1 and not column[0].circular:
            _in_a_column(column[0], tallest)
        width, top = max(block.size.real for block in column), height_of(column) / 2
        for block in column:
            block.centre = complex(left + width / 2, top - block.size.imag / 2)
            top -= block.size.imag + _BLOCK_GAP
            for node in block.nodes:
                node.centre += block.centre
        left += width + max(_COLUMN_GAP, tallest / 6)
