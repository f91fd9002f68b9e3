"""Say how an output folder differs from a fresh build."""

from collections.abc import Iterator
from pathlib import Path

from mdsc import manifest, os_path
from mdsc.diagnostics import Diagnostic, Location
from mdsc.write.records import WritePlan


def describe_differences(plan: WritePlan, out: Path, *, has_options: bool) -> Iterator[Diagnostic]:
    """`has_options` says that a plain `mdsc build` would write other files than these."""
    rebuild = "run `mdsc build` with the same options" if has_options else "run `mdsc build`"

    def out_of_date(path: Path, message: str) -> Diagnostic:
        return Diagnostic("out-of-date", message, Location(str(path)), rebuild)

    yield from plan.warnings
    if plan.manifest_is_unmerged:
        message = "this manifest is left over from a merge conflict"
        hint = "run `mdsc build`, which keeps track of the files of both sides"
        yield Diagnostic("manifest-damaged", message, Location(str(out / manifest.NAME)), hint)
    if plan.written and not out.exists():
        yield out_of_date(out, "this folder is missing")
        return
    obstacles = plan.errors + plan.conflicts
    yield from obstacles
    explained = {obstacle.file for obstacle in obstacles}
    for file in (out / path for path in plan.written):
        if str(file) not in explained:
            problem = "differs from a fresh build" if file.exists() else "is missing"
            yield out_of_date(file, f"this file {problem}")
    for file in (Path(os_path.normpath(out / path)) for path in plan.removed):
        if str(file) not in explained:
            yield out_of_date(file, "this file is no longer built")
    if plan.manifest_differs and not (plan.written or plan.removed or plan.manifest_is_unmerged):
        message = "the files are right, and the manifest does not list them as they are"
        location = Location(str(out / manifest.NAME))
        yield Diagnostic("stale-manifest", message, location, rebuild, "warning")
