"""The files that a gate's command runs. To edit one is to edit the gate."""

import os
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import msgspec

from devflow.workflow.command_words import TASK_FILES, named_scripts, named_tests
from devflow.workflow.schema import Gate, digest, digest_of_values, leaves_repository

Scripts = Mapping[str, str]  # a digest for each path

_INSTALLED = {".venv", "venv", "node_modules"}  # What is in these is a tool, and not the project's.


def read_scripts(top: Path, gate: Gate) -> Scripts:
    """The scripts of a gate that exist in this checkout. Its collection is one."""
    words = list(named_scripts(gate.run))
    if gate.collection:
        words.append(gate.collection)
    if gate.serve:
        words += filter(_is_launcher, named_scripts(gate.serve.run))
    return _read(top, words)


def _is_launcher(word: str) -> bool:
    """Whether it only starts a server. The `app.py` of `python app.py` is the work itself."""
    is_task_file = any(posixpath.basename(word) in files for files in TASK_FILES.values())
    return is_task_file or word.endswith(".sh") or word.startswith(".devflow/")


def read_tests(top: Path, run: Sequence[str]) -> Scripts:
    """The test files that a command names, and that exist in this checkout."""
    return _read(top, sorted(named_tests(run)))


def _read(top: Path, words: Iterable[str]) -> Scripts:
    scripts = {}
    for word in words:
        path = posixpath.normpath(word)
        if os.path.isabs(path):
            path = os.path.relpath(path, top)
        if leaves_repository(path) or not _INSTALLED.isdisjoint(path.split("/")):
            continue
        content = _content(top / path)
        if content is not None:
            scripts[path] = content
    return scripts


def digest_outside_fingerprint(scripts: Scripts) -> str:
    """A digest of the scripts in `.devflow/`, or the empty string if there are none."""
    outside = sorted(entry for entry in scripts.items() if entry[0].startswith(".devflow/"))
    if not outside:
        return ""
    return digest_of_values(outside)


def _content(path: Path) -> str | None:
    """A digest of a script. None for what is missing, or is a compiled program."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return None
    with path.open("rb") as file:
        if b"\0" in file.read(1024):
            return None
    data = path.read_bytes()
    if path.name == "package.json":  # Its dependencies change often, and are no part of a gate.
        try:
            return digest_of_values(msgspec.json.decode(data, type=_Package).scripts)
        except msgspec.DecodeError:
            pass
    return digest(data.decode(errors="replace"))


class _Package(msgspec.Struct):
    """The part of a `package.json` that says what `npm test` runs."""

    scripts: dict[str, str] = msgspec.field(default_factory=dict)
