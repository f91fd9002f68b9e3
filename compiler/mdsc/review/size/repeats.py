"""The passages that stand in several sources, which are the ones worth making defines.

Every line starts a window: the shortest run of lines that is worth a define. Windows that are
equal are grown for as long as all their copies agree, the commonest first, and the lines that
they take are not looked at again. The time is thus proportional to the text.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from mdsc import markdown
from mdsc.diagnostics import Source
from mdsc.documents.loose import LooseFrontMatter
from mdsc.host_builds import HostBuild
from mdsc.language.modules import Module
from mdsc.language.nodes import Span, walk
from mdsc.language.statements import Text
from mdsc.units import count_bytes

SHORTEST = 120  # characters; a call of a define would not make a shorter passage easier to read
_LINE = re.compile(r"^[ \t]*\S.*", re.MULTILINE)


class Place(Struct, frozen=True):
    """The lines of one copy of a passage."""

    file: str
    first_line: int
    last_line: int


class Repeat(Struct, frozen=True):
    """A passage, and every place where it stands."""

    text: str
    bytes: int
    repeated_bytes: int  # those of all the copies but one
    places: list[Place]


class _Line(Struct, frozen=True, gc=False):
    """A line that is not blank."""

    text: str
    piece: Span  # the literal text that it is in, which a passage cannot leave
    start: int


class _Copies(NamedTuple):
    """Equal runs of lines."""

    starts: list[int]  # the index of each one's first line
    length: int


def find_repeats(builds: list[HostBuild], most: int) -> list[Repeat]:
    """Those that repeat the most bytes, in that order."""
    lines = [
        _Line(match[0].rstrip(), piece, match.start())
        for piece in _literal_text(builds)
        for match in _LINE.finditer(piece.source.text, piece.start, piece.end)
    ]

    def repeated_characters(copies: _Copies) -> int:
        first = copies.starts[0]
        size = sum(len(line.text) for line in lines[first : first + copies.length])
        return size * (len(copies.starts) - 1)

    repeats: list[Repeat] = []
    # Only the passages that may be shown are parsed, to keep their code blocks whole.
    for copies in sorted(_equal_runs(lines), key=repeated_characters, reverse=True):
        if len(repeats) == 2 * most:
            break
        repeat = _describe(_without_half_fences(copies, lines), lines)
        if repeat:
            repeats.append(repeat)
    return sorted(repeats, key=lambda repeat: -repeat.repeated_bytes)[:most]


def _literal_text(builds: list[HostBuild]) -> list[Span]:
    """The text of every source, between its directives and inserts, and without front matter."""
    modules: set[Module] = set()
    pieces: dict[str, list[Span]] = {}
    for build in builds:
        for path, output in build.rendered.outputs.items():
            name = output.entry.source
            modules.update(used for used in output.made_from if isinstance(used, Module))
            # What a plugin brings along besides its prompts is never compiled.
            is_a_page = path.endswith(".md") and not output.entry.needs_plugins
            if output.entry.is_copy and is_a_page and name not in pieces:
                start = LooseFrontMatter(output.text).body_start
                pieces[name] = [Span(Source(name, output.text), start, len(output.text))]
    for module in {imported for source in modules for imported in source.closure}:
        for syntax in module.extends_chain:
            texts = [node for node in walk(syntax.nodes) if type(node) is Text]
            pieces[syntax.source.name] = [text for text in texts if text.start >= syntax.body_start]
    return [piece for name in sorted(pieces) for piece in pieces[name]]


def _equal_runs(lines: list[_Line]) -> Iterator[_Copies]:
    is_taken = [False] * len(lines)

    def all_continue(starts: list[int], offset: int) -> bool:
        """Whether the copies agree on a free line at this distance from their starts."""
        for start in starts:
            index = start + offset
            if not 0 <= index < len(lines) or is_taken[index]:
                return False
            line = lines[index]
            if line.piece is not lines[start].piece or line.text != lines[starts[0] + offset].text:
                return False
        return True

    for window in sorted(_equal_windows(lines), key=lambda window: -len(window.starts)):
        starts: list[int] = []
        for start in window.starts:
            overlaps = bool(starts) and start < starts[-1] + window.length
            if not overlaps and not any(is_taken[start : start + window.length]):
                starts.append(start)
        if len({lines[start].piece.source for start in starts}) < 2:
            continue
        for offset in range(window.length):
            _take(is_taken, starts, offset)
        before, length = 0, window.length
        while all_continue(starts, length):
            _take(is_taken, starts, length)
            length += 1
        while all_continue(starts, -before - 1):
            before += 1
            _take(is_taken, starts, -before)
        yield _Copies([start - before for start in starts], before + length)


def _take(is_taken: list[bool], starts: list[int], offset: int) -> None:
    for start in starts:
        is_taken[start + offset] = True


def _equal_windows(lines: list[_Line]) -> list[_Copies]:
    texts = [line.text for line in lines]
    times_seen = Counter(texts)  # Most lines stand once, and their windows need not be kept.
    starts_by_window: dict[tuple[str, ...], list[int]] = defaultdict(list)
    end = size = 0  # The window ends before the line `end`, and has `size` characters.
    for start, line in enumerate(lines):
        while size < SHORTEST and end < len(lines) and lines[end].piece is line.piece:
            size += len(texts[end])
            end += 1
        if size >= SHORTEST and times_seen[line.text] > 1:
            starts_by_window[tuple(texts[start:end])].append(start)
        size -= len(line.text)
    return [
        _Copies(starts, len(window))
        for window, starts in starts_by_window.items()
        if len(starts) > 1
    ]


def _without_half_fences(copies: _Copies, lines: list[_Line]) -> _Copies:
    """A define cannot start or end inside a code block."""
    first = copies.starts[0]
    own = lines[first : first + copies.length]
    start, end = own[0].start, own[-1].start + len(own[-1].text)
    source = own[0].piece.source
    for fence in markdown.fences(source.text):
        if fence.start < start < fence.end:
            start = fence.end
        if fence.start < end and source.text[end : fence.end].strip():
            end = fence.start
    skipped = sum(line.start < start for line in own)
    length = sum(start <= line.start < end for line in own)
    return _Copies([index + skipped for index in copies.starts], length)


def _describe(copies: _Copies, lines: list[_Line]) -> Repeat | None:
    """None if too little of the passage is left."""
    if copies.length == 0:
        return None
    ends = [(lines[start], lines[start + copies.length - 1]) for start in copies.starts]
    first, last = ends[0]
    text = first.piece.source.text[first.start : last.start + len(last.text)]
    if len(text) < SHORTEST:
        return None
    places = []
    for first, last in ends:
        source = first.piece.source
        places.append(Place(source.name, source.line_of(first.start), source.line_of(last.start)))
    size = count_bytes(text)
    return Repeat(text, size, size * (len(places) - 1), places)
