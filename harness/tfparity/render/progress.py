"""Progress: a bar on a terminal, and a line every few seconds in a log."""

import contextlib
import time
from collections.abc import Callable, Iterator

from rich.console import Console

_LOG_SECONDS = 5


@contextlib.contextmanager
def progress(total: int, unit: str, step: float = 1) -> Iterator[Callable[[], None]]:
    """Gives the function that counts `step` more as done. With a total of 0, nothing is shown."""
    console, done, due = Console(stderr=True, highlight=False), 0.0, time.monotonic() + _LOG_SECONDS

    def log() -> None:
        nonlocal done, due
        done += step
        if total and time.monotonic() > due:
            console.print(f"{done:.0f}/{total} {unit}")
            due = time.monotonic() + _LOG_SECONDS

    if total and console.is_interactive:
        from rich.progress import BarColumn, MofNCompleteColumn, Progress

        with Progress(
            BarColumn(), MofNCompleteColumn(), unit, console=console, transient=True
        ) as bar:
            task = bar.add_task(unit, total=total)
            yield lambda: bar.advance(task, step)
    else:
        if total:
            console.print(f"Running {total} {unit}")
        yield log
