"""What the standard streams are attached to, and what they need before they are used."""

import io
import os
import sys
from typing import TextIO

DEFAULT_WIDTH = 100
_VIRTUAL_TERMINAL_PROCESSING = 4


def replace_closed_streams() -> None:
    """A service may start a command without them. The null device then stands in."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: SIM115


def use_utf8() -> None:
    """Windows would give a pipe its local code page, and CRLF."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def is_terminal(stream: TextIO) -> bool:
    """Windows says that NUL is one too, so there it has to be a console."""
    return stream.isatty() and _ask_console(stream, extra_mode=0)


def wants_colour(stream: TextIO) -> bool:
    if not stream.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    # A Windows console shows escape sequences as text until it is asked not to.
    return _ask_console(stream, extra_mode=_VIRTUAL_TERMINAL_PROCESSING)


def _ask_console(stream: TextIO, extra_mode: int) -> bool:
    """On Windows, whether the stream is a console that takes on this mode. Elsewhere, True."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        if not kernel.GetConsoleMode(handle, ctypes.byref(mode)):
            return False
        return not extra_mode or bool(kernel.SetConsoleMode(handle, mode.value | extra_mode))
    return True


def width_of(stream: TextIO) -> int:
    if not is_terminal(stream):
        return DEFAULT_WIDTH
    return max(40, os.get_terminal_size(stream.fileno()).columns or DEFAULT_WIDTH)
