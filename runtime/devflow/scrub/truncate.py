"""Cuts the middle out of a body that is too long, and keeps the lines that readers depend on."""

import re

from devflow.scrub.values import Span

SMALLEST_LIMIT = 50  # room for the notice and little else

_FIRST_STATUSES = 10  # any more than these yield to the pointer
_NOTICE = "[truncated: {} characters cut here]\n"
_STATUS_LINE = re.compile(
    r"^[ \t>#*`-]*+(?:TRACEABILITY|SCRUB|SECRET-EXPOSED|DEGRADED|COMPLETE|PARTIAL|TRUNCATED"
    r"|THROTTLED|Status\**:|Tracked \(pending\)).*",
    re.MULTILINE,
)
# The sentence that says where the whole text is, such as "The full plan is in docs/plan.md."
_POINTER = re.compile(
    r"(?:^|(?<=\. ))(?:(?!\. ).){0,200}?"
    r"\b(?:(?:full|whole|complete) (?:\w{1,20} ){0,2}(?:plan|report|text|notes|list|details)"
    r"|plan(?: is| lives|:))(?!\w)(?:(?!\. ).){0,500}+\.?",
    re.MULTILINE | re.IGNORECASE,
)
_FENCE = re.compile(r"^[ ]{0,3}(`{3,}+(?!.*`)|~{3,}+)(.*)", re.MULTILINE)


def truncate(text: str, limit: int) -> str:
    """The text in at most `limit` characters. Line 1 has first claim on them, then status lines,
    pointer sentences and the last line; the text's start and end share what is left."""
    if len(text) <= limit:
        return text
    room = limit - len(_NOTICE.format(len(text))) - 1
    head = text.find("\n") + 1
    head = head if head <= room else 0
    room -= head

    tail = text.rfind("\n", 0, len(text.rstrip())) + 1
    for_last_line = min(len(text) - tail, room // 4)  # so that many status lines cannot oust it
    kept: list[Span] = []
    for start, end in _landmarks(text, head, tail):
        if end - start < room - for_last_line:
            kept.append((start, end))
            room -= end - start + 1
    tail = tail if len(text) - tail <= room else len(text)
    room -= len(text) - tail

    # A cut through a code block needs a fence on each side of it.
    fences = min(room, 2 * max((len(fence[1]) + 1 for fence in _FENCE.finditer(text)), default=0))
    room -= fences
    head = _break_near(text, head + room * 2 // 3, head)
    tail = _break_near(text, tail - room // 3, tail)
    head = next((start for start, end in kept if start < head < end), head)
    tail = next((end for start, end in kept if start < tail < end), tail)

    middle = [text[start:end] + "\n" for start, end in sorted(kept) if head <= start < tail]
    closer, opener = _open_fence(text, head), _open_fence(text, tail)
    if len(closer + opener) > fences:
        closer = opener = ""
    opening = text[:head].removesuffix("\n") + "\n" if head else ""
    notice = _NOTICE.format(tail - head - sum(map(len, middle)))
    return "".join([opening, closer, notice, *middle, opener, text[tail:]])


def _landmarks(text: str, start: int, end: int) -> list[Span]:
    statuses = [match.span() for match in _STATUS_LINE.finditer(text, start)]
    blanked = _STATUS_LINE.sub(lambda match: " " * len(match[0]), text)
    pointers = [match.span() for match in _POINTER.finditer(blanked, start)]
    ranked = statuses[:_FIRST_STATUSES] + pointers + statuses[_FIRST_STATUSES:]
    return [span for span in ranked if span[0] < end]


def _break_near(text: str, wanted: int, bound: int) -> int:
    """The start of a line, else of a word, close to `wanted` on the side of `bound`."""
    for gap in "\n ":
        if bound <= wanted:
            found = text.rfind(gap, max(bound - 1, wanted - 200, 0), wanted)
        else:
            found = text.find(gap, wanted, min(bound, wanted + 200))
        if found >= 0:
            return found + 1
    return wanted


def _open_fence(text: str, position: int) -> str:
    """The fence line of the code block that a position is in, if it is in one."""
    opened = ""
    for fence in _FENCE.finditer(text, 0, position):
        if not opened:
            opened = fence[1]
        elif fence[1].startswith(opened) and not fence[2].strip():
            opened = ""
    return opened and opened + "\n"
