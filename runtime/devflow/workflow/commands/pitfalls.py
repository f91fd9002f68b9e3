"""`pitfall add|list|remove`. People edit that file too, so their comments and layout are kept."""

import textwrap
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from devflow import files
from devflow.workflow.commands import Result, columns
from devflow.workflow.journal import Journal
from devflow.workflow.pitfalls import ranked, read_pitfalls
from devflow.workflow.project import Project
from devflow.workflow.reading import Parsed, Reader, convert
from devflow.workflow.refusals import refusal
from devflow.workflow.schema import Pitfall, Pitfalls
from devflow.workflow.validation import pitfall_errors
from mdsc.diagnostics import Diagnostic, MdsError, Source
from mdsc.documents import Document, dump_yaml


def list_(cwd: Path) -> Result:
    project = Project.find(cwd)
    reader, hits = Reader(project), Journal(project).hits
    pitfalls = ranked(read_pitfalls(reader), hits)
    if reader.errors:
        raise MdsError(*reader.errors)
    rows = [(each.id, f"hits: {hits[each.id]}", each.trap) for each in pitfalls]
    listed = [{**_plain(each), "hits": hits[each.id]} for each in pitfalls]
    return Result("\n".join(columns(rows)), {"pitfalls": listed})


def add(cwd: Path, **keys: Any) -> Result:
    project, pitfall = Project.find(cwd), msgspec.convert(keys, Pitfall)
    with project.lock():
        known, document = _read(project)
        if pitfall in known:
            return Result(f"{pitfall.id} is already there", {"id": pitfall.id, "changed": False})
        if any(each.id == pitfall.id for each in known):
            message = f"there is already a pitfall `{pitfall.id}`"
            raise refusal("duplicate-id", message, "choose another id, or remove that one first")
        entry, text = dump_yaml([_plain(pitfall)]), document.source.text
        if known:
            indent = document.locate(("pitfalls", 0)).text.partition("-")[0]
        else:
            indent, text = "  ", text.replace("pitfalls: []", "pitfalls:")
        edited = f"{text.rstrip()}\n{textwrap.indent(entry, indent)}"
        _write(project, edited, [*known, pitfall])
    return Result(f"added {pitfall.id}", {"id": pitfall.id, "changed": True})


def remove(cwd: Path, id: str) -> Result:
    project = Project.find(cwd)
    with project.lock():
        known, document = _read(project)
        index = next((index for index, each in enumerate(known) if each.id == id), None)
        if index is None:
            text = f"the project has no pitfall `{id}`, so nothing was removed"
            return Result(text, {"id": id, "changed": False})
        lines = document.source.text.split("\n")
        start = document.locate(("pitfalls", index)).line - 1
        end = start + 1
        depth = len(lines[start]) - len(lines[start].lstrip())
        while end < len(lines) - 1 and not lines[end][: depth + 1].strip():
            end += 1
        edited = "\n".join(lines[:start] + lines[end:])
        _write(project, edited, [*known[:index], *known[index + 1 :]])
    return Result(f"removed {id}", {"id": id, "changed": True})


def _read(project: Project) -> tuple[Sequence[Pitfall], Document]:
    reader = Reader(project)
    value, document, _ = reader.yaml(project.folder / "pitfalls.yaml", Pitfalls(1))
    if reader.errors:
        raise MdsError(*reader.errors)
    return value.pitfalls, document


def _write(project: Project, edited: str, pitfalls: Sequence[Pitfall]) -> None:
    """Write the edited text if it means what it should, else the whole list afresh."""
    path, wanted = project.folder / "pitfalls.yaml", Pitfalls(1, tuple(pitfalls))
    text = dump_yaml({"format": 1, "pitfalls": [_plain(each) for each in pitfalls]})
    with suppress(MdsError):
        if convert(Document(Source("", edited)), Pitfalls) == wanted:
            text = edited
    errors = pitfall_errors(Parsed(wanted, Document(Source(project.show(path), text))))
    # These lines are never written, so pointing at them would mislead.
    if unplaced := [Diagnostic(each.code, each.message, hint=each.hint) for each in errors]:
        raise MdsError(*unplaced)
    files.replace(path, text)


def _plain(pitfall: Pitfall) -> dict[str, Any]:
    plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(pitfall))
    return plain
