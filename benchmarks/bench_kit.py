"""The real kit, with every check on."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import REPOSITORY, Row, against_startup, run


def copy_kit(scratch: Path) -> None:
    for folder in ("agents", "mds", "tests/goldens"):
        shutil.copytree(REPOSITORY / folder, scratch / folder)
    shutil.copy(REPOSITORY / "mdsc.yaml", scratch)


def rows(scratch: Path) -> Iterator[Row]:
    copy_kit(scratch)

    def build_afresh() -> None:
        run("mdsc", "build", "--out", next(fresh), cwd=scratch)

    fresh = (scratch / f"out{number}" for number in range(1000))
    yield against_startup("`mdsc build` of the kit, every file written", build_afresh, goal=4)
