"""Say what an import found, what it did not take, and what each host would lose."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from mdsc.diagnostics import Diagnostic, count
from mdsc.diagnostics.codes import code_of
from mdsc.host_builds import HostBuild
from mdsc.tools.importer.found import Omission, Prompt, Survey
from mdsc.tools.importer.importing import Draft, usual_folder
from mdsc.tools.importer.places import all_hosts
from mdsc.tree import PROJECT_FILE

_WIDTH = 100
_MOST_LOSSES = 3  # kinds of loss that are shown for one host


class _KeptBack(NamedTuple):
    """A prompt or a server that a host does not get, since a file of the user's would change."""

    path: str
    host: str
    obstacle: str


def in_words(draft: Draft) -> list[str]:
    survey = draft.survey
    shape = "a pack" if survey.is_pack else "a working repository"
    lines = [f"Found {shape}:", *_indented(_found(survey))]
    if not_taken := list(_not_taken(draft)):
        lines += ["Not taken:", *_indented(not_taken)]
    losses = _losses(draft)
    for host_build in draft.build.host_builds:
        lines += _host(draft, host_build, losses[host_build.host])
    if losses[None]:
        lines += ["Between hosts:", *_indented(_commonest(losses[None]))]
    usual = usual_folder(survey)
    if draft.folder != usual:
        lines.append(f"{usual}/ is left alone, and {draft.folder}/ is used in its place.")
    if survey.is_pack:
        lines.append(f"Wrote {PROJECT_FILE}. Next: `mdsc build`, which writes to {draft.folder}/.")
    else:
        copies = count(len(draft.outputs.copies), "file")
        lines.append(f"Wrote {PROJECT_FILE}, and copied {copies} to {draft.folder}/.")
        lines += [f"Wrote {name}, or git would ignore some of them." for name in draft.new_files]
        lines.append("Next: `mdsc build`, which adopts the originals. After that, edit the copies.")
    return lines


def as_data(draft: Draft) -> dict[str, Any]:
    prompts = [
        {
            "path": prompt.path or ".",
            "kind": prompt.place.kind,
            "written_for": prompt.place.host,
            "source": source,
        }
        for prompt, source in draft.outputs.sources.items()
    ]
    omissions = [*draft.survey.omissions, *_of_other_shape(draft)]
    return {
        "shape": "pack" if draft.survey.is_pack else "repository",
        "hosts": draft.hosts,
        "created": [PROJECT_FILE, *sorted([*draft.outputs.copies, *draft.new_files])],
        "prompts": prompts,
        "mcp": [server.label for server in draft.survey.servers],
        "hooks": [hook.label for hook in draft.survey.hooks],
        "not_taken": [
            {"path": omission.path, "reason": omission.reason}
            for omission in dict.fromkeys(omissions)
        ],
        "kept_back": [kept._asdict() for kept in _kept_back(draft)],
        "left_out": msgspec.to_builtins(draft.build.left_out),
        "losses": [
            {"host": host, "code": loss.code, "message": loss.message, "file": loss.file}
            for host, losses in _losses(draft).items()
            for loss in losses
        ],
    }


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _naming(start: str, names: Iterable[str]) -> str:
    """A line that ends in as many of these names as fit, and at least one."""
    first, *rest = dict.fromkeys(names)
    line = f"{start}: {first}"
    while rest and len(f"  {line}, {rest[0]} and 999 more") <= _WIDTH:
        line += f", {rest.pop(0)}"
    return f"{line} and {len(rest):,} more" if rest else line


def _found(survey: Survey) -> Iterator[str]:
    if survey.plugins:
        folders = [folder or "." for folder in survey.plugins]
        yield _naming(count(len(folders), "plugin"), folders)
    files = [prompt.path for prompt in survey.prompts if prompt.is_instruction_file]
    if files:
        yield _naming(count(len(files), "instruction file"), files)
    groups: dict[tuple[str, str], list[Prompt]] = defaultdict(list)
    for prompt in survey.prompts:
        if not prompt.is_instruction_file:
            groups[prompt.place.kind, prompt.place.host].append(prompt)
    for (kind, host), prompts in sorted(groups.items()):
        start = f"{count(len(prompts), kind)} for {host}"
        if bundled := sum(len(prompt.files) - 1 for prompt in prompts):
            start += f", with {count(bundled, 'more file')}"
        yield _naming(start, (f"{prompt.place.folder or '.'}/" for prompt in prompts))
    if names := [prompt.new_name for prompt in survey.prompts if prompt.new_name]:
        yield _naming(f"{count(len(names), 'prompt')} renamed, as others have the same name", names)
    if servers := [str(server.name) for server in survey.servers]:
        yield _naming(count(len(servers), "MCP server"), servers)
    if hooks := [hook.path for hook in survey.hooks]:
        yield _naming(f"{count(len(hooks), 'hook')}, which a `when` keeps to one host", hooks)


