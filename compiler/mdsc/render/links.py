"""The relative Markdown links in an output, and the paths that they lead to."""

import posixpath
import re
from urllib.parse import quote, unquote

from msgspec import Struct

from mdsc import markdown

_NOT_A_FILE = re.compile(r"[A-Za-z][\w+.-]*:|[/#~]|.*[{}<>$*]")  # a URL, an anchor, a placeholder


class RelativeLink(Struct, frozen=True):
    """What looks like a relative link. It may yet be an example in code: ask `is_real`."""

    written: markdown.Link
    name: str  # the address, decoded and without its suffix
    suffix: str  # an anchor or a query
    target: str  # the path that it leads to, below `out`

    def pointing_at(self, name: str) -> str:
        """The address, if the file were at another relative path."""
        return quote(name) + self.suffix


def is_real(text: str, link: RelativeLink, body_start: int) -> bool:
    return markdown.is_link(link.written, text, body_start)


def relative_links(text: str, body_start: int, page_path: str) -> list[RelativeLink]:
    links = []
    for written in markdown.link_candidates(text, body_start):
        if _NOT_A_FILE.match(written.address):
            continue
        # Decoding comes after the split, since `%23` is part of a name.
        path = re.split("[#?]", written.address)[0]
        name = unquote(path)
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page_path), name))
        links.append(RelativeLink(written, name, written.address.removeprefix(path), target))
    return links
