"""What a hook handler is given and what it answers, whichever host is asking."""

from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple


class Call(NamedTuple):
    """One event. A field that the event does not have is empty."""

    cwd: Path
    source: str = ""  # why the session started: startup, resume, clear, compact
    tool_name: str = ""
    tool_input: Mapping[str, object] = MappingProxyType({})
    command: str = ""  # only when the tool is the shell
    output: str = ""  # what a failed command printed
    stop_active: bool = False  # a stop hook has already sent the agent back once
    garbled: bool = False  # the payload did not parse, so at most the tool is known


class Reply(NamedTuple):
    """A handler's answer. Each part is text for the agent to read."""

    context: str | None = None
    deny: str | None = None  # why the tool call must not run
    block: str | None = None  # why the agent must not stop yet


Handler = Callable[[Call], Reply | None]
