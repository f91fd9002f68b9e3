"""Turn prompts into as few items of `outputs:` as will do, and say where their copies go."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

from msgspec.structs import replace

from mdsc import globs
from mdsc.config.hosts import DEFAULT_DIALECT
from mdsc.config.kinds import KINDS
from mdsc.finder import Finder
from mdsc.tools.importer.found import Audience, Prompt, Survey
from mdsc.tools.importer.patterns import glob_for, or_template, outright, select
from mdsc.tools.importer.places import instruction_files, plugin_host
from mdsc.tree import Tree

_NESTED_FILES = "folders"  # holds the copies of files such as `api/AGENTS.md`
_NAMESAKES = "namesakes"  # holds the copies of prompts that only their folders tell apart


class Outputs(NamedTuple):
    """The items of `outputs:`, and the source of each prompt's text."""

    items: list[dict[str, Any]]
    copies: dict[str, str]  # the original of each file that is to be copied, by the copy's path
    sources: dict[Prompt, str]


def describe_outputs(tree: Tree, survey: Survey, home: str) -> Outputs:
    """`home` is the folder for the copies."""
    outputs = Outputs([], {}, {})
    copied = [prompt for prompt in survey.prompts if prompt.is_copied]
    files = [prompt for prompt in copied if prompt.is_instruction_file]
    in_folders = [prompt for prompt in copied if not prompt.is_instruction_file]
    _copy_instruction_files(files, home, outputs)
    _copy_prompts(in_folders, home, outputs)
    groups: dict[object, list[Prompt]] = defaultdict(list)
    for prompt in survey.prompts:
        if not prompt.is_copied:
            place = prompt.place
            form = place.kind, place.host, place.extension
            # What is excepted for the skills beside it is still part of a skill at the root.
            is_alone = prompt.new_name or not prompt.path
            groups[form, prompt.audience, prompt.path if is_alone else None].append(prompt)
            outputs.sources[prompt] = prompt.files[0]
    finder = Finder(tree)
    for group in groups.values():
        selection = select(finder, survey, group)
        outputs.items.append(_item(group, selection.patterns, selection.exceptions))
        for pattern in selection.plugin_files:
            path = posixpath.join(globs.fixed_part(pattern), "{path}")
            when = Audience(frozenset([plugin_host().id])).condition
            outputs.items.append({"copy": pattern, "to": path, "when": when})
    return outputs


def _item(
    group: list[Prompt], patterns: list[str], exceptions: list[str], **more: str | None
) -> dict[str, Any]:
    """One output, for prompts that agree in their kind, their host and their audience."""
    first, place = group[0], group[0].place
    keys = {
        "from": patterns[0] if len(patterns) == 1 else patterns,
        "except": exceptions,
        "kind": place.kind,
        "name": first.new_name,
        "written_for": place.host,
        **more,
        "when": first.audience.condition,
    }
    if first.new_name and first.plugin is not None:  # In its plugin it stays where it is.
        folder = posixpath.relpath(f"/{posixpath.dirname(first.files[0])}", f"/{first.plugin}")
        keys |= {"written_for": plugin_host().id, "kept_in": folder}
    return {key: value for key, value in keys.items() if value}


def _copy_instruction_files(files: list[Prompt], home: str, outputs: Outputs) -> None:
    nested: dict[object, list[Prompt]] = defaultdict(list)
    for file in files:
        name = posixpath.basename(file.path)
        if file.path not in instruction_files():
            nested[name, file.audience, file.new_name].append(file)
            continue
        # A source that is named as its file needs no `file`.
        is_named_so = name.endswith(".md") and (
            name == file.path or name not in instruction_files()
        )
        if not is_named_so:
            name = file.path.lstrip(".").replace("/", "-").removesuffix(".md") + ".md"
        _copy(file, f"{home}/{name}", outputs)
        patterns = [or_template(f"{home}/{name}")]
        outputs.items.append(_item([file], patterns, [], file=None if is_named_so else file.path))
    taken = set()
    for group in nested.values():
        name = posixpath.basename(group[0].path)
        folder = next(free for free in _numbered(_NESTED_FILES) if (free, name) not in taken)
        taken.add((folder, name))
        for file in group:
            _copy(file, f"{home}/{folder}/{file.path}", outputs)
        outputs.items.append(_item(group, [or_template(f"{home}/{folder}/**/{name}")], []))


