"""Awkward shapes of input: ten times each should cost about ten times as much."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path

import yaml

import mdsc
from benchmarks.inputs import matrix_project, prose, write
from benchmarks.measure import Row, medians

Work = Callable[[], object]


def source(text: str) -> Work:
    return lambda: mdsc.compile_source(text, {"x": "y"})


def long_line(folder: Path, scale: int) -> Work:
    return source("some `words`, {braces} and me@example.org {{x}} " * 2000 * scale)


def not_ascii(folder: Path, scale: int) -> Work:
    return source("日本語の文章と 🙂 が続きます。{{x}}\n\n" * 2000 * scale)


def deep_imports(folder: Path, scale: int) -> Work:
    rng, depth = random.Random(3), 6 * scale
    line = '@import "./m{}.mds" as next\n@include next\n'
    files = {f"m{n}.mds": prose(rng, 500) + line.format(n + 1) for n in range(depth)}
    write(folder, {**files, f"m{depth}.mds": "end"})
    return lambda: mdsc.Compiler(folder).compile_file("m0.mds")


def guards(folder: Path, scale: int) -> Work:
    matrix_project(folder, 25, 20)
    config = yaml.safe_load((folder / "mdsc.yaml").read_text())
    config["guards"] = [
        {
            "name": f"guard {n}",
            "files": "**/*.md",
            "forbid": [f"word{n}", {"regex": rf"\b(curl|wget){n}\b"}],
            "bad": [f"word{n}", f"curl{n}"],
        }
        for n in range(20 * scale)
    ]
    write(folder, {"mdsc.yaml": yaml.safe_dump(config)})
    return lambda: mdsc.Project.load(folder).build().files["p0/op0.md"]


def rows(scratch: Path) -> Iterator[Row]:
    shapes = {
        "One line of 1 MB with 20,000 inserts": long_line,
        "20,000 paragraphs of non-ASCII prose": not_ascii,
        "Imports 60 deep": deep_imports,
        "200 guards over 500 outputs": guards,
    }
    for name, shape in shapes.items():
        large, small = (shape(scratch / f"{shape.__name__}{n}", n) for n in (10, 1))
        yield Row(name, "a tenth of it", *medians(large, small, rounds=3), goal=12)
