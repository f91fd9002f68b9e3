"""Compare the files of two builds: which there are, where they go, and what they hold."""

import codecs
import os
from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from functools import partial
from typing import NamedTuple

from mdsc import os_path
from mdsc.config.keys import ConfigKey
from mdsc.render.as_saved import is_just_its_text
from mdsc.render.outputs import Output
from mdsc.result import Build
from mdsc.review.diff import alignment
from mdsc.review.diff.alignment import Row
from mdsc.review.diff.change_list import ChangeList
from mdsc.review.diff.edits import Edits
from mdsc.review.diff.git import converted_by_git
from mdsc.review.diff.moves import find_renames, made, moves_by_source
from mdsc.review.diff.records import Cause, Change, File, Kind, providers_of, reach
from mdsc.review.diff.sequences import Gap
from mdsc.review.diff.text_changes import TextChanges
from mdsc.variant_key import HOST_MATRIX, Choice

_Pair = tuple[Output, Output]  # a file in the base, and in the working tree


class Differences(NamedTuple):
    """How two builds differ, by edit and by file."""

    changes: list[Change]
    files: list[File]
    bytes_before: int  # of every output
    bytes_after: int


def compare(base: Build, head: Build) -> Differences:
    old, new = _outputs_to_compare(base, head), _outputs_to_compare(head, base)
    comparison = _Comparison(base, head)
    comparison.add_files(old, new)
    files = []
    for path in sorted(comparison.changed_paths):
        before = len(old[path].data) if path in old else None
        after = len(new[path].data) if path in new else None
        choices = reach(head, new[path]) if path in new else reach(base, old[path])
        if path in old and path in new:
            choices = _with_lost(choices, reach(base, old[path]))
        files.append(File(path, before, after, choices, comparison.former_paths.get(path)))
    return Differences(comparison.changes.in_order(), files, _total_bytes(old), _total_bytes(new))


def _with_lost(now: tuple[Choice, ...], before: tuple[Choice, ...]) -> tuple[Choice, ...]:
    """An output also changes for a provider that no longer gets it."""
    if now == before:
        return now
    matrices = {choice.matrix for choice in now}
    return now + tuple(was for was in before if was.matrix in matrices and was not in now)


def _outputs_to_compare(build: Build, other: Build) -> dict[str, Output]:
    """An output that only the other side publishes counts as missing from this one."""
    return {
        path: output
        for path, output in made(build.outputs).items()
        if path in build.planned_files or path not in other.planned_files
    }


def _total_bytes(outputs: dict[str, Output]) -> int:
    return sum(len(output.data) for output in outputs.values())


