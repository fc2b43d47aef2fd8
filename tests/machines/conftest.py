from itertools import product

import pytest

from synfire_brian.machines.formats import load_machine


@pytest.fixture(scope="session")
def load(tmp_path_factory):
    """Return a function that loads a machine from a file's extension and contents."""
    folder = tmp_path_factory.mktemp("machines")

    def load(extension, contents, **options):
        path = folder / f"machine.{extension}"
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return load_machine(path, **options)

    return load


@pytest.fixture(scope="session")
def language():
    """Return a function that lists the words that a machine accepts, up to a length."""

    def language(machine, length, alphabet=None):
        symbols = sorted(alphabet or machine.alphabet)
        words = (word for n in range(length + 1) for word in product(symbols, repeat=n))
        return ["".join(word) for word in words if machine.run(word).verdict == "accept"]

    return language
