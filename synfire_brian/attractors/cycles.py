"""Searches for cycles, each of which can stop part-way.

Their results can number 2^states. A graph library's searches cannot be held to a budget, and are
slow on the thousands of small subgraphs needed here.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence

from ..checks import whole_number

#: States that one closed walk covers without leaving them.
Cycle = frozenset[int]

DEFAULT_BUDGET = 2_000_000
# Copying or comparing a set costs about one step for this many of its states.
_STATES_IN_A_STEP = 16


class Budget:
    """How many more steps a search may take. A step is one visit to one state."""

    def __init__(self, steps: int | None) -> None:
        self.steps = steps if steps is None else whole_number("budget", steps, least=1)
        self._spent = 0
        #: Whether a search has been cut short.
        self.exhausted = False

    def charge(self, steps: int) -> None:
        """Count work that cannot be refused."""
        self._spent += steps

    def allows(self, steps: int) -> bool:
        """Count work that is about to be done, and return whether it may be."""
        self._spent += steps
        self.exhausted = self.steps is not None and self._spent > self.steps
        return not self.exhausted


class Digraph:
    """A directed graph on the numbers from 0, with parallel edges merged."""

    def __init__(self, table: Sequence[Iterable[int]]) -> None:
        self.successors = [list(dict.fromkeys(row)) for row in table]
        self.predecessors: list[list[int]] = [[] for _ in table]
        for state, row in enumerate(self.successors):
            for target in row:
                self.predecessors[target].append(state)

    def components(self, states: Iterable[int]) -> list[list[int]]:
        """Return the strongly connected components among `states`, sources first (Kosaraju)."""
        successors, predecessors = self.successors, self.predecessors
        unseen = set(states)
        finished = []
        while unseen:
            root = unseen.pop()
            stack = [(root, iter(successors[root]))]
            while stack:
                for target in stack[-1][1]:
                    if target in unseen:
                        unseen.remove(target)
                        stack.append((target, iter(successors[target])))
                        break
                else:
                    finished.append(stack.pop()[0])
        unseen = set(finished)
        components = []
        for root in reversed(finished):
            if root in unseen:
                unseen.remove(root)
                component = [root]
                for state in component:
                    for source in predecessors[state]:
                        if source in unseen:
                            unseen.remove(source)
                            component.append(source)
                components.append(component)
        return components

    def is_cyclic(self, component: list[int]) -> bool:
        """Return whether a walk can stay in `component`. A single state needs a self-loop."""
        return len(component) > 1 or component[0] in self.successors[component[0]]

    def maximal_cycles(self, states: Iterable[int]) -> list[Cycle]:
        """Return the largest cycles among `states`."""
        return [frozenset(each) for each in self.components(states) if self.is_cyclic(each)]

    def cycles_below(
        self, cycle: Cycle, known: Container[Cycle], budget: Budget
    ) -> Iterator[Cycle]:
        """Yield smaller cycles, such that every cycle inside `cycle` lies within one of them.

        `known` holds sets that are known to be cycles, which saves splitting them.
        """
        covered: set[int] = set()
        for state in cycle:
            if state in covered:
                continue
            if not budget.allows(1 + len(cycle) // _STATES_IN_A_STEP):
                return
            rest = cycle - {state}
            if rest in known:
                yield rest
            elif budget.allows(len(rest)):
                yield from self.maximal_cycles(rest)
                # A cycle that lacks this state's only way in or out lacks the state too, so it is
                # covered. This keeps long loops from taking quadratic time.
                for neighbours in (self.successors, self.predecessors):
                    ways = cycle.intersection(neighbours[state])
                    while len(ways) == 1 and not ways <= covered:
                        covered |= ways
                        ways = cycle.intersection(neighbours[min(ways)])

    def all_cycles(self, budget: Budget) -> list[Cycle]:
        """Return every cycle, or those found within the budget."""
        queue = self.maximal_cycles(range(len(self.successors)))
        found = set(queue)
        for cycle in queue:
            for smaller in self.cycles_below(cycle, found, budget):
                if smaller not in found:
                    found.add(smaller)
                    queue.append(smaller)
        return queue

    def simple_cycles(self, budget: Budget) -> Iterator[tuple[int, ...]]:
        """Yield the cycles that repeat no state, each from its lowest state (Johnson, 1975)."""
        pending = self.maximal_cycles(range(len(self.successors)))
        while pending and budget.allows(len(pending[-1])):
            component = pending.pop()
            start = min(component)
            yield from self._simple_cycles_through(start, component, budget)
            pending += self.maximal_cycles(component - {start})

    def _simple_cycles_through(
        self, start: int, component: Cycle, budget: Budget
    ) -> Iterator[tuple[int, ...]]:
        path, branches, closed = [start], [iter(self.successors[start])], [False]
        free = set(component) - {start}
        freed_by: defaultdict[int, set[int]] = defaultdict(set)
        while path and budget.allows(1):
            for target in branches[-1]:
                if target == start:
                    budget.charge(len(path) // 4)
                    closed[-1] = True
                    yield tuple(path)
                elif target in free:
                    free.remove(target)
                    path.append(target)
                    branches.append(iter(self.successors[target]))
                    closed.append(False)
                    break
            else:
                state = path.pop()
                branches.pop()
                if not closed.pop():
                    # A dead end, until one of its successors is free again.
                    for target in self.successors[state]:
                        freed_by[target].add(state)
                elif path:
                    closed[-1] = True
                    freeing = [state]
                    for each in freeing:
                        if each not in free:
                            free.add(each)
                            freeing += freed_by.pop(each, ())
