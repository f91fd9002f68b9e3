"""The shape of a host's file. The built-in hosts are such files too."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from msgspec import defstruct, field

from mdsc.config.kinds import KINDS
from mdsc.config.launch_schema import Launch
from mdsc.config.schema import Event, Limit, Name, StrictStruct, Text

KeyType = Literal["text", "integer", "number", "boolean"]
ManifestType = Literal["text", "list", "person", "boolean"]
InsertName = Literal["shell", "file"]
# What a key does to a prompt's tools. `rules` is a table of `allow`, `ask` and `deny`.
Restriction = Literal["allows", "denies", "rules", "read-only"]


class Names(StrictStruct):
    """The names that a host accepts for a prompt."""

    match: Text
    hint: str | None = None


class Size(StrictStruct):
    """An inclusive limit, in any of three units."""

    chars: Limit | None = None
    bytes: Limit | None = None
    lines: Limit | None = None


class ReservedText(StrictStruct):
    """Text that the host would act on. It is replaced by `escape`, or else reported."""

    match: Text
    escape: str | None = None
    effect: str = "gives a meaning of its own to"
    hint: str = "reword it"
    hint_in_code: str | None = None  # for a place in a fence, if `hint` would not do there
    severity: Literal["error", "warning"] = "error"
    in_code: bool = True  # The host acts on it in a fence too.
    # A translation rewrites such text by the first of these patterns that matches at its start.
    disarm: dict[Text, str] = {}
    disarm_in_shell: dict[Text, str] = {}  # these come first in a fence of shell code
    disarms_templates: bool = False  # So is a template's, which is otherwise only reported.
    disarms_code: bool = True  # also in a fence or between backquotes
    only_garbles: bool = False  # It runs nothing, so it is no reason to leave a prompt out.


class Meaning(StrictStruct):
    """Text that means something in a source that was written for this host.

    `argument` needs the group `number`; `input`, `name`; `shell`, `command`; `file` and `output`,
    `path`. The last two meanings are replaced by `text`, and `words` also gets a warning.
    """

    match: Text
    means: Literal[
        "arguments", "argument", "input", "shell", "file", "skill-folder", "output", "text", "words"
    ]
    text: str = ""
    in_code: bool = True  # also in a fence or between backquotes
    allowed_by: Text | None = None  # the name in `allow` with which a template means it too


MEANING_GROUPS = {
    "argument": "number",
    "input": "name",
    "shell": "command",
    "file": "path",
    "output": "path",
}


class Insert(StrictStruct):
    """How to ask the host for a command's output, or a file's text."""

    text: Text  # holds `CONTENT`
    holds: Text  # a pattern for the content that it can take
    needs_space: bool = False  # before it


class Arguments(StrictStruct):
    """The host's placeholders. Without one, the text names the argument in words."""

    all: Text | None = None
    numbered: Text | None = None  # holds `{number}`
    first: int = 1
    # If the highest number takes all the remaining arguments, one that is too high to have any.
    stopper: Text | None = None
    literal: Text = "$"  # a dollar sign that starts no placeholder


class KindFormat(StrictStruct):
    """How a host takes one kind of prompt, such as an agent."""

    path: Text | None = None  # holds `{name}`; a skill's follows from `skills`
    folders: bool = False  # A name may have folders. Otherwise they are joined with hyphens.
    shares_names_with: Text | None = None  # another kind, if a name can mean only one of the two
    layout: Text = "markdown.j2"
    # What the host says of each such prompt in every request. It holds `{path}` and `{KEY}`.
    listing: Text | None = None
    body: Text = "prompt"  # its key, in a format that has no body
    beside: dict[Text, Text] = {}  # more files in the same folder, each with its layout
    keys: list[Text] = field(default_factory=lambda: ["name", "description"])  # as authors write
    ignored: list[Text] = []
    rename: dict[Text, Text] = {}
    required: list[Text] = []
    fixed: dict[Text, Any] = {}
    named: bool = True  # `name` defaults to the source's
    lower_names: bool = False
    names: Names | None = None
    tools: Literal["text", "list", "permissions"] | None = None
    unnamed_tools: list[Text] = []  # `permissions` denies these, which authors cannot list
    deny_mcp: dict[Text, Any] = {}  # the `permissions` that deny every MCP tool
    read_only: dict[Text, Any] = {}  # for a host with no `tools`
    enforces_read_only: bool = True
    limits: dict[Text, Size | None] = {}  # on `body`, `file`, a key, or `key + key`
    arguments: Arguments = field(default_factory=Arguments)
    hazards: dict[Text, ReservedText | None] = {}
    inserts: dict[InsertName, Insert | None] = {}
    is_closed: bool = False  # A key that the host does not know does harm.
    # These four are for reading a source that was written for this host.
    meanings: dict[Text, Meaning | None] = {}
    restrictions: dict[Text, Restriction] = {}  # besides an agent's `tools` and `disallowedTools`
    refusing_hooks: list[Text] = []  # the events at which a hook in its `hooks` can refuse a tool
    also_read_only: dict[Text, Any] = {}  # keys that say what `read_only` says


