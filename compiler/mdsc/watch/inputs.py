"""A tree that notes what builds ask of it, and so can tell which changes concern them."""

import os
import posixpath
from collections.abc import Iterator, Mapping

from mdsc import os_path
from mdsc.tree import EditedTree, FileType, folders_of
from mdsc.watch.events import Stamp, stamp


class RecordingTree(EditedTree):
    """Besides the files that were read, it notes those that were looked for or listed."""

    def __init__(self, root: str | os.PathLike[str], edits: Mapping[str, bytes]) -> None:
        super().__init__(root, edits)
        self.sought: dict[str, Stamp] = {}  # each name, found or not, with its state at the time
        self.routes: set[str] = set()  # the folders and symbolic links that lead to those
        # What each walk found last, by its folder and by how deep it went.
        self.walks: dict[tuple[str, int | None], list[str]] = {}
        self.listed: set[str] = set()  # what the walks found
        self.surveyed: set[str] = set()  # the folders in which any name may matter
        self._globbed: dict[str, dict[str, FileType]] = {}  # the folders that globs looked in
        self._folder_stamps: dict[str, Stamp] = {}  # the state of each of those at the time

    def resolve(self, name: str) -> str:
        plain = posixpath.normpath(name).removeprefix(self.path(""))
        self._seek(plain)
        real = super().resolve(name)
        if real != plain:
            self._seek(real)
            self.routes.add(plain)
        return real

    def _read(self, name: str, limit: int) -> bytes:
        self._seek(name)
        return super()._read(name, limit)

    def exists(self, name: str) -> bool:
        self._seek(name)
        return super().exists(name)

    def walk(self, folder: str, depth: int | None = None) -> list[str]:
        names = super().walk(folder, depth)
        prefix = posixpath.join(folder, "")
        self.walks[prefix, depth] = names
        self._seek(prefix)
        self.listed.update(names)
        return names

    def listing(self, folder: str) -> dict[str, FileType]:
        self._folder_stamps[folder] = stamp(self.path(folder))
        listing = super().listing(folder)
        self._globbed[folder] = dict(listing)
        return listing

    def survey(self, folder: str) -> dict[str, FileType]:
        self.surveyed.add(folder)
        return super().survey(folder)

    def came_or_went(self, names: set[str]) -> set[str]:
        """Those of some changed names that may alter what a glob finds."""
        result = names & self._globbed.keys()
        folders = {posixpath.dirname(name) for name in names if self._may_alter_listing(name)}
        now = {folder: EditedTree.listing(self, folder) for folder in folders}
        for name in names:
            folder, last = posixpath.split(name)
            if folder in folders and self._globbed[folder].get(last) != now[folder].get(last):
                result.add(name)
                # Only this name is noted. Another may have come whose change is yet to be told.
                if last in now[folder]:
                    self._globbed[folder][last] = now[folder][last]
                else:
                    del self._globbed[folder][last]
        return result

    def _may_alter_listing(self, name: str) -> bool:
        """A save is no reason to list a folder again, which may hold thousands of sources."""
        folder, last = posixpath.split(name)
        if folder not in self._globbed:
            return False
        if last not in self._globbed[folder]:  # An editor's temporary file has gone again by now.
            return EditedTree.exists(self, name)
        is_file = self.is_file(name) and not os_path.islink(self.path(name))
        return not (is_file and self._globbed[folder][last] is FileType.FILE)

    def _seek(self, name: str) -> None:
        if name not in self.sought:
            self.sought[name] = stamp(self.path(name))
            self.routes.update(folders_of(name))

    def restamp_sought(self) -> Iterator[str]:
        """The names that were looked for, and have changed since this was last asked."""
        for name, before in list(self.sought.items()):
            now = self.sought[name] = stamp(self.path(name))
            if now == before:
                continue
            # A folder's stamp changes with every file that comes or goes, which is another matter.
            is_same_inode = now and before and now.inode == before.inode
            if not (is_same_inode and os.path.isdir(self.path(name))):
                yield name

    def poll(self) -> set[str]:
        """The names that have changed on disk, found by looking at all that builds asked for."""
        names = set(self.restamp_sought())
        for folder, before in self._globbed.items():
            state = stamp(self.path(folder))
            if state != self._folder_stamps[folder]:
                self._folder_stamps[folder] = state
                differences = before.items() ^ super().listing(folder).items()
                names.update(posixpath.join(folder, last) for last, _ in differences)
        for (folder, depth), found in self.walks.items():
            now = self.walks[folder, depth] = super().walk(folder.removesuffix("/"), depth)
            names |= set(found) ^ set(now)
        return names

    def relist(self, name: str) -> set[str]:
        """The files at or below a changed path that a walk would now find, or no longer find."""
        if not any(_reaches(folder, depth, name) for folder, depth in self.walks):
            return set()
        candidates = super().walk(name) if os.path.isdir(self.path(name)) else [name]
        now = {file for file in candidates if os.path.lexists(self.path(file))}
        if name in self.listed or name in now:
            before = {name} & self.listed
        else:  # It is a folder, or it was one.
            before = {file for file in self.listed if file.startswith(f"{name}/")}
        came_or_went = now ^ before
        self.listed ^= came_or_went
        return came_or_went


def _reaches(folder: str, depth: int | None, name: str) -> bool:
    return name.startswith(folder) and (depth is None or name.count("/", len(folder)) < depth)
