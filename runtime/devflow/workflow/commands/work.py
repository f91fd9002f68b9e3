"""The moves of a work item: `work start|stop|merged|drop`."""

import shlex
from pathlib import Path

from devflow.workflow import events, git, packets
from devflow.workflow.branches import branch_for_start, require_own_branch
from devflow.workflow.commands import Result, mutation_result, require_clean, with_packet
from devflow.workflow.credit import credit
from devflow.workflow.history import State
from devflow.workflow.project import Project
from devflow.workflow.refusals import Preconditions, refusal, some
from devflow.workflow.schema import Item
from devflow.workflow.snapshot import Snapshot
from devflow.workflow.store import Change, locked


def start(cwd: Path, id: str | None = None, change: str | None = None) -> Result:
    with locked(Project.find(cwd), change) as loaded:
        result = _start(loaded, id)
    return with_packet(result, "packet", lambda: packets.run(loaded, result.data["item"]))


def _start(loaded: Change, id: str | None) -> Result:
    loaded.require_open()
    snapshot = loaded.snapshot
    item = snapshot.chosen(id)
    if item is None:
        raise refusal("not-ready", "no item is ready", f"see `{snapshot.command('status')}`")
    if item is snapshot.active:
        text = f"{item.id} is already active"
        return mutation_result(snapshot, text, changed=False, item=item.id)
    loaded.project.require_original("start an item")
    if item.id not in snapshot.evidence.missing:
        _require_state(snapshot, item, "todo", "started")

    preconditions = Preconditions()
    require_clean(snapshot.checkout, preconditions)
    for obstacle in snapshot.obstacles(item):
        hint = f"follow `{snapshot.command('status')}`"
        preconditions.fail("not-ready", f"{item.id} is not ready: {obstacle}", hint)
    busy = loaded.store.journal.active
    if busy:
        message = f"{busy.start.item} of {busy.change} is active in this checkout"
        preconditions.fail("busy", message, "finish it, or `devflow work stop` it")
    branch = branch_for_start(loaded, preconditions)
    preconditions.enforce()
    loaded.record(started(item, snapshot.checkout, branch))
    return mutation_result(loaded.snapshot, f"started {item.id}", item=item.id)


def started(
    item: Item, checkout: git.Checkout, change_branch: str, branch: str = ""
) -> events.Started:
    worktree, head, fingerprint, _ = checkout
    return events.Started(
        item.id, head, fingerprint, item.digest, item.paths, worktree, branch, change_branch
    )


def stop(cwd: Path, id: str | None = None, change: str | None = None) -> Result:
    project = Project.find(cwd)
    with locked(project, change) as loaded:
        snapshot = loaded.snapshot
        last_move = loaded.history.last_move.get(project.worktree)
        if id:
            item = snapshot.item(id)
        elif isinstance(last_move, events.Stopped):
            item = snapshot.item(last_move.item)
        else:
            item = require_active(snapshot)
        progress = snapshot.progress(item.id)
        if progress.state == "todo" and progress.start:
            text = f"{item.id} is already stopped"
            return mutation_result(snapshot, text, changed=False, item=item.id)
        _require_state(snapshot, item, "active", "stopped")

        top = project.origin / progress.worktree
        if (top / ".git").exists():
            preconditions = Preconditions()
            require_clean(git.inspect(top), preconditions)
            preconditions.enforce()
        # A split item's branch is abandoned, and the commits of another branch are not the item's.
        if progress.worktree or snapshot.delivery.is_elsewhere:
            loaded.record(events.Stopped(item.id, progress.ranges, progress.files))
        else:
            work = credit(top, progress, git.resolve(top, "HEAD"))
            loaded.record(events.Stopped(item.id, work.ranges, work.files))
    return mutation_result(loaded.snapshot, f"stopped {item.id}", item=item.id)


def merged(cwd: Path, id: str, commit: str | None = None, change: str | None = None) -> Result:
    project = Project.find(cwd)
    with locked(project, change) as loaded:
        snapshot = loaded.snapshot
        item, progress = snapshot.item(id), snapshot.progress(id)
        if progress.state == "merged":
            return mutation_result(snapshot, f"{id} is already merged", changed=False, item=id)
        project.require_original("record a merge")
        preconditions = Preconditions()
        require_own_branch(snapshot, preconditions)
        preconditions.enforce()
        _require_state(snapshot, item, "done", "merged")
        if progress.start is None or not progress.worktree:
            message = f"{id} was done in this checkout, so it needs no merge"
            raise refusal("not-split", message, f"see `{snapshot.command('status')}`")
        loaded.record(_checked_merge(loaded, progress.start, progress.commit, commit))
    text = f"merged {id}; tidy up with `git worktree remove {shlex.quote(progress.worktree)}`"
    return mutation_result(loaded.snapshot, text, item=id)


