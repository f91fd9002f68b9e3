"""Translates between a host's JSON and the records that handlers use."""

import json
import re
from pathlib import Path
from typing import Any

from devflow.hooks.protocol import Call, Reply

_SHELL_TOOLS = ("Bash", "Shell", "run_shell_command")
_CLAUDE_EVENTS = {
    "session-start": "SessionStart",
    "pre-tool": "PreToolUse",
    "tool-failed": "PostToolUseFailure",
    "stop": "Stop",
}
_OTHER_EVENTS = {
    "codex": {"tool-failed": "PostToolUse"},
    "gemini": {"pre-tool": "BeforeTool", "tool-failed": "AfterTool", "stop": "AfterAgent"},
}


def read_call(payload: str) -> Call:
    """Whatever the payload holds; a field of the wrong type counts as absent."""
    try:
        fields = json.loads(payload)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        tool = re.search(r'"tool_name"\s*:\s*"([\w.-]+)"', payload)
        return Call(Path(), tool_name=tool[1] if tool else "", garbled=True)

    tool_name = _text(fields.get("tool_name"))
    tool_input = fields.get("tool_input", {})
    if not isinstance(tool_input, dict):
        tool_input = {"input": tool_input}
    return Call(
        cwd=Path(_text(fields.get("cwd"))).absolute(),
        source=_text(fields.get("source")),
        tool_name=tool_name,
        tool_input=tool_input,
        command=_text(tool_input.get("command")) if tool_name in _SHELL_TOOLS else "",
        output=_text(fields.get("error")) or _printed(fields.get("tool_response")),
        stop_active=fields.get("stop_hook_active") is True,
    )


def write_reply(reply: Reply, event: str, host: str) -> str:
    """The host's JSON, or nothing when there is nothing to say. Claude Code's form is the default:
    Codex and Cursor read it too. It never says `allow`, which would skip the user's prompt."""
    answer: dict[str, Any] = {}
    specific = {"additionalContext": reply.context} if reply.context and event != "stop" else {}
    if event == "pre-tool" and reply.deny:
        if host == "gemini":
            answer = {"decision": "deny", "reason": reply.deny}
        else:
            specific |= {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
    if event == "stop" and reply.block:
        answer = {"decision": "deny" if host == "gemini" else "block", "reason": reply.block}
    if specific:
        name = _OTHER_EVENTS.get(host, {}).get(event, _CLAUDE_EVENTS[event])
        answer["hookSpecificOutput"] = {"hookEventName": name, **specific}
    return json.dumps(answer) + "\n" if answer else ""


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _printed(response: object) -> str:
    """Hosts without an event for failure report every command, some with its exit code."""
    if not isinstance(response, dict):
        return _text(response)
    if response.get("exit_code") == 0:
        return ""
    return "\n".join(filter(None, map(_text, response.values())))
