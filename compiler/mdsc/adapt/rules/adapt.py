"""All of one host's rules, each in a file of its own or joined with others."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from mdsc.adapt.files import AdaptedOutput
from mdsc.adapt.host_output import HostOutput
from mdsc.adapt.placement import Placement, placements_of_all_hosts
from mdsc.adapt.repository import repository_for
from mdsc.adapt.rules import markers
from mdsc.adapt.rules.forms import adapt_rule
from mdsc.adapt.rules.instructions import planned_texts
from mdsc.adapt.rules.joined import JoinedOutput, JoinedRule
from mdsc.adapt.rules.readers import STUB_TEXT, Reader, find_readers, imports_in
from mdsc.diagnostics import Diagnostic
from mdsc.incremental import Cache
from mdsc.render.outputs import Output
from mdsc.render.render import Rendered


class AdaptedRules(Struct, frozen=True):
    """What became of one host's rules."""

    results: list[AdaptedOutput]  # one for each rule
    files: list[HostOutput]  # those that are no one rule's
    diagnostics: list[Diagnostic]  # the faults of those files
    instruction_files: frozenset[str]  # those that the project builds, for any host


def adapt_rules(
    rules: list[Output], rendered: Rendered, placement: Placement, cache: Cache
) -> AdaptedRules:
    """Give each rule its file. That depends on the other hosts, even those not being built."""
    placements = placements_of_all_hosts(placement, cache)
    kind = str(rules[0].entry.kind)
    planned = planned_texts(rendered, placements, kind, cache)
    readers = cache.call(find_readers, placements, kind, planned)
    reader = next(reader for reader in readers if reader.placement is placement)

    paths = {part.path for part in planned}
    paths.update(path for one in readers for path in (one.joined_file, one.stub) if path)
    instruction_files = frozenset(paths)
    repository = repository_for(placement, instruction_files, cache)

    results = cache.map(adapt_rule, rules, reader, readers, repository)
    by_path: dict[str, dict[str, JoinedRule]] = defaultdict(dict)
    problems = []
    for result in results:
        rule = result.file
        if isinstance(rule, JoinedRule) and rule.entry.rule.spec.publish:
            first = by_path[rule.path].setdefault(rule.name, rule)
            # A source that several plugins share comes several times, and is no clash.
            if first is not rule and first.text != rule.text:
                message = f"{rule.entry.source} and {first.entry.source} both make `{rule.name}`"
                problems.append(rule.entry.destination_key.error("output-clash", message))
    joined = [cache.call(_join, tuple(named.values()), reader) for named in by_path.values()]
    problems += [*_check_paths(joined, placement), *_check_sizes(joined, reader)]
    written = [result.file for result in results if not result.is_omitted]
    for found in cache.map(_check_imports, written, reader, readers):
        problems += found
    files: list[HostOutput] = [*joined]
    if reader.stub and not all(result.left_out for result in results):
        files.append(cache.call(_stub, reader.stub, rules[0]))
    return AdaptedRules(results, files, problems, instruction_files)


def _stub(path: str, first_rule: Output) -> HostOutput:
    return HostOutput(path, first_rule.entry, first_rule.variants).with_text(STUB_TEXT)


def _check_paths(files: list[JoinedOutput], placement: Placement) -> Iterator[Diagnostic]:
    """A plain output with a `to` may have the path of a joined file."""
    by_path = {file.path: file for file in files}
    for neutral_path, path in placement.real_paths.items():
        entry = placement.plan.targets[neutral_path].entry
        if path in by_path and not entry.is_standing:
            message = f"{entry.source} makes {path}, where the project's rules are joined"
            hint = "give this output `kind: rule` in place of its `to`"
            yield entry.destination_key.error("output-clash", message, hint)


def _check_imports(
    rule: HostOutput, reader: Reader, readers: tuple[Reader, ...]
) -> list[Diagnostic]:
    """A rule may import the file in which other hosts get all the rules."""
    is_own_file = isinstance(rule, JoinedRule) and rule.is_own_file
    if is_own_file or rule.failed or not (reader.form.imports and rule.entry.rule.spec.publish):
        return []
    shared = {other.joined_file for other in readers} - {rule.path, *reader.more_files}
    config, problems = reader.placement.plan.config, []
    for path in sorted(filter(None, shared)):
        name = posixpath.basename(path).encode(errors="surrogateescape")
        if name in rule.data and path in imports_in(rule.text, rule.path, reader.form, config):
            message = f"{rule.entry.source} imports {path}, so {reader.id} loads rules twice"
            hint = f"take the import out, or use `when` to keep that rule from {reader.id}"
            problems.append(rule.entry.destination_key.warning("rule-overlap", message, hint))
    return problems


def _join(rules: tuple[JoinedRule, ...], reader: Reader) -> JoinedOutput:
    path, placement = rules[0].path, reader.placement
    # The limit is on the name by which the host reads the file, which may be that of a link.
    names = [name for name, real in reader.files.items() if real == path]
    limit = placement.host.spec.chains.get(posixpath.basename(next(iter(names), path)))
    return JoinedOutput.of(rules, markers.label_of(placement.plan.config.spec.name), limit)


def _check_sizes(files: list[JoinedOutput], reader: Reader) -> Iterator[Diagnostic]:
    """A host reads the files from the top folder down, and stops at its limit."""
    for file in files:
        if file.limit is None or file.failed:
            continue
        above = sum(len(other.data) for other in files if _is_above(other.path, file.path))
        size = above + len(file.data)
        if size <= file.limit:
            continue
        cut = file.rules_past(file.limit - above)
        message = (
            f"{reader.id} reads {file.limit} bytes of {file.path}, which ends at {size}, "
            f"so it misses text from the rule `{cut[0].name}` on ({len(cut)} in all)"
        )
        hint = "shorten the rules, make some of them skills, or keep some from this host"
        problem = cut[0].entry.destination_key.error("host-limit", message, hint)
        if any(rule.is_lenient for rule in file.rules):
            problem = replace(problem, severity="warning")
        yield problem


def _is_above(path: str, other: str) -> bool:
    return path != other and other.startswith(path.removesuffix(posixpath.basename(path)))
