"""Choosing a back end, and falling back when it cannot run here."""

import functools
import shutil
import sys

from ..checks import one_of
from ..errors import note
from .fused import FusedSimulator
from .kernel import UnsupportedError
from .kernel.compiler import find_compiler
from .simulator import Simulator
from .wiring import Wiring

BACKENDS = ("fused", "standalone", "runtime")


def make_simulator(wiring: Wiring, backend: str = "fused") -> Simulator:
    """Return a simulator for `wiring`. Its `name` says which back end it really is."""
    one_of("back end", backend, BACKENDS)
    if backend == "fused":
        try:
            return FusedSimulator(wiring)
        except UnsupportedError as reason:
            _note_fallback(str(reason))

    from .stock import RuntimeSimulator, StandaloneSimulator

    if backend == "standalone":
        if sys.platform == "win32" or (shutil.which("make") and find_compiler()):
            return StandaloneSimulator(wiring)
        _note_fallback("the standalone back end needs make and a C++ compiler")
    return RuntimeSimulator(wiring)


@functools.cache  # once is enough
def _note_fallback(reason: str) -> None:
    note(f"Running on Brian2's runtime mode, because {reason}.")
