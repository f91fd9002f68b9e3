"""Show diagnostics and results: text on standard error, JSON and annotations on standard output."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

import click
from msgspec.structs import replace

from mdsc.diagnostics import (
    Diagnostic,
    Location,
    MdsError,
    Note,
    as_data,
    as_github,
    as_text,
    summary,
)


class Reporter:
    def __init__(self, format: str) -> None:
        self.format = format
        self.quiet = False  # standard output is taken
        self.root: Path | None = None  # where the file names in diagnostics start
        if context := click.get_current_context(silent=True):
            context.meta["reporter"] = self  # so that an error that escapes keeps its format

    def report(
        self, diagnostics: Iterable[Diagnostic], *lines: str, strict: bool = False, **data: Any
    ) -> int:
        """Show a command's whole result, `lines` as text or `data` as JSON. Returns the status."""
        found = list(diagnostics)
        failed = _fails(found, strict)
        if self.format == "json":
            echo(json.dumps(self.as_json(found, strict=strict, **data), indent=2))
        else:
            self.show(found)
            closing = " ".join([*([f"{summary(found)}."] if found else []), *lines[-1:]])
            for line in (*lines[:-1], *([closing] if closing else [])):
                echo(line, err=failed or self.quiet)
        if any(each.code == "usage" for each in found):
            return 2
        return int(failed)

    def as_json(self, found: list[Diagnostic], *, strict: bool, **data: Any) -> dict[str, Any]:
        listed = [as_data(self.relocated(each)) for each in found]
        return {"ok": not _fails(found, strict), **data, "diagnostics": listed}

    def show(self, diagnostics: Iterable[Diagnostic]) -> None:
        found = [self.relocated(each) for each in diagnostics]
        if self.format == "github":
            for each in found:
                echo(as_github(each))
        elif found:
            colour, width = wants_colour(sys.stderr), width_of(sys.stderr)
            text = as_text(found, colour=colour, width=width, wrap=sys.stderr.isatty())
            echo(f"{text}\n", err=True)

    def relocated(self, diagnostic: Diagnostic) -> Diagnostic:
        """Name files as the reader can open them: from here, or for GitHub from the checkout."""
        start = Path.cwd()
        if self.format == "github":
            start = next(
                (each for each in (start, *start.parents) if (each / ".git").exists()), start
            )

        def moved(location: Location | None) -> Location | None:
            if not location or location.file.startswith("<"):
                return location
            return replace(
                location,
                file=shown(self.root / location.file if self.root else location.file, start),
            )

        notes = tuple(Note(note.message, moved(note.location)) for note in diagnostic.notes)
        return replace(diagnostic, location=moved(diagnostic.location), notes=notes)


def _fails(found: list[Diagnostic], strict: bool) -> bool:
    return any(strict or each.severity == "error" for each in found)


def shown(path: str | Path, start: Path | None = None) -> str:
    """A path for people: relative, unless that would be longer."""
    return min(os.path.relpath(path, start), os.path.abspath(path), key=len)


def echo(text: str, *, err: bool = False) -> None:
    """Print a line. If the reader has gone, the command still ends with its own status."""
    write(f"{text}\n".encode(errors="backslashreplace"), sys.stderr if err else sys.stdout)


def write(data: bytes, stream: TextIO) -> None:
    try:
        stream.buffer.write(data)
        stream.buffer.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def width_of(stream: TextIO) -> int:
    return max(40, os.get_terminal_size(stream.fileno()).columns or 100) if stream.isatty() else 100


def explain(error: Exception) -> list[Diagnostic]:
    if isinstance(error, MdsError):
        return error.diagnostics
    if isinstance(error, OSError):
        location = Location(os.fsdecode(error.filename)) if error.filename else None
        return [Diagnostic("io", error.strerror or str(error), location)]
    if isinstance(error, MemoryError):
        return [Diagnostic("limit", "the build ran out of memory")]
    message = f"internal error: {type(error).__name__}: {error}"
    return [Diagnostic("internal", message, hint="please report it; MDSC_DEBUG=1 shows where")]
