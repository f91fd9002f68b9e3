"""Loads snapshots from disk, and changes them under the lock."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from devflow.workflow import git, summary, terms, validation
from devflow.workflow.commits import CommitLog
from devflow.workflow.events import Event, Term
from devflow.workflow.journal import Journal, now
from devflow.workflow.pitfalls import read_pitfalls
from devflow.workflow.project import Project
from devflow.workflow.reading import Parsed, Reader, Section, sections
from devflow.workflow.refusals import bad_usage, refusal, unknown
from devflow.workflow.schema import PLAN, SUMMARY, Config, Work
from devflow.workflow.scripts import read_scripts, read_tests
from devflow.workflow.snapshot import Snapshot
from mdsc.diagnostics import Diagnostic, MdsError, Source, merge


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
        self.warnings = reader.warnings

    @cached_property
    def checkout(self) -> git.Checkout:
        return git.inspect(self.project.top, self.project.worktree)

    @cached_property
    def commits(self) -> CommitLog:
        return CommitLog(self.project.top, self.checkout)

    @cached_property
    def changes(self) -> dict[str, "Change"]:
        changes = (Change(self, name) for name in self.project.changes())
        return {change.name: change for change in changes if not change.is_on_another_branch}

    @cached_property
    def candidates(self) -> list["Change"]:
        """The changes that a command without `--change` can mean."""
        changes = list(self.changes.values())
        if not changes and (elsewhere := self.project.changes()):
            raise _on_another_branch(elsewhere[0])
        if not changes:
            raise refusal("no-change", "there is no change", "open one with `devflow new NAME`")
        if len(changes) == 1:
            return changes
        worktree = self.project.worktree
        if worktree:
            split_here = [change for change in changes if worktree in change.history.last_move]
            if split_here:
                return split_here
        still_open = [change for change in changes if not change.closed]
        with_a_branch = []
        if self.config.value.deliver:
            with_a_branch = [change for change in still_open if change.history.branch]
        here = [change for change in with_a_branch if change.history.branch == self.commits.branch]
        if here:
            return here
        unfinished = [change for change in still_open if not change.unchecked().is_behind_us]
        if unfinished:
            return unfinished
        undelivered = [change for change in with_a_branch if change.unchecked().delivery.has_work]
        if undelivered:
            return undelivered
        return [self.changes.get(self.journal.last_change, changes[-1])]

    def change(self, name: str | None) -> "Change":
        if name is None:
            if len(self.candidates) > 1:
                names = ", ".join(change.name for change in self.candidates)
                raise bad_usage(f"several changes are incomplete: {names}", "add `--change NAME`")
            return self.candidates[0]
        if name not in self.changes and name in self.project.changes():
            raise _on_another_branch(name)
        if name not in self.changes:
            raise unknown("change", name, self.changes)
        return self.changes[name]

    @property
    def active(self) -> "Change | None":
        """The change that has an item active in this checkout."""
        active = self.journal.active
        if active is None:
            return None
        return self.changes[active.change]


class Change:
    """One change's files and history."""

    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.project = store.project
        self.name = name
        self.folder = store.project.change(name)
        self.history = store.journal.changes[name]
        self.reader = Reader(store.project)
        self._snapshot: Snapshot | None = None

    # The files are read on demand, since a project gathers closed changes that nobody asks about.

    @cached_property
    def work(self) -> Parsed[Work]:
        return self.reader.yaml(self.folder / "work.yaml", Work(1), required=True)

    @cached_property
    def prd(self) -> Source:
        return self.reader.text(self.folder / "prd.md")

    @cached_property
    def plan(self) -> Source:
        return self.reader.text(self.folder / "plan.md")

    @property
    def is_on_another_branch(self) -> bool:
        """Git leaves a summary that is not yet committed, when it takes the other files away."""
        history = self.history
        if not history.wrapped_up or history.closed or history.branch:
            return False
        return not (self.folder / "work.yaml").exists() and summary.is_written(self.folder)

    @property
    def closed(self) -> str:
        """Why it is closed, if it is. The journal decides, unless it has never heard of it."""
        if not self.history.first_at and summary.is_written(self.folder):
            return f"it has a {SUMMARY}, from another checkout"
        return self.history.closed

    @cached_property
    def sections(self) -> list[Section]:
        return sections(self.prd) + sections(self.plan)

    @property
    def requirements(self) -> list[Section]:
        """The numbered sections of the PRD."""
        in_prd = [section for section in self.sections if section.source is self.prd]
        return [section for section in in_prd if section.is_numbered]

    def audit_file(self, scope: str) -> Path:
        """Where the scope's next round goes."""
        next_round = len(self.history.rounds.get(scope, [])) + 1
        return self.folder / "audits" / f"{scope}-{next_round}.md"

    def unchecked(self) -> Snapshot:
        """A snapshot that has not been validated."""
        config, work = self.store.config.value, self.work.value
        gates = config.gates | work.gates
        return Snapshot(
            self.name,
            config,
            work,
            self.history,
            self.store.checkout,
            self.store.commits,
            scripts={name: read_scripts(self.project.top, gates[name]) for name in gates},
            tests={name: read_tests(self.project.top, gates[name].run) for name in gates},
            prd=self.prd.text,
            plan=self.plan.text,
            closed=self.closed,
        )

    @property
    def snapshot(self) -> Snapshot:
        """The change as it is now, with its errors."""
        if self._snapshot is None:
            unchecked = self.unchecked()
            errors = tuple(merge(self._errors(unchecked)))
            one_of_several = self.store.candidates != [self]
            self._snapshot = replace(unchecked, errors=errors, one_of_several=one_of_several)
        return self._snapshot

    def valid(self) -> Snapshot:
        """The snapshot, or a refusal if the change is closed or its files have errors."""
        self.require_open()
        return self._without_errors()

    def require_open(self) -> None:
        if self.closed:
            hint = "further work goes in a new change: `devflow new NAME`"
            raise refusal("closed", f"{self.name} is closed: {self.closed}", hint)

    def _without_errors(self) -> Snapshot:
        if self.snapshot.errors:
            raise MdsError(*self.snapshot.errors)
        return self.snapshot

    def _errors(self, snapshot: Snapshot) -> list[Diagnostic]:
        if snapshot.closed:  # Its files may cite gates and extensions that have since gone.
            return self.store.errors
        errors = [
            *self.store.errors,
            *self.reader.errors,
            *validation.settings_errors(self.project, self.work),
            *validation.section_errors(self.sections),
            *self._draft_errors(),
        ]
        if not self.work.unreadable:  # Otherwise every started item would seem deleted.
            headings = {section.id for section in self.sections}
            errors += validation.work_errors(
                snapshot,
                self.work.document,
                headings,
                knows_all_gates=not self.store.config.unreadable,
            )
        return errors

    def _draft_errors(self) -> list[Diagnostic]:
        """The errors of the audits that are written but not applied."""
        applied: set[str] = set()
        for rounds in self.history.rounds.values():
            applied.update(Path(audit.file).name for audit, _, _ in rounds)
        reader = Reader(self.project)
        for path in sorted(self.folder.glob("audits/[!.]*-[0-9]*.md")):
            if path.name in applied:
                continue
            draft = reader.audit(path)
            if draft:
                reader.errors += validation.audit_errors(draft)
        return reader.errors

    def record(self, *events: Event) -> None:
        """Append the events and any new terms as one line, unless the change would be invalid."""
        self.require_open()
        stated_before = self.snapshot.stated_terms
        self.history.stamp(now())
        for event in events:
            self.history.apply(event)
        self.history.wrapped_up = False
        new_terms = self._new_terms(stated_before | self.unchecked().stated_terms)
        self.history.add_terms(new_terms)

        self._snapshot = None
        wrapped_up = self._without_errors().wrapped_up
        self.history.wrapped_up = wrapped_up
        self.store.journal.append(self.name, events, terms=new_terms, wrapped_up=wrapped_up)
        self._summarise()

    def _summarise(self) -> None:
        """Keep the summary of a change that is over. One that was merged is left as it was."""
        if not self.closed and self.snapshot.has_work_left:
            summary.remove(self.folder)  # A clone would take the change for closed.
            return
        if self.closed:
            pr = self.history.pr
            is_due = not (pr and pr.state == "merged" and summary.is_written(self.folder))
        else:
            is_due = bool(self.history.wrapped_up) and not self.snapshot.delivery.is_elsewhere
        if is_due:
            summary.write(self.folder, self.snapshot)

    def _new_terms(self, stated: dict[Term, None]) -> list[Term]:
        """Until an item moves or a gate runs, the planner may rewrite items and gates freely."""
        if not self.history.items and not self.history.gates:
            stated = dict.fromkeys(terms.of_change(self.work.value.kind, self.work.value.risk))
        return [term for term in stated if term not in self.history.terms]

    def remember_high_risk(self) -> None:
        """Record a risk that was raised by hand, since no move comes before the plan's audit."""
        snapshot = self.snapshot
        if snapshot.closed or snapshot.errors:
            return
        if snapshot.rounds(PLAN) or terms.HIGH_RISK in self.history.terms:
            return
        if terms.HIGH_RISK in snapshot.stated_terms:
            # The caller only reads, so it has to work where nothing can be written.
            with suppress(MdsError, OSError), locked(self.project, self.name) as change:
                change.record()


def _on_another_branch(name: str) -> MdsError:
    message = f"{name} was completed on another branch, and only its {SUMMARY} is here"
    hint = "switch to that branch and commit it there, or open another change with `devflow new`"
    return refusal("no-change", message, hint)


def load(project: Project, name: str | None) -> Change:
    return Store(project).change(name)


@contextmanager
def locked(project: Project, name: str | None) -> Iterator[Change]:
    """A change, loaded under the lock, to `record` on."""
    with project.lock():
        change = load(project, name)
        errors = change.snapshot.errors
        try:
            yield change
        except MdsError:
            if errors:  # A refusal that was worked out from broken files would mislead.
                raise MdsError(*errors) from None
            raise
