"""Diagnostics as data."""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

Severity = Literal["error", "warning"]

_NEIGHBOURS = 12  # of a misspelt name, on each side and in each order
_LONGEST_COMPARED = 200


class Location(Struct, frozen=True, order=True, gc=False):
    """A place in a file. Lines and columns count from 1, in characters; line 0 is the file."""

    file: str
    line: int = 0
    column: int = 0
    length: int = 1
    text: str = ""  # the whole source line

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file


class Note(Struct, frozen=True, gc=False):
    """A link in an import or call chain, or the other end of a problem."""

    message: str
    location: Location | None = None


class Topic(Struct, frozen=True):
    """Warnings of one code and one `name` are printed once, with a count of each `subject`."""

    name: str
    subject: str = ""  # what this one is about, such as a key or a tool


class Diagnostic(Struct, frozen=True, gc=False):
    code: str
    message: str
    location: Location | None = None
    hint: str | None = None  # the next step
    severity: Severity = "error"
    notes: tuple[Note, ...] = ()
    variants: tuple[str, ...] = ()  # where it was found, in words, such as "provider=jira"
    detail: str = ""  # a block shown as it is, such as a diff
    about: str = ""  # the variable or alias that is missing, if that is the fault
    topic: Topic | None = None

    @property
    def file(self) -> str | None:
        return self.location.file if self.location else None

    @property
    def line(self) -> int | None:
        return (self.location.line or None) if self.location else None

    @property
    def column(self) -> int | None:
        return (self.location.column or None) if self.location else None

    @property
    def identity(self) -> tuple[str, str, Location | None]:
        """The same for one fault, in whichever variants it was found."""
        return self.code, self.message, self.location

    def noting(self, *notes: Note) -> "Diagnostic":
        return replace(self, notes=self.notes + notes)

    def within(self, variant: str) -> "Diagnostic":
        return replace(self, variants=(variant,)) if variant else self

    def __str__(self) -> str:
        from mdsc.diagnostics.formats import as_text

        return as_text([self])


class MdsError(Exception):
    """The input is wrong; `diagnostics` says where and how."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = list(diagnostics)

    def __str__(self) -> str:
        from mdsc.diagnostics.formats import as_text

        return as_text(self.diagnostics)


@contextmanager
def collecting(diagnostics: list[Diagnostic]) -> Iterator[None]:
    """Keep an error and go on after the block, so that one run reports them all."""
    try:
        yield
    except MdsError as error:
        diagnostics += error.diagnostics


def explain(error: Exception) -> list[Diagnostic]:
    """The diagnostics for any exception that ends a build."""
    if isinstance(error, MdsError):
        return error.diagnostics
    if isinstance(error, OSError):
        location = Location(os.fsdecode(error.filename)) if error.filename else None
        return [Diagnostic("io", error.strerror or str(error), location)]
    if isinstance(error, MemoryError):
        return [Diagnostic("limit", "the build ran out of memory")]
    message = f"internal error: {type(error).__name__}: {error}"
    return [Diagnostic("internal", message, hint="please report it; MDSC_DEBUG=1 shows where")]


def merge(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Make one diagnostic of each fault, listing its variants. Errors sort first, by place."""
    faults: dict[object, Diagnostic] = {}
    variants: dict[object, list[str]] = defaultdict(list)
    for diagnostic in diagnostics:
        identity: object = diagnostic.identity
        faults.setdefault(identity, diagnostic)
        if diagnostic.variants:
            variants[identity] += diagnostic.variants
    for identity, labels in variants.items():
        faults[identity] = replace(faults[identity], variants=tuple(dict.fromkeys(labels)))
    nowhere = Location("")
    return sorted(faults.values(), key=lambda fault: (fault.severity, fault.location or nowhere))


def choices(name: str, known: Collection[str], noun: str) -> str:
    """A hint for a name that is not among the known ones: the nearest, or else all of them."""
    if not known:
        return f"there are no {noun}"
    return suggest(name, known) or f"the {noun} are: {', '.join(known)}"


def suggest(name: str, known: Iterable[str]) -> str | None:
    """A "did you mean" hint, if one of the known names is close.

    Callers ask once for each mistake, so only a fixed number of names is compared with this one.
    For thousands of names, pass the same frozenset each time: it is then not even read again.
    """
    from difflib import get_close_matches

    index = _index_of(known if isinstance(known, frozenset) else tuple(known))
    folded = name.casefold()[:_LONGEST_COMPARED]
    close = get_close_matches(folded, index.neighbours(folded), n=1)
    if not close:
        return None
    return f"did you mean `{index.spellings[close[0]]}`?"


class _NameIndex:
    """Names in order by their starts, and by their ends. A typo leaves one of the two intact."""

    def __init__(self, names: Iterable[str]) -> None:
        self.spellings = {name.casefold(): name for name in sorted(names)}
        self._forwards = sorted(self.spellings)
        self._backwards = sorted(name[::-1] for name in self.spellings)

    def neighbours(self, name: str) -> Collection[str]:
        if len(self.spellings) <= 4 * _NEIGHBOURS:
            return self.spellings
        same_end = [other[::-1] for other in _around(self._backwards, name[::-1])]
        return {*_around(self._forwards, name), *same_end}


_index_of = lru_cache(maxsize=16)(_NameIndex)


def _around(ordered: list[str], name: str) -> list[str]:
    place = bisect_left(ordered, name)
    return ordered[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]
