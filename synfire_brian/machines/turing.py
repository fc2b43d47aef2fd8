"""Turing machines with any number of two-way tapes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from .trace import Configuration, Trace, Verdict, Write
from .words import Word, parse_word

SHIFTS = {"L": -1, "S": 0, "R": 1}
DEFAULT_MAX_STEPS = 100_000


class Rule(NamedTuple):
    """In `state`, reading `read` (a symbol for each tape): write, move and go to `target`."""

    state: str
    read: tuple[str, ...]
    target: str
    write: tuple[str, ...]
    move: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class TuringMachine:
    """A deterministic Turing machine. It stops in a halting state, or where no rule applies.

    Parameters
    ----------
    transitions
        ``transitions[state][read] = (next state, write, move)``. With several tapes, `read`,
        `write` and `move` are tuples. A move is ``L``, ``R`` or ``S`` (stay).
    accepting, rejecting, halting
        States that end the run with the verdict ``accept``, ``reject`` or ``halt``.
    alphabet
        The symbols that words are made of.
    sample
        The word to run when none is given.
    """

    transitions: Mapping[str, Mapping[Any, Any]]
    initial: str
    blank: str = "_"
    tapes: int = 1
    accepting: Collection[str] = frozenset()
    rejecting: Collection[str] = frozenset()
    halting: Collection[str] = frozenset()
    alphabet: Sequence[str] = ()
    name: str = field(default="Turing machine", compare=False)
    description: str = field(default="", compare=False)
    sample: Sequence[str] | None = None

    def __post_init__(self) -> None:
        def each_tape(value: Any) -> tuple[str, ...]:
            return (value,) if isinstance(value, str) else tuple(value)

        table = {
            state: {
                each_tape(read): (target, each_tape(write), each_tape(move))
                for read, (target, write, move) in row.items()
            }
            for state, row in self.transitions.items()
        }
        object.__setattr__(self, "transitions", table)

    @cached_property
    def states(self) -> tuple[str, ...]:
        """Every state, the initial one first."""
        targets = [rule.target for rule in self.rules()]
        return tuple(dict.fromkeys([self.initial, *self.transitions, *targets]))

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        """Every symbol that a tape can hold, the blank first."""
        used = [symbol for rule in self.rules() for symbol in rule.read + rule.write]
        return tuple(dict.fromkeys([self.blank, *self.alphabet, *used]))

    def halts_in(self, state: str) -> bool:
        """Return whether entering `state` ends the run."""
        return state in self.accepting or state in self.rejecting or state in self.halting

    def rule(self, state: str, read: tuple[str, ...]) -> Rule | None:
        """Return the rule for `state` and the symbols under the heads, if there is one."""
        entry = self.transitions.get(state, {}).get(read)
        return None if entry is None else Rule(state, read, *entry)

    def rules(self) -> Iterator[Rule]:
        """Yield every rule."""
        for state, row in self.transitions.items():
            for read, entry in row.items():
                yield Rule(state, read, *entry)

    def verdict(self, state: str | None) -> Verdict:
        """Return the verdict on a run that halts in `state`, or that got stuck (None)."""
        if state is None:
            return "reject" if self.accepting or self.rejecting else "halt"
        if state in self.accepting:
            return "accept"
        return "reject" if state in self.rejecting else "halt"

    def parse(self, word: Word) -> tuple[str, ...]:
        """Return the symbols of a word for the first tape, checked against the machine's."""
        return parse_word(word, self.symbols)

    def initial_tapes(self, word: Word) -> tuple[tuple[str, ...], ...]:
        """Return what each tape holds at the start, from the head rightwards."""
        return (self.parse(word), *[()] * (self.tapes - 1))

    def run(self, word: Word = "", *, max_steps: int = DEFAULT_MAX_STEPS) -> Trace:
        """Interpret the machine on `word`, for at most `max_steps` transitions."""
        tapes = [dict(enumerate(symbols)) for symbols in self.initial_tapes(word)]
        loaded = tuple(
            Write(index, position, symbol)
            for index, tape in enumerate(tapes)
            for position, symbol in tape.items()
            if symbol != self.blank
        )
        state, heads = self.initial, (0,) * self.tapes
        configurations = [Configuration(state, None, heads, loaded)]

        def ended(verdict: Verdict, stuck: bool = False) -> Trace:
            return Trace(tuple(configurations), verdict, stuck=stuck, blank=self.blank)

        while not self.halts_in(state):
            read = tuple(
                tape.get(head, self.blank) for tape, head in zip(tapes, heads, strict=True)
            )
            rule = self.rule(state, read)
            if rule is None:
                return ended(self.verdict(None), stuck=True)
            if len(configurations) > max_steps:
                return ended("step_limit")
            writes = tuple(
                Write(index, heads[index], symbol)
                for index, symbol in enumerate(rule.write)
                if symbol != read[index]
            )
            for index, position, symbol in writes:
                tapes[index][position] = symbol
            state = rule.target
            heads = tuple(head + SHIFTS[move] for head, move in zip(heads, rule.move, strict=True))
            configurations.append(Configuration(state, None, heads, writes))
        return ended(self.verdict(state))
