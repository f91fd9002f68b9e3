"""The workflow's answers to a host's hooks. They read state, and never run a gate."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from devflow.hooks.protocol import Call, Reply
from devflow.workflow.project import Project
from mdsc.diagnostics import MdsError

if TYPE_CHECKING:
    from devflow.workflow.schema import Pitfall

SEARCHED_CHARACTERS = 100_000  # the end of a failure's output


def session_start(call: Call) -> Reply | None:
    from devflow.workflow.packets import handoff
    from devflow.workflow.store import Store

    project = Project.find(call.cwd)
    if not project.changes():
        return None
    store = Store(project)
    try:
        return Reply(context=handoff(store.active or store.change(None)).text)
    except MdsError as error:
        return Reply(context=f"devflow has no hand-off: {error}\nStart with `devflow status`.")


def pre_tool(call: Call) -> Reply | None:
    project = Project.find(call.cwd)
    # This runs before every shell command, and only a project's own pitfalls can deny one.
    own = project.folder / "pitfalls.yaml"
    if not own.is_file() or not re.search(rb"(?m)^(?![ \t]*#).*deny", own.read_bytes()):
        return None
    matched = _matching(project, lambda pitfall: pitfall.deny, call.command)
    return Reply(deny=_advice(matched)) if matched else None


def tool_failed(call: Call) -> Reply | None:
    project = Project.find(call.cwd)
    matched = _matching(project, lambda pitfall: pitfall.detect, call.output[-SEARCHED_CHARACTERS:])
    if not matched:
        return None
    from devflow.workflow.events import PitfallHit
    from devflow.workflow.journal import Journal

    with suppress(MdsError, OSError), project.lock():  # the advice matters more than the count
        journal = Journal(project)
        if not journal.errors:
            journal.append("", [PitfallHit(each.id) for each in matched])
    return Reply(context=_advice(matched))


def stop(call: Call) -> Reply | None:
    project = Project.find(call.cwd)
    if call.stop_active or not project.journal.exists():
        return None
    from devflow.workflow.journal import Journal

    # This runs after every turn, so the journal and git decide before any YAML is read.
    journal = Journal(project, gate_runs=False)
    if not (active := journal.active):
        return None
    name, start = active
    history = journal.changes[name]
    if start.item in history.held():
        return None
    from devflow.workflow import git

    fingerprint, note = git.fingerprint(project.top), history.notes.get(start.item)
    noted = note is not None and note.fingerprint == fingerprint
    if noted or not history.items[start.item].has_changes(fingerprint):
        return None
    from devflow.workflow.store import Store

    now = Store(project, journal).change(name).now
    if not now.active:  # work.yaml has lost it, so neither command would work
        return None
    pause = now.command('finish --pause --note "where you are, and what is next"')
    return Reply(
        block=f"{now.active.id} has changes that no note describes. If it is done, run its gates, "
        f"commit, and run `{now.command('finish')}`. Otherwise run `{pause}`."
    )


def _matching(
    project: Project, pattern_of: Callable[["Pitfall"], str | None], text: str
) -> list["Pitfall"]:
    from devflow.workflow.pitfalls import read_pitfalls
    from devflow.workflow.reading import Reader

    matched = [
        each
        for each in read_pitfalls(Reader(project))
        if each.applies() and _found(pattern_of(each), text)
    ]
    if any(each.paths for each in matched):
        from devflow.workflow.store import Store

        change = Store(project).active
        if change and (item := change.unchecked().active):
            return [each for each in matched if each.applies(item.paths)]
    return matched


def _found(pattern: str | None, text: str) -> bool:
    try:
        return pattern is not None and re.search(pattern, text, re.MULTILINE) is not None
    except re.error:  # `validate` reports it; the other pitfalls still apply
        return False


def _advice(pitfalls: Sequence["Pitfall"]) -> str:
    return "\n".join(
        f"Pitfall {each.id}: {each.trap}\nInstead: {each.instead}" for each in pitfalls
    )
