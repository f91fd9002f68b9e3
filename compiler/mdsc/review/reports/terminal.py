"""A review as terminal text."""

from collections.abc import Iterable, Iterator

import click

from mdsc.checks.mismatches import Mismatch
from mdsc.diagnostics import count
from mdsc.diagnostics.formats import Style
from mdsc.diagnostics.invisible import spell_out
from mdsc.review.budgets import FULLEST_SHOWN, BudgetUse, Load
from mdsc.review.comparison import Review
from mdsc.review.diff.alignment import Line, Row, hunks
from mdsc.review.diff.records import Change
from mdsc.review.reports import excerpts, wording

OUTPUTS_SHOWN = 40
FAILURES_SHOWN = 10

BOLD: Style = {"bold": True}
DIM: Style = {"dim": True}
UNDERLINED: Style = {"underline": True}
REVERSED: Style = {"reverse": True}
RED: Style = {"fg": "red"}
GREEN: Style = {"fg": "green"}
YELLOW: Style = {"fg": "yellow"}
CYAN: Style = {"fg": "cyan"}

_MISMATCHES = {"missing": "is new", "differs": "differs", "orphaned": "is no longer built"}
_ROOM_WIDTH = 13


class Terminal:
    """Makes lines for a terminal. All of a project's text goes through `paint`."""

    def __init__(self, colour: bool) -> None:
        self.colour = colour

    def paint(self, text: str, style: Style | None = None) -> str:
        text = spell_out(text)
        if self.colour and style and text:
            return click.style(text, **style)
        return text

    def review(self, review: Review) -> Iterator[str]:
        yield self.paint(f"{review.headline}, against {review.base}.", BOLD)
        for notice in review.all_notices:
            yield self.paint(notice, YELLOW)
        yield from self._section("Over budget", self._overruns(review), RED)
        yield from self._section("Failing checks", self._failures(review), RED)
        yield from self._section("Loosened checks", self._loosened(review), YELLOW)
        yield from self._section("Changes", self._changes(review))
        if review.files:
            yield from self._section("Bytes", self._sizes(review))
        if review.files or review.loosened:
            yield from self._section("Budgets", self._budgets(review))

    def mismatch(self, mismatch: Mismatch, position: str) -> Iterator[str]:
        """How a build differs from a golden."""
        state = _MISMATCHES[mismatch.kind]
        if mismatch.frozen:
            state += ", and is frozen"
        yield self.paint(f"[{position}] {mismatch.file}", BOLD) + f" {state}"
        for rows in hunks(*mismatch.texts):
            first = next(row for row in rows if row.changed)
            yield self.paint(f"@ line {excerpts.line_of(first).number}", CYAN)
            yield from self._rows(rows)

    def _section(
        self, heading: str, body: Iterable[str], colour: Style | None = None
    ) -> Iterator[str]:
        """A section without lines is left out."""
        lines = list(body)
        if lines:
            yield ""
            yield self.paint(heading, BOLD | UNDERLINED | (colour or {}))
        for line in lines:
            yield f"  {line}" if line else ""

    def _overruns(self, review: Review) -> Iterator[str]:
        for budget in review.budgets:
            loads = budget.over
            if loads:
                yield from self._budget(budget, loads[:OUTPUTS_SHOWN])
            if len(loads) > OUTPUTS_SHOWN:
                rest = f"and {len(loads) - OUTPUTS_SHOWN:,} more over the limit"
                yield self.paint(f"{'':{_ROOM_WIDTH}}  {rest}", RED)

    def _failures(self, review: Review) -> Iterator[str]:
        failures = excerpts.failed_checks(review)
        for failure in failures[:FAILURES_SHOWN]:
            error = failure.diagnostic
            place = f"{error.location}: " if error.location else ""
            yield self.paint(place + error.message, RED)
            subjects = wording.found_in(failure)
            if subjects:
                yield self.paint(f"  for {subjects}", DIM)
        if len(failures) > FAILURES_SHOWN:
            yield f"and {len(failures) - FAILURES_SHOWN:,} more; `mdsc check` shows them"

    def _loosened(self, review: Review) -> Iterator[str]:
        for loosening in review.loosened:
            yield self.paint(f"! {loosening.message}", YELLOW)
            yield self.paint(f"  {wording.place(loosening)}", DIM)

    def _changes(self, review: Review) -> Iterator[str]:
        for index, change in enumerate(review.changes):
            if index > 0:
                yield ""
            yield self._heading(change)
            yield self.paint(f"reaches {wording.reach(change.whole)}")
            for excerpt in excerpts.excerpts(change):
                first, *others = excerpt.effect.outputs
                label = f"@ {first}"
                if others:
                    label += f" and {len(others):,} more"
                if excerpt.is_partial:
                    label += ", without the lines above"
                yield self.paint(label, CYAN)
                yield from self._rows(excerpt.rows)

    def _heading(self, change: Change) -> str:
        places = []
        for cause in change.causes:
            place = self.paint(str(cause), BOLD | CYAN)
            remark = wording.remark(cause)
            if remark:
                place += self.paint(f" ({remark})")
            places.append(place)
        parts = [self.paint(wording.title(change), BOLD), ", ".join(places)]
        return ": ".join(part for part in parts if part)

    def _rows(self, rows: Iterable[Row]) -> Iterator[str]:
        added: list[str] = []  # These wait, so that a run of lines reads as old and then new.
        for row in map(excerpts.exposed, rows):
            if row.old and row.new:
                yield from added
                added = []
                if not row.changed:
                    yield self.paint(f"  {wording.clipped(row.new.text)}", DIM)
                    continue
                if not self.colour and len(row.new.text) > wording.LONG_LINE:
                    yield _merged(row.old, row.new)
                    continue
            if row.old:
                yield self._line("-", row.old, RED)
            if row.new:
                added.append(self._line("+", row.new, GREEN))
        yield from added

    def _line(self, sign: str, line: Line, colour: Style) -> str:
        text = self.paint(f"{sign} ", colour)
        for piece in excerpts.abridged(line):
            text += self.paint(piece.text, colour | REVERSED if piece.changed else colour)
        return text

    def _sizes(self, review: Review) -> Iterator[str]:
        """The outputs whose size changed most, in order of their paths, and then the total."""
        files = review.files_with_moves_joined
        resized = [file for file in files if file.delta]
        largest = sorted(resized, key=lambda file: -abs(file.delta))[:OUTPUTS_SHOWN]
        largest.sort(key=lambda file: file.path)
        sizes = [(file.before, file.after) for file in largest]
        *figures, total = _aligned([*sizes, (review.bytes_before, review.bytes_after)])
        for figure, file in zip(figures, largest, strict=True):
            yield self.paint(f"{figure}  {file.path}")
        if len(resized) > len(largest):
            rest = count(len(resized) - len(largest), "smaller change")
            yield f"and {rest}; `--format json` lists all"
        if len(files) > len(resized):
            yield f"{count(len(files) - len(resized), 'output')} changed, but not in size"
        yield f"{total}  all outputs"

    def _budgets(self, review: Review) -> Iterator[str]:
        for budget in review.budgets:
            loads = excerpts.leading_in_text(budget)
            if loads:
                yield from self._budget(budget, loads, others_over=len(budget.over))
            changed = sum(copies[0].changed for copies in budget.within)
            if changed > FULLEST_SHOWN:
                rest = f"and {changed - FULLEST_SHOWN:,} more that changed, with more room"
                yield self.paint(f"{'':{_ROOM_WIDTH}}  {rest}", DIM)

    def _budget(
        self, budget: BudgetUse, loads: list[list[Load]], others_over: int = 0
    ) -> Iterator[str]:
        heading = self.paint(budget.name, BOLD) + self.paint(f" ({wording.limit(budget)})")
        if others_over:
            heading += self.paint(f", besides the {others_over:,} over it", RED)
        yield heading
        for copies in loads:
            load = copies[0]
            room = wording.room(load).rjust(_ROOM_WIDTH)
            rest = f"  {wording.movement(load.before, load.after)}  {load.subject}"
            rest += wording.copies(copies)
            if load.is_over:
                yield self.paint(room + rest, RED)
            elif load.changed:
                yield self.paint(room + rest)
            else:
                yield room + self.paint(rest, DIM)


def _merged(old: Line, new: Line) -> str:
    """Without colour, a long line is shown once, marked as `git diff --word-diff` marks it."""
    text = "~ "
    for was, now in zip(old.pieces, excerpts.abridged(new), strict=True):
        if not now.changed:
            text += now.text
            continue
        if was.text:
            text += f"[-{was.text}-]"
        if now.text:
            text += f"{{+{now.text}+}}"
    return spell_out(text)


def _aligned(sizes: list[tuple[int | None, int | None]]) -> list[str]:
    """Sizes before and after, with their differences, in columns."""
    table = [
        (wording.size(old), "→", wording.size(new), wording.signed((new or 0) - (old or 0)))
        for old, new in sizes
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return [" ".join(map(str.rjust, row, widths)) for row in table]
