"""The veto construction: registers, and a rule for each transition.

Conditions are tested by disinhibition, never by adding weak inputs, so weights only need to be
large enough and one circuit runs on every neuron model.
"""

from ..machines import Automaton
from .automaton_circuit import AutomatonCircuit
from .machine_circuit import added_label
from .reader import Readout
from .registers import LEAST_TRIGGER_GAP, RULE_TICKS, add_register, add_rule
from .rings import Ring, light


class VetoAutomaton(AutomatonCircuit):
    """A `state` register, an `output` register for a transducer, and a rule for each move."""

    construction = "veto"
    first_input = gap = least_gap = LEAST_TRIGGER_GAP
    # The old ring outlasts the next input by 4 ticks. Half a tick keeps volleys off the edges.
    window = -2.5

    def __init__(self, machine: Automaton, *, width: int | None = None) -> None:
        super().__init__(machine, width=width)
        pairs = len(machine.states) * len(machine.alphabet)
        self.check_size(12 * len(machine.states) + 5 * pairs)
        stuck = [added_label("stuck", machine.states)]
        if sum(map(len, machine.transitions.values())) == pairs:
            stuck = []
        self.ring_states = [*machine.states, *[None for _ in stuck]]
        self.state = add_register(self, "state", [*machine.states, *stuck])
        registers = [self.state]
        outputs: dict[str | None, list[Ring]] = {None: []}
        if self.output_labels:
            self.output = add_register(self, "output", self.output_labels.values())
            registers.append(self.output)
            outputs |= {key: [self.output[label]] for key, label in self.output_labels.items()}
        self.readout = Readout(self, {register.name: register for register in registers})

        light(self, self.start, self.state[machine.initial], delay=RULE_TICKS)
        if machine.initial_output is not None:
            light(self, self.start, *outputs[machine.initial_output], delay=RULE_TICKS)
        for symbol, trigger in self.inputs.items():
            for state in machine.states:
                move = machine.move(state, symbol)
                if move is None:
                    then = [self.state[stuck[0]]]
                else:
                    then = [self.state[move.target], *outputs[move.output]]
                add_rule(self, trigger, when=[self.state[state]], then=then)
