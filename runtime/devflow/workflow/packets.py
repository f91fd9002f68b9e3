"""Packets: plain data from a snapshot, through a kit template, within a budget."""

import re
import shlex
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import asdict

import mdsc
from devflow.workflow.actions import next_action
from devflow.workflow.events import GateRan
from devflow.workflow.pitfalls import ranked
from devflow.workflow.refusals import refusal
from devflow.workflow.schema import CHANGE, PLAN, Item
from devflow.workflow.snapshot import Snapshot
from devflow.workflow.store import Change
from devflow.workflow.validation import KIT, extensions

MOST_PITFALLS = 8

Data = dict[str, Any]


class Packet(NamedTuple):
    text: str
    bytes: int
    budget: int
    omitted: Sequence[str]


def plan(change: Change) -> Packet:
    now = _when_next(change, "plan")
    data = {
        "kind": now.work.kind,
        "gates": _gates(now, now.gates),
        "findings": _open_findings(now, [PLAN]),
        "prd": now.prd.strip(),
        "decisions": _answers(now),
        "pitfalls": _pitfalls(change, ()),
        "plan": now.plan.strip(),
    }
    return _fit(change, "plan", data, ["prd", "decisions", "pitfalls", "plan"])


def run(change: Change, name: str | None) -> Packet:
    now = change.valid()
    item = now.item(name) if name else now.active or next(iter(now.ready), None)
    state = now.progress(item.id).state if item else None
    if item is None or (state != "active" and item not in now.ready):
        reasons = "; ".join(now.obstacles(item)) if item and state == "todo" else f"it is {state}"
        message = f"{item.id} cannot be run: {reasons}" if item else "no item is ready or active"
        raise refusal("not-ready", message, f"see `{now.command('status')}`")
    required = now.required_gates(item)
    runs = (now.history.last_run.get((item.id, gate)) for gate in required)
    applied = (name for name in item.fixes if name in now.history.findings)
    data = {
        "item": _item(now, item),
        "gates": _gates(now, required),
        "findings": [_finding(now, name) for name in applied],
        "sections": _cited(change, [item]),
        "decisions": _answers(now, [item.id]),
        "pitfalls": _pitfalls(change, item.paths),
        "failures": [_failure(change, each) for each in runs if each and each.outcome != "passed"],
    }
    return _fit(change, "run", data, ["sections", "decisions", "pitfalls", "failures"])


def audit(change: Change) -> Packet:
    now = _when_next(change, "audit")
    scope = str(next_action(now).target)
    whole = scope in (PLAN, CHANGE)
    names = now.items if whole else dict.fromkeys([scope, *now.fixes[scope]])
    items = [now.items[name] for name in names if now.progress(name).state != "dropped"]
    done = sorted((now.progress(item.id) for item in items), key=lambda each: each.finished)
    done = [] if scope == PLAN else done
    waivers = [] if scope == PLAN else now.history.waivers
    # A waiver counts for an item that it was made for, or that finished on the files it covers.
    endings = {each.done.fingerprint for each in done if each.done}
    documents = [text.strip() for text in (now.prd, now.plan) if text.strip()]
    paths = [path for item in items for path in item.paths or ["."]]
    data = {
        "scope": scope,
        "kind": now.work.kind,
        "why": list(now.why_audit(scope)),
        "round": len(now.rounds(scope)) + 1,
        "subject": now.subject(scope)[:12] or "uncommitted",
        "file": change.project.show(change.audit_file(scope)),
        "next_finding": now.next_finding,
        "ranges": _joined(span for each in done for span in each.ranges),
        "findings": _open_findings(now, [scope]),
        "waivers": [
            {"gate": each.gate, "item": each.item, "reason": each.reason}
            for each in waivers
            if whole or each.item in names or each.fingerprint in endings
        ],
        "extension": _extension(change, scope),
        "items": [_item(now, item) for item in items],
        "sections": documents if scope == PLAN else _cited(change, items),
        "records": [
            {"item": item, "gate": gate, "outcome": each.outcome, "command": shlex.join(each.run)}
            for (item, gate), each in now.history.last_run.items()
            if scope == CHANGE or (not whole and item in names)
        ],
        "decisions": _answers(now, [scope]),
        "pitfalls": _pitfalls(change, paths),
        "files": sorted({path for each in done for path in each.files}),
    }
    optional = ["items", "sections", "records", "decisions", "pitfalls", "files"]
    return _fit(change, "audit", data, optional)


def handoff(change: Change) -> Packet:
    now = change.now
    notes = now.history.notes
    note = (notes.get(now.active.id) if now.active else None) or next(
        reversed(notes.values()), None
    )
    data = {
        "action": next_action(now)._asdict(),
        "item": _item(now, now.active) if now.active else None,
        "questions": [_lists(asdict(each)) for each in now.open_decisions],
        "note": note and {**asdict(note), "current": note.fingerprint == now.checkout.fingerprint},
        "gates": _gates(now, now.required_gates(now.active)),
        "dirty": list(now.checkout.dirty),
        "findings": _open_findings(now, now.history.open_findings),
        "pitfalls": _pitfalls(change, now.active.paths if now.active else ()),
    }
    return _fit(change, "handoff", data, ["note", "gates", "dirty", "findings", "pitfalls"])


