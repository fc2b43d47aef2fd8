"""Degrees in the Wagner hierarchy, and their proofs."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..errors import SpecificationError

#: An ordinal below ω^ω, as (exponent, coefficient) pairs with the largest exponent first.
Terms = tuple[tuple[int, int], ...]


class Link(NamedTuple):
    """One cycle of a chain: its states, and whether it accepts (is meaningful)."""

    states: frozenset[Any]
    accepting: bool


@dataclass(frozen=True, eq=False)
class Witness:
    """A structure of cycles that is worth the ordinal `terms`.

    Attributes
    ----------
    chain
        Strictly nested cycles of alternating acceptance, the innermost first. n + 1 of them are
        worth ω^n, which is added to the worth of `then`.
    then
        Structures that the chain can reach: none, one of the opposite sign that ends in the same
        power of ω, or one of each sign that ends in a higher power.
    """

    terms: Terms
    chain: tuple[Link, ...]
    then: tuple["Witness", ...] = field(repr=False)

    @property
    def sign(self) -> str:
        """``+`` if the innermost cycle accepts, else ``-``."""
        return "+" if self.chain[0].accepting else "-"


@dataclass(frozen=True, repr=False)
class Degree:
    """A Wagner degree.

    Degrees are ordered by their ordinals. At one ordinal, ``+`` and ``-`` are incomparable, and
    the self-dual degree lies above both.

    Attributes
    ----------
    terms
        ``((2, 1), (0, 3))`` is ω^2 + 3.
    sign
        ``+``, ``-`` or ``+-`` (self-dual). A lower bound has none.
    proof
        A witness for each sign.
    """

    terms: Terms
    sign: str | None
    proof: tuple[Witness, ...] = field(default=(), compare=False)

    @property
    def lower_bound(self) -> bool:
        """Whether the search ran out of budget, so that the true ordinal may be larger."""
        return self.sign is None

    @property
    def chains(self) -> list[tuple[Link, ...]]:
        """Every chain of the proof, each before those that it reaches."""
        witnesses = list(self.proof)
        seen = set(witnesses)
        for witness in witnesses:
            witnesses += [later for later in witness.then if later not in seen]
            seen.update(witness.then)
        return [witness.chain for witness in witnesses]

    @property
    def chain(self) -> tuple[Link, ...]:
        """A longest chain, the innermost cycle first."""
        return max(self.chains, key=len, default=())

    @property
    def ordinal(self) -> str:
        """The ordinal as text, such as ``ω^2·3 + ω + 1``."""
        parts = []
        for exponent, coefficient in self.terms:
            power = "ω" if exponent == 1 else f"ω^{exponent}"
            multiple = power if coefficient == 1 else f"{power}·{coefficient}"
            parts.append(multiple if exponent else str(coefficient))
        return " + ".join(parts)

    def __lt__(self, other: "Degree") -> bool:
        if not isinstance(other, Degree):
            return NotImplemented
        below = (self.terms, self.sign == "+-") < (other.terms, other.sign == "+-")
        if (self if below else other).lower_bound:
            raise SpecificationError(f"cannot tell whether {self} is below {other}")
        return below

    def __le__(self, other: "Degree") -> bool:
        if not isinstance(other, Degree):
            return NotImplemented
        if self.lower_bound and not other < self:
            raise SpecificationError(f"cannot tell whether {self} is below {other}")
        return self < other or self == other

    def __str__(self) -> str:
        return f"at least {self.ordinal}" if self.lower_bound else f"[{self.sign}] {self.ordinal}"

    def __repr__(self) -> str:
        return f"<Degree: {self}>"
