"""Where one host keeps each output of a plan."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from yaml import YAMLError

from mdsc import globs, os_path
from mdsc.adapt.layouts.standard import STANDARD_LAYOUTS
from mdsc.adapt.names import FinalName, final_names, same_names
from mdsc.adapt.plain.names import accepted_names
from mdsc.adapt.plain.written_for import older_path
from mdsc.config.host_schema import RuleFormat
from mdsc.config.hosts import Host
from mdsc.config.keys import read_named_file
from mdsc.config.kinds import KINDS, layout_templates, read_host_data
from mdsc.config.loaded import Rule
from mdsc.config.schema import listed
from mdsc.diagnostics import Diagnostic, Location, MdsError, collecting
from mdsc.diagnostics.records import Topic
from mdsc.incremental import Cache
from mdsc.plan.clashes import path_clashes
from mdsc.plan.naming import slug
from mdsc.plan.placeholders import check_placeholders
from mdsc.plan.plan import Plan, Target, make_plan
from mdsc.plan.plugin_files import paths_in
from mdsc.plan.sources import Entry
from mdsc.render.outputs import Output
from mdsc.tree import are_safe_paths, folders_of, is_safe_path, is_within, parent_of

# Manifests and notes for people, which no host misses.
_PACKAGING = re.compile(r"(^|/)(\.\w+-plugin/|\.git\w+$|(README|LICEN[CS]E|CHANGELOG)[^/]*$)")


class Placement(Struct, frozen=True, eq=False):
    """A plan on a host. An output that the host cannot take has no real path."""

    plan: Plan
    host: Host
    real_paths: dict[str, str]  # by host-neutral path
    names: dict[str, FinalName]  # of each prompt, by host-neutral path
    project: str  # the project's name, in a form that hosts accept
    diagnostics: list[Diagnostic]

    def own_servers(self, entry: Entry) -> tuple[str, list[str]]:
        """The name of the plugin that an entry is in, and of the MCP servers that ship in it."""
        servers = self.plan.config.spec.mcp
        if entry.plugin is None:
            return self.project, list(servers)
        own = []
        for name, server in servers.items():
            patterns = listed(server.plugin) or ["*"]
            if any(globs.select(pattern, [entry.plugin.name]) for pattern in patterns):
                own.append(name)
        return entry.plugin.name, own

    def lay_out(self, layout: str, values: dict[str, Any], origin: Callable[[], Location]) -> str:
        """Fill a built-in layout, or one of the project's, whose path starts at the root.

        `origin` says where the values come from.
        """
        values = {"host": dict(self.plan.variants.host or {}), "project": self.project, **values}
        if layout in STANDARD_LAYOUTS:
            try:
                return STANDARD_LAYOUTS[layout](values)
            except KeyError as error:
                message = f"the layout {layout} needs `{error.args[0]}`, so it does not fit here"
                raise self.host.key.fail("host-layout", message, "name another layout") from None
            except (TypeError, ValueError, RecursionError, YAMLError) as error:
                message = f"this cannot be written in {self.host.id}'s format: {error}"
                raise MdsError(Diagnostic("host-layout", message, origin())) from None
        from mdsc.adapt.layouts.sandbox import fill_template

        if layout in layout_templates():
            return fill_template(read_host_data(f"layouts/{layout}"), values)
        tree = self.plan.config.tree
        return fill_template(
            read_named_file(tree, posixpath.normpath(layout), self.host.key), values
        )


def place(plan: Plan, host: Host) -> Placement:
    names, problems = accepted_names(final_names(plan, host), plan, host)
    problems += same_names(plan, host, names)
    real_paths = {path: _prompt_path(plan.targets[path], names[path], host) for path in names}
    skill_folders = _skill_folders(plan, host, names, real_paths)
    for path, target in plan.targets.items():
        entry = target.entry
        if entry.kind is None:
            real_path = _file_path(target, host, skill_folders)
            if real_path is not None:
                real_paths[path] = real_path
        elif path not in names:
            message = f"{host.id} cannot have {entry.kind}s, so these are left out"
            hint = f"to accept that, add `when: host.can.{entry.kind}s`"
            problems.append(entry.destination_key.warning("host-unsupported", message, hint))
    if host.spec.plugin_manifest:
        problems += _outside_every_plugin(plan, real_paths)
    else:
        problems += _plugin_files_left_out(plan, host)
    with collecting(problems):
        _check_host_paths(host)
    real_paths = dict(sorted(real_paths.items()))
    return Placement(plan, host, real_paths, names, slug(plan.config.spec.name), problems)


def _in_plugin(entry: Entry, path: str, host: Host) -> str:
    """A path of the host's file, for an entry that may be in a plugin."""
    if host.spec.plugin_manifest:
        return entry.plugin_prefix + host.path(path)
    return host.path(path)


