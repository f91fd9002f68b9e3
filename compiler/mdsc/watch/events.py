"""Wait for files to change, and hand the changes over when their writer has finished."""

import os
import time
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing

from msgspec import Struct

from mdsc import os_path
from mdsc.diagnostics import Diagnostic, MdsError

STEP_MILLISECONDS = 2  # a save is over when nothing else has changed for this long
TICK_MILLISECONDS = 100  # and a save that looks unfinished, for this long
LONGEST_WAIT_SECONDS = 3.0


def batches(
    folders: Callable[[], Collection[str]],
    is_unfinished: Callable[[set[str]], bool],
    *,
    recursive: bool = True,
) -> Iterator[set[str]]:
    """Sets of real paths, for ever, with an empty one at each quiet tick.

    The first comes once watching has begun, so a build that follows it misses no edit.
    """
    pending: set[str] = set()
    deadline = 0.0
    while True:
        watched = _identities(folders())
        with closing(_changes(watched, recursive)) as changes:
            for paths in changes:
                if not pending:
                    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
                pending |= paths
                is_early = _git_is_busy(watched) or (paths and is_unfinished(pending))
                should_wait = pending and is_early and time.monotonic() < deadline
                if not should_wait:
                    yield pending
                    pending = set()
                if _identities(folders()) != watched:
                    break


def _changes(folders: Collection[str], recursive: bool) -> Generator[set[str], None, None]:
    import watchfiles  # The language server uses this module too, and only polls.

    try:
        for changes in watchfiles.watch(
            *folders,
            watch_filter=None,
            step=STEP_MILLISECONDS,
            debounce=2 * TICK_MILLISECONDS,
            rust_timeout=TICK_MILLISECONDS,
            yield_on_timeout=True,
            recursive=recursive,
            ignore_permission_denied=True,
        ):
            # A folder that has a link to it may be reported under the link's name.
            paths = [os_path.with_slashes(path) for _, path in changes]
            parts = [os.path.split(path) for path in paths if "/.git/" not in path]
            parents = {folder for folder, _ in parts}
            real = {folder: os_path.realpath(folder) for folder in parents}
            if parts or not changes:
                yield {os_path.join(real[folder], name) for folder, name in parts}
    except (OSError, RuntimeError) as error:
        hint = "with WATCHFILES_FORCE_POLLING=1, files are polled instead"
        raise MdsError(Diagnostic("watch", f"cannot watch files: {error}", hint=hint)) from None


def _identities(folders: Collection[str]) -> dict[str, int]:
    """A folder that was deleted and made again is another one, and needs a new watch."""
    return {folder: os.stat(folder).st_ino for folder in folders if os.path.isdir(folder)}


def _git_is_busy(folders: Collection[str]) -> bool:
    """Half-way through a branch switch, sources and committed outputs do not belong together."""
    for folder in folders:
        while folder and not os.path.isdir(f"{folder}/.git"):
            folder = folder.rpartition("/")[0]
        if os.path.exists(f"{folder}/.git/index.lock"):
            return True
    return False


class _FileState(Struct, frozen=True):
    """A file's size, and enough else to notice any change to it."""

    size: int
    changed_at: int
    inode: int


Stamp = _FileState | None  # None for a file that is missing


def stamp(path: str) -> Stamp:
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return None
    # On Windows, `st_ctime` is when the file was made.
    changed_at = status.st_mtime_ns if os_path.IS_WINDOWS else status.st_ctime_ns
    return _FileState(status.st_size, changed_at, status.st_ino)


def is_half_saved(path: str) -> bool:
    """Some editors empty a file, or move it away, before they write the new text."""
    state = stamp(path)
    return state is None or state.size == 0


def names_below(prefix: str, paths: Collection[str]) -> set[str]:
    """Those of some paths that are in a folder, without that folder's prefix."""
    return {path.removeprefix(prefix) for path in paths if path.startswith(prefix)}
