import json

import pytest

import synfire_brian as sb


@pytest.fixture
def sweep(synfire):
    usual = "sweep even-ones --neuron boolean --trials 5 --jobs 1 --seed 1"
    return lambda options: synfire(*f"{usual} {options}".split())


def test_the_command_gives_the_table_of_its_python_twin(sweep, tmp_path):
    _, out, _ = sweep("101 --width 2,3 --death 0,0.3 --json --out t.csv --plot t.png")
    options = {"neuron": "boolean", "trials": 5, "jobs": 1, "seed": 1}
    twin = sb.sweep("even-ones", "101", width=[2, 3], death=[0, 0.3], **options)
    assert json.loads(out)["points"] == twin.rows()
    assert {path.name for path in tmp_path.iterdir()} == {"t.csv", "t.trials.jsonl", "t.png"}
    assert sweep("101 --width 2,3 --death 0,0.3") == (0, f"{twin}\n", "")


def test_the_search(sweep):
    _, out, _ = sweep("--find synapse-loss --step 1 --json")
    tolerance = {"over": "synapse_loss", "level": 0, "at_limit": False, "rate": 0.95}
    assert json.loads(out)["tolerance"] == tolerance


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--death 10%", "--death is '10%'"),
        ("--death 0,10", "death is 10.0"),
        ("--width 2.5", "width is 2.5"),
        ("--step 0.1", "need --find"),
        ("--plot t.csv", "unknown figure format"),
        ("--plot t.png --out t.png", "a file each"),
        ("--out absent/t.csv", "cannot write"),
        ("--construction minsky --neuron boolean,lif --out t.csv", "Boolean cells only"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(sweep, tmp_path, options, message):
    status, out, err = sweep(options)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not list(tmp_path.iterdir())


def test_a_saved_sweep_is_drawn_again(sweep, synfire, tmp_path):
    sweep("--death 0,0.3 --out t.csv --plot first.png")
    assert synfire("plot", "t.csv", "--rates", "again.png") == (0, "", "")
    assert (tmp_path / "again.png").read_bytes() == (tmp_path / "first.png").read_bytes()
    status, _, err = synfire("plot", "t.csv", "--rates", "a.png", "--raster", "b.png")
    assert (status, "say what to draw" in err) == (2, True)
