"""The file that finished trials are added to, from which a sweep resumes.

It is in JSON Lines: a header that describes the sweep, and then a line for each trial.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from ...errors import FileError, FormatError, SpecificationError, note
from ...files import PathLike, check_writable, read_text
from .trials import Batch, Outcome

FORMAT = "synfire-brian sweep"
VERSION = 1
_OPENING = json.dumps({"format": FORMAT}).removesuffix("}").encode()
_LONGEST_HEADER = 2**28
_WAY_OUT = "write to another file, or delete it"


class Journal:
    """The trials behind the table `out`: those of ``rates.csv`` are in ``rates.trials.jsonl``.

    Nothing is written before the first trial ends.

    Attributes
    ----------
    seed
        The file's, if it is there already; otherwise the one given.
    has_header
        Whether the file is there, and is this sweep's.
    """

    def __init__(self, out: PathLike, description: dict[str, Any], seed: int | None) -> None:
        if not isinstance(out, str | os.PathLike):
            raise SpecificationError(f"out is {out!r}, but must be a path")
        check_writable(out)
        self.table, self.path = Path(out), Path(out).with_suffix(".trials.jsonl")
        check_writable(self.path)
        self.seed = seed
        self._description = json.loads(json.dumps(description))
        self.has_header = False
        if self.path.exists():
            with self._opened("rb") as file:
                self._check_header(file.readline(_LONGEST_HEADER))

    def check_table(self, identity: str) -> None:
        """Refuse a table that this sweep did not write."""
        holds_data = self.table.exists() and self.table.stat().st_size
        if holds_data and not (self.has_header and identity in read_text(self.table)):
            raise FileError(
                f"{self.table} exists, and this sweep cannot resume from it; {_WAY_OUT}"
            )

    def outcomes(self, trials: int) -> Iterator[tuple[int, Outcome]]:
        """Yield each finished trial after its point's index. Drop a last line that is cut short."""
        if not self.has_header:
            self.path.unlink(missing_ok=True)  # at most, it is the start of a header
            return
        with self._opened("r+b") as file:
            file.readline()
            for number, line in enumerate(file, start=2):
                if not line.endswith(b"\n"):
                    file.truncate(file.tell() - len(line))
                elif entry := self._parsed(line):
                    if entry[1].trial >= trials:
                        raise FileError(
                            f"{self.path} holds more than the {trials:,} trials a point that are "
                            "asked for; ask for as many as before, or write to another file"
                        )
                    yield entry
                elif line.strip():
                    note(f"Line {number:,} of {self.path} is damaged, and is left out.")

    def add(self, batch: Batch, seed: int) -> None:
        """Write trials to the end of the file."""
        lines = [{"point": batch.point, **outcome._asdict()} for outcome in batch.outcomes]
        if not self.has_header:
            header = {"format": FORMAT, "version": VERSION, "seed": seed, **self._description}
            lines.insert(0, header)
        # Another sweep may have taken the name since we looked.
        with self._opened("ab" if self.has_header else "xb") as file:
            file.write("".join(f"{json.dumps(line)}\n" for line in lines).encode())
        self.has_header = True

    def _check_header(self, line: bytes) -> None:
        has_ended = b"\n" in line or b"\r" in line
        if not has_ended and _OPENING.startswith(line[: len(_OPENING)]):
            return  # a kill cut it short
        match _from_json(line):
            case {"format": str(name), "version": int(version), **header} if name == FORMAT:
                pass
            case _:
                raise FileError(f"{self.path} exists, and is not a sweep's file; {_WAY_OUT}")
        if version != VERSION:
            raise FormatError(
                f"{self.path} has format version {version}, but this release reads {VERSION}"
            )
        if self.seed is None and isinstance(saved := header.get("seed"), int):
            self.seed = saved
        for key, value in {**self._description, "seed": self.seed}.items():
            if header.get(key) != value:
                raise FileError(
                    f"{self.path} is from another sweep, which differs in its {key}; write to "
                    f"another file, or delete it and {self.table.name}"
                )
        self.has_header = True

    def _parsed(self, line: bytes) -> tuple[int, Outcome] | None:
        match _from_json(line):
            case {
                "point": int(point),
                "trial": int(),
                "seed": int(),
                "correct": bool(),
                "first_difference": int() | None,
                "diverged": bool(),
                "backend": str(),
            } as entry if 0 <= point < len(self._description["points"]):
                return point, Outcome(*(entry[name] for name in Outcome._fields))
        return None

    @contextmanager
    def _opened(self, mode: str) -> Iterator[BinaryIO]:
        try:
            with self.path.open(mode) as file:
                yield file  # type: ignore[misc]
        except FileError:
            raise
        except OSError as error:
            raise FileError(f"cannot use {self.path}: {error.strerror}") from None


def _from_json(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None
