"""What `validate` points out besides errors. None of it stops a move."""

from msgspec.structs import replace

from devflow.workflow.reading import Parsed, Reader
from devflow.workflow.schema import Config, Work, digest
from devflow.workflow.store import Change
from devflow.workflow.validation import Problems
from mdsc.diagnostics import Diagnostic, Location
from mdsc.documents import KeyPath

_SHELL_WORDS = {"&&", "||", "|", ";", "&", ">", ">>", "<", "2>", "2>&1"}


def warnings(change: Change) -> list[Diagnostic]:
    if change.closed:
        return []
    found = [
        *change.store.warnings,
        *change.reader.warnings,
        *_shell_words(change.store.config),
        *_shell_words(change.work),
        *_uncited_requirements(change),
        *_unapplied_fixes(change),
        *_missing_worktrees(change),
        *_edits_in_worktree(change),
        *_edited_audits(change),
        *_no_gates(change),
        *_bad_issue(change),
    ]
    return [replace(problem, severity="warning") for problem in found]


def _shell_words(parsed: Parsed[Config] | Parsed[Work]) -> Problems:
    for name, gate in parsed.value.gates.items():
        for keys, words in gate.commands.items():
            for index, word in enumerate(words):
                ends_find_action = word == ";" and "find" in words
                if word in _SHELL_WORDS and not ends_find_action:
                    program = words[0]
                    message = f"a gate has no shell, so `{word}` is only an argument of `{program}`"
                    hint = 'use two gates, or write [sh, -c, "the whole line"]'
                    path: KeyPath = ("gates", name, *keys, index)
                    yield parsed.document.error(path, "shell-word", message, hint)


def _uncited_requirements(change: Change) -> Problems:
    items = change.snapshot.items.values()
    if not items:
        return
    cited = {ref for item in items for ref in item.refs}
    for section in change.requirements:
        if section.id not in cited:
            hint = "add it to the `refs` of the item that meets it"
            yield change.prd.error(section.start, "uncited", f"no item cites {section.id}", hint)


def _unapplied_fixes(change: Change) -> Problems:
    for item_index, item in enumerate(change.work.value.items):
        for index, finding in enumerate(item.fixes):
            if finding not in change.history.findings:
                message = f"{item.id} fixes {finding}, which no applied audit holds"
                hint = "apply the audit, or correct the id"
                path = ("items", item_index, "fixes", index)
                yield change.work.document.error(path, "unapplied-fix", message, hint)


def _missing_worktrees(change: Change) -> Problems:
    snapshot = change.snapshot
    for index, item in enumerate(snapshot.work.items):
        progress = snapshot.progress(item.id)
        if progress.state == "active" and not (change.project.origin / progress.worktree).is_dir():
            message = f"{item.id} is active in {progress.worktree}, which is gone"
            hint = f"release it with `{snapshot.command(f'work stop {item.id}')}`"
            path = ("items", index, "id")
            yield change.work.document.error(path, "missing-worktree", message, hint)


def _edits_in_worktree(change: Change) -> Problems:
    """A split worktree has a copy of a committed `.devflow/`, which nothing reads."""
    copy = change.folder.relative_to(change.project.origin).as_posix()
    if change.project.worktree and change.store.commits.is_uncommitted(copy):
        message = f"this worktree's copy of {copy} was edited, and devflow does not read it"
        hint = f"make the edit in {change.project.show(change.folder)}"
        yield Diagnostic("worktree-copy", message, None, hint)


def _edited_audits(change: Change) -> Problems:
    message = "this audit was edited or removed after it was applied, which changes nothing"
    hint = "restore it; news goes in a new round"
    for rounds in change.history.rounds.values():
        for audit, _, _ in rounds:
            source = Reader(change.project).text(change.project.origin / audit.file)
            if digest(source.text) != audit.digest:
                yield source.error(0, "edited-audit", message, hint)


def _bad_issue(change: Change) -> Problems:
    issue, document = change.work.value.issue, change.work.document
    if issue is None:
        if isinstance(document.data, dict) and document.data.get("issue", "") is None:
            message = "`issue` has no value; YAML takes `#12` for a comment"
            yield document.error(("issue",), "bad-issue", message, 'put quotes around it: "#12"')
        return
    from devflow.tracker import references, resolution

    parsed = references.parse([issue], resolution.resolve(change.project.top, issue))
    if not parsed.refs:
        hint = "correct it, or the pull request will not be linked to the issue"
        yield document.error(("issue",), "bad-issue", parsed.degraded[0], hint)


def _no_gates(change: Change) -> Problems:
    if not change.snapshot.gates and not change.snapshot.errors:
        place = Location(change.project.show(change.project.folder / "config.yaml"), 1, 1)
        hint = "add one under `gates:`, such as `tests: {run: [pytest]}`"
        yield Diagnostic("no-gates", "there are no gates, so nothing is proved", place, hint)
