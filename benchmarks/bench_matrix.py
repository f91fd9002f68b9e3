"""50 providers by 40 operations, against the reference called once for each output."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

import mdsc
from benchmarks import reference_build
from benchmarks.inputs import matrix_project
from benchmarks.measure import Row, medians, peak_megabytes, run


def rows(scratch: Path) -> Iterator[Row]:
    project = scratch / "project"
    matrix_project(project)

    def ours() -> dict[str, bytes]:
        return mdsc.Project.load(project).build().files

    assert ours() == reference_build.build(project)
    times = medians(ours, lambda: reference_build.build(project), rounds=5)
    yield Row("50 x 40 matrix, cold, in process", "the reference", *times, goal=1 / 5)

    fresh = (scratch / f"out{number}" for number in count())
    times = medians(
        lambda: run("mdsc", "build", "--out", next(fresh), cwd=project),
        lambda: run("python", reference_build.__file__, project, next(fresh)),
        rounds=5,
    )
    yield Row("The same, whole process, files written", "a script with it", *times, goal=1 / 2)

    memory = peak_megabytes("mdsc", "build", "--out", next(fresh), cwd=project)
    yield Row("The same, peak memory", "the limit", memory, 100, goal=1, unit="MB")
