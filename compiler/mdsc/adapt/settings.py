"""The files that declare a project's hooks and MCP servers to a host, and a plugin's manifest."""

import posixpath
from collections.abc import Sequence
from os.path import commonprefix
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from mdsc.adapt.host_output import HostOutput
from mdsc.adapt.layouts.writers import to_json
from mdsc.adapt.manifests import is_provided, manifest_of, marketplace_of
from mdsc.adapt.placement import Placement
from mdsc.config.host_schema import Settings
from mdsc.config.keys import ConfigKey, Declared
from mdsc.config.schema import OutputRule
from mdsc.diagnostics import Diagnostic, Source, collecting
from mdsc.documents import SettingsFile, read_json
from mdsc.language.front_matter import merge
from mdsc.plan.sources import Entry, Plugin
from mdsc.render.outputs import Output


class HostSettings(Struct, frozen=True):
    """The files that come from the project file, and not from a source."""

    outputs: dict[str, Output]  # by real path
    shared: set[str]  # the paths of those that people keep their own settings in
    diagnostics: list[Diagnostic]


class _Request(Struct, frozen=True):
    """A file to make, the values for its layout, and the key that it comes from."""

    file: Settings
    values: dict[str, Any]
    key: ConfigKey

    def within(self, folder: str) -> "_Request":
        file = replace(self.file, path=posixpath.join(folder, self.file.path))
        return _Request(file, self.values, self.key)


def make_settings(placement: Placement) -> HostSettings:
    config, spec = placement.plan.config, placement.host.spec
    problems: list[Diagnostic] = []
    requests = []
    plugins: Sequence[Plugin | None] = [None]
    if spec.plugin_manifest and placement.plan.sources.plugins:
        plugins = placement.plan.sources.plugins
    for plugin in plugins:
        with collecting(problems):
            requests += _requests(placement, plugin, problems)
    if spec.marketplace and spec.marketplace not in placement.real_paths:
        with collecting(problems):
            marketplace = marketplace_of(placement)
            if marketplace:
                file = Settings(path=spec.marketplace, layout="marketplace.json.j2", shared=False)
                key = config.key / ("marketplace" if config.spec.marketplace else "plugins")
                requests.append(_Request(file, {"marketplace": marketplace}, key))

    made: dict[str, HostOutput] = {}
    shared = set()
    for request in requests:
        path = placement.host.path(request.file.path).replace("{project}", placement.project)
        with collecting(problems):
            made[path] = _make_file(request, path, made.get(path), placement)
            if request.file.shared:
                shared.add(path)
    return HostSettings(dict(made), shared, problems)


def _requests(
    placement: Placement, plugin: Plugin | None, problems: list[Diagnostic]
) -> list[_Request]:
    """The files of one plugin, or else of the whole project."""
    config, spec = placement.plan.config, placement.host.spec
    requests = []
    if config.spec.hooks:
        from mdsc.adapt.hooks import hooks_by_event

        events = hooks_by_event(placement, plugin, problems)
        if events and spec.hooks:
            requests.append(_Request(spec.hooks, {"events": events}, config.key / "hooks"))
    if config.spec.mcp:
        from mdsc.adapt.servers import servers_by_name

        servers = servers_by_name(placement, plugin, problems)
        if servers and spec.mcp:
            requests.append(_Request(spec.mcp, {"servers": servers}, config.key / "mcp"))
    for path, layout in spec.files.items():
        if not is_provided(path, plugin, placement):
            file = Settings(path=path, layout=layout, shared=False)
            key = plugin.rule.key if plugin else config.key / "plugin"
            requests.append(_Request(file, {"plugin": manifest_of(plugin, placement)}, key))
    return [request.within(plugin.folder) for request in requests] if plugin else requests


def _make_file(
    request: _Request, path: str, earlier: HostOutput | None, placement: Placement
) -> HostOutput:
    """A layout of settings makes JSON, which is written in the format of the file's suffix.

    `earlier` is what is already at this path, where a host keeps hooks and servers together.
    """
    layout = request.file.layout
    text = placement.lay_out(layout, request.values, lambda: request.key.location)
    if request.file.shared or path.endswith(".json"):
        data = read_json(Source(f"<what {layout} made>", text))
        if not isinstance(data, dict):
            raise placement.host.key.fail("host-layout", f"{layout} must make a JSON object")
        if earlier:
            data = merge(SettingsFile(path, earlier.data).data, data)
        text = SettingsFile(path, b"").saying(data).decode() or to_json(data)
    entry = Entry(Declared(OutputRule(), request.key), request.key.file)
    variants = tuple(placement.plan.variants.expand([], None, request.key))
    file = replace(HostOutput(path, entry, variants).with_text(text), layouts=(layout,))
    if earlier is None:
        return file
    first_part = len(commonprefix([earlier.text, text])), earlier.entry.rule.key
    return replace(file, layouts=(*earlier.layouts, layout), first_part=first_part)
