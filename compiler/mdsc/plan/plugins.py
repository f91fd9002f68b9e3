"""A project's plugins: which sources each one gets, and what else its folder brings along."""

import posixpath
import re
import unicodedata
from typing import Any

from msgspec.structs import replace

from mdsc import globs
from mdsc.config.keys import ConfigKey, Declared, read_named_file
from mdsc.config.loaded import ADD_HOSTS, LoadedConfig, Rule
from mdsc.config.schema import OutputRule, PluginSpec, listed
from mdsc.diagnostics import Diagnostic, choices, collecting
from mdsc.documents import read_json
from mdsc.plan.matching import Matching, is_excepted, without_exceptions
from mdsc.plan.naming import slug
from mdsc.plan.plugin_files import agent_files, listings_by_folder, repository_paths
from mdsc.plan.sources import Entry, Plugin, Sources
from mdsc.tree import GOLDENS_FOLDER, PROJECT_FILE, folders_of, is_within

_NEW_PLUGINS_FOLDER = "plugins"  # for those that have no folder of sources


class Plugins:
    """Finds the plugins that a project declares, and shares the sources out among them."""

    def __init__(self, matching: Matching) -> None:
        self._matching = matching
        self._config = matching.config
        self._by_folder: dict[str, Plugin] = {}
        self._contents: dict[Plugin, list[str]] = {}
        self._excepted_folders: set[str] = set()
        self._mended: dict[str, Diagnostic] = {}  # by the folder of the plugin
        self._listings: dict[str, list[dict[str, Any]]] = {}  # in the pack's own marketplace
        declarations = self._config.spec.plugins
        if isinstance(declarations, str):
            declarations = [declarations]
        if declarations:
            with collecting(matching.problems):
                for path in self._own_marketplaces():
                    marketplace = self._read_object(path, self._config.key / "plugins")
                    self._listings |= listings_by_folder(marketplace)
        for index, spec in enumerate(declarations):
            if isinstance(spec, str):
                spec = PluginSpec(from_=spec)
            with collecting(matching.problems):
                self._declare(spec, self._config.key / "plugins" / index)
        self.all = list(self._by_folder.values())
        matching.problems += self._mended.values()
        self._check_names()
        self._check_hooks_and_servers()

    def assign(self, entry: Entry) -> list[Entry]:
        """The entry once for each plugin that gets it; or as it is, if it is in no plugin."""
        rule = entry.rule
        if rule.spec.plugin:
            chosen = named_plugins(rule.spec.plugin, self.all, rule.key / "plugin")
            return [replace(entry, plugin=plugin) for plugin in chosen]
        if not (rule.spec.kind or entry.host_folder):
            return [entry]  # Its `to` says where it goes.
        if not self._excepted_folders.isdisjoint(folders_of(entry.source)):
            return []
        plugin = self._holder_of(entry.source)
        if plugin is None:
            return [entry]
        if is_excepted(entry.source, plugin.rule):
            return []
        return [replace(entry, plugin=plugin)]

    def own_marketplace(self) -> list[Entry]:
        """The marketplace that a pack already has, unless the project file describes another."""
        entries = []
        for path in self._own_marketplaces() if self.all else []:
            rule = Declared(OutputRule(from_=path, to="{path}"), self._config.key / "plugins")
            entries.append(Entry(rule, path, bundled_path=path))
            self._matching.seen.add(path)
            self._check_marketplace(path, rule.key)
        return entries

    def _own_marketplaces(self) -> list[str]:
        if self._config.spec.marketplace is not None:
            return []
        paths = filter(None, _host_files(self._config).values())
        present = filter(self._config.tree.exists, paths)
        return [path for path in present if path not in self._matching.finder.outputs_in("")]

    def other_files(self) -> dict[Rule, list[Entry]]:
        """What is in the plugins' folders that no output has matched. Ask this last."""
        by_rule: dict[Rule, list[Entry]] = {}
        for plugin in self.all:
            others = set(repository_paths(plugin, self._config))
            for name in self._contents.get(plugin, []):
                if self._is_other_file(name, plugin) and others.isdisjoint(
                    [name, *folders_of(name)]
                ):
                    path = name.removeprefix(posixpath.join(plugin.folder, ""))
                    entry = Entry(plugin.rule, name, bundled_path=path, plugin=plugin)
                    by_rule.setdefault(plugin.rule, []).append(entry)
        return by_rule

    def _is_other_file(self, name: str, plugin: Plugin) -> bool:
        if name in self._matching.seen or self._holder_of(name) is not plugin:
            return False
        if name == PROJECT_FILE or is_within(name, GOLDENS_FOLDER):
            return False
        return self._excepted_folders.isdisjoint(folders_of(name))

    def _holder_of(self, source: str) -> Plugin | None:
        for folder in (*folders_of(source), ""):
            if folder in self._by_folder:
                return self._by_folder[folder]
        return None

    def _declare(self, spec: PluginSpec, key: ConfigKey) -> None:
        """A later declaration of a folder replaces an earlier one, such as a glob's."""
        if not self._config.has_hosts:
            raise key.fail("config", "a plugin needs a host to build for", ADD_HOSTS)
        rule = Declared(OutputRule(from_=spec.from_, except_=spec.except_, to="{path}"), key)
        if spec.from_ is None:
            if spec.name is None:
                raise key.fail("config", "a plugin needs `from` or `name`")
            folder = f"{_NEW_PLUGINS_FOLDER}/{spec.name}"
            self._by_folder[folder] = Plugin(spec.name, folder, spec, rule)
            return
        for folder, names in self._folders_of(rule).items():
            self._mended.pop(folder, None)
            plugin = self._plugin_in(folder, names, spec, rule)
            self._by_folder[folder] = plugin
            self._contents[plugin] = names
            self._excepted_folders.discard(folder)

    def _folders_of(self, rule: Rule) -> dict[str, list[str]]:
        """The folders that a declaration names, each with its files."""
        matching = self._matching
        ((pattern, key),) = matching.patterns(rule)
        contents = {}
        for folder in matching.folders(pattern, rule, key):
            found = matching.finder.contents(folder)
            # Git leaves behind the folder of a deleted plugin, if there is litter in it.
            if found.names or not globs.is_glob(pattern):
                contents[folder] = matching.usable(found, rule, key)
        every_name = [name for names in contents.values() for name in names]
        kept = without_exceptions(rule, every_name, contents, self._config.tree)
        result = {}
        for folder, names in contents.items():
            if is_excepted(folder, rule):
                self._excepted_folders.add(folder)
            else:
                result[folder] = [name for name in names if name in kept]
        return result

    def _plugin_in(self, folder: str, names: list[str], spec: PluginSpec, rule: Rule) -> Plugin:
        name = spec.name or _name_of_folder(folder) or slug(self._config.spec.name)
        paths = [posixpath.join(folder, path) for path in _host_files(self._config)]
        path = next((path for path in paths if path in names), None)
        listings = self._listings.get(folder, [])
        if path is None:
            return Plugin(name, folder, spec, rule, listings=listings)
        manifest = self._read_object(path, rule.key)
        changes = dict(spec.manifest)
        agents = agent_files(manifest, folder, names)
        if agents is not None and "agents" not in changes:
            changes["agents"] = agents or None
            message = (
                f"{path} names a folder in `agents`, so the copy that is built lists its files"
            )
            hint = "list the files there, or take the key out; the plugin does not load as it is"
            self._mended[folder] = rule.key.warning("plugin-manifest", message, hint)
        if spec.name not in (None, manifest.get("name")):
            changes["name"] = spec.name
        if changes:  # The manifest is then made from that file, and not copied.
            self._matching.seen.add(path)
            manifest = manifest | changes
        own_name = manifest.get("name")
        if not isinstance(own_name, str) or not own_name:
            raise rule.key.fail("config", f"{path} has no `name`", "add one")
        return Plugin(own_name, folder, spec, rule, manifest, listings)

    def _read_object(self, path: str, key: ConfigKey) -> dict[str, Any]:
        data = read_json(read_named_file(self._config.tree, path, key))
        if not isinstance(data, dict):
            raise key.fail("config", f"{path} must hold a JSON object")
        return data

    def _check_names(self) -> None:
        first_uses: dict[str, Plugin] = {}
        for plugin in self.all:
            first = first_uses.setdefault(plugin.name.casefold(), plugin)
            if first is not plugin:
                message = f"the plugins {first.folder} and {plugin.folder} are both `{plugin.name}`"
                self._matching.problems.append(
                    plugin.rule.key.error("config", message, "rename one")
                )

    def _check_hooks_and_servers(self) -> None:
        spec, top = self._config.spec, self._config.key
        uses = [(hook.plugin, top / "hooks" / index) for index, hook in enumerate(spec.hooks)]
        uses += [(server.plugin, top / "mcp" / name) for name, server in spec.mcp.items()]
        for patterns, key in uses:
            with collecting(self._matching.problems):
                named_plugins(patterns, self.all, key / "plugin")

    def _check_marketplace(self, path: str, key: ConfigKey) -> None:
        """A host finds that a listed folder is missing only when someone installs the plugin."""
        for folder, listings in self._listings.items():
            if folder not in self._by_folder:
                message = f"{path} lists `{listings[0]['source']}`, which is not built"
                hint = "add that folder to `plugins`, or take it out of the list"
                self._matching.problems.append(key.warning("plugin-missing", message, hint))


