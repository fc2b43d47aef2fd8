"""The progress that every long job shows."""

import sys
from typing import Any

_QUIET_SECONDS = 2
_SECONDS_BETWEEN_LINES = 15
_TIMES = "{elapsed} gone, {remaining} left"


def progress_bar(description: str, total: float, *, shown: bool = True) -> Any:
    """Return a tqdm bar on standard error, which appears only if the job turns out to be long.

    A log file or a pipe would keep every redrawing, so it gets a plain line now and then instead.
    """
    from tqdm import tqdm

    class Lines(tqdm):
        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if msg is None:  # and otherwise tqdm is wiping its bar
                print(self, file=sys.stderr)

    common: dict[str, Any] = {"desc": description, "total": total, "disable": not shown}
    if sys.stderr.isatty() or "ipykernel" in sys.modules:
        return tqdm(
            **common, leave=False, delay=_QUIET_SECONDS, bar_format="{l_bar}{bar}| " + _TIMES
        )
    return Lines(
        **common,
        leave=False,
        delay=_SECONDS_BETWEEN_LINES,
        mininterval=_SECONDS_BETWEEN_LINES,
        miniters=0,
        bar_format="{desc}: {percentage:.0f}%, " + _TIMES,
    )
