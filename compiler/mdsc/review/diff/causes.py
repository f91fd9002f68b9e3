"""Find the edit behind a changed range of an output.

Its trace gives the line that holds the text and the calls that led there. The cause is the first
of these that was edited; else an edited condition around one; else an edited value that one names;
else an edited `prefix`; else an edit to what the host makes the file with; else the key that
moved the file.
"""

import posixpath
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from mdsc.adapt.host_output import HostOutput
from mdsc.adapt.rules.joined import JoinedOutput
from mdsc.config.loaded import LoadedConfig
from mdsc.diagnostics import Source
from mdsc.language.expressions import Call, QualifiedCall, Variable
from mdsc.language.nodes import walk
from mdsc.language.trace import Origin
from mdsc.render.outputs import Output
from mdsc.review.diff.edits import Edits
from mdsc.review.diff.records import Cause
from mdsc.review.diff.values import ChangedValues


class OutputRange(NamedTuple):
    """Some characters of an output, on one side."""

    output: Output
    in_base: bool
    start: int
    end: int


class _Piece(NamedTuple):
    """Text within such a range that has a single origin."""

    output: Output
    in_base: bool
    text: str
    origin: Origin

    @property
    def define(self) -> str:
        """The one that holds the text, if any does."""
        frames = self.origin.frames
        return frames[0].name if frames and frames[0].function else ""


class _Place(NamedTuple):
    source: Source
    offset: int

    @property
    def line(self) -> int:
        return self.source.line_of(self.offset)


