"""Calls every handler of an event and merges their replies.

Handlers import what they need when they run: a hook's time is nearly all start-up.
"""

import contextlib
import importlib
import sys

from devflow import repository
from devflow.hooks.protocol import Call, Handler, Reply
from devflow.hooks.secret_check import deny_secret_write


def _tracker_setup(call: Call) -> Reply:
    from devflow.tracker.setup import session_start_context

    return Reply(context=session_start_context(call.cwd, call.source))


def _workflow(name: str, *, shell_only: bool = False) -> Handler:
    def handle(call: Call) -> Reply | None:
        if (shell_only and not call.command) or not repository.uses_workflow(call.cwd):
            return None
        handler: Handler = getattr(importlib.import_module("devflow.workflow.hooks"), name)
        return handler(call)

    return handle


HANDLERS: dict[str, list[Handler]] = {
    "session-start": [_tracker_setup, _workflow("session_start")],
    "pre-tool": [deny_secret_write, _workflow("pre_tool", shell_only=True)],
    "tool-failed": [_workflow("tool_failed", shell_only=True)],
    "stop": [_workflow("stop")],
}


def dispatch(event: str, call: Call) -> Reply:
    replies = []
    for handler in HANDLERS[event]:
        if call.garbled and handler is not deny_secret_write:
            continue
        try:
            # The host reads standard output as JSON, so nothing else may reach it.
            with contextlib.redirect_stdout(sys.stderr):
                replies.append(handler(call) or Reply())
        except (Exception, SystemExit) as error:
            print(f"devflow hook {event}: skipped a handler: {error!r}", file=sys.stderr)
    return Reply(
        *("\n\n".join(filter(None, parts)) or None for parts in zip(*replies, strict=True))
    )
