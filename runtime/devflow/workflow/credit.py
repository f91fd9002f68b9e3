"""What git shows an item to have done: its commits, its files, and what in them needs an audit."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from devflow.workflow import git
from devflow.workflow.command_words import named_tests
from devflow.workflow.events import FileChange
from devflow.workflow.history import Progress
from devflow.workflow.schema import Gate, Item, overlap

SAMPLED_FILES = 20


class Credit(NamedTuple):
    """The commit ranges and changed files of an item."""

    ranges: tuple[str, ...]
    files: tuple[str, ...]
    lost_its_start: bool = False  # Git has pruned that commit, so the latest range is unknown.


def credit(top: Path, progress: Progress, head: str) -> Credit:
    """What the item was credited with before, and all since its latest start."""
    start = progress.start
    if start is None or start.commit == head:
        return Credit(progress.ranges, progress.files)
    if not git.resolve(top, start.commit):
        return Credit(progress.ranges, progress.files, lost_its_start=True)
    files = {*progress.files, *git.changed_files(top, start.commit, head)}
    return Credit((*progress.ranges, f"{start.commit}..{head}"), tuple(sorted(files)))


def sample(top: Path, item: Item, work: Credit, head: str) -> tuple[FileChange, ...]:
    """Some of the item's files before and after it. Hashes outlast a pruned commit."""
    ranges = _readable_ranges(top, work)
    if not ranges:
        return ()
    # A rebase under way credits the item with other people's files, so its own are preferred.
    own = [path for path in work.files if overlap([path], item.paths)]
    paths = (own or work.files)[:SAMPLED_FILES]
    first_base, _ = ranges[0]
    before, after = git.blobs(top, first_base, paths), git.blobs(top, head, paths)
    changed = (path for path in paths if before[path] != after[path])
    return tuple(FileChange(path, before[path], after[path]) for path in changed)


def rewritten_tests(top: Path, work: Credit, gates: Iterable[Gate]) -> list[str]:
    """The tests that the gates name, and in which the item did more than add lines."""
    named = {path for gate in gates for path in named_tests(gate.run)}
    paths = [path for path in work.files if path in named]
    if not paths:
        return []
    found = set()
    for base, head in _readable_ranges(top, work):
        found.update(git.files_that_lost_lines(top, base, head, paths))
    return sorted(found)


def _readable_ranges(top: Path, work: Credit) -> list[tuple[str, str]]:
    """The base and head of each range whose commits git still has."""
    ranges = []
    for text in work.ranges:
        base, _, head = text.partition("..")
        if git.resolve(top, base) and git.resolve(top, head):
            ranges.append((base, head))
    return ranges
