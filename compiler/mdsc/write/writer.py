"""Bring an output folder up to date, without harming anything that a build did not put there.

New bytes go to temporary files, and are renamed only when all are on disk, so a full disk changes
nothing. A journal written beforehand lets the next build recognise the work of a killed one.
"""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from mdsc import manifest, os_path
from mdsc.config.owner import Owner
from mdsc.diagnostics import MdsError
from mdsc.manifest import DamagedManifestError, Manifest
from mdsc.tree import all_folders_of
from mdsc.write import disk, lock, originals, threads
from mdsc.write.aliases import United, unite
from mdsc.write.compare import Comparison
from mdsc.write.folder import OutputFolder
from mdsc.write.last_built import LastBuilt
from mdsc.write.records import PlannedFile, Selection, WritePlan
from mdsc.write.recovery import Recovery
from mdsc.write.staging import NEW_FOLDERS, Staging, discard_leftovers

JOURNAL = ".mdsc-journal.json"
Files = Mapping[str, PlannedFile]


class WriteError(MdsError):
    """The system refused a step, so some of the files may have been written."""


class LastWrite:
    """What `watch` keeps between writes, so that it need not look at every file again."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.manifest_bytes = b""
        self.manifest = Manifest()  # what those bytes say
        self.encoder: manifest.Encoder | None = None  # the one that made them
        self.files: dict[str, PlannedFile] = {}  # These were on disk when they were saved.
        self.has_written = False
        self.has_aliases = False

    def doubt(self, paths: Collection[str]) -> None:
        """Have these files looked at again, because someone may have changed them."""
        for path in paths:
            self.files.pop(path, None)


class Writer:
    """Writes to one folder for one owner."""

    def __init__(
        self,
        out: Path,
        owner: Owner,
        is_input: Callable[[str], bool] = lambda real_path: False,
        manifest_path: Path | None = None,
        last: LastWrite | None = None,
    ) -> None:
        self.out = out
        self._folder = OutputFolder(out, is_home=owner.is_at_home)
        self._owner = owner
        self._is_input = is_input
        self._last = last or LastWrite()
        self._manifest_path = manifest_path or out / manifest.NAME
        beside = os_path.realpath(self._manifest_path.parent)
        self._real_manifest = f"{beside}/{self._manifest_path.name}"
        self._journal = f"{beside}/{JOURNAL}"
        self._scratch = f"{beside}/{disk.TEMPORARY}"
        self._asks_git = self._manifest_path == out / manifest.NAME
        self._last_built = None
        if self._asks_git and owner.entry and owner.is_declared_out:
            self._last_built = LastBuilt(self._folder.prefix, owner.entry.route)

    def compare(self, files: Files, selection: Selection, *, force: bool = False) -> WritePlan:
        """What `write` would do. `files` is the whole plan, and `selection` the part to write."""
        return self._compare(files, selection, force).plan

    def write(self, files: Files, selection: Selection, *, force: bool = False) -> WritePlan:
        """Raises MdsError, with nothing changed, if any file stands in the way."""
        with self._explaining_errors(), self._locked():
            comparison = self._compare(files, selection, force)
            refuse_obstacles(comparison.plan, ignore_conflicts=force)
            self._carry_out(comparison)
        return comparison.plan

    def remove(
        self, selection: Selection, *, force: bool = False, keep_edited: bool = False
    ) -> WritePlan:
        """Take away what this project wrote within a selection, and the manifest if that is all.

        With `keep_edited`, an edited file stays, and is no longer this project's.
        """
        if not any(map(os.path.lexists, (self._real_manifest, self._journal, self._scratch))):
            return WritePlan()
        with self._explaining_errors(), self._locked():
            comparison = self._compare({}, replace(selection, spares_originals=True), force)
            plan = comparison.plan
            plan.spared = originals.paths_in(comparison.old, comparison.names)
            refuse_obstacles(plan, ignore_conflicts=force or keep_edited)
            if keep_edited:
                plan.removed = [path for path in plan.removed if path not in comparison.disputed]
            self._carry_out(comparison)
            if not comparison.new.files:
                disk.remove(self._real_manifest)
        return plan

    def saved_manifest(self) -> Manifest:
        """The manifest on disk, or an empty one if it cannot be read."""
        with suppress(MdsError, OSError):
            self._read_manifest(force=False)
        return self._last.manifest

    # Reading

    def _compare(self, files: Files, selection: Selection, force: bool) -> Comparison:
        self._folder.forget()

        def compare_with(old: Manifest) -> Comparison:
            united, last = United(old, files), self._last
            if last.has_aliases or not last.has_written:
                united = unite(self._folder, old, files)
                last.has_aliases = united.has_aliases
            linked = self._folder.linked_folders if united.has_aliases else ()
            comparison = Comparison(
                self._folder,
                united.old,
                self._owner,
                selection,
                self._is_input,
                united.files,
                linked,
            )
            comparison.run(last.files)
            comparison.plan.warnings += united.warnings
            return comparison

        recovery = Recovery(self._folder, asks_git=self._asks_git)
        damaged_bytes = self._read_manifest(force)
        saved = old = self._last.manifest
        if not self._last.manifest_bytes:
            old = recovery.without_manifest(damaged_bytes)
        if not self._last.has_written:
            if self._last_built:
                old = recovery.with_files_left_by_git(old, self._last_built, self._owner)
            old = recovery.with_merged_files(old)
        if journal := self._read_journal():
            old = recovery.with_confirmed(old, journal.files.items())
            old = Manifest(old.files, old.projects | journal.projects)
            self._last.files = {}
        comparison = compare_with(old)
        known = recovery.known_to_git(comparison.disputed)
        known += recovery.last_committed(comparison.out_of_step, self._owner.name)
        if known:
            comparison = compare_with(recovery.with_confirmed(old, known))

        plan = comparison.plan
        plan.manifest_is_unmerged = bool(damaged_bytes)
        if comparison.old is saved:
            plan.manifest_differs = bool(comparison.changed)
        else:
            plan.manifest_differs = comparison.new.files != saved.files
        plan.manifest_differs |= not self._last.manifest_bytes
        return comparison

    def _read_manifest(self, force: bool) -> bytes:
        """Bring `_last` up to date. Returns the bytes of a manifest that has to be salvaged."""
        found, last = disk.inspect(self._real_manifest), self._last
        data = found.data if found else b""
        if data == last.manifest_bytes:
            return b""
        last.reset()
        if not data:
            return b""
        try:
            last.manifest = manifest.decode(data, self._manifest_path)
        except DamagedManifestError:
            from mdsc.write import salvage

            if force or salvage.is_whole(data):
                return data
            raise
        last.manifest_bytes = data
        return b""

    def _read_journal(self) -> Manifest | None:
        found = disk.inspect(self._journal)
        return manifest.decode(found.data, Path(self._journal)) if found else None

    # Writing

    def _carry_out(self, comparison: Comparison) -> None:
        plan, files = comparison.plan, comparison.files
        self._last.files = {}
        self._clear_up_killed_build(comparison.old)
        has_news = _news_of(comparison.new) != _news_of(comparison.old)
        if plan.written or plan.removed or plan.manifest_differs or has_news:
            self._apply(comparison, files)
        if self._last_built:
            self._last_built.remember()
            self._last_built.remember_added(comparison.hashes_as_found, comparison.new)
        self._last.files, self._last.has_written = dict(files), True
        self._last.doubt(comparison.shared)  # People edit these, so they are always looked at.

    def _clear_up_killed_build(self, finished: Manifest) -> None:
        """Remove its temporary files, and save the manifest that includes its finished work."""
        disk.remove(self._scratch)
        journal = self._read_journal()
        if journal is None:
            return
        discard_leftovers(self._folder, journal.files)
        self._replace(self._real_manifest, manifest.encode(finished))
        self._read_manifest(force=False)
        disk.remove(self._journal)

    def _apply(self, comparison: Comparison, files: Files) -> None:
        plan, new, last = comparison.plan, comparison.new, self._last
        if plan.written:
            coming = {path: new.files[path] for path in plan.written if path in new.files}
            # Until it is done, a project's hosts are as they were, and its folders as they will be.
            projects = new.projects | comparison.old.projects
            for name, entry in new.projects.items():
                projects[name] = replace(projects[name], folders=entry.folders)
            journal = Manifest(coming, projects)
            self._replace(self._journal, manifest.encode_unsorted(journal))
        encoder, last.encoder = last.encoder, None
        if encoder and comparison.old is last.manifest:
            manifest_bytes = encoder.encode(new, comparison.changed)
        else:
            encoder = manifest.Encoder()
            manifest_bytes = encoder.encode(new)
        # A file that stands where a folder is needed has to go first. The rest wait.
        in_the_way = set(plan.removed)
        if in_the_way:
            in_the_way &= all_folders_of(plan.written)
        staging = Staging(self._folder, plan.written)
        try:
            self._prune(in_the_way, comparison.old)
            _stage(staging, plan, files)
            disk.create(self._scratch, manifest_bytes, meant_for=self._real_manifest)
        except BaseException:
            staging.discard()
            disk.remove(self._scratch)
            disk.remove(self._journal)
            raise
        self._prune([path for path in plan.removed if path not in in_the_way], comparison.old)
        staging.put_in_place()
        disk.rename(self._scratch, self._real_manifest)
        last.manifest_bytes, last.manifest, last.encoder = manifest_bytes, new, encoder
        disk.remove(self._journal)

    def _prune(self, paths: Collection[str], old: Manifest) -> None:
        for path in paths:
            disk.remove(str(self._folder.real(path)))
            self._folder.remove_empty_folders(path, old.folders)

    def _replace(self, path: str, data: bytes) -> None:
        disk.create(self._scratch, data, meant_for=path)
        disk.rename(self._scratch, path)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        os.makedirs(self._folder.prefix, exist_ok=True)
        os.makedirs(os.path.dirname(self._real_manifest), exist_ok=True)
        with lock.locked(self._folder.prefix):
            yield

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            real = os_path.with_slashes(str(error.filename2 or error.filename or ""))
            path = real.removeprefix(self._folder.prefix).removeprefix(f"{NEW_FOLDERS}/")
            message = f"cannot write this: {error.strerror}"
            hint = "every file is whole; put this right and build again"
            raise WriteError(self._folder.problem(path, "write", message, hint)) from None


def _stage(staging: Staging, plan: WritePlan, files: Files) -> None:
    def stage(path: str) -> None:
        if path in plan.merged:
            staging.add_keeping_mode(path, plan.merged[path])
        else:
            staging.add(path, files[path].data, executable=files[path].executable)

    threads.for_each(plan.written, stage)


def _news_of(found: Manifest) -> dict[str, object]:
    """What is worth saving of its projects. One that has only moved leaves the manifest alone."""
    return {name: replace(entry, route="") for name, entry in found.projects.items()}


def refuse_obstacles(plan: WritePlan, *, ignore_conflicts: bool) -> None:
    obstacles = plan.errors if ignore_conflicts else plan.errors + plan.conflicts
    if obstacles:
        raise MdsError(*obstacles)
