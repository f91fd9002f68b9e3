"""`gate run` and `gate waive`."""

from pathlib import Path

from msgspec.structs import asdict

from devflow.workflow.commands import Result
from devflow.workflow.commands.changes import moved
from devflow.workflow.events import GateRan, GateWaived
from devflow.workflow.gates import run_gate
from devflow.workflow.project import Project
from devflow.workflow.store import load, locked


def run(cwd: Path, id: str | None = None, change: str | None = None) -> Result:
    project = Project.find(cwd)
    now = load(project, change).valid()
    gates = {name: now.gate(name) for name in ([id] if id else now.required_gates(now.active))}
    if not gates:
        return moved(now, "there is no gate to run", changed=False, gates=[])
    item = now.active.id if now.active else ""
    records = [run_gate(project, name, gate, item) for name, gate in gates.items()]
    with locked(project, now.name) as loaded:
        loaded.record(*records)
    text = "\n".join(_report(project, record) for record in records)
    result = moved(loaded.now, text, gates=[asdict(record) for record in records])
    return result._replace(status=int(any(record.outcome != "passed" for record in records)))


def _report(project: Project, record: GateRan) -> str:
    headline = f"{record.gate}: {record.outcome} in {record.duration:.1f} s"
    if record.outcome == "passed":
        return headline
    reason = record.error or f"exit code {record.exit_code}"
    output = "".join(f"\n  | {line}".rstrip() for line in record.tail.splitlines())
    return f"{headline} ({reason}){output}\n  log: {project.show(project.origin / record.log)}"


def waive(cwd: Path, id: str, reason: str, change: str | None = None) -> Result:
    with locked(Project.find(cwd), change) as loaded:
        now = loaded.now
        item = now.active.id if now.active else ""
        waiver = GateWaived(id, now.gate(id).run, now.checkout.fingerprint, reason, item)
        changed = now.gate_record(id) != waiver
        if changed:
            loaded.record(waiver)
    text = f"waived {id} until the next edit; an audit will look at the reason"
    return moved(loaded.now, text, changed=changed, gate=id)
