"""An accent may be stored with its letter or after it, and a check reads both as the same text."""

import re
import unicodedata
from functools import lru_cache

# A letter with its marks after it, or a Korean syllable in its parts.
_DECOMPOSED = re.compile(
    r".[\u0300-\u036f\u3099\u309a]+|[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?"
)


def composed(text: str) -> str:
    """With each accent joined to its letter. Unlike NFC, this exchanges no other character."""
    if text.isascii() or unicodedata.is_normalized("NFC", text):
        return text
    return _DECOMPOSED.sub(_joined, text)


def has_accents(text: str) -> bool:
    return _DECOMPOSED.search(unicodedata.normalize("NFD", text)) is not None


def forms_of(text: str) -> list[str]:
    """The composed text; and then the stored one, in which a pattern may look for stray accents."""
    joined = composed(text)
    return [text] if joined == text else [joined, text]


def span_in(text: str, match: re.Match[str], group: int = 0) -> tuple[int, int]:
    """Where a match stands in a text, whichever of its forms was searched."""
    start, end = match.span(group)
    if match.string is text:
        return start, end
    offsets = _offsets(text)
    return offsets[start], offsets[end]


def _joined(letter: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", letter[0])


@lru_cache(maxsize=1)  # All the matches in one text are asked about in a row.
def _offsets(text: str) -> list[int]:
    """For each character of the composed text, and for its end, the offset in this one."""
    offsets: list[int] = []
    position = 0
    for letter in _DECOMPOSED.finditer(text):
        offsets += range(position, letter.start())
        offsets += [letter.start()] * len(_joined(letter))
        position = letter.end()
    return [*offsets, *range(position, len(text) + 1)]
