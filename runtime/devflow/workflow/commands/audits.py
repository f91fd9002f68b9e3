"""`audit apply`: checks an audit against the snapshot, and computes its verdict."""

from collections.abc import Iterator
from pathlib import Path

from devflow.workflow import git
from devflow.workflow.commands import Result
from devflow.workflow.commands.changes import moved
from devflow.workflow.events import AuditApplied, DecisionOpened
from devflow.workflow.project import Project
from devflow.workflow.reading import Parsed, Reader
from devflow.workflow.refusals import Unmet, choices, refusal
from devflow.workflow.schema import CHANGE, PLAN, Audit, Finding, digest
from devflow.workflow.snapshot import Snapshot
from devflow.workflow.store import Change, locked
from devflow.workflow.validation import audit_errors
from mdsc.diagnostics import Diagnostic, MdsError, count

ROUNDS_BEFORE_ASKING = 3


def apply(cwd: Path, file: str | None = None, change: str | None = None) -> Result:
    project = Project.find(cwd)
    project.require_original("apply an audit")
    with locked(project, change) as loaded:
        now, reader = loaded.now, Reader(project)
        path = _locate(loaded, cwd, file)
        parsed = reader.audit(path)
        if parsed is None:
            raise MdsError(*reader.errors)
        Unmet(audit_errors(parsed)).refuse()
        audit = parsed.value
        text_digest = digest(parsed.document.source.text)
        if any(each.audit.digest == text_digest for each in now.rounds(audit.scope)):
            return _verdict(now, audit, [], changed=False)

        left_open = _left_open(now, audit)
        _check_identity(project, now, parsed).refuse()
        unmet = Unmet([*_prior_errors(now, parsed), *_finding_errors(now, parsed, left_open)])
        clears = not any(finding.blocks for finding in left_open)
        if clears and audit.scope == CHANGE:
            now.require_fresh(now.required_gates(None), unmet)
        unmet.refuse()

        decisions = _decisions(now, audit, clears)
        closed = tuple((name, fate) for name, fate in audit.prior.items() if fate != "open")
        subject, source = now.subject(audit.scope), path.relative_to(project.origin).as_posix()
        applied = AuditApplied(
            audit.scope, audit.round, subject, source, text_digest, closed, audit.findings
        )
        loaded.record(applied, *decisions)
    return _verdict(loaded.now, audit, [each.id for each in decisions], changed=True)


def _locate(loaded: Change, cwd: Path, file: str | None) -> Path:
    """A path, or a scope's name. By default, the one audit that is written and not applied."""
    now, project = loaded.now, loaded.project
    if file is not None and file not in now.scopes:
        places = (folder / file for folder in (cwd, project.top, loaded.folder / "audits"))
        path = next((each for each in places if each.exists()), cwd / file)
        path = path.parent.resolve() / path.name
        if path.is_relative_to(project.folder.resolve()):
            return project.folder / path.relative_to(project.folder.resolve())
        if not path.is_relative_to(project.origin):
            hint = f"save it in {project.show(loaded.folder / 'audits')}/"
            raise refusal("bad-path", f"`{file}` is outside the repository", hint)
        return path
    scopes = [file] if file else sorted(now.scopes, key=lambda scope: not now.due(scope))
    for scope in scopes:
        if loaded.audit_file(scope).exists():
            return loaded.audit_file(scope)
    for scope in reversed(now.history.rounds):  # a repeat of the last one, which does no harm
        if scope in scopes and not any(map(now.due, scopes)):
            return project.origin / now.rounds(scope)[-1].audit.file
    hint = f"`{now.command('render audit')}` says what to write, and where"
    raise refusal("no-audit", "no audit is waiting to be applied", hint)


def _check_identity(project: Project, now: Snapshot, parsed: Parsed[Audit]) -> Unmet:
    audit, error = parsed.value, parsed.document.error
    scope = audit.scope
    if scope not in now.scopes:
        message = f"there is no scope `{scope}`"
        return Unmet([error(("scope",), "unknown-scope", message, choices(scope, now.scopes))])
    if not now.due(scope):
        why = f"{now.held[scope].id} holds it" if scope in now.held else "its work is not settled"
        message = f"{scope} is not due for an audit: {'it is clear' if now.clear(scope) else why}"
        return Unmet([error(("scope",), "not-due", message, f"see `{now.command('status')}`")])
    unmet = Unmet()
    hint = f"take the header from `{now.command('render audit')}`"
    if audit.round != (expected := len(now.rounds(scope)) + 1):
        message = f"the next round of {scope} is {expected}, not {audit.round}"
        unmet.append(error(("round",), "wrong-round", message, hint))
    if not _same_subject(project, now, audit):
        message = f"{scope} is now at {now.subject(scope)[:12]}, not {audit.subject}"
        unmet.append(error(("subject",), "wrong-subject", message, f"{hint}, and audit that"))
    return unmet


