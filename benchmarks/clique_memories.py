"""Clique memories beside plain NumPy on a dense Boolean matrix, checked for the same answers."""

from functools import partial
from itertools import combinations

import numpy as np
from timing import print_table, side_by_side

from synfire_brian import cliques


def dense_store(messages, nodes):
    links = np.zeros((nodes, nodes), bool)
    links[messages[:, :, None], messages[:, None, :]] = True
    return links


def dense_sum_of_max(links, cues, fanals):
    """Work on the few fanals that fit the cue, which is faster than products of whole matrices."""
    recalled = np.full(cues.shape, -1)
    clusters = np.arange(cues.shape[1])
    for cue, answer in zip(cues, recalled, strict=True):
        active = np.flatnonzero(links[(cue + clusters * fanals)[cue >= 0]].all(axis=0))
        while True:
            in_cluster = active[:, None] // fanals == clusters
            supported = (links[active[:, None], active] @ in_cluster).all(axis=1)
            if supported.all():
                break
            active = active[supported]
        alone = active[in_cluster @ (in_cluster.sum(axis=0) == 1)]
        answer[alone // fanals] = alone % fanals
    return recalled


def dense_search(links, cues):
    """Keep what all the cliques that fit an erased cue share."""
    recalled = np.full(cues.shape, -1)
    order = cues.shape[1]
    for cue, answer in zip(cues, recalled, strict=True):
        known = cue[cue >= 0]
        active = np.flatnonzero(links[known].all(axis=0))
        while (weak := links[active[:, None], active].sum(axis=1) < order).any():
            active = active[~weak]
        if len(active) > order:
            rests = combinations(np.setdiff1d(active, known), order - len(known))
            fitting = [{*known, *rest} for rest in rests if links[np.ix_(rest, rest)].all()]
            active = sorted(set.intersection(*fitting))
        answer[: len(active)] = active
    return recalled


def packed_store(messages):
    return cliques.Macrocolumn().store(messages)


def row(job, count, packed, dense, read=np.asarray):
    if not np.array_equal(read(packed()), dense()):
        raise SystemExit(f"{job}: the packed and the dense versions disagree")
    ours, theirs = side_by_side(packed, dense)
    return job, f"{count:,}", ours, theirs, theirs / ours, f"{count / ours:,.0f}"


def macrocolumn_rows():
    messages = cliques.sparse_messages(100_000, seed=1)
    for count in (10_000, 100_000):
        packed = partial(packed_store, messages[:count])
        dense = partial(dense_store, messages[:count], 6400)
        yield row(
            "macrocolumn, store", count, packed, dense, lambda memory: memory.links.to_array()
        )
    memory, links = packed_store(messages), dense_store(messages, 6400)
    for count in (1_000, 10_000):
        cues = cliques.erase(messages[:count], 3, seed=1)
        packed = partial(memory.recall, cues, progress=False)
        yield row("macrocolumn, recall", count, packed, partial(dense_search, links, cues))


def clustered_rows():
    messages = cliques.random_symbols(15_000, seed=1)
    memory = cliques.CliqueMemory().store(messages)
    links = dense_store(messages + np.arange(8) * 256, 2048)
    for count in (5_000, 50_000):
        cues = cliques.erase(np.resize(messages, (count, 8)), 4, seed=1)
        packed = partial(memory.recall, cues, decoder="sum-of-max", progress=False)
        yield row("clustered, recall", count, packed, partial(dense_sum_of_max, links, cues, 256))


def main():
    header = ["Job", "Messages or cues", "Packed (s)", "Dense (s)", "Speed-up", "Packed, a second"]
    print_table(header, [*macrocolumn_rows(), *clustered_rows()])


if __name__ == "__main__":
    main()
