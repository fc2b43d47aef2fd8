import ast

import brian2
import pytest

import synfire_brian as sb
from synfire_brian import catalog


def test_every_name_loads_and_none_clashes_with_brian2():
    theirs = {}
    exec("from brian2 import *", theirs)
    assert theirs["NeuronGroup"] is brian2.NeuronGroup
    assert [name for name in sb.__all__ if getattr(sb, name) is None or name in theirs] == []


@pytest.mark.parametrize("name", catalog.bundled("scenario"))
def test_scenarios_use_only_names_that_are_public(name):
    tree = ast.parse(catalog.locate("scenario", name).read_text("utf-8"))
    assert ast.get_docstring(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "sb":
            assert node.attr in sb.__all__
        if isinstance(node, ast.ImportFrom) and node.module.startswith("synfire_brian"):
            subpackage = node.module.removeprefix("synfire_brian").lstrip(".")
            public = (getattr(sb, subpackage) if subpackage else sb).__all__
            assert {alias.name for alias in node.names} <= set(public)
