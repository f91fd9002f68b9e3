"""A build that is kept in memory between edits. `watch` and the language server each have one."""

import posixpath
from collections.abc import Mapping

from msgspec.structs import replace

from mdsc import os_path, pipeline
from mdsc.config.request import BuildRequest
from mdsc.incremental import Cache
from mdsc.language.loader import Loader
from mdsc.libraries import library_holding
from mdsc.plan.find import find_sources
from mdsc.render.render import Progress
from mdsc.result import Build
from mdsc.tree import GOLDENS_FOLDER
from mdsc.watch.inputs import RecordingTree


class KeptBuild:
    """Between two builds, give `cache.forget` what `changed_inputs` returns. It writes nothing."""

    def __init__(self, request: BuildRequest, unsaved: Mapping[str, bytes]) -> None:
        self.tree = RecordingTree(request.tree.root, unsaved)
        self.request = replace(request, tree=self.tree)
        self.cache = Cache(Loader(self.tree))
        self.last: Build | None = None

    def build(self, progress: Progress | None = None) -> Build:
        self.last = pipeline.build(self.request, self.cache, progress)
        return self.last

    def changed_inputs(self, names: set[str], *, has_failed: bool) -> tuple[set[str], bool]:
        """The inputs among these names, and whether any file came, went or moved."""
        tree = self.tree
        changed: set[str] = set()
        moved = False
        for name in names:
            path = tree.path(name)
            if name in tree.routes or (name in tree.sought and os_path.islink(path)):
                changed |= {name, *tree.files}  # Any file may now be another one.
                moved = True
            elif name in tree.files and tree.is_file(name):
                changed.add(name)
            elif name in tree.sought:
                tree.files.discard(name)
                changed.add(name)
                moved = True
            elif found := {file for file in tree.relist(name) if self._matters(file, has_failed)}:
                changed |= found
                moved = True
        candidates = tree.came_or_went(names)
        # A file that comes to a library, or goes from one, is an edit of its copy.
        in_library = any(library_holding(name, tree) for name in candidates)
        is_surveyed = any(posixpath.dirname(name) in tree.surveyed for name in candidates)
        if candidates and (moved or in_library or is_surveyed or self._finds_other_sources()):
            changed |= candidates
            moved = True
        return changed, moved

    def _finds_other_sources(self) -> bool:
        """Editors' temporary files come and go in the sources' folders, and change nothing."""
        build = self.last
        if build is None or not build.host_builds:
            return True
        plan = build.host_builds[0].plan
        return not find_sources(plan.config).is_same_as(plan.sources)

    def _matters(self, name: str, has_failed: bool) -> bool:
        """Whether a file that came or went, and is no source, matters to a build."""
        config = self.last.config if self.last else None
        if config is None or (config.goldens and name.startswith(f"{GOLDENS_FOLDER}/")):
            return True
        folder = posixpath.join(posixpath.dirname(name), "")
        # It may be the answer to a "did you mean".
        return has_failed and (folder, 1) in self.tree.walks
