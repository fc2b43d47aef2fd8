"""Every feature, through Python and the command line, on a small and a ten times larger input.

Usage: python benchmarks/everything.py [TEXT]     (only the jobs whose name contains TEXT)

Each figure comes from a new process with a warm cache. Python times cover the call alone, after
one call on a tiny input has loaded the libraries. Command times cover the whole process.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from timing import SYNFIRE, in_new_process, print_table, random_dfa, seconds

import synfire_brian as sb

Call = Callable[[], Any]


class Job(NamedTuple):
    """`prepare(size)` returns the call to time, and writes the files that `command` reads."""

    name: str
    size: int
    prepare: Callable[[int], Call]
    command: str | None


JOBS: list[Job] = []


def job(name: str, size: int, command: str | None = None) -> Callable:
    return lambda prepare: JOBS.append(Job(name, size, prepare, command))


def saved_dfa(states: int, length: int) -> tuple[sb.DFA, str]:
    machine = random_dfa(states, 3, seed=states)
    word = "".join(sb.random_words(machine.alphabet, 1, length, seed=length)[0])
    sb.save_machine(machine, "machine.toml")
    Path("word").write_text(word)
    return machine, word


def saved_run(length: int) -> sb.Run:
    run = sb.simulate(*saved_dfa(30, length), progress=False)
    sb.save_run(run, "run.npz")
    return run


@job("load a TOML machine (states)", 3_000, "convert machine.toml copy.toml")
def _(size):
    saved_dfa(size, 1)
    return lambda: sb.load_machine("machine.toml")


@job("build and run one symbol (states)", 700, "run machine.toml a")
def _(size):
    machine, _ = saved_dfa(size, 1)
    return lambda: sb.compare(sb.simulate(machine, "a"))


def run_job(name: str, size: int, **options: Any) -> None:
    flags = " ".join(f"--{key} {value}" for key, value in options.items())

    @job(f"{name} (symbols)", size, f"run machine.toml WORD {flags}")
    def _(length):
        machine, word = saved_dfa(30, length)
        levels = {key: options[key] for key in ("jitter", "noise") if key in options}
        others = {key: options[key] for key in options.keys() - levels}
        perturbation = sb.Perturbation(**levels)
        return lambda: sb.compare(sb.simulate(machine, word, perturbation=perturbation, **others))


run_job("Boolean run", 3_000, neuron="boolean")
run_job("fused, Izhikevich", 3_000, neuron="izhikevich")
run_job("fused, Hodgkin-Huxley", 300, neuron="hodgkin-huxley")
run_job("fused, with jitter and noise", 100, jitter=0.1, noise=0.5, seed=1)
run_job("standalone", 30, backend="standalone")
run_job("runtime", 5, backend="runtime")


@job("Turing machine on 8 cells (steps)", 300, "run 1RB1RB_1LA1LA --tape 8 --max-steps SIZE")
def _(size):
    return lambda: sb.compare(sb.simulate("1RB1RB_1LA1LA", tape=8, max_steps=size))


@job("decode (symbols)", 3_000)
def _(size):
    run = saved_run(size)
    steps, spikes = run.tick_ / run.dt_, [run.simulated_spikes]
    return lambda: run.circuit.decode(
        run.schedule, sb.builder.SpikeReader(run.circuit, spikes, steps_per_tick=steps, width=1)
    )


@job("verify (words)", 500, "verify machine.toml --random SIZE --length 15")
def _(size):
    machine, _ = saved_dfa(12, 1)
    words = sb.random_words(machine.alphabet, size, 15, seed=1)
    return lambda: sb.verify(machine, words)


@job("raster (symbols)", 1_000, "plot run.npz --raster raster.png")
def _(size):
    run = saved_run(size)
    return lambda: sb.save_figure(sb.plot_raster(run), "raster.png")


@job("save and load a run (symbols)", 3_000, "run machine.toml WORD --save copy.npz")
def _(size):
    run = saved_run(size)
    return lambda: (sb.save_run(run, "copy.npz"), sb.load_run("copy.npz"))


@job("sweep (trials)", 100, "sweep machine.toml WORD --death 0.1 --jitter 0.2 --trials SIZE")
def _(size):
    machine, word = saved_dfa(12, 15)
    return lambda: sb.sweep(machine, word, death=0.1, jitter=0.2, trials=size)


@job("liquid, two columns (trials of 0.3 s)", 500)
def _(size):
    from brian2 import second

    rng = np.random.default_rng(1)
    trials = [[rng.uniform(0, 0.3, 9) * second for _ in range(3)] for _ in range(size)]
    return lambda: sb.Liquid(columns=2, duration=0.3 * second, random_state=1).fit_transform(trials)


@job("attractors and basins (states)", 2**21, "attractors network.bnet")
def _(size):
    rng, count = np.random.default_rng(1), round(np.log2(max(size, 8)))
    picks = [rng.choice(count, 3, replace=False) for _ in range(count)]
    rules = [f"x{k}, x{a} & !x{b} | x{c} & x{b}" for k, (a, b, c) in enumerate(picks)]
    Path("network.bnet").write_text("\n".join(rules))
    return lambda: sb.find_attractors(sb.load_network("network.bnet"))


@job("Wagner degree (states)", 3_000)
def _(size):
    table = {state: {"a": state, "b": min(state + 1, size - 1)} for state in range(size)}
    ladder = sb.MullerAutomaton(
        transitions=table, initial=0, accepting=[{state} for state in range(0, size, 2)]
    )
    return lambda: sb.wagner_degree(ladder)


@job("store and recall cliques (messages)", 5_000)
def _(size):
    messages = sb.cliques.random_symbols(size, length=12, fanals=512, seed=1)
    cues = sb.cliques.erase(messages, 5, seed=1)
    return lambda: sb.CliqueMemory(clusters=12, fanals=512).store(messages).recall(cues)


@job("Markov chain of 5 states (transitions)", 3_000)
def _(size):
    matrix = np.random.default_rng(1).multinomial(20, [0.2] * 5, size=5) / 20
    return lambda: sb.MarkovNetwork(matrix, seed=1).sample(size)


@job("sigmoid stack network (steps)", 1_000)
def _(size):
    machine = sb.load_machine("1RB1RB_1LA1LA")
    return lambda: sb.sigmoid.StackNetwork(machine).run(max_steps=size)


def measure(index: int, size: int) -> tuple[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        script = [sys.executable, os.path.abspath(__file__), "--child", str(index), str(size)]
        output, _, memory = in_new_process(script, folder)
        python, line = f"{float(output):.3g} s, {memory:.0f} MB", JOBS[index].command
        if line is None:
            return python, ""
        if "WORD" in line:
            line = line.replace("WORD", Path(folder, "word").read_text())
        arguments = line.replace("SIZE", str(size)).split()
        _, taken, memory = in_new_process([*SYNFIRE, *arguments], folder)
        return python, f"{taken:.3g} s, {memory:.0f} MB"


def row(index: int) -> list[str]:
    name, size = JOBS[index][:2]
    small, large = measure(index, size), measure(index, 10 * size)
    return [name, f"{size:,}", small[0], large[0], small[1], large[1]]


def main(text: str = "") -> None:
    header = ["Job", "Size", "Python", "Python, 10× size", "Command", "Command, 10× size"]
    print_table(header, (row(index) for index, each in enumerate(JOBS) if text in each.name))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        prepare = JOBS[int(sys.argv[2])].prepare
        prepare(3)()
        print(seconds(prepare(int(sys.argv[3]))))
    else:
        main(*sys.argv[1:])
