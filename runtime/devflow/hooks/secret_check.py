"""Denies a write to Jira or Linear whose arguments still hold a secret."""

import re
from collections.abc import Iterator, Mapping

from devflow.hooks.protocol import Call, Reply

# Users name their servers as they like, so the trackers' own tool names count too.
_TRACKER_TOOL = (
    r"(?i)jira|atlassian|rovo|linear|executeWrite$"
    r"|^(?!.*(?:github|gitlab|gitea)).*_(?:save|create|update|add|edit)_(?:issue|comment|attachment)"
)
_READS = {"discover", "download", "fetch", "get", "info", "list", "lookup", "read", "search"}
_WRITES = {"add", "create", "delete", "edit", "post", "save", "set", "update", "upload", "write"}

_REMEDY = "Write the text to a file, run `devflow scrub --emit FILE`, and post the body it prints."


def deny_secret_write(call: Call) -> Reply | None:
    if not (call.tool_name.startswith("mcp_") and re.search(_TRACKER_TOOL, call.tool_name)):
        return None
    try:
        found = ", ".join(_secrets_in(call))
    except Exception:  # a write that cannot be checked must not go out
        return Reply(deny=f"devflow could not check this tracker write for secrets. {_REMEDY}")
    if not found:
        return None
    return Reply(
        deny=f"This tracker write holds a secret ({found}), so it was not sent. {_REMEDY} "
        "Tell the user to rotate the credential."
    )


def _secrets_in(call: Call) -> dict[str, int]:
    from devflow.scrub import LARGEST_INPUT, scrub
    from devflow.scrub.names import WORD

    # A tool that is not plainly a read counts as a write.
    words = {word.lower() for word in WORD.findall(call.tool_name.rpartition("__")[2])}
    if words & _READS and not words & _WRITES:
        return {}
    # NUL, unlike a line break, joins no two arguments into what looks like one secret.
    text = "\n\0\n".join(_texts(call.tool_input))
    # A host lets the call through when a hook runs out of time.
    if call.garbled or len(text) > LARGEST_INPUT:
        raise ValueError
    return scrub(text).counts


def _texts(value: object, key: str = "") -> Iterator[str]:
    """Every string in a JSON value, alone and as the value of its key."""
    from devflow.scrub import is_secret_name

    if isinstance(value, str):
        yield value
        if is_secret_name(key):
            yield f"{key}: {value}"
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, key)
    elif isinstance(value, Mapping):
        for name, item in value.items():
            yield name
            yield from _texts(item, name)
