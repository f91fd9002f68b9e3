"""Finds private keys: whole blocks, and blocks that lost their end or their start."""

import re
from collections.abc import Iterator

from devflow.scrub.values import Span

_EDGE = re.compile(r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{0,5}")
_LONGEST_BLOCK = 20_000


def _lines(escaped_break: str) -> str:
    """Lines of base64, with whatever a diff, quotation, string or log puts between them."""
    glue = rf"""(?:[\s>+#*"',;|-]|{escaped_break}){{0,80}}+"""
    long_line = rf"(?:{glue}[A-Za-z0-9+/=]{{16,}}+|\s[^\n]{{0,80}}?[A-Za-z0-9+/=]{{60,}}+)"
    return rf"(?:{long_line})++"


_SHORT_LINE = r"""
    (?:(?:\r?\n|(?:\\r)?\\n)[ \t>+-]*+(?![A-Z]?[a-z]++(?![\w+/=]))[A-Za-z0-9+/=]{1,15}+(?=[\r\n"'\\…]|\.\.|\Z))?
"""
_HEADERS = (
    r"(?:(?:[\s>+-]|\\[rn]){1,80}+(?:Proc-Type|DEK-Info|Version|Comment):[^\r\n\\]{0,200}+)*+"
)
_AFTER_BEGIN = _HEADERS + "(?:" + _lines(r"\\{1,2}[rn]") + _SHORT_LINE.strip() + ")?"
# Read backwards from an END line, so the short last line comes first and `\n` is `n\`.
_BEFORE_END = r"(?:(?:[\s>+-]|[rn]\\)*+[A-Za-z0-9+/=]{1,15}+(?![A-Za-z0-9+/=]))?" + _lines(
    r"[rn]?\\{1,2}"
)


def find_private_keys(text: str) -> Iterator[Span]:
    edges = list(_EDGE.finditer(text)) if "PRIVATE KEY" in text else []
    done = 0
    for edge, following in zip(edges, [*edges[1:], None], strict=False):
        if edge.start() < done:
            continue
        start, end = edge.span()
        if edge[1] == "END":
            lines = re.match(_BEFORE_END, text[done:start][::-1])
            if lines:
                yield start - lines.end(), end
        elif following and following[1] == "END" and following.start() - end <= _LONGEST_BLOCK:
            end = following.end()
            yield start, end
        else:
            lines = re.match(_AFTER_BEGIN, text[end : following.start() if following else None])
            end += lines.end() if lines else 0
            yield start, end
        done = end
