"""Read the built-in hosts and the project's own, and make the matrix `host` of them."""

import os
import re
import shlex
from collections.abc import Iterator
from functools import cache
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from mdsc import os_path
from mdsc.config.host_schema import MEANING_GROUPS, HostSpec, KindFormat
from mdsc.config.keys import ConfigKey, read_named_file
from mdsc.config.kinds import HOST_DATA, KINDS, read_host_data
from mdsc.config.loaded import LoadedConfig
from mdsc.config.matrix import Matrix
from mdsc.config.schema import MatrixFile, ProviderEntry, listed
from mdsc.diagnostics import Diagnostic, MdsError, choices
from mdsc.documents import Document
from mdsc.variant_key import HOST_MATRIX

_FILES = sorted(os.listdir(os_path.join(HOST_DATA, "builtin")))
BUILT_IN = tuple(file.removesuffix(".yaml") for file in _FILES if file.endswith(".yaml"))
_INHERITED = "..."
DEFAULT_DIALECT = "claude"  # whose keys and placeholders a source has, unless `written_for` says


class Host(Struct, frozen=True, eq=False):
    """One host's data, for a project's folder or for a user's home."""

    id: str
    spec: HostSpec
    key: ConfigKey  # the top of its own file
    for_user: bool
    moves: dict[str, str] = {}  # how paths start in the home folder, and where a variable puts them

    def in_text(self, path: str) -> str:
        """How a prompt names a real path."""
        path = _from_home(path)
        if os.path.isabs(path):
            return path
        return ("~/" if self.for_user else self.spec.root) + path

    def in_command(self, path: str, root: str) -> str:
        """How a shell command names a real path. `root` goes before one in a project."""
        if not self.for_user:
            return root + path
        path = _from_home(path)
        return shlex.quote(path) if os.path.isabs(path) else f'"$HOME"/{shlex.quote(path)}'

    @property
    def dialect(self) -> str:
        """Hosts with one dialect read each other's prompts as they are."""
        return self.spec.dialect or self.id

    @property
    def skills_folder(self) -> str | None:
        return self.path(self.spec.skills) if self.spec.skills else None

    def path(self, path: str) -> str:
        """A path of the host's file, as it is in this scope. It is absolute if it was moved."""
        if not self.for_user:
            return path
        return _restarted(_restarted(path, self.spec.user or {}), self.moves)


def _restarted(path: str, starts: dict[str, str]) -> str:
    for start, new_start in starts.items():
        if path.startswith(start):
            return new_start + path.removeprefix(start)
    return path


def _from_home(path: str) -> str:
    """A text should not hold the home folder's name, as people share their settings."""
    return path.removeprefix(os_path.as_prefix(os.path.expanduser("~")))


def _moves(spec: HostSpec) -> dict[str, str]:
    """Where the environment puts a host's files, if that is not where they usually are."""
    for variable, starts in spec.moved_by.items():
        if value := os.environ.get(variable):
            folder = os_path.abspath(os.path.expanduser(value))
            moves = {start: os_path.join(folder, below) for start, below in starts.items()}
            return {
                start: moved
                for start, moved in moves.items()
                if os_path.realpath(moved) != os_path.realpath(os.path.expanduser(f"~/{start}"))
            }
    return {}


class Catalog(Struct, frozen=True, eq=False):
    """Every host that a project could build for."""

    hosts: dict[str, Host]
    matrix: Matrix
    all: list[str]  # without the optional hosts that the project does not name


def load_catalog(config: LoadedConfig, *, for_user: bool) -> Catalog:
    """Raises MdsError if the file of one of the project's own hosts is wrong."""
    own = {
        id: Document(read_named_file(config.tree, file, config.key / "custom_hosts" / id))
        for id, file in config.spec.custom_hosts.items()
    }
    hosts = {id: load_host(id, own, for_user) for id in dict.fromkeys([*BUILT_IN, *own])}
    if for_user and config.request.is_for_home:
        hosts = {id: replace(host, moves=_moves(host.spec)) for id, host in hosts.items()}
    problems = [problem for id in own for problem in _check_formats(hosts[id])]
    problems += _check_written_for(config, hosts)
    if problems:
        raise MdsError(*problems)
    named = {*config.default_hosts, *own}
    wanted = [id for id, host in hosts.items() if id in named or not host.spec.optional]
    return Catalog(hosts, _matrix_of(hosts, config.spec.prefix, config.key / "hosts"), wanted)


