"""Weighted sums of cells, so that a network can be written down as its equations."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction

from .network import Exact, Weight


@dataclass(frozen=True)
class Sum:
    """Σ weight × cell + bias."""

    weights: dict[str, Exact] = field(default_factory=dict)
    bias: Exact = 0

    def __add__(self, other: Sum | Exact) -> Sum:
        return total([self, other if isinstance(other, Sum) else Sum(bias=other)])

    def __sub__(self, other: Sum | Exact) -> Sum:
        return self + other * -1

    def __mul__(self, factor: Exact) -> Sum:
        weights = {cell: weight * factor for cell, weight in self.weights.items()}
        return Sum(weights, self.bias * factor)

    def __truediv__(self, divisor: int) -> Sum:
        return self * Fraction(1, divisor)


def value(cell: str) -> Sum:
    """Return the sum that is just one cell, which may be defined later."""
    return Sum({cell: 1})


def total(sums: Iterable[Sum]) -> Sum:
    """Return many sums added up."""
    weights: dict[str, Exact] = {}
    bias: Exact = 0
    for each in sums:
        bias += each.bias
        for cell, weight in each.weights.items():
            weights[cell] = weights.get(cell, 0) + weight
    return Sum({cell: weight for cell, weight in weights.items() if weight}, bias)


class Equations:
    """The weights and biases of a network under construction."""

    def __init__(self) -> None:
        self.weights: dict[str, dict[str, Weight]] = {}
        self.biases: dict[str, Weight] = {}

    def cell(self, name: str, incoming: Sum) -> Sum:
        """Add a cell that holds σ(`incoming`) one step later."""
        self.weights[name], self.biases[name] = dict(incoming.weights), incoming.bias
        return value(name)

    def gate(self, name: str, passed: Sum, *switches: Sum) -> Sum:
        """Add a cell that takes `passed`, from 0 to 1, if all the 0/1 `switches` are on."""
        return self.cell(name, passed + total(switches) - len(switches))

    def delay_line(self, name: str, steps: int) -> list[Sum]:
        """Return the cell `name` and new cells that repeat it 1 to `steps` steps later."""
        line = [value(name)]
        for step in range(1, steps + 1):
            line.append(self.cell(f"{name} +{step}", line[-1]))
        return line
