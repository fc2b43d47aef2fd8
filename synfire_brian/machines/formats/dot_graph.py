"""The nodes and edges of a DOT text, with defaults and subgraphs resolved as Graphviz does."""

import re
from collections.abc import Mapping
from itertools import accumulate, product
from typing import Any, NamedTuple

from pydot.dot_parser import graphparser
from pyparsing import ParseBaseException

from ...errors import FormatError, LimitError
from .draft import check_size

# The parser's time doubles with each level.
MOST_DEPTH = 5
MOST_CHARACTERS = 5_000_000
_STRING_COMMENT_OR_BRACE = re.compile(
    r'"(?:[^"\\]|\\.)*+"?|/\*.*?(?:\*/|\Z)|(?://|#)[^\n]*|[{}]', re.DOTALL
)

Attributes = dict[str, str]


class Arrow(NamedTuple):
    """An edge. Attributes keep their quotes, which tell plain text from HTML."""

    source: str
    target: str
    attributes: Attributes

    @property
    def where(self) -> str:
        """How messages name the edge."""
        return f"edge {self.source} -> {self.target}"


def unquoted(text: str) -> str:
    """Return the string that a DOT id stands for."""
    return text[1:-1].replace('\\"', '"') if text.startswith('"') else text


def read_graph(text: str) -> tuple[dict[str, Attributes], list[Arrow]]:
    """Return the attributes of each node, and the edges, in the order of the text."""
    nodes: dict[str, Attributes] = {}
    arrows: list[Arrow] = []

    def visit(graph: Mapping[str, Any], inherited: dict[str, Attributes]) -> list[str]:
        defaults = {key: dict(value) for key, value in inherited.items()}
        members: list[str] = []

        def mention(end: str | Mapping[str, Any]) -> list[str]:
            if isinstance(end, str):
                names = [_without_port(end)]
                nodes.setdefault(names[0], dict(defaults["node"]))
            else:
                names = list(dict.fromkeys(visit(end, defaults)))
            members.extend(names)
            return names

        for statement in _statements(graph):
            if statement["type"] == "edge":
                sources, targets = map(mention, statement["points"])
                check_size(len(arrows) + len(sources) * len(targets))
                attributes = defaults["edge"] | _attributes(statement)
                arrows.extend(Arrow(*ends, attributes) for ends in product(sources, targets))
            elif statement["type"] != "node":
                mention(statement)
            elif statement["name"].lower() in defaults:
                defaults[statement["name"].lower()] |= _attributes(statement)
            else:
                nodes[mention(statement["name"])[0]] |= _attributes(statement)
        return members

    visit(_parse(text), {"graph": {}, "node": {}, "edge": {}})
    return nodes, arrows


def _parse(text: str) -> Mapping[str, Any]:
    if len(text) > MOST_CHARACTERS:
        raise LimitError(f"the graph is past the limit of {MOST_CHARACTERS:,} characters")
    steps = ({"{": 1, "}": -1}.get(each, 0) for each in _STRING_COMMENT_OR_BRACE.findall(text))
    if max(accumulate(steps), default=0) > MOST_DEPTH:
        raise LimitError(f"braces are nested past the limit of {MOST_DEPTH} levels")
    try:
        # pydot's own entry point prints its errors, and ignores what follows the last good graph.
        graphs = graphparser.parse_string(text, parse_all=True)
    except ParseBaseException as error:
        place = f"line {error.lineno}, column {error.column}"
        raise FormatError(f"{place}: not valid DOT at {error.line.strip()[:60]!r}") from None
    except (TypeError, RecursionError) as error:
        raise FormatError(f"pydot cannot read this graph: {error}") from None
    if len(graphs) > 1:
        raise FormatError(f"there are {len(graphs)} graphs, but one machine is needed")
    if graphs[0].get_type() != "digraph":
        raise FormatError("the graph is undirected, but a machine needs a digraph")
    return graphs[0].obj_dict


def _statements(graph: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    groups = (group for part in ("nodes", "edges", "subgraphs") for group in graph[part].values())
    return sorted((each for group in groups for each in group), key=lambda each: each["sequence"])


def _without_port(identifier: str) -> str:
    quoted = re.match(r'"(?:[^"\\]|\\.)*"', identifier, re.DOTALL)
    return unquoted(quoted[0]) if quoted else identifier.partition(":")[0]


def _attributes(statement: Mapping[str, Any]) -> Attributes:
    for key, value in statement["attributes"].items():
        if value is None:
            name = statement.get("name") or " -> ".join(map(str, statement["points"]))
            raise FormatError(
                f"{name[:60]}: the attribute {key!r} has no value; are quotes missing?"
            )
    return {unquoted(key).lower(): value for key, value in statement["attributes"].items()}
