"""Ask git what earlier builds wrote, when the manifest is lost or does not know a file's text.

A merge can leave outputs from one branch beside a manifest from the other. That is no edit, and
the manifests in the repository's history show it. Without git, nothing is known.
"""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import permutations
from pathlib import Path

from msgspec.structs import replace

from mdsc import git, manifest
from mdsc.diagnostics import MdsError
from mdsc.manifest import Manifest, Record

_MOST_COMMITS = 40
_MOST_VERSIONS = 8
_CONFLICT = re.compile(
    rb"^<{7} .*?\n(?P<ours>.*?)(?:^\|{7} .*?)?^={7}\n(?P<theirs>.*?)^>{7} .*?\n",
    re.MULTILINE | re.DOTALL,
)


class History:
    """The committed manifests of one output folder, whose path ends with a slash."""

    def __init__(self, out: str) -> None:
        self._out = out

    def last_manifest(self) -> Manifest:
        """The latest one on this branch that can be read."""
        return next((found for _, found in self._manifests("HEAD")), Manifest())

    def dropped_by_merge(self) -> list[tuple[str, Record]]:
        """The records that a side of the latest merge had, and that its result lacks."""
        if self._git("rev-parse", "--quiet", "--verify", "MERGE_HEAD"):
            result, sides = Manifest(), ["HEAD", "MERGE_HEAD"]  # It is not committed yet.
        else:
            merge = self._commits("-1", "--merges", "--parents", "HEAD")
            if not merge:
                return []
            result, sides = self._manifest_at(merge[0]), merge[1:]
        return [
            (path, record)
            for side in sides
            for path, record in self._manifest_at(side).files.items()
            if path not in result.files and not record.settings
        ]

    def dropped_by_rebase(self, listed: Collection[str]) -> Iterator[tuple[str, Record]]:
        """Records of the commits that were last replayed, whose files came along without them."""
        heads = ("ORIG_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD")
        for commit in self._commits("--no-walk", "--ignore-missing", *heads):
            for path, record in self._manifest_at(commit).files.items():
                if path in listed or record.settings or not os.path.isfile(self._out + path):
                    continue
                # A file that was committed with its record, and lost it later, was kept on purpose.
                last_change = self._commits("-1", "HEAD", "--", f":(literal){path}")
                if not last_change or path not in self._manifest_at(last_change[0]).files:
                    yield path, record

    def untracked(self, paths: Collection[str]) -> set[str]:
        """Those that git does not swap along with the manifest; none, if git cannot say."""
        tracked = set(os.fsdecode(self._git("ls-files", "-z")).split("\0"))
        return set(paths) - tracked if manifest.NAME in tracked else set()

    def has_manifest(self, file: str) -> bool:
        """Whether any commit, however old, has this file's text as its manifest."""
        blob = self._git("hash-object", f"--path={manifest.NAME}", file).decode().strip()
        commits = ("--all", "--reflog", "--full-history", "-m", "-s", "-1", "--format=%H")
        return bool(self._git("log", *commits, f"--find-object={blob}", "--", manifest.NAME))

    def records_of(self, path: str) -> list[Record]:
        return [found.files[path] for _, found in self._recent if path in found.files]

    def record_for(self, path: str, data: bytes) -> Record | None:
        """A record of this text, if a build wrote it or git merged it from what builds wrote."""
        sha256 = manifest.digest(data)
        records = [record for record in self.records_of(path) if not record.settings]
        for record in records:
            if record.sha256 == sha256:
                return record
        hashes = {record.sha256 for record in records}
        if len(hashes) > 1 and _is_merge_of(data, self._built_versions(path)):
            return replace(records[0], sha256=sha256)
        return None

    @cached_property
    def _recent(self) -> list[tuple[str, Manifest]]:
        # After a rebase or a squash, only the reflog may still lead to the other side.
        return list(self._manifests("--all", "--reflog", "--full-history"))

    def _manifests(self, *revisions: str) -> Iterator[tuple[str, Manifest]]:
        """Commits that changed the manifest, the latest first, each with its manifest."""
        for commit in self._commits(f"-{_MOST_COMMITS}", *revisions, "--", manifest.NAME):
            if (found := self._manifest_at(commit)).files:
                yield commit, found

    def _manifest_at(self, commit: str) -> Manifest:
        try:
            return manifest.decode(self._read(commit, manifest.NAME), Path())
        except MdsError:
            return Manifest()

    def _built_versions(self, path: str) -> list[bytes]:
        versions: dict[str, bytes] = {}
        for commit, found in self._recent:
            record = found.files.get(path)
            if record and record.sha256 not in versions and len(versions) < _MOST_VERSIONS:
                data = self._read(commit, path)
                if manifest.digest(data) == record.sha256:
                    versions[record.sha256] = data.replace(b"\r\n", b"\n")
        return list(versions.values())

    def _commits(self, *arguments: str) -> list[str]:
        return self._git("rev-list", *arguments).decode().split()

    def _read(self, commit: str, path: str) -> bytes:
        return self._git("cat-file", "blob", f"{commit}:./{path}")

    def _git(self, *arguments: str) -> bytes:
        try:
            # A build reaches no network, not even in a partial clone.
            return git.run(self._out, *arguments, GIT_NO_LAZY_FETCH="1")
        except (OSError, git.GitError):
            return b""


def _is_merge_of(data: bytes, versions: list[bytes]) -> bool:
    """A merge has the lines of its base, with what each side added and without what it removed."""
    data = data.replace(b"\r\n", b"\n")
    if _CONFLICT.search(data):
        # Settling every conflict one way, and then the other, gives the lines of both sides.
        both = _lines(_CONFLICT.sub(rb"\g<ours>", data) + _CONFLICT.sub(rb"\g<theirs>", data))
        pairs = permutations(map(_lines, versions), 2)
        return any(both == ours + theirs for ours, theirs in pairs)
    merged = _lines(data)
    triples = permutations(map(_lines, versions), 3)
    return any(merged + base == ours + theirs for base, ours, theirs in triples)


def _lines(data: bytes) -> Counter[bytes]:
    return Counter(data.splitlines())