class Causes:
    """Answers which edit changed an output."""

    def __init__(self, edits: Edits) -> None:
        self.edits = edits
        parsed = [*edits.old_syntax.values(), *edits.new_syntax.values()]
        self._syntax = {syntax.source: syntax for syntax in parsed}
        self._names: dict[Source, dict[int, list[str]]] = {}
        self._first_edits: dict[tuple[str, int], Cause | None] = {}

    @cached_property
    def _values(self) -> ChangedValues:
        return ChangedValues(self.edits)

    def fingerprint(self, output: Output) -> Hashable:
        """Outputs that are alike in this and change alike, change because of the same edits."""
        if isinstance(output, JoinedOutput):
            return tuple(map(self.fingerprint, output.rules))
        outside_edit = self._outside_edit(output)
        if output.module is None:
            return output.entry.source, outside_edit and output.path
        edited = self.edits.modules
        parts: list[Hashable] = [outside_edit, *edited.intersection(output.module.dependencies)]
        parts += [node for node in output.reached.nodes if node.source.name in edited]
        if self._values.has_provider_values:
            parts += [variant.key for variant in output.variants]
        return frozenset(parts)

    def of(self, ranges: list[OutputRange]) -> Cause:
        """The first range usually answers, which saves tracing the other side."""
        pieces = []
        for output, in_base, start, end in ranges:
            for text, origin in output.trace_of(start, end).pieces():
                piece = _Piece(output, in_base, text, origin)
                if cause := self._first_edited(_trail(origin), piece):
                    return cause
                pieces.append(piece)
        for piece in pieces:
            if cause := self._first_edited(self._conditions(piece.origin), piece):
                return cause
        if cause := self._edited_value(pieces) or self._edited_prefix(pieces):
            return cause
        if cause := self._outside_edit(ranges[0].output):
            return cause
        if not pieces:
            return Cause(ranges[0].output.entry.source, 0, ranges[0].in_base, edited=False)
        first = pieces[0]
        place = first.origin.locate()
        return Cause(place.file, place.line, first.in_base, edited=False, define=first.define)

    def _first_edited(self, places: Iterable[_Place], piece: _Piece) -> Cause | None:
        for place in places:
            if self.edits.is_edited(place.source.name, place.line, piece.in_base):
                return Cause(place.source.name, place.line, piece.in_base, define=piece.define)
        return None

    def _conditions(self, origin: Origin) -> Iterator[_Place]:
        """The directives that decide whether this text is there, the innermost first."""
        for source, offset in _trail(origin):
            if source in self._syntax:  # A copied file or a layout has no directives.
                for header in self._syntax[source].directives_around(offset):
                    yield _Place(source, header.start)

    def _edited_value(self, pieces: list[_Piece]) -> Cause | None:
        """A value that is the very text of a piece is surer than one that is only named."""
        if not self._values:
            return None
        for piece in pieces:
            if not piece.origin.verbatim:
                names = [name for place in _trail(piece.origin) for name in self._names_at(place)]
                if cause := self._values.inserted(names, piece.text, piece.output, piece.in_base):
                    return cause
        for piece in pieces:
            places = [*_trail(piece.origin), *self._conditions(piece.origin)]
            if piece.origin.verbatim:  # Plain text does not depend on what its own line names.
                del places[0]
            for place in places:
                if cause := self._values.named(self._names_at(place), piece.output, piece.in_base):
                    return cause
        return None

    def _edited_prefix(self, pieces: list[_Piece]) -> Cause | None:
        if any(self.edits.shows_prefix(piece.text, piece.in_base) for piece in pieces):
            return self.edits.prefix_edit
        return None

    def _names_at(self, place: _Place) -> list[str]:
        """The variables, fields and defines that a line of a source names."""
        source = place.source
        if source not in self._syntax:
            return []
        if source not in self._names:
            names = self._names[source] = defaultdict(list)
            for node in walk(self._syntax[source].nodes):
                if isinstance(node, Variable):
                    names[source.line_of(node.start)] += [*reversed(node.fields), node.name]
                elif isinstance(node, Call | QualifiedCall):
                    names[source.line_of(node.start)].append(node.name)
        return self._names[source][place.line]

    def _outside_edit(self, output: Output) -> Cause | None:
        """A prompt's name is in its front matter, so what moves it may change its text too."""
        return self._host_edit(output) or self.edits.movers.get(output)

    def _host_edit(self, output: Output) -> Cause | None:
        """The first edit to what a host makes this file with, if there is one."""
        host, head = output.variants[0].host, self.edits.head
        if not (host and head.config and isinstance(output, HostOutput) and host.id in head.hosts):
            return None
        for file, first_line in _host_inputs(output, host.id, head.config):
            if cause := self._first_edit_from(file, first_line):
                return cause
        return None

    def _first_edit_from(self, file: str, first_line: int) -> Cause | None:
        if (file, first_line) not in self._first_edits:
            cause = None
            for in_base, line in sorted(self.edits.lines(file)):
                if line >= first_line:
                    cause = Cause(file, line, in_base)
                    break
            self._first_edits[file, first_line] = cause
        return self._first_edits[file, first_line]


def _trail(origin: Origin) -> Iterator[_Place]:
    """Where some text is written, and then each call that led there."""
    yield _Place(origin.source, origin.offset)
    for frame in origin.frames:
        yield _Place(frame.site.source, frame.site.focus.start)


def _host_inputs(
    output: HostOutput, host_id: str, config: LoadedConfig
) -> Iterator[tuple[str, int]]:
    """The project's files, beside sources, that shape a file; each with its first such line."""
    rule = output.entry.rule
    if not (rule.spec.from_ or rule.spec.copy):  # It is made from the project file itself.
        keys = [rule.key, output.first_part[1]] if output.first_part else [rule.key]
        yield rule.key.file, min(key.location.line for key in keys)
        if config.spec.plugin:  # These keys are in the manifest of every plugin.
            yield config.key.file, (config.key / "plugin").location.line
    own_hosts = config.spec.custom_hosts
    files = [*output.layouts, own_hosts.get(host_id)]
    if config.catalog and (parent := config.catalog.hosts[host_id].spec.extends):
        files.append(own_hosts.get(parent))
    for file in filter(None, files):
        name = posixpath.normpath(file)
        if name in config.tree.files:
            yield name, 0
