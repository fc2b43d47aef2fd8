"""``synfire list``, ``show`` and ``scenario``: the files that come with the package."""

import ast
import contextlib
import runpy
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import catalog
from ..checks import one_of
from ..errors import FileError, note
from ..files import check_writable, read_text, read_toml


def list_bundled() -> None:
    """List the bundled machines, neuron models, networks and scenarios."""
    for kind in catalog.KINDS:
        print(f"{kind}s")
        if kind == "neuron":
            print(f"  {'boolean':26}Threshold cell in discrete time: the reference")
        for name, path in catalog.bundled(kind).items():
            print(f"  {name:26}{_description(path)}")


def show(name: Annotated[str, Argument(help="A name from 'synfire list'.")]) -> None:
    """Print a bundled file, to copy and edit. For a shared name, write scenario/NAME."""
    files: dict[str, Path] = {}
    for kind in reversed(catalog.KINDS):
        for short, path in catalog.bundled(kind).items():
            files |= {short: path, f"{kind}/{short}": path}
    print(read_text(files[one_of("name", catalog.spelling(name), sorted(files, key=len))]), end="")


def scenario(
    name: Annotated[str, Argument(help="A scenario from 'synfire list', or all.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where its figures go.")] = Path(),
) -> None:
    """Run a bundled script that reproduces one result, and draws it."""
    scripts = catalog.bundled("scenario")
    name = one_of("scenario", catalog.spelling(name), [*scripts, "all"])
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"cannot make the folder {out}: {error.strerror}") from None
    check_writable(out / f"{name}.png")

    from ..plotting.style import closing_figures

    for each in scripts if name == "all" else [name]:
        note(f"{each}: {_description(scripts[each])}")
        with contextlib.chdir(out), closing_figures():
            runpy.run_path(str(scripts[each]), run_name="__main__")


def _description(path: Path) -> str:
    if path.suffix == ".py":
        return (ast.get_docstring(ast.parse(read_text(path))) or "").partition("\n")[0].rstrip(".")
    return str(read_toml(path).get("description", ""))
