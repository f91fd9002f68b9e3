"""Runs a program so that nothing that it starts outlives it, or outlives devflow.

Run as a script, this file ends the family of the process that it is given. For that it imports
nothing but the standard library.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

GRACE_SECONDS = 3  # between SIGTERM and SIGKILL

# The shell reads the family's leader, and then waits for word that the family has been ended.
_WATCHDOG = 'read -r leader; read -r word || exec "$@" $leader'


class Output:
    """The end of what comes through a pipe. A thread reads it, so that the writer never waits."""

    def __init__(self, pipe: IO[bytes] | None, most_bytes: int) -> None:
        self._kept = bytearray()
        self._most_bytes = most_bytes
        self._reader = threading.Thread(target=self._keep_end, args=(pipe,), daemon=True)
        self._reader.start()

    def _keep_end(self, pipe: IO[bytes] | None) -> None:
        if pipe is None:
            return
        with pipe:
            while chunk := pipe.read(1 << 16):
                self._kept.extend(chunk)
                del self._kept[: -self._most_bytes - 1]

    def read(self) -> "Kept":
        """Call it once the program has ended."""
        self._reader.join(2)  # A daemon that got away may hold the pipe open.
        text = bytes(self._kept).decode(errors="replace")
        return Kept(text, is_cut=len(self._kept) > self._most_bytes)


class Kept(NamedTuple):
    """A program's output, or the end of it."""

    text: str = ""
    is_cut: bool = False

    def last(self, characters: int) -> "Kept":
        return Kept(self.text[-characters:], self.is_cut or len(self.text) > characters)


def wait(process: "subprocess.Popen[bytes]", timeout: float) -> int | None:
    """The exit code, or None if time ran out."""
    try:
        return process.wait(timeout)
    except subprocess.TimeoutExpired:
        return None


def why_not_started(program: str, folder: Path, error: OSError | ValueError) -> str:
    reason = getattr(error, "strerror", error)
    if isinstance(error, FileNotFoundError) and "/" in program and (folder / program).is_file():
        reason = "its `#!` line names a program that is missing, or ends in a carriage return"
    return f"`{program}` could not start: {reason}"


@contextmanager
def started(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str] = os.environ,
    stdin: IO[bytes] | int = subprocess.DEVNULL,
    stderr: int = subprocess.STDOUT,
) -> Iterator["subprocess.Popen[bytes]"]:
    """A program in a session of its own, whose whole family is ended on leaving the block.

    It has no shell. Raises OSError or ValueError if it cannot start.
    """
    # A daemon leaves both its session and its parent, but it inherits this variable.
    mark = f"DEVFLOW_FAMILY_{os.urandom(8).hex().upper()}"
    watchdog = _start_watchdog(mark)
    assert watchdog.stdin is not None
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**environment, mark: "1"},
            bufsize=0,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=True,
        )
    except BaseException:
        watchdog.communicate()
        raise
    try:
        watchdog.stdin.write(b"%d\n" % process.pid)
        yield process
    finally:
        end_family(mark, process.pid)
        watchdog.communicate(b"stand down\n")
        process.wait()


def _start_watchdog(mark: str) -> "subprocess.Popen[bytes]":
    """A shell that ends the family if its pipe closes before it is told to stand down.

    The pipe closes however devflow dies, even by a signal that cannot be caught.
    """
    end_command = [sys.executable, "-I", __file__, mark]
    return subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG, "watchdog", *end_command],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def end_family(mark: str, leader: int | None = None) -> None:
    """End a process group and, where /proc shows them, the descendants that left it.

    They are asked first, so that git can remove its lock and a server can stop its containers.
    """
    group = [-leader] if leader else []
    family = _living_family(mark, leader, ())
    # No process is asked twice, since many take a second SIGTERM for an order to skip tidying.
    _send(signal.SIGTERM, family or group)
    deadline = time.monotonic() + GRACE_SECONDS
    while family and time.monotonic() < deadline:
        time.sleep(0.02)
        family = _living_family(mark, leader, family)

    _send(signal.SIGKILL, group)
    killed: set[int] = set()
    while family - killed:  # One may have started another since it was seen.
        _send(signal.SIGKILL, family - killed)
        killed |= family
        family = _living_family(mark, leader, family)


def _living_family(mark: str, leader: int | None, known: Collection[int]) -> set[int]:
    """The processes that are known, marked or in the leader's session, and their descendants."""
    family = []
    children = defaultdict(list)
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            pid = int(folder.name)
            after_name = (folder / "stat").read_bytes().rpartition(b")")[2]
            state, parent, _group, session = after_name.split()[:4]
            if state == b"Z":
                continue
            children[int(parent)].append(pid)
            if pid in known or int(session) == leader or _is_marked(folder, mark):
                family.append(pid)
    for member in family:  # The list grows as descendants are found.
        family += children.pop(member, [])
    return set(family)


def _is_marked(process: Path, mark: str) -> bool:
    return f"{mark}=".encode() in (process / "environ").read_bytes()


def _send(number: signal.Signals, targets: Collection[int]) -> None:
    for target in targets:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(target, number)


if __name__ == "__main__":
    end_family(sys.argv[1], *map(int, sys.argv[2:]))
