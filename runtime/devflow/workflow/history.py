"""One change's events, folded into its present state."""

from collections import Counter
from typing import Literal, NamedTuple

from msgspec import Struct, field

from devflow.workflow import events
from devflow.workflow.schema import Finding


class Progress(Struct):
    """How far one item has come."""

    state: Literal["todo", "active", "done", "merged", "dropped"] = "todo"
    start: events.Started | None = None  # the latest
    done: events.Done | None = None
    digest: str = ""  # of the item when the work credited to it began
    ranges: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    commit: str = ""  # the one that holds the finished work
    finished: int = 0  # its place among the items that are done
    waived: bool = False

    @property
    def worktree(self) -> str:
        return self.start.worktree if self.start and self.state != "todo" else ""

    @property
    def unmerged(self) -> bool:
        return self.state == "done" and bool(self.worktree)

    @property
    def landed(self) -> bool:
        return self.state in ("done", "merged") and not self.unmerged

    def has_changes(self, fingerprint: str) -> bool:
        return bool(self.files) or not self.start or self.start.fingerprint != fingerprint


class Round(NamedTuple):
    audit: events.AuditApplied
    failed: bool  # it left a blocker or a major finding open
    finished: int  # how many items were done by then


class History(Struct):
    items: dict[str, Progress] = field(default_factory=dict)
    finished: int = 0
    last_move: dict[str, events.Move] = field(default_factory=dict)  # by worktree
    gates: dict[tuple[str, tuple[str, ...], str], events.GateRecord] = field(default_factory=dict)
    last_run: dict[tuple[str, str], events.GateRan] = field(default_factory=dict)  # item, gate
    waivers: list[events.GateWaived] = field(default_factory=list)
    rounds: dict[str, list[Round]] = field(default_factory=dict)
    scope_of: dict[str, str] = field(default_factory=dict)  # every applied finding
    findings: dict[str, Finding] = field(default_factory=dict)
    open_findings: dict[str, dict[str, Finding]] = field(default_factory=dict)  # by scope
    decisions: dict[str, events.DecisionOpened] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    notes: dict[str, events.Note] = field(default_factory=dict)  # each item's last, oldest first
    hits: Counter[str] = field(default_factory=Counter)

    def held(self) -> dict[str, events.DecisionOpened]:
        """Items and scopes, each with the oldest open decision that holds it."""
        return {name: each for each in reversed(self.open_decisions()) for name in each.holds}

    def open_decisions(self) -> list[events.DecisionOpened]:
        return [each for each in self.decisions.values() if each.id not in self.answers]

    def apply(self, event: events.Event) -> None:
        if isinstance(event, events.GateRan):
            self.gates[event.gate, event.run, event.fingerprint] = event
            self.last_run[event.item, event.gate] = event
        elif isinstance(event, events.Note):
            self.notes.pop(event.item, None)
            self.notes[event.item] = event
        elif isinstance(event, events.PitfallHit):
            self.hits[event.id] += 1
        elif isinstance(event, events.GateWaived):
            self.gates[event.gate, event.run, event.fingerprint] = event
            self.waivers.append(event)
            if event.item in self.items:
                self.items[event.item].waived = True
        elif isinstance(event, events.DecisionOpened):
            self.decisions[event.id] = event
        elif isinstance(event, events.DecisionResolved):
            self.answers[event.id] = event.answer
        elif isinstance(event, events.AuditApplied):
            self._audited(event)
        else:
            self._moved(event, self.items.setdefault(event.item, Progress()))

    def _moved(self, move: events.Move, item: Progress) -> None:
        if isinstance(move, events.Started):
            item.state, item.start, item.digest = "active", move, item.digest or move.digest
        self.last_move[item.worktree] = move
        match move:
            case events.Stopped():
                if not move.ranges:  # nothing was kept, so the next start is a first start
                    item.digest = ""
                item.state, item.ranges, item.files = "todo", move.ranges, move.files
            case events.Done():
                self.finished += 1
                item.state, item.ranges, item.files = "done", move.ranges, move.files
                item.done, item.commit, item.finished = move, move.commit, self.finished
            case events.Merged():
                item.state, item.commit = "merged", move.commit
            case events.Dropped():
                item.state = "dropped"

    def _audited(self, audit: events.AuditApplied) -> None:
        still_open = self.open_findings.setdefault(audit.scope, {})
        for name, _ in audit.closed:
            still_open.pop(name, None)
        for finding in audit.findings:
            still_open[finding.id] = self.findings[finding.id] = finding
            self.scope_of[finding.id] = audit.scope
        failed = any(finding.blocks for finding in still_open.values())
        self.rounds.setdefault(audit.scope, []).append(Round(audit, failed, self.finished))
