import numpy as np
import pytest

from synfire_brian import SpecificationError, cliques

MESSAGES = cliques.sparse_messages(2000, clusters=10, fanals=8, order=4, seed=1)


def test_sparse_messages_are_uniform_over_distinct_clusters():
    assert (np.diff(MESSAGES // 8) > 0).all()
    assert np.bincount(MESSAGES.ravel(), minlength=80) == pytest.approx(100, abs=40)


@pytest.mark.parametrize("disjoint", [False, True])
def test_groups_share_their_nodes(disjoint):
    messages = cliques.correlated_messages(990, nodes=100, group=20, disjoint=disjoint, seed=1)
    assert (np.diff(messages) > 0).all()
    common = [set.intersection(*map(set, messages[i : i + 20])) for i in range(0, 990, 20)]
    assert {len(nodes) for nodes in common} == {2}
    assert (len(set.union(*common)) == 100) == disjoint


def test_erasure_does_not_depend_on_the_message_under_one_seed():
    messages = cliques.random_symbols(4000, seed=1)
    erased = cliques.erase(cliques.erase(messages, 2, seed=1), 2, seed=1) == -1
    assert (erased.sum(axis=1) == 4).all()
    assert messages[erased].mean() == pytest.approx(127.5, abs=2)


def test_substitution_stays_in_the_cluster():
    cues = cliques.substitute(MESSAGES, 3, fanals=8, seed=1)
    assert ((cues != MESSAGES).sum(axis=1) == 3).all()
    assert (cues // 8 == MESSAGES // 8).all()


def test_intruders_are_new():
    cues = cliques.intrude(MESSAGES, 30, nodes=80, seed=1)
    assert (cues[:, :4] == MESSAGES).all()
    assert {len(set(row)) for row in cues.tolist()} == {34}


def test_blur_wraps_round_its_cluster():
    assert set(cliques.blur([8, 23, -1], 1, fanals=8)) == {15, 8, 9, 22, 23, 16, -1}


def test_impossible_requests_are_refused():
    with pytest.raises(SpecificationError, match="count is 5"):
        cliques.erase(MESSAGES, 5)
    with pytest.raises(SpecificationError, match="count is 77"):
        cliques.intrude(MESSAGES, 77, nodes=80)
    with pytest.raises(SpecificationError, match="need 20 nodes"):
        cliques.correlated_messages(1000, nodes=19, disjoint=True)
