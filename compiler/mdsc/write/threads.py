"""Share work that is mostly the system's between two cores.

Python lets other threads run while it waits for the file system, or hashes a long text.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

Item = TypeVar("Item")

_FEWEST_SHARED = 16  # Fewer items are done sooner than a thread can help.


def for_each(items: Iterable[Item], step: Callable[[Item], object]) -> None:
    """Do a step for each item, in any order. However this ends, no step is still running then.

    More than two threads were slower, since they queue for Python's own lock.
    """
    waiting = deque(items)
    errors: list[Exception] = []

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

    # The threads start at opposite ends, so that they seldom work in the same folder.
    helper = threading.Thread(target=work, args=[waiting.pop])
    try:
        if len(waiting) >= _FEWEST_SHARED:
            with suppress(RuntimeError):  # A container may allow no more threads.
                helper.start()
        work(waiting.popleft)
    finally:
        waiting.clear()
        if helper.is_alive():
            helper.join()
    if errors:
        raise errors[0]
