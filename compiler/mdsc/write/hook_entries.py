"""Recognise a hook's entry in a settings file after someone has changed it.

An entry is one command, or a group that has its commands in a list under `hooks`.
"""

import re
from enum import IntEnum
from itertools import product
from typing import Any

_SCRIPT = re.compile(r"(?<!\S)\S*/[\w-]+\.\w+(?!\S)")
# A build puts these before a command that another host would run a second time, and before one
# that needs another host's variable for the project's folder.
_GUARD = re.compile(r'(?:\[ -z "(?:\$\w+)+" \] \|\| exit 0; |export \w+="[^"]*"; )+: mdsc; ')


class Likeness(IntEnum):
    """How much another entry's command is like ours."""

    NONE = 0
    SAME_SCRIPT = 1
    MORE_WORDS = 2
    SAME_COMMAND = 3


def likeness(ours: Any, other: Any) -> Likeness:
    pairs = product(commands(ours), commands(other))
    return max((_likeness_of(mine, theirs) for mine, theirs in pairs), default=Likeness.NONE)


def _likeness_of(mine: str, theirs: str) -> Likeness:
    if mine == theirs:
        return Likeness.SAME_COMMAND
    if f" {mine} " in f" {theirs} ":
        return Likeness.MORE_WORDS
    script = _SCRIPT.search(mine)
    if script and script[0] in theirs.split():
        return Likeness.SAME_SCRIPT
    return Likeness.NONE


def commands(value: Any) -> list[str]:
    """The commands of an entry, at any depth."""
    if isinstance(value, list):
        return [command for item in value for command in commands(item)]
    if not isinstance(value, dict):
        return []
    if isinstance(value.get("command"), str):
        return [unguarded(value["command"])]
    return commands(list(value.values()))


def unguarded(value: Any) -> Any:
    """An entry as its author wrote it, before it was imported."""
    if isinstance(value, dict):
        return {key: unguarded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [unguarded(item) for item in value]
    if isinstance(value, str) and (guard := _GUARD.match(value)):
        return value[guard.end() :]
    return value


def grouped_hooks(entry: Any) -> list[Any]:
    if isinstance(entry, dict) and isinstance(entry.get("hooks"), list):
        return list(entry["hooks"])
    return []


def readings(entry: Any) -> list[Any]:
    """An entry, and what it may have been before someone added hooks to its group."""
    plain = without_empty_matcher(entry)
    return [entry, plain, *(plain | {"hooks": [hook]} for hook in grouped_hooks(entry))]


def without_empty_matcher(entry: Any) -> Any:
    """People often write `"matcher": ""`, which is the same as none."""
    if isinstance(entry, dict) and entry.get("matcher") == "":
        return {key: value for key, value in entry.items() if key != "matcher"}
    return entry


def replace_in(entry: dict[str, Any], old: Any, new: Any) -> None:
    """Change the one of an entry's `readings` that is `old`."""
    if old in (entry, without_empty_matcher(entry)):
        entry.update(new)
    else:
        entry["hooks"][entry["hooks"].index(old["hooks"][0])] = new["hooks"][0]


def added_to(ours: Any, edited: Any) -> list[Any]:
    """A group of the hooks that someone added to ours, if there are any."""
    group = grouped_hooks(edited)
    if len(group) < 2:
        return []
    group.remove(max(group, key=lambda hook: likeness(ours, hook)))
    return [edited | {"hooks": group}]
