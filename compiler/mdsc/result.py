"""A finished build: its files and diagnostics, and the ways to put it on disk."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from mdsc.adapt.left_out import LeftOutPrompt
from mdsc.config.loaded import LoadedConfig
from mdsc.config.request import BuildRequest
from mdsc.diagnostics import Diagnostic, MdsError, collecting, merge
from mdsc.diagnostics.codes import blocks_writing
from mdsc.host_builds import HostBuild, combine_diagnostics, combine_usages
from mdsc.incremental import Cache
from mdsc.render.outputs import Output
from mdsc.units import Usage
from mdsc.variant_key import HOST_MATRIX
from mdsc.write.planned import merge_outputs
from mdsc.write.records import PlannedFile, Selection, WritePlan

if TYPE_CHECKING:
    from mdsc.checks.goldens import GoldenReport
    from mdsc.write.writer import LastWrite


class Build(Struct, frozen=True, eq=False, dict=True):
    """A project's outputs and diagnostics, in memory. It never changes."""

    request: BuildRequest
    diagnostics: list[Diagnostic]
    config: LoadedConfig | None = None  # None if the project file could not be read
    host_builds: list[HostBuild] = []
    outputs: dict[str, Output] = {}  # the whole plan, by path below `out`
    planned_files: dict[str, PlannedFile] = {}  # those outputs that are published
    path_clashes: list[Diagnostic] = []  # between the files of different hosts
    goldens: GoldenReport | None = None  # None if there are none, or they were not compared
    library_edits: list[Diagnostic] = []  # They are among the warnings too.

    @property
    def out(self) -> Path:
        if self.config:
            return self.config.out
        return self.request.out or self.request.tree.root

    @property
    def hosts(self) -> list[str]:
        return [build.host for build in self.host_builds if build.host]

    @property
    def selection(self) -> Selection:
        """The part of the plan that this build writes."""
        if not self.hosts:
            return Selection(self.request.only)
        return Selection({HOST_MATRIX: self.hosts, **self.request.only})

    @cached_property
    def files(self) -> dict[str, bytes]:
        """What `write` writes, by path below `out`."""
        covers_any = cache(self.selection.covers_any)
        return {
            path: file.data
            for path, file in sorted(self.planned_files.items())
            if covers_any(file.variants) and not self.outputs[path].failed
        }

    @property
    def errors(self) -> list[Diagnostic]:
        return [problem for problem in self.diagnostics if problem.severity == "error"]

    @property
    def warnings(self) -> list[Diagnostic]:
        return [problem for problem in self.diagnostics if problem.severity == "warning"]

    @property
    def compile_errors(self) -> list[Diagnostic]:
        """The errors that leave outputs unmade. A check that fails leaves them there to be read."""
        if self.config is None:
            return self.errors
        found = [*self.config.diagnostics, *self.path_clashes]
        for build in self.host_builds:
            found += build.compile_diagnostics
        faults = {problem.identity for problem in found}
        return [error for error in self.errors if error.identity in faults]

    def blockers(self, *, strict: bool = False) -> list[Diagnostic]:
        """What stops the writing: every error but an ordinary golden's; if `strict`, warnings."""
        return [problem for problem in self.diagnostics if blocks_writing(problem, strict=strict)]

    @property
    def notices(self) -> list[str]:
        """Sentences about goldens that were not compared. Each is among the warnings too."""
        if self.goldens is None:
            return []
        messages = [warning.message for warning in self.goldens.skipped]
        return [f"{message[0].upper()}{message[1:]}." for message in messages]

    @property
    def left_out(self) -> list[LeftOutPrompt]:
        """The prompts that could not safely be translated for one of the hosts."""
        return [prompt for build in self.host_builds for prompt in build.adapted.left_out]

    def usages(self, at_least: float = 0) -> list[Usage]:
        """What the budgets measured, where that is at least this share of a limit."""
        return combine_usages(self.host_builds, at_least)

    def write(
        self,
        *,
        force: bool = False,
        strict: bool = False,
        last: LastWrite | None = None,
        is_protected: Callable[[str], bool] | None = None,
    ) -> WritePlan:
        """Bring `out` up to date. Raises MdsError, and writes nothing, if there are blockers.

        `last` is for `watch`, which writes many times. `is_protected` tells the inputs of the
        project around a file or folder that is built without it.
        """
        from mdsc.write.project_out import ProjectOut
        from mdsc.write.single_file import write_single_file

        config = self._require_sound(strict)
        # Without `force`, a folder's build replaces only its own files anyway.
        asks_project = self.request.single_file or (self.request.project_text and force)

        def is_input(real_path: str) -> bool:
            if config.is_input(real_path):
                return True
            return bool(asks_project and is_protected and is_protected(real_path))

        if self.request.single_file is None:
            out = ProjectOut(config, last, is_input)
            plan = out.write(self.planned_files, self.selection, force=force)
            plan.warnings = list(filter(config.wants, plan.warnings))
            return plan
        if self.request.out is None:  # The caller prints it.
            return WritePlan()
        return write_single_file(self.out, self.planned_files, is_input)

    def compare(self, *, force: bool = False) -> WritePlan:
        """What `write` would change."""
        from mdsc.write.project_out import ProjectOut

        out = ProjectOut(self._require_sound(strict=False))
        return out.compare(self.planned_files, self.selection, force=force)

    def differences(self) -> list[Diagnostic]:
        """How `out` differs from this build, and a library from its record, for `mdsc check`."""
        from mdsc.write.out_of_date import describe_differences

        found = [replace(edit, severity="error") for edit in self.library_edits]
        request = self.request
        has_options = bool(request.hosts or request.out or request.vars)
        with collecting(found):
            found += describe_differences(self.compare(), self.out, has_options=has_options)
        return [problem for problem in found if self.config and self.config.wants(problem)]

    def _require_sound(self, strict: bool) -> LoadedConfig:
        if blockers := self.blockers(strict=strict):
            raise MdsError(*blockers)
        has_failures = any(build.rendered.failed for build in self.host_builds)
        assert not has_failures, "an output failed without an error"
        assert self.config
        return self.config


def assemble(
    config: LoadedConfig,
    builds: list[HostBuild],
    others: list[HostBuild],
    goldens: GoldenReport | None,
    library_edits: list[Diagnostic],
    overlaps: list[Diagnostic],
    cache: Cache,
) -> Build:
    """Join the builds of all hosts into one."""
    outputs, files, clashes = merge_outputs(builds, cache)
    found = [*config.diagnostics, *combine_diagnostics(builds, others), *clashes, *library_edits]
    found += overlaps
    if goldens:
        found += goldens.diagnostics
    diagnostics = merge(filter(config.wants, found))
    return Build(
        config.request, diagnostics, config, builds, outputs, files, clashes, goldens, library_edits
    )
