"""Paths that are one file through a link, as when `.claude/skills` leads to `.agents/skills`.

The writer knows such a file by one path, as the file of every host that has a name for it. So it
is written once, and goes only with the last of those hosts.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import reduce

from msgspec import Struct
from msgspec.structs import replace

from mdsc import manifest
from mdsc.diagnostics import Diagnostic, count
from mdsc.manifest import Manifest, Record
from mdsc.write.folder import OutputFolder
from mdsc.write.records import PlannedFile


class United(Struct, frozen=True):
    """A manifest and a plan in which no two paths are one file."""

    old: Manifest
    files: Mapping[str, PlannedFile]
    has_aliases: bool = False
    warnings: tuple[Diagnostic, ...] = ()


def unite(folder: OutputFolder, old: Manifest, files: Mapping[str, PlannedFile]) -> United:
    groups = _paths_of_one_file(folder, old, files)
    if not groups:
        return United(old, files)
    records, united = dict(old.files), dict(files)
    passed_over: list[tuple[str, str]] = []
    for paths in groups:
        # The path with no link in it stays right if the link is taken away.
        name = min(paths, key=lambda path: (not folder.is_direct(path), path))
        if listed := [records.pop(path) for path in paths if path in records]:
            records[name] = _one_record(listed, folder, name)
        if planned := [path for path in paths if path in files]:
            first, *others = planned
            passed_over += [(path, first) for path in others if _differ(files[first], files[path])]
            united[name] = reduce(_one_file, [united.pop(path) for path in planned])
    if records != old.files:
        old = Manifest(records, old.projects)
    return United(old, united, True, (_warning(folder, passed_over),) if passed_over else ())


def _paths_of_one_file(
    folder: OutputFolder, old: Manifest, files: Mapping[str, PlannedFile]
) -> list[list[str]]:
    """In each group, the path of the project's first host comes first."""
    by_real_path = defaultdict(list)
    for path in {**files, **old.files}:
        is_shared = files[path].is_shared if path in files else bool(old.files[path].settings)
        if real := folder.follow(path) if is_shared else folder.real(path):
            by_real_path[real, is_shared].append(path)
    return [paths for paths in by_real_path.values() if len(paths) > 1]


def _one_record(records: list[Record], folder: OutputFolder, path: str) -> Record:
    if len(records) == 1:
        return records[0]
    if records[0].settings:
        return Record.of_claims(claim for record in records for claim in record.settings)
    found = folder.inspect(path)
    on_disk = manifest.digest(found.data) if found else None
    last = next((record for record in records if record.sha256 == on_disk), records[0])
    labels = {label for record in records for label in record.labels_of([last.project])}
    return replace(last, variants=tuple(sorted(labels)))


def _one_file(first: PlannedFile, other: PlannedFile) -> PlannedFile:
    """Where the two disagree, the first holds."""
    first = replace(first, variants=tuple(dict.fromkeys(first.variants + other.variants)))
    if first.block and other.block:
        sections = other.block.sections + first.block.sections  # The last of a label is written.
        return replace(first, block=replace(first.block, sections=sections))
    if first.settings is None or other.settings is None:
        return first
    values = {setting.keys: setting.value for setting in first.settings if not setting.is_item}
    added = [replace(new, value=values.get(new.keys, new.value)) for new in other.settings]
    return replace(first, settings=(*first.settings, *added))


def _differ(first: PlannedFile, other: PlannedFile) -> bool:
    if first.settings is None or other.settings is None:
        return first.data != other.data and not (first.block and other.block)
    values = {setting.keys: setting.value for setting in first.settings if not setting.is_item}
    return any(
        values.get(setting.keys, setting.value) != setting.value for setting in other.settings
    )


def _warning(folder: OutputFolder, passed_over: list[tuple[str, str]]) -> Diagnostic:
    path, first = min(passed_over)
    message = f"a link makes this one file with {first}, so it has that host's text"
    if len(passed_over) > 1:
        message += f"; so it is for {count(len(passed_over) - 1, 'other file')}"
    hint = "remove the link, and each host gets a text of its own"
    return replace(folder.problem(path, "host-overlap", message, hint), severity="warning")
