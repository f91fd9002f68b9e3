"""The journal: one JSON line for each mutation, only ever appended to."""

import codecs
import os
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec

from devflow.workflow.events import Event, Started
from devflow.workflow.history import History
from devflow.workflow.project import Project
from devflow.workflow.schema import FORMAT
from mdsc.diagnostics import Diagnostic, Location

# `gate run` writes a line that holds nothing else. Inside a string these quotes would be escaped.
_GATE_RUNS = re.compile(rb'"type": ?"gate\.ran"')


class Line(msgspec.Struct, gc=False):
    format: Literal[1]
    seq: int
    at: str
    change: str  # empty for a fact about the whole project
    events: Sequence[Event]


class Journal:
    """Reads and folds the file. Only the holder of the project's lock may `append`."""

    def __init__(self, project: Project, *, gate_runs: bool = True) -> None:
        """Gate runs are most of the file. A journal read without them is not for appending."""
        self.project = project
        self.path = project.journal
        self.changes: defaultdict[str, History] = defaultdict(History)
        self.errors: list[Diagnostic] = []
        self.seq = 0
        self.last_change = ""
        self._size = 0  # without a torn last line
        self._terminated = True
        if self.path.exists():
            self._read(project.show(self.path), gate_runs)

    @property
    def hits(self) -> Counter[str]:
        return sum((history.hits for history in self.changes.values()), Counter())

    @property
    def active(self) -> tuple[str, Started] | None:
        """The change that has an item active in this checkout, and that item's start."""
        for name, start, active in self.under_way():
            if active and start.worktree == self.project.worktree:
                return name, start
        return None

    def under_way(self) -> Iterator[tuple[str, Started, bool]]:
        """Each change's active and unmerged items, and whether they are active."""
        for name in self.project.changes():
            for progress in self.changes[name].items.values():
                if progress.start and (progress.state == "active" or progress.unmerged):
                    yield name, progress.start, progress.state == "active"

    def _read(self, name: str, gate_runs: bool) -> None:
        decode = msgspec.json.Decoder(Line).decode
        with self.path.open("rb", buffering=1 << 18) as file:
            self._size = file.seek(3 if file.read(3) == codecs.BOM_UTF8 else 0)
            for number, text in enumerate(file, 1):
                if not gate_runs and _GATE_RUNS.search(text, 0, 200):
                    continue
                try:
                    line = decode(text)
                except (ValueError, msgspec.DecodeError, RecursionError) as error:
                    whole = text.endswith(b"\n") or isinstance(error, msgspec.ValidationError)
                    if not whole:
                        break
                    if text.strip():
                        self.errors.append(_damaged(text, error, Location(name, number, 1)))
                else:
                    history = self.changes[line.change]
                    for event in line.events:
                        history.apply(event)
                    self.seq, self.last_change = line.seq, line.change or self.last_change
                self._size += len(text)
                self._terminated = text[-1] == 10

    def append(self, change: str, events: Sequence[Event]) -> None:
        at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        text = msgspec.json.encode(Line(1, self.seq + 1, at, change, events)) + b"\n"
        with self.path.open("ab") as file:
            file.truncate(self._size)
            file.write(text if self._terminated else b"\n" + text)
            file.flush()
            os.fsync(file.fileno())
            self._size, self._terminated = os.fstat(file.fileno()).st_size, True
        self.seq += 1


def _damaged(text: bytes, error: Exception, place: Location) -> Diagnostic:
    found = re.search(rb'"format":\s*(\d{1,9})', text)
    if found and int(found[1]) > FORMAT:
        message = f"this line has format {int(found[1])}, and this version reads format {FORMAT}"
        return Diagnostic("unsupported-format", message, place, "upgrade mdsc")
    hint = "restore the line, or delete it and repeat the command that wrote it"
    return Diagnostic("damaged-journal", f"this journal line is damaged: {error}", place, hint)