def _of_other_shape(draft: Draft) -> list[Omission]:
    other = draft.other_survey
    if other is None:
        return []
    reason = "the repository's own, for `--as repository`"
    if other.is_pack:
        reason = "a pack's, for `--as pack`"
    return [Omission(prompt.path or ".", reason) for prompt in other.prompts]


def _not_taken(draft: Draft) -> Iterator[str]:
    """Broken files are not among these, as each has a warning."""
    by_reason = defaultdict(list)
    for omission in (*draft.survey.omissions, *_of_other_shape(draft)):
        if not omission.is_fault:
            by_reason[omission.reason].append(omission.path)
    for reason, paths in by_reason.items():
        yield _naming(reason, paths)


def _kept_back(draft: Draft) -> list[_KeptBack]:
    first_obstacles: dict[tuple[str, str], str] = {}
    for prompt, host, path in draft.obstacles:
        if path not in prompt.files:
            first_obstacles.setdefault((prompt.path, host), path)
    for declaration in draft.survey.declarations:
        for host, path in declaration.obstacles.items():
            first_obstacles[declaration.label, host] = path
    return [_KeptBack(path, host, obstacle) for (path, host), obstacle in first_obstacles.items()]


def _losses(draft: Draft) -> dict[str | None, list[Diagnostic]]:
    """By host. What the project file causes for several hosts at once is under None."""
    hosts: dict[Diagnostic, dict[str | None, None]] = defaultdict(dict)
    for host_build in draft.build.host_builds:
        for problem in host_build.diagnostics:
            if code_of(problem).names_host and not code_of(problem).lists_all:
                hosts[problem][host_build.host] = None
    losses: dict[str | None, list[Diagnostic]] = defaultdict(list)
    for problem, affected in hosts.items():
        if problem.file == PROJECT_FILE and len(affected) > 1:
            losses[None].append(problem)
        else:
            for host in affected:
                losses[host].append(problem)
    return losses


def _host(draft: Draft, host_build: HostBuild, losses: list[Diagnostic]) -> list[str]:
    """Nothing is said of a host that has only its own files, and so loses nothing."""
    host, adapted = str(host_build.host), host_build.adapted
    offered = [prompt for prompt in draft.survey.prompts if prompt.audience.includes(host)]
    kept_back = [kept for kept in _kept_back(draft) if kept.host == host]
    is_own = all(prompt.place.host == all_hosts()[host].dialect for prompt in offered)
    is_own &= all(server.host == host for server in draft.survey.servers)
    if host in draft.survey.hosts and is_own and not kept_back:
        return []
    details = []
    if kept_back:
        start = _naming("kept back by `when`", (kept.path for kept in kept_back))
        details += [start, _naming("  so as not to change", (kept.obstacle for kept in kept_back))]
    by_reason = defaultdict(list)
    for left_out in adapted.left_out:
        by_reason[left_out.reason].append(left_out.name)
    details += [_naming(f"left out, as {reason}", names) for reason, names in by_reason.items()]
    details += _commonest(losses)
    planned = {path for path, target in host_build.plan.targets.items() if target.entry.kind}
    missed = {obstacle.prompt.path for obstacle in draft.obstacles if obstacle.host == host}
    total = count(len(planned) + len(missed), "prompt")
    heading = f"{host} gets {len(planned - adapted.withheld):,} of {total}"
    return [heading + (":" if details else "."), *_indented(details)]


def _commonest(losses: list[Diagnostic]) -> Iterator[str]:
    """One example of each of the commonest kinds of loss, with a count of the rest."""
    kinds = [(loss.code, loss.topic.name if loss.topic else loss.message) for loss in losses]
    counts = Counter(kinds).most_common()
    for kind, times in counts[:_MOST_LOSSES]:
        message = losses[kinds.index(kind)].message
        yield message if times == 1 else f"{message} (and {times - 1:,} like it)"
    if rest := sum(times for _, times in counts[_MOST_LOSSES:]):
        yield f"and {count(rest, 'other warning')}, which `mdsc build` shows"
