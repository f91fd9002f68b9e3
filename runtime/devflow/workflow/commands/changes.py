"""`new`, and the commands that only read: `status`, `validate` and `render`."""

from pathlib import Path
from string import Template
from typing import Any

from msgspec import to_builtins

from devflow import files
from devflow.workflow.actions import Action, next_action
from devflow.workflow.commands import Result, columns
from devflow.workflow.project import Project
from devflow.workflow.refusals import bad_usage, refusal
from devflow.workflow.schema import NAME_RULE, Item, is_name
from devflow.workflow.snapshot import Snapshot
from devflow.workflow.store import Store, load
from devflow.workflow.validation import KIT
from mdsc.diagnostics import merge, summary


def new(cwd: Path, name: str, kind: str = "build", risk: str = "normal") -> Result:
    if not is_name(name):
        raise refusal("bad-name", f"`{name}` cannot name a change", NAME_RULE)
    project = Project.around(cwd)
    own = ["work.yaml", "prd.md", "plan.md"] if kind == "build" else ["work.yaml"]
    wanted = [project.folder / "config.yaml", project.folder / "pitfalls.yaml"]
    wanted += [project.change(name) / each for each in own]
    with project.lock():
        missing = [path for path in wanted if not path.exists()]
        (project.change(name) / "audits").mkdir(parents=True, exist_ok=True)
        for path in missing:
            scaffold = Template((KIT / "scaffold" / path.name).read_text("utf-8"))
            files.replace(path, scaffold.substitute(name=name, kind=kind, risk=risk))
    created = [project.show(path) for path in missing]
    text = "\n".join(f"created {path}" for path in created) or f"{name} already has its files"
    return Result(text, {"change": name, "created": created})


def status(cwd: Path, change: str | None = None) -> Result:
    now = load(Project.find(cwd), change).now
    action = next_action(now)
    ready = {item.id for item in now.ready}
    items = [_item(now, item, item.id in ready) for item in now.items.values()]
    required = now.required_gates(now.active)
    gates = [
        {"id": name, "state": now.gate_state(name), "fresh": now.fresh(name)} for name in required
    ]
    findings = [
        {**to_builtins(finding), "scope": scope}
        for scope, still_open in now.history.open_findings.items()
        for finding in still_open.values()
    ]
    sections: dict[str, list[tuple[str, ...]]] = {
        "Items": [(each["id"], _label(each), each["goal"]) for each in items],
        "Gates": [(name, now.gate_state(name)) for name in required],
        "Decisions": [(each.id, each.question) for each in now.open_decisions],
        "Findings": [(each["id"], each["severity"], each["actual"]) for each in findings],
        "Dirty files": [(path,) for path in now.checkout.dirty],
    }
    lines = [f"Change: {now.name} ({now.work.kind}, {now.work.risk} risk)", describe(action)]
    for title, rows in sections.items():
        lines += [f"{title}:", *columns(rows, "  ")] if rows else []
    data = {
        "change": now.name,
        "kind": now.work.kind,
        "risk": now.work.risk,
        "action": action._asdict(),
        "items": items,
        "gates": gates,
        "decisions": [
            {"id": each.id, "question": each.question, "options": each.options, "holds": each.holds}
            for each in now.open_decisions
        ],
        "findings": findings,
        "dirty": now.checkout.dirty,
        "fingerprint": now.checkout.fingerprint,
    }
    return Result("\n".join(lines), data, now.errors)


def _item(now: Snapshot, item: Item, ready: bool) -> dict[str, Any]:
    progress = now.progress(item.id)
    return {
        "id": item.id,
        "goal": item.goal,
        "state": progress.state,
        "ready": ready,
        "held": item.id in now.held,
        "settled": now.settled(item.id),
        "worktree": progress.worktree or None,
    }


def _label(item: dict[str, Any]) -> str:
    unsettled = item["state"] in ("done", "merged") and not item["settled"]
    split = item["state"] == "active" and item["worktree"]
    marks = {"ready": item["ready"], "held": item["held"], "split": split, "unsettled": unsettled}
    return ", ".join([item["state"], *(mark for mark, applies in marks.items() if applies)])


def describe(action: Action) -> str:
    what = " ".join(filter(None, (action.kind, action.target)))
    return f"Next: {what} ({action.reason})" + (f"\n  {action.command}" if action.command else "")


def moved(now: Snapshot, text: str, *, changed: bool = True, **data: Any) -> Result:
    """The result of a mutation, which ends by saying what comes next."""
    action = next_action(now)
    data = {"change": now.name, "changed": changed, **data, "action": action._asdict()}
    return Result(f"{text}\n{describe(action)}", data)


def validate(cwd: Path, change: str | None = None) -> Result:
    store = Store(Project.find(cwd))
    changes = [store.change(change)] if change else store.candidates
    problems = merge(problem for each in changes for problem in each.problems())
    names = [each.name for each in changes]
    text = f"{', '.join(names)}: {summary(problems) or 'valid'}"
    failed = any(each.severity == "error" for each in problems)
    return Result(text, {"changes": names}, problems, int(failed))


def render(cwd: Path, packet: str, id: str | None = None, change: str | None = None) -> Result:
    from devflow.workflow import packets

    loaded = load(Project.find(cwd), change)
    if packet == "run":
        rendered = packets.run(loaded, id)
    elif id is None or id == next_action(loaded.now).target:
        others = {"plan": packets.plan, "audit": packets.audit, "handoff": packets.handoff}
        rendered = others[packet](loaded)
    else:
        raise bad_usage(f"the next action is not about {id}", "only `render run` takes an item")
    data = {"change": loaded.name, "packet": packet, **rendered._asdict()}
    return Result(rendered.text.removesuffix("\n"), data)