def load_host(id: str, own: dict[str, Document], for_user: bool) -> Host:
    """`own` holds the project's files, which may add hosts or change built-in ones."""
    document = own.get(id) or _built_in(f"builtin/{id}.yaml")
    data = _inherited_data(id, own)
    try:
        spec = msgspec.convert(data, HostSpec)
    except msgspec.ValidationError:
        # What is inherited is sound, so every fault has a place in the host's own file.
        spec = document.with_data(data).convert(HostSpec)
    return Host(id, spec, ConfigKey(document), for_user)


def choose_hosts(catalog: Catalog, config: LoadedConfig) -> list[Host]:
    """The hosts that were asked for, or else the project's. The project's first comes first."""
    for index, id in enumerate(config.default_hosts):
        if id not in catalog.hosts:
            hint = choices(id, catalog.hosts, "hosts")
            raise (config.key / "hosts" / index).fail("config", f"there is no host `{id}`", hint)
    ids: list[str] = []
    for id in config.request.hosts or config.default_hosts:
        if id == "all":
            ids += catalog.all
        elif id in catalog.hosts:
            ids.append(id)
        else:
            hint = choices(id, catalog.hosts, "hosts")
            raise MdsError(Diagnostic("usage", f"there is no host `{id}`", hint=hint))
    hosts = [catalog.hosts[id] for id in dict.fromkeys(ids)]
    for host in hosts:
        if host.for_user and host.spec.user is None:
            others = [id for id, other in catalog.hosts.items() if other.spec.user is not None]
            message = f"`{host.id}` has no place in a home folder"
            raise MdsError(
                Diagnostic("usage", message, hint=f"these have one: {', '.join(others)}")
            )
    return sorted(hosts, key=lambda host: [host.id] != config.default_hosts[:1])


def _inherited_data(id: str, own: dict[str, Document]) -> dict[str, Any]:
    """A host's keys, over those of the host that it extends."""
    document = own.get(id) or _built_in(f"builtin/{id}.yaml")
    if not isinstance(document.data, dict):
        document.convert(HostSpec)
    if not document.data:
        hint = "start from another host with `extends: claude`, or see `mdsc schema host`"
        raise ConfigKey(document).fail("config", f"the file of the host `{id}` is empty", hint)
    parent = document.data.get("extends")
    if not parent and id in own and id in BUILT_IN:
        parent = None if _built_in(f"builtin/{id}.yaml").data.get("optional") else id
    if not parent:
        return dict(_over(_built_in("base.yaml").data, document.data))
    # Each file is used once on the way up, so that no host can extend itself.
    remaining = {other: file for other, file in own.items() if other != id}
    known = [*BUILT_IN, *remaining]
    if parent not in known:
        message, hint = f"`{id}` cannot extend `{parent}`", choices(str(parent), known, "hosts")
        raise (ConfigKey(document) / "extends").fail("config", message, hint)
    return dict(_over(_inherited_data(parent, remaining), document.data))


def _over(inherited: Any, own: Any) -> Any:
    """Mappings merge key by key. In a list, `...` stands for the inherited items."""
    if isinstance(own, dict):
        base = inherited if isinstance(inherited, dict) else {}
        return base | {key: _over(base.get(key), value) for key, value in own.items()}
    if isinstance(own, list) and _INHERITED in own:
        place = own.index(_INHERITED)
        return [*own[:place], *listed(inherited), *own[place + 1 :]]
    return own


@cache
def _built_in(name: str) -> Document:
    return Document(read_host_data(name))


def _check_written_for(config: LoadedConfig, hosts: dict[str, Host]) -> Iterator[Diagnostic]:
    uses = [(config.spec.written_for, config.key)]
    for rule in config.rules:
        if rule.spec.written_for != config.spec.written_for:
            uses.append((rule.spec.written_for, rule.key))
    for id, key in uses:
        if id and id not in hosts:
            hint = choices(id, hosts, "hosts")
            yield (key / "written_for").error("config", f"there is no host `{id}`", hint)


