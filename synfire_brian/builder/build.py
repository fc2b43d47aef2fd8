from ..checks import one_of
from .veto import VetoAutomaton

CONSTRUCTIONS = ("veto",)


def build_circuit(
    machine, *, width=None, construction="veto", words=None, tape=None, max_steps=None, dale=False
):
    """Compile a machine into a circuit."""
    one_of("construction", construction, CONSTRUCTIONS)
    return VetoAutomaton(machine, width=width)
