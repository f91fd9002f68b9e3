"""A review as Markdown, for a pull request comment or a job summary.

Everything that comes from the project stands in a code span or a fence that it cannot close.
"""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from mdsc.diagnostics import count
from mdsc.diagnostics.invisible import spell_out
from mdsc.review.budgets import BudgetUse, Load
from mdsc.review.comparison import Review
from mdsc.review.diff.alignment import Row
from mdsc.review.diff.records import Change, File
from mdsc.review.failures import Failure
from mdsc.review.loosening.record import Loosening, some
from mdsc.review.reports import excerpts, wording
from mdsc.review.reports.wording import clipped

LIMIT = 65_536  # GitHub counts characters; counting bytes is safe however it counts them.
_RESERVED = 2000  # for headings, and for saying what was left out
_CHANGE_BYTES = 8000
_LINE_WIDTH = 1000
_MESSAGE_WIDTH = 800
_CAUSES_SHOWN = 5
_OUTPUTS_SHOWN = 20
_SWAPS_SHOWN = 8
# Words and punctuation that GitHub takes for neither markup, a link, a mention nor an emoji.
_PLAIN = re.compile(r"(?:[^\W_]|(?<=[^\W_])_|[ ,.;()'/=-]|:(?!//|[a-z]))*")
_SIZES_HEADER = "| Output | Before | After | Change |\n|---|--:|--:|--:|"
_LOADS_HEADER = "| Budget | {} | Size | Limit | Room |\n|---|---|--:|--:|--:|"


class _Section(Struct):
    """A list or a table, of which only the first items may fit."""

    heading: str
    noun: str
    total: int
    items: Iterable[str]
    share: float  # of the room that is left when its turn comes
    table_header: str = ""
    kept: list[str] = []

    def fill(self, room: int) -> int:
        """Keep the items that fit in its share of the room. Returns the bytes that they take."""
        taken = 0
        for item in self.items:
            size = len(item.encode()) + 1
            if taken + size > room * self.share:
                break
            self.kept.append(item)
            taken += size
        return taken

    def lines(self) -> Iterator[str]:
        if self.total:
            yield from ("", f"### {self.heading}", "")
            if self.table_header:
                yield self.table_header
            yield from self.kept
        if len(self.kept) < self.total:
            rest = count(self.total - len(self.kept), self.noun)
            yield ""
            yield (
                f"**Left out to fit: {rest} of {self.total:,}.** "
                "`mdsc diff --format html` shows everything."
            )


def as_markdown(review: Review) -> str:
    lines = list(_opening(review))
    overruns, failures, loosened = _overruns(review), _failures(review), _loosened(review)
    changes, sizes, budgets = _changes(review), _sizes(review), _budgets(review)
    room = LIMIT - _RESERVED - len("\n".join(lines).encode())
    for section in (loosened, overruns, failures, budgets, changes, sizes):
        room -= section.fill(room)
    for section in (overruns, failures, loosened, changes, sizes, budgets):
        lines += section.lines()
    return "\n".join(lines).rstrip("\n")


def _opening(review: Review) -> Iterator[str]:
    yield f"## Compiled prompts: {review.headline.lower()}\n"
    against = f"Against {_prose(str(review.base))}."
    if review.files:
        against += f" Bytes in all: {wording.movement(review.bytes_before, review.bytes_after)}."
    yield against
    for notice in review.all_notices:
        yield f"\n> {_prose(notice)}"


# Sections


def _overruns(review: Review) -> _Section:
    rows = [_load(budget, copies) for budget in review.budgets for copies in budget.over]
    header = _LOADS_HEADER.format("Exceeded by")
    return _Section("❌ Over budget", "overrun", len(rows), rows, 0.25, header)


def _failures(review: Review) -> _Section:
    failures = excerpts.failed_checks(review)
    return _Section("❌ Failing checks", "failure", len(failures), map(_failure, failures), 0.15)


def _loosened(review: Review) -> _Section:
    items = map(_loosening, review.loosened)
    return _Section("⚠️ Loosened checks", "loosened check", len(review.loosened), items, 0.6)


def _changes(review: Review) -> _Section:
    return _Section("Changes", "change", len(review.changes), map(_change, review.changes), 0.85)


def _sizes(review: Review) -> _Section:
    resized = [file for file in review.files_with_moves_joined if file.delta]
    resized.sort(key=lambda file: -abs(file.delta))
    return _Section("Bytes", "output", len(resized), map(_size, resized), 1, _SIZES_HEADER)


def _budgets(review: Review) -> _Section:
    items = []
    if review.files or review.loosened:
        for budget in review.budgets:
            loads = excerpts.leading_in_text(budget)
            if loads:
                items.append("\n".join(_load(budget, copies) for copies in loads))
    header = _LOADS_HEADER.format("Fullest within it")
    return _Section("Budgets", "budget", len(items), items, 0.25, header)


# Items


def _load(budget: BudgetUse, copies: list[Load]) -> str:
    load = copies[0]
    subject = _code(load.subject) + wording.copies(copies)
    room = wording.room(load)
    if load.is_over:
        room = f"**{room}**"
    sizes = wording.movement(load.before, load.after)
    return _cells(_code(budget.name), subject, sizes, wording.limit(budget), room)


