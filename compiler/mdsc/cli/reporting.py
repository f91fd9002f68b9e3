"""Show diagnostics and results: text on standard error, JSON and annotations on standard output."""

import errno
import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TextIO

import click
from msgspec.structs import replace

from mdsc import os_path
from mdsc.cli.console import is_terminal, wants_colour, width_of
from mdsc.diagnostics import (
    Diagnostic,
    Location,
    Note,
    as_data,
    as_github,
    as_text,
    explain,
    summary,
)
from mdsc.diagnostics.codes import exit_status


class Reporter:
    """Shows the result of one command, in the format that `--format` asked for."""

    def __init__(self, format: str) -> None:
        self.format = format
        self.root: Path | None = None  # where the file names in diagnostics start
        self.is_stdout_taken = False
        self._shown_file = lru_cache(maxsize=64)(_shown_file)  # Diagnostics come file by file.

    def leave_stdout_to_output(self) -> None:
        """The command's own text goes to standard output, so every report must go elsewhere."""
        self.format, self.is_stdout_taken = "text", True

    @contextmanager
    def reporting_failures(self) -> Iterator[None]:
        """Turn any exception but click's own into a report and an exit status."""
        try:
            yield
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get("MDSC_DEBUG"):
                raise
            sys.exit(self.report(explain(error)))

    def report(
        self, diagnostics: Sequence[Diagnostic], *lines: str, strict: bool = False, **data: Any
    ) -> int:
        """Show a command's whole result, `lines` as text or `data` as JSON. Returns the status."""
        status = exit_status(diagnostics, strict=strict)
        if self.format == "json":
            echo(json.dumps(self.as_json(diagnostics, strict=strict, **data), indent=2))
            return status
        self.show(diagnostics)
        if diagnostics:  # Their count goes in front of the last line.
            closing = " ".join([f"{summary(diagnostics)}.", *lines[-1:]])
            lines = (*lines[:-1], closing)
        for line in lines:
            echo(line, err=bool(status) or self.is_stdout_taken)
        return status

    def as_json(
        self, diagnostics: Sequence[Diagnostic], *, strict: bool, **data: Any
    ) -> dict[str, Any]:
        listed = [as_data(self.relocated(diagnostic)) for diagnostic in diagnostics]
        return {"ok": exit_status(diagnostics, strict=strict) == 0, **data, "diagnostics": listed}

    def show(self, diagnostics: Iterable[Diagnostic]) -> None:
        relocated = list(map(self.relocated, diagnostics))
        if self.format == "github":
            for diagnostic in relocated:
                echo(as_github(diagnostic))
        elif relocated:
            colour, width = wants_colour(sys.stderr), width_of(sys.stderr)
            text = as_text(relocated, colour=colour, width=width, wrap=is_terminal(sys.stderr))
            echo(f"{text}\n", err=True)

    def relocated(self, diagnostic: Diagnostic) -> Diagnostic:
        """Name files as the reader can open them: from here, or for GitHub from the checkout."""
        notes = tuple(Note(note.message, self._moved(note.location)) for note in diagnostic.notes)
        return replace(diagnostic, location=self._moved(diagnostic.location), notes=notes)

    def _moved(self, location: Location | None) -> Location | None:
        if location is None or location.file.startswith("<"):
            return location
        return replace(location, file=self._shown_file(location.file, self.root, self.format))


def _shown_file(name: str, root: Path | None, format: str) -> str:
    start = _checkout() if format == "github" else None
    return shown(os_path.join(root or "", name), start)


def _checkout() -> Path:
    """The top of the git checkout that the current folder is in, or else that folder."""
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)


def shown(path: str | Path, start: Path | None = None) -> str:
    """A path for people: relative, unless that would be longer."""
    return min(os_path.relpath(path, start), os_path.abspath(path), key=len)


def echo(text: str, *, err: bool = False) -> None:
    write(f"{text}\n".encode(errors="backslashreplace"), sys.stderr if err else sys.stdout)


def write(data: bytes, stream: TextIO) -> None:
    """If the reader has gone, the command still ends with its own status."""
    try:
        stream.buffer.write(data)
        stream.buffer.flush()
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # The second is Windows's word for it.
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
