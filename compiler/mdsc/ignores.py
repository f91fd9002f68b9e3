"""What a wildcard passes over: what the project's `.gitignore` files ignore, and litter.

Only files below the project root count. A user's own ignore lists do not, so that a build is the
same on every machine.
"""

import posixpath
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import groupby

from msgspec import Struct

from mdsc.tree import Tree, folders_of, parent_of

IGNORE_FILE = ".gitignore"

# What editors, interpreters and desktops leave behind, written as the lines of an ignore file.
_LITTER = r"""
*~
.*.sw[a-p]
\#*#
.#*
._*
.DS_Store
Thumbs.db
.idea/
*.py[co]
__pycache__/
.ipynb_checkpoints/
.mypy_cache/
.pytest_cache/
.ruff_cache/
.venv/
"""


class _Line(Struct, frozen=True):
    """One line of an ignore file."""

    glob: str
    ignores: bool  # False for a line that starts with `!`
    is_anchored: bool  # It is matched against the path from its file's folder, not the last name.
    is_for_folders: bool


class _Lines:
    """Neighbouring lines that all ignore, or all take back. They are matched at one stroke."""

    def __init__(self, ignores: bool, lines: list[_Line]) -> None:
        self.ignores = ignores
        for_files = [line for line in lines if not line.is_for_folders]
        self._matchers = {True: _path_and_name(lines), False: _path_and_name(for_files)}

    def match(self, path: str, is_folder: bool) -> bool:
        matches_path, matches_name = self._matchers[is_folder]
        return bool(matches_name(path.rpartition("/")[2]) or matches_path(path))


class Ignores:
    """The ignore files of one tree, each read when it is first needed."""

    def __init__(self, tree: Tree, has_ignore_file: Callable[[str], bool] | None = None) -> None:
        self._tree = tree
        self._has_ignore_file = has_ignore_file or self._ignore_file_exists
        self._by_folder: dict[str, list[tuple[str, list[_Lines]]]] = {}

    def covers(self, name: str, *, is_folder: bool, litter: bool = False) -> bool:
        """Whether this very name is ignored, whatever holds for the folders above it."""
        files = self._files_for(parent_of(name))
        if litter:
            files = [*files, ("", _parse(_LITTER))]
        for prefix, groups in files:
            for lines in groups:
                if lines.match(name.removeprefix(prefix), is_folder):
                    return lines.ignores
        return False

    def covers_route(self, name: str, *, is_folder: bool, start: str) -> bool:
        """Whether a name is ignored, or a folder above it that is not also above `start`."""
        named = {start, *folders_of(start)}
        folders = [folder for folder in folders_of(name) if folder not in named]
        if any(self.covers(folder, is_folder=True) for folder in folders):
            return True
        return self.covers(name, is_folder=is_folder)

    def _ignore_file_exists(self, folder: str) -> bool:
        return self._tree.exists(posixpath.join(folder, IGNORE_FILE))

    def _files_for(self, folder: str) -> list[tuple[str, list[_Lines]]]:
        """The ignore files that apply in a folder, each with its own folder, the nearest first."""
        if folder not in self._by_folder:
            files = []
            if self._has_ignore_file(folder):
                name = self._tree.resolve(posixpath.join(folder, IGNORE_FILE))
                text = self._tree.consult(name).decode("utf-8-sig", "surrogateescape")
                files.append((posixpath.join(folder, ""), _parse(text)))
            if folder:
                files += self._files_for(parent_of(folder))
            self._by_folder[folder] = files
        return self._by_folder[folder]


def is_litter(path: str) -> bool:
    """Whether a file is litter, or is in a folder that is."""
    (litter,) = _parse(_LITTER)
    return any(litter.match(name, is_folder=True) for name in (path, *folders_of(path)))


@lru_cache(maxsize=256)
def _parse(text: str) -> list[_Lines]:
    """An ignore file's lines, the last first, since the last line that matches decides."""
    lines = []
    for written in reversed(text.split("\n")):
        written = re.sub(r"(?<!\\) +$", "", written.removesuffix("\r"))
        glob = written.removeprefix("!").removesuffix("/")
        if glob and not written.startswith("#"):
            ignores, is_anchored = not written.startswith("!"), "/" in glob
            lines.append(_Line(glob.removeprefix("/"), ignores, is_anchored, written.endswith("/")))
    groups = groupby(lines, key=lambda line: line.ignores)
    return [_Lines(ignores, list(group)) for ignores, group in groups]


def _path_and_name(lines: list[_Line]) -> tuple[Callable[[str], object], Callable[[str], object]]:
    paths = _matcher(line.glob for line in lines if line.is_anchored)
    names = _matcher(line.glob for line in lines if not line.is_anchored)
    return paths, names


def _matcher(globs: Iterable[str]) -> Callable[[str], object]:
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX
    alternatives, _ = glob.translate(list(globs), flags=flags, limit=0)
    return re.compile("|".join(alternatives)).fullmatch
