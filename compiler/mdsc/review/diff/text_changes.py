"""Find the changed lines of an output, and file each under the edit that caused it."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, partial
from itertools import accumulate, groupby
from typing import NamedTuple

from mdsc.render.outputs import Output
from mdsc.review.diff import alignment
from mdsc.review.diff.alignment import LinePair, Row
from mdsc.review.diff.causes import Causes, OutputRange
from mdsc.review.diff.change_list import ChangeList, is_gone
from mdsc.review.diff.edits import Edits
from mdsc.review.diff.lines import line_gaps, lines_of
from mdsc.review.diff.records import Cause, Effect, reach
from mdsc.review.diff.sequences import Gap

_LIST_NUMBER = re.compile(r"^([ \t>]*)\d+(?=[.)][ \t])", re.MULTILINE)


class _Side:
    """One version of an output, as lines."""

    def __init__(self, output: Output, in_base: bool, is_renumbered: bool) -> None:
        self.output, self.in_base = output, in_base
        self.lines = lines_of(output)
        # Lines are compared by their keys, so that a new step is no edit to every later one.
        self.keys = self.lines
        if is_renumbered:
            self.keys = alignment.split_lines(_LIST_NUMBER.sub(r"\g<1>1", output.text))

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate([len(line) + 1 for line in self.lines], initial=0))

    def range(self, index: int, start: int, end: int) -> OutputRange:
        """Some columns of a line's key, as a range of the output. It is never empty."""
        offset = self._starts[index] + len(self.lines[index]) - len(self.keys[index])
        return OutputRange(self.output, self.in_base, offset + start, offset + max(end, start + 1))

    def whole_line(self, index: int) -> OutputRange:
        return self.range(index, 0, len(self.keys[index]))


class _Versions(NamedTuple):
    """Both versions of an output."""

    old: _Side
    new: _Side

    def keys(self, pair: LinePair) -> tuple[str, str]:
        old_index, new_index = pair
        old_key = "" if old_index is None else self.old.keys[old_index]
        new_key = "" if new_index is None else self.new.keys[new_index]
        return old_key, new_key

    def changed_words(self, pair: LinePair) -> Hashable:
        """What a pair of lines changes, without the text around it."""
        old, new = self.keys(pair)
        if None in pair:
            return pair[0] is None, old, new
        return tuple(
            (old[gap.old_start : gap.old_end], new[gap.new_start : gap.new_end])
            for gap in alignment.word_gaps(old, new)
        )

    def rows(self, pairs: list[LinePair], whole_gap: Gap | None = None) -> Callable[[], list[Row]]:
        """A way to get the rows later. It holds only the outputs, since their lines are large."""
        return partial(_rows, self.old.output, self.new.output, pairs, whole_gap)


def _rows(before: Output, after: Output, pairs: list[LinePair], whole_gap: Gap | None) -> list[Row]:
    """Lines get context only if they are all of a gap."""
    old, new = lines_of(before), lines_of(after)
    rows = [alignment.row(old, new, pair) for pair in pairs]
    if whole_gap is None:
        return rows
    return alignment.with_context(old, new, whole_gap, rows)


class _Part(NamedTuple):
    """The lines of a gap that one edit changed."""

    effect: Effect
    lines: slice
    is_explained: bool  # An edit was found for it.


