"""Split a source into text, interpolations and directive lines.

Prompts are mostly prose, so the scanner never looks at it: `str.find` jumps to the next `@`, `{{`
or fence marker, and Python code runs only there.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto


class Token(Enum):
    TEXT = auto()
    INSERT = auto()  # from `{{` to `}}`
    DIRECTIVE = auto()  # from `@` to the end of its line
    COMMENT = auto()
    LITERAL_FENCE = auto()  # the inside of a plain fence, which also arrives as TEXT
    FENCE_START = auto()  # the opener of a `+mds` or `+vars` fence
    FENCE_END = auto()
    UNCLOSED_INSERT = auto()
    UNCLOSED_FENCE = auto()


Span = tuple[Token, int, int]

KEYWORDS = frozenset(
    "if elseif else end for define import export include extends block message".split()  # noqa: SIM905
)
NEAR_MISSES = {
    **dict.fromkeys(("elif", "elsif"), "elseif"),
    **dict.fromkeys(("endif", "endfor", "enddefine", "endblock", "endmessage"), "end"),
}
STRING = r""""[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'"""

WORD = re.compile(r"@([\w./-]*)")
_INSERT_END = re.compile(rf"""[^"'}}]*(?:(?:{STRING}|}}(?!}}))[^"'}}]*)*}}}}""", re.DOTALL)
_OPENER = re.compile(
    r"([ \t>]*(?:(?:[-*+]|[0-9]{1,9}[.)])[ \t][ \t>]*)*)(?:(`{3,}(?!`))[^`\n]*|(~{3,}).*)$",
    re.MULTILINE,
)
_CLOSER = re.compile(r"([ \t>]*)(?:`+|~+)[ \t]*$", re.MULTILINE)


def is_directive(word: str) -> bool:
    """Whether `@word` is a directive or a near miss of one, and not a mention."""
    return word in KEYWORDS or word.lower() in KEYWORDS or word.lower() in NEAR_MISSES


def scan(
    text: str,
    position: int,
    end: int,
    *,
    directives: bool = True,
    inserts: bool = True,
    fences: bool = True,
) -> Iterator[Span]:
    def find(marker: str, start: int) -> int:
        # One character is found at memory speed, and most markers are rare or absent.
        found = text.find(marker[0], start, end)
        if found >= 0 and len(marker) > 1:
            found = text.find(marker, found, end)
        return end if found < 0 else found

    pending = position  # where the text that has not been yielded starts
    at = find("@", position) if directives else end
    braces = find("{{", position) if inserts else end
    ticks = find("```", position) if fences else end
    tildes = find("~~~", position) if fences else end
    while (hit := min(at, braces, ticks, tildes)) < end:
        if hit == braces:
            position = hit + 2
            if hit > pending and text[hit - 1] == "\\":
                yield Token.TEXT, pending, hit - 1
                pending = hit
            elif closed := _INSERT_END.match(text, position, end):
                yield Token.TEXT, pending, hit
                pending = position = closed.end()
                yield Token.INSERT, hit, position
            else:
                yield Token.UNCLOSED_INSERT, hit, position
        else:
            line, line_end = text.rfind("\n", 0, hit) + 1, find("\n", hit)
            if hit == at:
                at = find("@", line_end)
                before, word = text[line:hit].lstrip(" \t"), WORD.match(text, hit)
                assert word
                if before == "\\":
                    yield Token.TEXT, pending, hit - 1
                    pending = hit
                elif not before and (is_directive(word[1]) or text.startswith("@#", hit)):
                    yield Token.TEXT, pending, line
                    yield Token.DIRECTIVE if word[1] else Token.COMMENT, hit, line_end
                    pending = position = min(line_end + 1, end)
            elif opener := _OPENER.match(text, line, end):
                inside_end, position = find_closer(text, opener, end)
                if position < 0:
                    yield Token.UNCLOSED_FENCE, hit, line_end
                    return
                kept, flags = _split_flags(text, opener) if "+" in opener[0] else (0, None)
                if flags:
                    yield Token.TEXT, pending, kept
                    yield Token.TEXT, line_end, line_end + 1
                    yield Token.FENCE_START, hit, line_end
                    on = {"directives": "+mds" in flags, "inserts": "+vars" in flags}
                    yield from scan(text, line_end + 1, inside_end, fences=False, **on)
                    yield Token.FENCE_END, inside_end, position
                    pending = inside_end
                else:
                    yield Token.LITERAL_FENCE, line_end + 1, inside_end
            elif hit == ticks:
                ticks = find("```", line_end)
            else:
                tildes = find("~~~", line_end)
        if at < position:
            at = find("@", position)
        if braces < position:
            braces = find("{{", position)
        if ticks < position:
            ticks = find("```", position)
        if tildes < position:
            tildes = find("~~~", position)
    yield Token.TEXT, pending, end


def match_opener(text: str, line: int) -> re.Match[str] | None:
    """The fence opener on the line that starts at `line`, if it is one."""
    return _OPENER.match(text, line)


def find_closer(text: str, opener: re.Match[str], end: int) -> tuple[int, int]:
    """Where the line that closes a fence starts and ends, or (-1, -1)."""
    marker, quotes = opener[2] or opener[3], opener[1].count(">")
    position = opener.end()
    while (found := text.find(marker, position, end)) >= 0:
        line = text.rfind("\n", 0, found) + 1
        closer = _CLOSER.match(text, line, end)
        if closer and closer[1].count(">") <= quotes:
            return line, closer.end()
        if (position := text.find("\n", found, end)) < 0:
            break
    return -1, -1


def _split_flags(text: str, opener: re.Match[str]) -> tuple[int, list[str]]:
    """Where an opener ends without its closing `+mds` and `+vars` words, and those words."""
    start = max(opener.end(2), opener.end(3))
    info, flags = text[start : opener.end()], list[str]()
    while len(flags) < 2 and (words := info.rsplit(None, 1)) and words[-1] in ("+mds", "+vars"):
        flags.append(words.pop())
        info = "".join(words)
    return start + len(info), flags
