"""The list of what builds have written to an output folder."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

from mdsc import os_path
from mdsc.diagnostics import Diagnostic, Location, MdsError
from mdsc.tree import MANIFEST_FILE, are_safe_paths

NAME = MANIFEST_FILE
FORMAT = 1


class DamagedManifestError(MdsError):
    """Unlike a manifest from a later version, this one may be replaced under `force`."""


class Claim(msgspec.Struct, frozen=True, order=True, omit_defaults=True):
    """An entry that a build put in a shared file: the value at some keys, or an item there."""

    keys: tuple[str, ...]
    is_item: bool
    sha256: str
    project: str
    variant: str
    is_rule: bool = False  # Its keys are then the labels of a block, and of a rule in it.
    is_original: bool = False  # It was there before a build adopted it.

    @classmethod
    def of_found(cls, keys: tuple[str, ...], sha256: str = "") -> "Claim":
        """No project's: something was at these keys before any build, and is to stay after them."""
        return cls(keys, False, sha256, "", "")

    @property
    def is_found(self) -> bool:
        return not self.project

    @property
    def is_whole_file(self) -> bool:
        """Whether it is a rule that has its file to itself, and so stands in no block."""
        return self.is_rule and not self.is_item


class Record(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """One file that a build wrote. A shared file has only `settings`."""

    sha256: str
    project: str
    variants: tuple[str, ...]  # labels, such as "provider=jira"; "" without a matrix
    settings: tuple[Claim, ...] = ()
    is_original: bool = False  # It was there before a build adopted it.

    @classmethod
    def of_claims(cls, claims: Iterable[Claim]) -> "Record":
        return cls("", "", (), tuple(sorted(set(claims))))

    def labels_of(self, project_names: Iterable[str]) -> list[str]:
        """The variants for which a project wrote this file, or entries in it."""
        if self.project in project_names:
            return list(self.variants)
        return [claim.variant for claim in self.settings if claim.project in project_names]


class ProjectEntry(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a project was like when it last wrote here, so that a change can be noticed."""

    route: str  # the way from this folder to the project
    out: str  # a hash of its `out`, which is another folder if this one was chosen with `-o`
    hosts: tuple[str, ...]  # its `hosts`
    # The user's own folders that it wrote in, each with a slash at its end: those that a link
    # leads to, and those that a variable named. They stay even when they are empty.
    folders: tuple[str, ...] = ()


class Manifest(msgspec.Struct, frozen=True):
    """Files by path, and projects by name. The first release wrote no `projects`."""

    files: dict[str, Record] = {}
    projects: dict[str, ProjectEntry] = {}

    @property
    def folders(self) -> tuple[str, ...]:
        return tuple(folder for entry in self.projects.values() for folder in entry.folders)


class _Header(msgspec.Struct):
    """The rest is read only once the format is known to be ours."""

    format: int


def digest(data: bytes) -> str:
    """A hash that stays the same when git checks the file out with CRLF."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
    return hashlib.sha256(data).hexdigest()


def decode(data: bytes, path: Path) -> Manifest:
    location = Location(str(path))
    data = data.removeprefix(b"\xef\xbb\xbf")  # An editor may add a byte-order mark.
    try:
        format = msgspec.json.decode(data, type=_Header).format
        if format > FORMAT:
            message = f"this manifest has format {format}, and this version reads {FORMAT}"
            raise MdsError(Diagnostic("manifest", message, location, "upgrade mdsc"))
        manifest = msgspec.json.decode(data, type=Manifest)
        folders = manifest.folders
        names = [
            os_path.without_root(name) if name.startswith(folders) else name
            for name in manifest.files
        ]
        if not are_safe_paths(names):
            raise msgspec.DecodeError("it lists a path outside its folder")
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        message = f"this manifest is damaged: {error}"
        hint = "restore it, or run `mdsc build --force`, which keeps what can still be read of it"
        raise DamagedManifestError(
            Diagnostic("manifest-damaged", message, location, hint)
        ) from None
    return manifest


class Encoder:
    """Writes manifests in a layout that git can merge.

    Git cannot merge changes to lines that touch. So a hash has a line to itself, and the lines on
    both sides of it stay the same when the file is edited or its neighbours come and go.
    """

    def __init__(self) -> None:
        self._entries: dict[str, bytes] = {}  # each record's text, in the order of the paths

    def encode(self, manifest: Manifest, changed: Iterable[str] | None = None) -> bytes:
        """`changed` holds every path whose record is not as it was at the last call."""
        if changed is None:
            self._entries, changed = {}, manifest.files
        is_in_order = True
        for path in changed:
            if path in manifest.files:
                is_in_order &= path in self._entries
                self._entries[path] = _entry(path, manifest.files[path])
            else:
                self._entries.pop(path, None)
        if not is_in_order:
            self._entries = dict(sorted(self._entries.items()))
        projects = [
            b"%b:%b" % (_json(name), _json(entry))
            for name, entry in sorted(manifest.projects.items())
        ]
        return b'{"format":%d,"projects":{\n%b\n},"files":{\n%b\n}}\n' % (
            FORMAT,
            b"\n,\n".join(projects),
            b",\n".join(self._entries.values()),
        )


def encode(manifest: Manifest) -> bytes:
    return Encoder().encode(manifest)


def encode_unsorted(manifest: Manifest) -> bytes:
    """The same on one line, which is quicker. It is for a file that is never committed."""
    return _json({"format": FORMAT, "projects": manifest.projects, "files": manifest.files})


_json = msgspec.json.Encoder().encode


def _entry(path: str, record: Record) -> bytes:
    claims = b""
    if record.settings:
        claims = b',"settings":[\n%b\n]' % b"\n,\n".join(map(_json, record.settings))
    return b'%b:{"project":%b,%b\n "sha256":%b,\n "variants":%b%b\n}' % (
        _json(path),
        _json(record.project),
        b'"is_original":true,' if record.is_original else b"",
        _json(record.sha256),
        _json(record.variants),
        claims,
    )
