"""One step of any kind of Boolean network, for many states at once."""

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..boolean import ThresholdNetwork
from ..boolean.axons import Axons
from ..checks import one_of, whole_number
from ..errors import SpecificationError
from .networks import Labelling, Network, NetworkModel, RuleNetwork

Bits = NDArray[np.bool_]

_MOST_BITS_IN_A_NAME = 64


class Dynamics:
    """A network as a function from a state and an input to the next state.

    A state has `width` bits: one for each cell, then one for each place where a delayed spike can
    be on its way. Its *code* is the number that they spell, with the first cell most significant.
    """

    def __init__(self, network: Network) -> None:
        self.meaningful: Labelling | None = None
        self._feedback = None
        if isinstance(network, NetworkModel):
            self.meaningful = network.meaningful
            self._feedback = network.feedback_network and Axons(network.feedback_network)
            network = network.threshold_network
        if isinstance(network, ThresholdNetwork):
            whole_number("the number of cells", network.cells, least=1)
            self._axons = Axons(network)
            self.cells, self.inputs = network.names, network.input_names
            self.width = len(self._axons.onward) - network.inputs
            firing = network.initial.tolist()
        elif isinstance(network, RuleNetwork):
            self.cells, self.inputs = network.cells, tuple(network.inputs)
            self.width = len(self.cells)
            firing = [self.columns[cell] for cell in network.initial]
        else:
            raise SpecificationError(
                f"expected a Boolean network, not a {type(network).__name__}; see load_network"
            )
        self.network = network
        self.name = network.name
        self.initial = sum(1 << (self.width - 1 - cell) for cell in set(firing))

    @cached_property
    def columns(self) -> dict[str, int]:
        """The place of each cell among a state's bits."""
        return {cell: column for column, cell in enumerate(self.cells)}

    @property
    def delayed(self) -> bool:
        """Whether some spikes take more than one step to arrive."""
        return self.width > len(self.cells)

    def step(self, codes: Sequence[int], inputs: Bits) -> list[int]:
        """Return the successor of each state under each row of `inputs`, state by state."""
        states = self.bits(codes).repeat(len(inputs), axis=0)
        inputs = np.tile(inputs, (len(codes), 1))
        if isinstance(self.network, RuleNetwork):
            columns = np.hstack([states, inputs]).T.astype(np.uint8, order="C")
            values = dict(zip(self.cells + self.inputs, columns, strict=True))
            for column, expression in enumerate(self.network.expressions.values()):
                states[:, column] = expression.evaluate(values) & 1
            return self._codes(states)
        cells, count = len(self.cells), len(self.inputs)
        if self._feedback:
            inputs = self._feedback.step(np.hstack([inputs, states, inputs]))[:, :count]
        after = self._axons.step(np.hstack([states[:, :cells], inputs, states[:, cells:]]))
        return self._codes(np.hstack([after[:, :cells], after[:, cells + count :]]))

    def input_bits(self, firing: Collection[str]) -> Bits:
        """Return a row of inputs in which only the named ones fire."""
        names = [firing] if isinstance(firing, str) else firing
        chosen = {one_of("input", name, self.inputs) for name in names}
        return np.array([name in chosen for name in self.inputs], dtype=bool)

    def bits(self, codes: Sequence[int]) -> Bits:
        """Return a row of bits for each code."""
        size = -(-self.width // 8)
        data = np.frombuffer(b"".join([code.to_bytes(size) for code in codes]), np.uint8)
        return np.unpackbits(data.reshape(-1, size), axis=1)[:, -self.width :].view(bool)

    def state_name(self, code: int) -> str:
        """Return a state's bits or, for a large or delayed network, the places of its 1s."""
        if self.width <= _MOST_BITS_IN_A_NAME and not self.delayed:
            return f"{code:0{self.width}b}"
        return "{" + ",".join(map(str, np.flatnonzero(self.bits([code])).tolist())) + "}"

    def code(self, state: str | int) -> int:
        """Return the code of a state that is given as a code, as bits or by its name."""
        if not isinstance(state, str):
            return whole_number("a state", state, most=2**self.width - 1)
        if len(state) == self.width and set(state) <= {"0", "1"}:
            return int(state, 2)
        if state.startswith("{"):
            places = {int(each) for each in state.strip("{}").split(",") if each.isdecimal()}
            code = sum(1 << (self.width - 1 - each) for each in places if each < self.width)
            if self.state_name(code) == state:
                return code
        raise SpecificationError(
            f"{state!r} is not a state of {self.name}, which has {self.width:,} bits"
        )

    def _codes(self, states: Bits) -> list[int]:
        packed = np.packbits(states, axis=1)
        data, size = packed.tobytes(), packed.shape[1]
        spare = 8 * size - self.width
        return [int.from_bytes(data[at : at + size]) >> spare for at in range(0, len(data), size)]
