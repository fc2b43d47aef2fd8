"""Every use of the parts of Brian2 that carry no promise of stability.

Brian2 parses, checks units, integrates and hoists constants; this module collects the results.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from .brian import b2, never_run  # isort: skip  (must come before Brian2's own modules)

from brian2.codegen.translation import analyse_identifiers, make_statements
from brian2.core.namespace import DEFAULT_UNITS
from brian2.core.variables import ArrayVariable, AuxiliaryVariable, Constant
from brian2.equations.equations import EquationError
from brian2.equations.unitcheck import check_units_statements
from brian2.parsing.expressions import is_boolean_expression
from brian2.parsing.sympytools import str_to_sympy
from brian2.stateupdaters.exponential_euler import get_conditionally_linear_system

from .syntax import identifiers


@contextmanager
def specimen(kind: Any, *arguments: Any, **keywords: Any) -> Iterator[Any]:
    """Yield a Brian2 group that is made to be read, not run."""
    group = kind.__new__(kind)
    try:
        group.__init__(*arguments, **keywords)
        yield group
    finally:
        if hasattr(group, "_contained_objects"):
            never_run(group)


def check_group(model: str, code: Mapping[str, Any], method: str | None, constants: dict) -> None:
    """Raise what Brian2 would raise at the start of a run of these cells."""
    keywords = {key: text for key, text in code.items() if text}
    if not code and "unless refractory" in model:
        keywords["refractory"] = "False"
    with specimen(
        b2.NeuronGroup, 1, model, **keywords, method=method, namespace=constants
    ) as group:
        group.equations.check_units(group, run_namespace={})
        if method not in (None, "exact"):
            group.state_updater.update_abstract_code({})
        else:
            group.state_updater._get_refractory_code({})
        if code:
            group.thresholder["spike"].update_abstract_code({})
            for statements in (f"_cond = {code['threshold']}", code["reset"]):
                check_units_statements(statements, resolve(group, statements))


def units_agree(model: str, constants: dict) -> bool:
    """Return whether the two sides of every equation have the same units."""
    try:
        check_group(model, {}, None, constants)
    except (b2.DimensionMismatchError, EquationError):
        return False
    return True


def is_conditionally_linear(model: str) -> bool:
    """Return whether exponential Euler can integrate these equations."""
    equations = b2.Equations(model)
    try:
        get_conditionally_linear_system(equations)
    except (ValueError, TypeError):
        return False
    return not equations.is_stochastic


def partial_derivative(model: str, variable: str, by: str, values: Mapping[str, float]) -> float:
    """Return the derivative of d`variable`/dt with respect to `by`, at `values` (SI; else 0)."""
    rate = str_to_sympy(dict(b2.Equations(model).get_substituted_expressions())[variable].code)
    derivative = rate.diff(str_to_sympy(by))
    known = {**DEFAULT_UNITS, **values}
    numbers = {symbol: float(known.get(symbol.name, 0)) for symbol in derivative.free_symbols}
    return float(derivative.subs(numbers))


def resolve(group: Any, code: str) -> dict[str, Any]:
    """Return the variables, constants and functions that `code` uses, through subexpressions."""
    _, known, unknown = analyse_identifiers(code, group.variables, recursive=True)
    names = {
        name for name in known | unknown if not name.startswith("_") or name in group.variables
    }
    return dict(group.resolve_all(names, {}, user_identifiers=set()))


def is_condition(group: Any, expression: str) -> bool:
    """Return whether `expression` is true or false, rather than a number."""
    return bool(is_boolean_expression(expression, group.resolve_all(identifiers(expression), {})))


def is_constant(group: Any, expression: str) -> bool:
    """Return whether `expression` keeps its value throughout a run."""
    used = resolve(group, f"_value = {expression}").values()
    return all(getattr(each, "constant", getattr(each, "stateless", False)) for each in used)


def update_code(group: Any) -> str:
    """Return the abstract code of one time step, less Brian2's own test of refractoriness."""
    group.state_updater.update_abstract_code({})
    lines = group.state_updater.abstract_code.splitlines()
    held = getattr(group, "subexpression_updater", None)  # those that are "constant over dt"
    return "\n".join(
        [held.abstract_code if held else ""]
        + [line for line in lines if not line.startswith("not_refractory =")]
    )


def on_pre_code(synapses: Any) -> str:
    """Return the abstract code run for a spike, with the update of event-driven variables."""
    synapses.pre.update_abstract_code({})
    return str(synapses.pre.abstract_code)


class Statements(NamedTuple):
    """A block of code, as Brian2's optimised ``Statement`` objects.

    Attributes
    ----------
    hoisted, varying
        The statements that need to run only once, and the rest.
    stored
        The variables used that live on between runs of the code.
    numbers
        The values of the units and constants used.
    """

    hoisted: list[Any]
    varying: list[Any]
    stored: set[str]
    numbers: dict[str, float]
    held_while_refractory: set[str]

    @property
    def written(self) -> set[str]:
        """The variables that the code sets."""
        return {statement.var for statement in self.varying}


def statements(group: Any, code: str, label: str, own: Sequence[str] = ()) -> Statements:
    """Return `code` as statements. `own` names stored variables that the caller adds to `group`'s.

    The code may also read the number of the time step, ``_step``.
    """
    variables = resolve(group, code)
    stored = {name for name, each in variables.items() if isinstance(each, ArrayVariable)}
    # Declared as varying, the time keeps all that depends on it from being hoisted.
    supplied = ["t", "_step", *own]
    for name in supplied:
        variables[name] = AuxiliaryVariable(name, dtype=float)
        code = f"{name} = {name}\n{code}"
    hoisted, varying = make_statements(code, variables, float, optimise=True, blockname=label)
    return Statements(
        hoisted,
        varying[len(supplied) :],
        stored=stored.union(own) - {"t", "dt"},
        numbers={
            name: float(each.value)
            for name, each in sorted(variables.items())
            if isinstance(each, Constant)
        },
        held_while_refractory={
            name
            for name in stored
            if getattr(variables[name], "conditional_write", None) is not None
        },
    )
