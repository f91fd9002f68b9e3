"""What to do next: an ordered table of rows, of which the first that matches wins."""

from collections.abc import Callable
from typing import NamedTuple

from devflow.workflow.events import DecisionOpened
from devflow.workflow.schema import CHANGE, PLAN
from devflow.workflow.snapshot import Snapshot
from mdsc.diagnostics import count


class Action(NamedTuple):
    kind: str
    target: str | None
    reason: str
    command: str | None


def _repair(now: Snapshot) -> Action | None:
    if not now.errors:
        return None
    reason = f"the workflow's files have {count(len(now.errors), 'error')}"
    return Action("repair", now.errors[0].file, reason, now.command("validate"))


def _finish(now: Snapshot) -> Action | None:
    item = now.active
    if not item or item.id in now.held or not now.has_changes(item):
        return None
    if not all(map(now.fresh, now.required_gates(item))):
        return None
    reason = "its gates are fresh" + ("; commit first" if now.checkout.dirty else "")
    return Action("finish", item.id, reason, now.command("finish"))


def _carry_on(now: Snapshot) -> Action | None:
    if not now.active or now.active.id in now.held:
        return None
    return Action("run", now.active.id, "it is active here", now.command("render run"))


def _idle_worktree(now: Snapshot) -> Action | None:
    if not now.checkout.worktree:
        return None
    move = now.history.last_move.get(now.checkout.worktree)
    if move and move.item in now.held:
        return _decide(now, now.held[move.item])
    reason = "this worktree has no more to do; carry on in the original checkout"
    return Action("wait", move.item if move else None, reason, None)


def _plan(now: Snapshot) -> Action | None:
    if now.work.kind != "review" and not now.items:
        reason = "the change has no items"
    elif PLAN not in now.held and now.failed(PLAN) and not now.outdated(PLAN):
        reason = "the plan's audit left findings to answer"
    else:
        return None
    return Action("plan", now.name, reason, now.command("render plan"))


def _audit_plan(now: Snapshot) -> Action | None:
    return _audit(now, PLAN) if now.due(PLAN) else None


def _merge(now: Snapshot) -> Action | None:
    for item in [] if now.active else now.in_state("done"):
        if (start := now.progress(item.id).start) and start.worktree:
            command = f"git merge --no-edit {start.branch} && "
            command += now.command(f"work merged {item.id}")
            return Action("merge", item.id, "it is done in a worktree", command)
    return None


def _audit_item(now: Snapshot) -> Action | None:
    return next((_audit(now, item.id) for item in now.by_priority if now.due(item.id)), None)


def _start(now: Snapshot) -> Action | None:
    if now.active or not now.ready:
        return None
    name = now.ready[0].id
    return Action("run", name, "it is ready", now.command(f"work start {name}"))


def _audit_change(now: Snapshot) -> Action | None:
    return _audit(now, CHANGE) if now.due(CHANGE) and now.clear(PLAN) else None


def _ask(now: Snapshot) -> Action | None:
    return _decide(now, now.open_decisions[0]) if now.open_decisions else None


def _wait(now: Snapshot) -> Action | None:
    for item in now.in_state("active"):
        return Action("wait", item.id, f"it is active in {now.progress(item.id).worktree}", None)
    return None


ROWS: list[Callable[[Snapshot], Action | None]] = [
    _repair,
    _finish,
    _carry_on,
    _idle_worktree,
    _plan,
    _audit_plan,
    _merge,
    _audit_item,
    _start,
    _audit_change,
    _ask,
    _wait,
]


def next_action(snapshot: Snapshot) -> Action:
    complete = Action("complete", None, "every item is settled and every scope is clear", None)
    return next(filter(None, (row(snapshot) for row in ROWS)), complete)


def _audit(now: Snapshot, scope: str) -> Action:
    if now.failed(scope):
        reason = "the last round left findings open"
    elif now.rounds(scope):
        reason = "it has changed since the last round"
    else:
        reason = "; ".join(now.why_audit(scope))
    return Action("audit", scope, reason, now.command("render audit"))


def _decide(now: Snapshot, decision: DecisionOpened) -> Action:
    reason = f"a person has to answer it; it holds {', '.join(decision.holds)}"
    command = now.command(f"decision resolve {decision.id} --answer ANSWER")
    return Action("decide", decision.id, reason, command)
