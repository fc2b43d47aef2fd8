import json

import pytest


@pytest.fixture
def run(synfire):
    def output(*arguments):
        status, out, _ = synfire("attractors", *arguments)
        assert status == 0
        return out

    return output


def test_a_network_with_inputs(run, tmp_path):
    figures = [tmp_path / "graph.png", tmp_path / "chain.svg"]
    report = json.loads(run("basal-ganglia", "--json", "--plot", figures[0], "--chain", figures[1]))
    assert (report["reachable_states"], report["constitutive_cycles"]) == (16, 22)
    assert (report["degree"]["terms"], report["degree"]["sign"]) == ([[5, 1]], "-")
    assert report["lower_bounds"] == []
    assert all(figure.stat().st_size for figure in figures)


def test_a_stream_shows_its_spikes(run):
    text = run("basal-ganglia", "--stream", "0", "--prefix", "1")
    assert "Wagner degree: [-] ω^5" in text
    assert "period of 1, spurious" in text and "  Th   .\n" in text


def test_lower_bounds_are_marked(run):
    arguments = ["basal-ganglia", "--budget", 60, "--stream", "1"]
    assert run(*arguments).count("at least") == 3
    report = json.loads(run(*arguments, "--json"))
    assert report["lower_bounds"] == ["constitutive_cycles", "attractor_count", "degree"]
    assert report["degree"]["sign"] is None and report["stream"]["meaningful"] is None


def test_a_network_without_inputs(run, synfire, tmp_path):
    path = tmp_path / "[bold]swap.bnet"
    path.write_text("a, b\nb, a\n")
    report = json.loads(run(path, "--json"))
    assert [(each["length"], each["basin"]) for each in report["attractors"]] == [
        (2, 2),
        (1, 1),
        (1, 1),
    ]
    text = run(path)
    assert "[bold]swap, with synchronous update" in text
    assert "cycle of 2 states, basin 2 (50%)\n  01\n  10\n" in text
    for options in (["--stream", "1"], ["--chain", tmp_path / "c.png"], ["--plot", "graph.xyz"]):
        status, _, err = synfire("attractors", path, *options)
        assert status == 2 and ("needs" in err or "figure format" in err)


def test_no_degree_without_a_labelling(run, tmp_path, caplog):
    path = tmp_path / "relay.toml"
    path.write_text('cells = ["a"]\ninputs = ["u"]\nweights.u.a = 1\n')
    report = json.loads(run(path, "--json"))
    assert (report["constitutive_cycles"], report["degree"]) == (3, None)
    assert "no `meaningful` entry" in caplog.text
