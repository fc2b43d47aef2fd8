import pytest
from hypothesis import given
from hypothesis import strategies as st

from synfire_brian import files
from synfire_brian.errors import FileError, FormatError, LimitError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["", "a", "é", "ab", ",a\n>é,é\n", "Tür;ß;€ “x”\n", "1RB1LB_1LA1RZ\n", "a,b\n" * 9999 + "ñ"],
    ids=lambda text: ascii(text[:12]),
)
def test_text_is_the_same_however_it_was_saved(tmp_path, text, encoding):
    path = tmp_path / "file"
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert files.read_text(path) == text


def test_unreadable_files_are_named(tmp_path, monkeypatch):
    path = tmp_path / "file.toml"
    with pytest.raises(FileError, match=r"cannot read .*file\.toml"):
        files.read_text(path)
    path.write_text("a = ")
    with pytest.raises(FormatError, match=r"file\.toml: not valid TOML"):
        files.read_toml(path)
    monkeypatch.setattr(files, "MOST_BYTES", 3)
    with pytest.raises(LimitError, match="larger than the limit"):
        files.read_text(path)


def test_a_failed_write_loses_nothing(tmp_path):
    path = tmp_path / "result.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), files.atomic_path(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    with files.atomic_path(path) as scratch:
        scratch.write_text("new")
    assert path.read_text() == "new"
    assert list(tmp_path.iterdir()) == [path]


def test_paths_that_cannot_be_written_are_refused_early(tmp_path):
    for path in tmp_path, tmp_path / "missing" / "result.txt":
        with pytest.raises(FileError, match="cannot write"):
            files.check_writable(path)


@given(st.text("a0 <>,\nλε□→é∅", max_size=40), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_stray_symbols_survive(tmp_path_factory, text, encoding):
    path = tmp_path_factory.getbasetemp() / "symbols"
    path.write_bytes(text.encode(encoding))
    assert files.read_text(path) == text


def test_a_replaced_file_stays_private(tmp_path):
    path = tmp_path / "result.txt"
    path.touch(0o600)
    with files.atomic_path(path) as scratch:
        scratch.write_text("new")
    assert path.stat().st_mode & 0o777 == 0o600
