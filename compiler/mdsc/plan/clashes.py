"""Outputs whose paths cannot both exist."""

from collections.abc import Collection, Iterator

from msgspec import Struct

from mdsc.diagnostics import Diagnostic, Note
from mdsc.plan.sources import Entry
from mdsc.tree import all_folders_of, parent_of


class _FirstUse(Struct, frozen=True):
    """The first output whose path is a name, or lies below it."""

    spelling: str
    path: str
    entry: Entry


def path_clashes(outputs: Collection[tuple[str, Entry]]) -> Iterator[Diagnostic]:
    """Some file systems ignore letter case, and none lets one name be a file and a folder."""
    if not _may_clash([path for path, _ in outputs]):
        return
    uses: dict[str, _FirstUse] = {}
    for path, entry in outputs:
        # Go up from the file until a name is met that another output has used.
        name = path
        while name and name.casefold() not in uses:
            uses[name.casefold()] = _FirstUse(name, path, entry)
            name = parent_of(name)
        if not name:
            continue
        first = uses[name.casefold()]
        if first.path == path:
            if first.entry is not entry:
                yield same_path(entry, first.entry, path)
        elif first.spelling != name:
            problem = f"make {path} and {first.path}, which differ only in letter case"
            yield _clash(entry, first.entry, problem, "give them different paths")
        elif name in (path, first.path):
            problem = f"make {path} and {first.path}, so {name} is both a file and a folder"
            yield _clash(entry, first.entry, problem, "give them different paths")


def _may_clash(files: list[str]) -> bool:
    """A quick test of whether any two files or folders have one name."""
    names = [*files, *all_folders_of(files)]
    return len(set(map(str.casefold, names))) < len(names)


def same_path(entry: Entry, other: Entry, path: str) -> Diagnostic:
    return _clash(entry, other, f"both make {path}", _advice(entry, other))


def _clash(entry: Entry, other: Entry, problem: str, hint: str) -> Diagnostic:
    """An error about two outputs. `problem` follows the names of their sources."""
    message = f"{entry.source} and {other.source} {problem}"
    error = entry.destination_key.error("output-clash", message, hint)
    if other.rule is entry.rule:
        return error
    return error.noting(Note("the other output is at", other.destination_key.location))


def _advice(entry: Entry, other: Entry) -> str:
    spec = entry.rule.spec
    is_one_rule = entry.rule is other.rule
    if not all(one.rule.spec.from_ or one.rule.spec.copy or one.plugin for one in (entry, other)):
        return "declare this either in the project file or in a file of its own, and not in both"
    if entry.source == other.source and not is_one_rule:
        return "two outputs take this file; leave it out of one with `except`"
    if f"{entry.source}s" == other.source or f"{other.source}s" == entry.source:
        return "delete the one that is not the source, or add it to `except`"
    if is_one_rule and spec.name and "{name}" not in spec.name:
        return "`name` gives every source the same one; put `{name}` in it"
    if not spec.kind:
        return "give them different paths; `{path}`, or `{dir}` and `{name}`, tell sources apart"
    if is_one_rule and entry.folder != other.folder and not entry.own_folders + other.own_folders:
        return 'put their folders in their names, with `name: "{dir}-{name}"`'
    if not is_one_rule:
        return 'rename one, or give its output a name such as `name: "my-{name}"`'
    return "rename one"
