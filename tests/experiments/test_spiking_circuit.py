import os
import subprocess
import sys
import textwrap

import brian2 as b2
import numpy as np
import pytest

import synfire_brian as sb


@pytest.fixture(autouse=True)
def numpy_target():
    before, b2.prefs.codegen.target = b2.prefs.codegen.target, "numpy"
    yield
    b2.prefs.codegen.target = before


def test_rings_run_in_a_users_network_beside_other_objects():
    rings = sb.SpikingCircuit(sb.build_circuit(sb.load_machine("adder")), "11 00 10", neuron="lif")
    spikes = b2.SpikeMonitor(rings.neurons)
    voltage = b2.StateMonitor(rings.neurons, "v", record=[0])
    counter = b2.NeuronGroup(1, "seen : 1")
    readers = b2.Synapses(rings.neurons, counter, on_pre="seen += 1")
    readers.connect()
    network = b2.Network(rings, spikes, voltage, counter, readers)

    network.run(rings.duration / 2)
    assert rings.decode(spikes).verdict == "failed"
    network.run(rings.duration / 2)
    run, fused = rings.decode(spikes), sb.simulate("adder", "11 00 10", neuron="lif")
    assert run.output == ["0", "1", "1"]
    assert sb.compare(run).agrees
    assert np.array_equal(run.i, fused.i)
    assert np.allclose(run.t_, fused.t_)
    assert counter.seen[0] == spikes.num_spikes
    assert voltage.v.max() > -60 * b2.mV


def test_a_users_change_to_the_weights_shows_in_the_result():
    rings = sb.SpikingCircuit("even-ones", "1", neuron="lif", width=2)
    rings.synapses["fast"].weight *= 0.1
    spikes = b2.SpikeMonitor(rings.neurons)
    b2.Network(rings, spikes).run(rings.duration)
    assert rings.decode(spikes).verdict == "failed"


def test_plasticity_changes_the_rings_own_weights():
    fading = {"on_post": "weight *= factor", "namespace": {"factor": 0.3}}
    rings = sb.SpikingCircuit(
        "even-ones", "000", neuron="lif", width=2, plasticity={"fast": fading}
    )
    spikes = b2.SpikeMonitor(rings.neurons)
    b2.Network(rings, spikes).run(rings.duration)
    assert rings.decode(spikes).verdict == "failed"
    with pytest.raises(sb.SpecificationError, match="did you mean 'fast'"):
        sb.SpikingCircuit("even-ones", neuron="lif", plasticity={"fat": fading})


def test_misuse_is_explained():
    with pytest.raises(sb.SpecificationError, match="Boolean cells"):
        sb.SpikingCircuit("adder", neuron="boolean")
    rings = sb.SpikingCircuit("adder", neuron="lif")
    other = b2.SpikeMonitor(rings.inputs)
    b2.Network(rings, other).run(0 * b2.ms)
    with pytest.raises(sb.SpecificationError, match="this circuit's neurons"):
        rings.decode(other)


def test_a_users_device_preferences_and_seeds_are_left_alone(tmp_path):
    script = """
        import os, random, sys
        import numpy as np
        import brian2 as b2
        import synfire_brian as sb

        b2.set_device("cpp_standalone", directory="theirs", with_output=False)
        b2.defaultclock.dt = 0.25 * b2.ms
        b2.prefs.codegen.cpp.extra_compile_args_gcc = ["-w", "-O0"]
        b2.prefs.devices.cpp_standalone.extra_make_args_unix = ["-j1"]
        np.random.seed(1)

        def state():
            device = b2.get_device()
            return (
                id(device), device.build_on_run, dict(device.build_options), len(device.main_queue),
                float(b2.defaultclock.dt), dict(b2.prefs), str(np.random.get_state()),
                random.getstate(), os.getcwd(), sys.excepthook,
                id(b2.DEFAULT_FUNCTIONS["exprel"].implementations),
            )

        before = state()
        levels = sb.Perturbation(noise=0.2, failure=0.02)
        noisy = {"perturbation": levels, "seed": 1, "progress": False}
        for backend in ["fused", "runtime", "standalone", "fused"]:
            run = sb.simulate("even-ones", "1", backend=backend, **noisy)
            assert (run.backend, run.verdict) == (backend, "reject")
            assert state() == before

        rings = sb.SpikingCircuit("even-ones", "11")
        spikes = b2.SpikeMonitor(rings.neurons)
        b2.Network(rings, spikes).run(rings.duration)
        print(rings.decode(spikes).verdict)
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    environment = {**os.environ, "SYNFIRE_CACHE": str(tmp_path / "cache")}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("accept\n", "")
