"""The mistakes that a well-typed file can still hold."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from msgspec.structs import replace

from devflow import kit
from devflow.workflow.project import Project
from devflow.workflow.reading import Parsed, Reader, Section
from devflow.workflow.refusals import choices
from devflow.workflow.schema import (
    CHANGE,
    NAME_RULE,
    PLAN,
    Audit,
    Config,
    Item,
    Pitfalls,
    Work,
    digest,
    is_name,
    leaves_repository,
)
from devflow.workflow.snapshot import Snapshot
from mdsc.diagnostics import Diagnostic, Location
from mdsc.documents import Document, KeyPath

Problems = Iterator[Diagnostic]

KIT = kit.ROOT / "mds/workflow"
_NUMBERED_ID = re.compile(r"[A-Z]+-[\d.]+")


def extensions(project: Project) -> dict[str, Path]:
    """By name; the project's hide the kit's."""
    folders = (KIT / "extensions", project.folder / "extensions")
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.mds"))}


def settings_errors(project: Project, parsed: Parsed[Config] | Parsed[Work]) -> Problems:
    """For the keys that `config.yaml` and `work.yaml` share."""
    value, document = parsed.value, parsed.document
    for name in value.gates:
        if not is_name(name):
            message = f"`{name}` cannot name a gate"
            yield document.error(("gates", name), "bad-name", message, NAME_RULE, key=True)
    if value.extension is not None and value.extension not in extensions(project):
        message = f"there is no extension `{value.extension}`"
        hint = f"write it in .devflow/extensions/, or use one of {', '.join(extensions(project))}"
        yield document.error(("extension",), "unresolved-extension", message, hint)


def pitfall_errors(parsed: Parsed[Pitfalls]) -> Problems:
    pitfalls, document = parsed.value.pitfalls, parsed.document
    yield from _id_errors(document, "pitfalls", [each.id for each in pitfalls])
    for index, pitfall in enumerate(pitfalls):
        yield from _path_errors(document, ("pitfalls", index), pitfall.paths)
        for key, pattern in (("deny", pitfall.deny), ("detect", pitfall.detect)):
            try:
                re.compile(pattern or "")
            except (re.error, OverflowError, RecursionError) as error:
                message = f"`{key}` is not a regular expression: {error}"
                hint = "put a backslash before each character that is meant literally"
                yield document.error(("pitfalls", index, key), "bad-pattern", message, hint)


def audit_errors(parsed: Parsed[Audit]) -> Problems:
    audit, document = parsed.value, parsed.document
    yield from _id_errors(document, "findings", [each.id for each in audit.findings])
    for name, fate in audit.prior.items():
        if not re.fullmatch(r"fixed|open|accepted \S+", fate):
            hint = "write `fixed`, `open`, or `accepted` and the id of a resolved decision"
            yield document.error(("prior", name), "wrong-value", f"{name} cannot be `{fate}`", hint)


def section_errors(sections: Iterable[Section]) -> Problems:
    seen = set()
    for each in sections:
        if each.id in seen and _NUMBERED_ID.fullmatch(each.id):
            message = f"`{each.id}` opens two headings"
            yield each.source.error(each.start, "duplicate-id", message, "give this one a new id")
        seen.add(each.id)


def work_errors(now: Snapshot, document: Document, sections: Collection[str]) -> Problems:
    written = [item.id for item in now.work.items]
    known = set(written)
    yield from _id_errors(document, "items", written, reserved=(PLAN, CHANGE))
    for name in now.work.gates:
        if name in now.config.gates:
            message = f"config.yaml already has a gate `{name}`"
            yield document.error(("gates", name), "duplicate-id", message, "rename this", key=True)
    for index, item in enumerate(now.work.items):
        yield from _path_errors(document, ("items", index), item.paths)
        for path, code, message, hint in _item_mistakes(now, item, known, sections):
            yield document.error(("items", index, *path), code, message, hint)
    for name, progress in now.history.items.items():
        if progress.start and name not in known:
            hint = "put it back; to abandon it, stop it and then `devflow work drop` it"
            yield document.error(
                ("items",), "deleted-item", f"{name} was started, and is gone", hint
            )
    if cycle := _cycle(now):
        message = f"these items wait for each other: {' -> '.join(cycle)}"
        hint = "remove one of the needs; an audited item waits for its fixes, so no fix can need it"
        first = next((name for name in cycle if now.items[name].needs), cycle[0])
        yield document.error(("items", written.index(first), "needs"), "cycle", message, hint)


def _item_mistakes(
    now: Snapshot, item: Item, known: Collection[str], sections: Collection[str]
) -> Iterator[tuple[KeyPath, str, str, str]]:
    state = now.progress(item.id).state
    if not item.accept:
        hint = "add a criterion: {text: what must be true, gate: what proves it}"
        yield ("accept",), "empty-accept", f"{item.id} has no acceptance criteria", hint
    if item.risk == "high" and not item.premises:
        hint = "add `premises:`, the facts about the code to recheck before editing"
        yield ("risk",), "no-premises", f"{item.id} is high risk and has no premises", hint
    for at, need in enumerate(item.needs):
        if need not in known:
            message = f"there is no item `{need}`"
            yield ("needs", at), "unresolved-need", message, choices(need, sorted(known))
        elif state != "dropped" and now.progress(need).state == "dropped":
            message = f"{item.id} needs {need}, which was dropped"
            yield ("needs", at), "dropped-need", message, f"remove the need, or drop {item.id}"
        elif item.id in now.items and need not in now.items:
            message = f"{item.id} needs {need}, which fixes a finding that is not applied"
            yield ("needs", at), "unresolved-need", message, "apply the audit, or remove the need"
    if state not in ("todo", "active"):
        return  # its gates and sections may since have been retired
    for at, ref in enumerate(item.refs):
        if ref not in sections:
            message = f"no heading in prd.md or plan.md starts with `{ref}`"
            yield (
                ("refs", at),
                "unresolved-ref",
                message,
                f"add `## {ref}` there, or correct the id",
            )
    for at, criterion in enumerate(item.accept):
        if criterion.gate is not None and criterion.gate not in now.gates:
            hint = f"declare it under `gates:` ({choices(criterion.gate, now.gates)})"
            message = f"there is no gate `{criterion.gate}`"
            yield ("accept", at, "gate"), "unresolved-gate", message, hint


def _cycle(now: Snapshot) -> list[str]:
    waits = {
        name: [*item.needs, *([] if now.clear(name) else now.fixes[name])]
        for name, item in now.items.items()
        if now.progress(name).state != "dropped"
    }
    try:
        TopologicalSorter(waits).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def _id_errors(
    document: Document, key: str, names: Sequence[str], reserved: Collection[str] = ()
) -> Problems:
    seen = set()
    for index, name in enumerate(names):
        place = (key, index, "id")
        if name in reserved:
            yield document.error(place, "bad-name", f"`{name}` names a scope", "choose another id")
        elif not is_name(name):
            yield document.error(place, "bad-name", f"`{name}` cannot be an id", NAME_RULE)
        elif name in seen:
            message = f"the id `{name}` is used twice"
            yield document.error(place, "duplicate-id", message, "give this one a new id")
        seen.add(name)


def _path_errors(document: Document, owner: KeyPath, paths: Sequence[str]) -> Problems:
    for index, path in enumerate(paths):
        if leaves_repository(path):
            message = f"`{path}` is outside the repository"
            hint = "write the path from the top of the repository"
            yield document.error((*owner, "paths", index), "bad-path", message, hint)


def warnings(
    project: Project, now: Snapshot, document: Document, requirements: Iterable[Section]
) -> list[Diagnostic]:
    found = [
        *_plan_warnings(now, document, requirements),
        *_missing_worktrees(project, now, document),
        *_edited_audits(project, now),
    ]
    if not now.gates and not now.errors:
        place = Location(project.show(project.folder / "config.yaml"), 1, 1)
        hint = "add one under `gates:`, such as `tests: {run: [pytest]}`"
        found.append(
            Diagnostic("no-gates", "there are no gates, so nothing is proved", place, hint)
        )
    return [replace(each, severity="warning") for each in found]


def _plan_warnings(now: Snapshot, document: Document, requirements: Iterable[Section]) -> Problems:
    cited = {ref for item in now.items.values() for ref in item.refs}
    for each in requirements if now.items else ():
        if each.id not in cited and _NUMBERED_ID.fullmatch(each.id):
            hint = "add it to the `refs` of the item that meets it"
            yield each.source.error(each.start, "uncited", f"no item cites {each.id}", hint)
    for index, item in enumerate(now.work.items):
        for at, finding in enumerate(item.fixes):
            if finding not in now.history.findings:
                message = f"{item.id} fixes {finding}, which no applied audit holds"
                hint = "apply the audit, or correct the id"
                yield document.error(("items", index, "fixes", at), "unapplied-fix", message, hint)


def _missing_worktrees(project: Project, now: Snapshot, document: Document) -> Problems:
    for index, item in enumerate(now.work.items):
        progress = now.progress(item.id)
        if progress.state == "active" and not (project.origin / progress.worktree).is_dir():
            message = f"{item.id} is active in {progress.worktree}, which is gone"
            hint = f"release it with `{now.command(f'work stop {item.id}')}`"
            yield document.error(("items", index, "id"), "missing-worktree", message, hint)


def _edited_audits(project: Project, now: Snapshot) -> Problems:
    for audit, _, _ in (each for rounds in now.history.rounds.values() for each in rounds):
        source = Reader(project).text(project.origin / audit.file)
        if digest(source.text) != audit.digest:
            message = "this audit was edited or removed after it was applied, which changes nothing"
            yield source.error(0, "edited-audit", message, "restore it; news goes in a new round")
