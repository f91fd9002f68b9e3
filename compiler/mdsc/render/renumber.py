"""Number ordered lists afresh, so that a conditional step leaves no gap.

The Markdown parser says which lines are items. It does not say which list an item is in, because
people indent less than CommonMark asks, and put a step's code block at the margin.
"""

import re
from functools import lru_cache

from msgspec import Struct

from mdsc import markdown

_LINE = re.compile(
    r"""(?P<prefix> [ \t>]*)
        (?: (?P<number> [0-9]{1,9}) (?= [.)] (?: [ \t] | $ ) )
          | (?P<block> [-*+][ \t] | \#{1,6}[ \t] | ---+$ ) )?""",
    re.VERBOSE,
)
_CONTAINERS = re.compile(r"^(?:[ \t>]|(?:[-*+]|[0-9]{1,9}[.)])[ \t])++")
_LARGEST_FIRST_STEP = 99  # a larger number that follows a line of text is a year or a status


class _List(Struct):
    """An ordered list that has not ended yet."""

    indent: int
    count: int = 0
    shift: int = 0  # how much wider the current item's number became
    last_written: int = 0  # the number that the author gave the current item
    is_interrupted: bool = False  # by a code block that is not indented below its step

    def is_resumed_by(self, written: int) -> bool:
        """Whether an item after an interruption goes on counting, or starts a new list."""
        is_all_ones = self.count > 1 and self.last_written == 1
        return written > 1 or is_all_ones


@lru_cache(maxsize=64)  # most outputs have the same text for every host
def renumber(text: str) -> str:
    lines = text.split("\n")
    starts = [_split(line) for line in lines]
    if not any(start["number"] for start in starts):
        return text
    fence_lengths = _fence_lengths(lines)
    items = _item_lines(lines, starts, fence_lengths)

    result: list[str] = []
    lists: list[_List] = []  # the outermost first
    fence_end = 0
    follows_blank = False
    for index, (line, start) in enumerate(zip(lines, starts, strict=True)):
        prefix = start["prefix"]
        indent, is_blank = len(prefix.expandtabs(4)), prefix == line
        if start["number"] and index in items:
            number = _count_item(lists, indent, start["number"])
            result.append(_shifted(prefix, lists[:-1]) + str(number) + line[start.end() :])
        else:
            if index in fence_lengths and not start["block"]:
                _interrupt_lists(lists, indent)
            elif index >= fence_end and not is_blank and (start["block"] or follows_blank):
                _end_lists(lists, indent)
            owners = [outer for outer in lists if outer.indent < indent and not is_blank]
            result.append(_shifted(prefix, owners) + line[len(prefix) :])
        if index in fence_lengths:
            fence_end = index + fence_lengths[index]
        follows_blank = is_blank
    return "\n".join(result)


def _split(line: str) -> re.Match[str]:
    match = _LINE.match(line)
    assert match
    return match


def _fence_lengths(lines: list[str]) -> dict[int, int]:
    """How many lines each fence has, by the index of its first.

    Indents and list markers are taken away first, since an inserted value leaves the later lines
    of a step's fence at the margin, and they are still meant as code.
    """
    marked = [index for index, line in enumerate(lines) if "```" in line or "~~~" in line]
    if not marked:
        return {}
    # The parser reads no HTML, so no other line can start or end a fence, and it gets only these.
    # One more stands for the text's last line, where a fence that is never closed ends.
    flat = "".join(_CONTAINERS.sub("", lines[index]) + "\n" for index in marked) + "end\n"
    marked.append(len(lines) - 1)
    lengths = {}
    for fence in markdown.fences(flat):
        count = flat.count("\n", fence.start, fence.end)
        first, last = marked[fence.line], marked[fence.line + count - 1]
        lengths[first] = last - first + 1
    return lengths


def _item_lines(
    lines: list[str], starts: list[re.Match[str]], fence_lengths: dict[int, int]
) -> set[int]:
    """The indexes of the lines that start an item.

    In CommonMark only a step 1 can follow a line of text, and ours may just have been left out.
    So the parser is asked about a copy in which every step is numbered 1, at the same width.
    """
    fenced = {
        line for first, length in fence_lengths.items() for line in range(first + 1, first + length)
    }
    numbered = {index for index, start in enumerate(starts) if start["number"]} - fenced
    steps = {index for index in numbered if not _continues_sentence(index, lines, starts)}
    if steps == numbered and not any(starts[index]["prefix"] for index in steps):
        return steps  # At the margin a step is always an item, and the parser need not be asked.
    copy = ["" if index in fenced else line for index, line in enumerate(lines)]
    for index in steps:
        one = "1".zfill(len(starts[index]["number"]))
        copy[index] = starts[index]["prefix"] + one + lines[index][starts[index].end() :]
    for index in fence_lengths:
        copy[index] = re.sub("[`~]", "x", copy[index])  # Its closing line has been blanked.
    return set(markdown.numbered_items("\n".join(copy)))


def _continues_sentence(index: int, lines: list[str], starts: list[re.Match[str]]) -> bool:
    """Whether a number only stands first on its line because a sentence was wrapped there."""
    if index == 0 or starts[index - 1]["prefix"] == lines[index - 1]:
        return False
    number = int(starts[index]["number"])
    if number > _LARGEST_FIRST_STEP:
        return True
    last_character = lines[index - 1].rstrip()[-1:]
    if not (last_character.isalnum() or last_character == ","):
        return False
    is_below_item = starts[index - 1]["number"] or starts[index - 1]["block"]
    is_above_item = index + 1 < len(lines) and starts[index + 1]["number"]
    return not (is_below_item or is_above_item)


def _count_item(lists: list[_List], indent: int, written: str) -> int:
    """Add an item to the list that it belongs to, and return its new number."""
    _end_lists(lists, indent + 2)  # an item may stand one column off its neighbours
    is_sibling = bool(lists) and indent <= lists[-1].indent + 1
    if is_sibling and lists[-1].is_interrupted and not lists[-1].is_resumed_by(int(written)):
        lists[-1] = _List(indent)
    elif not is_sibling:
        lists.append(_List(indent))
    current = lists[-1]
    current.count += 1
    current.shift = len(str(current.count)) - len(written)
    current.last_written = int(written)
    current.is_interrupted = False
    return current.count


def _end_lists(lists: list[_List], indent: int) -> None:
    """A block ends the lists that are indented as far as it is, or further."""
    while lists and lists[-1].indent >= indent:
        lists.pop()


def _interrupt_lists(lists: list[_List], indent: int) -> None:
    for open_list in lists:
        if open_list.indent >= indent:
            open_list.is_interrupted = True


def _shifted(prefix: str, owners: list[_List]) -> str:
    """An item's later lines must move with its text, or they fall out of it."""
    shift = sum(owner.shift for owner in owners)
    if shift < 0:
        return prefix.removesuffix(" " * -shift)
    return prefix + " " * shift
