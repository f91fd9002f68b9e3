"""What a file says to the one who reads it. Every check of text reads this, and not the bytes.

A message says its content, and JSON, TOML and YAML say their strings. A prompt says what its author
wrote, since a host's spelling of arguments, links and keys means the same. To that comes whatever
the host's keys, a translation and the layout add, and from it goes whatever the layout takes out.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from mdsc.adapt.adapt import Adapted
from mdsc.adapt.host_output import HostOutput
from mdsc.adapt.layouts.standard import is_built_in
from mdsc.adapt.rules.joined import JoinedOutput
from mdsc.checks.accents import span_in
from mdsc.checks.encoded import Decoded, comments, decode_file, decode_front_matter, hidden_strings
from mdsc.checks.passages import LaidOutPrompt, MessageContent, Passage, QuotedValue
from mdsc.checks.patterns import Matcher
from mdsc.incremental import Cache
from mdsc.render.outputs import Output
from mdsc.tree import Tree

if TYPE_CHECKING:
    from mdsc.language.trace import Traced

_MAY_HIDE_TEXT = re.compile(r"\\|''|\n[ \t]")  # An escape, or a value that goes on to another line.


class Found(Struct, frozen=True):
    """A match in a passage."""

    passage: Passage
    match: re.Match[str]
    searched: str  # a part of the passage's text
    offset: int  # where that part starts

    @classmethod
    def all_in(
        cls, passage: Passage, pattern: Matcher, start: int = 0, end: int | None = None
    ) -> list[Found]:
        text = passage.text[start:end]
        return [cls(passage, match, text, start) for match in pattern.matches(text)]

    def span(self, group: int = 0) -> tuple[int, int]:
        start, end = span_in(self.searched, self.match, group)
        return self.offset + start, self.offset + end


class _Stored(Struct, frozen=True):
    """Data as its file spells it, for patterns such as `"role": "system"` that name a key."""

    passage: Passage
    keys: set[str]
    frame: tuple[str, ...] = ()  # Keys that only carry the text, and alone say nothing.

    def find(self, pattern: Matcher) -> Iterator[Found]:
        if not pattern.is_in(self.passage.text):
            return
        for found in Found.all_in(self.passage, pattern):
            text = found.match[0]
            names_a_key = not self.keys.isdisjoint(re.findall(r"[\w-]+", text))
            if names_a_key and text.strip("\"' ") not in self.frame:
                yield found


class _Parts(Struct, frozen=True):
    """A file, taken apart."""

    prose: list[Passage]
    values: list[Passage] = []  # Strings beside the prose, such as those of a host's own keys.
    stored: _Stored | None = None
    written_data: int = 0  # This much of the prose is the data that `values` may repeat.
    reworded: list[Passage] = []  # The text that ships, if a translation changed the words.


class _AsWritten(Struct, frozen=True):
    """What a source says. All hosts share it, so a bundled file is decoded and held once."""

    text: str
    hidden_values: list[str]
    written_data: int


class Contents:
    """What one file says. Nothing is worked out until a check asks."""

    def __init__(self, file: Output, tree: Tree) -> None:
        self.output = file.neutral
        # A prompt that its host refuses is still checked, as it was written.
        self.file = self.output if file.failed else file
        self._tree = tree

    @property
    def prose(self) -> list[Passage]:
        """The running text, which may have sections, lines and links."""
        return self._parts.prose

    @property
    def is_as_written(self) -> bool:
        """Whether its prose is just its output's text."""
        file = self.file
        if self.output.messages is not None or isinstance(file, JoinedOutput):
            return False
        if not isinstance(file, HostOutput):
            return True
        return file.original is not None and all(map(is_built_in, file.layouts))

    def holds(self, pattern: Matcher) -> bool:
        file = self.file
        if type(file) is Output and not file.body_start and file.messages is None:
            text = file.text
            if not _may_be_escaped(text):  # It would have one part, which is this text.
                return pattern.is_in(text)
        parts = self._parts
        for passage in parts.prose:
            if pattern.is_in(passage.text):
                return True
        for passage in (*parts.values, *parts.reworded):
            if pattern.is_in(passage.text):
                return True
        return parts.stored is not None and any(parts.stored.find(pattern))

    def find(self, pattern: Matcher) -> list[Found]:
        """Every match. One that is both written and shipped counts once."""
        if not self.holds(pattern):
            return []
        parts = self._parts
        found = list(_matches(pattern, parts.prose))
        written = "\n".join(one.match[0] for one in found if one.span()[0] < parts.written_data)
        found += [one for one in _matches(pattern, parts.values) if one.match[0] not in written]
        unmatched = Counter(one.match[0] for one in found)
        for one in _matches(pattern, parts.reworded):
            unmatched[one.match[0]] -= 1
            if unmatched[one.match[0]] < 0:
                found.append(one)
        if not found and parts.stored:
            found += parts.stored.find(pattern)
        return found

    @cached_property
    def _parts(self) -> _Parts:
        file, output = self.file, self.output
        if output.messages is not None:
            return _parts_of_messages(output)
        if isinstance(file, JoinedOutput):  # The markers around its rules say nothing.
            prose = [text for rule in file.rules for text in Contents(rule, self._tree).prose]
            reworded = [text for rule in file.rules for text in _reworded(rule, rule.text)]
            return _Parts(prose, reworded=reworded)
        if isinstance(file, HostOutput) and file.original is None:
            return _parts_of_host_file(file)
        if isinstance(file, HostOutput) and file.layouts:
            return _parts_of_prompt(file, self._tree)
        parts = _parts_as_written(output)
        if file is output:
            return parts
        return replace(parts, reworded=_reworded(file, file.text))


