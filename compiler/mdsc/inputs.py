"""Keep `-o` off the inputs of the project that its path is in.

A file or folder is built without the project around it, so that build alone does not know them.
"""

import os
from pathlib import Path

from mdsc import manifest, os_path, pipeline
from mdsc.config.request import BuildRequest
from mdsc.diagnostics import Diagnostic, Location, MdsError
from mdsc.result import Build
from mdsc.tree import PROJECT_FILE, Tree, find_root


class ProjectInputs:
    """Finds out what projects read by building them in memory, each at most once."""

    def __init__(self) -> None:
        self._builds: dict[str, Build] = {}

    def include(self, real_path: str) -> bool:
        """Whether this file is a source, a manifest, or anything else that a project reads."""
        folder, name = os.path.split(real_path)
        if not os.path.isfile(real_path):
            return False
        if name in (PROJECT_FILE, manifest.NAME) or name.endswith(".mds"):
            return True
        root = find_root(folder)
        if not os.path.exists(os_path.join(root, PROJECT_FILE)):
            return False
        if root not in self._builds:
            self._builds[root] = pipeline.build(BuildRequest(Tree(root), checks="none"))
        build = self._builds[root]
        if build.config is None:
            message = f"{PROJECT_FILE} cannot be read, so this file may be one of its sources"
            hint = f"mend {PROJECT_FILE}, or choose another `-o`"
            raise MdsError(Diagnostic("output-path", message, Location(real_path), hint))
        return build.config.is_input(real_path) or real_path in _sources_of(build)


def refuse_input(path: str | Path) -> None:
    """Raises MdsError if writing to this path would replace an input."""
    if ProjectInputs().include(os_path.realpath(path)):
        message, hint = "the output would replace a source", "choose another `-o`"
        raise MdsError(Diagnostic("output-path", message, Location(os_path.abspath(path)), hint))


def _sources_of(build: Build) -> set[str]:
    """With those that were not read, because of an error or a `when`, or as only checks do so."""
    assert build.config
    named = [budget.spec.tokenizer for budget in build.config.budgets]
    tokenizers = filter(None, [build.config.spec.tokenizer, *named])
    sources = [
        entry.source
        for host_build in build.host_builds
        for entries in host_build.plan.sources.by_rule.values()
        for entry in entries
    ]
    return {os_path.realpath(build.request.tree.path(name)) for name in (*sources, *tokenizers)}
