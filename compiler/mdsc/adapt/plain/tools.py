"""The limits that a source puts on its tools, in a form that another host can keep.

Where the two hosts' tools do not match, the prompt gets fewer of them, with a warning.
"""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any

from msgspec import Struct

from mdsc.adapt.plain.dialect import Dialect
from mdsc.adapt.prompt import LeftOut, Prompt
from mdsc.adapt.tools import MCP_TOOL, is_denied, split_names
from mdsc.config.host_schema import Restriction
from mdsc.config.hosts import Host
from mdsc.config.kinds import KINDS
from mdsc.config.schema import listed
from mdsc.diagnostics.records import Topic
from mdsc.language.front_matter_slips import unread_key

_EVERY_TOOL = "*"


class Limits(Struct, frozen=True):
    """What a source permits, by the tools' neutral names."""

    # Each name in the source's list, with the tools that it grants. None if there is no list.
    granted: dict[str, list[str]] | None
    denied: list[str]
    key: str  # where the source says so


class ToolKeys(Struct, frozen=True):
    """How a host is told of those limits."""

    neutral: dict[str, Any]  # `tools` and `disallowedTools`, which are yet to be translated
    native: dict[str, Any]  # keys that are written as they are
    preface: str = ""  # text to put before the body


def restricting_keys(prompt: Prompt, dialect: Dialect) -> dict[str, Restriction]:
    """The keys of this source that limit its tools."""
    known = _keys_for_lists(prompt, dialect)
    for key, value in (dialect.format.read_only | dialect.format.also_read_only).items():
        if prompt.declared.get(key) == value:
            known.setdefault(key, "read-only")
    return {key: effect for key, effect in known.items() if prompt.declared.get(key) is not None}


def _keys_for_lists(prompt: Prompt, dialect: Dialect) -> dict[str, Restriction]:
    known: dict[str, Restriction] = {}
    if KINDS[prompt.kind].has_tools:
        known = {"tools": "allows", "disallowedTools": "denies"}
    return known | dialect.format.restrictions


def tool_keys(prompt: Prompt, dialect: Dialect) -> ToolKeys:
    """Raises LeftOut if the host would let a read-only prompt write, or its list is unread."""
    if not (prompt.declared or prompt.is_toml or "tools" in prompt.allowed):
        _refuse_unread_lists(prompt, dialect)
    if "tools" not in prompt.allowed:
        _refuse_lost_hooks(prompt, dialect)
    limits = _read_limits(prompt, dialect)
    if limits is None:
        return ToolKeys({}, {})
    if prompt.format.tools:
        return ToolKeys(_as_lists(prompt, limits), {})
    return _without_lists(prompt, limits)


def _refuse_unread_lists(prompt: Prompt, dialect: Dialect) -> None:
    """A translation would add front matter that works, and so give the prompt every tool."""
    for key in _keys_for_lists(prompt, dialect):
        if span := unread_key(prompt.text, key):
            reason = f"its `{key}` is not in front matter, and would limit nothing"
            raise LeftOut(reason, span, "put `---` on line 1, and again below the last key")


def _refuse_lost_hooks(prompt: Prompt, dialect: Dialect) -> None:
    """A prompt's own hook may be all that keeps it from misusing a tool, and none is translated."""
    hooks = prompt.declared.get("hooks")
    for event in dialect.format.refusing_hooks:
        if isinstance(hooks, dict) and hooks.get(event):
            reason = f"its `{event}` hook can refuse a tool, and {prompt.host.id} would not run it"
            hint = "accept that with `allow: [tools]`"
            raise LeftOut(reason, prompt.span_of_key(("hooks",)), hint)


def _read_limits(prompt: Prompt, dialect: Dialect) -> Limits | None:
    keys = restricting_keys(prompt, dialect)
    allowed: list[str] | None = None
    denied: list[str] = []
    for key, effect in keys.items():
        value = prompt.declared[key]
        denied_names: list[str] = []
        if effect == "read-only":
            denied += prompt.host.spec.writing_tools
        elif isinstance(value, dict) or effect == "rules":
            kept, denied_names = _read_rules(prompt, key, value)
            if _EVERY_TOOL in denied_names:
                allowed = kept
                denied_names.remove(_EVERY_TOOL)
        elif effect == "allows":
            allowed = _names_in(value)
        else:
            denied_names = _names_in(value)
        for name in denied_names:
            denied += _denied_by(prompt, key, name, dialect)
    granted = None
    if allowed is not None and _EVERY_TOOL not in allowed:
        granted = {name: _neutral_tools(name, dialect.host) for name in allowed}
    if granted is None and not denied:
        return None
    return Limits(granted, list(dict.fromkeys(denied)), next(iter(keys)))


