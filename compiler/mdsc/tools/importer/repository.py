"""Find the prompts that hosts read in a working repository."""

import os
import posixpath
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from mdsc import git, globs
from mdsc.diagnostics import Diagnostic, MdsError
from mdsc.ignores import Ignores
from mdsc.tools.importer.found import Audience, Prompt, Survey
from mdsc.tools.importer.places import (
    Place,
    files_in_settings,
    instruction_files,
    repository_hosts,
    repository_places,
    rule_format,
)
from mdsc.tools.importer.search import (
    IGNORED,
    SKILL_FILE,
    Search,
    is_in_use,
    is_readme,
    is_skill_file,
)
from mdsc.tree import Tree, folders_of


def survey_repository(tree: Tree) -> Survey:
    search = Search(tree)
    by_folder: dict[str, list[Place]] = defaultdict(list)
    for place in repository_places():
        if tree.exists(place.folder):
            by_folder[place.folder].append(place)
    found = [prompt for places in by_folder.values() for prompt in search.prompts_in(places)]
    found = _shared_with_others(search, [*found, *_instruction_files(search)])
    for host in repository_hosts():
        for path in filter(tree.exists, host.spec.sources.personal):
            search.omit(path, "personal")
    _omit_subprojects(search)

    in_folders = [prompt for prompt in found if not prompt.is_instruction_file]
    files = [prompt for prompt in found if prompt.is_instruction_file]
    hosts = {prompt.place.host for prompt in in_folders}
    # `AGENTS.md` shows that Codex is in use only if no other host that is in use reads it.
    for file in sorted(files, key=lambda file: not _has_one_owner(file.path)):
        is_unread = hosts.isdisjoint(_readers(file.path))
        if file.path in instruction_files() and (_has_one_owner(file.path) or is_unread):
            hosts.add(file.place.host)
    hosts = hosts or {file.place.host for file in files}
    prompts = _through_links(tree, in_folders) + _with_readers(search, files)
    in_order = [host.id for host in repository_hosts() if host.id in hosts]
    return Survey(prompts, in_order, search.omissions, is_pack=False)


def _omit_subprojects(search: Search) -> None:
    """A folder such as `web/.cursor/rules` serves only those who work in `web`."""
    folders = sorted({place.folder for place in repository_places()})
    pattern = f"*/**/{globs.any_of(map(globs.escape, folders))}"
    for path in search.finder.folders(pattern).names:
        top = next(path.removesuffix(f"/{one}") for one in folders if path.endswith(f"/{one}"))
        if is_in_use(f"{top}/") and not search.tree.is_in_submodule(path):
            search.omit(path, "a subfolder's own, for `mdsc import` in that folder")


def ignored_by_project(tree: Tree, paths: Iterable[str]) -> set[str]:
    ignores = Ignores(tree)
    return {path for path in paths if ignores.covers_route(path, is_folder=False, start="")}


def is_in_checkout(tree: Tree) -> bool:
    """A folder that a checkout around it ignores, as one of a home's files may, is not in that."""
    if tree.exists(".git"):
        return True
    question = ("check-ignore", "--no-index", f"./{tree.root.name}")
    try:
        process = git.start(tree.root.parent, *question, stderr=subprocess.DEVNULL)
    except OSError:
        return False
    process.communicate()
    return process.returncode == 1  # It is 0 for what is ignored, and 128 outside a checkout.


