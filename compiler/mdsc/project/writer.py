"""Bring an output folder up to date, without harming anything that a build did not put there.

New bytes go to temporary files, and are renamed only when all are on disk, so a full disk changes
nothing. A journal written beforehand lets the next build recognise the work of a killed one.
"""

import fcntl
import os
import stat
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from mdsc.diagnostics import Diagnostic, Location, MdsError
from mdsc.project import manifest
from mdsc.project.manifest import Record

JOURNAL = ".mdsc-journal.json"
_TEMPORARY = ".mdsc-tmp-"
_FORCE_HINT = "move your changes to its source, or pass `--force` to discard them"


class File(Struct, frozen=True, gc=False):
    data: bytes
    variants: tuple[str, ...] = ("",)
    executable: bool = False
    exact: bool = False  # CRLF on disk does not count as LF


class Scope(Struct, frozen=True):
    """The variants being built: for some matrices, the providers that were chosen."""

    chosen: Mapping[str, Collection[str]] = {}

    def covers(self, variant: str) -> bool:
        if not self.chosen:
            return True
        pairs = (label.partition("=") for label in variant.split())
        return all(id in self.chosen[name] for name, _, id in pairs if name in self.chosen)


class Changes(Struct):
    """What separates a folder from the plan. Paths are below the folder."""

    written: list[str] = []
    removed: list[str] = []
    conflicts: list[Diagnostic] = []  # files that only `--force` may replace or remove
    errors: list[Diagnostic] = []  # those that nothing may
    manifest: dict[str, Record] = {}
    manifest_differs: bool = False


