"""The plan: every output's path, with the source and the variants that make it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from mdsc import limits, os_path
from mdsc.config.kinds import KINDS
from mdsc.config.loaded import ADD_HOSTS, LoadedConfig, Rule
from mdsc.config.schema import listed
from mdsc.diagnostics import Diagnostic, collecting
from mdsc.incremental import Cache
from mdsc.plan.clashes import path_clashes, same_path
from mdsc.plan.find import find_sources
from mdsc.plan.outline import Outline, declared_name
from mdsc.plan.placeholders import check_placeholders, fill_path
from mdsc.plan.sources import Entry, Sources
from mdsc.plan.variants import Variant, Variants
from mdsc.tree import are_safe_paths, inside, is_safe_path, parent_of, path_of_all_names
from mdsc.variant_key import HOST_MATRIX

if TYPE_CHECKING:
    from mdsc.config.hosts import Host


class Target(Struct, frozen=True, eq=False, gc=False):
    """One output to be made. Several variants may share it, if their bytes agree."""

    path: str
    entry: Entry
    variants: tuple[Variant, ...]
    name: str = ""  # what `{name}` stood for; a host may add to it


class Plan(Struct, frozen=True, eq=False):
    """What to make for one host, or for a project that has none."""

    config: LoadedConfig
    host: Host | None
    variants: Variants
    sources: Sources
    targets: dict[str, Target]  # by host-neutral path
    # One variant of each compiled entry that has any. Variants differ in values and not in names,
    # so a check of names in one serves for all.
    sample_variants: dict[Entry, Variant]
    declared_names: dict[Entry, str]  # the `name` in a prompt's front matter, where it has one
    host_rules: set[Rule]  # those whose outputs' paths, or existence, depend on the host
    diagnostics: list[Diagnostic]

    @property
    def is_complete(self) -> bool:
        """False if an error may have kept outputs out of the plan."""
        has_errors = any(problem.severity == "error" for problem in self.diagnostics)
        return not has_errors and not self.config.unreadable_names


class _Patterns(NamedTuple):
    """A rule's path and name, with the providers of one variant filled in."""

    variants: tuple[Variant]  # All the targets that are for this variant alone share the tuple.
    path: str
    name: str | None

    @classmethod
    def of(cls, variant: Variant, path: str, name: str | None) -> _Patterns:
        return cls((variant,), variant.fill(path), variant.fill(name) if name else None)


def make_plan(config: LoadedConfig, host: Host | None, cache: Cache) -> Plan:
    sources = cache.call(find_sources, config)
    modules = {entry: cache.loader.load(entry.source, entry.named_at) for entry in sources.compiled}
    variants = cache.call(_variants_for, config, host)
    prompts = [(entry, module) for entry, module in modules.items() if entry.kind]
    names = cache.map(declared_name, prompts, variants)
    declared = {entry: name for (entry, _), name in zip(prompts, names, strict=True) if name}
    outline = Outline(sources, modules, variants, declared)
    return cache.call(_plan, config, host, sources, outline)


def _variants_for(config: LoadedConfig, host: Host | None) -> Variants:
    if host is None:
        return Variants(config, None)
    return Variants(config, config.every_matrix[HOST_MATRIX].providers[host.id])


def _plan(config: LoadedConfig, host: Host | None, sources: Sources, outline: Outline) -> Plan:
    variants = replace(_variants_for(config, host), output_lists=outline.lists)
    problems = [*sources.diagnostics, *_repeated_ids(sources)]
    targets: dict[str, Target] = {}
    host_rules = set()
    for rule, entries in sources.by_rule.items():
        with collecting(problems):
            if host and entries and _depends_on_host(entries[0], variants):
                host_rules.add(rule)
            for target in _targets_of(rule, entries, variants, outline, len(targets)):
                first = targets.setdefault(target.path, target)
                if first is not target:
                    problems.append(same_path(target.entry, first.entry, target.path))
    problems += path_clashes([(path, target.entry) for path, target in targets.items()])
    if not config.request.single_file:
        problems += _unportable_paths(targets)
    samples: dict[Entry, Variant] = {}
    for target in targets.values():
        if target.entry not in samples and not target.entry.is_copy:
            samples[target.entry] = target.variants[0]
    names = outline.declared_names
    return Plan(config, host, variants, sources, targets, samples, names, host_rules, problems)


def _depends_on_host(entry: Entry, variants: Variants) -> bool:
    spec = entry.rule.spec
    if spec.kind or entry.host_folder or entry.needs_plugins:
        return True
    if "{host}" in f"{spec.to} {spec.name}":
        return True
    if spec.when is None:
        return False
    condition = variants.condition(spec.when, entry.rule.key / "when")
    return any(variable.name == HOST_MATRIX for variable in condition.free_variables)


