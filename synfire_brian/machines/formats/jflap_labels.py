"""What the labels on JFLAP's edges mean, to JFLAP and to the people who type them."""

import re
from collections.abc import Sequence

from ...errors import FormatError
from ..words import EMPTY_WORD
from .draft import AnyBut, Pattern, Request, check_size

BLANK = "□"
_RANGE = re.compile(r"\[(.)-(.)\]")
_OPERATORS = frozenset("+*|()[]/; ")


def read_labels(labels: Sequence[tuple[str, str]], request: Request) -> list[list[tuple[str, ...]]]:
    """Return, for each (place, label) of a finite automaton, the runs of symbols that it reads."""
    own = {label for _, label in labels if len(label) == 1}
    pieces = (piece for _, label in labels if "," in label for piece in label.split(","))
    commas_separate = all(piece.strip() for piece in pieces)
    notes: dict[str, str] = {}

    def meant(where: str, label: str) -> list[str]:
        choices = [label]
        if "," in label and commas_separate:
            notes.setdefault("list", f"{where}: reading {label!r} and its like as a choice")
            choices = [piece.strip() for piece in label.split(",")]
        elif " " not in own and label != label.strip():
            notes.setdefault("space", f"{where}: ignoring the spaces around {label!r}")
            choices = [label.strip()]
        for choice in choices:
            if choice in EMPTY_WORD:
                notes.setdefault("empty", f"{where}: reading {choice!r} as the empty word")
            elif _looks_like_expression(choice, own):
                raise FormatError(
                    f"{where}: the label {label!r} looks like a regular expression, which is not "
                    "supported on an edge; --literal reads it letter by letter, as JFLAP does"
                )
        return ["" if choice in EMPTY_WORD else choice for choice in choices]

    runs: dict[str, list[tuple[str, ...]]] = {}
    total = 0
    for where, label in labels:
        if label not in runs:
            choices = [label] if request.literal else meant(where, label)
            runs[label] = [run for choice in choices for run in _runs(where, choice)]
        check_size(total := total + len(runs[label]))
    for message in notes.values():
        request.note(f"{message} (--literal follows JFLAP)")
    return [runs[label] for _, label in labels]


def _looks_like_expression(label: str, own_symbols: set[str]) -> bool:
    if len(label) < 2 or _RANGE.fullmatch(label):
        return False
    bare_range = "-" not in own_symbols and re.fullmatch(r"\w-\w", label)
    return bool(bare_range or _OPERATORS.intersection(label) - own_symbols)


def _runs(where: str, label: str) -> list[tuple[str, ...]]:
    bounds = _RANGE.fullmatch(label)
    if not bounds:
        return [tuple(label)]
    first, last = map(ord, bounds.groups())
    if not 0 <= last - first < 1000:
        raise FormatError(f"{where}: the range {label!r} must rise, over at most 1,000 symbols")
    return [(chr(code),) for code in range(first, last + 1)]


def turing_pattern(
    where: str,
    state: str,
    target: str,
    reads: Sequence[str],
    writes: Sequence[str],
    moves: Sequence[str],
    blank: str,
) -> Pattern:
    """Return the rule on an edge of a Turing machine, from its text for each tape."""

    def symbol(text: str) -> str:
        if "}" in text[1:]:
            raise FormatError(f"{where}: variables, as in {text!r}, are not supported")
        if len(text) > 1:
            raise FormatError(f"{where}: {text!r} must be one character; use an edge for each")
        return blank if text in ("", BLANK) else text

    def matching(text: str) -> str | AnyBut:
        if text.startswith("!") and len(reads) == 1:
            return AnyBut(symbol(text[1:]))
        return AnyBut() if text == "~" else symbol(text)

    read = tuple(map(matching, reads))
    write = tuple(None if text == "~" else symbol(text) for text in writes)
    negated = isinstance(read[0], AnyBut) and read[0].symbol is not None
    return Pattern(where, state, read, target, write, tuple(map(str.strip, moves)), int(negated))
