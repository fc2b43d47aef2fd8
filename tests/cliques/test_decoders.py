"""Each decoder against a slow one that works on Python sets."""

from collections import defaultdict
from itertools import combinations, product

import numpy as np
import pytest

from synfire_brian import cliques
from synfire_brian.cliques import decoders


def neighbours_of(messages):
    neighbours = defaultdict(set)
    for message in messages.tolist():
        for node in message:
            neighbours[node].update(message)
    return neighbours


def shared_by_cliques(neighbours, cue, order):
    candidates = set.intersection(*(neighbours[node] for node in cue)) - cue
    found = [
        cue | set(rest)
        for rest in combinations(candidates, order - len(cue))
        if all(a in neighbours[b] for a, b in combinations(rest, 2))
    ]
    return set.intersection(*found) if found else set()


def as_sets(table):
    return [set(row) - {-1} for row in table.tolist()]


def active_sets(memory, cues, **options):
    return [set(np.flatnonzero(row)) for row in memory.activity(cues, **options)]


def clustered(seed):
    messages = cliques.random_symbols(170, length=5, fanals=21, seed=seed)
    cues = cliques.erase(messages[:60], 2 + seed % 2, seed=seed)
    first = np.arange(5) * 21
    memory = cliques.CliqueMemory(5, 21).store(messages)
    return (
        memory,
        cues,
        neighbours_of(messages + first),
        as_sets(np.where(cues < 0, -1, cues + first)),
    )


@pytest.mark.parametrize("seed", range(4))
def test_clustered_search_keeps_what_all_fitting_cliques_share(seed):
    memory, cues, neighbours, given = clustered(seed)
    expected = [shared_by_cliques(neighbours, cue, 5) for cue in given]
    assert {len(nodes) == 5 for nodes in expected} == {True, False}
    assert active_sets(memory, cues) == expected
    assert active_sets(memory, cues, decoder="prune-then-search") == expected


@pytest.mark.parametrize(("clusters", "fanals"), [(70, 1), (10, 7)])
@pytest.mark.parametrize("count", [30, 60, 110])
def test_sparse_search_keeps_what_all_fitting_cliques_share(clusters, fanals, count):
    messages = cliques.sparse_messages(count, clusters=clusters, fanals=fanals, order=5, seed=count)
    cues = cliques.erase(messages, 3, seed=1)
    neighbours = neighbours_of(messages)
    recalled = cliques.Macrocolumn(clusters, fanals, 5).store(messages).recall(cues)
    assert as_sets(recalled) == [shared_by_cliques(neighbours, cue, 5) for cue in as_sets(cues)]


@pytest.mark.parametrize("seed", range(2))
def test_sum_of_max(seed):
    memory, cues, neighbours, given = clustered(seed)
    for cue, found in zip(given, active_sets(memory, cues, decoder="sum-of-max"), strict=True):
        known = {node // 21 for node in cue}
        active = cue | {node for node in range(105) if node // 21 not in known}
        while weak := {n for n in active if len({m // 21 for m in neighbours[n] & active}) < 5}:
            active -= weak
        assert found == active


@pytest.mark.parametrize("iterations", [1, 3])
def test_sum_of_sum(iterations):
    memory, cues, neighbours, given = clustered(0)
    results = active_sets(memory, cues, decoder="sum-of-sum", iterations=iterations)
    for active, found in zip(given, results, strict=True):
        for _ in range(iterations):
            scores = [len(neighbours[node] & active) for node in range(105)]
            tops = [max(1, *scores[first : first + 21]) for first in range(0, 105, 21)]
            active = {node for node in range(105) if scores[node] == tops[node // 21]}
        assert found == active


@pytest.mark.parametrize(("clusters", "fanals"), [(70, 1), (10, 7)])
def test_winners_take_all(clusters, fanals):
    messages = cliques.sparse_messages(60, clusters=clusters, fanals=fanals, order=5, seed=2)
    cues, neighbours = cliques.intrude(messages, 3, nodes=70, seed=2), neighbours_of(messages)
    memory = cliques.Macrocolumn(clusters, fanals, 5).store(messages)
    results = active_sets(memory, cues, decoder="winners-take-all")
    for active, found in zip(as_sets(cues), results, strict=True):
        for _ in range(4):
            scores = [len({m // fanals for m in neighbours[node] & active}) for node in range(70)]
            active = {node for node in range(70) if scores[node] >= sorted(scores)[-5]}
        assert found == active


@pytest.mark.parametrize("decoder", ["losers-kicked-out", "prune-then-complete"])
def test_guesses_are_fair_and_seeded(decoder):
    memory = cliques.WillshawMemory(10, 4).store([[0, 1, 2, 3], [0, 1, 4, 5]])
    guesses = memory.recall([[0, 1]] * 400, decoder=decoder, seed=1)
    rows, counts = np.unique(guesses, axis=0, return_counts=True)
    assert rows.tolist() == [[0, 1, 2, 3], [0, 1, 4, 5]]
    assert counts.min() > 160
    assert (guesses == memory.recall([[0, 1]] * 400, decoder=decoder, seed=1)).all()


def test_a_search_past_its_limit_is_undecided_and_never_wrong(monkeypatch):
    messages = cliques.independent_messages(60, nodes=70, order=5, seed=1)
    memory, cues = cliques.WillshawMemory(70, 5).store(messages), cliques.erase(messages, 3, seed=1)
    complete = memory.recall(cues)
    monkeypatch.setattr(decoders, "MOST_SEARCH_STEPS", 2)
    limited = memory.recall(cues)
    assert (limited == -1).sum() > (complete == -1).sum()
    assert all(map(set.issubset, as_sets(limited), as_sets(complete)))


def test_a_saturated_memory_decides_nothing():
    memory = cliques.CliqueMemory(3, 5).store(list(product(range(5), repeat=3)))
    assert memory.density == 1
    assert memory.recall([[2, -1, -1], [-1, -1, -1]]).tolist() == [[2, -1, -1], [-1, -1, -1]]
