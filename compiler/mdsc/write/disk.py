"""Small steps on the file system, each of which leaves every file whole."""

import errno
import os
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from mdsc import limits, manifest, os_path
from mdsc.tree import folders_of
from mdsc.write import lock

TEMPORARY = ".mdsc-tmp-"
_BINARY = getattr(os, "O_BINARY", 0)
_CREATE_FLAGS = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_NOFOLLOW", 0) | _BINARY
_PATIENCE_SECONDS = 3.0  # with a program that has a file open


class Found(Struct, frozen=True, gc=False):
    """What stands at a path. Only a regular file has bytes."""

    mode: int
    data: bytes

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    def has_right_mode(self, executable: bool) -> bool:
        """Windows has no run bit, so it is never wrong there."""
        return os_path.IS_WINDOWS or bool(self.mode & stat.S_IXUSR) == executable


def inspect(path: str) -> Found | None:
    """Links are not followed."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return Found(status.st_mode, b"")
    # A file object would ask the system for the size twice more, for each of thousands of files.
    descriptor = os.open(path, os.O_RDONLY | _BINARY)
    try:
        data = os.read(descriptor, status.st_size + 1)
        if len(data) != status.st_size:  # It has just been changed, or is very large.
            data += b"".join(iter(lambda: os.read(descriptor, limits.MIB), b""))
        return Found(status.st_mode, data)
    finally:
        os.close(descriptor)


def is_link_at(path: str) -> bool | None:
    """None if there is surely nothing at all. Any other trouble shows when the path is used."""
    try:
        return stat.S_ISLNK(os.lstat(path).st_mode) or os_path.is_junction(path)
    except FileNotFoundError:
        return None
    except OSError:
        return False


def make_folder(path: str) -> None:
    """With those above it. The path has a slash at its end, and the folder may exist."""
    try:
        with suppress(OSError):  # Usually the folder above is there, and need not be looked for.
            return os.mkdir(path)
        if not os.path.isdir(path):
            os.makedirs(path, exist_ok=True)
    except OSError:
        for folder in folders_of(path):
            if os.path.isfile(folder):
                raise OSError(errno.ENOTDIR, "a file stands where a folder goes", folder) from None
        raise


def has_entries(folder: str) -> bool:
    return os.path.isdir(folder) and any(name != lock.NAME for name in os.listdir(folder))


def replace_file(path: Path, data: bytes) -> bool:
    """Write one file whole or not at all. Returns False if it already had these bytes."""
    real = os_path.realpath(path)
    found = inspect(real)
    if found and not found.is_file:
        path.write_bytes(data)  # A rename would destroy such a thing as /dev/null.
        return True
    if found and found.data == data:
        return False
    os.makedirs(os.path.dirname(real), exist_ok=True)
    temporary = f"{temporary_of(real)}-{os.getpid()}"
    create(temporary, data, meant_for=real, like=found)
    try:
        rename(temporary, real)
    except OSError as error:
        remove(temporary)
        raise OSError(error.errno, error.strerror, real) from None
    return True


def create(
    path: str, data: bytes, *, meant_for: str, executable: bool = False, like: Found | None = None
) -> None:
    """Make a temporary file. An error names the file that it is meant for.

    The mode of `like` is set before any byte is written, as settings may be private.
    """
    try:
        descriptor = os.open(path, _CREATE_FLAGS, 0o777 if executable else 0o666)
        try:
            if like:
                os.chmod(path if os_path.IS_WINDOWS else descriptor, stat.S_IMODE(like.mode))
            while data:
                data = data[os.write(descriptor, data) :]
        finally:
            os.close(descriptor)
    except OSError as error:
        remove(path)
        raise OSError(error.errno, error.strerror, meant_for) from None


def temporary_of(real: str) -> str:
    """It is beside the file, so on the same file system, and short however long the name is."""
    folder, _, name = real.rpartition("/")
    if len(name) >= 50:
        name = manifest.digest(os.fsencode(name))
    return f"{folder}/{TEMPORARY}{name}"


def rename(path: str | Path, new_path: str | Path) -> None:
    """It replaces a file that is there."""
    _insist(lambda: os.replace(path, new_path), new_path)


def remove(path: str) -> None:
    if os.path.lexists(path):
        _insist(lambda: os.unlink(path), path)


def remove_all(path: str) -> None:
    """A folder with all that it holds, or whatever else is there. A link is not followed."""
    if not os.path.isdir(path) or os_path.islink(path):
        remove(path)
    elif os.listdir(path):
        import shutil  # It is slow to load, and a build that ends well leaves the folder empty.

        shutil.rmtree(path)
    else:
        os.rmdir(path)


def _insist(step: Callable[[], None], path: str | Path) -> None:
    """Windows will not replace or remove a file that is read-only, or that a program has open.

    Virus scanners and indexers open every new file for a moment, so it is worth waiting.
    """
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return step()
        except PermissionError as error:
            if not os_path.IS_WINDOWS:
                raise
            if time.monotonic() > deadline:
                reason = "another program has it open, or access is denied"
                raise PermissionError(error.errno, reason, os.fspath(path)) from None
        with suppress(OSError):
            os.chmod(path, stat.S_IWRITE | stat.S_IREAD)
        time.sleep(0.02)


def remove_empty_folders(top: str | Path, path: str) -> None:
    """Remove the folders between `top` and a file that has gone, while they are empty."""
    with suppress(OSError):
        for folder in folders_of(path):
            os.rmdir(os_path.join(top, folder))