def _names_in(value: Any) -> list[str]:
    """A list that is not valid YAML comes as text, with its brackets and quotes."""
    if isinstance(value, list):
        return [name for item in value for name in split_names(str(item), at_spaces=False)]
    return [name.strip("'\"") for name in split_names(str(value).strip("[]"))]


def _read_rules(prompt: Prompt, key: str, value: Any) -> tuple[list[str], list[str]]:
    """The tools that a table such as `{edit: deny, bash: {"git *": allow}}` keeps, and denies."""
    rules = value if isinstance(value, dict) else {_EVERY_TOOL: value}
    kept, denied = [], []
    for name, rule in rules.items():
        verdicts = list(rule.values()) if isinstance(rule, dict) else [rule]
        if not any(verdict in (False, "deny") for verdict in verdicts):
            kept.append(name)
        elif all(verdict in (False, "deny") for verdict in verdicts):
            denied.append(name)
        else:
            denied.append(name)
            _report_lost(prompt, key, name, "cannot limit a tool by patterns")
        if "ask" in verdicts and name in kept:
            message = f"{prompt.host.id} asks before using `{name}` only if its own settings say so"
            prompt.warn((key,), "host-approximate", message, None, Topic("asks", name))
    return kept, denied


def _denied_by(prompt: Prompt, key: str, name: str, dialect: Dialect) -> list[str]:
    """Where part of a tool is denied, as in `Bash(rm *)`, all of it is."""
    tool = name.partition("(")[0]
    tools = _neutral_tools(tool, dialect.host)
    if tools and tool != name:
        _report_lost(prompt, key, tool, "cannot limit a tool by patterns")
    elif not tools:
        message = f"{prompt.host.id} has no tool like `{name}`, so the rule on it is left out"
        prompt.warn((key,), "host-approximate", message, None, Topic("lost rule", name))
    return tools


@lru_cache(maxsize=4096)
def _neutral_tools(name: str, host: Host) -> list[str]:
    """The tools that one of a host's names stands for. An unknown name stands for none."""
    spec = host.spec
    for pattern, tools in spec.sources.tools.items():
        if re.fullmatch(pattern, name, re.IGNORECASE):
            return listed(tools)
    tools = [tool for tool, own_name in spec.tools.items() if own_name == name]
    if tools:
        return tools
    if name in spec.aliases:
        return [spec.aliases[name]]
    if name in spec.aliases.values() or MCP_TOOL.fullmatch(name):
        return [name]
    if spec.mcp_tool:
        pattern = re.escape(spec.mcp_tool).replace(r"\{server\}", r"(?P<server>[\w-]+?)")
        mcp = re.fullmatch(pattern.replace(r"\{tool\}", r"(?P<tool>[\w-]+|\*)"), name)
        if mcp and mcp.groupdict().keys() == {"server", "tool"}:
            return [f"mcp__{mcp['server']}__{mcp['tool']}"]
    return []


def _as_lists(prompt: Prompt, limits: Limits) -> dict[str, list[str]]:
    """Lists that this host can keep without granting a tool that the source does not."""
    spec, kind_format = prompt.host.spec, prompt.format
    can_deny = "disallowedTools" in kind_format.keys or kind_format.tools == "permissions"
    lists = {}
    if can_deny and limits.denied:
        names = {spec.tools.get(tool) for tool in limits.denied} - {None}
        lists["disallowedTools"] = [
            *(tool for tool, name in spec.tools.items() if name in names),
            *filter(MCP_TOOL.fullmatch, limits.denied),
        ]
    granted = limits.granted
    if granted is None:
        if can_deny:
            return lists
        _report_lost(prompt, limits.key, "mcp__*", "can only list the tools to keep")
        granted = {tool: [tool] for tool in _remaining(spec.tools, limits) if spec.tools[tool]}

    wanted = _remaining([tool for tools in granted.values() for tool in tools], limits)
    permitted = _remaining(_with_covered(wanted, prompt), limits)
    lists["tools"] = []
    for name, tools in granted.items():
        kept = []
        for tool in tools:
            if tool in wanted:
                kept += _smallest_grant(tool, permitted, prompt)
        if not kept and (not tools or _remaining(tools, limits)):
            _report_lost(prompt, limits.key, name, "has no tool that does as much and no more")
        lists["tools"] += kept
    lists["tools"] = list(dict.fromkeys(lists["tools"]))
    return lists


