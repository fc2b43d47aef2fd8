"""Brian2's expressions as C++ that works on vectors of cells as well as on single numbers."""

import ast
from collections.abc import Callable

from ..brian import b2  # noqa: F401  (must come before Brian2's own modules)  # isort: skip

from brian2.parsing.rendering import CPPNodeRenderer

from . import UnsupportedError

_LONGEST_PRODUCT = 16


def literal(value: float) -> str:
    """Return a number as C++."""
    return repr(value).replace("inf", "__builtin_inf()")


class VectorRenderer(CPPNodeRenderer):
    """Renders without branches. A condition is a mask, and becomes a number only when it must.

    Parameters
    ----------
    conditions
        The names whose values are true or false.
    draw
        Gives the C++ for a call of ``rand`` or ``randn``.
    """

    def __init__(self, conditions: set[str], draw: Callable[[str], str]) -> None:
        super().__init__()
        self.conditions = conditions
        self.draw = draw

    def render_Name(self, node: ast.Name) -> str:
        return f"b_{node.id}"

    def render_Constant(self, node: ast.Constant) -> str:
        if isinstance(node.value, bool):
            return str(node.value).lower()
        # Brian2 has no integer division, and the kernel has no integers.
        return literal(float(str(node.value)))

    def render_Call(self, node: ast.Call) -> str:
        name = ast.unparse(node.func)
        if name in {"rand", "randn"}:
            return self.draw(name)
        if name in {"poisson", "timestep"}:
            raise UnsupportedError(f"the kernel has no {name}()")
        if name == "int" and self._is_condition(node.args[0]):
            return self.number(node.args[0])
        return f"f_{name}({', '.join(map(self.number, node.args))})"

    def render_BinOp(self, node: ast.BinOp) -> str:
        match node.left, node.op, node.right:
            # SymPy splits exp(a*b) into exp(a)**b, which would cost a logarithm and two more exps.
            case ast.Call(ast.Name("exp"), [argument]), ast.Pow(), exponent:
                return f"f_exp({self.number(argument)} * {self.number(exponent)})"
            case base, ast.Pow(), ast.Constant(power) if power in range(1, _LONGEST_PRODUCT + 1):
                return f"whole_power<{int(float(str(power)))}>({self.number(base)})"
            case factor, ast.Div(), ast.Call(ast.Name("exprel"), [argument]):
                return f"{self.number(factor)} * f_inverse_exprel({self.number(argument)})"

        left, right = self.number(node.left), self.number(node.right)
        match node.op:
            case ast.Pow():
                return f"f_pow({left}, {right})"
            case ast.FloorDiv():
                return f"f_floor({left} / {right})"
            case ast.Mod():
                return f"{left} - {right} * f_floor({left} / {right})"
        return f"{left} {self.expression_ops[type(node.op).__name__]} {right}"

    def number(self, node: ast.expr) -> str:
        """Return `node` as a number that needs no further parentheses."""
        text = self.render_element_parentheses(node)
        return f"number({text})" if self._is_condition(node) else str(text)

    def _is_condition(self, node: ast.expr) -> bool:
        match node:
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()) | ast.Constant(bool()):
                return True
        return isinstance(node, ast.Name) and node.id in self.conditions
