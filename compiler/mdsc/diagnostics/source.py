"""The text of one file, which turns offsets into places when asked."""

import os
import re
from bisect import bisect_right
from codecs import BOM_UTF8

from mdsc import limits
from mdsc.diagnostics.records import Diagnostic, Location, MdsError

# The user and password of a URL, and its query. A password may hold `@` and `/` as it was typed.
CREDENTIALS = re.compile(
    r"""(?<=://)(?:[^/\s:@]{1,200}:(?!\d+/)[^\s"']{0,5000}|[^/\s]{1,5000})(?=@)"""
    r"""|(?<=\?)[\w-]{1,50}=[^\s"',}]+"""
)


class Source:
    """A named text, in which every line ends in a line feed alone."""

    __slots__ = ("_last_line", "_line_starts", "name", "text")

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.text = text
        self._line_starts: list[int] = []  # found when a place is first asked for
        self._last_line = (0, "")  # the number and text of the line that was located last

    @classmethod
    def read(cls, path: str | os.PathLike[str], name: str | None = None) -> "Source":
        """Read a file, which diagnostics will call `name`."""
        name = name or os.fspath(path)
        try:
            with open(path, "rb") as file:
                return cls.decode(name, file.read(limits.SOURCE_BYTES + 1))
        except OSError as error:
            message = f"cannot read this file: {error.strerror}"
            raise MdsError(Diagnostic("unreadable", message, Location(name))) from None

    @classmethod
    def decode(cls, name: str, data: bytes) -> "Source":
        """Raises MdsError for a file that is too large, or not UTF-8."""
        if len(data) > limits.SOURCE_BYTES:
            message = "this file is larger than the limit of 10 MiB"
            raise MdsError(Diagnostic("limit", message, Location(name), "split it"))
        try:
            return cls(name, data.removeprefix(BOM_UTF8).decode())
        except UnicodeDecodeError as error:
            whole = cls(name, error.object.decode("utf-8", "replace"))
            offset = len(cls(name, error.object[: error.start].decode()).text)
            message = f"this file is not UTF-8: byte 0x{error.object[error.start]:02X} is invalid"
            raise MdsError(whole.error(offset, "encoding", message, "save it as UTF-8")) from None

    def line_of(self, offset: int) -> int:
        """Lines count from 1."""
        return bisect_right(self._starts(), offset)

    def locate(self, offset: int, length: int = 1) -> Location:
        line = self.line_of(offset)
        start = self._starts()[line - 1]
        if self._last_line[0] != line:  # many places on one long line share its text
            end = self.text.find("\n", start)
            if end < 0:
                end = len(self.text)
            text = self.text[start:end]
            if self.name.endswith(".yaml"):  # The address of a library or a server is there.
                text = _masked(text)
            self._last_line = (line, text)
        return Location(self.name, line, offset - start + 1, length, self._last_line[1])

    def offset_of(self, location: Location) -> int:
        return self._starts()[location.line - 1] + location.column - 1

    def _starts(self) -> list[int]:
        if not self._line_starts:
            self._line_starts = [0, *map(re.Match.end, re.finditer("\n", self.text))]
        return self._line_starts

    def error(
        self, offset: int, code: str, message: str, hint: str | None = None, length: int = 1
    ) -> Diagnostic:
        return Diagnostic(code, message, self.locate(offset, length), hint)


def _masked(line: str) -> str:
    """A line to show, with stars for the credentials in any URL. Its columns do not move."""
    if "://" not in line:
        return line
    return CREDENTIALS.sub(lambda secret: "*" * len(secret[0]), line)
