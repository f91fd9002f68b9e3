"""Where new bytes wait until all are on disk.

A file waits beside its real path. A folder that is new at the top of `out` is made whole in another
one, so that a first build takes a few renames, and not one for each of its files.
"""

import os
from collections.abc import Iterable

from mdsc import os_path
from mdsc.write import disk, threads
from mdsc.write.folder import OutputFolder

_NEW_FOLDERS = ".mdsc-new"


class Staging:
    """The temporary files for some paths of an output folder."""

    def __init__(self, folder: OutputFolder, paths: Iterable[str]) -> None:
        self._prefix = folder.prefix
        self._holder = folder.prefix + _NEW_FOLDERS
        self._places: dict[str, tuple[str, str]] = {}  # each path's temporary file and real one
        self._renames: dict[str, str] = {}  # from each temporary file or folder to the real one
        self._made_folders: set[str] = set()
        for path in paths:
            if real := folder.real(path):
                self._places[path] = self._temporary_for(real, folder), real

    def _temporary_for(self, real: str, folder: OutputFolder) -> str:
        below = real.removeprefix(self._prefix)
        top = below.partition("/")[0]
        # Windows will not rename a folder while a virus scanner has any of its files open.
        if folder.is_absent(f"{self._prefix}{top}/") and not os_path.IS_WINDOWS:
            self._renames[f"{self._holder}/{top}"] = self._prefix + top
            return f"{self._holder}/{below}"
        temporary = disk.temporary_of(real)
        self._renames[temporary] = real
        return temporary

    def add(self, path: str, data: bytes, *, executable: bool = False) -> None:
        """Two threads may call this at once."""
        temporary, real = self._make_room(path)
        disk.create(temporary, data, meant_for=real, executable=executable)

    def add_keeping_mode(self, path: str, data: bytes) -> None:
        temporary, real = self._make_room(path)
        disk.create(temporary, data, meant_for=real, like=disk.inspect(real))

    def _make_room(self, path: str) -> tuple[str, str]:
        temporary, real = self._places[path]
        folder = temporary[: temporary.rindex("/") + 1]
        if folder not in self._made_folders:
            disk.make_folder(folder)
            self._made_folders.add(folder)
        return temporary, real

    def put_in_place(self) -> None:
        threads.for_each(self._renames.items(), lambda rename: disk.rename(*rename))
        if os.path.isdir(self._holder):
            os.rmdir(self._holder)

    def discard(self) -> None:
        """Remove all that was staged for these paths, by this build or by one that was killed."""
        disk.remove_all(self._holder)
        for _, real in self._places.values():
            disk.remove(disk.temporary_of(real))
