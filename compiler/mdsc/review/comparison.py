"""Build a commit and the working tree in memory, and gather what a reviewer needs to know."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from mdsc import pipeline
from mdsc.config.request import BuildRequest
from mdsc.diagnostics import MdsError, count
from mdsc.incremental import Cache
from mdsc.language.loader import Loader
from mdsc.result import Build
from mdsc.review.budgets import BudgetUse, compare_budgets
from mdsc.review.diff.base import Base, find_base, find_former_places
from mdsc.review.diff.changes import compare
from mdsc.review.diff.git import CommitTree
from mdsc.review.diff.records import Change, File
from mdsc.review.failures import Failure, find_failures
from mdsc.review.loosening.find import find_loosenings
from mdsc.review.loosening.record import Loosening
from mdsc.review.matrix_report import describe_matrices
from mdsc.review.size.costs import standing_bytes
from mdsc.tree import PROJECT_FILE
from mdsc.variant_key import HOST_MATRIX


class StandingChange(Struct, frozen=True):
    """The bytes that one host sends with every request."""

    host: str
    before: int
    after: int

    def __str__(self) -> str:
        return f"by {count(self.after - self.before, 'byte')} to {self.after:,} on {self.host}"


class Review(Struct):
    """All that a report shows."""

    base: Base
    notices: list[str]
    loosened: list[Loosening]
    changes: list[Change]
    files: list[File]
    bytes_before: int  # of every output
    bytes_after: int
    standing: list[StandingChange]  # of each host that both sides have
    budgets: list[BudgetUse]
    failures: list[Failure]  # of the working tree's checks
    matrices: dict[str, dict[str, Any]]  # `describe_matrices`, with `flipped` in each cell

    @property
    def files_with_moves_joined(self) -> list[File]:
        """One that moved stands once, with both its sizes, so that it hides no real growth."""
        by_path = {file.path: file for file in self.files}
        for file in self.files:
            if file.moved_from and file.moved_from in by_path:
                by_path[file.path] = replace(file, before=by_path.pop(file.moved_from).before)
        return list(by_path.values())

    @property
    def rises(self) -> list[StandingChange]:
        return [change for change in self.standing if change.after > change.before]

    @property
    def all_notices(self) -> list[str]:
        """With one for all the hosts whose standing cost rises."""
        if not self.rises:
            return self.notices
        return [*self.notices, f"Every request grows: {'; '.join(map(str, self.rises))}."]

    @property
    def headline(self) -> str:
        """Such as "1 change in 2 outputs, 1 loosened check"."""
        changed = f"{count(len(self.changes), 'change')} in {count(len(self.files), 'output')}"
        loosened = count(len(self.loosened), "loosened check")
        if self.files and self.loosened:
            return f"{changed}, {loosened}"
        if self.files:
            return changed
        if self.loosened:
            return f"{loosened}, no output changes"
        return "No output changes"


def review(request: BuildRequest, ref: str | None = None) -> Review:
    """Raises MdsError if there is no base, or if the working tree does not compile."""
    commit = find_base(request.tree.root, ref)
    cache = Cache(Loader(request.tree))
    head = pipeline.build(request, cache)
    if head.compile_errors:
        raise MdsError(*head.compile_errors)
    project = _project_in(commit, request.tree.root)
    notices, loosened = [*head.notices, *project.notices], list(project.loosened)
    with closing(project.tree) as tree:
        # Nobody is told of the base's own warnings, so they are not looked for.
        base_request = replace(request, tree=tree, checks="declared")
        base = pipeline.build(base_request, Cache(Loader(tree, cache.loader.syntax)))
        differences = compare(base, head)
        if tree.exists(PROJECT_FILE):
            loosened += find_loosenings(base, head)
            notices += _notices_about(base, head)
    standing = _standing_changes(base, head, cache)
    return Review(
        base=commit,
        notices=notices,
        loosened=loosened,
        changes=differences.changes,
        files=differences.files,
        bytes_before=differences.bytes_before,
        bytes_after=differences.bytes_after,
        standing=standing,
        budgets=compare_budgets(base, head),
        failures=find_failures(head),
        matrices=_matrices(base, head),
    )


class _BaseProject(NamedTuple):
    """The project's files in the base, and what to say if they were not in the same folder."""

    tree: CommitTree
    notices: Sequence[str] = ()
    loosened: Sequence[Loosening] = ()


def _project_in(base: Base, root: Path) -> _BaseProject:
    tree = CommitTree(root, base.commit)
    if tree.exists(PROJECT_FILE):
        return _BaseProject(tree)
    notice = "The base does not have this project, so every output is new and no check is compared."
    if base.commit is None:
        return _BaseProject(tree, [notice])

    places = find_former_places(root, base.commit)
    if len(places.folders) == 1:
        tree.close()
        (folder,) = places.folders
        moved = f"The project has moved: the base has it at {posixpath.join(folder, PROJECT_FILE)}."
        return _BaseProject(CommitTree(places.top / folder, base.commit, places.top), [moved])
    folders = [f"{folder or '.'}/" for folder in (*places.folders, *places.submodules)]
    if not folders:
        return _BaseProject(tree, [notice])
    message = (
        f"the project may have come from {' or '.join(folders)}, and cannot be followed there, "
        "so any of its checks may have been loosened"
    )
    return _BaseProject(tree, [notice], [Loosening("unknown", message, PROJECT_FILE)])


def _notices_about(base: Build, head: Build) -> Iterator[str]:
    if base.compile_errors:
        error = base.compile_errors[0]
        place = f"{error.location}: " if error.location else ""
        yield (
            f"The base does not build ({place}{error.message}), "
            "so the outputs that it could not make are shown as new."
        )
    if base.config and head.config and base.config.spec.name != head.config.spec.name:
        yield "The project's `name` changed. The manifest lists its files under that name."


def _standing_changes(base: Build, head: Build, cache: Cache) -> list[StandingChange]:
    earlier = {build.host: build for build in base.host_builds}
    changes = []
    for build in head.host_builds:
        if build.host and build.host in earlier and not base.compile_errors:
            before = standing_bytes(earlier[build.host], cache)
            changes.append(StandingChange(build.host, before, standing_bytes(build, cache)))
    return changes


def _matrices(base: Build, head: Build) -> dict[str, dict[str, Any]]:
    """The working tree's matrices, in which each cell says whether it flipped."""
    old = base.config.every_matrix if base.config else {}
    new = describe_matrices(head.host_builds)
    if len(head.hosts) == 1:
        del new[HOST_MATRIX]
    elif head.hosts:  # The grid and the filter show only those that are built.
        new[HOST_MATRIX]["providers"] = head.hosts
        for row in new[HOST_MATRIX]["capabilities"].values():
            row["cells"] = {id: row["cells"][id] for id in head.hosts}
    for name, matrix in new.items():
        providers = old[name].providers if name in old else {}
        for capability, row in matrix["capabilities"].items():
            for id, cell in row["cells"].items():
                cell["flipped"] = False
                if id in providers and capability in providers[id].can:
                    cell["flipped"] = providers[id].can[capability] != cell["supported"]
    return new
