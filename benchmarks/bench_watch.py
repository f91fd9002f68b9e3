"""A real `mdsc watch`: from a save to its report, which follows the checks and the writing."""

import json
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.bench_kit import copy_kit
from benchmarks.inputs import matrix_project
from benchmarks.measure import BIN, Row, medians, run

Save = Callable[[], float]


@contextmanager
def watching(folder: Path, leaf: str) -> Iterator[tuple[Save, int]]:
    """A function that saves the leaf by rename and returns the milliseconds; and the process id."""
    path, saves = folder / leaf, iter(range(10**6))
    text = path.read_text(encoding="utf-8")
    at = text.rindex(" the ")

    def save() -> float:
        temporary = path.with_suffix(".tmp")
        temporary.write_text(f"{text[:at]} {next(saves)}{text[at:]}", encoding="utf-8")
        start = time.perf_counter()
        temporary.replace(path)
        if not (report := json.loads(process.stdout.readline()))["written"]:
            raise RuntimeError(f"nothing was written: {report}")
        return (time.perf_counter() - start) * 1000

    command = [BIN / "mdsc", "watch", "--format=json"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            yield save, process.pid
        finally:
            process.terminate()
    path.write_text(text, encoding="utf-8")


def latency(folder: Path, leaf: str) -> float:
    samples = []
    with watching(folder, leaf) as (save, _):
        for _ in range(21):
            time.sleep(0.2)  # people pause between saves
            samples.append(save())
    return statistics.median(samples)


def megabytes(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1000


def rows(scratch: Path) -> Iterator[Row]:
    kit, leaf = scratch / "kit", "mds/tracker/operations/fetch-issue.mds"
    copy_kit(kit)
    # Frozen goldens would rightly refuse the edit; ordinary ones are compared all the same.
    checks = kit / "mds/tracker/checks.yaml"
    checks.write_text(checks.read_text("utf-8").replace("frozen: true", "frozen: false"), "utf-8")
    [build] = medians(lambda: run("mdsc", "build", cwd=kit))
    yield Row(
        "`watch`, the kit, one operation saved", "`mdsc build`", latency(kit, leaf), build, 0.5
    )

    with watching(kit, leaf) as (save, pid):
        sizes = [(save(), megabytes(pid))[1] for _ in range(1000)]
    work = "`watch`, the kit, most memory in edits 901 to 1,000"
    yield Row(work, "in edits 1 to 100", max(sizes[-100:]), max(sizes[:100]), 1.1, "MB")

    for providers, operations in [(5, 2000), (50, 200), (250, 40)]:
        large = scratch / f"{providers}"
        matrix_project(large, providers, operations)
        outs = (f"../out{number}" for number in range(3))
        [cold] = medians(lambda: run("mdsc", "build", "-o", next(outs), cwd=large), rounds=3)  # noqa: B023
        for out in scratch.glob("out*"):
            shutil.rmtree(out)
        work = f"`watch`, {providers} providers x {operations:,} operations, one saved"
        yield Row(work, "a cold build", latency(large, "operations/op7.mds"), cold, 0.03)
