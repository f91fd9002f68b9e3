"""The sections and links of compiled Markdown.

Links take a real parser, which is loaded only to confirm that one is broken. Headings are looked
for on every build, where loading it would take a tenth of the time.
"""

import re
from collections.abc import Iterator

from mdsc.language.scanner import fenced

Stretch = tuple[int, int]

_HEADING = re.compile(
    r"""^[ ]{0,3} (?P<marks>\#{1,6}) (?P<title>[ \t].*|) $
    | (?:(?<=\n\n)|\A) (?![-*+>][ ]|[0-9]+[.)][ ]) (?P<line>\S.*) \n (?P<rule>=+|-+) [ \t]* $""",
    re.MULTILINE | re.VERBOSE,
)


def headings(text: str, start: int) -> Iterator[tuple[int, str, int]]:
    """The level, title and offset of each heading after `start`, outside fences and quotes."""
    body, position = text[start:], 0
    for fence_start, fence_end in [*fenced(body), (len(body), 0)]:
        for match in _HEADING.finditer(body, position, fence_start):
            if match["marks"]:
                title = match["title"].rstrip()
                title = title.rstrip("#") if title.rstrip("#").endswith((" ", "\t")) else title
                yield len(match["marks"]), title.strip(), start + match.start()
            else:
                yield 1 if "=" in match["rule"] else 2, match["line"].strip(), start + match.start()
        position = fence_end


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
    from markdown_it import MarkdownIt

    # Prompts are full of XML-like tags, and a model reads on through them as Markdown.
    for block in MarkdownIt("commonmark", {"html": False}).parse(text):
        for token in block.children or ():
            if token.type in ("link_open", "image"):
                yield str(token.attrs.get("href") or token.attrs.get("src") or "")
