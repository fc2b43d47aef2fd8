"""Dale's law: no cell both excites and inhibits."""

from ..errors import SpecificationError
from .circuit import Circuit, Pool


def dale_violations(circuit: Circuit) -> list[Pool]:
    """Return the pools that both excite and inhibit; none if the circuit obeys Dale's law."""
    exciting = {fibre.source for fibre in circuit.fibres if fibre.kind != "inhibitory"}
    inhibiting = {fibre.source for fibre in circuit.fibres if fibre.kind == "inhibitory"}
    return [circuit.pools[number] for number in sorted(exciting & inhibiting)]


def impose_dale_law(circuit: Circuit) -> None:
    """Make a finished circuit obey Dale's law, in place, without moving any spike.

    Each pool that both excites and inhibits hands its inhibitory fibres to a new pool of
    interneurons. These get the same inputs as the pool, so they fire just when it does.
    """
    mixed = dale_violations(circuit)
    for pool in mixed:
        if pool.role == "input":
            raise SpecificationError(
                f"the input {pool.name!r} both excites and inhibits; for Dale's law, split it "
                "into two inputs that fire together"
            )
    numbers = {pool.number for pool in mixed}
    shared = [index for index, fibre in enumerate(circuit.fibres) if fibre.target in numbers]
    circuit.check_size(len(circuit.fibres) + len(shared))
    interneurons = {
        pool.number: circuit.add_pool(
            f"interneurons of {pool.name}", role="interneuron", group="control", row="interneurons"
        ).number
        for pool in mixed
    }
    fibres = circuit.fibres
    for index, fibre in enumerate(fibres):
        if fibre.kind == "inhibitory" and fibre.source in interneurons:
            fibres[index] = fibre._replace(source=interneurons[fibre.source])
    fibres += [
        fibres[index]._replace(target=interneurons[fibres[index].target]) for index in shared
    ]
