"""The interface that all memories share, and what is particular to each."""

import numpy as np
import pytest

import synfire_brian as sb
from synfire_brian import cliques

MESSAGES = [[1, 2, 3, 4], [1, 2, 5, 6], [7, 8, 9, 10]]
MAKERS = {
    "clustered": lambda: sb.CliqueMemory(4, 11),
    "willshaw": lambda: cliques.WillshawMemory(11, 4),
    "two layers": lambda: cliques.TwoLayerMemory(11, 4, seed=1),
    "feedback": lambda: cliques.FeedbackMemory(11, 4, seed=1),
    "sequences": lambda: cliques.SequenceMemory(4, 11),
}


@pytest.fixture(params=MAKERS)
def memory(request):
    return MAKERS[request.param]().store(MESSAGES)


def test_every_decoder_takes_one_cue_many_or_none(memory):
    for decoder in memory.decoders:
        assert memory.recall([7, 8, -1, -1], decoder=decoder).tolist() == MESSAGES[2]
        cues = np.array([[1, 2, 3, -1], [1, 2, 5, -1]])
        for kind in (np.int8, float):
            assert memory.recall(cues.astype(kind), decoder=decoder).tolist() == MESSAGES[:2]
        assert memory.recall(cues[:0], decoder=decoder).shape == (0, 4)
        assert memory.recall([], decoder=decoder).size == 0


def test_an_ambiguous_empty_or_unknown_cue_is_undecided(memory):
    assert memory.recall([1, 2, -1, -1]).tolist() in ([1, 2, -1, -1], [-1] * 4)
    assert memory.recall([-1] * 4).tolist() == [-1] * 4
    assert memory.recall([0, -1, -1, -1]).tolist()[1:] == [-1] * 3


def test_storing_again_changes_nothing(memory):
    density = memory.density
    assert memory.store(MESSAGES[::-1]).store(MESSAGES[0]).store([]).density == density > 0


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ([0, 5, 7, 11], r"\[1, 3\] is 11, but must be a whole number from 0 to 10"),
        ([0, 5, 7, -2], "is -2"),
        ([0, 5, 7, 1.5], "is 1.5"),
        ([0, 5, 7, np.nan], "is nan"),
        ([0, 5, 7], "ragged"),
        ([0, 5, 7, "a"], "whole numbers"),
        ([0, 5, 7, None], "whole numbers"),
    ],
)
def test_bad_rows_are_refused_and_nothing_is_stored(memory, row, complaint):
    density = memory.density
    for call in (memory.store, memory.recall):
        with pytest.raises(sb.SpecificationError, match=complaint):
            call([[0, 3, 6, 9], row])
    assert memory.density == density


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: sb.CliqueMemory(4, 9).store([1, 2, 3, -1]), "is -1"),
        (lambda: sb.CliqueMemory(4, 9).recall([1, 2, 3]), "3 symbols a row"),
        (lambda: sb.CliqueMemory(2, 9).recall([1, 2], decoder="sum of max"), "mean 'sum-of-max'"),
        (lambda: sb.CliqueMemory(8, 10**9), "limit"),
        (lambda: cliques.WillshawMemory(9, 3).store([1, 2, 1]), "node 1 twice"),
        (lambda: cliques.Macrocolumn(4, 4, 2).store([5, 6]), "cluster 1 twice"),
        (lambda: cliques.SequenceMemory(4, 4, reach=4), "reach is 4"),
        (lambda: cliques.SequenceMemory().store([1]), "length 1"),
    ],
)
def test_other_refusals(call, complaint):
    with pytest.raises(sb.SynfireError, match=complaint):
        call()


def test_links_match_a_dense_matrix():
    messages = cliques.independent_messages(3000, nodes=1001, order=5, seed=1)
    dense = np.zeros((1001, 1001), bool)
    dense[messages[:, :, None], messages[:, None, :]] = True
    memory = cliques.WillshawMemory(1001, 5).store(messages[:10]).store(messages[10:])
    assert (memory.links.to_array() == dense).all()
    assert memory.density == pytest.approx(dense[~np.eye(1001, dtype=bool)].mean())


def test_a_wrong_symbol_is_corrected_only_on_request():
    memory = sb.CliqueMemory(4, 11).store(MESSAGES)
    assert memory.recall([7, 8, 9, 4]).tolist() == [-1] * 4
    assert memory.recall([7, 8, 9, 4], decoder="prune-then-search").tolist() == MESSAGES[2]


def test_storing_after_training_retrains():
    messages = cliques.correlated_messages(900, nodes=256, group=30, seed=1)
    cues = cliques.erase(messages, 3, seed=1)
    fresh, staged = (cliques.FeedbackMemory(256, fanals=64, seed=1) for _ in range(2))
    staged.store(messages[:300]).train().store(messages[300:])
    assert staged.inhibition is None
    assert (staged.recall(cues) == fresh.store(messages).train().recall(cues)).all()
    assert staged.inhibition[1].count() > 0


@pytest.mark.parametrize("reach", [1, 3, 4])
def test_sequences_match_a_set_of_links(reach):
    sequences = cliques.random_symbols(25, length=13, fanals=70 if reach == 1 else 14, seed=reach)
    links = {
        (t % 5, row[t], lag, row[t + lag])
        for row in sequences.tolist()
        for lag in range(1, reach + 1)
        for t in range(13 - lag)
    }
    cues = np.where(np.arange(13) < reach, sequences, -1)
    found = cliques.SequenceMemory(5, 70, reach).store(sequences).activity(cues)
    for row, flags in zip(sequences.tolist(), found, strict=True):
        active = [{symbol} for symbol in row[:reach]]
        for t in range(reach, 13):
            heard = (
                {b for b in range(70) for a in active[u] if (u % 5, a, t - u, b) in links}
                for u in range(t - reach, t)
            )
            active.append(set.intersection(*heard))
        assert [set(np.flatnonzero(position)) for position in flags] == active
