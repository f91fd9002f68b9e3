"""The moves of a work item: `work start|stop|merged|drop`, `finish` and `split`."""

import shlex
from itertools import count
from pathlib import Path

from devflow.repository import POINTER
from devflow.workflow import events, git
from devflow.workflow.commands import Result, columns
from devflow.workflow.commands.changes import moved
from devflow.workflow.history import Progress
from devflow.workflow.project import Project, local_folder
from devflow.workflow.refusals import Unmet, bad_usage, refusal
from devflow.workflow.schema import Item, overlap
from devflow.workflow.snapshot import Snapshot
from devflow.workflow.store import Change, load, locked
from mdsc.diagnostics import Diagnostic, MdsError


def start(cwd: Path, id: str | None = None, change: str | None = None) -> Result:
    project = Project.find(cwd)
    with locked(project, change) as loaded:
        now = loaded.now
        item = now.item(id) if id else now.active or next(iter(now.ready), None)
        if item is None:
            raise refusal("not-ready", "no item is ready", f"see `{now.command('status')}`")
        if item is now.active:
            return moved(now, f"{item.id} is already active", changed=False, item=item.id)
        project.require_original("start an item")
        _require_state(now, item, "todo", "started")
        unmet = _checkout_problems(now.checkout)
        for obstacle in now.obstacles(item):
            hint = f"follow `{now.command('status')}`"
            unmet.add("not-ready", f"{item.id} is not ready: {obstacle}", hint)
        for name, other, active in loaded.store.journal.under_way():
            if active and not other.worktree:
                hint = "finish it, or `devflow work stop` it"
                unmet.add("busy", f"{other.item} of {name} is active in this checkout", hint)
        unmet.refuse()
        loaded.record(_started(item, now.checkout))
    return moved(loaded.now, f"started {item.id}", item=item.id)


def stop(cwd: Path, id: str | None = None, change: str | None = None) -> Result:
    project = Project.find(cwd)
    with locked(project, change) as loaded:
        now, last = loaded.now, loaded.history.last_move.get(project.worktree)
        name = id or (last.item if isinstance(last, events.Stopped) else _active(now).id)
        item = now.item(name)
        progress = now.progress(item.id)
        if progress.state == "todo" and progress.start:
            return moved(now, f"{item.id} is already stopped", changed=False, item=item.id)
        _require_state(now, item, "active", "stopped")
        top = project.origin / progress.worktree
        if (top / ".git").exists():
            _checkout_problems(checkout := git.inspect(top)).refuse()
        if progress.worktree:  # that branch is abandoned
            loaded.record(events.Stopped(item.id, progress.ranges, progress.files))
        else:
            loaded.record(events.Stopped(item.id, *_credit(top, progress, checkout.head)))
    return moved(loaded.now, f"stopped {item.id}", item=item.id)


def merged(cwd: Path, id: str, commit: str | None = None, change: str | None = None) -> Result:
    project = Project.find(cwd)
    with locked(project, change) as loaded:
        now, progress = loaded.now, loaded.now.progress(id)
        item = now.item(id)
        if progress.state == "merged":
            return moved(now, f"{id} is already merged", changed=False, item=id)
        project.require_original("record a merge")
        _require_state(now, item, "done", "merged")
        if not progress.start or not progress.worktree:
            raise refusal("not-split", f"{id} was done in this checkout, so it needs no merge")
        landed = git.resolve(project.top, commit or progress.commit)
        if not landed or not git.contains(project.top, "HEAD", landed):
            hint = f"run `git merge {progress.start.branch}`; name a squash with `--commit`"
            raise refusal("not-merged", f"{commit or progress.commit[:12]} is not in HEAD", hint)
        if landed != progress.commit and git.contains(project.top, progress.start.commit, landed):
            hint = "name the commit that the squash made"
            raise refusal("not-merged", f"{commit} is older than the work on {id}", hint)
        loaded.record(events.Merged(id, landed))
    text = f"merged {id}; tidy up with `git worktree remove {shlex.quote(progress.worktree)}`"
    return moved(loaded.now, text, item=id)


