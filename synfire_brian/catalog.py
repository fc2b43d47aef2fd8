"""The machines, neuron models, networks and scenarios that come with the package."""

import os
from pathlib import Path

from .errors import FileError, unknown
from .files import PathLike

_PACKAGE = Path(__file__).absolute().parent
# A wheel carries the folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

_PATTERNS = {
    "machine": "models/machines/*.toml",
    "neuron": "models/neurons/*.toml",
    "synapse": "models/synapses/*.toml",
    "network": "models/networks/*.toml",
    "scenario": "scenarios/*.py",
}
KINDS = tuple(_PATTERNS)


def spelling(name: PathLike) -> str:
    """Return a name as the catalog spells it: in lower case, with hyphens."""
    return os.fspath(name).lower().replace("_", "-")


def bundled(kind: str) -> dict[str, Path]:
    """Return the bundled files of one of `KINDS`, by name."""
    return {spelling(path.stem): path for path in sorted(_ROOT.glob(_PATTERNS[kind]))}


def locate(kind: str, name: PathLike) -> Path:
    """Return the file that a path or a bundled name stands for. A user's own file comes first."""
    if os.path.exists(name) and not os.path.isdir(name):
        return Path(name)
    files = bundled(kind)
    if spelling(name) in files:
        return files[spelling(name)]
    if os.path.isdir(name):
        raise FileError(f"cannot read {name}: it is a folder")
    if Path(name).suffix or len(Path(name).parts) > 1:
        raise FileError(f"cannot read {name}: no such file")
    raise unknown(kind, os.fspath(name), files)
