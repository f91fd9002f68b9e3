"""`mdsc build`"""

import os
import sys
import time
from typing import Any

import click

from mdsc.cli.options import build_options
from mdsc.cli.reporting import Reporter, shown
from mdsc.diagnostics import MdsError, count
from mdsc.tree import PROJECT_FILE


@click.command("build")
@build_options
def command(
    source: str | None,
    out: str | None,
    variables: dict[str, Any],
    only: dict[str, list[str]],
    hosts: list[str],
    no_check: bool,
    force: bool,
    strict: bool,
    reporter: Reporter,
) -> None:
    """Compile the project, check it and write its outputs.

    With FILE or DIR, compile those sources without a project file. A file goes to standard output
    unless -o says otherwise; a folder needs -o.
    """
    if source and not os.path.isdir(source):
        if only or hosts:
            raise click.UsageError(f"--{'only' if only else 'host'} needs a project, not a FILE")
        sys.exit(_build_file(source, out, variables, strict, reporter))

    from mdsc.cli.progress import progress_bar
    from mdsc.cli.projects import open_project

    project = open_project(reporter, source, out, variables, hosts)
    started = time.monotonic()
    with progress_bar() as progress:
        build = project.build(only=only, check=not no_check, progress=progress)
    diagnostics, refused = build.diagnostics, "Nothing was written."
    if build.blockers or (strict and len(diagnostics) > len(build.errors)):
        sys.exit(reporter.report(diagnostics, refused, strict=strict, written=[], removed=[]))
    try:
        with progress_bar(len(build.files), since=started):
            changes = build.write(force=force)
    except MdsError as error:
        lines = [] if error.diagnostics[0].code == "write" else [refused]
        sys.exit(reporter.report(error.diagnostics + diagnostics, *lines, written=[], removed=[]))
    written, removed = changes.written, changes.removed
    done = f"{len(written):,} written" + (f", {len(removed):,} removed" if removed else "")
    line = f"Built {count(len(build.files), 'file')} in {shown(build.out)}: {done}."
    sys.exit(reporter.report(diagnostics, *build.notices, line, written=written, removed=removed))


def _build_file(
    source: str, out: str | None, variables: dict[str, Any], strict: bool, reporter: Reporter
) -> int:
    from mdsc.cli.single import SingleFile

    file = SingleFile(source, out, click.get_current_context().meta["inputs"])
    reporter.root = file.root
    try:
        warnings = file.build(variables).warnings
    except MdsError as error:
        lacks_names = any(each.code.startswith("undefined-") for each in error.diagnostics)
        advice = "A FILE is built without mdsc.yaml. For its variables, run plain `mdsc build`."
        in_project = (file.root / PROJECT_FILE).exists()
        return reporter.report(error.diagnostics, *([advice] if lacks_names and in_project else []))
    if file.out is None:  # standard output now holds the text
        reporter.format, reporter.quiet = "text", True
    return reporter.report(warnings, strict=strict)
