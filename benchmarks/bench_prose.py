"""A library of long prompts, cold, against the reference."""

from collections.abc import Iterator
from pathlib import Path

import markdown_script

import mdsc
from benchmarks.inputs import prose_library
from benchmarks.measure import Row, medians


def compare(folder: Path, defines: int) -> Row:
    entries = prose_library(folder, defines)

    def ours() -> list[str | None]:
        compiler = mdsc.Compiler(folder)
        return [compiler.compile_file(entry).output for entry in entries]

    def theirs() -> list[str | None]:
        return [markdown_script.compile_file(entry).output for entry in entries]

    assert ours() == theirs()
    size = sum(len(str(text).encode()) for text in ours()) // 1000
    work = f"Prose library, {size} KB out, {defines} defines in each partial, cold"
    return Row(work, "the reference", *medians(ours, theirs, rounds=201), goal=1 / 2)


def rows(scratch: Path) -> Iterator[Row]:
    """The reference's time doubles with each define in a module, so no one figure is fair."""
    for defines in (2, 6, 10):
        yield compare(scratch / str(defines), defines)
