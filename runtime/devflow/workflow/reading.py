"""Reads the files that people write. What is wrong becomes a diagnostic, and reading goes on."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from msgspec.structs import fields, replace

from devflow.workflow.project import Project
from devflow.workflow.schema import FORMAT, Audit, Criterion, Gate, Item, Record, Work
from mdsc.diagnostics import Diagnostic, MdsError, Source
from mdsc.documents import Document, KeyPath

T = TypeVar("T", bound=Record)

_HEADER = re.compile(r"\s*(---|```)(?:ya?ml)?[ \t]*\n(.*?)^\1[ \t]*$", re.S | re.M)
_FENCE_OR_HEADING = re.compile(r"^ {0,3}(?:(`{3,}(?=[^`\n]*$)|~{3,})|(#{1,6})[ \t\xa0])(.*)", re.M)
_FIRST_WORD = re.compile(r"[\s*_`\[]*(\w+(?:[-.]\w+)*)")
_TEXT_KEYS = (("subject",), ("scope",))
_REMEDIES = {
    "wrong-value": "change the value to what this key takes",
    "yaml": "check the indentation, brackets and quotes here and on the line above",
    "unreadable": "restore the file, or make it readable",
}


class Parsed(NamedTuple, Generic[T]):
    value: T
    document: Document
    unreadable: bool = False  # so `value` is blank


class Section(NamedTuple):
    """A heading and all below it. The heading's first word is the id that `refs` cites."""

    id: str
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end].strip()


class Reader:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.errors: list[Diagnostic] = []

    def text(self, path: Path) -> Source:
        """A file that may be missing."""
        name = self.project.show(path)
        with self._noting_errors():
            if path.exists():
                return Source.read(path, name)
        return Source(name, "")

    def yaml(self, path: Path, blank: T, *, required: bool = False) -> Parsed[T]:
        """A file of the same type as `blank`, which stands in for what cannot be read."""
        name = self.project.show(path)
        document = Document(Source(name, ""))
        with self._noting_errors():
            if required or path.exists():
                document = Document(Source.read(path, name))
            value = convert(document, type(blank)) if required or document.data else blank
            return Parsed(value, document)
        return Parsed(_salvage(document.data, blank), document, unreadable=not document.data)

    def audit(self, path: Path) -> Parsed[Audit] | None:
        with self._noting_errors():
            source = Source.read(path, self.project.show(path))
            if not (header := _HEADER.match(source.text)):
                hint = "start the file with the header from `devflow render audit`, in `---` lines"
                raise MdsError(source.error(0, "no-header", "this audit has no header", hint))
            document = Document(source, *header.span(2))
            return Parsed(convert(document, Audit), document)
        return None

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except MdsError as error:
            for each in error.diagnostics:
                remedy = each.hint or _REMEDIES.get(each.code, "correct the file")
                self.errors.append(replace(each, hint=remedy))


def convert(document: Document, model: type[T]) -> T:
    with suppress(msgspec.ValidationError):
        return msgspec.convert(document.data, model)
    document.data = _as_meant(document, document.data, ())
    return document.convert(model, FORMAT)


def _as_meant(document: Document, data: Any, path: KeyPath) -> Any:
    """A key with no value is absent, and `[sleep, 1.50]` or a hash of digits is text as written."""
    if isinstance(data, list):
        return [_as_meant(document, each, (*path, index)) for index, each in enumerate(data)]
    if isinstance(data, dict):
        naming = path in (("gates",), ("prior",))  # these keys are names, so each needs its value
        entries = ((key, each) for key, each in data.items() if naming or each is not None)
        return {key: _as_meant(document, each, (*path, key)) for key, each in entries}
    if isinstance(data, int | float) and (path in _TEXT_KEYS or path[-2:-1] == ("run",)):
        place = document.locate(path)
        written = place.text[place.column - 1 :][: place.length]
        return written if re.fullmatch(r"[-+.\w]+", written) else data
    return data


def _salvage(data: Any, blank: T) -> T:
    """The valid keys of an invalid record, so that its other mistakes show in the same run."""
    if not isinstance(data, dict):
        return blank
    kept: dict[str, Any] = {}
    if isinstance(gates := data.get("gates"), dict) and hasattr(blank, "gates"):
        kept["gates"] = {name: Gate(()) for name in gates}
    if isinstance(items := data.get("items"), list) and isinstance(blank, Work):
        stand_ins = (Item(f"item-{n}", "?", (Criterion("?"),)) for n in range(len(items)))
        kept["items"] = tuple(map(_salvage, items, stand_ins))
    for field in fields(blank):
        with suppress(KeyError, msgspec.ValidationError):
            kept[field.name] = msgspec.convert(data[field.name], field.type)
    return replace(blank, **kept)


def sections(source: Source) -> list[Section]:
    """Importing a Markdown parser to find these would add a third to the time of `status`."""
    found: list[Section] = []
    unfinished: list[tuple[int, str, int]] = []
    fence = ""

    def close(level: int, end: int) -> None:
        while unfinished and unfinished[-1][0] >= level:
            _, name, start = unfinished.pop()
            found.append(Section(name, source, start, end))

    for match in _FENCE_OR_HEADING.finditer(source.text):
        marker, hashes, rest = match.groups("")
        if fence:
            fence = "" if marker.startswith(fence) and not rest.strip() else fence
        elif marker:
            fence = marker
        else:
            close(len(hashes), match.start())
            if word := _FIRST_WORD.match(rest):
                unfinished.append((len(hashes), word[1], match.start()))
    close(0, len(source.text))
    return sorted(found, key=lambda section: section.start)
