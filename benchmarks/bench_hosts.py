"""The real kit for every host, against the same kit for one."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import REPOSITORY, Row, medians, run


def rows(scratch: Path) -> Iterator[Row]:
    for folder in ("agents", "mds", "tests/goldens"):
        shutil.copytree(REPOSITORY / folder, scratch / folder)
    shutil.copy(REPOSITORY / "mdsc.yaml", scratch)
    fresh = (scratch / f"out{number}" for number in range(1000))

    def build_for(host: str) -> None:
        run("mdsc", "build", "--host", host, "--out", next(fresh), cwd=scratch)

    every, one = medians(lambda: build_for("all"), lambda: build_for("claude-plugin"))
    yield Row("`mdsc build` of the kit for all seven hosts", "one host", every, one, goal=2)