def _same_subject(project: Project, now: Snapshot, audit: Audit) -> bool:
    subject = now.subject(audit.scope)
    if not subject or (len(audit.subject) >= 7 and subject.startswith(audit.subject)):
        return True
    # Committing the audit itself moves HEAD, and changes nothing that was audited.
    is_hash = audit.scope == CHANGE and not audit.subject.strip("0123456789abcdef")
    commit = git.resolve(project.top, audit.subject) if is_hash else ""
    return bool(commit) and not git.changed_files(project.top, commit, subject)


def _left_open(now: Snapshot, audit: Audit) -> list[Finding]:
    earlier = now.history.open_findings.get(audit.scope, {}).values()
    return [*(each for each in earlier if audit.prior.get(each.id) == "open"), *audit.findings]


def _prior_errors(now: Snapshot, parsed: Parsed[Audit]) -> Iterator[Diagnostic]:
    audit, error = parsed.value, parsed.document.error
    earlier = now.history.open_findings.get(audit.scope, {})
    for name in earlier:
        if name not in audit.prior:
            hint = f"add `{name}: fixed`, `{name}: open` or `{name}: accepted D1`"
            yield error(("prior",), "missing-prior", f"`prior` leaves out {name}", hint)
    for name, fate in audit.prior.items():
        word, _, decision = fate.partition(" ")
        if name not in earlier:
            message = f"{name} is not an open finding of {audit.scope}"
            yield error(("prior", name), "unknown-finding", message, "remove it", key=True)
        elif word == "accepted" and decision not in now.history.answers:
            hint = "only a person can accept a finding: open a decision, and have it resolved"
            yield error(("prior", name), "not-accepted", f"{decision} is not resolved", hint)


def _finding_errors(
    now: Snapshot, parsed: Parsed[Audit], left_open: list[Finding]
) -> Iterator[Diagnostic]:
    audit, error = parsed.value, parsed.document.error
    places = {each.id: ("findings", index, "id") for index, each in enumerate(audit.findings)}
    for name, place in places.items():
        if name in now.history.findings:
            hint = f"number new findings from {now.next_finding}; earlier ones go in `prior`"
            yield error(place, "duplicate-id", f"an earlier audit has a finding {name}", hint)
    todo = (item for item in now.work.items if now.progress(item.id).state == "todo")
    fixed = {name for item in todo for name in item.fixes}
    for each in left_open if audit.scope != PLAN else ():
        if each.blocks and each.type != "question" and each.id not in fixed:
            message = f"{each.id} is a {each.severity} finding, and no todo item fixes it"
            hint = f"append an item with `fixes: [{each.id}]` to work.yaml"
            yield error(places.get(each.id, ("prior", each.id)), "no-fix", message, hint)


def _decisions(now: Snapshot, audit: Audit, clears: bool) -> list[DecisionOpened]:
    questions: list[tuple[str, tuple[str, ...]]] = [
        (f"{each.id} asks. Expected: {each.expected} Actual: {each.actual}", ())
        for each in audit.findings
        if each.type == "question"
    ]
    failures = sum(each.failed for each in now.rounds(audit.scope)) + 1
    if not clears and failures % ROUNDS_BEFORE_ASKING == 0:
        question = f"{audit.scope} has failed {failures} rounds of audit. How should work go on?"
        questions.append((question, ("keep fixing", "accept the open findings", "plan again")))
    first = len(now.history.decisions) + 1
    return [
        DecisionOpened(f"D{number}", question, (audit.scope,), options)
        for number, (question, options) in enumerate(questions, first)
    ]


def _verdict(now: Snapshot, audit: Audit, decisions: list[str], *, changed: bool) -> Result:
    verdict = "failed" if now.rounds(audit.scope)[audit.round - 1].failed else "clear"
    still_open = list(now.history.open_findings[audit.scope])
    text = f"{audit.scope}, round {audit.round}: {verdict}"
    text += f", {count(len(still_open), 'finding')} open" if still_open else ""
    text += f"; opened {', '.join(decisions)}" if decisions else ""
    facts = {"scope": audit.scope, "round": audit.round, "verdict": verdict}
    return moved(now, text, changed=changed, **facts, open=still_open, decisions=decisions)
