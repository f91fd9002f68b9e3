"""One run of a gate's check."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from devflow.workflow import logs, processes
from devflow.workflow.events import Outcome


class Attempt(NamedTuple):
    """What came of running a check."""

    outcome: Outcome
    reason: str = ""  # why it did not pass, unless the exit code says that
    exit_code: int | None = None
    output: str = ""


def run_command(
    command: Sequence[str], top: Path, timeout: float, environment: Mapping[str, str]
) -> Attempt:
    """Run a program whose exit code is its verdict."""
    if problem := needs_shell(command):
        return Attempt("error", problem)
    try:
        with processes.started(command, top, environment) as process:
            pipe = processes.Output(process.stdout, logs.LOG_BYTES)
            exit_code = processes.wait(process, timeout)
    except (OSError, ValueError) as error:
        return Attempt("error", processes.why_not_started(command[0], top, error))

    output = logs.whole_lines(pipe.read())
    if exit_code is None:
        return Attempt("error", f"it timed out after {timeout:g} seconds", output=output)
    return Attempt("failed" if exit_code else "passed", "", exit_code, output)


def needs_shell(command: Sequence[str]) -> str:
    """The command after `&&` or `||` would not run, and the gate could still pass."""
    for word in ("&&", "||"):
        if word in command:
            return f'`{word}` needs a shell; write [sh, -c, "the whole line"]'
    return ""
