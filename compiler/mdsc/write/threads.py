"""Share work that is mostly the system's between two cores.

Python lets other threads run while it waits for the file system, or hashes a long text. More than
two threads are slower, since they queue for Python's own lock.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

Item = TypeVar("Item")

_FEWEST_SHARED = 50  # Fewer items are done before a thread could help.


def for_each(items: Iterable[Item], step: Callable[[Item], object]) -> None:
    """Do a step for each item, in any order. However this ends, no step is still running then."""
    waiting = deque(items)
    errors: list[Exception] = []
    helper_is_busy = threading.Lock()

    def work(take: Callable[[], Item]) -> None:
        while not errors:
            try:
                item = take()
            except IndexError:
                return
            try:
                step(item)
            except Exception as error:
                errors.append(error)

    def help_from_the_end() -> None:
        """The two threads then seldom work in the same folder."""
        with helper_is_busy:
            work(waiting.pop)

    try:
        if len(waiting) >= _FEWEST_SHARED:
            with suppress(RuntimeError):  # A container may allow no more threads.
                threading.Thread(target=help_from_the_end).start()
        work(waiting.popleft)
    finally:
        waiting.clear()
        _wait_for(helper_is_busy)
    if errors:
        raise errors[0]


def _wait_for(lock: threading.Lock) -> None:
    """Ctrl-C takes effect only afterwards, since the caller will clear up what the steps made."""
    try:
        with lock:
            pass
    except KeyboardInterrupt:
        _wait_for(lock)
        raise
