"""The names by which one host knows a project's prompts.

A prompt has a name in its path, and may declare another in its front matter. Where a host has no
namespaces, either can clash with that of another plugin's prompt, and then gets its plugin's name
in front.
"""

import posixpath
import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from mdsc.adapt.plain.written_for import is_translated
from mdsc.config.host_schema import KindFormat
from mdsc.config.hosts import Host
from mdsc.config.kinds import KINDS
from mdsc.diagnostics import Diagnostic, Location
from mdsc.plan.naming import slug
from mdsc.plan.plan import Plan, Target
from mdsc.plan.sources import Entry


class FinalName(Struct, frozen=True):
    """A prompt's name on one host."""

    name: str  # as in its path
    planned: str  # what it was before any prefix, and before its folders were joined
    prefix: str  # what goes in front of a `name` in its front matter
    must_match_path: bool  # A skill's `name` has to be its folder's.
    gives_way: bool = False  # Another prompt declares the same `name`, so it goes by its path.

    def in_front_matter(self, declared: str) -> str:
        """What becomes of the `name` that its source declares."""
        if self.gives_way:
            return self.name
        if self.must_match_path and declared in (self.planned, posixpath.basename(self.planned)):
            return self.name
        return self.prefix + declared


class _Prompt(Struct, frozen=True, eq=False):
    """A planned prompt that the host can take."""

    target: Target
    kind: str
    format: KindFormat
    taken_as: str
    name: str  # as in its path, with no prefix
    declared: str | None  # the `name` of its front matter, if the host goes by that
    is_translated: bool

    @property
    def entry(self) -> Entry:
        return self.target.entry

    @property
    def namespace(self) -> str:
        return self.format.shares_names_with or self.taken_as

    def known_as(self, declared: str | None, name_in_path: str) -> str:
        """A translation names a prompt after its file, if the host would refuse its own name."""
        if declared is None:
            return name_in_path
        if self.format.lower_names:
            declared = declared.lower()
        if self.is_translated and not is_accepted(declared, self.format):
            return name_in_path
        return declared


def is_accepted(name: str, kind_format: KindFormat) -> bool:
    """A name with spaces or signs is a title to show. Other hosts want one that can be typed."""
    if kind_format.names and not re.fullmatch(kind_format.names.match, name):
        return False
    return re.fullmatch(r"[\w.-]+", name) is not None


def final_names(plan: Plan, host: Host) -> dict[str, FinalName]:
    """The name of each prompt that the host can take, by host-neutral path."""
    prompts = list(_prompts(plan, host))
    project_prefix = ""
    path_clashes: set[_Prompt] = set()
    name_clashes: set[_Prompt] = set()
    if not host.spec.plugin_manifest:
        project_prefix = plan.config.spec.prefix or ""
    if plan.sources.plugins and not host.spec.plugin_manifest:
        path_clashes = _between_plugins(prompts, lambda prompt: prompt.name)
        name_clashes = _between_plugins(
            prompts, lambda prompt: prompt.known_as(prompt.declared, prompt.name)
        )

    names = {}
    for prompt in prompts:
        path_prefix = prefix = project_prefix if KINDS[prompt.kind].takes_prefix else ""
        plugin = prompt.entry.plugin
        if plugin and prompt in name_clashes:
            prefix += f"{slug(plugin.name)}-"
        goes_by_path = not prompt.known_as(prompt.declared, "")
        if plugin and (prompt in path_clashes or (prompt in name_clashes and goes_by_path)):
            path_prefix += f"{slug(plugin.name)}-"
        name, must_match_path = path_prefix + prompt.name, prompt.format.path is None
        names[prompt.target.path] = FinalName(name, prompt.target.name, prefix, must_match_path)
    return names


def _prompts(plan: Plan, host: Host) -> Iterator[_Prompt]:
    for target in plan.targets.values():
        kind = target.entry.kind
        if kind is None:
            continue
        kind_format, taken_as = host.spec.format_for(kind), host.spec.taken_as(kind)
        if kind_format is None or taken_as is None:
            continue
        name, declared = target.name, None
        if KINDS[kind].keeps_folders and not kind_format.folders:
            name = name.replace("/", "-")
        if kind_format.path and kind_format.named and "name" in kind_format.keys:
            declared = plan.declared_names.get(target.entry)
        translated = is_translated(target.entry, plan.config, host)
        yield _Prompt(target, kind, kind_format, taken_as, name, declared, translated)


def _between_plugins(prompts: list[_Prompt], name_of: Callable[[_Prompt], str]) -> set[_Prompt]:
    """The prompts whose name another plugin also uses, for a prompt that is not the same one."""
    groups: dict[tuple[str, str], list[_Prompt]] = {}
    for prompt in prompts:
        name = name_of(prompt).casefold()
        groups.setdefault((prompt.namespace, name), []).append(prompt)
    clashing = set()
    for group in groups.values():
        plugins = {prompt.entry.plugin for prompt in group}
        origins = {(prompt.entry.rule, prompt.entry.source) for prompt in group}
        if len(plugins) > 1 and len(origins) > 1:
            clashing.update(group)
    return clashing


def _namesakes(
    plan: Plan, host: Host, names: dict[str, FinalName]
) -> Iterator[tuple[_Prompt, _Prompt, str]]:
    """Each prompt that the host would know by the name of an earlier one; that one; the name."""
    first_uses: dict[object, _Prompt] = {}
    for prompt in _prompts(plan, host):
        final = names[prompt.target.path]
        declared = final.in_front_matter(prompt.declared) if prompt.declared else None
        name = prompt.known_as(declared, final.name)
        plugin = prompt.entry.plugin if host.spec.plugin_manifest else None
        first = first_uses.setdefault((plugin, prompt.namespace, name), prompt)
        # The prompt itself has the same path. So does one that clashes, which is an error.
        has_same_path = (
            first.taken_as == prompt.taken_as and names[first.target.path].name == final.name
        )
        if not has_same_path:
            yield prompt, first, name


def namesakes_to_rename(plan: Plan, host: Host, names: dict[str, FinalName]) -> dict[str, str]:
    """Of each two prompts of one name, a translated one whose file has another; with that name."""
    found = {}
    for later, first, name in _namesakes(plan, host, names):
        for prompt in (later, first):
            final = names[prompt.target.path]
            if prompt.is_translated and final.name != name and not final.gives_way:
                found[prompt.target.path] = name
                break
    return found


def same_names(plan: Plan, host: Host, names: dict[str, FinalName]) -> Iterator[Diagnostic]:
    """A warning for each two files that the host would know by one name, and so load one of."""
    for prompt, first, name in _namesakes(plan, host, names):
        message = (
            f"{host.id} knows both this {prompt.kind} and the {first.kind} {first.entry.source} "
            f"as `{name}`, and uses only one"
        )
        location = Location(prompt.entry.source)
        yield Diagnostic("host-same-name", message, location, "rename one", "warning")