def ignored_by_git(tree: Tree, paths: Iterable[str]) -> set[str]:
    """Git also knows a user's own ignore lists, and which files are committed in spite of them."""
    if not is_in_checkout(tree):
        return ignored_by_project(tree, paths)
    options = ["-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    try:
        listing = git.run(tree.root, "ls-files", *options)
    except git.GitError as error:
        hint = "only git can tell which files are personal"
        raise MdsError(Diagnostic("git", f"git says: {error}", hint=hint)) from None
    ignored = {os.fsdecode(name).rstrip("/") for name in listing.split(b"\0")}
    return {path for path in paths if not ignored.isdisjoint([path, *folders_of(path), "."])}


def _shared_with_others(search: Search, prompts: list[Prompt]) -> list[Prompt]:
    """A copy of a personal file, or its translation, would be committed with the rest."""
    real = {path: search.tree.resolve(path) for prompt in prompts for path in prompt.files}
    ignored = ignored_by_git(search.tree, real.values())
    kept = []
    for prompt in prompts:
        if is_readme(prompt):
            search.omit(prompt.path, "a note for people")
        elif real[prompt.files[0]] in ignored:
            search.omit(prompt.path, IGNORED)
        elif prompt.path.endswith(f".local{prompt.place.suffix}"):
            search.omit(prompt.path, "personal")
        else:
            for path in prompt.files:
                if real[path] in ignored:
                    search.omit(path, IGNORED)
            files = tuple(path for path in prompt.files if real[path] not in ignored)
            kept.append(replace(prompt, files=files))
    return kept


def _through_links(tree: Tree, prompts: list[Prompt]) -> list[Prompt]:
    """A host that reaches a prompt through a link goes on doing so, and gets no file of its own.

    If no host has the real files, or a submodule has, they are the source where they are.
    """
    by_real_file: dict[str, list[Prompt]] = defaultdict(list)
    for prompt in prompts:
        is_real = all(tree.resolve(path) == path for path in prompt.files)
        is_real &= not tree.is_in_submodule(prompt.files[0])
        by_real_file[tree.resolve(prompt.files[0])].append(replace(prompt, is_copied=is_real))
    result = []
    for same in by_real_file.values():
        first = next((prompt for prompt in same if prompt.is_copied), same[0])
        linked = {prompt.place.host for prompt in same if not prompt.is_copied}
        if first.is_copied:
            linked.discard(first.place.host)
        result.append(replace(first, audience=first.audience.less(*linked)))
    return result


# Instruction files


def _instruction_files(search: Search) -> Iterator[Prompt]:
    for path in [*filter(search.tree.exists, instruction_files()), *_nested_files(search)]:
        if not search.is_text(path):
            continue
        if search.source(path).text.strip():
            place = Place(_readers(path)[0], "rule", "", ".md")
            yield Prompt(place, path, (path,), is_instruction_file=True)
        else:
            search.omit(path, "empty")


def _nested_files(search: Search) -> Iterator[str]:
    """Files such as `api/AGENTS.md`, unless they are part of a skill or of another repository."""
    names = [name for name in instruction_files() if not name.startswith(".")]
    found = search.anywhere([SKILL_FILE, *names])
    skills = {posixpath.dirname(path) for path in found if is_skill_file(path)}
    for path in found:
        folder = posixpath.dirname(path)
        is_ours = skills.isdisjoint(folders_of(path)) and not search.tree.is_in_submodule(path)
        if folder and is_ours and search.tree.resolve(folder) == folder:
            yield path


def _readers(path: str) -> list[str]:
    known = instruction_files()
    return known.get(path) or known[posixpath.basename(path)]


def _has_one_owner(path: str) -> bool:
    """`AGENTS.md` is the own file of several hosts, and the others are one host's each."""
    forms = [rule_format(host) for host in _readers(path)]
    return sum(bool(form and form.is_joined) for form in forms) < 2


def _with_readers(search: Search, files: list[Prompt]) -> list[Prompt]:
    """Each file is for the hosts that load it. One in each folder is also for those with none."""
    tree = search.tree
    readers: dict[str, set[str]] = defaultdict(set)  # by real path
    for file in files:
        readers[tree.resolve(file.path)].update(_readers(file.path))
    for file in files:
        for path in _imported(search, file):
            if path in readers:
                readers[path].add(file.place.host)
    for host in repository_hosts():
        for path in readers.keys() & files_in_settings(host.id, tree):
            readers[path].add(host.id)

    by_folder: dict[str, dict[str, Prompt]] = defaultdict(dict)
    served: dict[str, set[str]] = defaultdict(set)
    for file in sorted(files, key=lambda file: tree.resolve(file.path) != file.path):
        real = tree.resolve(file.path)
        folder = "" if file.path in instruction_files() else posixpath.dirname(file.path)
        served[folder] |= readers[real]
        if not any(real in known for known in by_folder.values()):
            by_folder[folder][real] = replace(file, is_copied=real == file.path)

    result = []
    for folder, by_real_path in by_folder.items():
        main = max(by_real_path, key=lambda real: len(readers[real]))
        for real, file in by_real_path.items():
            audience = Audience(frozenset(readers[real]))
            if real == main:
                audience = Audience().less(*(served[folder] - readers[real]))
            if not file.is_copied:
                audience = audience.less(*readers[real])
            result.append(replace(file, audience=audience))
    return result


def _imported(search: Search, file: Prompt) -> Iterator[str]:
    """The files that one brings in, as a `CLAUDE.md` does with `@AGENTS.md`."""
    form = rule_format(file.place.host)
    meaning = form.meanings.get(form.imports or "") if form else None
    if meaning:
        for match in re.finditer(meaning.match, search.source(file.path).text):
            yield posixpath.normpath(posixpath.join(posixpath.dirname(file.path), match["path"]))
