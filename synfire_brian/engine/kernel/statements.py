"""Brian2's statements as lines of C++."""

import ast
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from ..internals import Statements
from ..syntax import identifiers
from . import UnsupportedError
from .render import VectorRenderer, literal


class Constants:
    """Declarations of all that stays fixed during a run, in an order that C++ accepts."""

    def __init__(self, given: Iterable[str]) -> None:
        #: The names whose values arrive at run time, so that new values need no new kernel.
        self.given = ["dt", *given]
        self._values = {name: f"constants[{k}]" for k, name in enumerate(self.given)}
        self.conditions: set[str] = set()

    def add(self, code: Statements) -> None:
        """Add the units that `code` uses, and the expressions that Brian2 hoisted out of it."""
        for name, value in code.numbers.items():
            self._values.setdefault(name, literal(value))
        self.conditions |= _conditions(code.hoisted)
        renderer = VectorRenderer(self.conditions, str)
        for statement in code.hoisted:
            self._values[statement.var] = renderer.render_node(_tree(statement.expr))

    def lines(self) -> list[str]:
        """Return the declarations."""
        return [
            f"const {'bool' if name in self.conditions else 'double'} b_{name} = {value};"
            for name, value in self._values.items()
        ]


def cpp_lines(
    code: Statements,
    constants: Constants,
    places: Mapping[str, str],
    *,
    kind: str,
    draw: Callable[[str], str],
    only_where: str | None = None,
) -> list[str]:
    """Return C++ that loads variables from their `places`, runs `code`, and stores them.

    Parameters
    ----------
    kind
        The type of a variable: ``Vec`` or ``double``.
    draw
        Gives the C++ for a call of ``rand`` or ``randn``.
    only_where
        A mask of the lanes to store, refractory or not.
    """
    constants.add(code)
    renderer = VectorRenderer(constants.conditions | _conditions(code.varying), draw)
    known = {name for name in places if name in code.stored}
    lines = [f"{kind} b_{name} = {places[name]};" for name in sorted(known)]
    for statement in code.varying:
        name = statement.var
        is_plain = statement.op in {"=", ":="}
        read = identifiers(str(statement.expr)) | (set() if is_plain else {name})
        if missing := sorted(read & code.stored - known):
            raise UnsupportedError(f"the kernel does not keep {missing[0]} where it is needed")

        value = _value(statement, renderer, kind)
        if not is_plain:
            value = f"b_{name} {statement.op[:-1]} {value}"
        if name in code.held_while_refractory and not only_where:
            # A selection, not a product: the value may be 0/0 in the lanes that are held.
            value = f"b_not_refractory ? {value} : b_{name}"
        declaration = (
            "" if name in known else "auto " if name in renderer.conditions else f"{kind} "
        )
        lines.append(f"{declaration}b_{name} = {value};")
        known.add(name)

    for name in sorted(code.written & places.keys()):
        value = f"{only_where} ? b_{name} : {places[name]}" if only_where else f"b_{name}"
        lines.append(f"{places[name]} = {value};")
    return lines


def _value(statement: Any, renderer: VectorRenderer, kind: str) -> str:
    if statement.var in renderer.conditions:
        return str(renderer.render_node(_tree(statement.expr)))

    def number(expression: object) -> str:
        text = renderer.number(_tree(expression))
        return f"wide({text})" if kind == "Vec" else text

    if statement.used_boolean_variables == ["not_refractory"]:
        # Brian2 has simplified the statement for each case, which hoists much more.
        cases = statement.boolean_simplified_expressions
        free, held = (number(cases[(("not_refractory", case),)]) for case in (True, False))
        return f"(b_not_refractory ? {free} : {held})"
    return number(statement.expr)


def _tree(expression: object) -> ast.expr:
    return ast.parse(str(expression).strip(), mode="eval").body


def _conditions(statements: list[Any]) -> set[str]:
    return {each.var for each in statements if np.dtype(each.dtype) == np.bool_}
