"""`decision open` and `decision resolve`."""

from collections.abc import Sequence
from pathlib import Path

from devflow.workflow.commands import Result
from devflow.workflow.commands.changes import moved
from devflow.workflow.events import DecisionOpened, DecisionResolved
from devflow.workflow.project import Project
from devflow.workflow.refusals import refusal, unknown
from devflow.workflow.store import locked


def open_(
    cwd: Path,
    question: str,
    holds: Sequence[str],
    options: Sequence[str] = (),
    change: str | None = None,
) -> Result:
    with locked(Project.find(cwd), change) as loaded:
        now = loaded.now
        for name in holds:
            if name not in now.scopes:
                raise unknown("scope", name, now.scopes)
        for same in now.open_decisions:
            if (same.question, same.holds, same.options) == (question, (*holds,), (*options,)):
                return moved(now, f"{same.id} is already open", changed=False, id=same.id)
        name = f"D{len(now.history.decisions) + 1}"
        loaded.record(DecisionOpened(name, question, tuple(holds), tuple(options)))
    return moved(loaded.now, f"opened {name}, which holds {', '.join(holds)}", id=name)


def resolve(cwd: Path, id: str, answer: str, change: str | None = None) -> Result:
    with locked(Project.find(cwd), change) as loaded:
        history = loaded.history
        if id not in history.decisions:
            raise unknown("decision", id, history.decisions)
        if history.answers.get(id, answer) != answer:
            message = f"{id} already has an answer: {history.answers[id]}"
            raise refusal("resolved", message, "open a new decision to change it")
        changed = id not in history.answers
        if changed:
            loaded.record(DecisionResolved(id, answer))
    return moved(loaded.now, f"resolved {id}", changed=changed, id=id)