def _copy_prompts(prompts: list[Prompt], home: str, outputs: Outputs) -> None:
    """Sources that go to the same hosts in the same way share a folder."""
    users: dict[str, list[Prompt]] = defaultdict(list)  # of each source
    for prompt in prompts:
        users[prompt.same_as or prompt.path].append(prompt)
    groups: dict[object, list[list[Prompt]]] = defaultdict(list)
    renamed = []
    for equals in users.values():
        if any(prompt.new_name for prompt in equals):
            renamed.append(equals)
        else:
            groups[tuple((prompt.place, prompt.audience) for prompt in equals)].append(equals)

    taken = set()
    for group in sorted(groups.values(), key=_widest_first):
        folder = next(name for name in _folder_names(group[0]) if name not in taken)
        taken.add(folder)
        for equals in group:
            for prompt in reversed(equals):
                _copy(prompt, f"{home}/{folder}/{prompt.below}", outputs)
        for of_one_host in zip(*group, strict=True):
            place = of_one_host[0].place
            is_deep = any("/" in prompt.below for prompt in of_one_host)
            pattern = glob_for(f"{home}/{folder}", place, is_deep or place.has_folders)
            is_usual = place.is_usual and (place.has_folders or not is_deep)
            is_usual &= not any(map(_is_named_as_instruction_file, of_one_host))
            kept_in = None if is_usual else place.folder
            outputs.items.append(_item(list(of_one_host), [pattern], [], kept_in=kept_in))
    for equals in renamed:
        _copy_renamed(equals, home, outputs)


def _copy_renamed(equals: list[Prompt], home: str, outputs: Outputs) -> None:
    """Its output has a fixed `name`, so no wildcard may find a later prompt for that output."""
    path = f"{home}/{_NAMESAKES}/{equals[0].path.lstrip('.')}"
    for prompt in reversed(equals):
        _copy(prompt, path, outputs)
    for prompt in equals:
        pattern = outright(replace(prompt, path=path))
        kept_in = posixpath.dirname(prompt.files[0])
        outputs.items.append(_item([prompt], [pattern], [], kept_in=kept_in))


def _is_named_as_instruction_file(prompt: Prompt) -> bool:
    """A build would take a rule such as `.cursor/rules/AGENTS.mdc` for `AGENTS.md`."""
    name = posixpath.basename(prompt.path).removesuffix(prompt.place.suffix) + ".md"
    return prompt.place.kind == "rule" and name in map(posixpath.basename, instruction_files())


def _widest_first(group: list[list[Prompt]]) -> tuple[object, ...]:
    first = group[0][0]
    kind = list(KINDS).index(first.place.kind)
    return kind, first.audience.only is not None, -len(group), first.place.host != DEFAULT_DIALECT


def _folder_names(equals: list[Prompt]) -> Iterator[str]:
    """The names that a group's folder could have, the plainest first."""
    folder = f"{equals[0].place.kind}s"
    hosts = "-".join(prompt.place.host for prompt in equals)
    if equals[0].audience.only is None:
        yield folder
    else:
        hosts += "-only"
    yield from (f"{name}/{folder}" for name in _numbered(hosts))


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def _copy(prompt: Prompt, path: str, outputs: Outputs) -> None:
    copies = {path + file.removeprefix(prompt.path): file for file in prompt.files}
    outputs.copies.update(copies)
    outputs.sources[prompt] = next(iter(copies))
