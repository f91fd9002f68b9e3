"""What the parser makes of a file, and the questions that tools ask about a place in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeVar

from msgspec import Struct

from mdsc.diagnostics import Diagnostic, Source
from mdsc.documents.loose import LooseFrontMatter
from mdsc.language.front_matter import FrontMatter
from mdsc.language.nodes import Define, Export, Extends, Import, Node, Parameter, Span
from mdsc.language.scanner import Comment, Directive, Fence
from mdsc.language.statements import Block, Body, Branch, Compound, For, If

SpanT = TypeVar("SpanT", bound=Span)
_START = attrgetter("start")


class PlainFile(Struct, frozen=True):
    """What is kept of a file that is literal text, and no template."""

    data: bytes  # as it was saved
    front_matter: LooseFrontMatter
    readings: dict[Hashable, Any]  # what has been found in its text, for all hosts to share


class Syntax:
    """One parsed file."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.front_matter: FrontMatter | None = None
        self.plain: PlainFile | None = None  # If it is set, the body is one piece of text.
        # Front matter that is only text and values: a plain file's, or one that is not YAML.
        self.loose_front_matter: LooseFrontMatter | None = None
        self.body: Body = []
        self.declarations: list[Import | Export | Define | Block] = []
        self.extends: Extends | None = None
        self.errors: list[Diagnostic] = []
        self.names_incomplete = False  # an error hid a declaration, so checking names would mislead

        # These are not part of the tree. Each list is in source order.
        self.directives: list[Directive] = []
        self.comments: list[Comment] = []
        self.fences: list[Fence] = []

        # `scopes` fills these in. Neither covers blocks, which keep their own.
        self.uses: list[Node] = []  # the variables, calls and includes that the linker must check
        self.has_messages = False  # outside defines

        # To list a long block's children anew for each of its lines would take quadratic time.
        self._children: dict[Node, Sequence[Node]] = {}

    @property
    def body_start(self) -> int:
        """The offset after the front matter."""
        return self.front_matter.body_start if self.front_matter else 0

    @cached_property
    def nodes(self) -> list[Node]:
        """The roots of the whole tree in source order, with those in the front matter."""
        nodes: list[Node] = [*self.body]
        nodes += [node for node in self.declarations if type(node) is not Block]
        if self.extends:
            nodes.append(self.extends)
        if self.front_matter:
            for template in self.front_matter.templates.values():
                nodes += template.body
        return sorted(nodes, key=_START)

    def nodes_at(self, offset: int) -> list[Node]:
        """The nodes that hold the character at `offset`, the outermost first."""
        path = []
        node = _holding(self.nodes, offset)
        while node:
            path.append(node)
            if node not in self._children:
                self._children[node] = node.children()
            node = _holding(self._children[node], offset)
        return path

    def directives_around(self, offset: int) -> list[Span]:
        """The header lines that decide whether the text at `offset` is output, the innermost first.

        These are the conditions, loops, defines, blocks and messages around it. A branch also
        depends on the earlier conditions of its `@if`.
        """
        headers: list[Span] = []
        for node in self.nodes_at(offset):
            if isinstance(node, If):
                headers += [branch.header for branch in node.branches if branch.start <= offset]
            elif isinstance(node, Compound | Define):
                headers.append(node.header)
        return headers[::-1]

    def locals_at(self, offset: int) -> dict[str, tuple[Parameter, Define | For]]:
        """The parameters and loop variables that are in scope, each with what binds it."""
        found: dict[str, tuple[Parameter, Define | For]] = {}
        for node in self.nodes_at(offset):
            if isinstance(node, Define):
                found = {parameter.name: (parameter, node) for parameter in node.parameters}
            elif isinstance(node, For) and offset >= node.header.end:
                found |= {name.name: (name, node) for name in (node.key, node.item) if name}
        return found

    def fence_at(self, offset: int) -> Fence | None:
        return _holding(self.fences, offset)

    def has_comment_in(self, node: Compound | Branch | Define) -> bool:
        index = bisect_left(self.comments, node.start, key=_START)
        return index < len(self.comments) and self.comments[index].start < node.end

    def comment_above(self, node: Node) -> str:
        """The text of the `@#` lines directly above a node, such as the description of a define."""
        lines: list[str] = []
        line = self.source.line_of(node.start)
        index = bisect_left(self.comments, node.start, key=_START)
        while index > 0 and self.source.line_of(self.comments[index - 1].start) == line - 1:
            index, line = index - 1, line - 1
            lines.append(self.comments[index].text)
        return "\n".join(reversed(lines))


def _holding(spans: Sequence[SpanT], offset: int) -> SpanT | None:
    """The one that holds `offset`, of spans that are in order and do not overlap."""
    index = bisect_right(spans, offset, key=_START)
    if index and offset < spans[index - 1].end:
        return spans[index - 1]
    return None
