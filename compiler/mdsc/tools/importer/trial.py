"""Build a draft in memory, and see what in it would fail or would change a file."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mdsc import os_path, pipeline
from mdsc.config.request import BuildRequest
from mdsc.diagnostics import Source
from mdsc.result import Build
from mdsc.tools.importer.found import Omission, Prompt
from mdsc.tools.importer.outputs import Outputs
from mdsc.tools.importer.places import files_in_settings, rule_format
from mdsc.tree import PROJECT_FILE, EditedTree, FileType, Tree, folders_of


class Obstacle(NamedTuple):
    """A prompt cannot go to a host, since something of the user's is at `path`."""

    prompt: Prompt
    host: str
    path: str


class _TreeWithCopies(EditedTree):
    """A folder as it will be once the copies are made."""

    def __init__(self, tree: Tree, copies: dict[str, str], new_files: dict[str, bytes]) -> None:
        super().__init__(tree.root, {tree.path(name): data for name, data in new_files.items()})
        self._copies = copies
        self._folders: dict[str, dict[str, FileType]] = defaultdict(dict)
        for copy in copies:
            for name in (copy, *folders_of(copy)):
                folder, last = posixpath.split(name)
                self._folders[folder][last] = FileType.FILE if name == copy else FileType.FOLDER

    def _resolve(self, name: str) -> str:
        if name in self._copies or name in self._folders:
            return name
        return super()._resolve(name)

    def _read(self, name: str, limit: int) -> bytes:
        return super()._read(self._copies.get(name, name), limit)

    def exists(self, name: str) -> bool:
        return name in self._copies or name in self._folders or super().exists(name)

    def is_executable(self, name: str) -> bool:
        return super().is_executable(self._copies.get(name, name))

    def listing(self, folder: str) -> dict[str, FileType]:
        return super().listing(folder) | self._folders.get(folder, {})


def try_build(tree: Tree, text: str, copies: dict[str, str], new_files: dict[str, bytes]) -> Build:
    draft = Source(PROJECT_FILE, text)
    afterwards = _TreeWithCopies(tree, copies, new_files)
    return pipeline.build(BuildRequest(afterwards, project_text=draft))


def failing_prompts(build: Build, outputs: Outputs) -> dict[Prompt, Omission]:
    """The prompts whose own files hold an error."""
    messages = {error.file: error.message for error in build.errors}
    failing = {}
    for prompt, source in outputs.sources.items():
        folder = source.removesuffix(prompt.files[0].removeprefix(prompt.path))
        for file in prompt.files:
            message = messages.get(folder + file.removeprefix(prompt.path))
            if message:
                failing[prompt] = Omission(prompt.path, message, is_fault=True)
    return failing


def blocked_paths(build: Build) -> set[str]:
    """The paths at which this build would change something, or could not write."""
    plan, out = build.compare(), build.out
    blocked = {path for path in plan.written if _is_occupied(str(out), path)}
    blocked.update(plan.removed)
    problems = [*plan.conflicts, *plan.errors]
    blocked.update(os_path.relpath(problem.file, out) for problem in problems if problem.file)
    # Two hosts' folders may be one through a link. The host with the real folder writes it.
    for path in plan.written:
        real = os_path.relpath(os_path.realpath(out / path), os_path.realpath(out))
        if real != path and real in build.files:
            blocked.add(path)
    return blocked


def _is_occupied(out: str, path: str) -> bool:
    """Whether something is at a path, or a file or a dangling link where its folder should be."""
    folders = [os_path.join(out, folder) for folder in folders_of(path)]
    if any(os.path.lexists(folder) and not os.path.isdir(folder) for folder in folders):
        return True
    return os.path.lexists(os_path.join(out, path))


def obstacles(build: Build, outputs: Outputs, blocked: set[str]) -> list[Obstacle]:
    """If a file cannot take more rules, the rule that it holds already is not at fault."""
    found = [place for place in _destinations(build, outputs) if place.path in blocked]
    intruders = [obstacle for obstacle in found if _intrudes(obstacle, build.request.tree)]
    return intruders or found


def _intrudes(obstacle: Obstacle, tree: Tree) -> bool:
    prompt, host, path = obstacle
    if path in prompt.files:
        return False
    form = rule_format(host)
    is_shared_file = prompt.place.kind == "rule" and not path.startswith(".")
    # A host that only reads another's file gets a file of its own once that host is out.
    is_its_own = bool(form and form.is_joined) and path not in files_in_settings(host, tree)
    return not is_shared_file or is_its_own


def _destinations(build: Build, outputs: Outputs) -> Iterator[Obstacle]:
    """Every file of the build, with its host and the prompt that it belongs to."""
    for host_build in build.host_builds:
        host = str(host_build.host)
        owners = {}
        for prompt, source in outputs.sources.items():
            if prompt.audience.includes(host):
                owners[source if prompt.place.suffix else posixpath.dirname(source)] = prompt
        adapted = host_build.adapted
        files = [
            file for path, file in adapted.by_neutral_path.items() if path not in adapted.withheld
        ]
        for file in (*files, *adapted.outputs.values()):
            names = (file.entry.source, *folders_of(file.entry.source))
            owner = next((owners[name] for name in names if name in owners), None)
            if owner:
                yield Obstacle(owner, host, file.path)
