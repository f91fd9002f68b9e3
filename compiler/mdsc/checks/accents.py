"""An accent may be stored with its letter or after it, and a check reads both as the same text."""

import re
import unicodedata
from functools import lru_cache

# No ASCII character is ever joined to the one before it, so each of these is composed by itself.
_PIECE = re.compile(r".[^\x00-\x7f]*", re.DOTALL)


def composed(text: str) -> str:
    """With each accent joined to its letter. It is the very same object if they already are."""
    return unicodedata.normalize("NFC", text)


def has_accents(text: str) -> bool:
    return composed(text) != unicodedata.normalize("NFD", text)


def span_in(text: str, match: re.Match[str], group: int = 0) -> tuple[int, int]:
    """Where a match stands in a text, whether that or its composed form was searched."""
    start, end = match.span(group)
    if match.string is text:
        return start, end
    offsets = _offsets(text)
    return offsets[start], offsets[end]


@lru_cache(maxsize=1)  # All the matches in one text are asked about in a row.
def _offsets(text: str) -> list[int]:
    """For each character of the composed text, and for its end, the offset in this one."""
    offsets: list[int] = []
    for piece in _PIECE.finditer(text):
        start, end = piece.span()
        offsets += [min(start + index, end - 1) for index in range(len(composed(piece[0])))]
    return [*offsets, len(text)]
