"""The facts that the journal records."""

from typing import Literal

from msgspec import Struct

from devflow.workflow.schema import Finding


class _Event(Struct, frozen=True, omit_defaults=True, gc=False):
    pass


class Started(_Event, frozen=True, tag="work.started"):
    item: str
    commit: str
    fingerprint: str
    digest: str  # of the item as written, which shows a later edit
    paths: tuple[str, ...] = ()
    worktree: str = ""
    branch: str = ""


class Stopped(_Event, frozen=True, tag="work.stopped"):
    item: str
    ranges: tuple[str, ...] = ()  # all that is credited to the item so far
    files: tuple[str, ...] = ()


class Done(_Event, frozen=True, tag="work.done"):
    item: str
    commit: str
    fingerprint: str
    ranges: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    audit: tuple[str, ...] = ()  # the reasons why it needs one


class Merged(_Event, frozen=True, tag="work.merged"):
    item: str
    commit: str


class Dropped(_Event, frozen=True, tag="work.dropped"):
    item: str
    reason: str


class GateRan(_Event, frozen=True, tag="gate.ran"):
    gate: str
    run: tuple[str, ...]
    fingerprint: str
    outcome: Literal["passed", "failed", "error"]
    exit_code: int | None
    duration: float  # seconds
    tail: str
    log: str  # from the top of the original checkout
    error: str = ""
    item: str = ""


class GateWaived(_Event, frozen=True, tag="gate.waived"):
    gate: str
    run: tuple[str, ...]
    fingerprint: str
    reason: str
    item: str = ""


class AuditApplied(_Event, frozen=True, tag="audit.applied"):
    scope: str
    round: int
    subject: str
    file: str  # from the top of the original checkout
    digest: str
    closed: tuple[tuple[str, str], ...] = ()  # earlier findings, and what became of each
    findings: tuple[Finding, ...] = ()


class DecisionOpened(_Event, frozen=True, tag="decision.opened"):
    id: str
    question: str
    holds: tuple[str, ...]
    options: tuple[str, ...] = ()


class DecisionResolved(_Event, frozen=True, tag="decision.resolved"):
    id: str
    answer: str


class PitfallHit(_Event, frozen=True, tag="pitfall.hit"):
    id: str


class Note(_Event, frozen=True, tag="note"):
    text: str
    fingerprint: str = ""
    item: str = ""


Move = Started | Stopped | Done | Merged | Dropped
GateRecord = GateRan | GateWaived
Event = Move | GateRecord | AuditApplied | DecisionOpened | DecisionResolved | PitfallHit | Note
