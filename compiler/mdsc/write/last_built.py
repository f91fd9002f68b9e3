"""What was last built in a checkout, for when git has since put another manifest in its place.

A pull or a checkout swaps the manifest, and leaves alone the outputs that git ignores or does not
track. So each write gives its manifest a second name in git's own folder, which outlasts the swap.

A manifest does not say who put an entry into this checkout's settings: a teammate may have declared
the very hook that was someone's own here. So a second file lists the entries that builds added.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from mdsc import manifest, os_path
from mdsc.diagnostics import MdsError
from mdsc.manifest import Claim, Manifest
from mdsc.tree import folders_of
from mdsc.write import disk


class LastBuilt:
    """For one project in one folder, whose path ends with a slash. Outside git it is idle."""

    def __init__(self, out: str, route: str) -> None:
        """The project goes by its route, since a pull may change its name."""
        self._manifest = out + manifest.NAME
        self.second_name = _place_in_git_folder(out, route)
        self._list_of_added = Path(f"{self.second_name}.added")

    def if_swapped(self) -> Manifest | None:
        """The manifest of the last write here, if that is no longer the one in the folder."""
        if self.second_name is None:
            return None
        try:
            if os.path.samefile(self._manifest, self.second_name):
                return None
            return manifest.decode(Path(self.second_name).read_bytes(), Path())
        except (OSError, MdsError):
            return None

    def remember(self) -> None:
        """Call this after a write. A sandbox may keep us out of git's folder, which is no error."""
        if self.second_name is None:
            return
        with suppress(OSError):
            if os.path.samefile(self._manifest, self.second_name):
                return
        with suppress(OSError):
            disk.remove(self.second_name)
            os.makedirs(os.path.dirname(self.second_name), exist_ok=True)
            os.link(self._manifest, self.second_name)

    def has_added(self, path: str, claim: Claim) -> bool:
        """Whether a build here put this entry into its file, and did not find it there."""
        return _id_of(path, claim.keys, claim.sha256) in self._added()

    def remember_added(
        self, hashes_as_found: Mapping[str, Mapping[Claim, str | None]], new: Manifest
    ) -> None:
        """Call this after `remember`. An entry that is no longer claimed is forgotten."""
        if self.second_name is None or not hashes_as_found:
            return
        earlier = self._added()
        added = {
            _id_of(path, claim.keys, claim.sha256)
            for path, hashes in hashes_as_found.items()
            for claim, found in hashes.items()
            if found is None or _id_of(path, claim.keys, found) in earlier
        }
        claimed = {
            _id_of(path, claim.keys, claim.sha256)
            for path, record in new.files.items()
            for claim in record.settings
        }
        ids = sorted((earlier | added) & claimed)
        with suppress(OSError):
            disk.replace_file(self._list_of_added, "\n".join(ids).encode())

    def _added(self) -> set[str]:
        try:
            return set(self._list_of_added.read_text("ascii", "replace").split())
        except OSError:
            return set()


def _id_of(path: str, keys: tuple[str, ...], sha256: str) -> str:
    return manifest.digest(ascii((path, keys, sha256)).encode())


def _place_in_git_folder(out: str, route: str) -> str | None:
    for top in folders_of(out):
        git_folder = f"{top}/.git"
        if os.path.isfile(git_folder):  # In a worktree or a submodule, it names the real one.
            with suppress(OSError):
                named = os.fsdecode(Path(git_folder).read_bytes()).removeprefix("gitdir:")
                git_folder = os_path.join(top, named.strip())
        if os.path.isfile(f"{git_folder}/HEAD"):
            name = manifest.digest(os.fsencode(out.removeprefix(top) + route))[:16]
            return f"{git_folder}/mdsc/{name}.json"
    return None
