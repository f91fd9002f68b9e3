"""Which source line, through which calls, made each character of an output.

Nothing is recorded in an ordinary build. On request the output is rendered again by a `Tracer`,
whose strings carry their origins through the same nodes.
"""

from __future__ import annotations

import json
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from os.path import commonprefix
from typing import Any

from msgspec import Struct

from mdsc.diagnostics import Location, Note, Source
from mdsc.language.evaluator import Evaluator
from mdsc.language.expressions import Call, Literal, QualifiedCall, Slots
from mdsc.language.modules import BoundDefine, Module
from mdsc.language.namespaces import Dispatcher
from mdsc.language.nodes import Node
from mdsc.language.rendering import MessageEvaluator, render_statement
from mdsc.language.statements import Statement, Text


class Frame(Struct, frozen=True, gc=False):
    """A define that was called, or a file that was included, and where."""

    name: str
    site: Node
    function: BoundDefine | None = None

    def note(self) -> Note:
        if self.function:
            return self.site.note(f"in `{self.name}`, called at")
        return self.site.note(f"in {self.name}, used at")


class Origin(Struct, frozen=True, gc=False):
    """Where a piece of an output was written, and the calls that brought it there."""

    source: Source
    offset: int
    verbatim: bool  # the text is the source's own, so offsets advance together
    frames: tuple[Frame, ...] = ()  # the innermost first

    def locate(self, length: int = 1) -> Location:
        return self.source.locate(self.offset, length if self.verbatim else 1)

    def notes(self) -> tuple[Note, ...]:
        return tuple(frame.note() for frame in self.frames)

    @property
    def owner(self) -> str:
        """The innermost define, or the file whose own text this is."""
        if self.frames and self.frames[0].function:
            define = self.frames[0].function.define
            return f"{define.name} ({define.source.name})"
        return self.source.name

    def advanced(self, by: int) -> Origin:
        """The origin of a later character of the same piece."""
        if not self.verbatim:
            return self
        return Origin(self.source, self.offset + by, True, self.frames)

    def loosened(self) -> Origin:
        """The same place, for text that was made there but is not written there."""
        return Origin(self.source, self.offset, False, self.frames)


Piece = tuple[int, Origin]  # a number of characters, and where they came from