def _name_of_folder(folder: str) -> str:
    """Hosts refuse a plugin whose name has a space, or is not ASCII."""
    name = posixpath.basename(folder)
    if re.fullmatch(r"[\w.-]*", name, re.ASCII):
        return name
    letters = unicodedata.normalize("NFKD", name)
    return slug("".join(letter for letter in letters if not unicodedata.combining(letter)))


def named_plugins(patterns: str | list[str], plugins: list[Plugin], key: ConfigKey) -> list[Plugin]:
    """The plugins that the key `plugin` of an output, a hook or a server names."""
    names = [plugin.name for plugin in plugins]
    chosen: set[str] = set()
    for index, pattern in enumerate(listed(patterns)):
        matches = globs.select(pattern, names)
        if not matches:
            hint = choices(pattern, names, "plugins")
            raise (key / index).fail("config", f"there is no plugin `{pattern}`", hint)
        chosen.update(matches)
    return [plugin for plugin in plugins if plugin.name in chosen]


def plugins_with(patterns: str | list[str], sources: Sources, key: ConfigKey) -> list[Plugin]:
    """The plugins that get the hook or the server at `key`."""
    if patterns:
        return named_plugins(patterns, sources.plugins, key / "plugin")
    if len(sources.plugins) > 1:
        raise key.fail("config", "this is in no plugin", "add `plugin: NAME`")
    return sources.plugins


def _host_files(config: LoadedConfig) -> dict[str, str | None]:
    """Where hosts keep a plugin's manifest, each with where they keep a marketplace."""
    if config.catalog is None or config.declared_out == config.tree.root:
        return {}  # Such files in `out` are the last build's.
    specs = [host.spec for host in config.catalog.hosts.values()]
    return {spec.plugin_manifest: spec.marketplace for spec in specs if spec.plugin_manifest}
