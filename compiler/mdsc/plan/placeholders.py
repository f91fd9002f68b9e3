"""Placeholders such as `{name}`, in the paths and names that a project file gives."""

import re
from collections.abc import Collection

from mdsc.config.keys import ConfigKey
from mdsc.config.kinds import KINDS
from mdsc.diagnostics import choices
from mdsc.tree import inside

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def check_placeholders(
    pattern: str, known: Collection[str], key: ConfigKey, matrices: Collection[str] = ()
) -> None:
    """Raises MdsError if braces would end up in a file's name."""
    for name in _PLACEHOLDER.findall(pattern):
        if name in known:
            continue
        hint = choices(name, known, "placeholders")
        if name in matrices:
            hint = f"add `each: {name}`"
        raise key.fail("config", f"`{{{name}}}` means nothing here", hint)
    if re.search("[{}]", _PLACEHOLDER.sub("", pattern)):
        message = f"`{pattern}` has a brace that is part of no placeholder"
        raise key.fail("config", message, "a placeholder has one pair of braces, as in `{name}`")


def fill_path(pattern: str, name: str, folder: str, file: str, suffix: str) -> str:
    """The pattern has passed `check_placeholders`. `file` is the last part of `{path}`.

    `suffix` is what `.{ext}` stands for, so a file with no extension gains no dot.
    """
    # The values are not scanned again, so braces in a file's name stay text.
    path = pattern.replace(".{ext}", "{suffix}").format(
        name=name, dir=folder, path=inside(folder, file), ext=suffix[1:], suffix=suffix
    )
    if not folder and "{dir}" in pattern:
        path = path.replace("//", "/")
        if not pattern.startswith("/"):
            path = path.removeprefix("/")
    return path.removeprefix("./")


def fill_name(pattern: str, name: str, folder: str, kind: str | None) -> str:
    """Fill `{name}` and `{dir}`. An empty `{dir}` takes its separator with it."""
    if not folder:
        pattern = re.sub(r"\{dir\}[-_./]|[-_./]?\{dir\}", "", pattern)
    if kind and not KINDS[kind].keeps_folders:
        folder = folder.replace("/", "-")
    values = {"name": name, "dir": folder}
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), pattern)
