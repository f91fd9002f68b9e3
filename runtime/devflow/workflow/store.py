"""Loads snapshots from disk, and changes them under the lock."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from devflow.workflow import git, validation
from devflow.workflow.events import Event
from devflow.workflow.journal import Journal
from devflow.workflow.pitfalls import read_pitfalls
from devflow.workflow.project import Project
from devflow.workflow.reading import Reader, Section, sections
from devflow.workflow.refusals import bad_usage, refusal, unknown
from devflow.workflow.schema import Config, Work
from devflow.workflow.snapshot import Snapshot
from mdsc.diagnostics import Diagnostic, MdsError, merge


class Store:
    """One reading of what all changes share."""

    def __init__(self, project: Project, journal: Journal | None = None) -> None:
        self.project = project
        self.journal = journal or Journal(project)
        reader = Reader(project)
        self.config = reader.yaml(project.folder / "config.yaml", Config())
        self.pitfalls = read_pitfalls(reader)
        self.errors = [
            *reader.errors,
            *validation.settings_errors(project, self.config),
            *self.journal.errors,
        ]

    @cached_property
    def checkout(self) -> git.Checkout:
        return git.inspect(self.project.top, self.project.worktree)

    @cached_property
    def changes(self) -> dict[str, "Change"]:
        return {name: Change(self, name) for name in self.project.changes()}

    @cached_property
    def candidates(self) -> list["Change"]:
        """The changes that a command without `--change` can mean."""
        changes, worktree = list(self.changes.values()), self.project.worktree
        if not changes:
            raise refusal("no-change", "there is no change", "open one with `devflow new NAME`")
        if len(changes) == 1:
            return changes
        own = [each for each in changes if worktree and worktree in each.history.last_move]
        incomplete = [each for each in changes if not each.unchecked().complete]
        return own or incomplete or [self.changes.get(self.journal.last_change, changes[-1])]

    def change(self, name: str | None) -> "Change":
        if name is None:
            if len(self.candidates) > 1:
                names = ", ".join(each.name for each in self.candidates)
                raise bad_usage(f"several changes are incomplete: {names}", "add `--change NAME`")
            return self.candidates[0]
        if name not in self.changes:
            raise unknown("change", name, self.changes)
        return self.changes[name]

    @property
    def active(self) -> "Change | None":
        """The change that has an item active in this checkout."""
        active = self.journal.active
        return self.changes[active[0]] if active else None


class Change:
    """One change's files and history."""

    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.project = store.project
        self.name = name
        self.folder = store.project.change(name)
        self.history = store.journal.changes[name]
        self._reader = Reader(store.project)
        self.work = self._reader.yaml(self.folder / "work.yaml", Work(1), required=True)
        self.prd = self._reader.text(self.folder / "prd.md")
        self.plan = self._reader.text(self.folder / "plan.md")

    @cached_property
    def sections(self) -> list[Section]:
        return sections(self.prd) + sections(self.plan)

    def audit_file(self, scope: str) -> Path:
        """Where the scope's next round goes."""
        return self.folder / "audits" / f"{scope}-{len(self.history.rounds.get(scope, [])) + 1}.md"

    def unchecked(self) -> Snapshot:
        """A snapshot that has not been validated."""
        config, work, checkout = self.store.config.value, self.work.value, self.store.checkout
        return Snapshot(
            self.name, config, work, self.history, checkout, self.prd.text, self.plan.text
        )

    @cached_property
    def now(self) -> Snapshot:
        now = self.unchecked()
        errors = [
            *self.store.errors,
            *self._reader.errors,
            *validation.settings_errors(self.project, self.work),
            *validation.section_errors(self.sections),
            *self._draft_errors(),
        ]
        if not self.work.unreadable:  # or every started item would seem deleted
            cited = {section.id for section in self.sections}
            errors += validation.work_errors(now, self.work.document, cited)
        if self.store.config.unreadable:  # which gates it declares is anyone's guess
            errors = [each for each in errors if each.code != "unresolved-gate"]
        several = self.store.candidates != [self]
        return replace(now, errors=tuple(merge(errors)), one_of_several=several)

    def _draft_errors(self) -> list[Diagnostic]:
        """Those of the audits that are written but not applied."""
        rounds = (each for rounds in self.history.rounds.values() for each in rounds)
        applied = {each.audit.file.rpartition("/")[2] for each in rounds}
        reader = Reader(self.project)
        for path in sorted(self.folder.glob("audits/[!.]*-[0-9]*.md")):
            if path.name not in applied and (draft := reader.audit(path)):
                reader.errors += validation.audit_errors(draft)
        return reader.errors

    def valid(self) -> Snapshot:
        if self.now.errors:
            raise MdsError(*self.now.errors)
        return self.now

    def problems(self) -> list[Diagnostic]:
        requirements = (each for each in self.sections if each.source is self.prd)
        warnings = validation.warnings(self.project, self.now, self.work.document, requirements)
        return [*self.now.errors, *warnings]

    def record(self, *events: Event) -> None:
        """Append the events as one line, unless they would leave the change invalid."""
        for event in events:
            self.history.apply(event)
        self.__dict__.pop("now", None)
        self.valid()
        self.store.journal.append(self.name, events)


def load(project: Project, name: str | None) -> Change:
    return Store(project).change(name)


@contextmanager
def locked(project: Project, name: str | None) -> Iterator[Change]:
    """A change, loaded under the lock, to `record` on."""
    with project.lock():
        change = load(project, name)
        errors = change.now.errors
        try:
            yield change
        except MdsError:
            if errors:  # a refusal that was worked out from broken files would mislead
                raise MdsError(*errors) from None
            raise
