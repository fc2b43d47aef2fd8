"""The folder of checked equations, calibrations and compiled kernels. Processes may share it."""

import atexit
import functools
import hashlib
import importlib.metadata
import json
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import platformdirs

from ..files import atomic_path, check_writable


def cache_folder() -> Path:
    """Return the cache: ``$SYNFIRE_CACHE``, or the user's usual one."""
    return _usable(os.environ.get("SYNFIRE_CACHE") or platformdirs.user_cache_dir("synfire-brian"))


def cached_file(key: object, suffix: str, make: Callable[[Path], object]) -> Path:
    """Return the file for `key`, which `make` writes if it is not there yet."""
    digest = hashlib.sha256(repr((key, _engine_version())).encode()).hexdigest()[:32]
    path = cache_folder() / f"{digest}{suffix}"
    if not path.exists():
        with atomic_path(path) as scratch:
            make(scratch)
    return path


def cached_json(key: object, make: Callable[[], Any]) -> Any:
    """Return what `make` returns, through JSON. It is called once for each `key`."""
    path = cached_file(key, ".json", lambda scratch: scratch.write_text(json.dumps(make())))
    try:
        return json.loads(path.read_text())
    except ValueError:  # cut short, as by a power failure
        path.unlink(missing_ok=True)
        return cached_json(key, make)


@functools.cache
def _usable(folder: str) -> Path:
    try:
        os.makedirs(folder, exist_ok=True)
        check_writable(Path(folder, "probe"))
    except OSError:  # compute nodes often mount the home folder read-only
        folder = tempfile.mkdtemp(prefix="synfire-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder).resolve()


@functools.cache
def _engine_version() -> str:
    """Return what changes with any code that could have made a cached file."""
    digest = hashlib.sha256(importlib.metadata.version("brian2").encode())
    package = Path(__file__).parents[1]
    for path in sorted([*package.glob("engine/**/*"), *package.glob("circuit/*")]):
        if path.suffix in {".py", ".cpp", ".h"}:
            digest.update(path.read_bytes())
    return digest.hexdigest()
