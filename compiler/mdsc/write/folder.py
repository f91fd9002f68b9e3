"""An output folder, whose symbolic links are followed only while they stay inside it.

A home folder is the exception. Its links are its user's own, and a variable may put a host's
folder anywhere, so its paths may be absolute.
"""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from mdsc import os_path
from mdsc.diagnostics import Diagnostic, Location
from mdsc.tree import folders_of, parent_of
from mdsc.write import disk


class OutputFolder:
    """It remembers where links lead, and which folders are absent, until told to `forget`."""

    def __init__(self, path: Path, *, is_home: bool = False) -> None:
        self.path = path
        self.prefix = os_path.as_prefix(os_path.realpath(path))
        self._bounds = "" if is_home else self.prefix
        self.forget()

    def forget(self) -> None:
        # Every folder here has a slash at its end.
        self._real_folders = {"": self.prefix}
        self._absent: set[str] = set()  # real ones; in a first build, nearly all are
        self.linked_folders: set[str] = set()  # where links lead
        self.linked_files: dict[str, str] = {}  # Shared settings may be links, and stay links.

    def real(self, path: str) -> str | None:
        """Where a file really goes; None if a link on the way leaves the folder."""
        if path in self.linked_files:
            return self.linked_files[path]
        folder, slash, name = path.rpartition("/")
        real_folder = self._real_folder(folder + slash)
        return real_folder + name if real_folder.startswith(self._bounds) else None

    def _real_folder(self, folder: str) -> str:
        if folder not in self._real_folders:
            self._real_folders[folder] = self._look_up(folder)
        return self._real_folders[folder]

    def _look_up(self, folder: str) -> str:
        parent, slash, name = folder.removesuffix("/").rpartition("/")
        if not slash and os.path.isabs(folder):  # It is the root of a file system or of a drive.
            return folder
        real_parent = self._real_folder(parent + slash)
        real = real_parent + name
        is_link = None if real_parent in self._absent else disk.is_link_at(real)
        if is_link is None:
            self._absent.add(f"{real}/")
        elif is_link:
            real = os_path.realpath(real)
            self.linked_folders.add(f"{real.removeprefix(self.prefix)}/")
            return os_path.as_prefix(real)
        return f"{real}/"

    def follow(self, path: str) -> str | None:
        """The same, but also through a link that stands at the path itself."""
        real = os_path.realpath(os_path.join(self.prefix, path))
        if not real.startswith(self._bounds):
            return None
        if real != self.real(path):
            self.linked_files[path] = real
        return real

    def is_direct(self, path: str) -> bool:
        """Whether there is no link on the way."""
        return self.real(path) == os_path.join(self.prefix, path)

    def inspect(self, path: str) -> disk.Found | None:
        real = self.real(path)
        return self.inspect_real(real) if real else None

    def inspect_real(self, real: str) -> disk.Found | None:
        if self.is_absent(f"{parent_of(real)}/"):
            return None
        return disk.inspect(real)

    def is_absent(self, real_folder: str) -> bool:
        """Whether a folder on the way to some file was not there when it was looked up."""
        return real_folder in self._absent

    def remove_empty_folders(self, path: str, spared: Collection[str]) -> None:
        """Remove those above a file that has gone, as far as one of `spared` or a link's end."""
        with suppress(OSError):  # It holds something else, or is a link.
            for folder in folders_of(path):
                real = self._real_folder(f"{folder}/").removeprefix(self.prefix)
                if f"{folder}/" in spared or real in spared or real in self.linked_folders:
                    return
                os.rmdir(os_path.join(self.prefix, folder))

    def problem(self, path: str, code: str, message: str, hint: str | None) -> Diagnostic:
        return Diagnostic(code, message, Location(str(self.path / path)), hint)