def _fit(change: Change, name: str, data: Data, optional: list[str]) -> Packet:
    """Render with each optional part that fits, trying them in order."""
    now, show = change.now, change.project.show
    budget: int = getattr(now.config.budgets, name)
    compiler = mdsc.Compiler(KIT)
    data |= {"change": now.name, "flag": now.flag}
    data |= {"folder": show(change.folder), "journal": show(change.project.journal)}

    def without(parts: list[str]) -> Packet:
        variables = {"packet": {**data, "omitted": parts}}
        text = compiler.compile_file(KIT / f"packets/{name}.mds", vars=variables).output or ""
        return Packet(text, len(text.encode()), budget, parts)

    best = without([])
    if best.bytes <= budget:
        return best
    best = without([part for part in optional if data[part]])
    for part in best.omitted:
        attempt = without([other for other in best.omitted if other != part])
        # A short part can be smaller than the line that would stand in for it.
        if attempt.bytes <= max(budget, best.bytes):
            best = attempt
    if best.bytes > budget:
        parts = (each.partition("\n") for each in re.split(r"(?m)^(?=##? )", best.text) if each)
        sizes = ", ".join(f"{p[0].strip('# ')} {len(''.join(p).encode()):,}" for p in parts)
        message = f"the {name} packet needs {best.bytes:,} bytes, and its budget is {budget:,}"
        hint = f"shorten the largest part, or raise `budgets.{name}` in .devflow/config.yaml"
        raise refusal("budget", f"{message}: {sizes}", hint)
    return best


def _when_next(change: Change, kind: str) -> Snapshot:
    now = change.valid()
    if (action := next_action(now)).kind != kind:
        message = f"the next action is {action.kind}, not {kind}"
        raise refusal("not-next", message, f"see `{now.command('status')}`")
    return now


def _lists(record: Data) -> Data:
    return {key: list(each) if isinstance(each, tuple) else each for key, each in record.items()}


def _item(now: Snapshot, item: Item) -> Data:
    decision = now.held.get(item.id)
    state = {"state": now.progress(item.id).state, "held": decision and decision.id}
    return _lists(asdict(item)) | state | {"accept": [asdict(each) for each in item.accept]}


def _gates(now: Snapshot, names: Iterable[str]) -> list[Data]:
    return [
        {"id": name, "command": shlex.join(now.gates[name].run), "state": now.gate_state(name)}
        for name in names
    ]


def _failure(change: Change, run: GateRan) -> Data:
    reason = run.error or f"exit code {run.exit_code}"
    log = change.project.show(change.project.origin / run.log)
    tail = run.tail.replace(f"{change.project.top}/", "")
    return {"gate": run.gate, "reason": reason, "tail": tail.strip(), "log": log}


def _finding(now: Snapshot, name: str) -> Data:
    return _lists(asdict(now.history.findings[name])) | {"scope": now.history.scope_of[name]}


def _open_findings(now: Snapshot, scopes: Iterable[str]) -> list[Data]:
    still_open = now.history.open_findings
    return [_finding(now, name) for scope in scopes for name in still_open.get(scope, ())]


def _answers(now: Snapshot, first: Sequence[str] = ()) -> list[Data]:
    """Every resolved decision, as one about another item may bear on this one."""
    decisions = [now.history.decisions[name] for name in now.history.answers]
    decisions.sort(key=lambda each: set(first).isdisjoint(each.holds))
    return [
        {"id": each.id, "question": each.question, "answer": now.history.answers[each.id]}
        for each in decisions
    ]


def _pitfalls(change: Change, paths: Sequence[str]) -> list[Data]:
    relevant = (each for each in change.store.pitfalls if each.applies(paths))
    best = ranked(relevant, change.store.journal.hits)[:MOST_PITFALLS]
    return [{"trap": each.trap, "instead": each.instead} for each in best]


def _cited(change: Change, items: Iterable[Item]) -> list[str]:
    refs = {ref for item in items for ref in item.refs}
    texts, covered = [], {change.prd: 0, change.plan: 0}
    for section in change.sections:
        if section.id in refs and section.start >= covered[section.source]:
            texts.append(section.text)
            covered[section.source] = section.end
    return texts


def _joined(ranges: Iterable[str]) -> list[str]:
    """Short commit ranges; one that continues the one before becomes part of it."""
    spans: list[tuple[str, str]] = []
    for base, _, head in (each.partition("..") for each in ranges):
        spans.append((spans.pop()[0] if spans and spans[-1][1] == base else base, head))
    return [f"{base[:12]}..{head[:12]}" for base, head in spans]


def _extension(change: Change, scope: str) -> str:
    """The project's guidance is a template too, and the only text of its own that is compiled."""
    path = extensions(change.project)[change.now.extension]
    root = KIT if path.parent == KIT / "extensions" else change.project.origin
    variables = {"scope": scope, "kind": change.now.work.kind}
    return (mdsc.Compiler(root).compile_file(path, vars=variables).output or "").strip()