class RuleFormat(KindFormat):
    """How a host takes rules. If `path` has no `{name}`, they are all joined in that file."""

    folders: bool = True
    named: bool = False
    keys: list[Text] = []
    ignored: list[Text] = field(default_factory=lambda: ["name", "description"])
    reads: list[Text] = []  # more files that it always loads
    # For each settings file, the keys that lead to the names of more files that it always loads.
    reads_named_in: dict[Text, list[Text]] = {}
    partly_reads: dict[Text, Text] = {}  # what only some of its programs load, with a remedy
    otherwise_reads: dict[Text, Text] = {}  # what it loads if it has none of `reads`, likewise
    stub: Text | None = None  # the one of `reads` to write, if only that keeps it from those
    imports: Text | None = None  # the one of its `meanings` that loads another file
    in_home: bool = True  # It has a place for rules in the home folder.
    globs: Text = "paths"  # the key that says which files a rule is for
    joins_globs: bool = False  # They are one string, with commas.
    # The keys that mark a rule as applying always, by its globs, or only on request.
    always: dict[Text, Any] = {}
    scoped: dict[Text, Any] = {}
    on_request: dict[Text, Any] | None = None  # None if it has no such rules

    @property
    def is_joined(self) -> bool:
        return "{name}" not in (self.path or "")

    @property
    def file_names(self) -> list[str]:
        """All the files that it always loads."""
        if self.path and self.is_joined:
            return [self.path, *self.reads]
        return self.reads


class Sources(StrictStruct):
    """What sources that were written for this host may hold, and no build writes."""

    tools: dict[Text, Text | list[Text]] = {}  # patterns for more names, with their neutral tools
    kinds: dict[Text, KindFormat] = {}  # older forms; with a `path`, the host still reads them
    # These are for `mdsc import`.
    also_in: dict[Text, list[Text]] = {}  # more paths for each kind; for skills, their folder
    unread: list[Text] = []  # files that it only names, as no build writes them
    unread_keys: dict[Text, list[Text]] = {}  # likewise, by file, the keys that hold prompts
    personal: list[Text] = []  # files that belong to one person, and not to the repository
    limits_servers: dict[Text, list[Text]] = {}  # by file, the dotted keys that restrict a server


class OtherFolder(StrictStruct):
    """A folder in which a host also looks for prompts, and which is another host's."""

    takes: Literal["own", "other", "either"]  # which of two copies of one name
    in_home: bool = True  # It looks there in the home folder too.
    remedy: Text = "make their text the same for both hosts, or build for each into its own `out`"


class Settings(StrictStruct):
    """A file of a host's settings, and the layout that makes our part of it."""

    path: Text  # It may hold `{project}`. A shared file is JSON, or TOML if its name says so.
    layout: Text = "mcp.json.j2"
    shared: bool = True  # people keep their own settings in this file too


class Servers(Settings):
    """Where a host looks for MCP servers, and how it reads variables in them."""

    variable: Text | None = "${NAME}"  # None if it is only told which variables to pass on
    takes_defaults: bool = True  # with `NAME:-default` in place of `NAME`
    takes_sse: bool = True
    names: Names | None = None


class Hooks(Settings, kw_only=True):
    """Where a host looks for hooks, and what it calls events and tools."""

    layout: Text = "hooks.json.j2"
    folder: Text  # what `{hooks}` means
    root: str = ""  # what a command puts before a path below `out`
    project_variables: list[Name] = []  # those in which it gives a hook the project's folder
    second: int = 1  # in the host's unit of time
    events: dict[Event, Text]
    other_failures: Text | None = None  # a second event, for `tool-failed` outside the shell
    longest: dict[Event, Limit] = {}  # the seconds after which it ends a hook in any case
    matchers: dict[Text, Text] = {}
    mcp_matcher: Text | None = None  # holds `{server}` and `{tool}`
    same_matchers: list[Event] = []  # events about no tool, whose matchers are Claude Code's
    also_runs: list[Text] = []  # other hosts' files of hooks
    sign: Name | None = None  # a variable that it sets for hooks, and no other host does


