"""A project that is kept built: given the paths that changed, it does the least that is needed."""

import os
from collections.abc import Collection
from itertools import filterfalse

from msgspec import Struct

from mdsc import manifest, os_path
from mdsc.config.request import BuildRequest
from mdsc.diagnostics import Diagnostic, MdsError
from mdsc.inputs import ProjectInputs
from mdsc.render.render import Progress
from mdsc.result import Build
from mdsc.units import Usage
from mdsc.watch.events import is_half_saved, names_below
from mdsc.watch.kept import KeptBuild
from mdsc.watch.outputs import WatchedOutputs
from mdsc.write.records import WritePlan
from mdsc.write.writer import LastWrite

CLOSE_TO_LIMIT = 0.9
MANY_FILES = 8  # One save changes fewer, so this many means that some program is at work.


class Outcome(Struct):
    """What one rebuild did."""

    causes: list[str]  # the files whose change led to it
    diagnostics: list[Diagnostic]
    build: Build | None = None
    refused: bool = False  # The last good outputs were left standing.
    written: dict[str, int] = {}  # each path, with the bytes that it gained
    removed: list[str] = []
    tight: list[Usage] = []  # budgets that the written outputs nearly fill, the fullest first


class Session:
    """Call `start` once, and then `update` for each batch of events."""

    def __init__(self, request: BuildRequest, *, force: bool = False, strict: bool = False) -> None:
        self._kept = KeptBuild(request, unsaved={})
        self.tree = self._kept.tree
        self.request = self._kept.request
        self.force = force
        self.strict = strict
        self.last = Outcome([], [])
        self._outputs = WatchedOutputs(request.out or self.tree.root)
        self._last_write = LastWrite()
        self._project_inputs = ProjectInputs()

    @property
    def is_recursive(self) -> bool:
        """The root of a single file may be a whole home folder, which is too much to watch."""
        return self.request.single_file is None

    def folders(self) -> set[str]:
        """Those to watch."""
        root = os_path.with_slashes(self.tree.root)
        if not self.is_recursive:
            return {root, *(os.path.dirname(self.tree.path(name)) for name in self.tree.sought)}
        if self._outputs.prefix.startswith(self.tree.path("")):
            return {root}
        return {root, self._outputs.folder}

    def is_unfinished(self, paths: Collection[str]) -> bool:
        """Whether more changes are likely to follow these."""
        names = self.tree.files & names_below(self.tree.path(""), paths)
        if len(names) > MANY_FILES:
            return True
        return any(is_half_saved(self.tree.path(name)) for name in names)

    def changed_paths(self, events: set[str]) -> set[str]:
        """The paths to `update` with. A single file's few inputs are looked at on every tick."""
        if self.is_recursive:
            return events
        inputs = map(self.tree.path, self.tree.restamp_sought())
        return {*inputs, *(self._outputs.prefix + path for path in self._outputs.stamps)}

    def start(self, progress: Progress | None = None) -> Outcome:
        return self._rebuild([], progress)

    def update(self, paths: Collection[str], progress: Progress | None = None) -> Outcome | None:
        """Rebuild after changes to these real paths. Returns None if there is no news."""
        out = self._outputs.prefix
        touched, ours, others = self._outputs.sort_events(paths)
        self._last_write.doubt(touched)
        if self.last.refused:  # One of the other files may have stood in the way.
            touched |= others
        names = names_below(self.tree.path(""), {*paths} - {out + path for path in ours})
        has_edits = not names.isdisjoint(self.tree.files)
        changed, moved = self._kept.changed_inputs(names, has_failed=self.last.refused)
        if not (changed or touched):
            return None

        self._kept.cache.forget(changed, moved=moved)
        causes = [self.tree.path(name) for name in (changed & names) or changed]
        last_diagnostics = self.last.diagnostics
        outcome = self._rebuild(sorted(causes or [out + path for path in touched]), progress)
        is_news = outcome.written or outcome.removed or outcome.diagnostics != last_diagnostics
        return outcome if has_edits or is_news else None

    def _rebuild(self, causes: list[str], progress: Progress | None) -> Outcome:
        build = self._kept.build(progress)
        outcome = self.last = Outcome(causes, build.diagnostics, build)
        if os_path.realpath(build.out) != self._outputs.folder:
            self._outputs, self._last_write = WatchedOutputs(build.out), LastWrite()
        if build.blockers(strict=self.strict):
            outcome.refused = True
            return outcome
        try:
            plan = build.write(
                force=self.force, last=self._last_write, is_protected=self._project_inputs.include
            )
        except MdsError as error:
            outcome.diagnostics, outcome.refused = error.diagnostics + build.diagnostics, True
            return outcome
        self._note_write(build, plan, outcome)
        return outcome

    def _note_write(self, build: Build, plan: WritePlan, outcome: Outcome) -> None:
        for path in plan.written:
            data = plan.merged[path] if path in plan.merged else build.planned_files[path].data
            outcome.written[path] = len(data) - self._outputs.size_of(path)
        outcome.removed = plan.removed
        outcome.diagnostics = outcome.diagnostics + plan.warnings
        unseen = filterfalse(self._outputs.stamps.__contains__, build.planned_files)
        self._outputs.restamp({*plan.written, *plan.removed, *unseen, manifest.NAME})

        tight = [usage for usage in build.usages(at_least=CLOSE_TO_LIMIT) if usage.limit]
        if outcome.causes:
            tight = [usage for usage in tight if not outcome.written.keys().isdisjoint(usage.paths)]
        outcome.tight = sorted(tight, key=lambda usage: usage.size / usage.limit, reverse=True)
