"""Gives one prompt to a new host process, and waits for its end."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from devflow.workflow import git, logs, processes
from devflow.workflow.auto import transcripts
from devflow.workflow.journal import SESSION_VARIABLES
from devflow.workflow.project import Project

_JSON_BYTES = 32 << 20  # More than a log keeps, as Codex names its session on the first line.


class Ending(NamedTuple):
    """How a host's session ended."""

    exit_code: int | None = None
    transcript: transcripts.Transcript = transcripts.Transcript(None, "", "")
    output: str = ""  # without secrets
    not_started: str = ""  # the reason
    was_interrupted: bool = False

    @property
    def last_words(self) -> str:
        return logs.tail(logs.redact(self.transcript.last_words) or self.output).strip()


def folders(project: Project) -> dict[str, str]:
    """The places outside the working files that a step writes to, by their placeholders."""
    found = {"devflow": str(project.folder)}
    for name, option in (("git", "--git-common-dir"), ("worktree_git", "--git-dir")):
        found[name] = str((project.top / git.git(project.top, "rev-parse", option)).resolve())
    return found


def ask(command: Sequence[str], top: Path, prompt: str, timeout: float) -> Ending:
    # A session that runs `auto` must not be credited with the work of those that it starts.
    inherited = ("DEVFLOW_SESSION", *SESSION_VARIABLES.values())
    environment = {name: value for name, value in os.environ.items() if name not in inherited}
    pipes: list[processes.Output] = []
    ending = Ending()
    with tempfile.TemporaryFile() as stdin:  # A pipe would block on a host that does not read.
        stdin.write(prompt.encode())
        stdin.seek(0)
        try:
            with processes.started(command, top, environment, stdin, subprocess.PIPE) as process:
                pipes.append(processes.Output(process.stdout, _JSON_BYTES))
                pipes.append(processes.Output(process.stderr, logs.LOG_BYTES))
                ending = Ending(processes.wait(process, timeout))
        except (OSError, ValueError) as error:
            return Ending(not_started=processes.why_not_started(command[0], top, error))
        except KeyboardInterrupt:
            ending = Ending(was_interrupted=True)

    streams = [pipe.read() for pipe in pipes]
    output = "".join(logs.whole_lines(stream.last(logs.LOG_BYTES)) for stream in streams)
    transcript = transcripts.read(streams[0].text if streams else "")
    return ending._replace(transcript=transcript, output=logs.redact(output))


def session_name(host: str, command: Sequence[str], session: str) -> str:
    """`HOST:ID`, as the journal's lines from inside that session have it."""
    if not session:
        return ""
    program = os.path.basename(command[0])
    return f"{program if program in SESSION_VARIABLES else host}:{session}"
