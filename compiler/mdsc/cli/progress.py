"""A progress bar for a build that has taken more than a second, on a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from mdsc.project.outputs import Progress

PATIENCE_SECONDS = 1.0


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    show_after = time.monotonic() + PATIENCE_SECONDS
    bar: Any = None

    def advance(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and time.monotonic() > show_after:
            from rich import console, progress

            bar = progress.Progress(console=console.Console(stderr=True), transient=True)
            stack.enter_context(bar).add_task("")
        if bar:
            stage = "Rendering" if done < total else "Checking"
            bar.update(bar.task_ids[0], description=stage, completed=done, total=total + 1)

    with ExitStack() as stack:
        yield advance
