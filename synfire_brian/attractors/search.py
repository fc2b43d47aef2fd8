"""Finding the attractors of a Boolean network."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from ..errors import LimitError, SpecificationError, note
from ..machines.words import Word, parse_word
from .basins import find_basins
from .cycles import DEFAULT_BUDGET
from .graph import StateGraph, as_graph
from .networks import Labelling, Network
from .results import Attractor, Attractors, Search

MOST_STREAM_STEPS = 200_000

State = TypeVar("State", bound=Hashable)


def find_attractors(
    network: Network | StateGraph,
    *,
    meaningful: Labelling | None = None,
    budget: int | None = DEFAULT_BUDGET,
    progress: bool = True,
) -> Attractors:
    """Return the attractors of a network under synchronous update.

    With no inputs, these are the fixed points and limit cycles among all 2^N states, the largest
    basin first. With inputs, they are the sets of reachable states that some endless stream visits
    for ever, the smallest first.

    Parameters
    ----------
    meaningful
        The meaningful attractors, each as a set of states, or a function that takes an `Attractor`
        and says whether it is one. By default, what the network's file says.
    budget
        The most steps for a network with inputs, or None for no limit. When they run out, the
        result has ``lower_bound`` set.
    """
    search = Search(as_graph(network, progress), meaningful, budget)
    if not search.graph.dynamics.inputs:
        return find_basins(search, progress=progress)
    cycles = sorted(search.digraph.all_cycles(search.budget), key=len)
    codes = search.graph.codes
    found = Attractors(
        len(cycles),
        lambda place: Attractor(search, sorted(codes[state] for state in cycles[place])),
        lower_bound=search.budget.exhausted,
    )
    if found.lower_bound:
        note_lower_bound("number of attractors", budget)
    return found


def constitutive_cycles(
    network: Network | StateGraph,
    *,
    meaningful: Labelling | None = None,
    budget: int | None = DEFAULT_BUDGET,
    progress: bool = True,
) -> Attractors:
    """Return the reachable cycles that repeat no state, the shortest first.

    The parameters are those of `find_attractors`.
    """
    found = Search(as_graph(network, progress), meaningful, budget).constitutive_cycles
    if found.lower_bound:
        note_lower_bound("number of constitutive cycles", budget)
    return found


def stream_attractor(
    network: Network | StateGraph,
    period: Word | None = None,
    *,
    prefix: Word = (),
    meaningful: Labelling | None = None,
    budget: int | None = DEFAULT_BUDGET,
) -> Attractor:
    """Return the attractor that `prefix` and then endless repeats of `period` lead to.

    Its states are one period of the response, in order, so a state may come more than once. The
    first is a state in which the first letter of `period` is read. A network with no inputs needs
    no `period`. The other parameters are those of `find_attractors`.
    """
    graph = as_graph(network)
    letters = list(graph.letters)
    if period is None:
        period = () if graph.dynamics.inputs else letters

    def step(code: int, letter: str) -> int:
        return graph.dynamics.step([code], graph.letters[letter][None])[0]

    codes = periodic_response(
        step, graph.dynamics.initial, parse_word(prefix, letters), parse_word(period, letters)
    )
    return Attractor(Search(graph, meaningful, budget), codes)


def periodic_response(
    step: Callable[[State, str], State], state: State, prefix: Sequence[str], period: Sequence[str]
) -> list[State]:
    """Return the states that repeat when `prefix` is followed by `period` for ever."""
    if not period:
        raise SpecificationError("the period of a stream needs at least one letter")
    for letter in prefix:
        state = step(state, letter)
    visited: list[State] = []
    began_period: dict[State, int] = {}
    while state not in began_period:
        if len(visited) > MOST_STREAM_STEPS:
            raise LimitError(f"no state repeats within the limit of {MOST_STREAM_STEPS:,} steps")
        began_period[state] = len(visited)
        for letter in period:
            visited.append(state)
            state = step(state, letter)
    return visited[began_period[state] :]


def note_lower_bound(what: str, budget: int | None) -> None:
    """Say that a search stopped early."""
    note(f"the {what} is only a lower bound: the budget of {budget:,} steps ran out")