def _check_formats(host: Host) -> Iterator[Diagnostic]:
    """What the types of a host's file cannot say: paths hold a name, and patterns compile."""
    spec = host.spec
    yield from _check_text_rules(spec, host.key)
    for pattern in spec.sources.tools:
        yield from _check_pattern(host.key / "sources" / "tools" / pattern, pattern)
    for name, older_format in spec.sources.kinds.items():
        yield from _check_text_rules(older_format, host.key / "sources" / "kinds" / name)
    for name, kind in KINDS.items():
        kind_format, key = spec.own_format(name), host.key / name
        if kind_format is None:
            continue
        may_lack_name = kind.path_in_skills or (kind.is_standing and kind_format.path)
        if not may_lack_name and "{name}" not in (kind_format.path or ""):
            yield (key / "path").error("config", f"`{name}` needs a `path` that holds `{{name}}`")
        yield from _check_text_rules(kind_format, key)
        for id, insert in kind_format.inserts.items():
            if insert:
                yield from _check_pattern(key / "inserts" / id / "holds", insert.holds)
        if kind_format.names:
            yield from _check_pattern(key / "names" / "match", kind_format.names.match)


def _check_text_rules(owner: HostSpec | KindFormat, top: ConfigKey) -> Iterator[Diagnostic]:
    for id, reserved in owner.hazards.items():
        if reserved:
            key, hints = top / "hazards" / id, reserved.hint + (reserved.hint_in_code or "")
            yield from _check_pattern(key / "match", reserved.match, hints)
            for pattern, replacement in reserved.disarm.items():
                yield from _check_pattern(key / "disarm" / pattern, pattern, replacement)
            for pattern, replacement in reserved.disarm_in_shell.items():
                yield from _check_pattern(key / "disarm_in_shell" / pattern, pattern, replacement)
    for id, meaning in owner.meanings.items():
        if meaning:
            template = meaning.text
            if meaning.means in MEANING_GROUPS:
                template = rf"\g<{MEANING_GROUPS[meaning.means]}>"
            yield from _check_pattern(top / "meanings" / id / "match", meaning.match, template)


def _check_pattern(key: ConfigKey, pattern: str, template: str = "") -> Iterator[Diagnostic]:
    """The template may refer to the pattern's groups."""
    try:
        re.compile(pattern).sub(template, "")
    except (re.error, IndexError, OverflowError, RecursionError) as error:
        yield key.error("config", f"this pattern is invalid: {error}")


def _matrix_of(hosts: dict[str, Host], prefix: str | None, key: ConfigKey) -> Matrix:
    facts = {id: _facts(host, prefix) for id, host in hosts.items()}
    blank = dict.fromkeys(["skills", *(name for own in facts.values() for name in own)])
    providers = {id: ProviderEntry(facts=blank | facts[id]) for id in hosts}
    rows: dict[str, Any] = {}
    for id, host in hosts.items():
        for name, is_supported, reason in _capabilities(host.spec):
            unsupported = {"unsupported": host.spec.reasons.get(name, reason)}
            rows.setdefault(name, {})[id] = "supported" if is_supported else unsupported
    matrix = Matrix(HOST_MATRIX, MatrixFile(providers=providers, capabilities=rows), key)
    for id, provider in matrix.providers.items():
        provider.lacking = frozenset(blank.keys() - facts[id].keys())
    return matrix


def _facts(host: Host, prefix: str | None) -> dict[str, Any]:
    spec = host.spec
    tools = sorted({*spec.aliases.values(), *spec.tools})
    facts: dict[str, Any] = {
        "title": host.id,
        "tool": {tool: spec.tools.get(tool) or tool.replace("_", " ") for tool in tools},
    }
    if spec.skills:
        facts["skills"] = host.in_text(host.path(spec.skills))
    facts["prefix"] = "" if spec.plugin_manifest else prefix or ""
    return facts | spec.facts


def _capabilities(spec: HostSpec) -> Iterator[tuple[str, object, str]]:
    """Each capability, whether the host's file gives it, and what follows if it does not."""
    for name, kind in KINDS.items():
        reason = f"it has no {name}s"
        if kind.becomes:
            reason = f"a {name} becomes a {kind.becomes}"
        yield f"{name}s", spec.own_format(name), reason
    arguments = (spec.format_for("command") or KindFormat()).arguments
    in_words = "it has no placeholder, so the text names {} in words"
    yield "arguments", arguments.all, in_words.format("the arguments")
    yield "numbered_arguments", arguments.numbered, in_words.format("each argument")
    agent = spec.own_format("agent")
    yield "tool_lists", agent and agent.tools, "agents get every tool"
    yield "models", any(spec.models.values()), "agents use the session's model"
    yield "hooks", spec.hooks, "it has no hooks"
    yield "mcp_hooks", spec.hooks and "mcp" in spec.hooks.matchers, "no hook sees MCP"
    yield "mcp", spec.mcp, "it takes no MCP servers"
