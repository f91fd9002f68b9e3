"""Runs one gate as a real process, and turns what happened into a record."""

import os
import re
import signal
import subprocess
import threading
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from devflow.scrub import is_secret_name, scrub
from devflow.workflow import git
from devflow.workflow.events import GateRan
from devflow.workflow.project import Project, local_folder
from devflow.workflow.schema import Gate

TAIL_BYTES = 2000
LOG_BYTES = 1 << 20

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_CUT_LINE = re.compile(r".{0,4000}\n|\S*")

_running: set[int] = set()


class _Ending(NamedTuple):
    exit_code: int | None
    output: str
    error: str = ""


def run_gate(project: Project, name: str, gate: Gate, item: str) -> GateRan:
    before, began = git.fingerprint(project.top), time.monotonic()
    exit_code, output, error = _execute(gate, project.top)
    duration = round(time.monotonic() - began, 3)
    if not error and git.fingerprint(project.top) != before:
        error = "files changed while it ran; have git ignore what it writes, then run it again"

    redacted = _redact(output).encode()
    log = local_folder(project.origin) / "logs" / f"{name}-{os.urandom(4).hex()}.log"
    log.parent.mkdir(exist_ok=True)
    log.write_bytes(redacted)
    tail = redacted[-TAIL_BYTES:].decode(errors="ignore")
    outcome: Literal["passed", "failed", "error"]
    outcome = "error" if error else "failed" if exit_code else "passed"
    path = log.relative_to(project.origin).as_posix()
    return GateRan(name, gate.run, before, outcome, exit_code, duration, tail, path, error, item)


def end_gates_on_signals() -> None:
    """A gate has a session of its own, so a signal that ends devflow would leave it running."""

    def end(number: int, frame: object) -> None:
        for leader in list(_running):
            _end_family(leader)
        os._exit(128 + number)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, end)


def _execute(gate: Gate, top: Path) -> _Ending:
    try:
        process = subprocess.Popen(
            gate.run,
            cwd=top,
            bufsize=0,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        return _Ending(None, "", f"`{gate.run[0]}` could not start: {reason}")

    kept = bytearray()

    def read() -> None:
        assert process.stdout
        with process.stdout as pipe:
            while chunk := pipe.read(1 << 16):
                kept.extend(chunk)
                del kept[: -LOG_BYTES - 1]

    reader = threading.Thread(target=read, daemon=True)
    try:
        _running.add(process.pid)
        reader.start()
        exit_code, problem = process.wait(gate.timeout), ""
    except subprocess.TimeoutExpired:
        exit_code, problem = None, f"it timed out after {gate.timeout:g} seconds"
    finally:
        _end_family(process.pid)
        _running.discard(process.pid)
        process.wait()
    reader.join(2)  # a daemon that got away may hold the pipe open
    output = bytes(kept).decode(errors="replace")
    if len(kept) > LOG_BYTES:
        # The cut may have split a secret, which would no longer be recognised.
        output = _CUT_LINE.sub("[earlier output is not kept]\n", output, count=1)
    return _Ending(exit_code, output, problem)


def _end_family(leader: int) -> None:
    """Kill the gate's process group and, where /proc shows them, descendants that left it."""
    children, family = defaultdict(list), []
    for stat in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            _, parent, _, session = (stat / "stat").read_bytes().rpartition(b")")[2].split()[:4]
            if int(session) == leader:
                family.append(int(stat.name))
            else:
                children[int(parent)].append(int(stat.name))
    for member in family:
        family += children.pop(member, [])
    for target in (-leader, *family):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)


def _redact(output: str) -> str:
    text = _COLOUR.sub("", output)
    values = (value for name, value in os.environ.items() if is_secret_name(name))
    secrets = {line.strip() for value in values for line in value.splitlines()}
    for secret in sorted(secrets, key=len, reverse=True):
        # Switches such as AUTH=1 or USE_TOKEN=true are no secret, and would shred the output.
        if len(secret) > 3 and secret.lower() not in ("true", "false", "none"):
            text = text.replace(secret, "[REDACTED:env]")
    return scrub(text).text
