"""The workflow's part of `devflow doctor`: can its commands work in this project?"""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from devflow.workflow.project import Project
from devflow.workflow.reading import Parsed
from devflow.workflow.schema import Config, Work
from devflow.workflow.store import Store
from mdsc.diagnostics import Diagnostic, MdsError, merge


def examine(cwd: Path) -> list[Diagnostic]:
    """What stands in the workflow's way. Outside a devflow project, nothing does."""
    try:
        project = Project.find(cwd)
    except MdsError as error:
        return [each for each in error.diagnostics if each.code == "no-origin"]
    found = []
    if project.journal.exists() and not os.access(project.journal, os.W_OK):
        message = f"{project.show(project.journal)} cannot be written"
        found.append(Diagnostic("io", message, hint="allow this user or sandbox to write there"))
    try:
        store = Store(project)
        found += [*store.errors, *_missing_programs(project, store.config)]
        for change in store.candidates if store.changes else ():
            found += [*change.now.errors, *_missing_programs(project, change.work)]
    except MdsError as error:
        found += error.diagnostics
    return merge(found)


def _missing_programs(
    project: Project, parsed: Parsed[Config] | Parsed[Work]
) -> Iterator[Diagnostic]:
    for name, gate in parsed.value.gates.items():
        for program in gate.run[:1]:
            if not shutil.which(project.top / program if "/" in program else program):
                message = f"the gate `{name}` runs `{program}`, which is not an executable here"
                hint = "install it or correct it; there is no shell, so give each word separately"
                yield parsed.document.error(("gates", name, "run", 0), "no-program", message, hint)