def drop(cwd: Path, id: str, reason: str, change: str | None = None) -> Result:
    with locked(Project.find(cwd), change) as loaded:
        now = loaded.now
        if now.progress(id).state == "dropped":
            return moved(now, f"{id} is already dropped", changed=False, item=id)
        _require_state(now, now.item(id), "todo", "dropped")
        unmet = Unmet()
        for other in now.work.items:
            if id in other.needs and now.progress(other.id).state != "dropped":
                unmet.add("needed", f"{other.id} needs {id}", "drop it first, or remove the need")
        unmet.refuse()
        loaded.record(events.Dropped(id, reason))
    return moved(loaded.now, f"dropped {id}", item=id)


def finish(
    cwd: Path, note: str | None = None, pause: bool = False, change: str | None = None
) -> Result:
    from devflow.workflow import packets

    if pause and not note:
        raise bad_usage("a pause needs a note", "add `--note` with where you are and what is next")
    with locked(Project.find(cwd), change) as loaded:
        result = _pause(loaded, note) if pause and note else _finish(loaded, note)
    try:
        handoff = packets.handoff(loaded).text
    except MdsError as error:  # the move is recorded, so it must not look refused
        hint = error.diagnostics[0].hint
        warning = Diagnostic("handoff", error.diagnostics[0].message, None, hint, "warning")
        return result._replace(diagnostics=[*result.diagnostics, warning])
    headline = result.text.partition("\n")[0]
    data = {**result.data, "handoff": handoff}
    return result._replace(text=f"{headline}\n\n{handoff.rstrip()}", data=data)


def _pause(loaded: Change, text: str) -> Result:
    now = loaded.now
    note = events.Note(text, now.checkout.fingerprint, now.active.id if now.active else "")
    changed = now.history.notes.get(note.item) != note
    if changed:
        loaded.record(note)
    return moved(loaded.now, "paused", changed=changed, item=note.item or None)


def _finish(loaded: Change, note: str | None) -> Result:
    now, fingerprint = loaded.now, loaded.now.checkout.fingerprint
    last = now.history.last_move.get(now.checkout.worktree)
    if isinstance(last, events.Done) and last.fingerprint == fingerprint:
        return moved(now, f"{last.item} is already finished", changed=False, item=last.item)
    item = _active(now)
    unmet = _checkout_problems(now.checkout)
    if decision := now.held.get(item.id):
        hint = f"ask a person, then `{now.command(f'decision resolve {decision.id}')}`"
        unmet.add("held", f"{decision.id} holds {item.id}", hint)
    now.require_fresh(now.required_gates(item), unmet)
    unmet.refuse()

    ranges, files = _credit(loaded.project.top, now.progress(item.id), now.checkout.head)
    audit = _reasons_to_audit(now, item)
    done = events.Done(item.id, now.checkout.head, fingerprint, ranges, files, audit)
    loaded.record(done, *([events.Note(note, fingerprint, item.id)] if note else []))
    outside = [path for path in files if not overlap([path], item.paths)]
    message = f"{item.id} changed files outside its paths: {_some(outside)}"
    warning = Diagnostic("outside-paths", message, None, "check that they belong to it", "warning")
    facts = {"ranges": ranges, "files": files, "outside": outside, "audit": audit}
    result = moved(loaded.now, f"finished {item.id}", changed=True, item=item.id, **facts)
    return result._replace(diagnostics=[warning] if outside else [])


def _reasons_to_audit(now: Snapshot, item: Item) -> tuple[str, ...]:
    progress = now.progress(item.id)
    waived = progress.waived or "waived" in map(now.gate_state, now.required_gates(item))
    reasons = {
        "it is high risk": item.risk == "high",
        "a gate was waived": waived,
        "a criterion has no gate": not all(criterion.gate for criterion in item.accept),
        "the item was edited after its start": item.digest != progress.digest,
    }
    return tuple(reason for reason, holds in reasons.items() if holds)