def _failure(failure: Failure) -> str:
    item = f"- {_prose(failure.diagnostic.message)}"
    if failure.diagnostic.location:
        item += f" ({_code(str(failure.diagnostic.location))})"
    subjects = wording.found_in(failure)
    if subjects:
        item += f", for {_code(subjects)}"
    return item


def _loosening(loosening: Loosening) -> str:
    side = " in the base" if loosening.in_base else ""
    return f"- {_prose(loosening.message)} ({_code(loosening.place)}{side})"


def _size(file: File) -> str:
    before, after = wording.size(file.before), wording.size(file.after)
    return _cells(_code(file.path), before, after, wording.signed(file.delta))


def _change(change: Change) -> str:
    whole = change.whole
    paths = [f"- {_code(path)}" for path in list(whole.outputs)[:_OUTPUTS_SHOWN]]
    if len(whole.outputs) > _OUTPUTS_SHOWN:
        paths.append(f"- and {len(whole.outputs) - _OUTPUTS_SHOWN:,} more")
    blocks = [
        f"#### {_heading(change)}",
        f"Reaches {_prose(wording.reach(whole))}.",
        *_diff(change),
        "<details><summary>Outputs</summary>",
        "\n".join(paths),
        "</details>\n",
    ]
    return "\n\n".join(blocks)


def _heading(change: Change) -> str:
    places = []
    for cause in change.causes[:_CAUSES_SHOWN]:
        place = _code(str(cause))
        remark = wording.remark(cause)
        if remark:
            place += f" ({_prose(remark)})"
        places.append(place)
    parts = [wording.title(change), ", ".join(places)]
    return ": ".join(part for part in parts if part)


def _diff(change: Change) -> Iterator[str]:
    """The blocks that show a change's lines: a fence, and notes below it."""
    entries = list(_diff_entries(change))
    lines: list[str] = []
    notes: dict[str, None] = {}
    size = shown = 0
    for entry in entries:
        if size > _CHANGE_BYTES:
            break
        if isinstance(entry, str):
            texts, note = [entry], ""
        else:
            row = excerpts.exposed(entry)
            texts, note = list(_diff_lines(row)), _changed_words(row)
        lines += texts
        if note:
            notes[f"- {note}"] = None
        size += len("\n".join([*texts, note]).encode())
        shown += 1
    if lines:
        text = "\n".join(lines)
        fence = "`" * max(3, _longest_backticks(text) + 1)
        yield f"{fence}diff\n{text}\n{fence}"
    if notes:
        yield "\n".join(notes)
    if shown < len(entries):
        yield f"**Left out to fit: {count(len(entries) - shown, 'more line')}.**"


def _diff_entries(change: Change) -> Iterator[Row | str]:
    """The rows of each wording. If there are several wordings, a label comes before each."""
    found = list(excerpts.excerpts(change))
    for excerpt in found:
        if len(found) > 1:
            label = wording.reach(excerpt.effect)
            if excerpt.is_partial:
                label += "; without the lines above"
            yield f"@@ {spell_out(label)} @@"
        yield from excerpt.rows


def _diff_lines(row: Row) -> Iterator[str]:
    if not row.changed:
        yield f"  {spell_out(clipped(excerpts.line_of(row).text))}"
        return
    for sign, line in (("-", row.old), ("+", row.new)):
        if line:
            text = spell_out("".join(piece.text for piece in excerpts.abridged(line)))
            if len(text) > _LINE_WIDTH:
                rest = count(len(text) - _LINE_WIDTH, "character")
                text = f"{text[:_LINE_WIDTH]}… ({rest} left out)"
            yield f"{sign} {text}"


def _changed_words(row: Row) -> str:
    """A fence cannot highlight words, so those of a long line are listed below it."""
    if not (row.changed and row.old and row.new and len(row.new.text) > wording.LONG_LINE):
        return ""
    swaps = []
    for was, now in zip(row.old.pieces, row.new.pieces, strict=True):
        sides = {"del": was.text.strip(" \t"), "ins": now.text.strip(" \t")}
        marked = [f"<{tag}>{_code(clipped(text))}</{tag}>" for tag, text in sides.items() if text]
        if now.changed and marked:
            swaps.append(" ".join(marked))
    return some(list(dict.fromkeys(swaps)), _SWAPS_SHOWN)


# Keeping text as text


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _code(text: str) -> str:
    text = spell_out(clipped(text, _MESSAGE_WIDTH))
    if "`" not in text and text == text.strip():
        return f"`{text}`"
    ticks = "`" * (_longest_backticks(text) + 1)
    return f"{ticks} {text} {ticks}"


def _prose(message: str) -> str:
    """Our own sentence, with what it quotes as code; or all as code, if it holds any markup."""
    parts = wording.split_quotations(clipped(message, _MESSAGE_WIDTH))
    if not _PLAIN.fullmatch(spell_out("".join(parts[::2]))):
        return _code(message)
    parts[1::2] = map(_code, parts[1::2])
    return "".join(parts)


def _cells(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
