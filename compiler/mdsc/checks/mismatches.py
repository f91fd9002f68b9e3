"""A golden that is not what the build makes, and how that is reported."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from os.path import commonprefix
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from mdsc.checks.passages import Passage
from mdsc.diagnostics import Diagnostic, Location
from mdsc.tree import GOLDENS_FOLDER

DIFF_LINES_SHOWN = 12
MOST_EXPLAINED = 200  # Tracing and diffing more mismatches would only delay the report.

MismatchKind = Literal["missing", "orphaned", "differs"]
_CODES = {"missing": "golden-missing", "orphaned": "golden-orphaned", "differs": "golden-differs"}
_MESSAGES = {
    "missing": "there is no {golden} for {subject}",
    "orphaned": "nothing builds the {golden} {subject}",
    "differs": "the build differs from the {golden} of {subject}",
}


class Piece(Struct, frozen=True):
    """Text of an output that a golden holds: all of it, or one line."""

    passage: Passage
    start: int
    text: str


class Mismatch(Struct, frozen=True, dict=True):
    """A golden that is not what the build makes."""

    name: str  # below tests/goldens
    expected: bytes | None  # None if the golden is missing
    actual: bytes | None  # None if it is orphaned
    frozen: bool
    pieces: tuple[Piece, ...] = ()  # where `actual` comes from
    is_doubtful: bool = False  # It is an orphan that may never have been a golden.

    @property
    def kind(self) -> MismatchKind:
        if self.expected is None:
            return "missing"
        return "orphaned" if self.actual is None else "differs"

    @property
    def file(self) -> str:
        return f"{GOLDENS_FOLDER}/{self.name}"

    @property
    def texts(self) -> tuple[str, str]:
        """The golden's text, and the build's."""
        expected, actual = self.expected or b"", self.actual or b""
        return expected.decode(errors="replace"), actual.decode(errors="replace")

    @cached_property
    def diagnostic(self) -> Diagnostic:
        """An error at the source of the first character that differs, with the start of a diff."""
        import difflib

        summary = _summarise([self])
        if self.kind == "missing":
            return summary
        if self.kind == "orphaned":
            return replace(summary, location=Location(self.file))
        old, new = self.texts
        passage, offset = self._origin_of(len(commonprefix([old, new])))
        error = passage.error_at(offset, offset + 1, summary.code, summary.message, summary.hint)
        diff = list(difflib.unified_diff(old.split("\n"), new.split("\n"), n=0, lineterm=""))
        lines = diff[2:]  # The first two name the files.
        if len(lines) > DIFF_LINES_SHOWN:
            lines[DIFF_LINES_SHOWN:] = ["(`mdsc golden review` shows the whole difference)"]
        return replace(error, detail="\n".join(lines))

    @property
    def doubt(self) -> Diagnostic:
        message = "nothing builds this file, which may not be a golden at all"
        command = f"mdsc golden accept '{self.name}'"
        hint = f"remove it with `{command}`, or keep it by adding it to the goldens' `except`"
        return Diagnostic("golden-stray", message, Location(self.file), hint, "warning")

    def _origin_of(self, offset: int) -> tuple[Passage, int]:
        """The passage and the offset behind an offset in `actual`."""
        for piece in self.pieces[:-1]:
            if offset < len(piece.text):
                return piece.passage, piece.start + offset
            offset -= len(piece.text)
        last = self.pieces[-1]
        if offset < len(last.text) or last.text == last.passage.text:
            return last.passage, last.start + offset
        return last.passage, last.start  # The golden has more lines than the extract.


def report(mismatches: dict[str, Mismatch]) -> Iterator[Diagnostic]:
    """One diagnostic for all the mismatches that have one cause."""
    ordered = []
    for mismatch in sorted(mismatches.values(), key=lambda mismatch: not mismatch.frozen):
        if mismatch.is_doubtful and not mismatch.frozen:
            yield mismatch.doubt
        else:
            ordered.append(mismatch)
    explained: dict[object, list[Mismatch]] = defaultdict(list)
    unexplained: dict[object, list[Mismatch]] = defaultdict(list)
    for index, mismatch in enumerate(ordered):
        if index < MOST_EXPLAINED or mismatch.kind == "missing":
            explained[mismatch.kind, mismatch.frozen, mismatch.diagnostic.location].append(mismatch)
        else:
            unexplained[mismatch.kind, mismatch.frozen].append(mismatch)
    for group in explained.values():
        summary = _summarise(group)
        yield replace(group[0].diagnostic, message=summary.message, variants=summary.variants)
    yield from map(_summarise, unexplained.values())


def _summarise(group: list[Mismatch]) -> Diagnostic:
    """An error, with no place, for some mismatches of one kind."""
    first = group[0]
    subject, names = first.name, tuple(mismatch.name for mismatch in group)
    if len(group) > 1:
        subject += f" and {len(group) - 1:,} more"
    code, golden, command = _CODES[first.kind], "golden", "mdsc golden accept"
    if first.frozen:
        code, golden, command = "golden-frozen", "frozen golden", f"{command} --thaw '{first.name}'"
    message = _MESSAGES[first.kind].format(golden=golden, subject=subject)
    hint = f"if that is intended, run `{command}`"
    if len(group) == 1:
        return Diagnostic(code, message, hint=hint)
    return Diagnostic(code, message, hint=hint, variants=names)
