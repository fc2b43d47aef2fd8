"""A Turing machine as a sigmoid network, after Siegelmann and Sontag.

A tape is two stacks: the left one, and the right one, whose top is under the head. The machine's
configuration travels round four layers of cells, one of which is active at a time:

0. the state and the stacks;
1. tests on the top of each stack;
2. a cell for each rule, and the stacks without their tops;
3. the next state, and the stacks as each move would leave them, passed only for the move made.
"""

from collections.abc import Callable
from fractions import Fraction

from ..machines import Rule, TuringMachine
from .network import RealWeight, SigmoidNetwork
from .stacks import StackCode
from .sums import Equations, Sum, total, value

PERIOD = 4
START, STUCK, CONSTANT = "start", "stuck", "constant"
MOVES = {"left": -1, "stay": 0, "right": 1, "bump": 0}  # a bump is a left move into the wall

Advice = Callable[[int], int]


def state_cell(state: str) -> str:
    """Return the name of the cell that is on while the machine is in `state`."""
    return f"state {state!r}"


def tape_cell(tape: int, part: str) -> str:
    """Return the name of one of a tape's cells."""
    return f"tape {tape}: {part}"


def compile_machine(
    machine: TuringMachine, code: StackCode, advice: Advice | None, advice_weight: str
) -> SigmoidNetwork:
    """Return the network. It starts with `START` on, and each word in its tape's input cell."""
    net = Equations()
    net.cell(START, Sum())
    starting = net.delay_line(START, PERIOD - 1)
    tapes = [_Tape(net, code, index, starting[-1]) for index in range(machine.tapes)]
    rules = _add_control(net, machine, tapes, starting[-1])
    for tape in tapes:
        tape.obey(rules)
        tape.add_left_stack(wall=machine.left_wall)
        if advice is None or tape is not tapes[-1]:
            tape.load_word()
        elif advice_weight == "real":
            tape.load_real_advice(advice)
        else:
            tape.stream_advice(advice, starting[-2])
    return SigmoidNetwork(net.weights, net.biases)


def _add_control(
    net: Equations, machine: TuringMachine, tapes: list["_Tape"], load: Sum
) -> dict[Rule, Sum]:
    """Add the finite control, which is Minsky's network. Return each rule's cell."""
    lines = {
        state: net.delay_line(state_cell(state), 2)
        for state in machine.states
        if not machine.halts_in(state)
    }
    rules = {}
    arrivals: dict[str, list[Sum]] = {state: [] for state in machine.states}
    for rule in machine.rules():
        matches = [tape.reads(symbol) for tape, symbol in zip(tapes, rule.read, strict=True)]
        rules[rule] = net.gate(f"rule {rule.state!r} {rule.read}", lines[rule.state][1], *matches)
        arrivals[rule.target].append(rules[rule])
    for state, cells in arrivals.items():
        entering = net.cell(f"entering {state!r}", total(cells))
        net.cell(state_cell(state), entering + load if state == machine.initial else entering)
    net.cell(STUCK, total(line[2] for line in lines.values()) - total(rules.values()))
    return rules


class _Stack:
    """The cells that read a stack's top in layer 1 and take it off in layer 2."""

    def __init__(self, net: Equations, code: StackCode, name: str) -> None:
        self.line = net.delay_line(name, 2)
        # The first of these also says that the stack is not empty.
        self.at_least = [
            net.cell(f"{name} top ≥ {number}", value(name) * code.base - 2 * number)
            for number in range(len(code.symbols))
        ]
        self.digit = total(self.at_least) * 2 - self.at_least[0]
        self.popped = net.cell(f"{name} popped", self.line[1] * code.base - self.digit)