class ContentsByPath(Struct, frozen=True):
    """All that one host's checks can read."""

    outputs: dict[str, Contents]  # by host-neutral path
    host_files: dict[str, Contents]  # Settings and companions have only a real path.

    def of(self, path: str) -> Contents:
        return self.outputs.get(path) or self.host_files[path]


def contents_of(adapted: Adapted, tree: Tree, cache: Cache) -> ContentsByPath:
    files = adapted.by_neutral_path
    host_files = []
    if adapted.placement:
        for path, file in adapted.outputs.items():
            if file.neutral is file and path not in files:
                host_files.append(file)
    contents = cache.map(_contents, [*files.values(), *host_files], tree, adapted.placement)
    return ContentsByPath(
        dict(zip(files, contents, strict=False)),
        {host_file.file.path: host_file for host_file in contents[len(files) :]},
    )


def _contents(file: Output, tree: Tree, _host: object) -> Contents:
    """The last argument gives each host a list of its own in the cache."""
    return Contents(file, tree)


def _matches(pattern: Matcher, passages: list[Passage]) -> Iterator[Found]:
    for passage in passages:
        yield from Found.all_in(passage, pattern)


def _reworded(file: Output, text: str) -> list[Passage]:
    if isinstance(file, HostOutput) and file.is_reworded:
        return [QuotedValue(file, text)]
    return []


def _may_be_escaped(text: str) -> bool:
    """Whether a file of data could say more than its text shows."""
    return "\\" in text


def _parts_as_written(output: Output) -> _Parts:
    said = output.read(_read_as_written, output.body_start, output.path, output.entry.source)
    values: list[Passage] = [QuotedValue(output, value) for value in said.hidden_values]
    return _Parts([Passage(output, said.text, output.body_start)], values, None, said.written_data)


def _read_as_written(text: str, body_start: int, path: str, source: str) -> _AsWritten:
    written_data, decoded = body_start, None
    if _MAY_HIDE_TEXT.search(text, 0, written_data):
        decoded = decode_front_matter(text[:written_data])
    elif not written_data and _may_be_escaped(text):
        written_data = len(text)
        decoded = decode_file(path, text) or decode_file(source, text)
    return _AsWritten(text, hidden_strings(text, decoded) if decoded else [], written_data)


def _parts_of_messages(output: Output) -> _Parts:
    @cache
    def traces() -> list[Traced]:
        from mdsc.language.trace import trace_contents

        assert output.module
        return trace_contents(output.module, output.variants[0].variables, output.dispatcher)

    prose: list[Passage] = []
    for index, message in enumerate(output.messages or ()):
        prose.append(MessageContent(output, message.content, index, traces))
    roles: list[Passage] = [QuotedValue(output, message.role) for message in output.messages or ()]
    keys = ("role", "content")
    return _Parts(prose, roles, _Stored(Passage(output, output.text), set(keys), keys))


def _parts_of_host_file(file: HostOutput) -> _Parts:
    whole = Passage(file, file.text, file.body_start)
    decoded = decode_file(file.path, file.text)
    if decoded is None:
        return _Parts([whole])
    strings = [*decoded.strings, *comments(file.text, decoded)]
    return _Parts([], [QuotedValue(file, text) for text in strings], _Stored(whole, decoded.keys))


def _parts_of_prompt(file: HostOutput, tree: Tree) -> _Parts:
    output = file.neutral
    decoded = decode_file(file.path, file.text)
    if decoded is None:
        stored_text, body = file.text[: file.body_start], file.text[file.body_start :]
        decoded = decode_front_matter(stored_text)
    else:
        stored_text, body = file.text, _body_among(decoded.strings, file.laid_out_body)

    (layout,) = file.layouts
    header = output.text[: output.body_start]
    prose = Passage(output, output.text, output.body_start)
    if not is_built_in(layout):
        header = _header_after_layout(header, file, decoded)
        text = header + _body_after_layout(body, file)
        prose = LaidOutPrompt(output, text, len(header), tree.source(tree.resolve(layout)))

    strings = [*decoded.strings, *comments(stored_text, decoded)]
    values: list[Passage] = [
        QuotedValue(file, text) for text in strings if text != body and text not in header
    ]
    if not header:  # The source may itself be a file of data, whose escapes hide its text.
        values += _parts_as_written(output).values
    frame = (file.kind_format.body,) if file.kind_format else ()
    stored = _Stored(Passage(file, stored_text), decoded.keys, frame)
    return _Parts([prose], values, stored, len(header), _reworded(file, body))


def _body_among(strings: list[str], body: str) -> str:
    """The string that a layout made of a prompt's body: the one that has most of its words."""
    if body in strings:
        return body
    words = set(body.split())

    def likeness(text: str) -> tuple[int, int]:
        return len(words.intersection(text.split())), text.count("\n")

    return max(strings, key=likeness, default="")


def _header_after_layout(header: str, file: HostOutput, shipped: Decoded) -> str:
    """The front matter as it was written, with each value that the layout changed."""
    if not isinstance(shipped.data, dict):
        return header
    for key, given in file.laid_out_keys.items():
        value = shipped.data.get(key)
        if given and isinstance(given, str) and isinstance(value, str) and value != given:
            header = header.replace(given, value, 1)
    return header


def _body_after_layout(shipped: str, file: HostOutput) -> str:
    """The body that ships, with each line that the layout left alone as its author spelt it."""
    output = file.neutral
    written_lines = output.text[output.body_start :].split("\n")
    translated_lines = file.laid_out_body.split("\n")
    if len(translated_lines) != len(written_lines):
        return shipped
    as_written = dict(zip(translated_lines, written_lines, strict=True))
    return "\n".join(as_written.get(line, line) for line in shipped.split("\n"))
