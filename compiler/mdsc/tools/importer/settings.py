"""Find the hooks and MCP servers in a repository's settings, and see which a build would adopt."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from mdsc.config.hosts import Host
from mdsc.diagnostics import Location, MdsError
from mdsc.documents import SettingsFile
from mdsc.result import Build
from mdsc.tools.importer.entries import NotTaken, read_hook, read_server
from mdsc.tools.importer.found import Audience, Declaration, Omission, Survey
from mdsc.tools.importer.places import instruction_files, repository_hosts, repository_places
from mdsc.tools.importer.repository import ignored_by_git
from mdsc.tools.importer.search import IGNORED, Search
from mdsc.tree import Tree
from mdsc.variant_key import HOST_MATRIX
from mdsc.write import hook_entries
from mdsc.write.records import Setting
from mdsc.write.settings_merge import SharedSettings

_SERVER_SECTIONS = ("mcpServers", "mcp_servers", "mcp")


def with_settings(tree: Tree, survey: Survey) -> Survey:
    """Raises MdsError if a file of settings is malformed."""
    search = Search(tree)
    declarations: dict[object, Declaration] = {}
    hosts = list(survey.hosts)
    read = set()
    for host in repository_hosts():
        for form, find in [(host.spec.mcp, _servers), (host.spec.hooks, _hooks)]:
            if form is None or not form.shared or (form.path, find) in read:
                continue
            read.add((form.path, find))
            for found in find(search, host, _data_of(search, form.path)):
                first = declarations.setdefault(found.name or found.label, found)
                if found.name and first.keys | {"hosts": {}} == found.keys | {"hosts": {}}:
                    first.keys["hosts"] |= found.keys["hosts"]
                hosts.append(host.id)
    for path in [*_unread_paths(tree), *_unread_keys(search)]:
        search.omit(path, "no build writes it, so it stays where it is")
    return replace(
        survey,
        declarations=list(declarations.values()),
        hosts=list(dict.fromkeys(hosts)),
        omissions=survey.omissions + search.omissions,
    )


def _unread_paths(tree: Tree) -> list[str]:
    """What else hosts keep in their folders, such as `.claude/output-styles`."""
    known = {*instruction_files(), *(place.folder for place in repository_places())}
    unread: list[str] = []
    for host in repository_hosts():
        known.update(form.path for form in (host.spec.mcp, host.spec.hooks) if form)
        known.update(host.spec.sources.personal)
        unread += filter(tree.exists, host.spec.sources.unread)
    # `.github` is full of things that are for no host.
    folders = {place.folder.partition("/")[0] for place in repository_places()} - {".github"}
    for folder in sorted(folders):
        unread += sorted({f"{folder}/{name}" for name in tree.listing(folder)} - known)
    return unread


def _unread_keys(search: Search) -> Iterator[str]:
    """Prompts that stand in a host's settings, and not in files of their own."""
    for host in repository_hosts():
        for path, keys in host.spec.sources.unread_keys.items():
            data = _data_of(search, path)
            yield from (f"{path} ({key})" for key in keys if data.get(key))


def _data_of(search: Search, path: str) -> dict[str, Any]:
    tree = search.tree
    if not tree.exists(path):
        return {}
    try:
        real = tree.resolve(path)
        content = tree.read(real)
    except OSError as error:
        search.omit(path, f"it cannot be read: {error.strerror}", is_fault=True)
        return {}
    if ignored_by_git(tree, [real]):
        search.omit(path, IGNORED)
        return {}
    try:
        return SettingsFile(path, content).data
    except MdsError as error:
        # The line at fault is not shown, as it may hold a secret.
        place = error.diagnostics[0].location or Location(path)
        raise MdsError(replace(error.diagnostics[0], location=replace(place, text=""))) from None


