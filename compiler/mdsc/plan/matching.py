"""Apply the globs of `from`, `copy` and `except`, and say what is wrong with what they find."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from mdsc import globs, os_path
from mdsc.config.keys import ConfigKey
from mdsc.config.loaded import LoadedConfig, Rule
from mdsc.config.owner import outputs_in
from mdsc.config.schema import listed
from mdsc.diagnostics import Diagnostic, suggest
from mdsc.finder import BadLink, Finder, Found
from mdsc.plan.sources import source_key
from mdsc.tree import Tree, folders_of


class Matching:
    """One search of a project for its sources. It gathers the problems that it meets."""

    def __init__(self, config: LoadedConfig) -> None:
        self.config = config
        outs = [os_path.relpath(out, config.tree.root) for out in (config.declared_out, config.out)]
        self.finder = Finder(config.tree, outs, lambda folder: outputs_in(folder, config))
        self.problems: list[Diagnostic] = []
        self.seen: set[str] = set()  # what any rule matched, even if it then made an exception

    def patterns(self, rule: Rule) -> list[tuple[str, ConfigKey]]:
        """A rule's patterns as they apply from the root, each with its key."""
        patterns = []
        for index, pattern in enumerate(listed(rule.spec.from_ or rule.spec.copy)):
            key = source_key(rule) / index
            if pattern.startswith("/") or ".." in pattern.split("/"):
                raise key.fail("config", f"`{pattern}` leaves the project root")
            if pattern != "./":
                pattern = pattern.removeprefix("./")
            patterns.append((pattern, key))
        return patterns

    def files(self, pattern: str, rule: Rule, key: ConfigKey) -> list[str]:
        found = self.finder.files(pattern)
        if not found.names:
            self.report_no_match(pattern, "file", found, key)
        return self.accept(found, rule, key)

    def folders(self, pattern: str, rule: Rule, key: ConfigKey) -> list[str]:
        """The folders that a pattern such as `skills/*/` names. The root's name is empty."""
        found = self.finder.folders("" if pattern == "./" else pattern.rstrip("/"))
        if not found.names:
            self.report_no_match(pattern, "folder", found, key)
        return self.accept(found, rule, key)

    def accept(self, found: Found, rule: Rule, key: ConfigKey) -> list[str]:
        """The same as `usable`, for names that an output lays claim to."""
        self.seen.update(found.names)
        return self.usable(found, rule, key)

    def usable(self, found: Found, rule: Rule, key: ConfigKey) -> list[str]:
        """The names that can be used. The others are reported, unless the rule excepts them."""
        for link in found.bad_links:
            if not is_excepted(link.name, rule):
                self.problems.append(_bad_link(link, key))
        names = []
        for name in found.names:
            shown = name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")
            if shown == name:
                names.append(name)
            elif not is_excepted(name, rule):
                message = f"the name of {shown} is not UTF-8"
                self.problems.append(key.error("encoding", message, "rename it"))
        return names

    def report_no_match(self, pattern: str, noun: str, found: Found, key: ConfigKey) -> None:
        if any(link.is_match for link in found.bad_links):
            return  # That link is the cause, and has an error of its own.
        hint = "globs start at the project root, and never match `_*.mds`"
        if found.ignored:
            hint = (
                f"a wildcard passes over what .gitignore ignores, such as {found.ignored[0]}; "
                "name it outright, or take it back there with `!`"
            )
        elif noun == "file" and self.finder.folders(pattern).names:
            hint = f"it matches only folders; write `{pattern}/` for skills, or `{pattern}/**`"
        self.problems.append(key.error("config", f"`{pattern}` matches no {noun}", hint))


def _bad_link(link: BadLink, key: ConfigKey) -> Diagnostic:
    message = f"{link.name} is a symbolic link that {link.problem}"
    hint = "mend or remove it, or add it to `except`"
    if link.is_match:
        return key.error("source-link", message, hint)
    return key.warning("source-link", f"{message}, so it is not followed", hint)


def is_excepted(name: str, rule: Rule) -> bool:
    """Whether a rule's `except` names this file or folder, all that it holds, or a folder above."""
    candidates = [name, f"{name}/any", *folders_of(name)]
    patterns = listed(rule.spec.except_)
    return any(globs.select(pattern.rstrip("/"), candidates) for pattern in patterns)


def without_exceptions(
    rule: Rule, names: Iterable[str], folders: Collection[str], tree: Tree
) -> set[str]:
    """The names that a rule's `except` leaves. It may name one of `folders` without a last `/`."""
    remaining = set(names)
    patterns = listed(rule.spec.except_)
    names_by_folder = _names_by_folder(remaining) if patterns else {}
    for index, pattern in enumerate(patterns):
        key = rule.key / "except" / index
        excepted = set(globs.select(pattern, remaining))
        if pattern.endswith("/") or folders:
            for folder in globs.select(pattern.rstrip("/"), names_by_folder):
                excepted |= remaining.intersection(names_by_folder[folder])
        if remaining and excepted == remaining:
            raise key.fail("config", f"`{pattern}` leaves this output no source")
        if not (excepted or globs.is_glob(pattern) or _is_there(pattern, tree)):
            _refuse_misspelling(pattern, [*sorted(remaining), *folders], key)
        remaining -= excepted
    return remaining


def _is_there(pattern: str, tree: Tree) -> bool:
    """A name that exists, if only as a dangling link, is no misspelling."""
    return tree.exists(globs.unescape(pattern).rstrip("/"))


def _names_by_folder(names: Iterable[str]) -> dict[str, list[str]]:
    """Each name is listed under every folder above it."""
    by_folder = defaultdict(list)
    for name in names:
        for folder in folders_of(name):
            by_folder[folder].append(name)
    return by_folder


def _refuse_misspelling(path: str, names: Collection[str], key: ConfigKey) -> None:
    """A misspelt exception would publish the very draft that it was meant to hold back."""
    hint = suggest(PurePosixPath(path).stem, [PurePosixPath(name).stem for name in names])
    if hint:
        raise key.fail("config", f"`{path}` is not one of these sources", hint)
