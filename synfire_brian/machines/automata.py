"""Finite automata: acceptors, and the transducers of Mealy and Moore."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from frozendict import frozendict

from ..errors import SpecificationError
from .specification import Specification, items, token, tokens
from .trace import Configuration, Trace, Verdict
from .words import Word


class Move(NamedTuple):
    """One transition of any finite automaton, with the symbol that it gives out, if any."""

    state: str
    symbol: str
    target: str
    output: str | None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Automaton(Specification):
    """What the three kinds of finite automaton share. The alphabet gains what the table reads."""

    name: str = "automaton"

    @property
    def initial_output(self) -> str | None:
        """The symbol given out before any input."""
        return None

    def move(self, state: str, symbol: str) -> Move | None:
        """Return the transition from `state` on `symbol`, if there is one."""
        entry = self.transitions.get(state, {}).get(symbol)
        return None if entry is None else Move(state, symbol, *self._target_and_output(entry))

    def moves(self) -> Iterator[Move]:
        """Yield every transition."""
        for state, row in self.transitions.items():
            for symbol, entry in row.items():
                yield Move(state, symbol, *self._target_and_output(entry))

    def verdict(self, state: str | None) -> Verdict:
        """Return the verdict on a run that ends in `state`, or that got stuck (None)."""
        return "halt"

    def run(self, word: Word) -> Trace:
        """Interpret the machine on `word`."""
        configurations = [Configuration(self.initial, self.initial_output)]
        for symbol in self.parse(word):
            move = self.move(configurations[-1].state, symbol)
            if move is None:
                return Trace(tuple(configurations), self.verdict(None), stuck=True)
            configurations.append(Configuration(move.target, move.output))
        return Trace(tuple(configurations), self.verdict(configurations[-1].state))

    def _complete(self) -> None:
        read = [symbol for row in self.transitions.values() for symbol in row]
        self._set(alphabet=tuple(dict.fromkeys([*self.alphabet, *read])))

    def _target_and_output(self, entry: Any) -> tuple[str, str | None]:
        return entry, None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DFA(Automaton):
    """A deterministic finite acceptor. An entry of the table is the next state."""

    accepting: Collection[str] = frozenset()

    def verdict(self, state: str | None) -> Verdict:
        return "accept" if state in self.accepting else "reject"

    def _complete(self) -> None:
        super()._complete()
        self._set(accepting=frozenset(tokens("accepting", self.accepting)))

    def _marked(self) -> Iterable[str]:
        return sorted(self.accepting)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MealyMachine(Automaton):
    """A transducer whose entries are ``(next state, output)``. An empty output gives nothing."""

    _ENTRY = "next state, output"

    def _checked_entry(self, entry: object) -> tuple[str, str]:
        if not isinstance(entry, tuple | list) or len(entry) != 2:
            raise SpecificationError(f"the entry is {entry!r}, but must be (next state, output)")
        return token("the next state", entry[0]), _output("the output", entry[1])

    def _target_and_output(self, entry: tuple[str, str]) -> tuple[str, str | None]:
        return entry[0], entry[1] or None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MooreMachine(Automaton):
    """A transducer with an output for each state, so that n inputs give n + 1 outputs."""

    outputs: Mapping[str, str]

    @property
    def initial_output(self) -> str | None:
        return self.outputs[self.initial] or None

    def _complete(self) -> None:
        super()._complete()
        outputs = frozendict(
            (token("a state", state), _output(f"the output of state {state!r}", output))
            for state, output in items("outputs", self.outputs)
        )
        self._set(outputs=outputs)
        for state in self.states:
            if state not in outputs:
                raise SpecificationError(f'state {state!r} has no output; "" stands for none')

    def _marked(self) -> Iterable[str]:
        return self.outputs

    def _target_and_output(self, entry: str) -> tuple[str, str | None]:
        return entry, self.outputs[entry] or None


def _output(what: str, value: object) -> str:
    return "" if value is None else token(what, value, may_be_empty=True)