class _Comparison:
    """The changes between two builds, and the paths that they reach."""

    def __init__(self, base: Build, head: Build) -> None:
        edits = self._edits = Edits(base, head)
        self.base, self.head = base, head
        self.changes = ChangeList(edits)
        self.changed_paths: set[str] = set()
        self.former_paths: dict[str, str] = {}  # of the files that have moved
        self._texts = TextChanges(edits, self.changes)

    def add_files(self, old: dict[str, Output], new: dict[str, Output]) -> None:
        self._add_new_folder(new)
        gone = [old[path] for path in sorted(old.keys() - new.keys())]
        fresh = [new[path] for path in sorted(new.keys() - old.keys())]
        kept = self._add_comings_and_goings(gone, fresh)
        for path in sorted(old.keys() & new.keys()):
            self._add_handling(old[path], new[path])
            kept += self._versions(old[path], new[path])
        differing = [(before, after) for before, after in kept if before.data != after.data]
        self._add_line_ends(differing)
        for before, after in differing:
            if _is_binary(before) or _is_binary(after):
                self._add("binary", after, [], [])
            elif not _has_same_text(before, after):
                self._texts.add(before, after)
                self.changed_paths.add(after.path)

    def _add(
        self, kind: Kind, output: Output, old: list[str], new: list[str], cause: Cause | None = None
    ) -> None:
        """Record a change to a file as a whole. `old` and `new` are the lines that show it."""

        def rows() -> list[Row]:
            pairs = alignment.pair_lines(old, new, Gap(0, len(old), 0, len(new)))
            return [alignment.row(old, new, pair) for pair in pairs]

        in_base = kind == "removed"
        cause = cause or Cause(output.entry.source, 0, in_base)
        choices = reach(self.base if in_base else self.head, output)
        self.changes.effect(kind, [cause], (*old, *new), rows).add(output.path, choices, rows)
        self.changed_paths.add(output.path)

    # Which files there are, and where

    def _add_new_folder(self, outputs: dict[str, Output]) -> None:
        """Every published file moves with `out`, and `out` may move with the project."""
        base, head = self.base, self.head
        if not (base.config and head.config) or base.out == head.out:
            return
        top = os.path.commonpath([base.request.tree.root, head.request.tree.root])
        old, new = (f"{os_path.relpath(build.out, top)}/" for build in (base, head))
        cause = _cause_at(head.config.key / "out")
        for path in sorted(outputs.keys() & head.planned_files.keys()):
            self._add("moved", outputs[path], [old], [new], cause)

    def _add_comings_and_goings(self, gone: list[Output], fresh: list[Output]) -> list[_Pair]:
        """Returns both versions of the files that have moved."""
        former: dict[Output, Output] = {}
        same_bytes_and_readers = partial(self._same_bytes, needs_same_readers=True)
        for pair in (same_bytes_and_readers, self._much_the_same, self._same_bytes):
            taken = set(former.values())
            former |= pair(
                [before for before in gone if before not in taken],
                [after for after in fresh if after not in former],
            )
        for after in fresh:
            if before := former.get(after):
                cause = self._edits.mover(before, after)
                self._edits.movers |= {before: cause, after: cause}
                self._add("moved", after, [before.path], [after.path], cause)
                self._add_run_bit(before, after)
                self.changed_paths.add(before.path)
                self.former_paths[after.path] = before.path
            else:
                self._add("added", after, [], _readable_lines(after), self._publisher(after.path))
        taken = set(former.values())
        for before in gone:
            if before not in taken:
                cause = self._publisher(before.path)
                self._add("removed", before, _readable_lines(before), [], cause)
        return [(before, after) for after, before in former.items()]

    def _same_bytes(
        self, gone: list[Output], fresh: list[Output], *, needs_same_readers: bool = False
    ) -> dict[Output, Output]:
        """For a new file, one that went, had the same bytes and was as public."""

        def likeness(build: Build, output: Output) -> Hashable:
            readers = frozenset(_audience(build, output)) if needs_same_readers else None
            return output.data, output.path in build.planned_files, readers

        waiting: dict[Hashable, deque[Output]] = defaultdict(deque)
        for before in gone:
            waiting[likeness(self.base, before)].append(before)
        former = {}
        for after in fresh:
            if alike := waiting[likeness(self.head, after)]:
                former[after] = alike.popleft()
        return former

    def _much_the_same(self, gone: list[Output], fresh: list[Output]) -> dict[Output, Output]:
        """For a new file, one that went and had its readers, and its source or much of its text."""
        old_groups, new_groups = _by_readers(self.base, gone), _by_readers(self.head, fresh)
        former: dict[Output, Output] = {}
        for readers, old in old_groups.items():
            new = new_groups.get(readers, {})
            renames = moves_by_source(old, new)
            taken = set(renames.values())
            renames |= find_renames(
                {path: output.text for path, output in old.items() if path not in renames},
                {path: output.text for path, output in new.items() if path not in taken},
            )
            for old_path, new_path in renames.items():
                former.setdefault(new[new_path], old[old_path])
        return former

    def _publisher(self, path: str) -> Cause | None:
        """The key that made an output come or go, if both sides build it."""
        before, after = self.base.outputs.get(path), self.head.outputs.get(path)
        if before and after and not before.failed:
            return _cause_at(after.entry.rule.key / "publish")
        return None

    # How a file is written

    def _add_handling(self, before: Output, after: Output) -> None:
        self._add_run_bit(before, after)
        path = after.path
        if path not in self.head.planned_files:
            return
        was, now = _sharing(self.base, path), _sharing(self.head, path)
        if was != now:
            self._add("sharing", after, [was], [now])
        old_choices, new_choices = _audience(self.base, before), _audience(self.head, after)
        if old_choices != new_choices:
            assert self.head.config
            differing = {choice.matrix for choice in old_choices ^ new_choices}
            key = after.entry.rule.key
            if differing == {HOST_MATRIX} and set(self.base.hosts) != set(self.head.hosts):
                key = self.head.config.key / "hosts"
            self._add("audience", after, _spelt(old_choices), _spelt(new_choices), _cause_at(key))

    def _add_run_bit(self, before: Output, after: Output) -> None:
        if before.executable != after.executable:
            self._add("mode", after, [_mode(before)], [_mode(after)])

    def _add_line_ends(self, differing: list[_Pair]) -> None:
        """A copy or a plain source keeps its line ends and byte-order mark, which `text` hides."""
        suspects = []
        for before, after in differing:
            if _is_binary(before) or _is_binary(after):
                continue
            if _has_same_text(before, after) or _encoding(before.data) != _encoding(after.data):
                suspects.append((before, after))
        tree = self.head.request.tree
        sources = {
            after: tree.resolve(after.entry.source)
            for _, after in suspects
            if after.entry.is_copy or after.is_lenient
        }
        converted = converted_by_git(tree.root, sorted(set(sources.values())))
        for before, after in suspects:
            old, new = before.data, after.data
            if sources.get(after) in converted:
                # Its CRLF is only in this checkout, and no commit will hold it.
                new = new.replace(b"\r\n", b"\n")
            if old != new and (before.text == after.text or _encoding(old) != _encoding(new)):
                self._add("line-ends", after, [_encoding(old)], [_encoding(new)])

    def _versions(self, before: Output, after: Output) -> Iterator[_Pair]:
        """A file's two versions. Hosts that share a file of settings each have a part of it."""
        path = after.path
        old, new = _settings_by_host(self.base, path), _settings_by_host(self.head, path)
        if len(old) < 2 and len(new) < 2:
            yield before, after
            return
        for host in {**old, **new}:
            if host not in old:
                self._add("added", new[host], [], _readable_lines(new[host]))
            elif host not in new:
                self._add("removed", old[host], _readable_lines(old[host]), [])
            else:
                yield old[host], new[host]


