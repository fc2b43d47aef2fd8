"""Finite automata: acceptors, and the transducers of Mealy and Moore."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from .trace import Configuration, Trace, Verdict
from .words import Word, parse_word


class Move(NamedTuple):
    """One transition of any finite automaton, with the symbol that it gives out, if any."""

    state: str
    symbol: str
    target: str
    output: str | None


@dataclass(frozen=True, kw_only=True)
class Automaton:
    """What the three kinds of finite automaton share. The table may be partial.

    Parameters
    ----------
    transitions
        ``transitions[state][symbol]``; each kind says what an entry is.
    alphabet
        Input symbols. Those that the table reads are added.
    sample
        The word to run when none is given.
    """

    transitions: Mapping[str, Mapping[str, Any]]
    initial: str
    alphabet: Sequence[str] = ()
    name: str = field(default="automaton", compare=False)
    description: str = field(default="", compare=False)
    sample: Sequence[str] | None = None

    def __post_init__(self) -> None:
        read = [symbol for row in self.transitions.values() for symbol in row]
        object.__setattr__(self, "alphabet", tuple(dict.fromkeys([*self.alphabet, *read])))

    @cached_property
    def states(self) -> tuple[str, ...]:
        """Every state, the initial one first."""
        targets = [move.target for move in self.moves()]
        return tuple(dict.fromkeys([self.initial, *self.transitions, *targets]))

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

    def parse(self, word: Word) -> tuple[str, ...]:
        """Return the symbols of `word`, checked against the alphabet."""
        return parse_word(word, self.alphabet)

    def run(self, word: Word) -> Trace:
        """Interpret the machine on `word`."""
        configurations = [Configuration(self.initial, self.initial_output)]
        for symbol in self.parse(word):
            move = self.move(configurations[-1].state, symbol)
            if move is None:
                return Trace(tuple(configurations), self.verdict(None), stuck=True)
            configurations.append(Configuration(move.target, move.output))
        return Trace(tuple(configurations), self.verdict(configurations[-1].state))

    def _target_and_output(self, entry: Any) -> tuple[str, str | None]:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class DFA(Automaton):
    """A deterministic finite acceptor. An entry of the table is the next state."""

    accepting: Collection[str] = frozenset()

    def verdict(self, state: str | None) -> Verdict:
        return "accept" if state in self.accepting else "reject"

    def _target_and_output(self, entry: str) -> tuple[str, None]:
        return entry, None


@dataclass(frozen=True, kw_only=True)
class MealyMachine(Automaton):
    """A transducer whose entries are ``(next state, output)``. An empty output gives nothing."""

    def _target_and_output(self, entry: tuple[str, str]) -> tuple[str, str | None]:
        return entry[0], entry[1] or None


@dataclass(frozen=True, kw_only=True)
class MooreMachine(Automaton):
    """A transducer with an output for each state, so that n inputs give n + 1 outputs."""

    outputs: Mapping[str, str]

    @property
    def initial_output(self) -> str | None:
        return self.outputs[self.initial] or None

    def _target_and_output(self, entry: str) -> tuple[str, str | None]:
        return entry, self.outputs[entry] or None
