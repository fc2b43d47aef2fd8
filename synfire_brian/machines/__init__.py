"""Automata and Turing machines: frozen specifications, each with a plain interpreter."""

from .automata import DFA, Automaton, MealyMachine, MooreMachine, Move
from .trace import Configuration, Trace, Verdict, Write
from .turing import Rule, TuringMachine
from .words import Word, format_word

Machine = Automaton | TuringMachine

__all__ = [
    "DFA",
    "Automaton",
    "Configuration",
    "Machine",
    "MealyMachine",
    "MooreMachine",
    "Move",
    "Rule",
    "Trace",
    "TuringMachine",
    "Verdict",
    "Word",
    "Write",
    "format_word",
]
