import pytest

from synfire_brian.cli import main


@pytest.fixture
def synfire(capsys, caplog, tmp_path, monkeypatch):
    """Run the command in an empty folder. Return its status, output and standard error."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        caplog.clear()
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        notes = [each.message + "\n" for each in caplog.records if each.name == "synfire_brian"]
        return stop.value.code, out, "".join(notes) + err

    return call
