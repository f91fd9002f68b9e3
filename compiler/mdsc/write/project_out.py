"""Write a project's files to its output folder, and clear the folder that was its `out` before."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from mdsc import os_path
from mdsc.config.load import load
from mdsc.config.loaded import LoadedConfig
from mdsc.config.owner import (
    Owner,
    folders_with_manifests,
    hosts_with_files,
    last_entry,
    out_hash,
    route_to,
)
from mdsc.config.request import BuildRequest
from mdsc.diagnostics import Diagnostic, Location, MdsError, choices
from mdsc.variant_key import HOST_MATRIX
from mdsc.write.records import Selection, WritePlan
from mdsc.write.run_bits import missing_run_bits
from mdsc.write.writer import Files, LastWrite, Writer, refuse_obstacles


class ProjectOut:
    """The writer of a project's output folder, with those of the folders that it has left."""

    def __init__(
        self,
        config: LoadedConfig,
        last: LastWrite | None = None,
        is_input: Callable[[str], bool] | None = None,
    ) -> None:
        self._config = config
        self._is_input = is_input or config.is_input
        self._owner = Owner.of_project(config, config.out)
        self._last = last or LastWrite()
        manifest_path = config.request.manifest
        self._writer = Writer(config.out, self._owner, self._is_input, manifest_path, self._last)

    def compare(self, files: Files, selection: Selection, *, force: bool = False) -> WritePlan:
        plan = self._writer.compare(files, selection, force=force)
        for writer in self._former_outs(plan.warnings):
            self._add(plan, writer, writer.compare({}, Selection(), force=force))
        plan.warnings += self._missing_run_bits(files)
        return plan

    def write(self, files: Files, selection: Selection, *, force: bool = False) -> WritePlan:
        cleared = WritePlan()
        if former_outs := list(self._former_outs(cleared.warnings)):
            refuse_obstacles(self.compare(files, selection, force=force), ignore_conflicts=force)
            self._clear(former_outs, cleared, force=force)
        plan = self._writer.write(files, selection, force=force)
        plan.removed += cleared.removed
        plan.warnings += cleared.warnings + self._missing_run_bits(files)
        return plan

    def remove(self, hosts: Collection[str], *, force: bool, keep_edited: bool) -> WritePlan:
        """Take away what was written for these hosts; with none given, everything."""
        remove = partial(self._writer.remove, force=force, keep_edited=keep_edited)
        if hosts and "all" not in hosts:
            self._refuse_unknown(hosts)
            return remove(Selection({HOST_MATRIX: hosts}, is_exclusive=True))
        former_outs = list(self._former_outs([]))
        plan = remove(Selection())
        self._clear(former_outs, plan, force=force)
        if self._owner.is_declared_out:
            _remove_if_empty(self._config.out)
        return plan

    def _missing_run_bits(self, files: Files) -> list[Diagnostic]:
        scripts = (path for path, file in files.items() if file.executable)
        return missing_run_bits(self._config.out, scripts)

    def _refuse_unknown(self, hosts: Collection[str]) -> None:
        """A host that the project no longer defines can be cleaned while it has files."""
        from mdsc.config.hosts import BUILT_IN

        old = self._writer.saved_manifest()
        with_files = hosts_with_files(old, self._owner.names_in(old))
        known = sorted({*BUILT_IN, *self._config.spec.custom_hosts, *with_files})
        for host in hosts:
            if host not in known:
                hint = choices(host, known, "hosts")
                raise MdsError(Diagnostic("usage", f"there is no host `{host}`", hint=hint))

    def _clear(self, former_outs: list[Writer], plan: WritePlan, *, force: bool) -> None:
        for writer in former_outs:
            self._add(plan, writer, writer.remove(Selection(), force=force))
            _remove_if_empty(writer.out)

    def _add(self, plan: WritePlan, writer: Writer, other: WritePlan) -> None:
        for path in other.removed + other.written:
            plan.removed.append(os_path.relpath(writer.out / path, self._config.out))
        plan.conflicts += other.conflicts
        plan.errors += other.errors

    def _former_outs(self, warnings: list[Diagnostic]) -> Iterator[Writer]:
        if not self._may_have_moved():
            return
        root = self._config.tree.root
        for folder in folders_with_manifests(root, self._config.out):
            owner = Owner.of_project(self._config, folder)
            writer = Writer(folder, owner, self._is_input)
            old = writer.saved_manifest()
            names = owner.names_in(old, old.files)
            entry = last_entry(old, names)
            if entry is None:
                has_files = any(record.labels_of(names) for record in old.files.values())
                if has_files and folder.is_relative_to(root):
                    warnings.append(_perhaps_former(folder))
            elif (entry.route, entry.out) == (route_to(root, folder), out_hash(root, folder)):
                yield writer

    def _may_have_moved(self) -> bool:
        """Whether this is the first build since `out` came to name this folder."""
        if not (self._owner.entry and self._owner.is_declared_out) or self._config.request.manifest:
            return False
        old = self._last.manifest if self._last.manifest_bytes else self._writer.saved_manifest()
        names = self._owner.names_in(old)
        if entry := last_entry(old, names):
            return entry.out != self._owner.entry.out
        return not any(record.labels_of(names) for record in old.files.values())


def clean(
    request: BuildRequest, *, force: bool = False, keep_edited: bool = False
) -> tuple[Path, WritePlan]:
    """Take away what a project wrote, with nothing compiled. Returns the folder, and what went."""
    config = load(request)
    return config.out, ProjectOut(config).remove(
        request.hosts, force=force, keep_edited=keep_edited
    )


def _remove_if_empty(folder: Path) -> None:
    if os_path.islink(folder):  # Windows would remove the link itself.
        return
    with suppress(OSError):
        folder.rmdir()


def _perhaps_former(folder: Path) -> Diagnostic:
    message = "this folder holds files of this project, and is not its `out`"
    hint = "if they are stale, remove them with `mdsc clean -o` and this folder"
    return Diagnostic("stale-output", message, Location(str(folder)), hint, "warning")
