"""The source files of a project's output rules. They are the same for every host."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property
from typing import Any

from msgspec import Struct

from mdsc.config.keys import ConfigKey
from mdsc.config.kinds import KINDS
from mdsc.config.loaded import Rule
from mdsc.config.schema import PluginSpec, listed
from mdsc.diagnostics import Diagnostic, Location
from mdsc.plan.placeholders import fill_name
from mdsc.tree import inside

_HOST_FOLDER = re.compile(r"\{(skills|hooks)\}/")


class Plugin(Struct, frozen=True, eq=False):
    """One of a project's plugins."""

    name: str
    folder: str  # both its sources' and its outputs'; empty for the root
    spec: PluginSpec
    rule: Rule  # stands for its declaration, as the rule of the files that it brings along
    own_manifest: dict[str, Any] | None = None  # the one in its folder, with the changes of `spec`
    listings: list[dict[str, Any]] = []  # its entries in the pack's own marketplace


class Entry(Struct, frozen=True, eq=False, dict=True):
    """One source file under one rule. Every stage asks about it for every host, so it caches."""

    rule: Rule
    source: str
    folder: str = ""  # the source's folder, below the fixed part of its glob
    own_name: str = ""  # what the source is called, unless its rule has a `name`
    own_folders: str = ""  # those that are part of a prompt's name, as `db` is in `db/reset`
    # A file that the folder of a skill or a plugin brings along has its path in that folder. If it
    # is a skill's, its rule and its names are those of the skill.
    bundled_path: str | None = None
    plugin: Plugin | None = None

    @property
    def name(self) -> str:
        """What `{name}` stands for in a path. Providers are not yet filled in."""
        return self.name_from(self.rule.spec.name)

    def name_from(self, pattern: str | None) -> str:
        """The name that a rule's `name` gives this source."""
        if pattern is None:
            return inside(self.own_folders, self.own_name)
        return fill_name(pattern, self.own_name, self.folder, self.rule.spec.kind)

    @cached_property
    def suffix(self) -> str:
        """The extension of its source, with the dot."""
        return posixpath.splitext(self.source)[1]

    @property
    def is_bundled(self) -> bool:
        return self.bundled_path is not None

    @cached_property
    def needs_plugins(self) -> bool:
        """Whether it is a file of a plugin or a marketplace that means nothing outside one."""
        if self.rule.spec.kind or self.host_folder:
            return False
        return self.is_bundled or self.plugin is not None

    @property
    def plugin_prefix(self) -> str:
        """What its host-neutral path starts with, if it is in a plugin."""
        return inside(self.plugin.folder, "") if self.plugin else ""

    @cached_property
    def kind(self) -> str | None:
        """The kind of prompt that it makes, if it makes one."""
        return None if self.is_bundled else self.rule.spec.kind

    @cached_property
    def is_standing(self) -> bool:
        """Whether it makes a standing instruction, which hosts may join with others."""
        return self.kind is not None and KINDS[self.kind].is_standing

    @cached_property
    def is_copy(self) -> bool:
        if self.is_bundled:
            return not self.source.endswith(".mds")
        return bool(self.rule.spec.copy)

    @cached_property
    def keeps_saved_form(self) -> bool:
        """Whether its output has the run bit, line ends and front matter of its source."""
        return bool(self.rule.spec.written_for) and not self.rule.spec.define

    @cached_property
    def host_folder(self) -> str | None:
        """`skills` or `hooks`, if its `to` starts in that folder of the host's."""
        match = _HOST_FOLDER.match(self.rule.spec.to or "")
        if match and match[1] not in listed(self.rule.spec.each):
            return match[1]
        return None

    @property
    def source_key(self) -> ConfigKey:
        return source_key(self.rule)

    @property
    def destination_key(self) -> ConfigKey:
        return self.rule.key / ("kind" if self.rule.spec.kind else "to")

    def named_at(self) -> Location | None:
        """Where the project file names this source; nowhere, if the command line does."""
        return self.source_key.location if len(self.rule.key.path) > 1 else None


def source_key(rule: Rule) -> ConfigKey:
    return rule.key / ("copy" if rule.spec.copy else "from")


class Sources(Struct, frozen=True, eq=False):
    """The entries of every rule that is sound."""

    by_rule: dict[Rule, list[Entry]]
    compiled: list[Entry]  # those that are not copies
    # For each skill that is built from its one file, the paths beside it that no rule takes.
    left_behind: dict[Entry, list[str]] = {}
    plugins: list[Plugin] = []
    diagnostics: list[Diagnostic] = []

    def is_same_as(self, other: Sources) -> bool:
        """Whether two searches under the same rules found the same."""
        return self._findings() == other._findings()

    def _findings(self) -> object:
        names = [[entry.source for entry in entries] for entries in self.by_rule.values()]
        folders = [plugin.folder for plugin in self.plugins]
        return names, folders, list(self.left_behind.values()), self.diagnostics
