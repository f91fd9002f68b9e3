"""The files below a project's root, named by relative POSIX paths."""

import errno
import os
import posixpath
import re
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping
from enum import Enum, auto
from pathlib import Path

from mdsc import limits, os_path
from mdsc.diagnostics import Source, suggest

PROJECT_FILE = "mdsc.yaml"
MANIFEST_FILE = ".mdsc-manifest.json"
GOLDENS_FOLDER = "tests/goldens"
_UNSAFE = re.compile(r"/(?:\.{0,2}/|\.[gG][iI][tT]/|\.mdsc-)|[\x00-\x1f\\]")
# Not blocking, so that a named pipe is an empty file and not a hang.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class FileType(Enum):
    """What a name in a folder is, before any link is followed."""

    FILE = auto()
    FOLDER = auto()
    LINK = auto()


def find_root(folder: str | os.PathLike[str]) -> str:
    """The nearest folder with a project file, else with `.mdsroot` or `.git`, else this one."""
    start = os_path.realpath(folder)
    folders = [start, *map(os_path.with_slashes, Path(start).parents)]
    for markers in ([PROJECT_FILE], [".mdsroot", ".git"]):
        for candidate in folders:
            if any(os.access(f"{candidate}/{marker}", os.F_OK) for marker in markers):
                return candidate
    return folders[0]


def is_safe_path(path: str) -> bool:
    """Whether a relative path stays below its folder, and clear of git's files and our own."""
    if os_path.IS_WINDOWS and os_path.fault_on_windows(path):
        return False  # It could name a device, another drive, or `.git` as `.git.`.
    return not _UNSAFE.search(f"/{path}/")


def are_safe_paths(paths: Collection[str]) -> bool:
    """The same for many at one stroke, since every fault lies in a single name."""
    return not paths or is_safe_path(path_of_all_names(paths))


def path_of_all_names(paths: Iterable[str]) -> str:
    """One path that has each name of these paths once. Most names come up many times."""
    return "/".join(set("/".join(paths).split("/")))


def folders_of(path: str) -> Iterator[str]:
    """The folders that lead to a relative path, the nearest first."""
    while "/" in path:
        path = path.rpartition("/")[0]
        yield path


def all_folders_of(paths: Iterable[str]) -> set[str]:
    """The folders that lead to any of these paths."""
    folders: set[str] = set()
    while paths := {path.rpartition("/")[0] for path in paths if "/" in path} - folders:
        folders.update(paths)
    return folders


def parent_of(path: str) -> str:
    """All before the last slash. This and `inside` take a fifth of the time of `posixpath`'s."""
    return path.rpartition("/")[0]


def inside(folder: str, name: str) -> str:
    """The path of a name in a folder. The project root's name is empty."""
    return f"{folder}/{name}" if folder else name


def is_within(path: str, folder: str) -> bool:
    """Whether a relative path is a folder or lies below it. The root's name is empty."""
    return not folder or f"{path}/".startswith(f"{folder}/")


def outside_root() -> OSError:
    return PermissionError(errno.EACCES, "it is outside the project root")