def _checked_merge(
    loaded: Change, start: events.Started, finished: str, squash: str | None
) -> events.Merged:
    """The event, once git shows that the work arrived. `finished` is the item's last commit."""
    top, name = loaded.project.top, start.item
    head = loaded.snapshot.commits.head
    give_up = f"if the work is lost, `{loaded.snapshot.command(f'work drop {name}')}`"
    name_it = "name its squash or its amended commit with `--commit`"
    merge_it = f"run `git merge {start.branch}`, or {name_it}; {give_up}"

    if head and not squash and not git.contains(top, head.hash, finished):
        squash = _rewritten(top, start, finished)
    landed = git.resolve(top, squash or finished)
    if head is None or not landed or not git.contains(top, head.hash, landed):
        raise refusal("not-merged", f"{squash or finished[:12]} is not in HEAD", merge_it)
    if landed != finished and git.contains(top, start.commit, landed):
        raise refusal("not-merged", f"{squash} is older than the work on {name}", merge_it)
    if not git.resolve(top, start.commit) or not git.resolve(top, finished):
        reason = "its merge could not be compared with the finished work"
        return events.Merged(name, landed, head.fingerprint, (reason,))

    own_files = set(git.changed_files(top, start.commit, finished))
    if own_files and own_files.isdisjoint(git.changed_files(top, start.commit, head.hash)):
        raise refusal("not-merged", f"HEAD has none of the changes of {name}", merge_it)
    untouched = own_files.difference(git.changed_files(top, start.commit, landed))
    if untouched:
        message = f"{squash} lacks the changes that {name} made to {some(sorted(untouched))}"
        raise refusal("not-merged", message, merge_it)
    if own_files.intersection(git.changed_files(top, finished, landed)):
        reason = "its squash differs from the finished work"
        return events.Merged(name, landed, head.fingerprint, (reason,))
    return events.Merged(name, landed, head.fingerprint)


def _rewritten(top: Path, start: events.Started, finished: str) -> str | None:
    """The item's branch, if an amend or a rebase has left its files as they were finished."""
    tip = git.resolve(top, f"refs/heads/{start.branch}")
    if not (tip and git.resolve(top, start.commit) and git.resolve(top, finished)):
        return None
    own_files = set(git.changed_files(top, start.commit, finished))
    return start.branch if own_files.isdisjoint(git.changed_files(top, finished, tip)) else None


def drop(cwd: Path, id: str, reason: str, change: str | None = None) -> Result:
    with locked(Project.find(cwd), change) as loaded:
        snapshot = loaded.snapshot
        progress = snapshot.progress(id)
        if progress.state == "dropped":
            return mutation_result(snapshot, f"{id} is already dropped", changed=False, item=id)
        item = snapshot.item(id)
        if not progress.unmerged and id not in snapshot.evidence.missing:
            _require_state(snapshot, item, "todo", "dropped")

        preconditions = Preconditions()
        for other in snapshot.work.items:
            if id in other.needs and snapshot.progress(other.id).state != "dropped":
                hint = "drop it first, or remove the need"
                preconditions.fail("needed", f"{other.id} needs {id}", hint)
        preconditions.enforce()
        loaded.record(events.Dropped(id, reason))
    return mutation_result(loaded.snapshot, f"dropped {id}", item=id)


def require_active(snapshot: Snapshot) -> Item:
    if snapshot.active is None:
        hint = f"see `{snapshot.command('status')}`"
        raise refusal("not-active", "no item is active in this checkout", hint)
    return snapshot.active


def _require_state(snapshot: Snapshot, item: Item, wanted: State, verb: str) -> None:
    state = snapshot.progress(item.id).state
    if state == wanted:
        return
    if state in ("done", "merged", "dropped"):
        hint = "further work goes in a new item"
    else:
        hint = f"see `{snapshot.command('status')}`"
    message = f"{item.id} is {state}, and has to be {wanted} to be {verb}"
    raise refusal("wrong-state", message, hint)