def _prompt_path(target: Target, final: FinalName, host: Host) -> str:
    entry = target.entry
    assert entry.kind
    kind, kind_format = host.spec.taken_as(entry.kind), host.spec.format_for(entry.kind)
    assert kind
    assert kind_format
    if host.spec.plugin_manifest and _keeps_its_place(entry, kind_format.path):
        return posixpath.splitext(entry.source)[0] + ".md"
    pattern = older_path(entry, host) or kind_format.path
    if pattern is None:
        pattern = f"{host.spec.skills}/{KINDS[kind].path_in_skills}"
    return _in_plugin(entry, pattern, host).replace("{name}", final.name)


def _keeps_its_place(entry: Entry, kind_path: str | None) -> bool:
    """Whether a plugin's own manifest or listing finds a prompt where its source is."""
    plugin = entry.plugin
    if plugin is None or not (plugin.own_manifest or plugin.listings) or entry.rule.spec.name:
        return False
    descriptions = [plugin.own_manifest or {}, *plugin.listings]
    paths = [path for keys in descriptions for path in paths_in(keys.get(f"{entry.kind}s"))]
    paths.append(posixpath.dirname(kind_path) if kind_path else f"{entry.kind}s")
    if not is_within(entry.source, plugin.folder):
        return False
    built = posixpath.splitext(entry.source.removeprefix(entry.plugin_prefix))[0] + ".md"
    if built == KINDS[str(entry.kind)].main_file:  # The plugin as a whole is one skill.
        return True
    return any(is_within(built, path) for path in paths)


def _skill_folders(
    plan: Plan, host: Host, names: dict[str, FinalName], real_paths: dict[str, str]
) -> dict[str, str]:
    """The real folder of each skill, by its host-neutral one. Its files go where it goes."""
    folders = {}
    for path, final in names.items():
        entry = plan.targets[path].entry
        if entry.kind is None or KINDS[entry.kind].main_file is None:
            continue
        real_folder = parent_of(real_paths[path])
        if not final.must_match_path:  # The host has a path of its own for the skill's one file.
            real_folder = _in_plugin(entry, f"{host.spec.skills}/{final.name}", host)
        folders[parent_of(path)] = real_folder
    return folders


def _file_path(target: Target, host: Host, skill_folders: dict[str, str]) -> str | None:
    """Where a file that is no prompt goes; None if the host has no place for it."""
    entry, spec = target.entry, host.spec
    if entry.needs_plugins:
        return target.path if spec.plugin_manifest else None
    if not (entry.is_bundled or entry.host_folder):
        return target.path
    for folder in folders_of(target.path):
        if folder in skill_folders:
            return skill_folders[folder] + target.path.removeprefix(folder)
    if entry.host_folder is None:
        return None
    folders = {"skills": spec.skills, "hooks": spec.hooks.folder if spec.hooks else None}
    real_folder = folders[entry.host_folder]
    if real_folder is None:
        return None
    below = target.path.removeprefix(entry.plugin_prefix + entry.host_folder)
    return _in_plugin(entry, real_folder + below, host)


