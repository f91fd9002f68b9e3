"""Line up two texts: which line became which, and which of their words changed."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise, zip_longest

from msgspec import Struct

from mdsc.review.diff.sequences import Gap, gaps

# The index of an old line, and of the new line that it became. None stands for a missing side.
LinePair = tuple[int | None, int | None]

# Scripts that put no space between words: Thai, Lao, Tibetan, Myanmar, Khmer, Chinese and Japanese.
# Each of their characters counts as a word.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
_UNSPACED_CHARACTER = f"([{_UNSPACED}])"
_ASCII_WORD = re.compile(r"\w+|\s+|.")
_MOST_LINE_PAIRS = 2500  # Past this, lines are paired in order.
_ALIKE = 0.3  # the share of their words that two lines need for one to be an edit of the other


class Piece(Struct, frozen=True):
    """Part of a line."""

    text: str
    changed: bool = False


class Line(Struct, frozen=True):
    """A line of one side. Its pieces are unchanged and changed by turns."""

    number: int
    pieces: tuple[Piece, ...]

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


class Row(Struct, frozen=True):
    """A line that was removed (no `new`), added (no `old`), edited, or is there for context."""

    old: Line | None
    new: Line | None
    changed: bool = True


def hunks(old_text: str, new_text: str) -> Iterator[list[Row]]:
    """Every difference between two texts."""
    old, new = split_lines(old_text), split_lines(new_text)
    for gap in gaps(old, new):
        rows = [row(old, new, pair) for pair in pair_lines(old, new, gap)]
        yield with_context(old, new, gap, rows)


def split_lines(text: str) -> list[str]:
    """Lines without their line feeds. A text that lacks its last one ends in a line saying so."""
    lines = text.split("\n")
    if last := lines.pop():
        lines += [last, "\\ no line feed at the end"]
    return lines


# Lines


def pair_lines(old: Sequence[str], new: Sequence[str], gap: Gap) -> list[LinePair]:
    """Each old line of a gap beside the new line that it became, if any."""
    olds, news = range(gap.old_start, gap.old_end), range(gap.new_start, gap.new_end)
    if not 1 < len(olds) * len(news) <= _MOST_LINE_PAIRS:
        return list(zip_longest(olds, news))

    scores = _best_scores([old[index] for index in olds], [new[index] for index in news])
    pairs: list[LinePair] = []
    down = across = 0
    while down < len(olds) or across < len(news):
        score = scores[down][across]
        if down < len(olds) and score == scores[down + 1][across]:
            pairs.append((olds[down], None))
            down += 1
        elif across < len(news) and score == scores[down][across + 1]:
            pairs.append((None, news[across]))
            across += 1
        else:
            pairs.append((olds[down], news[across]))
            down += 1
            across += 1
    return pairs


def _best_scores(old: list[str], new: list[str]) -> list[list[float]]:
    """At `[down][across]`, the most likeness that pairing `old[down:]` with `new[across:]` has."""
    old_words, new_words = list(map(_vocabulary, old)), list(map(_vocabulary, new))
    scores = [[0.0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for down in reversed(range(len(old))):
        for across in reversed(range(len(new))):
            these, those = old_words[down], new_words[across]
            likeness = 2 * len(these & those) / (len(these) + len(those) or 1)
            best = max(scores[down + 1][across], scores[down][across + 1])
            if likeness >= _ALIKE:
                best = max(best, scores[down + 1][across + 1] + likeness)
            scores[down][across] = best
    return scores


def _vocabulary(line: str) -> set[str]:
    if not line.isascii():
        line = re.sub(_UNSPACED_CHARACTER, r" \1 ", line)
    return set(line.split())


# Words


@lru_cache(maxsize=4096)
def word_gaps(old: str, new: str) -> tuple[Gap, ...]:
    """The characters that differ, in whole words."""
    old_words, new_words = _words(old), _words(new)
    old_starts = list(accumulate(map(len, old_words), initial=0))
    new_starts = list(accumulate(map(len, new_words), initial=0))
    found: list[Gap] = []
    for gap in gaps(old_words, new_words):
        old_start, new_start = old_starts[gap.old_start], new_starts[gap.new_start]
        if found and _is_only_a_separator(old[found[-1].old_end : old_start]):
            old_start, _, new_start, _ = found.pop()
        found.append(Gap(old_start, old_starts[gap.old_end], new_start, new_starts[gap.new_end]))
    return tuple(found)


def _words(line: str) -> list[str]:
    """Words, runs of space, and single other characters. Together they are the whole line."""
    if line.isascii():
        return _ASCII_WORD.findall(line)
    words: list[str] = []
    for word in re.findall(rf"[^\W{_UNSPACED}]+|\s+|.", line):
        if words and unicodedata.category(word[0]).startswith("M"):
            words[-1] += word  # An accent cannot be shown apart from its letter.
        else:
            words.append(word)
    return words


def _is_only_a_separator(text: str) -> bool:
    """Two edits read better as one if they have only space, or one sign, between them."""
    text = text.strip()
    return len(text) < 2 and not text.isalnum()


# Rows


def row(old: Sequence[str], new: Sequence[str], pair: LinePair) -> Row:
    """An old line beside a new one, with the changed words marked."""
    old_index, new_index = pair
    edits: tuple[Gap, ...] = ()
    if old_index is not None and new_index is not None:
        edits = word_gaps(old[old_index], new[new_index])
    return Row(
        _line(old, old_index, [(gap.old_start, gap.old_end) for gap in edits]),
        _line(new, new_index, [(gap.new_start, gap.new_end) for gap in edits]),
        changed=None in pair or bool(edits),
    )


def _line(lines: Sequence[str], index: int | None, changed: list[tuple[int, int]]) -> Line | None:
    """A changed piece is empty where only the other side has text."""
    if index is None:
        return None
    text = lines[index]
    cuts = [0, *(offset for start_and_end in changed for offset in start_and_end), len(text)]
    pieces = [
        Piece(text[start:end], changed=number % 2 == 1)
        for number, (start, end) in enumerate(pairwise(cuts))
    ]
    return Line(index + 1, tuple(pieces))


def with_context(old: Sequence[str], new: Sequence[str], gap: Gap, rows: list[Row]) -> list[Row]:
    """The rows of a gap, between the unchanged lines that come before and after it."""
    before = _context(old, new, gap.old_start - 1, gap.new_start - 1)
    after = _context(old, new, gap.old_end, gap.new_end)
    return [*before, *rows, *after]


def _context(old: Sequence[str], new: Sequence[str], old_index: int, new_index: int) -> list[Row]:
    if not (0 <= old_index < len(old) and 0 <= new_index < len(new)):
        return []
    if old[old_index] != new[new_index] or not old[old_index].strip():
        return []
    return [row(old, new, (old_index, new_index))]
