"""The layouts that nearly every build uses.

They are functions, so that such a build does not wait for Jinja2 to load. A format that is one
host's own is a template in `hosts/layouts`. Both sorts are given the same values.
"""

from collections.abc import Callable
from typing import Any

from mdsc.adapt.layouts.writers import renamed, to_json, to_toml, to_yaml
from mdsc.config.kinds import layout_templates

Values = dict[str, Any]


def _markdown(values: Values) -> str:
    body: str = values["body"]
    if not values["front_matter"]:
        return body
    return f"---\n{to_yaml(values['front_matter'])}---\n{body}"


def _toml(values: Values) -> str:
    return to_toml(values["front_matter"] | {values["form"].body: values["body"]})


def _codex_policy(values: Values) -> str:
    """Most skills need none, and an empty file is not written."""
    if values["kind"] == "command" or values["declared"].get("disable-model-invocation"):
        return to_yaml({"policy": {"allow_implicit_invocation": False}})
    return ""


def _hooks(values: Values) -> str:
    def group_of(hook: Values) -> Values:
        matcher = {"matcher": hook["matcher"]} if hook["matcher"] else {}
        return matcher | {"hooks": [{"type": "command", **hook["handler"]}]}

    events = {event: list(map(group_of, hooks)) for event, hooks in values["events"].items()}
    return to_json({"hooks": events})


def _servers(values: Values) -> str:
    servers = {}
    for name, server in values["servers"].items():
        kind = {"type": server.get("transport", "http")} if "url" in server else {}
        servers[name] = renamed(kind | server, transport=None)
    return to_json({"mcpServers": servers})


def _plugin(values: Values) -> str:
    return to_json({"name": values["project"], **values["plugin"]})


def _marketplace(values: Values) -> str:
    return to_json(values["marketplace"])


# Hosts' files, the users' too, know these by names of the same form as the templates'.
STANDARD_LAYOUTS: dict[str, Callable[[Values], str]] = {
    "markdown.j2": _markdown,
    "toml.j2": _toml,
    "codex-policy.yaml.j2": _codex_policy,
    "hooks.json.j2": _hooks,
    "mcp.json.j2": _servers,
    "plugin.json.j2": _plugin,
    "marketplace.json.j2": _marketplace,
}


def is_built_in(layout: str) -> bool:
    return layout in STANDARD_LAYOUTS or layout in layout_templates()
