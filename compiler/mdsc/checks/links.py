"""Relative Markdown links between outputs must lead to a file that ships."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from mdsc.adapt.adapt import Adapted
from mdsc.checks.contents import Contents, ContentsByPath
from mdsc.checks.passages import LaidOutPrompt, Passage
from mdsc.config.kinds import KINDS
from mdsc.diagnostics import Diagnostic, suggest
from mdsc.diagnostics.records import Severity, Topic
from mdsc.incremental import Cache
from mdsc.plan.plan import Plan
from mdsc.render.links import RelativeLink, is_real, relative_links
from mdsc.render.outputs import Output
from mdsc.render.render import Rendered
from mdsc.tree import all_folders_of, inside, is_within, parent_of

if TYPE_CHECKING:
    from mdsc.adapt.placement import Placement
    from mdsc.adapt.repository import Repository

MOST_HINTED = 20  # Only the first broken links get a "did you mean", which is slow to find.
MOST_COMPARED = 200  # outputs, for each of those


class _Destinations(Struct, frozen=True, eq=False):
    """All that a link may lead to. The first four sets hold files and their folders."""

    plan: Plan
    planned: set[str]
    published: set[str]
    on_host: set[str]  # the published ones that the host gets
    real: set[str]  # the same, by the host's own paths
    suffixes: set[str]
    repository: Repository | None  # None unless `out` is the project's own folder


class _BrokenLink(NamedTuple):
    """A link, the path of the output that has it, and what is wrong with it."""

    link: RelativeLink
    page: str
    error: Diagnostic


def check_links(
    rendered: Rendered, adapted: Adapted, contents: ContentsByPath, cache: Cache
) -> list[Diagnostic]:
    plan = rendered.plan
    if not plan.config.spec.links:
        return []
    repository = _repository(plan, adapted, contents, cache)
    destinations = cache.call(_destinations, plan, adapted.placement, adapted.withheld, repository)
    by_file = cache.map(_broken_links, contents.outputs.values(), destinations)
    broken = list(chain.from_iterable(by_file))
    errors = [error for _, _, error in broken]
    paths = tuple(plan.targets) if broken else ()  # Hosts with the same paths share their hints.
    for index, (link, page, error) in enumerate(broken[:MOST_HINTED]):
        is_about_outputs = not (repository and _is_plain_rule(rendered.outputs[page]))
        if link.target not in destinations.planned and is_about_outputs:
            errors[index] = replace(error, hint=cache.call(_hint, link, page, paths) or error.hint)
    return errors


def _repository(
    plan: Plan, adapted: Adapted, contents: ContentsByPath, cache: Cache
) -> Repository | None:
    if not plan.config.builds_into_root:
        return None
    from mdsc.adapt.placement import placements_of_all_hosts
    from mdsc.adapt.repository import Repository

    placements = placements_of_all_hosts(adapted.placement, cache) if adapted.placement else ()
    host_files = adapted.instruction_files.union(contents.host_files)
    return cache.call(Repository, plan, placements, host_files)


def _destinations(
    plan: Plan, placement: Placement | None, withheld: frozenset[str], repository: Repository | None
) -> _Destinations:
    files = [path for path, target in plan.targets.items() if target.entry.rule.spec.publish]
    planned = published = on_host = real = _with_folders(plan.targets)
    if len(files) < len(plan.targets):
        published = on_host = real = _with_folders(files)
    if placement:
        if withheld:
            files = [path for path in files if path not in withheld]
            on_host = _with_folders(files)
        real = _with_folders([placement.real_paths[path] for path in files])
    suffixes = {f".{path.rpartition('.')[2]}" for path in plan.targets}
    return _Destinations(plan, planned, published, on_host, real, suffixes, repository)


def _with_folders(files: Collection[str]) -> set[str]:
    return {".", *files, *all_folders_of(files)}


def _broken_links(contents: Contents, destinations: _Destinations) -> tuple[_BrokenLink, ...]:
    output = contents.output
    if not output.path.endswith(".md") and output.messages is None:
        return ()
    if output.failed or b"]" not in contents.file.data:
        return ()
    if contents.is_as_written:  # Then all hosts share the search for its links.
        doubtful = [link for link in output.links if link.target not in destinations.on_host]
        if not doubtful:
            return ()
        pages = [(Passage(output, output.text, output.body_start), doubtful)]
    else:
        pages = [
            (page, relative_links(page.text, page.body_start, page.path)) for page in contents.prose
        ]
    broken = []
    for passage, links in pages:
        for link in links:
            error = _judge(link, passage, contents, destinations)
            if error:
                broken.append(_BrokenLink(link, output.path, error))
    return tuple(broken)


def _judge(
    link: RelativeLink, passage: Passage, contents: Contents, destinations: _Destinations
) -> Diagnostic | None:
    target, plan = link.target, destinations.plan
    if target in destinations.on_host or _is_about_something_else(link, destinations):
        return None
    if target in destinations.planned and contents.output.path not in destinations.on_host:
        return None  # Neither end of the link ships.
    # A layout's links start at the host's own path, and so do those of a file that is as it was.
    output = contents.output
    if isinstance(passage, LaidOutPrompt) or output.is_lenient or output.entry.is_copy:
        real = posixpath.normpath(posixpath.join(posixpath.dirname(contents.file.path), link.name))
        if real in destinations.real or _is_in_repository(real, destinations):
            return None
    shown_target = target
    if destinations.repository and (meant := _target_in_repository(link, output, destinations)):
        if _is_in_repository(meant, destinations):
            return None
        if target not in destinations.planned:
            shown_target = meant
    if contents.is_as_written:
        if not output.has_link(link):
            return None
    elif not is_real(passage.text, link, passage.body_start):
        return None

    address, start, end = link.written
    reason, hint = "is not an output", "build that file, or mend the link"
    severity: Severity = "error"
    if plan.host and target in destinations.published:
        reason, hint = f"{plan.host.id} does not get", "put the link under a condition on `host`"
        severity = "warning"
    elif target in destinations.planned:
        reason, hint = "is not published", "publish that file, or take the link out"
    if contents.output.is_lenient:
        severity = "warning"
    message = f"the link to `{address}` leads to {shown_target}, which {reason}"
    error = passage.error_at(start, end, "link-broken", message, hint)
    topic = Topic(reason) if contents.output.is_lenient else None
    return replace(error, severity=severity, topic=topic)


def _is_plain_rule(output: Output) -> bool:
    return output.entry.is_standing and output.is_lenient


def _target_in_repository(
    link: RelativeLink, prompt: Output, destinations: _Destinations
) -> str | None:
    """Unless a link starts at the prompt's own folder, the model follows it from the root.

    A skill is the exception, since its model is told where its folder is.
    """
    from mdsc.adapt.moved_paths import home_of  # Only a project with hosts loads this.

    home = home_of(prompt, destinations.plan.config, destinations.repository)
    if home and (target := home.target_of_link(link.name)):
        return target
    kind = prompt.entry.kind
    if not (kind and prompt.is_lenient) or KINDS[kind].main_file:
        return None
    if prompt.entry.is_standing or _is_in_repository(link.name, destinations):
        return link.name
    return None


def _is_about_something_else(link: RelativeLink, destinations: _Destinations) -> bool:
    """Prompts also link to the reader's own repository, and show `[title](url)` as a form."""
    target = link.target
    if not link.name or target.startswith("..") or _is_in_repository(target, destinations):
        return True
    if target in destinations.planned or link.name.startswith(("./", "../")):
        return False
    _, suffix = posixpath.splitext(link.name)
    return suffix != ".md" and suffix not in destinations.suffixes


def _is_in_repository(path: str, destinations: _Destinations) -> bool:
    return destinations.repository is not None and destinations.repository.will_have(path)


def _hint(link: RelativeLink, page: str, paths: Collection[str]) -> str | None:
    folder = parent_of(page)
    candidates = islice(_likeliest_first(link.target, paths), MOST_COMPARED)
    return suggest(link.name, [_relative(path, folder) for path in candidates])


def _relative(path: str, start: str) -> str:
    """`posixpath.relpath` for paths that are already normal, in a fraction of the time."""
    steps_up = ""
    while not is_within(path, start):
        steps_up, start = f"{steps_up}../", parent_of(start)
    return steps_up + path.removeprefix(inside(start, ""))


def _likeliest_first(missing: str, paths: Collection[str]) -> Iterable[str]:
    """Files of the same name, then those of the same folder, then all."""
    folder, _, name = missing.rpartition("/")
    yield from (path for path in paths if path.rpartition("/")[2] == name)
    yield from (path for path in paths if parent_of(path) == folder)
    yield from paths
