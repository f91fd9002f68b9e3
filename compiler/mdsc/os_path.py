"""The parts of `os.path` that make paths, with forward slashes on every system.

Windows takes `C:/a/b` as readily as `C:\\a\\b`. So a real path is a folder's path followed by a
name from the build, and is compared and cut as text, in the same way everywhere.
"""

import os
import re
import stat
import sys

StrPath = str | os.PathLike[str]

IS_WINDOWS = sys.platform == "win32"

_FORBIDDEN_CHARACTER = re.compile(r'[<>:"|?*]')
# The slash after a name that ends in a dot or a space, and is neither `.` nor `..`.
_BAD_END = re.compile(r"/(?<=[. ]/)(?<!/\./)(?<!/\.\./)")
_DEVICE = re.compile(r"/((?i:con|conin\$|conout\$|prn|aux|nul|(?:com|lpt)[1-9¹²³])) *[./]")


def with_slashes(path: StrPath) -> str:
    return os.fspath(path).replace(os.sep, "/")


def realpath(path: StrPath, *, strict: bool = False) -> str:
    """On Windows, the part that exists also gets the letter case that it has on disk."""
    return with_slashes(os.path.realpath(path, strict=strict))


def abspath(path: StrPath) -> str:
    return with_slashes(os.path.abspath(path))


def normpath(path: StrPath) -> str:
    return with_slashes(os.path.normpath(path))


def relpath(path: StrPath, start: StrPath | None = None) -> str:
    """No relative path leads to another drive, so one that is there stays absolute."""
    try:
        return with_slashes(os.path.relpath(path, start))
    except ValueError:
        return abspath(path)


def join(folder: StrPath, name: str) -> str:
    return with_slashes(os.path.join(folder, name))


def as_prefix(folder: StrPath) -> str:
    """What the paths below a folder start with. The empty name stays empty."""
    return join(folder, "")


def without_root(path: str) -> str:
    """An absolute path without its drive and its first slash."""
    return os.path.splitdrive(path)[1].removeprefix("/")


def islink(path: StrPath) -> bool:
    """A junction counts, since it leads elsewhere just as a symbolic link does."""
    return os.path.islink(path) or is_junction(path)


def is_junction(path: StrPath) -> bool:
    if sys.platform == "win32":
        return os.path.lexists(path) and (
            os.lstat(path).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
        )
    return False


def fault_on_windows(path: str) -> str | None:
    """Why Windows cannot have a file at this relative path, if it cannot."""
    if forbidden := _FORBIDDEN_CHARACTER.search(path):
        return f"a name cannot hold `{forbidden[0]}`"
    if _BAD_END.search(f"/{path}/"):
        return "a name cannot end in a dot or a space"
    if device := _DEVICE.search(f"/{path}/"):
        return f"`{device[1]}` is the name of a device"
    return None
