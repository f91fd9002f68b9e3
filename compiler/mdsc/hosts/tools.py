"""An agent's tools in a host's terms. A restriction is kept, or its loss is reported."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from mdsc.diagnostics import suggest
from mdsc.documents import KeyPath
from mdsc.hosts.prompt import Prompt

_ITEM = re.compile(r"(?:[^\s,(]|\([^)]*\)?)+")  # `Bash(git add, git commit)` is one
_MCP = re.compile(r"mcp__(.+?)(?:__(.+))?")


class Tools:
    def __init__(self, prompt: Prompt, project: str, servers: Collection[str]) -> None:
        self.prompt = prompt
        self.id, self.host, self.form = prompt.host.id, prompt.host.spec, prompt.form
        self.project = project
        self.servers = servers
        self.known = [*self.host.aliases, *self.host.aliases.values(), *self.host.tools]

    def front_matter(self) -> dict[str, Any]:
        """What stands for `tools` and `disallowedTools`."""
        keys = [key for key in ("tools", "disallowedTools") if key in self.prompt.declared]
        lists = {key: dict(self._read(key)) for key in keys}
        if not lists:
            return {}
        if "disallowedTools" in self.form.keys:
            return {key: self._written(self._names(tools)) for key, tools in lists.items()}
        denied = [self._tool_of(name) for name in lists.get("disallowedTools", ())]
        everything = self.host.tools if self.form.tools else self.host.aliases.values()
        tools = lists.get("tools", dict.fromkeys(everything, ("disallowedTools",)))
        tools = {
            name: at for name, at in tools.items() if not _is_denied(self._tool_of(name), denied)
        }
        if not self.form.tools:
            return self._approximate(tools, (keys[0],))
        names = self._names(tools)
        if more := [t for t, name in self.host.tools.items() if name in names and t not in tools]:
            message = f"{self.id} cannot grant these tools without also granting: {', '.join(more)}"
            self.prompt.warn((keys[0],), "host-approximate", message, "add them, to accept that")
        return {"tools": self._written(names)}

    def _read(self, key: str) -> Iterator[tuple[str, KeyPath]]:
        value = self.prompt.declared[key]
        items: list[tuple[Any, KeyPath]] = [(value, (key,))]
        if isinstance(value, list):
            items = [(item, (key, index)) for index, item in enumerate(value)]
        for item, at in items:
            if not isinstance(item, str):
                hint = "write `[]` for none, or leave the key out"
                self.prompt.error(at, "host-tool", f"`{key}` must be a list of names", hint)
                continue
            for name in _ITEM.findall(item):
                yield self.host.aliases.get(name, name), at
                if self._tool_of(name) not in self.known and not _MCP.fullmatch(name):
                    self._report_unknown(name, at)

    def _report_unknown(self, name: str, at: KeyPath) -> None:
        close = suggest(name, self.known)
        report = self.prompt.warn if self.host.native else self.prompt.error
        report(at, "host-tool", f"{self.id} has no known tool `{name}`", close or self._remedy)

    def _tool_of(self, name: str) -> str:
        tool = name.partition("(")[0]
        return self.host.aliases.get(tool, tool)

    @property
    def _remedy(self) -> str:
        return f"give it its own list with `hosts: {{{self.id}: {{tools: ...}}}}`, or map the tool"

    def _names(self, tools: dict[str, KeyPath]) -> list[str]:
        names = (self._name(tool, at) for tool, at in tools.items())
        return list(dict.fromkeys(filter(None, names)))

    def _name(self, tool: str, at: KeyPath) -> str | None:
        host = self.host
        if tool in host.tools:
            return host.tools[tool]
        if match := _MCP.fullmatch(tool):
            own = host.own_mcp_tool if match[1] in self.servers else None
            if form := own or host.mcp_tool:
                values = {"project": self.project, "server": match[1], "tool": match[2] or "*"}
                return re.sub(r"\{(\w+)\}", lambda name: values.get(name[1], name[0]), form)
        if host.native:
            return tool
        if match or self._tool_of(tool) in self.known:  # any other has had its error
            written = next((name for name, each in host.aliases.items() if each == tool), tool)
            message = f"{self.id} has no equivalent of the tool `{written}`"
            self.prompt.error(at, "host-tool", message, self._remedy)
        return None

    def _written(self, names: list[str]) -> Any:
        """No tools is an empty list, because a missing key would grant them all."""
        if self.form.tools == "permissions":
            return {"*": "deny"} | dict.fromkeys(names, "allow")
        return ", ".join(names) if self.form.tools == "text" and names else names

    def _approximate(self, tools: Collection[str], at: KeyPath) -> dict[str, Any]:
        writes = any(self._tool_of(tool) in self.host.writing_tools for tool in tools)
        keys = {} if writes else self.form.read_only
        outcome = "this agent can use every tool"
        if keys:
            outcome = f"`{next(iter(keys))}` makes this agent read-only, which only approximates it"
        message = f"{self.id} takes no list of tools, so {outcome}"
        hint = "to accept that, set `warnings: {host-approximate: off}`"
        self.prompt.warn(at, "host-approximate", message, hint)
        return keys


def _is_denied(tool: str, denied: Collection[str]) -> bool:
    """Where only part of a tool or server is denied, the whole goes: that errs on the safe side."""
    stem = tool.removesuffix("__*")
    for each in (name.removesuffix("__*") for name in denied):
        if stem == each or stem.startswith(f"{each}__") or each.startswith(f"{stem}__"):
            return True
    return False
