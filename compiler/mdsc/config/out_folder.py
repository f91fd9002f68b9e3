"""What a build may know of the files that are in `out` already.

It must tell what others put there from the project's own outputs. If it took those into account,
a build would depend on the one before it, and a second build could undo the first.
"""

import os
import posixpath
from functools import cached_property

from mdsc import manifest, os_path
from mdsc.config.loaded import LoadedConfig
from mdsc.diagnostics import MdsError
from mdsc.manifest import Record
from mdsc.tree import Tree, is_safe_path


class OutFolder:
    """It keeps the manifest that it first reads, so make a new one for each plan."""

    def __init__(self, config: LoadedConfig) -> None:
        self._config = config
        # Where it can, this reads through the project's tree, which is what `diff` and `watch` see.
        self._tree, self._name = config.tree, os_path.relpath(config.out, config.tree.root)
        if self._name.partition("/")[0] == "..":
            self._tree, self._name = Tree(config.out), ""
        elif self._name == ".":
            self._name = ""

    def followed(self, path: str) -> str:
        """Where a link such as `CLAUDE.md -> AGENTS.md` leads."""
        if posixpath.isabs(path):
            return path
        try:
            real = self._tree.resolve(posixpath.join(self._name, path))
            real = posixpath.relpath(real, self._tree.resolve(self._name) or ".")
        except (OSError, ValueError):
            return path
        return real if is_safe_path(real) else path  # The writer refuses a link that leaves.

    def read(self, path: str) -> bytes:
        """A file that is missing is empty."""
        try:
            # A link or a variable may lead out of the home folder, and a manifest may be anywhere.
            if self._config.request.is_for_home or os.path.isabs(path):
                return (self._config.out / path).read_bytes()
            return self._tree.consult(self._tree.resolve(posixpath.join(self._name, path)))
        except OSError:
            return b""

    def built_for(self, path: str) -> list[str]:
        """The labels of the variants for which the project wrote all of this file, if it did."""
        record = self._records.get(path)
        if record is None:
            return []
        config = self._config
        name = config.spec.name or manifest.route_to(config.tree.root, config.out)
        if any(claim.is_item or not claim.is_rule for claim in record.settings):
            return []
        return record.labels_of([name])

    @cached_property
    def _records(self) -> dict[str, Record]:
        elsewhere = self._config.request.manifest
        data = self.read(str(elsewhere or manifest.NAME))
        try:
            return manifest.decode(data, self._config.out).files
        except MdsError:  # It is missing, or else the writer will say what is wrong with it.
            return {}
