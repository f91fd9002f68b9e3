"""Find where two sequences differ, whether they hold lines or words.

This is a patience diff: items that each side has once are matched first, and then the rest between
them. difflib takes cubic time on reordered text with many blank lines, and this stays near linear.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, count, pairwise
from operator import ne
from typing import AnyStr, NamedTuple

_PAIRS_PER_ITEM = 50  # how many possible matches are weighed, for each item of a gap

_Match = tuple[int, int]  # the index of one item in the old sequence, and in the new
# It picks the items to match next.
_Chooser = Callable[[Counter[AnyStr], Counter[AnyStr]], set[AnyStr]]


class Gap(NamedTuple):
    """`old[old_start:old_end]` became `new[new_start:new_end]`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


class _Run(NamedTuple):
    """Matches that are in the same order on both sides, as a chain from the last."""

    last: _Match
    earlier: _Run | None


def gaps(old: Sequence[AnyStr], new: Sequence[AnyStr]) -> list[Gap]:
    """The ranges that differ, in order."""
    rounds = (_unique_items, _rarest_items, _rarest_items)
    return list(_gaps(old, new, Gap(0, len(old), 0, len(new)), rounds))


def _gaps(
    old: Sequence[AnyStr], new: Sequence[AnyStr], within: Gap, rounds: Sequence[_Chooser[AnyStr]]
) -> Iterator[Gap]:
    gap = _without_equal_ends(old, new, within)
    old_start, old_end, new_start, new_end = gap
    old_items, new_items = old[old_start:old_end], new[new_start:new_end]
    if not (old_items or new_items):
        return
    shared = set(old_items).intersection(new_items)
    if not (shared and rounds):
        yield gap
        return

    old_places = [index for index in range(old_start, old_end) if old[index] in shared]
    new_places = [index for index in range(new_start, new_end) if new[index] in shared]
    if [old[index] for index in old_places] == [new[index] for index in new_places]:
        # This is the usual case: nothing moved.
        yield from _between(zip(old_places, new_places, strict=True), gap)
        return
    chosen = rounds[0](Counter(old_items), Counter(new_items))
    for part in _between(_longest_run(old, new, gap, chosen), gap):
        if old[part.old_start : part.old_end] != new[part.new_start : part.new_end]:
            yield from _gaps(old, new, part, rounds[1:])


def _without_equal_ends(old: Sequence[AnyStr], new: Sequence[AnyStr], gap: Gap) -> Gap:
    old_start, old_end, new_start, new_end = gap
    head = _equal_start(old[old_start:old_end], new[new_start:new_end])
    old_start, new_start = old_start + head, new_start + head
    tail = _equal_start(old[old_start:old_end][::-1], new[new_start:new_end][::-1])
    return Gap(old_start, old_end - tail, new_start, new_end - tail)


def _equal_start(old: Sequence[AnyStr], new: Sequence[AnyStr]) -> int:
    """How many items are the same at the start. A long file has many, so this loop runs in C."""
    differences = compress(count(), map(ne, old, new))
    return next(differences, min(len(old), len(new)))


def _between(matches: Iterable[_Match], within: Gap) -> Iterator[Gap]:
    """What is left of a gap, once these items are matched."""
    first, last = (within.old_start - 1, within.new_start - 1), (within.old_end, within.new_end)
    for (old_index, new_index), (next_old, next_new) in pairwise([first, *matches, last]):
        if next_old > old_index + 1 or next_new > new_index + 1:
            yield Gap(old_index + 1, next_old, new_index + 1, next_new)


def _unique_items(in_old: Counter[AnyStr], in_new: Counter[AnyStr]) -> set[AnyStr]:
    return {item for item, times in in_old.items() if times == 1 and in_new[item] == 1}


def _rarest_items(in_old: Counter[AnyStr], in_new: Counter[AnyStr]) -> set[AnyStr]:
    """As many items as can be afforded. Each costs the number of ways in which it could match."""
    allowance = _PAIRS_PER_ITEM * (in_old.total() + in_new.total())
    chosen = set()
    for cost, item in sorted((times * in_new[item], item) for item, times in in_old.items()):
        allowance -= cost
        if allowance < 0:
            break
        chosen.add(item)
    return chosen


def _longest_run(
    old: Sequence[AnyStr], new: Sequence[AnyStr], gap: Gap, items: set[AnyStr]
) -> list[_Match]:
    """The most matches of these items that keep their order, by Hunt and Szymanski's method."""
    # Each item's places are tried from the last, so that one old item is not matched twice.
    new_places: dict[AnyStr, list[int]] = defaultdict(list)
    for index in reversed(range(gap.new_start, gap.new_end)):
        if new[index] in items:
            new_places[new[index]].append(index)

    # For each length, the run that ends soonest in `new`, and where it ends.
    runs: list[_Run | None] = [None]
    ends = [gap.new_start - 1]
    for old_index in range(gap.old_start, gap.old_end):
        for new_index in new_places.get(old[old_index], []):
            length = bisect_left(ends, new_index)
            if length == len(ends):
                ends.append(new_index)
                runs.append(_Run((old_index, new_index), runs[length - 1]))
            elif new_index < ends[length]:
                ends[length] = new_index
                runs[length] = _Run((old_index, new_index), runs[length - 1])

    matches = []
    run = runs[-1]
    while run:
        matches.append(run.last)
        run = run.earlier
    return matches[::-1]
