"""The progress bar that every long job shows."""

import sys
from typing import Any

_QUIET_SECONDS = 2


def progress_bar(description: str, total: float, *, shown: bool = True) -> Any:
    """Return a tqdm bar on standard error, which appears only if the job turns out to be long."""
    from tqdm import tqdm

    return tqdm(
        desc=description,
        total=total,
        disable=not shown,
        delay=_QUIET_SECONDS,
        mininterval=0.2 if sys.stderr.isatty() else 5,  # a log file keeps every redrawn line
        leave=False,
        bar_format="{l_bar}{bar}| {elapsed} gone, {remaining} left",
    )