def _remaining(tools: Collection[str], limits: Limits) -> list[str]:
    return [tool for tool in dict.fromkeys(tools) if not is_denied(tool, limits.denied)]


def _with_covered(tools: list[str], prompt: Prompt) -> list[str]:
    """With the tools that could do nothing that these cannot."""
    covers = prompt.host.spec.covers
    return [*tools, *(covered for tool in tools for covered in covers.get(tool, []))]


def _smallest_grant(tool: str, permitted: list[str], prompt: Prompt) -> list[str]:
    """A tool with those that share its name on this host; nothing if that is too much."""
    spec = prompt.host.spec
    if MCP_TOOL.fullmatch(tool):
        # A host that can only deny has no way to keep one MCP tool without keeping all.
        can_name_it = spec.mcp_tool and prompt.format.tools != "permissions"
        return [tool] if can_name_it else []
    name = spec.tools.get(tool)
    sharing = [other for other in spec.tools if name and spec.tools[other] == name]
    return sharing if set(sharing) <= set(permitted) else []


def _report_lost(prompt: Prompt, key: str, name: str, reason: str) -> None:
    id = prompt.host.id
    message = f"{id} {reason}, so this {prompt.kind} does without `{name}`"
    hint = f"give it its own list with `hosts: {{{id}: {{tools: ...}}}}`, or map the tool"
    prompt.warn((key,), "host-tool", message, hint, Topic("lost tool", name))


def _without_lists(prompt: Prompt, limits: Limits) -> ToolKeys:
    """For a host that takes no list. What it can hold a prompt to is, at most, not to write."""
    id, kind_format = prompt.host.id, prompt.format
    writing_tools = prompt.host.spec.writing_tools
    if limits.granted is None:
        usable = _remaining(writing_tools, limits)
        preface = f"Do not use these kinds of tool: {_in_words(limits.denied)}."
    else:
        tools = [tool for name, tools in limits.granted.items() for tool in tools or [name]]
        usable = _remaining(tools, limits)
        preface = f"Use only these kinds of tool: {_in_words(usable)}."
        if not usable:
            preface = "Use no tools."
    # Part of a tool, as in `Bash(npm test)`, may write as the whole does.
    aliases = prompt.host.spec.aliases
    writes = any(aliases.get(tool.partition("(")[0], tool) in writing_tools for tool in usable)

    # Nothing is known of what an MCP tool or an extension does.
    may_write = writes or any(not _is_built_in(tool, limits) for tool in usable)

    native = {} if writes else kind_format.read_only
    is_enforced = bool(native) and kind_format.enforces_read_only
    if "tools" in prompt.allowed:
        return ToolKeys({}, native, preface)
    if not may_write and not is_enforced:
        reason = f"it may only read, and {id} would let it write"
        hint = "to accept that, add `allow: [tools]` to its front matter or its output"
        raise LeftOut(reason, prompt.span_of_key((limits.key,)), hint)
    outcome = "is only told which to use"
    if is_enforced:
        outcome = "is made read-only, and told which to use"
    message = f"{id} takes no list of tools, so this {prompt.kind} {outcome}"
    hint = f"add `hosts: {{{id}: false}}` to leave it out, or `allow: [tools]` to accept that"
    prompt.warn((limits.key,), "host-approximate", message, hint, Topic("no lists", id))
    return ToolKeys({}, native, preface)


def _is_built_in(tool: str, limits: Limits) -> bool:
    is_unknown = limits.granted is not None and limits.granted.get(tool) == []
    return not is_unknown and not MCP_TOOL.fullmatch(tool)


def _in_words(tools: list[str]) -> str:
    return ", ".join(f"`{tool}`" for tool in tools)