def _outside_every_plugin(plan: Plan, real_paths: dict[str, str]) -> Iterator[Diagnostic]:
    """In a project of several plugins, the host would never load a prompt that is in none."""
    if not plan.sources.plugins:
        return
    strays: dict[Rule, Entry] = {}
    for path in real_paths:
        entry = plan.targets[path].entry
        if entry.plugin is None and (entry.kind or entry.host_folder):
            strays.setdefault(entry.rule, entry)
    for entry in strays.values():
        hint = "add `plugin: NAME` to this output, or move the file into a plugin's folder"
        yield entry.source_key.error("config", f"{entry.source} is in no plugin", hint)


def _plugin_files_left_out(plan: Plan, host: Host) -> Iterator[Diagnostic]:
    """One warning for all that a plugin's prompts may count on, such as its hooks and scripts."""
    entries = [target.entry for target in plan.targets.values() if target.entry.needs_plugins]
    lost = [entry.source for entry in entries if not _PACKAGING.search(entry.source)]
    if not lost:
        return
    # Hooks and servers are declared in JSON near the top, and they are missed most.
    lost.sort(key=lambda name: (not name.endswith(".json"), name.count("/")))
    examples = ", ".join(lost[:3])
    if len(lost) > 3:
        examples += f" and {len(lost) - 3} more"
    message = f"{host.id} has no plugins, so it gets their prompts and not {examples}"
    hint = "declare hooks and servers in mdsc.yaml, and keep a skill's files in its folder"
    warning = (plan.config.key / "plugins").warning("host-plugin-files", message, hint)
    yield replace(warning, topic=Topic("plugin files", host.id))


def _check_host_paths(host: Host) -> None:
    check_placeholders(host.spec.skills or "", [], host.key / "skills")
    for kind in KINDS:
        kind_format = host.spec.own_format(kind)
        if kind_format and kind_format.path:
            check_placeholders(kind_format.path, ["name"], host.key / kind / "path")


def _is_joined(entry: Entry, host: Host) -> bool:
    kind_format = host.spec.format_for(entry.kind) if entry.kind else None
    return isinstance(kind_format, RuleFormat) and kind_format.is_joined


def placements_of_all_hosts(placement: Placement, cache: Cache) -> tuple[Placement, ...]:
    """This one, and those of the project's other hosts, in the order of their ids."""
    config = placement.plan.config
    hosts = [*filter(None, config.hosts_to_build), *config.other_hosts]
    placements = []
    for host in sorted(hosts, key=lambda host: host.id):
        if host is placement.host:
            placements.append(placement)
        else:
            placements.append(cache.call(place, make_plan(config, host, cache), host))
    return tuple(placements)


def check_real_paths(placement: Placement, settings: tuple[Output, ...]) -> list[Diagnostic]:
    """A host's paths may collide, or leave `out`, where the host-neutral ones did not."""
    files = [(output.path, output.entry) for output in settings]
    # Where a host has no plugins, a source that several of them share makes one file.
    distinct: dict[object, tuple[str, Entry]] = {}
    for path, target in placement.plan.targets.items():
        if path in placement.real_paths:
            real_path, entry = placement.real_paths[path], target.entry
            if _is_joined(entry, placement.host):  # Many rules make one file too.
                distinct.setdefault(real_path, (real_path, entry))
            else:
                distinct.setdefault((real_path, entry.rule, entry.source), (real_path, entry))
    files += distinct.values()
    moved = tuple(placement.host.moves.values())
    problems = []
    if not are_safe_paths([path for path, _ in files]):
        for path, _ in files:
            if not is_safe_path(os_path.without_root(path) if path.startswith(moved) else path):
                message = f"`{path}` is not a file's path inside `out`"
                problems.append(placement.host.key.error("output-path", message))
    return [*problems, *path_clashes(files)]
