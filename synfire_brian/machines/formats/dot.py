"""Graphviz DOT, under the conventions of AALpy, LearnLib and hand-drawn automata."""

import re
from collections.abc import Sequence
from html import unescape

from ...errors import FormatError
from ..words import EMPTY_WORD
from .dot_graph import Arrow, Attributes, read_graph, unquoted
from .draft import Draft, Edge, Request, only_start, require_accepting

_BREAK = re.compile(r"<br\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
# AALpy ends the labels of Markov decision processes and stochastic transducers so.
_PROBABILITY = re.compile(r"(?:^|:)\s*[01]\.\d+$")


def read(text: str, request: Request) -> Draft:
    """Return the automaton that a DOT text draws. States are known by their node ids."""
    nodes, arrows = read_graph(text)
    markers = _start_markers(nodes, arrows)
    starts = [arrow.target for arrow in arrows if arrow.source in markers]
    states = {name: node for name, node in nodes.items() if name not in markers}
    arrows = [arrow for arrow in arrows if arrow.source not in markers]
    labels = [_lines(arrow) for arrow in arrows]
    if labels and not request.literal and all(_PROBABILITY.search(each[0]) for each in labels):
        raise FormatError(
            f"{arrows[0].where}: probabilistic models are not supported "
            f"(--literal takes {labels[0][0]!r} as it is)"
        )
    outputs = {name: _state_output(node) for name, node in states.items()}
    kind = request.kind or _guess_kind(arrows, outputs)
    if kind == "turing":
        raise FormatError("Turing machines in DOT are not supported")

    draft = Draft(kind, only_start(starts, request), list(states))
    if kind == "mealy":
        draft.edges = [edge for arrow in arrows for edge in _mealy_edges(arrow, request)]
    else:
        draft.edges = _plain_edges(arrows, labels, request)
    if kind == "moore":
        draft.fields["outputs"] = {
            name: _label(states[name]) if output is None else output
            for name, output in outputs.items()
        }
    if kind == "dfa":
        draft.accepting = [name for name, node in states.items() if _is_double(node)]
    require_accepting(draft, request, "give them shape=doublecircle")
    return draft


def _start_markers(nodes: dict[str, Attributes], arrows: Sequence[Arrow]) -> set[str]:
    """Return the nodes that are no states: those that only hold the tail of a start arrow."""
    busy = {arrow.target for arrow in arrows}
    labelled = {arrow.source for arrow in arrows if _label(arrow.attributes)}
    sources = {arrow.source for arrow in arrows}

    def is_hidden(node: Attributes) -> bool:
        shape, style = unquoted(node.get("shape", "")), node.get("style", "")
        empty = "label" in node and not _label(node)
        return empty or shape in ("none", "point", "plain", "plaintext") or "invis" in style

    return {
        name
        for name, node in nodes.items()
        if name.startswith("__start")
        or (name in sources and name not in busy and name not in labelled and is_hidden(node))
        or (name in sources and name not in busy and not name.strip())
    }


def _is_double(node: Attributes) -> bool:
    shape = unquoted(node.get("shape", "")).lower()
    return shape.startswith("double") or unquoted(node.get("peripheries", "")) == "2"


def _label(attributes: Attributes) -> str:
    """Return a label as plain text, with a line end for each break."""
    label = attributes.get("label", "")
    if label.startswith("<"):
        return _plain(_BREAK.sub("\n", label[1:-1]))
    escapes = {"n": "\n", "l": "\n", "r": "\n", "\\": "\\"}
    return re.sub(r"\\(.)", lambda m: escapes.get(m[1], m[0]), unquoted(label)).strip()


def _plain(html: str) -> str:
    return unescape(_TAG.sub("", html)).strip()


def _lines(arrow: Arrow) -> list[str]:
    lines = [line.strip() for line in _label(arrow.attributes).split("\n") if line.strip()]
    if not lines:
        raise FormatError(
            f"{arrow.where} has no label; write ε for a move on the empty word, "
            "or give a start marker shape=point"
        )
    return lines


def _html_form(arrow: Arrow) -> tuple[str, str] | None:
    """Return the inputs and the output of a label like ``<in1 | in2<br/>output>``."""
    label = arrow.attributes.get("label", "")
    parts = [_plain(part) for part in _BREAK.split(label[1:-1])] if label[:1] == "<" else []
    return (parts[0], parts[1]) if len(parts) == 2 and "/" not in parts[0] else None


def _state_output(node: Attributes) -> str | None:
    """Return the output in a node's label like ``s0|1``, ``{ A | init }`` or ``0 / a``."""
    label = _label(node)
    if "|" in label:
        return label.removeprefix("{").removesuffix("}").partition("|")[2].strip()
    return label.partition("/")[2].strip() if "/" in label else None


def _guess_kind(arrows: Sequence[Arrow], outputs: dict[str, str | None]) -> str:
    if any(output is not None for output in outputs.values()):
        return "moore"
    # A lone slash is a symbol, not a transducer's label.
    labels = (_label(arrow.attributes).strip("/") for arrow in arrows)
    return (
        "mealy" if any("/" in label for label in labels) or any(map(_html_form, arrows)) else "dfa"
    )


def _mealy_edges(arrow: Arrow, request: Request) -> list[Edge]:
    if form := _html_form(arrow):
        pairs = [[symbol, form[1]] for symbol in form[0].split("|")]
    else:
        pairs = [line.split("/", 1) for line in _lines(arrow)]
    if not all(len(pair) == 2 and pair[0].strip() for pair in pairs):
        raise FormatError(
            f"{arrow.where}: the label {_label(arrow.attributes)!r} must be input/output; "
            "--kind says if this is not a Mealy machine"
        )
    if any(re.fullmatch(r" *\S *, *[LRS] *", output) for _, output in pairs) and not request.kind:
        raise FormatError(f"{arrow.where}: Turing machines in DOT are not supported; see --kind")
    return [
        Edge(
            arrow.where, arrow.source, (symbol.strip(),), arrow.target, request.output(out.strip())
        )
        for symbol, out in pairs
    ]


def _plain_edges(arrows: Sequence[Arrow], labels: list[list[str]], request: Request) -> list[Edge]:
    whole = {line for lines in labels for line in lines}
    edges, lists = [], []
    for arrow, lines in zip(arrows, labels, strict=True):
        for line in lines:
            symbols = [piece.strip() for piece in line.split(",")]
            # Symbols such as ACK(V,V,1) have commas of their own.
            if request.literal or not all(len(s) == 1 or s in whole for s in symbols):
                symbols = [line]
            if len(symbols) > 1:
                lists.append(f"{arrow.where}: reading {line!r} and its like as a choice")
            for symbol in symbols:
                empty = symbol in EMPTY_WORD and not request.literal
                edges.append(
                    Edge(arrow.where, arrow.source, () if empty else (symbol,), arrow.target)
                )
    if lists:
        request.note(f"{lists[0]} (--literal keeps it whole)")
    return edges