class Traced(str):
    """Text that knows its origins."""

    spans: list[Piece]

    @classmethod
    def of(cls, text: str, spans: Iterable[Piece]) -> Traced:
        traced = cls(text)
        traced.spans = [span for span in spans if span[0]]
        return traced

    @classmethod
    def concatenate(cls, texts: list[str]) -> Traced:
        """Plain text among the pieces, such as an added line feed, goes to the one before it."""
        if len(texts) == 1 and isinstance(texts[0], Traced):
            return texts[0]
        spans: list[Piece] = []
        for text in texts:
            if isinstance(text, Traced):
                spans += text.spans
            elif text:
                length, origin = spans[-1]
                spans.append((len(text), origin.advanced(length - 1).loosened()))
        return cls.of("".join(texts), spans)

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((length for length, _ in self.spans), initial=0))

    def origin_at(self, offset: int) -> Origin:
        offset = min(offset, len(self) - 1)
        index = bisect_right(self._starts, offset) - 1
        return self.spans[index][1].advanced(offset - self._starts[index])

    def pieces(self) -> Iterator[tuple[str, Origin]]:
        for start, (length, origin) in zip(self._starts, self.spans, strict=False):
            yield self[start : start + length], origin

    def cut(self, start: int, end: int) -> Traced:
        """`self[start:end]`, with its origins."""
        if start == 0 and end == len(self):
            return self
        spans = []
        first = position = 0
        if start:
            first = bisect_right(self._starts, start) - 1
            position = self._starts[first]
        for index in range(first, len(self.spans)):
            length, origin = self.spans[index]
            if position < start:
                length, origin = position + length - start, origin.advanced(start - position)
                position = start
            if position + length >= end:
                if position < end:
                    spans.append((end - position, origin))
                break
            spans.append((length, origin))
            position += length
        return Traced.of(self[start:end], spans)

    def strip(self, characters: str | None = None) -> Traced:
        return self.cut(len(self) - len(self.lstrip(characters)), len(str.rstrip(self, characters)))

    def rstrip(self, characters: str | None = None) -> Traced:
        return self.cut(0, len(str.rstrip(self, characters)))

    def framed(self, frame: Frame) -> Traced:
        """The same text, as seen from outside the call or include that made it."""
        spans = [
            (length, Origin(origin.source, origin.offset, origin.verbatim, (*origin.frames, frame)))
            for length, origin in self.spans
        ]
        return Traced.of(self, spans)

    def rewritten(self, new: str) -> Traced:
        """Origins for a reworked copy of this text: indented, renumbered, escaped or wrapped."""
        if new == self:
            return self
        old_lines, new_lines = _lines(self), _lines(new)
        starts = list(accumulate(map(len, old_lines), initial=0))
        spans: list[Piece] = []
        for line, index in zip(new_lines, _match_lines(old_lines, new_lines), strict=True):
            old, start = old_lines[index], starts[index]
            if line == old:
                spans += self.cut(start, start + len(old)).spans
                continue
            # The head and the tail that did not change keep their origins exactly.
            head = len(commonprefix([old, line]))
            tail = len(commonprefix([old[head:][::-1], line[head:][::-1]]))
            spans += self.cut(start, start + head).spans
            spans.append((len(line) - head - tail, self.origin_at(start + head).loosened()))
            spans += self.cut(start + len(old) - tail, start + len(old)).spans
        return Traced.of(new, spans)

    def weights(self, measure: Callable[[str], int]) -> list[tuple[str, int]]:
        """Each define's own share of the text, largest first."""
        texts: dict[str, list[str]] = defaultdict(list)
        for text, origin in self.pieces():
            texts[origin.owner].append(text)
        sizes = [(owner, measure("".join(pieces))) for owner, pieces in texts.items()]
        return sorted(sizes, key=lambda size: -size[1])


def _lines(text: str) -> list[str]:
    """Lines with their line feeds. `splitlines` would also break at other characters."""
    *whole, last = text.split("\n")
    lines = [f"{line}\n" for line in whole]
    if last:
        lines.append(last)
    return lines


def _match_lines(old_lines: list[str], new_lines: list[str]) -> Iterator[int]:
    """For each new line, the index of the old line that it was made from.

    If lines came or went, that is the next old line with the same text, or else just the next.
    """
    if len(old_lines) == len(new_lines):
        yield from range(len(old_lines))
        return
    by_text: dict[str, deque[int]] = defaultdict(deque)
    for index, line in enumerate(old_lines):
        by_text[line.strip()].append(index)
    index = -1
    for line in new_lines:
        same = by_text[line.strip()]
        while len(same) > 1 and same[0] <= index:
            same.popleft()
        index = min(index + 1, len(old_lines) - 1)
        if same and line.strip():
            index = same[0]
        yield index


