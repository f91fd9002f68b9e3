"""What was last built in a checkout, for when git has since put another manifest in its place.

A pull or a checkout swaps the manifest, and leaves alone the outputs that git ignores or does not
track. So each write gives its manifest a second name in git's own folder, which outlasts the swap.
"""

import os
from contextlib import suppress
from pathlib import Path

from mdsc import manifest, os_path
from mdsc.diagnostics import MdsError
from mdsc.manifest import Manifest
from mdsc.tree import folders_of
from mdsc.write import disk


class LastBuilt:
    """For one project in one folder, whose path ends with a slash. Outside git it is idle."""

    def __init__(self, out: str, project: str) -> None:
        self._manifest = out + manifest.NAME
        self._second_name = _place_in_git_folder(out, project)

    def if_swapped(self) -> Manifest | None:
        """The manifest of the last write here, if that is no longer the one in the folder."""
        if self._second_name is None:
            return None
        try:
            if os.path.samefile(self._manifest, self._second_name):
                return None
            return manifest.decode(Path(self._second_name).read_bytes(), Path())
        except (OSError, MdsError):
            return None

    def remember(self) -> None:
        """Call this after a write. A sandbox may keep us out of git's folder, which is no error."""
        if self._second_name is None:
            return
        with suppress(OSError):
            if os.path.samefile(self._manifest, self._second_name):
                return
        with suppress(OSError):
            disk.remove(self._second_name)
            os.makedirs(os.path.dirname(self._second_name), exist_ok=True)
            os.link(self._manifest, self._second_name)


def _place_in_git_folder(out: str, project: str) -> str | None:
    for top in folders_of(out):
        git_folder = f"{top}/.git"
        if os.path.isfile(git_folder):  # In a worktree or a submodule, it names the real one.
            with suppress(OSError):
                named = os.fsdecode(Path(git_folder).read_bytes()).removeprefix("gitdir:")
                git_folder = os_path.join(top, named.strip())
        if os.path.isfile(f"{git_folder}/HEAD"):
            name = manifest.digest(os.fsencode(out.removeprefix(top) + project))[:16]
            return f"{git_folder}/mdsc/{name}.json"
    return None
