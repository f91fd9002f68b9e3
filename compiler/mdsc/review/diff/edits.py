"""How the sources of two builds differ."""

from collections.abc import Hashable
from functools import cached_property

from mdsc.config.keys import ConfigKey
from mdsc.language.modules import Module
from mdsc.language.syntax import Syntax
from mdsc.render.outputs import Output
from mdsc.result import Build
from mdsc.review.diff.moves import find_renames, text_of
from mdsc.review.diff.records import Cause
from mdsc.review.diff.sequences import gaps

_DATA_SUFFIXES = (".yaml", ".yml", ".json")

# Whether a line is the base's, and its number. The working tree's lines sort first.
EditedLine = tuple[bool, int]


class Edits:
    """The edited lines of any file, found when they are first asked for."""

    def __init__(self, base: Build, head: Build) -> None:
        self.base, self.head = base, head
        self.old_syntax, self.new_syntax = _syntax_of(base), _syntax_of(head)
        self.gone = self.old_syntax.keys() - self.new_syntax.keys()
        self.fresh = self.new_syntax.keys() - self.old_syntax.keys()
        self.modules = self.gone | self.fresh  # the names of all the parsed sources that differ
        for name in self.old_syntax.keys() & self.new_syntax.keys():
            if self.old_syntax[name].source.text != self.new_syntax[name].source.text:
                self.modules.add(name)
        self.movers: dict[Output, Cause | None] = {}  # for both versions of each moved output
        self._lines: dict[str, dict[EditedLine, int]] = {}

    def lines(self, file: str) -> dict[EditedLine, int]:
        """The edited lines of both sides, each with the number of the edit that it is part of."""
        if file not in self._lines:
            old = text_of(self.base.request.tree, file).split("\n")
            new = text_of(self.head.request.tree, file).split("\n")
            lines = self._lines[file] = {}
            for number, gap in enumerate(gaps(old, new)):
                lines |= {(True, line + 1): number for line in range(gap.old_start, gap.old_end)}
                lines |= {(False, line + 1): number for line in range(gap.new_start, gap.new_end)}
        return self._lines[file]

    def is_edited(self, file: str, line: int, in_base: bool) -> bool:
        return (in_base, line) in self.lines(file)

    def identity(self, cause: Cause) -> Hashable:
        """The same for the causes that are one edit. Each line of data is an edit of its own."""
        is_data = cause.file not in self.modules and cause.file.endswith(_DATA_SUFFIXES)
        if not is_data and self.is_edited(cause.file, cause.line, cause.in_base):
            return cause.file, self.lines(cause.file)[cause.in_base, cause.line]
        return cause.file, cause.line, cause.in_base

    def are_unrelated(self, old: Cause, new: Cause) -> bool:
        """Whether one source went, or came, and the other cause is an edit to a different one."""
        if not (old.edited and new.edited) or old.file == new.file:
            return False
        if old.file not in self.gone and new.file not in self.fresh:
            return False
        return self._renames.get(old.file) != new.file

    def mover(self, before: Output, after: Output) -> Cause | None:
        """The edited key that gave an output another path, if its source has stayed."""
        if before.entry.source != after.entry.source:
            return None
        old, new = before.entry.rule, after.entry.rule
        for name in ("to", "kind", "name"):
            if getattr(old.spec, name) == getattr(new.spec, name):
                continue
            for rule, in_base in [(new, False), (old, True)]:
                key = rule.key / name
                if getattr(rule.spec, name) and self._is_key_edited(key, in_base):
                    return Cause(key.file, key.location.line, in_base)
        if _has_prefix_in_path(self.base, before) or _has_prefix_in_path(self.head, after):
            return self.prefix_edit
        return None

    def _is_key_edited(self, key: ConfigKey, in_base: bool) -> bool:
        """Its value may stand on later lines."""
        _, end = key.document.span(key.path)
        first_line = key.location.line
        last_line = max(first_line, key.document.source.line_of(max(end - 1, 0)))
        lines = range(first_line, last_line + 1)
        return any(self.is_edited(key.file, line, in_base) for line in lines)

    @cached_property
    def prefix_edit(self) -> Cause | None:
        """The project's `prefix`, if that was added, changed or removed."""
        old, new = self.base.config, self.head.config
        if not (old and new) or old.spec.prefix == new.spec.prefix:
            return None
        in_base = not new.spec.prefix
        key = (old if in_base else new).key / "prefix"
        return Cause(key.file, key.location.line, in_base)

    def shows_prefix(self, text: str, in_base: bool) -> bool:
        """Whether some changed words hold one side's `prefix`. Its dash may be unchanged."""
        config = (self.base if in_base else self.head).config
        prefix = config.spec.prefix if config else None
        return bool(prefix) and str(prefix).rstrip("-_.") in text

    @cached_property
    def _renames(self) -> dict[str, str]:
        return find_renames(
            {name: self.old_syntax[name].source.text for name in sorted(self.gone)},
            {name: self.new_syntax[name].source.text for name in sorted(self.fresh)},
        )


def _has_prefix_in_path(build: Build, output: Output) -> bool:
    prefix = build.config.spec.prefix if build.config else None
    return bool(prefix) and f"/{prefix}" in output.path


def _syntax_of(build: Build) -> dict[str, Syntax]:
    """Every source that a build parsed, by its name."""
    roots: set[Module] = set()
    for host_build in build.host_builds:
        rendered = host_build.rendered
        roots.update(rendered.modules.values())
        for bound in rendered.providers.bound.values():
            roots.update(bound.modules)
    modules = {module for root in roots for module in root.closure}
    return {syntax.source.name: syntax for module in modules for syntax in module.extends_chain}
