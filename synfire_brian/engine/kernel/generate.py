"""Filling the kernel's template from a wiring's equations."""

import itertools
import string
import textwrap
from pathlib import Path
from typing import Any, NamedTuple

from .. import internals
from ..analysis import equations_text
from ..brian import b2, blamed_on, own_device
from ..brian_objects import namespace
from ..equations import Description, Equations
from ..syntax import identifiers
from . import UnsupportedError
from .compiler import ARMED, READY, KernelSource
from .statements import Constants, cpp_lines

_TEMPLATE = Path(__file__).with_name("kernel.cpp")
_SINGLE_DRAWS = {"rand": "random.uniform()", "randn": "random.normal()"}


class _CellCode(NamedTuple):
    variables: list[str]
    integrate: list[str]
    reset: list[str]
    normals: int


class _TableCode(NamedTuple):
    columns: list[str]
    changes_columns: bool
    on_spike: list[str]


def generate(equations: Equations) -> KernelSource:
    """Return the kernel for `equations`, or raise `UnsupportedError`."""
    constants = Constants(equations.constants)
    with blamed_on("the equations"), own_device():
        keywords = equations.cells.keywords | {"model": _with_rates_held(equations.cells.keywords)}
        names = namespace(equations.cells)
        with internals.specimen(b2.NeuronGroup, 1, **keywords, namespace=names) as group:
            cells = _cell_code(group, keywords, constants)
            tables = [
                _table_code(group, table, f"table{number}", cells, constants)
                for number, table in enumerate(equations.tables)
            ]

    on_spike = [
        f"if constexpr (TABLE == {number}) {{\n{_indented(table.on_spike, 1)}\n}}"
        for number, table in enumerate(tables)
    ]
    text = string.Template(_TEMPLATE.read_text()).substitute(
        variable_count=len(cells.variables),
        table_count=len(tables),
        normal_count=cells.normals,
        constants=_indented(constants.lines(), 1),
        integrate=_indented(cells.integrate, 2),
        reset=_indented(cells.reset, 2),
        on_spike=_indented(on_spike, 2),
    )
    layouts = [(table.columns, table.changes_columns) for table in tables]
    return KernelSource(text, cells.variables, constants.given, layouts)


def _with_rates_held(keywords: dict[str, str]) -> str:
    """Return the model with subexpressions marked "constant over dt" wherever that changes nothing.

    Exponential Euler holds the other variables still while it moves one. A gate's rates depend on
    the voltage alone, so they can be worked out once, in the form that their author gave them.
    """
    if keywords["method"] != "exponential_euler":
        return keywords["model"]
    equations = b2.Equations(keywords["model"])

    def reached(names: set[str]) -> set[str]:
        inner = [set(equations[name].identifiers) for name in names & equations.subexpr_names]
        return names.union(*map(reached, inner))

    changing = reached(identifiers(f"{keywords['threshold']} {keywords.get('reset', '')}"))
    for variable in equations.diff_eq_names:
        used = reached(set(equations[variable].identifiers))
        changing |= {name for name in used if variable in reached({name})}
    held = {name for name in equations.subexpr_names - changing if not equations[name].flags}
    return "\n".join(
        equations_text([equation]) + (" (constant over dt)" if name in held else "")
        for name, equation in equations.items()
    )


def _cell_code(group: Any, keywords: dict[str, str], constants: Constants) -> _CellCode:
    model = b2.Equations(keywords["model"])
    for name, equation in model.items():
        if equation.type == "parameter" and equation.var_type != "float":
            raise UnsupportedError(f"{name} is a stored {equation.var_type} variable")
        if {"shared", "linked"} & set(equation.flags):
            raise UnsupportedError(f"{name} is shared between cells")

    before_update, after_spike, own = _refractory_code(group, keywords.get("refractory"))
    variables = sorted(model.diff_eq_names | model.parameter_names) + own
    places = {name: f"block.variable[{k}]" for k, name in enumerate(variables)}
    threshold = f"_fired = ({keywords['threshold']})" + (" and not_refractory" if own else "")
    normals = itertools.count()

    def normal(function: str) -> str:
        return f"normal({next(normals)})" if function == "randn" else refuse(function)

    def refuse(function: str) -> str:
        raise UnsupportedError(f"the kernel cannot call {function}() where the cell does")

    update_code = "\n".join([before_update, internals.update_code(group), threshold])
    update = internals.statements(group, update_code, "update", own)
    reset = internals.statements(group, f"{keywords.get('reset', '')}\n{after_spike}", "reset", own)
    return _CellCode(
        variables,
        cpp_lines(update, constants, places, kind="Vec", draw=normal),
        cpp_lines(reset, constants, places, kind="Vec", draw=refuse, only_where="fired"),
        next(normals),
    )


def _refractory_code(group: Any, refractory: str | None) -> tuple[str, str, list[str]]:
    """Return the code before the update, the code after a spike, and the variable they keep."""
    if refractory is None:
        return "", "", []
    if internals.is_condition(group, refractory):
        test = f"not_refractory = {ARMED} > 0 or not ({refractory})"
        return f"{test}\n{ARMED} = int(not_refractory)", f"{ARMED} = 0", [ARMED]
    if not internals.is_constant(group, refractory):
        raise UnsupportedError("the refractory time changes during the run")
    # Brian2 subtracts the last spike's time and rounds, in every step. Once a spike is enough.
    ready = f"{READY} = _step + floor(({refractory})/dt + 1e-3)"
    return f"not_refractory = _step >= {READY}", ready, [READY]


def _table_code(
    group: Any, table: Description, label: str, cells: _CellCode, constants: Constants
) -> _TableCode:
    names = namespace(table)
    with internals.specimen(
        b2.Synapses, group, group, **table.keywords, namespace=names
    ) as synapses:
        if synapses.equations.diff_eq_names:
            raise UnsupportedError("synapses change between spikes (clock-driven equations)")
        own = {*synapses.equations.parameter_names, *(synapses.event_driven or ()), "lastupdate"}
        code = internals.statements(synapses, internals.on_pre_code(synapses), label)

    columns = sorted(own & code.stored)
    places = {name: f"values[synapse * {len(columns)} + {k}]" for k, name in enumerate(columns)}
    for k, name in enumerate(cells.variables):
        if name.startswith("syn_"):
            places[f"{name}_post"] = f"cell[{k} * LANES]"
    if others := sorted(code.written & code.stored - places.keys()):
        raise UnsupportedError(f"a synapse sets {others[0]}")
    lines = cpp_lines(code, constants, places, kind="double", draw=_SINGLE_DRAWS.__getitem__)
    return _TableCode(columns, bool(code.written & own), lines)


def _indented(lines: list[str], depth: int) -> str:
    return textwrap.indent("\n".join(lines), "    " * depth)