class _Tape:
    """The cells of one tape. `load` is on in the step before the first configuration."""

    def __init__(self, net: Equations, code: StackCode, index: int, load: Sum) -> None:
        self.net, self.code, self.index, self.load = net, code, index, load
        self.left = _Stack(net, code, self.name("left stack"))
        self.right = _Stack(net, code, self.name("right stack"))

    def name(self, part: str) -> str:
        return tape_cell(self.index, part)

    def reads(self, symbol: str) -> Sum:
        """Return what is 1, in layer 1, if `symbol` is under the head."""
        tests, number = [*self.right.at_least, Sum()], self.code.digits[symbol] // 2
        return tests[number] - tests[number + 1]

    def obey(self, rules: dict[Rule, Sum]) -> None:
        """Work out, from the rules' cells, the digit to write and the switches of each move."""
        self.written = total(
            cell * self.code.digits[rule.write[self.index]] for rule, cell in rules.items()
        )
        left, stay, right = (
            total(cell for rule, cell in rules.items() if rule.move[self.index] == move)
            for move in "LSR"
        )
        room = self.net.cell(self.name("room on the left"), self.left.at_least[0])
        self.switches = {
            "left": [left, room],
            "stay": [stay],
            "right": [right],
            "bump": [left, room * -1 + 1],
        }
        for move, switches in self.switches.items():
            self.net.gate(self.name(f"move {move}"), *switches)

    def add_left_stack(self, *, wall: bool) -> None:
        """Close the left stack's loop. A wall is a stack that starts empty instead of blank."""
        same = self.left.line[2]
        self._choose(
            "left stack",
            left=self.left.popped,
            stay=same,
            right=(same + self.written) / self.code.base,
            initial=self.load * (0 if wall else self.code.blanks),
        )

    def load_word(self) -> None:
        """Close the right stack's loop, starting it from the input cell."""
        self.net.cell(self.name("input"), Sum())
        word = self.net.delay_line(self.name("input"), PERIOD - 1)[-1]
        self._add_right_stack(self.right.popped, word)

    def load_real_advice(self, advice: Advice) -> None:
        """Start the right stack from one real weight, whose digits are the whole advice."""
        self._add_right_stack(self.right.popped, Sum())
        (source,) = self.load.weights
        self.net.weights[self.name("right stack")][source] = RealWeight(
            lambda index: self.code.digits[str(advice(index))], self.code.base
        )

    def stream_advice(self, advice: Advice, before_load: Sum) -> None:
        """Write the bits that an evolving weight brings at the bottom of the right stack.

        The cell `end` holds the place value of the first digit that is still a blank. The head
        never gets there, because `PERIOD` bits arrive for each move.
        """
        net, base = self.net, self.code.base
        net.cell(CONSTANT, value(CONSTANT))
        net.cell("advice", Sum())
        net.weights["advice"][CONSTANT] = advice
        bits = net.delay_line("advice", PERIOD - 1)  # the newest first
        end = net.delay_line(self.name("end"), 2)
        zero, one = self.code.digits["0"], self.code.digits["1"]

        def over_blank(name: str, place: list[Sum], bit: Sum) -> Sum:
            """Return what turns a blank into `bit`, given its place value at two steps running."""
            return place[1] * (zero - 1) + net.gate(self.name(name), place[0], bit) * (one - zero)

        first = over_blank("first bit", [before_load, self.load], bits[1]) / base
        arrived = total(
            over_blank(f"arriving bit {age}", end[1:], bit) / base**age
            for age, bit in enumerate(reversed(bits))
        )
        initial = self.load * self.code.blanks + first
        self._add_right_stack(self.right.popped + arrived * base, initial)
        after = end[2] / base**PERIOD
        second = self.load * Fraction(1, base**2)
        self._choose("end", left=after / base, stay=after, right=after * base, initial=second)

    def _add_right_stack(self, popped: Sum, initial: Sum) -> None:
        base = self.code.base
        rewritten = (popped + self.written) / base
        left_top = self.net.cell(self.name("left top"), self.left.digit / base)
        self._choose(
            "right stack",
            left=left_top + rewritten / base,
            stay=rewritten,
            right=popped,
            initial=initial,
        )

    def _choose(self, part: str, *, left: Sum, stay: Sum, right: Sum, initial: Sum) -> None:
        """Add the cell of layer 0 that takes whichever value belongs to the move made."""
        values = {"left": left, "stay": stay, "right": right, "bump": stay}
        gates = [
            self.net.gate(self.name(f"{part} after {move}"), values[move], *switches)
            for move, switches in self.switches.items()
        ]
        self.net.cell(self.name(part), total(gates) + initial)
