"""Compiling kernels, once for each set of equations, compiler and processor."""

import ctypes
import dataclasses
import functools
import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ..cache import cached_file, cached_json
from ..equations import Equations
from . import UnsupportedError

# The variables in which the kernel keeps a cell's refractoriness: the step at which it ends, or
# whether it has ended.
READY = "_ready"
ARMED = "_armed"

# There is no -ffast-math: it would hide NaN, and move spikes away from Brian2's.
_FLAGS = ["-std=c++17", "-O2", "-ftree-vectorize", "-fno-math-errno", "-ffp-contract=fast", "-w"]
_FLAGS += ["-shared", "-fPIC", "-pipe"]
# These interleave independent exponentials, which nearly halves the time of Hodgkin-Huxley cells.
_GCC_FLAGS = ["-fschedule-insns", "-fsched-pressure"]
# When they tune for Intel, compilers halve the vectors of a loop, and noise then takes far longer.
_AVX_512_FLAGS = ["-mprefer-vector-width=512"]


@dataclass(frozen=True)
class KernelSource:
    """A filled template, and the order in which it expects its data.

    Attributes
    ----------
    variables, constants
        The names of a cell's variables, and of the numbers that arrive at run time.
    tables
        Each table's columns, and whether spikes change them.
    """

    text: str
    variables: list[str]
    constants: list[str]
    tables: list[tuple[list[str], bool]]


_loaded: dict[tuple[str, str | None], tuple[KernelSource, ctypes.CDLL]] = {}


def load_kernel(equations: Equations) -> tuple[KernelSource, ctypes.CDLL]:
    """Return the kernel for `equations`, or raise `UnsupportedError`."""
    key = (repr(equations), os.environ.get("CXX"))
    if key not in _loaded:
        command, identity = _compiler(key[1])
        source = KernelSource(**cached_json(("kernel", key[0]), lambda: _generate(equations)))

        def build() -> Path:
            make = functools.partial(_compile, command, source.text)
            return cached_file((source.text, command, identity), ".so", make)

        try:
            library = ctypes.CDLL(str(build()))
        except OSError:  # cut short, as by a power failure
            build().unlink()
            library = ctypes.CDLL(str(build()))
        _loaded[key] = source, library
    return _loaded[key]


def find_compiler() -> bool:
    """Return whether a working C++ compiler is at hand."""
    try:
        _compiler(os.environ.get("CXX"))
    except UnsupportedError:
        return False
    return True


def _generate(equations: Equations) -> dict:
    from .generate import generate

    return dataclasses.asdict(generate(equations))


@functools.cache
def _compiler(chosen: str | None) -> tuple[list[str], str]:
    """Return the command, and its predefined macros, which name the version and the processor."""
    for program in [shlex.split(chosen)] if chosen else [["g++"], ["clang++"], ["c++"]]:
        if shutil.which(program[0]) is None:
            continue
        has_target = any(word.startswith("-march") for word in program)
        for target in [[]] if has_target else [["-march=native"], ["-mcpu=native"], []]:
            command = [*program, *target]
            probe = _run([*command, "-dM", "-E", "-x", "c++", "-"], "")
            if probe.returncode == 0 and "__GNUC__" in probe.stdout:
                tuning = [] if "__clang__" in probe.stdout else _GCC_FLAGS
                width = _AVX_512_FLAGS if "__AVX512F__" in probe.stdout else []
                return [*command, *_FLAGS, *tuning, *width], probe.stdout
    raise UnsupportedError("no C++ compiler was found (installing g++ or clang++ is much faster)")


def _compile(command: list[str], source: str, output: Path) -> None:
    headers = str(Path(__file__).parent)
    result = _run([*command, "-I", headers, "-x", "c++", "-", "-o", str(output)], source)
    if result.returncode:
        errors = [line for line in result.stderr.splitlines() if "error" in line]
        raise UnsupportedError(f"the kernel did not compile ({(errors or ['no message'])[0]})")


def _run(command: list[str], text: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=text, capture_output=True, text=True, errors="replace")