class Tracer(Evaluator):
    """An evaluator whose every text is `Traced`."""

    join = staticmethod(Traced.concatenate)

    def render_each(self, body: Iterable[Statement], module: Module, slots: Slots) -> list[str]:
        """It gives a single piece, since each `Traced` takes time to make."""
        texts, spans = [], []
        for node in body:
            if type(node) is Text:
                texts.append(node.text)
                spans.append((len(node.text), Origin(node.source, node.start, True)))
                continue
            text = node.render(self, module, slots)
            texts.append(text)
            if isinstance(text, Traced):
                spans += text.spans
            else:
                spans.append((len(text), Origin(node.source, node.start, False)))
        return [Traced.of("".join(texts), spans)]

    def call(self, function: BoundDefine, arguments: list[Any], site: Node) -> str:
        if isinstance(site, Call | QualifiedCall):
            # A string that is written in the call comes from there, not from the define. The
            # dispatcher may have passed other arguments than those that are written.
            for index, (node, value) in enumerate(zip(site.arguments, arguments, strict=False)):
                if isinstance(node, Literal) and isinstance(value, str) and value is node.value:
                    origin = Origin(node.source, node.start + 1, node.spelling[1:-1] == value)
                    arguments[index] = Traced.of(value, [(len(value), origin)])
        text = super().call(function, arguments, site)
        assert isinstance(text, Traced)
        return text.framed(Frame(function.define.name, site, function))

    def body_of(self, module: Module, site: Node) -> str:
        text = super().body_of(module, site)
        assert isinstance(text, Traced)
        return text.framed(Frame(module.name, site))

    def apply(self, change: Callable[..., Any], subject: Any, *arguments: Any) -> Any:
        result = change(subject, *arguments)
        if type(result) is str and isinstance(subject, Traced) and subject:
            return subject.rewritten(result)
        return result


class StatementTraces:
    """Traces only the statements that are asked about. Most diagnostics need one of many."""

    def __init__(self, module: Module, tracer: Tracer, pieces: Sequence[str]) -> None:
        """`pieces` are an output's front matter, and then what `render_pieces` gave."""
        self._module = module
        self._tracer = tracer
        self._traced: dict[int, str] = {}
        # Each statement's text starts at the offset with its index, and ends at the next one.
        self._offsets = list(accumulate(map(len, pieces)))

    def cut(self, start: int, end: int) -> Traced | None:
        """A range of the output, with its origins; None unless statements made all of it."""
        offsets = self._offsets
        if not offsets[0] <= start < end < offsets[-1]:  # The last line feed may have been added.
            return None
        first = bisect_right(offsets, start) - 1
        texts = [self._statement(index) for index in range(first, bisect_left(offsets, end))]
        return Traced.concatenate(texts).cut(start - offsets[first], end - offsets[first])

    def _statement(self, index: int) -> str:
        if index not in self._traced:
            self._traced[index] = render_statement(self._module, self._tracer, index)
        return self._traced[index]


class _MessageTracer(MessageEvaluator, Tracer):
    """Collects messages whose contents are `Traced`."""


def trace_contents(
    module: Module, variables: dict[str, Any], dispatcher: Dispatcher | None
) -> list[Traced]:
    """The content of each of a module's messages, with its origins."""
    tracer = _MessageTracer(variables, dispatcher)
    tracer.render_each(module.body, module, [])
    return [Traced.concatenate([message.content]) for message in tracer.messages]


def trace_messages(
    module: Module, variables: dict[str, Any], dispatcher: Dispatcher | None, text: str
) -> Traced:
    """Origins for a module's messages as JSON. Its punctuation goes to the nearest content."""
    key = '\n    "content": "'
    spans: list[Piece] = []
    position, origin = 0, Origin(module.extends_chain[-1].source, 0, verbatim=False)
    for content in trace_contents(module, variables, dispatcher):
        start = text.index(key, position) + len(key)
        spans.append((start - position, content.origin_at(0).loosened()))
        position = start
        for piece, origin in content.pieces():
            for line in _lines(piece):
                length = len(json.dumps(line, ensure_ascii=False)) - 2
                spans.append((length, origin.loosened()))
                position, origin = position + length, origin.advanced(len(line))
    last_origin = spans[-1][1] if spans else origin
    return Traced.of(text, [*spans, (len(text) - position, last_origin)])


def trace_header(module: Module, header: str) -> Traced:
    """Origins for a module's front matter, as `render_header` made it."""
    texts: list[str] = []
    for syntax in module.extends_chain:
        if syntax.front_matter:
            text = syntax.source.text[: syntax.body_start]
            texts.append(Traced.of(text, [(len(text), Origin(syntax.source, 0, verbatim=True))]))
    return Traced.concatenate(texts).rewritten(header)
