"""Closed formulas for the density of links and the rate of errors.

`count` is the number of messages stored. The error formulas take links to be independent, which
they are not quite, so they run low for cliques at small error rates.
"""

import numpy as np

from ..checks import whole_number


def willshaw_density(count: int, *, nodes: int = 2048, order: int = 8) -> float:
    """Return d = 1 − (1 − k(k − 1) / (n(n − 1)))^M, for n nodes and messages of k."""
    nodes = whole_number("nodes", nodes, least=2)
    return clique_density(count, clusters=nodes, fanals=1, order=order)


def willshaw_error(count: int, *, erased: int, nodes: int = 2048, order: int = 8) -> float:
    """Return 1 − (1 − d^(k − e))^(n − k), the error after one iteration with e nodes erased."""
    density = willshaw_density(count, nodes=nodes, order=order)
    known = order - whole_number("erased", erased, most=order)
    return _at_least_once(density**known, nodes - order)


def clique_density(
    count: int, *, clusters: int = 8, fanals: int = 256, order: int | None = None
) -> float:
    """Return d = 1 − (1 − c(c − 1) / (χ(χ − 1) l²))^M, for χ clusters of l fanals.

    A message uses c = `order` clusters: by default all of them, and a few in a macrocolumn.
    """
    clusters = whole_number("clusters", clusters, least=2)
    order = clusters if order is None else whole_number("order", order, least=2, most=clusters)
    possible = clusters * (clusters - 1) * whole_number("fanals", fanals, least=1) ** 2
    return _at_least_once(order * (order - 1) / possible, whole_number("count", count))


def clique_error(
    count: int, *, erased: int, clusters: int = 8, fanals: int = 256, order: int | None = None
) -> float:
    """Return 1 − (1 − d^(c − e))^((l − 1)e + (χ − c)l), the error after one iteration."""
    density = clique_density(count, clusters=clusters, fanals=fanals, order=order)
    order = clusters if order is None else order
    known = order - whole_number("erased", erased, most=order)
    return _at_least_once(density**known, (fanals - 1) * erased + (clusters - order) * fanals)


def sequence_density(count: int, *, length: int, clusters: int = 20, fanals: int = 256) -> float:
    """Return d = 1 − (1 − 1/l²)^(SL/χ). It runs high, as a sequence's end has fewer links."""
    symbols = whole_number("count", count) * whole_number("length", length, least=2)
    chance = whole_number("fanals", fanals, least=1) ** -2
    return _at_least_once(chance, symbols / whole_number("clusters", clusters, least=2))


def sequence_error(
    count: int, *, length: int, clusters: int = 20, fanals: int = 256, reach: int | None = None
) -> float:
    """Return 1 − (1 − d^r)^((l − 1)(L − r)), the error of a sequence cued by its first r."""
    density = sequence_density(count, length=length, clusters=clusters, fanals=fanals)
    most = clusters - 1
    reach = most if reach is None else whole_number("reach", reach, least=1, most=most)
    return _at_least_once(density**reach, (fanals - 1) * max(length - reach, 0))


def two_layer_density(count: int, *, nodes: int = 2048, order: int = 8, fanals: int = 256) -> float:
    """Return d = 1 − (1 − k/(nl))^M, the density of the links between features and code."""
    nodes = whole_number("nodes", nodes, least=1)
    usage = whole_number("order", order, least=1, most=nodes) / nodes
    chance = usage / whole_number("fanals", fanals, least=1)
    return _at_least_once(chance, whole_number("count", count))


def two_layer_error(
    count: int,
    *,
    nodes: int = 2048,
    order: int = 8,
    clusters: int = 8,
    fanals: int = 256,
    corrected: bool = True,
) -> float:
    """Return 1 − (1 − p)^(n − k), the chance that a codeword turns on an extra feature.

    The talk has p = d^c, as if all features were used equally often. The busier ones cause most
    errors, so the corrected p averages (1 − (1 − 1/l)^m)^c over the number m of other messages
    that use a feature, which is binomial.
    """
    density = two_layer_density(count, nodes=nodes, order=order, fanals=fanals)
    chance = density ** whole_number("clusters", clusters, least=2)
    if corrected and count:
        from scipy.stats import binom

        usage = binom(count - 1, order / nodes)
        uses = np.arange(usage.ppf(1e-15), min(count, usage.mean() + 40 * (usage.std() + 1)))
        chance = float(usage.pmf(uses) @ (1 - (1 - 1 / fanals) ** uses) ** clusters)
    return _at_least_once(chance, nodes - order)


def _at_least_once(chance: float, tries: float) -> float:
    if chance >= 1:
        return float(tries > 0)
    return float(-np.expm1(tries * np.log1p(-chance)))
