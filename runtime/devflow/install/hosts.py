"""Which hosts the kit is installed for."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from devflow import home
from mdsc.diagnostics import Diagnostic

KNOWN = ("claude", "codex", "copilot", "cursor", "gemini", "opencode")
DEFAULT = "claude"

# A variable that moves a host's own folder, and where that folder is without it.
_MOVED_BY = {
    "claude": ("CLAUDE_CONFIG_DIR", "~/.claude"),
    "codex": ("CODEX_HOME", "~/.codex"),
    "opencode": ("XDG_CONFIG_HOME", "~/.config"),
}


def saved() -> list[str]:
    listed = home.read_manifest().get("hosts")
    return [host for host in KNOWN if isinstance(listed, list) and host in listed]


def including(asked: Collection[str]) -> list[str]:
    """The saved hosts and these: installing for one host never takes the kit from another."""
    wanted = {*saved(), *asked}
    return [host for host in KNOWN if host in wanted or "all" in wanted] or [DEFAULT]


def save(hosts: list[str]) -> None:
    home.save_manifest({**home.read_manifest(), "hosts": hosts})


def looking_elsewhere(hosts: Collection[str]) -> Iterator[Diagnostic]:
    """A warning for each host that has been told to read another folder than its usual one."""
    for host, (variable, usual) in _MOVED_BY.items():
        moved = os.environ.get(variable)
        if host in hosts and moved and _real(moved) != _real(usual):
            message = f"the kit is in {usual}, but {variable} makes {host} read {moved}"
            hint = f"unset {variable}, or make one folder a symbolic link to the other"
            yield Diagnostic("host-folder", message, hint=hint, severity="warning")


def _real(path: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))
