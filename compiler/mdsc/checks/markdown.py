"""The sections and links of compiled Markdown. The parser loads slowly, so only when needed."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Stretch = tuple[int, int]


@cache
def _parser(inline: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Prompts are full of XML-like tags, and a model reads on through them as Markdown.
    parser = MarkdownIt("commonmark", {"html": False})
    return parser if inline else parser.disable(["inline", "text_join"])


@lru_cache(maxsize=256)
def headings(text: str, start: int) -> list[tuple[int, str, int]]:
    """The level, title and offset of each heading after `start`."""
    body = text[start:]
    line_starts = list(accumulate((len(line) + 1 for line in body.split("\n")), initial=start))
    tokens = _parser(inline=False).parse(body)
    return [
        (int(token.tag[1]), tokens[index + 1].content, line_starts[token.map[0]])
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.map
    ]


def sections(text: str, start: int, title: str) -> list[Stretch]:
    """Each heading with this title, up to the next heading that is not below it."""
    title = title.lstrip("#").lstrip() if title.lstrip("#").startswith(" ") else title
    if title not in text:
        return []
    found, open_level, open_at = [], 0, 0
    for level, heading, offset in [*headings(text, start), (1, None, len(text))]:
        if level <= open_level:
            found.append((open_at, offset))
            open_level = 0
        if heading == title and not open_level:
            open_level, open_at = level, offset
    return found


def links(text: str) -> Iterator[str]:
    """The targets of links and images, leaving out those in code."""
    for block in _parser(inline=True).parse(text):
        for token in block.children or ():
            if token.type in ("link_open", "image"):
                yield str(token.attrs.get("href") or token.attrs.get("src") or "")