def _cause_at(key: ConfigKey) -> Cause:
    return Cause(key.file, key.location.line)


def _is_binary(output: Output) -> bool:
    return output.module is None and ("\0" in output.text or "\ufffd" in output.text)


def _has_same_text(before: Output, after: Output) -> bool:
    """For text files whose bytes differ. Long ones are decoded only if that could tell."""
    if is_just_its_text(before.data) and is_just_its_text(after.data):
        return False
    return before.text == after.text


def _readable_lines(output: Output) -> list[str]:
    return [] if _is_binary(output) else alignment.split_lines(output.text)


def _mode(output: Output) -> str:
    return "executable" if output.executable else "not executable"


def _encoding(data: bytes) -> str:
    """Such as "CRLF line ends, with a byte-order mark"."""
    ends = "LF"
    if b"\r" in data:
        crlf = data.count(b"\r\n")
        counts = {"LF": data.count(b"\n") - crlf, "CRLF": crlf, "CR": data.count(b"\r") - crlf}
        ends = " and ".join(name for name, count in counts.items() if count)
    if data.startswith(codecs.BOM_UTF8):
        return f"{ends} line ends, with a byte-order mark"
    return f"{ends} line ends"


def _sharing(build: Build, path: str) -> str:
    file = build.planned_files[path]
    if file.settings is not None:
        return "is merged with the settings that are there"
    if file.block is not None:
        return "is merged with the text that is there"
    return "replaces the whole file"


def _settings_by_host(build: Build, path: str) -> dict[str | None, Output]:
    return {
        host_build.host: host_build.adapted.outputs[path]
        for host_build in build.host_builds
        if path in host_build.adapted.shared_settings
    }


def _audience(build: Build, output: Output) -> set[Choice]:
    """The providers and the hosts that a file is written for."""
    choices = set(providers_of([output]))
    for host_build in build.host_builds:
        if host_build.host and output.path in host_build.adapted.outputs:
            choices.add(Choice(HOST_MATRIX, host_build.host))
    return choices


def _by_readers(build: Build, outputs: list[Output]) -> dict[Hashable, dict[str, Output]]:
    """Text files by path, in groups that have one audience and are equally public."""
    groups: dict[Hashable, dict[str, Output]] = defaultdict(dict)
    for output in outputs:
        if not _is_binary(output):
            readers = frozenset(_audience(build, output)), output.path in build.planned_files
            groups[readers][output.path] = output
    return groups


def _spelt(choices: set[Choice]) -> list[str]:
    return [" ".join(map(str, sorted(choices))) or "no host or provider"]