class Writer:
    def __init__(
        self,
        out: Path,
        project: Collection[str],
        is_input: Callable[[str], bool] = lambda path: False,
    ) -> None:
        """`project` holds the names by which manifests know this project, the current one first."""
        self.out = out
        self.project = list(project)
        self.is_input = is_input
        self._prefix = os.path.join(os.path.realpath(out), "")
        self._folders: dict[str, str | None] = {}
        self._last: tuple[bytes, dict[str, Record]] = (b"", {})
        self._verified: dict[str, File] = {}

    def compare(self, files: Mapping[str, File], scope: Scope, force: bool = False) -> Changes:
        """What `write` would do. `files` is the whole plan, and `scope` the part to write."""
        self._folders = {}
        old, is_as_we_left_it = self._read_manifest(force)
        changes = Changes(manifest=dict(old))
        for path in sorted(old.keys() - files.keys()):
            self._compare_stale(path, old[path], scope, changes)
        vacated = {path.casefold() for path in changes.removed}
        verified = self._verified = self._verified if is_as_we_left_it else {}
        for path, file in files.items():
            if verified.get(path) is not file and any(map(scope.covers, file.variants)):
                self._compare_planned(path, file, old.get(path), scope, changes, vacated)
        changes.manifest_differs = changes.manifest != old or not self._last[0]
        return changes

    def write(self, files: Mapping[str, File], scope: Scope, force: bool = False) -> Changes:
        """Raises MdsError, with nothing changed, if any file stands in the way."""
        with self._explained(), self._locked():
            changes = self.compare(files, scope, force)
            if problems := changes.errors + ([] if force else changes.conflicts):
                raise MdsError(*problems)
            self._verified = {}
            self._recover()
            if changes.written or changes.removed or changes.manifest_differs:
                self._apply(files, changes)
            self._verified = dict(files)  # a later write by this writer can skip these
        return changes

    def forget(self, paths: Collection[str]) -> None:
        """Look at these files again at the next write, because someone may have changed them."""
        for path in paths:
            self._verified.pop(path, None)

    # Comparing

    def _compare_stale(self, path: str, record: Record, scope: Scope, changes: Changes) -> None:
        if record.project not in self.project:
            return
        if others := tuple(each for each in record.variants if not scope.covers(each)):
            changes.manifest[path] = Record(record.sha256, record.project, others)
            return
        del changes.manifest[path]
        real = self._real(path)
        found = _inspect(real) if real and not self.is_input(real) else None
        if found and not stat.S_ISDIR(found[0]):
            changes.removed.append(path)
            if manifest.digest(found[1]) != record.sha256:
                message = "this file is no longer built, but it was edited, so it is not removed"
                changes.conflicts.append(self._problem(path, "edited-output", message, _FORCE_HINT))

    def _compare_planned(
        self,
        path: str,
        file: File,
        record: Record | None,
        scope: Scope,
        changes: Changes,
        vacated: set[str],
    ) -> None:
        def refuse(message: str, hint: str) -> None:
            changes.errors.append(self._problem(path, "output-path", message, hint))

        variants = file.variants
        if scope.chosen:
            kept = [each for each in record.variants if not scope.covers(each)] if record else []
            variants = (*kept, *filter(scope.covers, variants))
        variants = tuple(sorted(set(variants))) if len(variants) > 1 else variants
        changes.manifest[path] = Record(manifest.digest(file.data), self.project[0], variants)
        if (real := self._real(path)) is None:
            return refuse("a symbolic link leads this file out of `out`", "remove the link")
        if self.is_input(real):
            return refuse("this output would replace one of the inputs", "change `to` or `out`")
        found = None if path.casefold() in vacated else _inspect(real)
        if found is None:
            return changes.written.append(path)
        mode, data = found
        if stat.S_ISDIR(mode):
            if not any(each.startswith(f"{path}/") for each in changes.removed):
                refuse("a folder stands where this file goes", "move it away")
            return changes.written.append(path)
        is_same = data == file.data or (
            not file.exact and data.replace(b"\r\n", b"\n") == file.data
        )
        if is_same and stat.S_ISREG(mode) and bool(mode & 0o100) == file.executable:
            if record and record.project not in self.project:
                changes.manifest[path] = record
            return None
        changes.written.append(path)
        if not stat.S_ISREG(mode):
            code, message = "foreign-output", "a link or special file stands where this file goes"
        elif is_same:
            return None
        elif record is None or record.project not in self.project:
            code, message = "foreign-output", "this project did not write this file"
        elif manifest.digest(data) != record.sha256:
            code, message = "edited-output", "this file was edited after it was built"
        else:
            return None
        problem = self._problem(path, code, f"{message}, so it is not replaced", _FORCE_HINT)
        return changes.conflicts.append(problem)

    def _real(self, path: str) -> str | None:
        """Where a file really goes; None if a link on the way leaves the output folder."""
        folder, _, name = path.rpartition("/")
        if folder not in self._folders:
            real = os.path.join(os.path.realpath(self._prefix + folder), "")
            self._folders[folder] = real if real.startswith(self._prefix) else None
        return (real_folder := self._folders[folder]) and real_folder + name

    def _problem(self, path: str, code: str, message: str, hint: str | None) -> Diagnostic:
        return Diagnostic(code, message, Location(str(self.out / path)), hint)

    def _read_manifest(self, force: bool) -> tuple[dict[str, Record], bool]:
        """The records, with what a killed build got done; and whether this writer wrote them."""
        found = _inspect(self._prefix + manifest.NAME)
        data = found[1] if found else b""
        is_known = data == self._last[0]
        if not is_known:
            try:
                self._last = (data, manifest.decode(data, self.out / manifest.NAME) if data else {})
            except MdsError as error:
                if not force or error.diagnostics[0].code != "manifest-damaged":
                    raise
                self._last = (b"", {})
        records = self._last[1]
        if journal := self._journal():
            records, is_known = dict(records), False
            for path, record in journal.items():
                found = _inspect(real) if (real := self._real(path)) else None
                if found and manifest.digest(found[1]) == record.sha256:
                    records[path] = record
        self._recovered = records
        return records, is_known

    def _journal(self) -> dict[str, Record]:
        found = _inspect(self._prefix + JOURNAL)
        return manifest.decode(found[1], self.out / JOURNAL) if found else {}

    # Writing

    def _recover(self) -> None:
        """Keep a killed build's finished work in the manifest, and remove its temporary files."""
        _remove(self._prefix + _TEMPORARY)
        if os.path.lexists(self._prefix + JOURNAL):
            for path in self._journal():
                if real := self._real(path):
                    _remove(_temporary(real))
            self._save_manifest(self._recovered)
            _remove(self._prefix + JOURNAL)

    def _apply(self, files: Mapping[str, File], changes: Changes) -> None:
        targets = {path: str(self._real(path)) for path in changes.written}
        if targets:
            self._replace(JOURNAL, manifest.encode({p: changes.manifest[p] for p in targets}))
        in_the_way = (
            {folder for path in targets for folder in _folders_of(path)}
            if changes.removed
            else set()
        )
        try:
            self._prune([path for path in changes.removed if path in in_the_way])
            for folder in {real.rpartition("/")[0] for real in targets.values()}:
                os.makedirs(folder, exist_ok=True)
            for path, real in targets.items():
                _create(_temporary(real), files[path].data, files[path].executable, real)
            data = manifest.encode(changes.manifest)
            _create(self._prefix + _TEMPORARY, data, False, self._prefix + manifest.NAME)
        except BaseException:
            for real in (*map(_temporary, targets.values()), self._prefix + _TEMPORARY):
                _remove(real)
            _remove(self._prefix + JOURNAL)
            raise
        self._prune([path for path in changes.removed if path not in in_the_way])
        for real in targets.values():
            os.replace(_temporary(real), real)
        os.replace(self._prefix + _TEMPORARY, self._prefix + manifest.NAME)
        self._last = (data, changes.manifest)
        _remove(self._prefix + JOURNAL)

    def _prune(self, paths: list[str]) -> None:
        for path in paths:
            _remove(str(self._real(path)))
            with suppress(OSError):  # stops at the first folder that still holds something
                for folder in _folders_of(path):
                    os.rmdir(self._prefix + folder)

    def _save_manifest(self, records: dict[str, Record]) -> None:
        self._last = (manifest.encode(records), records)
        self._replace(manifest.NAME, self._last[0])

    def _replace(self, name: str, data: bytes) -> None:
        _create(self._prefix + _TEMPORARY, data, False, self._prefix + name)
        os.replace(self._prefix + _TEMPORARY, self._prefix + name)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Locking the folder itself leaves no lock file in it, and ends with the process."""
        os.makedirs(self._prefix, exist_ok=True)
        descriptor = os.open(self._prefix, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            path = str(error.filename2 or error.filename or "").removeprefix(self._prefix)
            hint = "every file is whole; put this right and build again"
            problem = self._problem(path, "write", f"cannot write this: {error.strerror}", hint)
            raise MdsError(problem) from None


def replace_file(path: Path, data: bytes) -> None:
    """Write one file whole or not at all, and leave it alone if it already has these bytes."""
    real = os.path.realpath(path)
    found = _inspect(real)
    if found and not stat.S_ISREG(found[0]):
        path.write_bytes(data)  # such as /dev/null, which a rename would destroy
    elif not found or found[1] != data:
        os.makedirs(os.path.dirname(real), exist_ok=True)
        temporary = f"{_temporary(real)}-{os.getpid()}"
        _create(temporary, data, False, real)
        if found:
            os.chmod(temporary, stat.S_IMODE(found[0]))
        os.replace(temporary, real)


def _inspect(path: str) -> tuple[int, bytes] | None:
    """A file's mode and, if it is a regular file, its bytes. Links are not followed."""
    try:
        mode = os.lstat(path).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not stat.S_ISREG(mode):
        return mode, b""
    with open(path, "rb", buffering=0) as file:
        return mode, file.read()


def _create(path: str, data: bytes, executable: bool, meant_for: str) -> None:
    try:
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW
        descriptor = os.open(path, flags, 0o777 if executable else 0o666)
        try:
            while data:
                data = data[os.write(descriptor, data) :]
        finally:
            os.close(descriptor)
    except OSError as error:
        _remove(path)
        raise OSError(error.errno, error.strerror, meant_for) from None


def _temporary(real: str) -> str:
    """Beside the file, so on its file system; and short, however long the file's name."""
    folder, _, name = real.rpartition("/")
    return f"{folder}/{_TEMPORARY}{name if len(name) < 50 else manifest.digest(os.fsencode(name))}"


def _remove(path: str) -> None:
    if os.path.lexists(path):
        os.unlink(path)


def _folders_of(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
