"""A library of long prompts, cold, against the reference."""

from collections.abc import Iterator
from pathlib import Path

import markdown_script

import mdsc
from benchmarks.inputs import prose_library
from benchmarks.measure import Row, medians


def rows(scratch: Path) -> Iterator[Row]:
    entries = prose_library(scratch)

    def ours() -> list[str | None]:
        compiler = mdsc.Compiler(scratch)
        return [compiler.compile_file(entry).output for entry in entries]

    def theirs() -> list[str | None]:
        return [markdown_script.compile_file(entry).output for entry in entries]

    assert ours() == theirs()
    work = f"Prose library, {sum(len(str(text).encode()) for text in ours()) // 1000} KB, cold"
    yield Row(work, "the reference", *medians(ours, theirs, rounds=201), goal=1 / 2)
