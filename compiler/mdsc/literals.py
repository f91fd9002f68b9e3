"""Plain words without which a regular expression cannot match.

Looking for a word is many times quicker than `re`, and rules out nearly every text. This reads
only the simplest parts of an expression, and gives up on all that it does not understand.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

# An escape, a set of characters, a count, or one character.
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{[\d,]*\}|.", re.DOTALL)
_LEADING_FLAGS = re.compile(r"(?:\(\?[ims]+\))?")
# Other flags, comments, and escapes that are longer than two characters.
_NOT_UNDERSTOOD = re.compile(r"\(\?[aiLmsux#-]|\\[\dxuUN]")
_SPECIAL = ".^$*+?{}[]\\|()"
_GROUP = re.compile(r"\((?:\?:|(?!\?))(?P<inside>.*)\)", re.DOTALL)
_DEEPEST_GROUP = 3
# When `re` ignores case, it takes these for the letters `i`, `k` and `s` too.
_LIKE_ASCII_LETTERS = "\u0130\u0131\u017f\u212a"
_NO_WORDS = ("",)  # Every text holds the empty word.


class RequiredWords(Struct, frozen=True):
    """Every match holds at least one of the words."""

    words: tuple[str, ...]
    ignores_case: bool = False  # The words are then ASCII, in lower case.

    def may_match(self, text: str) -> bool:
        if self.ignores_case:
            if any(letter in text for letter in _LIKE_ASCII_LETTERS):
                return True
            text = text.encode("ascii", "replace").decode().lower()  # ASCII is far quicker.
        for word in self.words:
            has_its_ends = word[:1] in text and word[-1:] in text  # This is twenty times as fast.
            if has_its_ends and word in text:
                return True
        return False


@lru_cache(maxsize=2048)
def required_words(expression: str) -> RequiredWords:
    """The expression must be valid."""
    flags = _LEADING_FLAGS.match(expression)
    assert flags
    rest = expression[flags.end() :]
    if _NOT_UNDERSTOOD.search(rest):
        return RequiredWords(_NO_WORDS)
    words = _words_of(rest, depth=0)
    if "i" not in flags[0]:
        return RequiredWords(words)
    if all(word and word.isascii() for word in words):
        return RequiredWords(tuple(map(str.lower, words)), ignores_case=True)
    return RequiredWords(_NO_WORDS)


def _words_of(expression: str, depth: int) -> tuple[str, ...]:
    alternatives: list[list[str]] = [[]]
    for item in _top_level_items(expression):
        if item == "|":
            alternatives.append([])
        else:
            alternatives[-1].append(item)
    return tuple(word for items in alternatives for word in _longest_words(items, depth))


def _longest_words(items: list[str], depth: int) -> tuple[str, ...]:
    """Of a sequence of items, either one run of characters or the words of one group."""
    candidates: list[tuple[str, ...]] = []
    word = ""
    for item, following in zip(items, [*items[1:], ""], strict=False):
        is_repeated = following.startswith(("*", "+", "?", "{"))
        character = _character_of(item)
        if character and not is_repeated:
            word += character
            continue
        candidates.append((word,))
        word = ""
        group = _GROUP.fullmatch(item)
        if group and not is_repeated and depth < _DEEPEST_GROUP:
            candidates.append(_words_of(group["inside"], depth + 1))
    return max([*candidates, (word,)], key=lambda words: min(map(len, words)))


def _top_level_items(expression: str) -> Iterator[str]:
    """The tokens, with each outermost group as one."""
    item, depth = "", 0
    for token in _TOKEN.findall(expression):
        item += token
        if token == "(":
            depth += 1
        elif token == ")":
            depth -= 1
        if depth == 0:
            yield item
            item = ""


def _character_of(item: str) -> str | None:
    """The one character that an item matches, if it is that simple."""
    if len(item) == 1 and item not in _SPECIAL:
        return item
    if len(item) == 2 and item[0] == "\\" and not item[1].isalnum():
        return item[1]
    return None
