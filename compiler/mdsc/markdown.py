"""The structure of finished Markdown: its headings, sections, fences, list items and links.

This is the one place that reads it, for the compiler and for devflow. markdown-it-py does the
parsing. It is imported on first use, and each text is parsed once, however many callers ask.
Places are offsets in the text. `start` is where the Markdown begins, after any front matter.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

__all__ = [
    "Fence",
    "Link",
    "Section",
    "fences",
    "is_link",
    "link_candidates",
    "numbered_items",
    "sections",
]

_LINE_END = re.compile(r"\r\n?|\n")
_FENCE_MARK = re.compile("```|~~~")
# One or two backquotes, and the same again. Looking behind only after the first is far quicker.
_CODE_SPAN = re.compile(r"(`(?<!``)`?+)(?!`).+?(?<!`)\1(?!`)")
_ADDRESS = re.compile(r"\](?:\(\s*|:[ \t]*)(?:<([^<>\n]+)>|((?:[^\s()]|\([^\s()]*\))+))")


class Section(NamedTuple):
    """A heading, with all that follows up to the next heading that is not below it."""

    level: int
    title: str
    start: int  # of the heading's first line
    end: int


class Fence(NamedTuple):
    """A fenced code block, from the start of its first line to the end of its last."""

    marker: str  # such as "```"
    info: str  # what follows the opening marker
    line: int  # the index of its first line, counted from where the Markdown begins
    start: int
    end: int


class Link(NamedTuple):
    """The address of a link or an image, as it is written."""

    address: str
    start: int
    end: int


def sections(text: str, start: int = 0) -> list[Section]:
    """Every section, in the order of the headings. One in a list item or a quote starts none."""
    parsed = _parse(text, start)
    found: list[Section] = []
    unfinished: list[int] = []  # indexes into `found`, the outermost section first
    for index, token in enumerate(parsed.tokens):
        if token.type != "heading_open" or token.level > 0:
            continue
        level = int(token.tag.removeprefix("h"))
        offset, _ = parsed.range_of(token)
        while unfinished and found[unfinished[-1]].level >= level:
            finished = unfinished.pop()
            found[finished] = found[finished]._replace(end=offset)
        unfinished.append(len(found))
        found.append(Section(level, parsed.tokens[index + 1].content, offset, len(text)))
    return found


def fences(text: str, start: int = 0) -> list[Fence]:
    """Every fenced code block, at any depth. One that is never closed ends with its container."""
    parsed = _parse(text, start)
    return [
        Fence(token.markup, token.info.strip(), token.map[0], *parsed.range_of(token))
        for token in parsed.tokens
        if token.type == "fence" and token.map
    ]


class Code:
    """Where a text has code. It is parsed only for a place that the quick tests leave in doubt."""

    def __init__(self, text: str, start: int = 0) -> None:
        self._text = text
        self._start = start

    def holds(self, offset: int) -> bool:
        """Whether a place is in a fence, or between backquotes on one line."""
        index = bisect_right(self._spans, offset, key=lambda span: span[0])
        is_in_span = index > 0 and offset < self._spans[index - 1][1]
        return is_in_span or self.is_fenced(offset)

    def is_fenced(self, offset: int) -> bool:
        return self._fence_at(offset) is not None

    def language_at(self, offset: int) -> str:
        """That of the fence around a place, in lower case; or else the empty string."""
        fence = self._fence_at(offset)
        return fence.info.partition(" ")[0].lower() if fence else ""

    def _fence_at(self, offset: int) -> Fence | None:
        if offset < self._first_marked_line:
            return None
        index = bisect_right(self._fences, offset, key=lambda fence: fence.start)
        if index > 0 and offset < self._fences[index - 1].end:
            return self._fences[index - 1]
        return None

    @cached_property
    def _first_marked_line(self) -> int:
        """No fence can start before this."""
        mark = _FENCE_MARK.search(self._text, self._start)
        return self._text.rfind("\n", 0, mark.start()) + 1 if mark else len(self._text)

    @cached_property
    def _fences(self) -> list[Fence]:
        return fences(self._text, self._start)

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        return [match.span() for match in _CODE_SPAN.finditer(self._text, self._start)]


def numbered_items(text: str, start: int = 0) -> list[int]:
    """The index of each line on which an item of an ordered list starts."""
    return [
        token.map[0]
        for token in _parse(text, start).tokens
        if token.type == "list_item_open" and token.info and token.map
    ]


def link_candidates(text: str, start: int = 0) -> Iterator[Link]:
    """All that has the shape of a link's address. Ask `is_link` about those that matter.

    The parser gives no places inside a paragraph, and most texts need not be parsed at all.
    """
    start = text.find("]", start)  # This passes over text many times as fast as `re` does.
    if start < 0:
        return
    for match in _ADDRESS.finditer(text, start):
        group = match.lastindex or 0
        yield Link(match[group], *match.span(group))


def is_link(candidate: Link, text: str, start: int = 0) -> bool:
    """Whether a candidate is the address of a real link, and not an example in code."""
    return unquote(candidate.address) in _parse(text, start).addresses_at(candidate.start)


class _Parsed:
    """The blocks of one text. What is inside a paragraph is parsed only if a link is in doubt."""

    def __init__(self, text: str, start: int) -> None:
        self._environment: dict[str, Any] = {}  # the parser keeps link definitions here
        self.tokens = _block_parser().parse(text[start:], self._environment)
        line_ends = (match.end() for match in _LINE_END.finditer(text, start))
        self._line_starts = [start, *line_ends, len(text)]
        self._addresses: dict[int, set[str]] = {}  # by the index of a paragraph

    def range_of(self, token: Token) -> tuple[int, int]:
        assert token.map
        first_line, next_line = token.map
        return self._line_starts[first_line], self._line_starts[next_line]

    def addresses_at(self, offset: int) -> set[str]:
        """The links of the paragraph or heading at an offset; elsewhere, those defined there."""
        index = bisect_right(self._paragraphs, offset, key=lambda token: self.range_of(token)[0])
        if index and offset < self.range_of(self._paragraphs[index - 1])[1]:
            return self._addresses_in(index - 1)
        line = bisect_right(self._line_starts, offset) - 1
        return self._definitions.get(line, set()) & self._all_addresses

    @cached_property
    def _paragraphs(self) -> list[Token]:
        return [token for token in self.tokens if token.type == "inline"]

    @cached_property
    def _definitions(self) -> dict[int, set[str]]:
        """The address on each line of the form `[label]: address`."""
        references = self._environment.get("references", {}).values()
        return {reference["map"][0]: {unquote(reference["href"])} for reference in references}

    @cached_property
    def _all_addresses(self) -> set[str]:
        return set[str]().union(*map(self._addresses_in, range(len(self._paragraphs))))

    def _addresses_in(self, index: int) -> set[str]:
        if index not in self._addresses:
            parser, content = _block_parser(), self._paragraphs[index].content
            self._addresses[index] = {
                unquote(str(token.attrs.get("href") or token.attrs.get("src") or ""))
                for token in parser.inline.parse(content, parser, self._environment, [])
                if token.type in ("link_open", "image")
            }
        return self._addresses[index]


@lru_cache(maxsize=256)
def _parse(text: str, start: int) -> _Parsed:
    return _Parsed(text, start)


@cache
def _block_parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    # Prompts are full of XML-like tags, and a model reads on through them as Markdown.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
    parser.core.ruler.enableOnly(["normalize", "block"])
    return parser
