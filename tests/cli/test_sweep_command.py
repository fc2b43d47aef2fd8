import json

import pytest
import typer

import synfire_brian as sb
from synfire_brian.cli.options import with_option_groups
from synfire_brian.cli.sweep import sweep


@pytest.fixture
def synfire(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = typer.Typer()
    app.command()(with_option_groups(sweep))

    def run(options):
        arguments = f"even-ones --neuron boolean --trials 5 --jobs 1 --seed 1 {options}"
        app(arguments.split(), standalone_mode=False)
        return capsys.readouterr().out

    return run


def test_the_command_gives_the_table_of_its_python_twin(synfire, tmp_path):
    out = synfire("101 --width 2,3 --death 0,0.3 --json --out t.csv --plot t.png")
    options = {"neuron": "boolean", "trials": 5, "jobs": 1, "seed": 1}
    twin = sb.sweep("even-ones", "101", width=[2, 3], death=[0, 0.3], **options)
    assert json.loads(out)["points"] == twin.rows()
    assert {path.name for path in tmp_path.iterdir()} == {"t.csv", "t.trials.jsonl", "t.png"}
    assert synfire("101 --width 2,3 --death 0,0.3") == f"{twin}\n"


def test_the_search(synfire):
    out = synfire("--find synapse-loss --step 1 --json")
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
def test_bad_input_is_refused_and_writes_nothing(synfire, tmp_path, options, message):
    with pytest.raises(sb.SynfireError, match=message):
        synfire(options)
    assert not list(tmp_path.iterdir())
