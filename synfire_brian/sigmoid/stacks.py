"""A stack of symbols as one rational number."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from .network import Exact


class StackCode:
    """Symbol number a is the digit 2a + 1 in base 2 × symbols, and the top of a stack comes first.

    The gaps between odd digits let a saturating cell read the top. The first symbol is the blank.
    """

    def __init__(self, symbols: Iterable[str]) -> None:
        self.symbols = tuple(dict.fromkeys(symbols))
        self.base = 2 * len(self.symbols)
        self.digits = {symbol: 2 * number + 1 for number, symbol in enumerate(self.symbols)}
        self.blanks = Fraction(1, self.base - 1)  # 0.111…, a stack of blanks without end

    def encode(self, symbols: Sequence[str]) -> Fraction:
        """Return the stack that holds `symbols`, on top of endless blanks."""
        numerator = 0
        for symbol in symbols:
            numerator = numerator * self.base + self.digits[symbol]
        return (numerator + self.blanks) / self.base ** len(symbols)

    def decode(self, stack: Exact) -> Iterator[str]:
        """Yield a stack's symbols from the top, until nothing but blanks is left."""
        numerator, denominator = stack.numerator, stack.denominator
        while numerator and numerator * (self.base - 1) != denominator:
            digit, numerator = divmod(numerator * self.base, denominator)
            yield self.symbols[digit // 2]