def split(cwd: Path, n: int = 4, apply: bool = False, change: str | None = None) -> Result:
    project = Project.find(cwd)
    project.require_original("split")
    if not apply:
        loaded = load(project, change)
        items = _side_by_side(loaded, n)
        rows = columns([(item.id, ", ".join(item.paths) or "(no paths)") for item in items], "  ")
        lines = ["These can run side by side; `--apply` gives each a worktree:", *rows]
        proposal = [{"id": item.id, "paths": item.paths} for item in items]
        text = "\n".join(lines) if items else "no ready item is apart from the work under way"
        return Result(text, {"change": loaded.name, "changed": False, "items": proposal})

    with locked(project, change) as loaded:
        if not (items := _side_by_side(loaded, n)):
            hint = "give ready items `paths` that do not overlap; no `paths` overlaps everything"
            raise refusal(
                "nothing-to-split", "no ready item is apart from the work under way", hint
            )
        starts: list[events.Started] = []
        try:
            for item in items:
                starts.append(_add_worktree(loaded, item))
            loaded.record(*starts)
        except (MdsError, OSError):
            for each in starts:
                git.git(project.top, "worktree", "remove", "--force", each.worktree, check=False)
                git.git(project.top, "branch", "-D", each.branch, check=False)
            raise
    launches = [
        {
            "id": each.item,
            "paths": each.paths,
            "worktree": each.worktree,
            "branch": each.branch,
            "launch": f"cd {shlex.quote(each.worktree)} && devflow render run",
        }
        for each in starts
    ]
    rows = columns([(str(each["id"]), str(each["launch"])) for each in launches], "  ")
    text = "\n".join(["Started; open a session for each:", *rows])
    return moved(loaded.now, text, items=launches)


def _side_by_side(loaded: Change, most: int) -> list[Item]:
    now = loaded.valid()
    taken = [
        now.items[other.item].paths if name == now.name else other.paths
        for name, other, _ in loaded.store.journal.under_way()
    ]
    picked: list[Item] = []
    for item in now.ready:
        if len(picked) < most and not any(overlap(item.paths, paths) for paths in taken):
            picked.append(item)
            taken.append(item.paths)
    return picked


def _add_worktree(loaded: Change, item: Item) -> events.Started:
    top = loaded.project.top
    for attempt in count(1):  # an abandoned branch keeps its name
        name = f"{loaded.name}/{item.id}" + (f"-{attempt}" if attempt > 1 else "")
        worktree, branch = f".devflow/local/worktrees/{name}", f"devflow/{name}"
        if not (top / worktree).exists() and not git.resolve(top, f"refs/heads/{branch}"):
            break
    git.git(top, "worktree", "add", "--quiet", "--force", "-b", branch, worktree, "HEAD")
    local_folder(top / worktree)
    (top / worktree / POINTER).write_bytes(bytes(loaded.project.folder) + b"\n")
    return _started(item, git.inspect(top / worktree, worktree), branch)


def _started(item: Item, checkout: git.Checkout, branch: str = "") -> events.Started:
    worktree, head, fingerprint, _ = checkout
    return events.Started(item.id, head, fingerprint, item.digest, item.paths, worktree, branch)


def _credit(top: Path, progress: Progress, head: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The item's commit ranges and changed files, with those since its latest start."""
    if not progress.start or progress.start.commit == head:
        return progress.ranges, progress.files
    base = progress.start.commit
    files = {*progress.files, *git.changed_files(top, base, head)}
    return (*progress.ranges, f"{base}..{head}"), tuple(sorted(files))


def _active(now: Snapshot) -> Item:
    if now.active is None:
        hint = f"see `{now.command('status')}`"
        raise refusal("not-active", "no item is active in this checkout", hint)
    return now.active


def _require_state(now: Snapshot, item: Item, state: str, verb: str) -> None:
    if (actual := now.progress(item.id).state) != state:
        final = actual in ("done", "merged", "dropped")
        hint = "that is final; add a new item" if final else f"see `{now.command('status')}`"
        message = f"{item.id} is {actual}, and has to be {state} to be {verb}"
        raise refusal("wrong-state", message, hint)


def _checkout_problems(checkout: git.Checkout) -> Unmet:
    unmet = Unmet()
    if not checkout.head:
        unmet.add("no-commit", "this branch has no commit yet", "make a first commit")
    if checkout.dirty:
        message = f"the checkout is not clean: {_some(list(checkout.dirty))}"
        unmet.add("dirty", message, "commit these files, or have git ignore them")
    return unmet


def _some(paths: list[str]) -> str:
    return ", ".join(paths[:8]) + (f" and {len(paths) - 8} more" if len(paths) > 8 else "")