def _servers(search: Search, host: Host, data: dict[str, Any]) -> Iterator[Declaration]:
    form = host.spec.mcp
    assert form
    section = next((data[key] for key in _SERVER_SECTIONS if key in data), None)
    if not isinstance(section, dict):
        return
    sharers = [
        other.id
        for other in repository_hosts()
        if other.spec.mcp and other.spec.mcp.path == form.path
    ]
    limits = _limits_on_servers(search, host)
    for name, entry in section.items():
        label = f"{form.path} ({name})"
        mention = re.compile(rf"(?<![a-zA-Z\d-]){re.escape(name)}(?![a-zA-Z\d-])")
        if key := next((key for key, text in limits.items() if mention.search(text)), None):
            search.omit(label, f"other hosts would not heed what `{key}` says of it")
            continue
        try:
            keys, own_keys = read_server(name, entry, form)
        except NotTaken as reason:
            search.omit(label, str(reason))
            continue
        keys["hosts"] = dict.fromkeys(sharers, own_keys) if own_keys else {}
        yield Declaration(label, form.path, host.id, keys, name)


def _limits_on_servers(search: Search, host: Host) -> dict[str, str]:
    """By key, the settings that turn servers off or deny their tools, as text."""
    limits = {}
    for path, keys in host.spec.sources.limits_servers.items():
        data = _data_of(search, path)
        for key in keys:
            value: Any = data
            for step in key.split("."):
                value = value.get(step) if isinstance(value, dict) else None
            limits[key] = str(value or "")
    return limits


def _hooks(search: Search, host: Host, data: dict[str, Any]) -> Iterator[Declaration]:
    """A hook's script reads its own host's JSON, so no other host is given it unasked."""
    form, events = host.spec.hooks, data.get("hooks")
    assert form
    if not isinstance(events, dict):
        return
    for event, groups in events.items():
        if not isinstance(groups, list):
            continue
        handlers = [
            (group, handler)
            for group in groups
            for handler in hook_entries.grouped_hooks(group) or [group]
        ]
        for number, (group, handler) in enumerate(handlers, start=1):
            label = f"{form.path} ({event} {number})"
            try:
                keys = read_hook(event, group, handler, host.id, form)
            except NotTaken as reason:
                search.omit(label, str(reason))
                continue
            yield Declaration(label, form.path, host.id, keys, None, Audience(frozenset([host.id])))


def describe_settings(survey: Survey) -> dict[str, Any]:
    """The keys `mcp` and `hooks` of the project file."""
    servers, hooks = {}, []
    for declaration in survey.declarations:
        keys = declaration.keys | {"when": declaration.audience.condition}
        keys = {key: value for key, value in keys.items() if value}
        if declaration.name:
            servers[declaration.name] = keys
        else:
            hooks.append(keys)
    return {"mcp": servers, "hooks": hooks}


def around_settings(survey: Survey, build: Build, blocked: set[str]) -> Survey:
    """Keep each server or hook from the hosts whose settings would have to change for it."""
    declarations, omissions = [], list(survey.omissions)
    changes = [(path, change) for path in sorted(blocked) for change in _changes(build, path)]
    for declaration in survey.declarations:
        hosts = {
            dict(change.variant.choices)[HOST_MATRIX]: path
            for path, change in changes
            if _comes_from(change, declaration)
        }
        hosts = {host: path for host, path in hosts.items() if declaration.audience.includes(host)}
        audience = declaration.audience.less(*hosts)
        if audience.only == frozenset():
            omissions.append(Omission(declaration.label, "a build would write it otherwise"))
        else:
            obstacles = declaration.obstacles | hosts
            declarations.append(replace(declaration, audience=audience, obstacles=obstacles))
    return replace(survey, declarations=declarations, omissions=omissions)


def _changes(build: Build, path: str) -> list[Setting]:
    """Those of a build's entries that a file does not have yet."""
    planned = build.planned_files.get(path)
    settings = list(planned.settings or ()) if planned else []
    try:
        content = build.request.tree.consult(build.request.tree.resolve(path))
        changes = [setting for setting in settings if _would_change(path, content, setting)]
    except (OSError, MdsError):
        return settings
    # What only describes the file, such as its `version`, comes with any entry.
    return settings if any(len(change.keys) == 1 for change in changes) else changes


def _would_change(path: str, content: bytes, setting: Setting) -> bool:
    file = SharedSettings(path, content, [], [])
    file.update([setting])
    return file.content(b"") != content


def _comes_from(setting: Setting, declaration: Declaration) -> bool:
    if setting.is_item:
        return declaration.keys.get("run") in hook_entries.commands(setting.value)
    return setting.keys[1:] == (declaration.name,)
