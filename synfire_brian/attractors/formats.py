"""Reading Boolean networks from TOML and from BoolNet's ``.bnet`` files."""

import re
from dataclasses import fields
from pathlib import Path

from ..catalog import locate
from ..checks import check_version, keywords
from ..errors import FormatError, note
from ..files import PathLike, naming, read_text, read_toml
from .expressions import NAME, parse_expression
from .networks import NetworkModel, RuleNetwork
from .vote import MajorityVote

VERSION = 1

_HEADER = re.compile(r"targets[\s,;|]+(factors|functions)([\s,;|]+probabilities)?", re.IGNORECASE)
_RULE = re.compile(rf"({NAME}) *[,;\t]\s*(.*?)(?:\s*[,;]\s*([\d.]+))?")


def load_network(source: PathLike) -> NetworkModel | RuleNetwork:
    """Return the network in a ``.toml`` or ``.bnet`` file, or a bundled one by name.

    ``.bn`` and ``.txt`` files are read as ``.bnet``.
    """
    path = locate("network", source)
    suffix = path.suffix.lower()
    if suffix not in (".toml", ".bnet", ".bn", ".txt"):
        raise FormatError(f"{path}: a network's file name must end in .toml or .bnet")
    return _read_model(path) if suffix == ".toml" else _read_bnet(path)


def _read_model(path: Path) -> NetworkModel:
    tables = read_toml(path)
    with naming(path):
        check_version(tables, VERSION)
        values = keywords(tables, [*_fields_of(NetworkModel), "version"])
        values.pop("version", None)
        for key in ("cells", "weights"):
            if key not in values:
                raise FormatError(f"the key {key!r} is missing")
        if not isinstance(values.get("initial", []), list):
            raise FormatError("initial must be a list of the cells that fire at the start")
        if isinstance(values.get("meaningful"), dict):
            vote = keywords(values["meaningful"], _fields_of(MajorityVote))
            values["meaningful"] = MajorityVote(**vote)
        return NetworkModel(**{"name": path.stem.replace("_", "-"), **values})


def _fields_of(kind: type) -> list[str]:
    return [field.name for field in fields(kind) if field.init]


def _read_bnet(path: Path) -> RuleNetwork:
    # Spreadsheets add quotes and empty columns.
    lines = [line.partition("#")[0].replace('"', "") for line in read_text(path).split("\n")]
    lines = [line.strip(",; \t\xa0") for line in lines]
    header = next((row for row, line in enumerate(lines) if _HEADER.fullmatch(line)), -1)
    if header > 0 and any(lines[:header]):
        note(f"{path}: the text above the header, which is on line {header + 1}, is skipped")
    rules: dict[str, str] = {}
    for number, line in enumerate(lines[header + 1 :], start=header + 2):
        if line:
            with naming(f"{path}, line {number}"):
                target, rule = _split_rule(line)
                if target in rules:
                    raise FormatError(f"{target!r} has a second rule")
                rules[target] = rule
    if not rules:
        raise FormatError(f"{path} has no rules")
    network = RuleNetwork(rules=rules, name=path.stem)
    if held := network.cells[len(rules) :]:
        note(f"{path}: with no rule, these are inputs that hold their value: {', '.join(held)}")
    return network


def _split_rule(line: str) -> tuple[str, str]:
    match = _RULE.fullmatch(line)
    if match is None:
        raise FormatError(f"expected 'target, expression', but found {line[:40]!r}")
    target, rule, probability = match.groups()
    if probability and not re.fullmatch(r"1(\.0*)?", probability):
        raise FormatError(f"probabilities are not supported, and this rule has {probability}")
    if parse_expression(target).names != [target]:
        raise FormatError(f"{target!r} is a constant, so it cannot have a rule")
    parse_expression(rule)
    return target, rule
