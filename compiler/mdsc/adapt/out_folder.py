"""What a build may know of the files that are in `out` already.

It must tell what others put there from the project's own outputs. If it took those into account,
a build would depend on the one before it, and a second build could undo the first.
"""

import os
import posixpath
from functools import cached_property

from mdsc import manifest, os_path
from mdsc.adapt.rules import markers
from mdsc.config.loaded import LoadedConfig
from mdsc.config.owner import Owner
from mdsc.diagnostics import MdsError
from mdsc.manifest import Manifest
from mdsc.tree import Tree, all_folders_of, is_safe_path
from mdsc.variant_key import HOST_MATRIX, VariantKey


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

    def by_others(self, path: str) -> bytes:
        """What people and other projects have put in a file."""
        data = self._read(path)
        if not data:
            return b""
        labels = {markers.label_of(self._config.spec.name)}
        if record := self._manifest.files.get(path):
            names = self._names_at(path)
            claims = [claim for claim in record.settings if claim.project in names]
            if record.project in names or any(claim.is_whole_file for claim in claims):
                return b""
            # The block has the project's old name until the first build after a rename.
            labels.update(claim.keys[0] for claim in claims if claim.is_rule)
        return markers.outside_blocks(data, labels)

    def is_only_built(self, path: str, kept_hosts: set[str]) -> bool:
        """Whether a file or folder holds nothing but outputs, and none for one of those hosts."""
        if path in self._built_folders:
            below = self._tree.walk(posixpath.join(self._name, path))
            files = (posixpath.relpath(name, self._name or ".") for name in below)
            return all(self.is_only_built(file, kept_hosts) for file in files)
        record = self._manifest.files.get(path)
        if record is None or any(claim.is_found for claim in record.settings):
            return False
        keys = map(VariantKey.from_label, record.labels_of(self._names_at(path)))
        hosts = {dict(key.choices).get(HOST_MATRIX) for key in keys}
        return hosts.isdisjoint(kept_hosts) and not self.by_others(path).strip()

    def _names_at(self, path: str) -> set[str]:
        return self._owner.names_in(self._manifest, [path])

    def _read(self, path: str) -> bytes:
        """A file that is missing is empty."""
        try:
            # A link or a variable may lead out of the home folder, and a manifest may be anywhere.
            if self._config.request.is_for_home or os.path.isabs(path):
                return (self._config.out / path).read_bytes()
            return self._tree.consult(self._tree.resolve(posixpath.join(self._name, path)))
        except OSError:
            return b""

    @cached_property
    def _owner(self) -> Owner:
        return Owner.of_project(self._config, self._config.out)

    @cached_property
    def _manifest(self) -> Manifest:
        elsewhere = self._config.request.manifest
        try:
            return manifest.decode(self._read(str(elsewhere or manifest.NAME)), self._config.out)
        except MdsError:  # It is missing, or else the writer will say what is wrong with it.
            return Manifest()

    @cached_property
    def _built_folders(self) -> set[str]:
        return all_folders_of(self._manifest.files)
