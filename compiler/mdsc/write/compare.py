"""Work out what must change in an output folder, and what stands in the way. It writes nothing."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from itertools import filterfalse

from msgspec.structs import replace

from mdsc import manifest
from mdsc.config.owner import Owner, hosts_with_files, last_entry
from mdsc.diagnostics import Diagnostic, Location, collecting
from mdsc.manifest import Claim, Manifest, ProjectEntry, Record
from mdsc.write import disk, originals, threads
from mdsc.write.folder import OutputFolder
from mdsc.write.hook_entries import Likeness
from mdsc.write.records import FORCE_HINT, PlannedFile, Selection, WritePlan
from mdsc.write.shared import Merged, SharedPath, merge_rules, merge_settings

_MOVE_HINT = "move it away, or pass `--force` to replace it"
_LONG = 8000  # A shorter file is hashed in less time than it takes to switch threads.


class Comparison:
    """Fills `plan`, and `new` with what the manifest should say afterwards."""

    def __init__(
        self,
        folder: OutputFolder,
        old: Manifest,
        owner: Owner,
        selection: Selection,
        is_input: Callable[[str], bool],
        files: Mapping[str, PlannedFile],
        linked_folders: Collection[str] = (),
    ) -> None:
        self.folder = folder
        self.old = old
        self.owner = owner
        self.is_input = is_input
        self.files = files
        self.linked_folders = linked_folders
        self.names = owner.names_in(old, files)
        self.last_entry = last_entry(old, self.names)
        self.dropped_hosts = self._dropped_hosts(selection)
        self.selection = selection.with_hosts(self.dropped_hosts)
        self.plan = WritePlan()
        self.new = Manifest(dict(old.files), dict(old.projects))
        self.changed: set[str] = set()  # the paths whose records differ in `new`
        self.disputed: set[str] = set()  # the paths that have conflicts
        self.out_of_step: set[str] = set()  # settings that may be from another commit's build
        self.hashes_as_found: dict[str, dict[Claim, str | None]] = {}  # by shared file
        self.shared: list[str] = []  # the paths of files that are only partly ours
        self._has_adopted = False
        # Thousands of files share a few lists of variants.
        self._selected_labels = cache(self.selection.labels_of)
        self._unselected_labels = cache(self.selection.uncovered)

    def run(self, on_disk: Mapping[str, PlannedFile]) -> None:
        """`on_disk` holds the files that are known to be written already."""
        files, old_records = self.files, self.old.files
        unplanned = sorted(filterfalse(files.__contains__, old_records))
        if files and self.owner.is_at_home:
            # People switch between profiles, so only a removal reaches all of them.
            folders = self.old.folders
            unplanned = [p for p in unplanned if not self.owner.is_in_other_profile(p, folders)]
        # After a save nearly every file is the very same object, which is the quickest to see.
        remade = [path for path, file in files.items() if file is not on_disk.get(path)]
        doubtful = sorted(path for path in remade if files[path] != on_disk.get(path))
        for path in unplanned:
            if old_records[path].settings:
                self.shared.append(path)
            else:
                self._compare_unplanned(path)
        vacated = {path.casefold() for path in self.plan.removed}
        whole = {}
        for path in doubtful:
            file = files[path]
            if file.is_shared:
                self.shared.append(path)
            elif self._selected_labels(file.variants):
                whole[path] = file
        digests = _digests_by_id(file.data for file in whole.values())
        for path, file in whole.items():
            self.new.files[path] = self._new_record(path, file, digests[id(file.data)])
            self._compare_planned(path, file, is_vacated=path.casefold() in vacated)
        for path in self.shared:
            self._compare_shared(path, files.get(path))
        self.plan.written.sort()
        self.changed = {
            path
            for path in (*unplanned, *doubtful)
            if self.new.files.get(path) != old_records.get(path)
        }
        self._update_entry()
        if self.owner.entry and self.last_entry is None and files:
            self._warn_of_unknown_past(self.owner.entry)

    # The project

    def _dropped_hosts(self, selection: Selection) -> set[str]:
        """Those that have left `hosts:` since the last build, and are not asked for by name."""
        if not (self.owner.entry and self.last_entry):
            return set()
        return set(self.last_entry.hosts).difference(self.owner.entry.hosts, selection.hosts)

    def _update_entry(self) -> None:
        entry = self.owner.entry
        if entry is None:
            return
        for name in self.names:
            self.new.projects.pop(name, None)
        hosts = set(entry.hosts)
        if self.dropped_hosts:  # A narrowed build may leave some of their files to the next one.
            hosts |= self.dropped_hosts & hosts_with_files(self.new, self.names)
        former_names = (self.old.projects.keys() & self.names) - {self.owner.name}
        folders = {*self.linked_folders, *(self.last_entry.folders if self.last_entry else ())}
        for folder in self.owner.moved_folders:
            if any(path.startswith(folder) for path in self.files):
                folders.add(folder)
        entry = ProjectEntry(entry.route, entry.out, tuple(sorted(hosts)), tuple(sorted(folders)))
        # A name stays while any file is listed under it.
        for name in {self.owner.name, *former_names}:
            if any(record.labels_of([name]) for record in self.new.files.values()):
                self.new.projects[name] = entry

    def _warn_of_unknown_past(self, entry: ProjectEntry) -> None:
        """A manifest without `projects` does not show that a name or a host has changed."""
        for host in sorted(
            hosts_with_files(self.old, self.names).difference(entry.hosts, self.selection.hosts)
        ):
            message = f"this manifest lists files for `{host}`, which is not in `hosts`"
            hint = f"`mdsc clean --host {host}` removes them, and `mdsc build` keeps them"
            self._warn(manifest.NAME, message, hint)
        owners = {self.old.files[path].project for path in self.files if path in self.old.files}
        if owners.isdisjoint(self.names):
            for name in sorted(owners.difference(self.old.projects, [""])):
                message = f"this manifest lists the project's files under the name `{name}`"
                hint = "if the project was renamed, build once under that name, then rename it"
                self._warn(manifest.NAME, message, hint)

    # Whole files

    def _compare_unplanned(self, path: str) -> None:
        """A file that the manifest lists, and that this build does not make."""
        record = self.old.files[path]
        if record.project not in self.names:
            return
        if others := self._unselected_labels(record.variants):
            self.new.files[path] = replace(record, variants=others)
            return
        if record.is_original and self.selection.spares_originals:
            if not self.selection.chosen:
                del self.new.files[path]
            return
        del self.new.files[path]
        real = self.folder.real(path)
        if real is None or self.is_input(real):
            return
        found = disk.inspect(real)
        if found is None or found.is_folder:
            return
        self.plan.removed.append(path)
        if manifest.digest(found.data) != record.sha256:
            message = "this file is no longer built, but it was edited, so it is not removed"
            self._conflict(path, "edited-output", message)

    def _compare_planned(self, path: str, file: PlannedFile, is_vacated: bool) -> None:
        record = self.old.files.get(path)
        is_ours = record is not None and record.project in self.names
        real = self.folder.real(path)
        if real is None:
            self._refuse(
                path, "a symbolic link leads this file out of the output folder", "remove the link"
            )
            return
        if self.is_input(real):
            self._refuse(
                path, "this output would replace one of the inputs", "change `to` or `out`"
            )
            return

        # Where letter case is ignored, a file that is being removed would be found in its place.
        found = None if is_vacated else self.folder.inspect_real(real)
        if found and found.is_file and record is None and self.owner.has_originals:
            self.new.files[path] = replace(self.new.files[path], is_original=True)
        has_same_text = found is not None and found.is_file and _is_same(found.data, file)
        if found and has_same_text and found.has_right_mode(file.executable):
            if record and not is_ours:  # Another project made the same file, and keeps it.
                self.new.files[path] = record
            self._has_adopted |= record is None
            return
        self.plan.written.append(path)
        if found is None or has_same_text:
            return

        kept = "so it is not replaced"
        if found.is_folder:
            if not any(removed.startswith(f"{path}/") for removed in self.plan.removed):
                self._refuse(path, "a folder stands where this file goes", "move it away")
        elif not found.is_file:
            message = f"a link or special file stands where this file goes, {kept}"
            self._conflict(path, "foreign-output", message, _MOVE_HINT)
        elif record is None or not is_ours:
            message = f"this project did not write this file, {kept}"
            self._conflict(path, "foreign-output", message, _MOVE_HINT)
        elif manifest.digest(found.data) != record.sha256:
            cause = "this file was edited after it was built"
            if b"\n>>>>>>> " in found.data:
                cause = "this file holds a merge conflict"
            self._conflict(path, "edited-output", f"{cause}, {kept}")

    def _new_record(self, path: str, file: PlannedFile, sha256: str) -> Record:
        labels, old = self._selected_labels(file.variants), self.old.files.get(path)
        if old is None:
            return Record(sha256, self.owner.name, labels)
        if others := self._unselected_labels(old.variants):
            labels = tuple(sorted({*labels, *others}))
        return Record(sha256, self.owner.name, labels, is_original=old.is_original)

    # Shared files

    def _compare_shared(self, path: str, file: PlannedFile | None) -> None:
        """A file in which only some entries or rules are ours. `file` is None if none will be."""
        record = self.old.files.get(path, Record.of_claims([]))
        ours = [
            claim
            for claim in record.settings
            if claim.project in self.names and self.selection.covers_label(claim.variant)
        ]
        spared = [claim for claim in ours if claim.is_original and self.selection.spares_originals]
        if self.selection.chosen:  # The project goes on, so its originals stay in the manifest.
            ours, spared = [claim for claim in ours if claim not in spared], []
        kept = [claim for claim in record.settings if claim not in ours]
        if not ours and not (file and self.selection.covers_any(file.variants)):
            return
        real = self.folder.follow(path)
        if real is None or self.is_input(real):
            message = "this shared file is an input, or a symbolic link leads it out of `out`"
            self._refuse(path, message, "move it, or change `out`")
            return
        found = disk.inspect(real)
        if found and not found.is_file:
            self._refuse(path, "a folder or special file stands where this goes", "move it away")
            return
        data = found.data if found else b""
        # An earlier build may have written all of the file, from an output with a `to`.
        is_whole_output = record.project in self.names and record.sha256 == manifest.digest(data)
        shared = SharedPath(
            str(self.folder.path / path),
            b"" if is_whole_output else data,
            found is not None and not is_whole_output,
            self.owner.name,
            ours,
            kept,
            [claim for claim in kept if claim.project in self.names],
            spared,
        )
        with collecting(self.plan.errors):
            if (file and file.block) or any(claim.is_rule for claim in ours):
                merged = merge_rules(shared, file, self.selection)
            else:
                merged = merge_settings(shared, file, self.selection)
            self._note_merge(path, merged, kept, data if found else None)

    def _note_merge(self, path: str, merged: Merged, kept: list[Claim], old: bytes | None) -> None:
        # If outputs were here without a manifest, an earlier build wrote these entries too.
        has_lost_manifest = self._has_adopted and self.last_entry is None
        theirs = merged.adopted if self.owner.has_originals or not has_lost_manifest else []
        record = self.old.files.get(path, Record.of_claims([]))
        claims = [*kept, *originals.marked(merged.claims, theirs, record)]
        if not all(claim.is_found for claim in claims):
            self.new.files[path] = Record.of_claims(claims)
        else:
            self.new.files.pop(path, None)
        if merged.conflicts:
            self.plan.conflicts += merged.conflicts
            self.disputed.add(path)
        self.hashes_as_found[path] = merged.hashes_as_found
        if merged.is_out_of_step:
            self.out_of_step.add(path)
        self.plan.warnings += merged.warnings
        if self.last_entry is None:
            self._report_leftovers(path, merged.possible_leftovers)
        if merged.is_empty and path not in self.folder.linked_files:
            if old is not None:
                self.plan.removed.append(path)
        elif merged.data != (old or b""):
            self.plan.merged[path] = merged.data
            self.plan.written.append(path)

    def _report_leftovers(self, path: str, commands: dict[str, Likeness]) -> None:
        """If the manifest was lost and a hook has changed, its old form would run beside it."""
        for command, likeness in commands.items():
            message = f"no manifest says whether an earlier build wrote the hook `{command}`"
            if likeness or self._has_adopted:
                hint = "remove it if so, or pass `--force` to keep it beside the project's hooks"
                self._conflict(path, "foreign-output", message, hint)
            else:
                self._warn(path, message, "remove it if so")

    # Reporting

    def _refuse(self, path: str, message: str, hint: str) -> None:
        self.plan.errors.append(self.folder.problem(path, "output-path", message, hint))

    def _conflict(self, path: str, code: str, message: str, hint: str = FORCE_HINT) -> None:
        self.plan.conflicts.append(self.folder.problem(path, code, message, hint))
        self.disputed.add(path)

    def _warn(self, path: str, message: str, hint: str) -> None:
        location = Location(str(self.folder.path / path))
        self.plan.warnings.append(Diagnostic("stale-output", message, location, hint, "warning"))


def _digests_by_id(contents: Iterable[bytes]) -> dict[int, str]:
    """Every host's copy of a file is the very same object, and is hashed once."""
    distinct = {id(data): data for data in contents}
    digests = {key: manifest.digest(data) for key, data in distinct.items() if len(data) < _LONG}

    def add(key: int) -> None:
        digests[key] = manifest.digest(distinct[key])

    threads.for_each(distinct.keys() - digests.keys(), add)
    return digests


def _is_same(data: bytes, file: PlannedFile) -> bool:
    """Git may have checked a text file out with CRLF."""
    if data == file.data:
        return True
    return not file.is_exact and data.replace(b"\r\n", b"\n") == file.data
