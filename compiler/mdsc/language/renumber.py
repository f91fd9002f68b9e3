"""Number ordered lists afresh, so that a conditional step leaves no gap.

This does not use a CommonMark parser, for which a list that has lost its step 1 can stop being one.
"""

import re
from functools import lru_cache

from msgspec import Struct

from mdsc.language.scanner import fenced

_LINE = re.compile(
    r"([ \t>]*)(?:([0-9]{1,9})(?=[.)](?:[ \t]|$))|([-*+][ \t]|#{1,6}[ \t]|```|~~~|---+$))?"
)


class _List(Struct):
    indent: int
    number: int = 0
    shift: int = 0  # how much wider the current item's number became


@lru_cache(maxsize=64)  # most outputs have the same text for every host
def renumber(text: str) -> str:
    lines: list[str] = []
    lists: list[_List] = []
    position, after_blank = 0, False
    fences = list(fenced(text))[::-1]
    for line in text.split("\n"):
        match = _LINE.match(line)
        assert match
        prefix, digits, breaks_paragraph = match.groups()
        indent, is_blank = len(prefix.expandtabs(4)), len(prefix) == len(line)
        while fences and fences[-1][1] <= position:
            fences.pop()
        in_fence = bool(fences) and fences[-1][0] <= position
        if not in_fence and not is_blank and (digits or breaks_paragraph or after_blank):
            # An item ends the lists inside its own; any other block ends those at its depth too.
            while lists and lists[-1].indent > (indent + 1 if digits else indent - 1):
                lists.pop()
        if digits and not in_fence:
            if not lists or indent > lists[-1].indent + 1:
                lists.append(_List(indent))
            current = lists[-1]
            current.number += 1
            current.shift = len(str(current.number)) - len(digits)
            new = _shifted(prefix, lists[:-1]) + str(current.number) + line[match.end() :]
        else:
            owners = [each for each in lists if each.indent < indent and not is_blank]
            new = _shifted(prefix, owners) + line[len(prefix) :]
        lines.append(new)
        position += len(line) + 1
        after_blank = is_blank
    return "\n".join(lines)


def _shifted(prefix: str, owners: list[_List]) -> str:
    """An item's later lines must move with its text, or they fall out of it."""
    shift = sum(each.shift for each in owners)
    return prefix + " " * shift if shift >= 0 else prefix.removesuffix(" " * -shift)