def _repeated_ids(sources: Sources) -> Iterator[Diagnostic]:
    seen = set()
    for rule in sources.by_rule:
        if rule.spec.id and rule.spec.id in seen:
            message = f"another output has the id `{rule.spec.id}`"
            yield (rule.key / "id").error("config", message, "rename one")
        seen.add(rule.spec.id)


def _targets_of(
    rule: Rule, entries: list[Entry], variants: Variants, outline: Outline, planned: int
) -> list[Target]:
    """`planned` is the number of outputs that earlier rules made."""
    spec = rule.spec
    single_file = variants.config.request.single_file
    if single_file:
        (entry,) = entries
        path = single_file.output_name or entry.name + _suffix(entry, outline)
        return [Target(path, entry, tuple(variants.expand([], None, rule.key)))]
    pattern = _neutral_pattern(rule, entries, variants)
    rule_variants = variants.expand(spec.each, spec.when, rule.key, spec.vars)
    if planned + len(entries) * len(rule_variants) > limits.OUTPUTS:
        raise rule.key.fail("limit", f"the project has over {limits.OUTPUTS:,} outputs")
    _check_placeholders(rule, pattern, variants)
    patterns = [_Patterns.of(variant, pattern, spec.name) for variant in rule_variants]
    targets = [target for entry in entries for target in _entry_targets(entry, patterns, outline)]
    if not are_safe_paths([target.path for target in targets]):
        for target in targets:
            _check_path(target.path, target.entry)
    return targets


def _neutral_pattern(rule: Rule, entries: list[Entry], variants: Variants) -> str:
    """The rule's `to`, or its kind's path, with a plain folder in place of `{skills}`."""
    pattern = KINDS[rule.spec.kind].path if rule.spec.kind else str(rule.spec.to)
    if not entries:
        return pattern
    folder = entries[0].host_folder
    if folder:
        pattern = folder + pattern.removeprefix(f"{{{folder}}}")
    if pattern != rule.spec.to and not variants.host:
        raise entries[0].destination_key.fail("config", "this needs a host to build for", ADD_HOSTS)
    return pattern


def _check_placeholders(rule: Rule, pattern: str, variants: Variants) -> None:
    providers = list(listed(rule.spec.each))
    if variants.host:
        providers.append(HOST_MATRIX)
    matrices = variants.config.matrices
    known = ["name", "dir", "ext", "path", *providers]
    check_placeholders(pattern, known, rule.key / "to", matrices)
    if rule.spec.name:
        known = ["name", "dir", *providers]
        check_placeholders(rule.spec.name, known, rule.key / "name", matrices)


def _entry_targets(entry: Entry, patterns: list[_Patterns], outline: Outline) -> list[Target]:
    if entry.kind and entry in outline.message_entries:
        message = f"{entry.source} makes messages, so it cannot have a `kind`"
        raise entry.destination_key.fail("config", message, "use `to`")
    suffix = _suffix(entry, outline)
    file = entry.source.rpartition("/")[2].removesuffix(entry.suffix) + suffix
    prefix = entry.plugin_prefix
    targets: dict[str, Target] = {}
    later_variants: dict[str, list[Variant]] = defaultdict(list)  # of a path that several share
    for variants, path_pattern, name_pattern in patterns:
        name = entry.name_from(name_pattern)
        path = fill_path(path_pattern, name, entry.folder, file, suffix)
        if entry.bundled_path:
            path = inside(parent_of(path), entry.bundled_path.removesuffix(entry.suffix) + suffix)
        path = prefix + path
        if path in targets:
            later_variants[path] += variants
        else:
            targets[path] = Target(path, entry, variants, name)
    for path, later in later_variants.items():
        targets[path] = replace(targets[path], variants=(*targets[path].variants, *later))
    return list(targets.values())


def _unportable_paths(targets: dict[str, Target]) -> Iterator[Diagnostic]:
    """One such file keeps everyone on Windows from checking the repository out."""
    if not os_path.fault_on_windows(path_of_all_names(targets)):
        return  # Every fault lies in a single name, so no path has one.
    for path, target in targets.items():
        if target.entry.rule.spec.publish and (fault := os_path.fault_on_windows(path)):
            message = f"`{path}` cannot be checked out on Windows, where {fault}"
            hint = "rename it, or switch this warning off if no one uses Windows"
            yield target.entry.destination_key.warning("windows-name", message, hint)


def _check_path(path: str, entry: Entry) -> None:
    if not is_safe_path(path):
        message = f"`{path}` is not a file's path inside `out`"
        hint = "use a relative path, without `..`, `.git` or names that start with `.mdsc-`"
        if os_path.IS_WINDOWS and (fault := os_path.fault_on_windows(path)):
            message, hint = f"`{path}` cannot be a file on Windows, where {fault}", "rename it"
        raise entry.destination_key.fail("output-path", message, hint)


def _suffix(entry: Entry, outline: Outline) -> str:
    """The extension of an entry's output, with its dot. A copy may have none."""
    if entry.is_copy:
        return entry.suffix
    return ".json" if entry in outline.message_entries else ".md"
