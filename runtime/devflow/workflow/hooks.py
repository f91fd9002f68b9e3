"""The workflow's answers to a host's hooks. They read state, and never run a gate.

A hook's time is nearly all start-up, so each imports a module only once it knows that it needs it.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from devflow import home, repository
from devflow.hooks.protocol import Call, Reply
from devflow.workflow.project import Project
from mdsc.diagnostics import MdsError

if TYPE_CHECKING:
    from devflow.workflow.schema import Pitfall

SEARCHED_CHARACTERS = 100_000  # the end of a failure's output


def session_start(call: Call) -> Reply | None:
    """Give a new session the hand-off."""
    from devflow.workflow.packets import handoff
    from devflow.workflow.store import Store

    project = Project.find(call.cwd)
    if not project.changes():
        return None
    store = Store(project)
    if not store.changes:
        return None
    try:
        if not store.active and len(store.candidates) > 1:
            from devflow.workflow.commands.changes import overview

            return Reply(context=overview(store).text)
        return Reply(context=handoff(store.active or store.change(None)).text)
    except MdsError as error:
        return Reply(context=f"devflow has no hand-off: {error}\nStart with `devflow status`.")


def pre_tool(call: Call) -> Reply | None:
    """Refuse a shell command that a pitfall denies."""
    project = _project_if_any(call)
    # This runs before every shell command, and none of the kit's pitfalls can deny one.
    if not _global_may_match("pre-tool", call.command) and not (project and _may_deny(project)):
        return None
    matched = _matching(project, lambda pitfall: pitfall.deny, call.command)
    if not matched:
        return None
    return Reply(deny=_advice(matched))


def _may_deny(project: Project) -> bool:
    own = project.folder / "pitfalls.yaml"
    return own.is_file() and re.search(rb"(?m)^(?![ \t]*#).*deny", own.read_bytes()) is not None


def _project_if_any(call: Call) -> Project | None:
    """Global pitfalls apply outside a project too."""
    return Project.find(call.cwd) if repository.uses_workflow(call.cwd) else None


def _global_may_match(event: str, text: str) -> bool:
    if not (home.folder() / home.PITFALLS).is_file():
        return False
    from devflow.workflow import pitfall_words

    if pitfall_words.is_current():
        return pitfall_words.may_match(event, text)
    from devflow.workflow.pitfalls import refresh_words

    refresh_words()
    return True


def tool_failed(call: Call) -> Reply | None:
    """Advise on a failure that a pitfall describes, and count the hit."""
    project, output = _project_if_any(call), call.output[-SEARCHED_CHARACTERS:]
    if project is None and not _global_may_match("tool-failed", output):
        return None
    matched = _matching(project, lambda pitfall: pitfall.detect, output)
    if not matched:
        return None
    if project is None:  # There is no journal to count it in.
        return Reply(context=_advice(matched))
    from devflow.workflow.events import PitfallHit
    from devflow.workflow.journal import Journal

    with suppress(MdsError, OSError), project.lock():  # The advice matters more than the count.
        journal = Journal(project)
        if not journal.errors:
            journal.append("", [PitfallHit(pitfall.id) for pitfall in matched])
    return Reply(context=_advice(matched))


def stop(call: Call) -> Reply | None:
    """Ask once for a finish or a pause, if the active item has changes that no note describes."""
    project = Project.find(call.cwd)
    if call.stop_active:
        return None
    from devflow.workflow.journal import Journal

    # This runs after every turn, so the journal and git decide before any YAML is read.
    journal = Journal(project, skip_gate_runs=True)
    active = journal.active
    if active is None:
        return None
    history, item = journal.changes[active.change], active.start.item
    if item in history.held():
        return None
    from devflow.workflow import git

    fingerprint = git.fingerprint(project.top)
    is_noted = item in history.notes and history.notes[item].fingerprint == fingerprint
    if is_noted or not history.items[item].has_changes(fingerprint):
        return None
    from devflow.workflow.store import Store

    # A snapshot would parse the PRD, and ask git again.
    store = Store(project, journal)
    change = store.change(active.change)
    if all(listed.id != item for listed in change.work.value.items):
        return None  # work.yaml has lost the item, so neither command would work.
    flag = "" if store.candidates == [change] else f" --change {change.name}"
    pause = f'devflow finish --pause --note "where you are, and what is next"{flag}'
    return Reply(
        block=f"{item} has changes that no note describes. If it is done, run its gates, "
        f"commit, and run `devflow finish{flag}`. Otherwise run `{pause}`."
    )


def _matching(
    project: Project | None, pattern_of: Callable[["Pitfall"], str | None], text: str
) -> list["Pitfall"]:
    """The pitfalls whose pattern is in the text, and that apply to the active item."""
    from devflow.workflow.pitfalls import global_pitfalls, read_pitfalls, reader_outside_projects
    from devflow.workflow.reading import Reader

    known = (
        read_pitfalls(Reader(project)) if project else global_pitfalls(reader_outside_projects())
    )
    matched = [
        pitfall for pitfall in known if pitfall.applies() and _is_found(pattern_of(pitfall), text)
    ]
    if project is None or not any(pitfall.paths for pitfall in matched):
        return matched
    from devflow.workflow.store import Store

    change = Store(project).active
    if change is None:
        return matched
    item = change.unchecked().active
    if item is None:
        return matched
    return [pitfall for pitfall in matched if pitfall.applies(item.paths)]


def _is_found(pattern: str | None, text: str) -> bool:
    try:
        return pattern is not None and re.search(pattern, text, re.MULTILINE) is not None
    except re.error:  # `validate` reports it, and the other pitfalls still apply.
        return False


def _advice(pitfalls: Sequence["Pitfall"]) -> str:
    return "\n".join(
        f"Pitfall {pitfall.id}: {pitfall.trap}\nInstead: {pitfall.instead}" for pitfall in pitfalls
    )
