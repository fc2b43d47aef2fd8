import random
from itertools import combinations

import networkx as nx
import pytest

from synfire_brian.attractors.cycles import Budget, Digraph


@pytest.mark.parametrize("seed", range(40))
def test_cycles_agree_with_networkx(seed):
    rng = random.Random(seed)
    size = rng.randint(1, 8)
    table = [rng.choices(range(size), k=rng.randint(1, 4)) for _ in range(size)]
    graph = nx.DiGraph(dict(enumerate(table)))

    def from_lowest(cycle):
        start = cycle.index(min(cycle))
        return (*cycle[start:], *cycle[:start])

    simple = sorted(map(from_lowest, nx.simple_cycles(graph)))
    subgraphs = [graph.subgraph(s) for k in range(size) for s in combinations(graph, k + 1)]
    cycles = sorted(
        sorted(each) for each in subgraphs if each.edges and nx.is_strongly_connected(each)
    )

    for steps in (None, 5, 30, 200):
        budget = Budget(steps)
        found = sorted(Digraph(table).simple_cycles(budget))
        assert set(found) <= set(simple) if budget.exhausted else found == simple
        budget = Budget(steps)
        found = sorted(map(sorted, Digraph(table).all_cycles(budget)))
        assert all(each in cycles for each in found) if budget.exhausted else found == cycles
