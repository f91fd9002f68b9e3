"""Short globs that find exactly some prompts, where they are."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mdsc import globs
from mdsc.config.kinds import KINDS
from mdsc.finder import Finder
from mdsc.tools.importer.found import Prompt, Survey
from mdsc.tools.importer.places import Place
from mdsc.tools.importer.search import SKILL_FILE
from mdsc.tree import folders_of, is_within


class Selection(NamedTuple):
    """An output's `from` and `except`."""

    patterns: list[str]
    exceptions: list[str]
    plugin_files: list[str]  # those exceptions that are no prompts, and must still ship


def or_template(name: str) -> str:
    """A glob for a name and its `.mds` form, so that a source can become a template."""
    stem, _, extension = name.rpartition(".")
    return f"{stem}.{{{extension},mds}}"


def glob_for(folder: str, place: Place, is_deep: bool) -> str:
    """All the prompts in a folder, which is itself a glob."""
    if not place.suffix:
        return posixpath.join(folder, "**/" if is_deep else "*/")
    stem = "**/*" if is_deep else "*"
    return posixpath.join(folder, or_template(f"{stem}.{place.extension}"))


def select(finder: Finder, survey: Survey, group: list[Prompt]) -> Selection:
    """For prompts of one kind, whose files have one extension."""
    by_folder: dict[str, list[Prompt]] = defaultdict(list)
    selection = Selection([], [], [])
    for prompt in group:
        if _stands_alone(prompt):
            selection.patterns.append(outright(prompt))
        else:
            by_folder[_folder_glob(prompt, survey)].append(prompt)
    wanted = {prompt.path for prompt in group}
    faults = {omission.path for omission in survey.omissions if omission.is_fault}
    accounted_for = faults.union(*(prompt.files for prompt in survey.prompts))
    covered: set[str] = set()
    for folder, prompts in sorted(by_folder.items()):
        if covered.issuperset(prompt.path for prompt in prompts):
            continue
        pattern, found = _best_glob(finder, folder, prompts)
        unwanted = found - wanted
        is_unfit = len(unwanted - faults) > len(prompts)
        if is_unfit or any(prompt.path not in found for prompt in prompts):
            selection.patterns.extend(map(outright, prompts))
            continue
        selection.patterns.append(pattern)
        covered |= found
        selection.exceptions.extend(_shortly(folder, unwanted, found))
        if prompts[0].place.suffix:
            shipped = {path for path in unwanted - accounted_for if _is_in_plugin(path, survey)}
            selection.plugin_files.extend(_shortly(folder, shipped, found))
    for path in sorted(faults):
        if exactly(path) not in selection.exceptions and _is_met(path, group, selection):
            selection.exceptions.append(exactly(path))
    return selection


def _stands_alone(prompt: Prompt) -> bool:
    """Whether what lies beside it is no prompt of its sort, so that no wildcard is wanted."""
    return bool(prompt.is_instruction_file or prompt.new_name or prompt.path in ("", prompt.plugin))


def exactly(path: str) -> str:
    """A glob for one path. YAML cannot hold a byte that is not UTF-8, so `?` stands for that."""
    return re.sub("[\udc80-\udcff]", "?", globs.escape(path))


def _folder_glob(prompt: Prompt, survey: Survey) -> str:
    """The folder of a prompt's place, with one glob for the same folder in all plugins."""
    folder, plugin = prompt.place.folder, prompt.plugin
    if len(survey.plugins) < 2 or not plugin or not is_within(folder, plugin):
        return globs.escape(folder)
    plugins = posixpath.join(globs.escape(posixpath.dirname(plugin)), "*")
    return plugins + globs.escape(folder.removeprefix(plugin))


def _best_glob(finder: Finder, folder: str, prompts: list[Prompt]) -> tuple[str, set[str]]:
    """A glob for the prompts in a folder, with the paths that it finds."""
    place = prompts[0].place
    is_deep = any("/" in prompt.below for prompt in prompts)
    if place.suffix:
        is_deep |= KINDS[place.kind].keeps_folders and posixpath.basename(folder) not in ("", "*")
        pattern = glob_for(folder, place, is_deep)
        return pattern, set(finder.files(pattern).names)
    # A build warns of a folder that is no skill, unless `**` matched it.
    paths = {prompt.path for prompt in prompts}
    is_deep |= not paths.issuperset(finder.folders(posixpath.join(folder, "*")).names)
    pattern = glob_for(folder, place, is_deep)
    skills = set(map(posixpath.dirname, finder.files(pattern + SKILL_FILE).names)) - {""}
    return pattern, {skill for skill in skills if skills.isdisjoint(folders_of(skill))}


def _shortly(folder: str, paths: set[str], among: set[str]) -> Iterator[str]:
    """Globs for some paths: one for all of a name, such as `README.md`, where that is exact."""
    by_name = defaultdict(set)
    for path in sorted(paths):
        by_name[posixpath.basename(path)].add(path)
    for name, namesakes in by_name.items():
        pattern = posixpath.join(folder, exactly(name))
        if set(globs.select(pattern, among)) == namesakes and len(namesakes) > 1:
            yield pattern
        else:
            yield from map(exactly, sorted(namesakes))


def _is_in_plugin(path: str, survey: Survey) -> bool:
    return any(is_within(path, plugin) for plugin in survey.plugins)


def outright(prompt: Prompt) -> str:
    if prompt.place.suffix:
        return or_template(globs.escape(prompt.path))
    return f"{globs.escape(prompt.path) or '.'}/"


def _is_met(path: str, group: list[Prompt], selection: Selection) -> bool:
    """Whether a build would come upon a broken file while it looks for a group's sources."""
    if any(not prompt.place.suffix and is_within(path, prompt.path) for prompt in group):
        return True
    names = [path, posixpath.dirname(path), f"{path}/any.mds"]
    return any(globs.select(pattern.rstrip("/"), names) for pattern in selection.patterns)
