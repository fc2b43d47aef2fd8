"""``synfire attractors``."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import SpecificationError, note
from .options import check_distinct

if TYPE_CHECKING:
    from ..attractors import Attractor, Degree, StateGraph

_MOST_LISTED = 20
_MOST_STEPS_SHOWN = 80
_LABELS = {True: "meaningful", False: "spurious"}


def attractors(
    network: Annotated[
        str, typer.Argument(help="A .toml or .bnet file, or the bundled basal-ganglia.")
    ],
    stream: Annotated[
        str | None,
        typer.Option(metavar="WORD", help="Show where endless repeats of this input lead."),
    ] = None,
    prefix: Annotated[
        str, typer.Option(metavar="WORD", help="Input that comes once, before --stream.")
    ] = "",
    budget: Annotated[
        int | None,
        typer.Option(min=1, help="Steps for each search of cycles.", show_default="2,000,000"),
    ] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the state graph.")] = None,
    chain: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the cycles that prove the degree.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Find the attractors of a Boolean network, with their basins or their Wagner degree."""
    from ..attractors import StateGraph, load_network, stream_attractor, wagner_degree
    from ..attractors.cycles import DEFAULT_BUDGET

    budget = budget or DEFAULT_BUDGET
    model = load_network(network)
    graph = StateGraph(model)
    has_degree = bool(model.inputs) and graph.dynamics.meaningful is not None
    if chain and not has_degree:
        raise SpecificationError("--chain needs a network with inputs and a `meaningful` entry")
    if prefix and stream is None:
        raise SpecificationError("--prefix needs --stream")
    if stream is not None and not model.inputs:
        raise SpecificationError(f"--stream needs inputs, and {model.name} has none")
    if plot or chain:
        from ..plotting.attractors import plot_cycle_chain, plot_state_graph
        from ..plotting.style import check_figure_path, save_figure

        for path in filter(None, (plot, chain)):
            check_figure_path(path)
        check_distinct(plot, chain)

    report: dict[str, Any] = {"network": model.name, "update": "synchronous"}
    report |= {"cells": list(model.cells), "inputs": list(model.inputs)}
    response = degree = None
    if stream is not None:
        response = stream_attractor(graph, stream, prefix=prefix, budget=budget)
    if model.inputs:
        degree = wagner_degree(graph, budget=budget) if has_degree else None
        report |= _driven_report(graph, degree, response, budget)
    else:
        report |= _basins_report(graph, None if as_json else _MOST_LISTED)
    print(json.dumps(report) if as_json else "\n".join(_lines(report)))

    if chain and degree:
        save_figure(plot_cycle_chain(degree), chain)
    if plot:
        drawn = graph if model.inputs else StateGraph(model, every_state=True)
        save_figure(plot_state_graph(drawn, highlight=response), plot)


def _basins_report(graph: StateGraph, most: int | None) -> dict[str, Any]:
    from ..attractors import find_attractors

    found = find_attractors(graph)
    return {
        "states": 2**graph.dynamics.width,
        "attractor_count": len(found),
        "attractors": [{**_described(each), "basin": each.basin} for each in found[:most]],
    }


def _driven_report(
    graph: StateGraph, degree: Degree | None, response: Attractor | None, budget: int
) -> dict[str, Any]:
    from ..attractors import constitutive_cycles, find_attractors

    searches = {
        "constitutive_cycles": constitutive_cycles(graph, budget=budget),
        "attractor_count": find_attractors(graph, budget=budget),
    }
    report: dict[str, Any] = {
        "reachable_states": graph.size,
        **{key: len(found) for key, found in searches.items()},
        "lower_bounds": [key for key, found in searches.items() if found.lower_bound],
        "degree": None,
    }
    if response:
        rows = ["".join(map(str, row)) for row in response.pattern.T.astype(int)]
        pattern = dict(zip(response.cells, rows, strict=True))
        report["stream"] = {**_described(response), "pattern": pattern}
    if degree is None:
        note(f"{graph.dynamics.name} has no `meaningful` entry, so it has no degree")
        return report
    if degree.lower_bound:
        report["lower_bounds"].append("degree")
    chains = [
        [{"states": sorted(states), "meaningful": accepting} for states, accepting in chain]
        for chain in degree.chains
    ]
    described = {"terms": degree.terms, "sign": degree.sign, "text": str(degree), "chains": chains}
    return report | {"degree": described}


def _described(attractor: Attractor) -> dict[str, Any]:
    from ..attractors.results import IncompleteCyclesError

    try:
        meaningful = attractor.meaningful
    except IncompleteCyclesError:
        meaningful = None
    return {"length": attractor.length, "states": attractor.states, "meaningful": meaningful}


def _lines(report: dict[str, Any]) -> list[str]:
    lines = [f"{report['network']}, with synchronous update"]
    lines.append("cells, in the order of a state's bits: " + " ".join(report["cells"]))
    if report["inputs"]:
        return lines + _driven_lines(report)
    lines.append(f"attractors among {report['states']:,} states: {report['attractor_count']:,}")
    for each in report["attractors"]:
        kind = "fixed point" if each["length"] == 1 else f"cycle of {each['length']:,} states"
        share = 100 * each["basin"] / report["states"]
        lines += ["", f"{kind}, basin {each['basin']:,} ({share:.3g}%){_label(each)}"]
        lines += [f"  {state}" for state in _shortened(each["states"])]
    if hidden := report["attractor_count"] - len(report["attractors"]):
        lines += ["", f"and {hidden:,} more; --json lists them all"]
    return lines


def _driven_lines(report: dict[str, Any]) -> list[str]:
    lines = ["inputs, in the order of a letter's bits: " + " ".join(report["inputs"])]
    for title, key in [
        ("reachable states", "reachable_states"),
        ("constitutive cycles", "constitutive_cycles"),
        ("attractors", "attractor_count"),
    ]:
        lines.append(f"{title}: {'at least ' * (key in report['lower_bounds'])}{report[key]:,}")
    if degree := report["degree"]:
        lines.append(f"Wagner degree: {degree['text']}")
        for chain in degree["chains"][:_MOST_LISTED]:
            lines += ["", "a chain of nested attractors, and the states that each adds:"]
            inner: set[str] = set()
            for link in chain:
                added = _shortened(sorted(set(link["states"]) - inner))
                lines.append(f"  {_LABELS[link['meaningful']]:10}  {' '.join(added)}")
                inner = set(link["states"])
    if response := report.get("stream"):
        lines += ["", f"the stream ends in a period of {response['length']:,}{_label(response)}:"]
        width = max(map(len, report["cells"]))
        for cell, spikes in response["pattern"].items():
            shown = spikes[:_MOST_STEPS_SHOWN].replace("0", ".").replace("1", "|")
            lines.append(f"  {cell:{width}}  {shown}{' (cut)' * (len(spikes) > len(shown))}")
    return lines


def _label(attractor: dict[str, Any]) -> str:
    return "" if attractor["meaningful"] is None else f", {_LABELS[attractor['meaningful']]}"


def _shortened(states: list[str]) -> list[str]:
    hidden = len(states) - _MOST_LISTED
    return [*states[:_MOST_LISTED], f"and {hidden:,} more"] if hidden > 0 else states
