"""Cabessa and Villa's way of labelling attractors."""

from dataclasses import dataclass

from ..checks import one_of
from ..errors import SpecificationError
from ..files import naming
from .expressions import parse_expression
from .results import Attractor

LABELS = ("spurious", "meaningful")


@dataclass(frozen=True, kw_only=True)
class MajorityVote:
    """Label constitutive cycles by their activity, and other attractors by the cycles they hold.

    Parameters
    ----------
    spurious_if_ever, spurious_if_mostly
        Conditions on the cells. A constitutive cycle is spurious if the first holds at some step,
        or the second at more than half of its steps.
    exactly_half
        The label of a cycle at exactly half of whose steps the second condition holds.
    tied_vote
        The label of an attractor with as many spurious cycles as meaningful ones.
    """

    spurious_if_ever: str = "0"
    spurious_if_mostly: str = "0"
    exactly_half: str = "meaningful"
    tied_vote: str = "spurious"

    def __post_init__(self) -> None:
        for tie in ("exactly_half", "tied_vote"):
            object.__setattr__(self, tie, one_of("label", str(getattr(self, tie)).lower(), LABELS))
        for condition in (self.spurious_if_ever, self.spurious_if_mostly):
            if not isinstance(condition, str):
                raise SpecificationError(f"the condition {condition!r} must be a string")
            with naming(f"the condition {condition!r}"):
                parse_expression(condition)

    def __call__(self, attractor: Attractor) -> bool:
        """Return whether `attractor` is meaningful."""
        cycles = attractor.cycles
        for cycle in cycles:
            if cycle.length == attractor.length:
                return self._passes(cycle)
        margin = 2 * sum(map(self._passes, cycles)) - len(cycles)
        return margin > 0 or (margin == 0 and self.tied_vote == "meaningful")

    def _passes(self, cycle: Attractor) -> bool:
        ever, mostly = cycle.share(self.spurious_if_ever), cycle.share(self.spurious_if_mostly)
        return not ever and (mostly < 0.5 or (mostly == 0.5 and self.exactly_half == "meaningful"))
