"""What the benchmarks share: side-by-side timing and Markdown tables."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence


def seconds(job: Callable[[], object]) -> float:
    """Return how long one call of `job` takes."""
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def side_by_side(*jobs: Callable[[], object], repeats: int = 3) -> list[float]:
    """Return each job's median time. The jobs take turns, so that a slow spell hits them alike."""
    rounds = [[seconds(job) for job in jobs] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print("| " + " | ".join(header) + " |")
    print("|" + "---|" * len(header))
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
