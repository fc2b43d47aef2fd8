"""The minimal DFA of a nondeterministic automaton, by automata-lib, within limits."""

from collections.abc import Hashable, Sequence
from typing import Any

from ...errors import LimitError
from .draft import Draft

MOST_SUBSETS = 50_000
MOST_MEMBERS = 5_000_000


def determinise(draft: Draft, alphabet: Sequence[str]) -> dict[str, Any]:
    """Return the `transitions`, `initial` and `accepting` of the minimal DFA of `draft`.

    Its states are ``s0``, ``s1``... in breadth-first order, whatever the order of the source.
    """
    from automata.fa.dfa import DFA

    dfa = DFA.from_nfa(_limited_nfa(draft, alphabet))
    names = {dfa.initial_state: "s0"}
    order = [dfa.initial_state]
    table: dict[str, dict[str, str]] = {}
    for state in order:
        row = table[names[state]] = {}
        for symbol, target in sorted(dfa.transitions[state].items()):
            if target not in names:
                names[target] = f"s{len(names)}"
                order.append(target)
            row[symbol] = names[target]
    accepting = [names[state] for state in dfa.final_states]
    return {"transitions": table, "initial": "s0", "accepting": accepting}


def _limited_nfa(draft: Draft, alphabet: Sequence[str]) -> Any:
    import networkx
    from automata.fa.nfa import NFA

    subsets = members = 0

    def count(new_subsets: int, new_members: int) -> None:
        nonlocal subsets, members
        subsets, members = subsets + new_subsets, members + new_members
        if subsets > MOST_SUBSETS or members > MOST_MEMBERS:
            raise LimitError(
                f"making the automaton deterministic takes more than the limit of "
                f"{MOST_SUBSETS:,} sets of states, or {MOST_MEMBERS:,} members in all"
            )

    # The library has no limit of its own, so count in the method that it calls for each subset.
    class LimitedNFA(NFA):
        def _iterate_through_symbol_path_pairs(self, current_states: Any) -> Any:
            count(1, len(current_states) + len(alphabet))
            return super()._iterate_through_symbol_path_pairs(current_states)

    table = _single_symbol_table(draft)
    # It also lists what lambda moves reach from every state, before the first subset.
    lambdas = networkx.DiGraph((e.state, e.target) for e in draft.edges if not e.read)
    for state in lambdas:
        count(0, len(networkx.descendants(lambdas, state)))
    return LimitedNFA(
        states=set(table),
        input_symbols=set(alphabet),
        transitions=table,
        initial_state=draft.initial,
        final_states=set(draft.accepting),
    )


def _single_symbol_table(draft: Draft) -> dict[Hashable, dict[str, set[Hashable]]]:
    """Return the table in which new states break each longer label into its symbols."""
    table: dict[Hashable, dict[str, set[Hashable]]] = {state: {} for state in draft.states}
    for index, edge in enumerate(draft.edges):
        path = [edge.state, *((index, step) for step in range(1, len(edge.read))), edge.target]
        for state, symbol, target in zip(path, edge.read or [""], path[1:], strict=False):
            table.setdefault(state, {}).setdefault(symbol, set()).add(target)
    return table