class _HostKeys(StrictStruct, dict=True):
    """The keys of a host's file, but for those that are named after kinds."""

    format: Literal[1] = 1
    extends: Text | None = None
    dialect: Text | None = None  # the host whose prompts it reads as they are
    # `--host all` has it only if `hosts:` does, and a project's file of its name starts afresh.
    optional: bool = False
    facts: dict[Name, Any] = {}
    reasons: dict[Name, Text] = {}  # why it lacks a capability
    skills: Text | None = None  # what `{skills}` means
    also_reads: dict[Text, OtherFolder | None] = {}
    conditions: dict[
        Text, Text | None
    ] = {}  # said when a project's path with this start is written
    name_suffixes: list[Text] = []  # such as `.agent`, which is no part of the name `x.agent.md`
    plugin_manifest: Text | None = None  # Its files are a plugin, which is their namespace.
    marketplace: Text | None = None  # the file that lists plugins
    manifest_types: dict[Text, ManifestType] = {}  # for a plugin's manifest and its marketplace
    root: str = ""  # what a prompt puts before a path below `out`
    user: dict[Text, Text] | None = {}  # how paths start in a project, and in the home folder
    # For each variable that moves its folder: how paths start in the home folder, and below the
    # variable's. The first that is set counts.
    moved_by: dict[Name, dict[Text, str]] = {}
    json_extras: list[Literal["comments", "trailing commas"]] = []  # that its settings may have
    ignored: list[Text] = []
    types: dict[Text, KeyType] = {}  # of keys, as authors write them
    portable: list[Text] = []  # the keys that mean the same to every host that takes them
    implied: dict[Text, Any] = {}  # values that say no more than a missing key
    hazards: dict[Text, ReservedText | None] = {}  # in every kind of prompt
    meanings: dict[Text, Meaning | None] = {}  # likewise
    sources: Sources = field(default_factory=Sources)
    tools: dict[Text, Text | None] = {}  # null leaves a tool out of lists
    aliases: dict[Text, Text] = {}
    writing_tools: list[Text] = []
    covers: dict[Text, list[Text]] = {}  # for each tool, those that could do no more than it can
    mcp_tool: Text | None = None
    own_mcp_tool: Text | None = None  # for the servers that the project declares
    models: dict[Text, Text | None] = {}
    native: bool = False  # tools and models that are not listed pass as they are written
    hooks: Hooks | None = None
    mcp: Servers | None = None
    files: dict[Text, Text] = {}  # made for every project, each by its layout
    chains: dict[Text, Limit] = {}  # bytes in the files of one name, from the top folder down
    launch: Launch | None = None  # how `mdsc smoke` runs it

    def own_format(self, kind: str) -> KindFormat | None:
        """How the host takes a kind as such; None if it does not."""
        if KINDS[kind].path_in_skills and not self.skills:
            return None
        kind_format: KindFormat | None = getattr(self, kind)
        return kind_format

    def taken_as(self, kind: str) -> str | None:
        """The kind itself, or the one that it becomes on this host; None if it is left out."""
        return self._taken_as.get(kind)

    @cached_property
    def _taken_as(self) -> dict[str, str]:
        kinds = {}
        for name, kind in KINDS.items():
            if self.own_format(name):
                kinds[name] = name
            elif kind.becomes and self.own_format(kind.becomes):
                kinds[name] = kind.becomes
        return kinds

    def format_for(self, kind: str) -> KindFormat | None:
        taken_as = self._taken_as.get(kind)
        return getattr(self, taken_as) if taken_as else None

    def substitute_keys(self, kind: str) -> dict[str, Any]:
        """The front matter that a prompt gains where it has to become another kind."""
        taken_as = self.taken_as(kind)
        if taken_as in (kind, None):
            return {}
        keys: dict[str, Any] = getattr(self, f"{kind}_as_{taken_as}")
        return keys


def _kind_keys() -> list[tuple[str, Any, Any]]:
    """A key for each kind, such as `command`, and for its substitute: `command_as_skill`."""
    keys: list[tuple[str, Any, Any]] = []
    for name, kind in KINDS.items():
        format_type = RuleFormat if kind.is_standing else KindFormat
        keys.append((name, format_type | None, None))
        if kind.becomes:
            keys.append((f"{name}_as_{kind.becomes}", dict[Text, Any], {}))
    return keys


if TYPE_CHECKING:
    HostSpec = _HostKeys
else:
    _DESCRIPTION = {"__doc__": "An agent host, or changes to the one that it `extends`."}
    HostSpec = defstruct("HostSpec", _kind_keys(), bases=(_HostKeys,), namespace=_DESCRIPTION)