class Tree:
    """A project on disk. A subclass can serve a commit's files instead.

    Every method raises OSError for a file that is missing, unreadable or outside the root.
    """

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self._prefix = os_path.as_prefix(os_path.realpath(root))
        self._real_folders = {"": self._prefix, self._prefix: self._prefix}
        self._resolved: dict[str, str] = {}
        self._listings: dict[str, frozenset[str]] = {}
        self._run_bits: dict[str, bool] | None = None  # from git, on Windows
        self.files: set[str] = set()  # every file that was read, which no output may replace
        self.reads: list[str] = []  # the latest reads in order, for the cache to take note of

    @property
    def root(self) -> Path:
        return Path(self._prefix)

    def path(self, name: str) -> str:
        return self._prefix + name

    def resolve(self, name: str) -> str:
        """The one name of a file, with `..` and symbolic links followed."""
        if name not in self._resolved:
            self._resolved[name] = self._resolve(name)
        return self._resolved[name]

    def _resolve(self, name: str) -> str:
        if "\0" in name:
            raise OSError(errno.EINVAL, "its name holds a NUL character")
        folder, slash, last = name.rpartition("/")
        folder += slash
        if folder not in self._real_folders:
            self._real_folders[folder] = self._real_folder(folder)
        path = self._real_folders[folder] + last
        has_other_spellings = os_path.IS_WINDOWS and last
        if last in (".", "..") or has_other_spellings or os_path.islink(path):
            path = os_path.realpath(path)
        if not f"{path}/".startswith(self._prefix):
            raise outside_root()
        return path[len(self._prefix) :]

    def _real_folder(self, folder: str) -> str:
        """Where a folder really is. Its name and the result each have a slash at the end."""
        parent, slash, last = folder.removesuffix("/").rpartition("/")
        real_parent = self._real_folders.get(parent + slash)
        is_plain_step = last not in ("", ".", "..") and not os_path.IS_WINDOWS
        # Below a folder that is known, only the last step can be a link.
        if real_parent and is_plain_step and stat.S_ISDIR(os.lstat(real_parent + last).st_mode):
            return f"{real_parent}{last}/"
        return os_path.as_prefix(os_path.realpath(os_path.join(self._prefix, folder), strict=True))

    def read(self, name: str, limit: int = limits.TEXT_BYTES) -> bytes:
        """A resolved file's bytes. Reading stops one byte past `limit`."""
        data = self.consult(name, limit)
        self.files.add(name)
        return data

    def consult(self, name: str, limit: int = limits.TEXT_BYTES) -> bytes:
        """The same as `read`, for a file that is no source, so that an output may replace it."""
        data = self._read(name, limit)
        self.reads.append(name)
        return data

    def _read(self, name: str, limit: int) -> bytes:
        if os_path.IS_WINDOWS and os.path.isdir(self._prefix + name):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))  # It would say "denied".
        descriptor = os.open(self._prefix + name, _READ_FLAGS)
        try:
            return os.read(descriptor, min(os.fstat(descriptor).st_size, limit) + 1)
        finally:
            os.close(descriptor)

    def exists(self, name: str) -> bool:
        return os.path.lexists(self._prefix + name)

    def is_submodule(self, folder: str) -> bool:
        """Any repository below the root counts, since a clone of the project lacks its files."""
        return self.exists(f"{folder}/.git")

    def is_in_submodule(self, name: str) -> bool:
        return any(self.is_submodule(folder) for folder in folders_of(name))

    def is_executable(self, name: str) -> bool:
        """Windows asks git. A file that git does not track is one there if it starts with `#!`."""
        if not os_path.IS_WINDOWS:
            return bool(os.stat(self._prefix + name).st_mode & 0o100)
        if self._run_bits is None:
            from mdsc import git

            self._run_bits = git.run_bits(self._prefix)
        if name in self._run_bits:
            return self._run_bits[name]
        return self._read(name, 1) == b"#!"

    def listing(self, folder: str) -> dict[str, FileType]:
        """What is in a resolved folder, which may be absent."""
        try:
            with os.scandir(self._prefix + folder) as entries:
                return {entry.name: _type_of(entry) for entry in entries}
        except OSError as error:
            # Windows says EINVAL of a name that no folder can have, and Wine of a file.
            if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.EINVAL):
                return {}
            raise

    def survey(self, folder: str) -> dict[str, FileType]:
        """A listing in which any name may matter to the build, be it a source or not."""
        return self.listing(folder)

    def walk(self, folder: str, depth: int | None = None) -> list[str]:
        """Sorted names of all files at most `depth` levels below a folder, which may be absent.

        Links to folders are not followed, and nothing is ignored. Sources are found by `Finder`.
        """
        names: list[str] = []
        for parent, folders, files in os.walk(os_path.as_prefix(self._prefix + folder)):
            below = os_path.as_prefix(parent)[len(self._prefix) :]
            level = below[len(folder) :].lstrip("/").count("/") + 1
            if level == depth:
                folders.clear()
            elif ".git" in folders:
                folders.remove(".git")
            folders[:] = [name for name in folders if not os_path.is_junction(f"{parent}/{name}")]
            names += [below + file for file in files]
        return sorted(names)

    def source(self, name: str) -> Source:
        return Source.decode(name, self.read(name, limits.SOURCE_BYTES))

    def suggest(self, name: str) -> str | None:
        """A "did you mean" hint for a file that is not there."""
        folder, wanted = posixpath.split(posixpath.normpath(name))
        if os.path.isabs(name) or folder.startswith("..") or "\0" in name:
            return None
        if folder not in self._listings:  # Many missing files must not mean as many walks.
            self._listings[folder] = frozenset(map(posixpath.basename, self.walk(folder, depth=1)))
        others = self._listings[folder]
        return None if wanted in others else suggest(wanted, others)

    def forget(self) -> None:
        """Drop what is remembered about folders, because they may have changed."""
        self._real_folders = {"": self._prefix, self._prefix: self._prefix}
        self._resolved, self._listings, self._run_bits = {}, {}, None


class EditedTree(Tree):
    """A project as it would be if some edits were saved. An edit may make a new file."""

    def __init__(self, root: str | os.PathLike[str], edits: Mapping[str, bytes]) -> None:
        """`edits` has the bytes of each file by its real path. It is not copied."""
        super().__init__(root)
        self.edits = edits

    def is_file(self, name: str) -> bool:
        return self.path(name) in self.edits or os.path.isfile(self.path(name))

    def _resolve(self, name: str) -> str:
        try:
            return super()._resolve(name)
        except FileNotFoundError:
            plain = posixpath.normpath(name).removeprefix(self._prefix)
            if os.path.isabs(plain) or not self._is_edited(plain):
                raise
            return plain  # Its folder has yet to be made.

    def _read(self, name: str, limit: int) -> bytes:
        edited = self.edits.get(self.path(name))
        return super()._read(name, limit) if edited is None else edited[: limit + 1]

    def exists(self, name: str) -> bool:
        return super().exists(name) or self._is_edited(name)

    def is_executable(self, name: str) -> bool:
        is_new = self.path(name) in self.edits and not super().exists(name)
        return not is_new and super().is_executable(name)

    def listing(self, folder: str) -> dict[str, FileType]:
        listing = super().listing(folder)
        prefix = os_path.as_prefix(self.path(folder))
        for path in self.edits:
            if path.startswith(prefix):
                first, slash, _ = path.removeprefix(prefix).partition("/")
                listing.setdefault(first, FileType.FOLDER if slash else FileType.FILE)
        return listing

    def _is_edited(self, name: str) -> bool:
        """Whether this is a file with an edit, or a folder that holds one."""
        return any(is_within(path, self.path(name)) for path in self.edits)


def _type_of(entry: os.DirEntry[str]) -> FileType:
    if entry.is_symlink():
        return FileType.LINK
    if not entry.is_dir():
        return FileType.FILE
    return FileType.LINK if os_path.is_junction(entry) else FileType.FOLDER
