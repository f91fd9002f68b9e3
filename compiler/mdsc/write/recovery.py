"""Find out what was written when the manifest is lost, damaged or behind."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress

from msgspec.structs import replace

from mdsc import manifest
from mdsc.config.owner import Owner
from mdsc.manifest import Claim, Manifest, Record
from mdsc.tree import all_folders_of, folders_of, inside
from mdsc.variant_key import HOST_MATRIX
from mdsc.write import disk, lock
from mdsc.write.folder import OutputFolder
from mdsc.write.last_built import LastBuilt
from mdsc.write.records import Selection


class Recovery:
    """Few builds need this, so what it uses is imported late."""

    def __init__(self, folder: OutputFolder, *, asks_git: bool) -> None:
        self._folder = folder
        self._asks_git = asks_git

    def without_manifest(self, damaged_bytes: bytes) -> Manifest:
        """What can be known from a manifest's remains, if it has any, and from git."""
        if not damaged_bytes and not disk.has_entries(self._folder.prefix):
            return Manifest()
        from mdsc.write import salvage
        from mdsc.write.history import History

        committed = Manifest()
        if self._asks_git and not salvage.is_whole(damaged_bytes):
            committed = History(self._folder.prefix).last_manifest()
        remains = salvage.records_in(damaged_bytes)
        # A file that matches none of the remains is still ours, and will be reported as edited.
        old = Manifest(dict(remains), committed.projects | salvage.projects_in(damaged_bytes))
        return self.with_confirmed(old, [*committed.files.items(), *remains])

    def with_merged_files(self, old: Manifest) -> Manifest:
        """Settling a conflict for one side leaves the other side's new files unlisted."""
        if not (self._asks_git and self._has_unlisted_files(old)):
            return old
        from mdsc.write.history import History

        history = History(self._folder.prefix)
        dropped = [*history.dropped_by_merge(), *history.dropped_by_rebase(old.files)]
        unlisted = [(path, record) for path, record in dropped if path not in old.files]
        if not unlisted:
            return old
        return self.with_confirmed(old, unlisted)

    def with_files_left_by_git(self, old: Manifest, built: LastBuilt, owner: Owner) -> Manifest:
        """If git has put `old` in place of the last build's manifest, what that build left.

        A hook or a server is taken if a build here added it. A file or a rule is taken if some
        commit lists it, since its source is otherwise gone, and it may be the text's last copy.
        """
        last = built.if_swapped()
        last_name = _name_in(last, owner) if last else None
        name = _name_in(old, owner)
        if not (last and last_name and name):
            return old
        hosts = last.projects[last_name].hosts
        differing = {
            path: own
            for path, record in last.files.items()
            if record != old.files.get(path) and (own := _built_part(record, last_name, hosts))
        }
        on_disk = self.with_confirmed(old, differing.items()).files
        candidates = {path for path in differing if on_disk.get(path) != old.files.get(path)}
        if not candidates:
            return old
        from mdsc.write.history import History

        history = History(self._folder.prefix)
        is_committed = history.has_manifest(str(built.second_name))
        listed = set(map(self._folder.real, old.files))  # A link may give one of them another path.

        def can_go(path: str, claim: Claim) -> bool:
            if not claim.is_rule:
                return built.has_added(path, claim)
            return is_committed or any(claim in one.settings for one in history.records_of(path))

        left = []
        for path in history.untracked(candidates):
            record = differing[path]
            if path not in old.files and self._folder.real(path) in listed:
                continue
            if claims := [claim for claim in record.settings if can_go(path, claim)]:
                left.append((path, Record.of_claims(replace(c, project=name) for c in claims)))
            elif not record.settings and (is_committed or record in history.records_of(path)):
                left.append((path, replace(record, project=name)))
        if not left:
            return old
        # The files of a host that only the other commit has are then seen to be a dropped host's.
        entry = old.projects[name]
        entry = replace(entry, hosts=tuple(sorted({*hosts, *entry.hosts})))
        return self.with_confirmed(Manifest(old.files, old.projects | {name: entry}), left)

    def _has_unlisted_files(self, old: Manifest) -> bool:
        """Whether anything else stands beside the outputs. Looking is quicker than asking git."""
        prefix = self._folder.prefix
        if not any(os.path.exists(f"{parent}/.git") for parent in folders_of(prefix)):
            return False
        folders = all_folders_of(old.files)
        listed = {manifest.NAME, lock.NAME, *folders, *old.files}
        for folder in ("", *folders):
            with suppress(OSError):
                names = os.listdir(prefix + folder)
                if not listed.issuperset(inside(folder, name) for name in names):
                    return True
        return False

    def known_to_git(self, paths: Collection[str]) -> list[tuple[str, Record]]:
        """Committed records that may account for what these files hold."""
        if not (self._asks_git and paths):
            return []
        from mdsc.write.history import History

        history = History(self._folder.prefix)
        known = []
        for path in sorted(paths):
            known += [(path, record) for record in history.records_of(path) if record.settings]
            found = self._folder.inspect(path)
            if found and (record := history.record_for(path, found.data)):
                known.append((path, record))
        return known

    def last_committed(self, paths: Collection[str], name: str) -> list[tuple[str, Record]]:
        """A project's entries in these settings, as the latest committed manifest has them."""
        if not (self._asks_git and paths):
            return []
        from mdsc.write.history import History

        committed = History(self._folder.prefix).last_manifest().files
        known = []
        for path in committed.keys() & paths:
            if claims := [claim for claim in committed[path].settings if claim.project == name]:
                known.append((path, Record.of_claims(claims)))
        return known

    def with_confirmed(self, old: Manifest, others: Iterable[tuple[str, Record]]) -> Manifest:
        """A manifest, with those of some other records that describe what is on disk."""
        records = dict(old.files)
        for path, record in others:
            if record.settings:
                claims = records[path].settings if path in records else ()
                records[path] = Record.of_claims([*claims, *record.settings])
                continue
            found = self._folder.inspect(path)
            if found and manifest.digest(found.data) == record.sha256:
                records[path] = record
        return Manifest(records, old.projects)


def _built_part(record: Record, name: str, hosts: Collection[str]) -> Record | None:
    """What an ordinary build of this project made of a file. Originals are left to `clean`."""
    is_ordinary = Selection({HOST_MATRIX: hosts}).covers_label
    if record.settings:
        claims = [
            claim
            for claim in record.settings
            if claim.project == name and is_ordinary(claim.variant) and not claim.is_original
        ]
        return Record.of_claims(claims) if claims else None
    is_built = record.project == name and any(map(is_ordinary, record.variants))
    return record if is_built and not record.is_original else None


def _name_in(found: Manifest, owner: Owner) -> str | None:
    names = owner.names_in(found)
    return next((name for name in found.projects if name in names), None)