class TextChanges:
    """Adds the edits to outputs' texts to a list of changes."""

    def __init__(self, edits: Edits, changes: ChangeList) -> None:
        self._edits, self._changes, self._causes = edits, changes, Causes(edits)
        self._known: dict[Hashable, list[_Part]] = {}  # Tracing is slow, and most gaps recur.

    def add(self, before: Output, after: Output) -> None:
        is_renumbered = after.entry.rule.spec.renumber
        old, new = _Side(before, True, is_renumbered), _Side(after, False, is_renumbered)
        versions, found = _Versions(old, new), line_gaps(old.keys, new.keys)
        fingerprint = self._causes.fingerprint(before), self._causes.fingerprint(after)
        choices = reach(self._edits.head, after)
        times_seen: Counter[Hashable] = Counter()
        for gap in found:
            pairs = alignment.pair_lines(old.keys, new.keys, gap)
            pairs = self._without_false_pairs(versions, pairs)
            words = tuple(map(versions.changed_words, pairs))
            times_seen[words] += 1
            key = words, times_seen[words], fingerprint
            parts = self._known.get(key)
            if parts is None:
                parts = list(self._split_by_cause(versions, gap, pairs))
                if all(part.is_explained for part in parts):
                    self._known[key] = parts
            whole_gap = gap if len(parts) == 1 else None
            for part in parts:
                rows = versions.rows(pairs[part.lines], whole_gap)
                part.effect.add(after.path, choices, rows)
        if is_renumbered and (pair := _first_renumbered(old.lines, new.lines, found)):
            rows = versions.rows([pair])
            self._changes.effect("renumbered", [], None, rows).add(after.path, choices, rows)

    def _without_false_pairs(self, versions: _Versions, pairs: list[LinePair]) -> list[LinePair]:
        """A line that went with its source did not become its neighbour, however alike they are."""
        if not (self._edits.gone or self._edits.fresh):
            return pairs
        result: list[LinePair] = []
        added: list[LinePair] = []  # These are held back, to keep each source's lines together.
        for old_index, new_index in pairs:
            if old_index is None:
                added.append((None, new_index))
            elif new_index is None:
                result.append((old_index, None))
            elif self._edits.are_unrelated(
                self._causes.of([versions.old.whole_line(old_index)]),
                self._causes.of([versions.new.whole_line(new_index)]),
            ):
                result.append((old_index, None))
                added.append((None, new_index))
            else:
                result += [*added, (old_index, new_index)]
                added = []
        return result + added

    def _split_by_cause(
        self, versions: _Versions, gap: Gap, pairs: list[LinePair]
    ) -> Iterator[_Part]:
        worded = [pair for pair in pairs if "".join(versions.keys(pair)).strip()] or pairs
        causes = {pair: self._causes_of(versions, pair) for pair in worded}
        explained = {pair: found for pair, found in causes.items() if found[0].edited}
        causes = explained or causes
        # A blank line, or the rest of a line that was split, joins its neighbour.
        neighbour = next(iter(causes.values()))
        for pair in pairs:
            neighbour = causes.setdefault(pair, neighbour)

        def edits_behind(pair: LinePair) -> list[Hashable]:
            return [self._edits.identity(cause) for cause in causes[pair]]

        has_words, start = set(worded), 0
        for _, group in groupby(pairs, edits_behind):
            run = list(group)
            # What is around the changed words may vary, and it is still the same effect.
            words = tuple(versions.changed_words(pair) for pair in run if pair in has_words)
            best = min((causes[pair] for pair in run), key=is_gone)
            rows = versions.rows(run, gap if len(run) == len(pairs) else None)
            effect = self._changes.effect("edited", best, words, rows)
            yield _Part(effect, slice(start, start + len(run)), is_explained=bool(explained))
            start += len(run)

    def _causes_of(self, versions: _Versions, pair: LinePair) -> list[Cause]:
        """There are several if the words of one line changed for different reasons."""
        (old, new), (old_index, new_index) = versions, pair
        if old_index is None:
            assert new_index is not None
            return [self._causes.of([new.whole_line(new_index)])]
        if new_index is None:
            return [self._causes.of([old.whole_line(old_index)])]
        causes = []
        for gap in alignment.word_gaps(*versions.keys(pair)) or [Gap(0, 0, 0, 0)]:
            new_words = new.range(new_index, gap.new_start, gap.new_end)
            old_words = old.range(old_index, gap.old_start, gap.old_end)
            causes.append(self._causes.of([new_words, old_words]))
        distinct: dict[Hashable, Cause] = {}
        for cause in causes:
            if cause.edited:
                distinct.setdefault(self._edits.identity(cause), cause)
        return list(distinct.values()) or causes[:1]


def _first_renumbered(old: Sequence[str], new: Sequence[str], found: list[Gap]) -> LinePair | None:
    """The first pair of lines that differ outside the gaps, and so only in their numbers."""
    old_start = new_start = 0
    for gap in [*found, Gap(len(old), len(old), len(new), len(new))]:
        for step in range(gap.old_start - old_start):
            if old[old_start + step] != new[new_start + step]:
                return old_start + step, new_start + step
        old_start, new_start = gap.old_end, gap.new_end
    return None
