"""Where new bytes wait until all are on disk.

A file waits beside its real path. A folder that is new at the top of `out` waits below `.mdsc-new`,
with all its files, so that a first build takes a few renames and not one for each file.
"""

import os
from collections.abc import Iterable

from mdsc import os_path
from mdsc.write import disk, threads
from mdsc.write.folder import OutputFolder

NEW_FOLDERS = ".mdsc-new"


class Staging:
    """The temporary files for some paths of an output folder."""

    def __init__(self, folder: OutputFolder, paths: Iterable[str]) -> None:
        self._folder = folder
        self._new_root = folder.prefix + NEW_FOLDERS
        # Windows will not rename a folder while a virus scanner has any of its files open.
        self._takes_folders = not (os_path.IS_WINDOWS or os.path.lexists(self._new_root))
        self._places: dict[str, tuple[str, str]] = {}  # each path's temporary file and real one
        self._renames: dict[str, str] = {}  # from each temporary file or folder to the real one
        self._made_folders: set[str] = set()
        for path in paths:
            if real := folder.real(path):
                self._places[path] = self._temporary_for(real), real

    def _temporary_for(self, real: str) -> str:
        prefix = self._folder.prefix
        below = real.removeprefix(prefix)
        top = below.partition("/")[0]
        if self._takes_folders and self._folder.is_absent(f"{prefix}{top}/"):
            self._renames[f"{self._new_root}/{top}"] = prefix + top
            return f"{self._new_root}/{below}"
        temporary = disk.temporary_of(real)
        self._renames[temporary] = real
        return temporary

    def add(self, path: str, data: bytes, *, executable: bool = False) -> None:
        """Two threads may call this at once."""
        temporary, real = self._places[path]
        self._make_folder_of(temporary)
        disk.create(temporary, data, meant_for=real, executable=executable)

    def add_keeping_mode(self, path: str, data: bytes) -> None:
        temporary, real = self._places[path]
        self._make_folder_of(temporary)
        disk.create(temporary, data, meant_for=real, like=disk.inspect(real))

    def _make_folder_of(self, file: str) -> None:
        folder = file[: file.rindex("/") + 1]
        if folder not in self._made_folders:
            disk.make_folder(folder)
            self._made_folders.add(folder)

    def put_in_place(self) -> None:
        threads.for_each(self._renames, self._rename)
        if self._takes_folders:
            disk.remove_all(self._new_root)

    def _rename(self, temporary: str) -> None:
        real = self._renames[temporary]
        try:
            disk.rename(temporary, real)
        except OSError:
            if not (os.path.isdir(temporary) and os.path.isdir(real)):
                raise
            # Another program, such as a host, has made the folder meanwhile.
            for file, real_file in self._places.values():
                if file.startswith(f"{temporary}/"):
                    self._make_folder_of(real_file)
                    disk.rename(file, real_file)

    def discard(self) -> None:
        if self._takes_folders:
            disk.remove_all(self._new_root)
        for _, real in self._places.values():
            disk.remove(disk.temporary_of(real))


def discard_leftovers(folder: OutputFolder, paths: Iterable[str]) -> None:
    """Remove what a build that was killed had staged for these paths."""
    disk.remove_all(folder.prefix + NEW_FOLDERS)
    Staging(folder, paths).discard()
