"""The `mdsc` command. Each subcommand reads its options, calls the library and shows the result."""

import gc
import importlib
import os
import sys
from contextlib import suppress
from typing import Any

import click

from mdsc.cli.console import replace_closed_streams, use_utf8

_COMMANDS = (
    "build",
    "check",
    "clean",
    "diff",
    "fmt",
    "golden",
    "import",
    "init",
    "lsp",
    "matrix",
    "schema",
    "size",
    "smoke",
    "vendor",
    "watch",
    "why",
)


class _LazyGroup(click.Group):
    """Imports only the subcommand that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.commands.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        from mdsc.cli.reporting import Reporter

        with Reporter("text").reporting_failures():  # `--help` is printed here.
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        from mdsc.cli.reporting import Reporter

        with Reporter("text").reporting_failures():
            _require_working_folder()
            return super().invoke(ctx)


def _require_working_folder() -> None:
    from mdsc.diagnostics import Diagnostic, MdsError

    try:
        os.getcwd()
    except FileNotFoundError:
        hint = 'change to a folder that exists; if it was made again, run `cd "$PWD"`'
        raise MdsError(Diagnostic("io", "the current folder was deleted", hint=hint)) from None


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mdsc", prog_name="mdsc")
def cli() -> None:
    """Compile .mds modules into checked, byte-stable prompts for coding agents.

    Exit status: 0 if all is well, 1 if the sources or a check failed, 2 for bad usage.
    """


def main() -> None:
    """Run a command, and raise SystemExit."""
    # A build keeps nearly all that it allocates, so looking for garbage would find none. The
    # command ends soon anyway; `watch`, which does not, collects between builds.
    gc.disable()
    replace_closed_streams()
    if sys.platform == "win32":
        use_utf8()
        # Windows would otherwise run a `git.exe` that lies in the current folder.
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    # On Windows click would expand `*` and `$NAME` in every argument, even a quoted one.
    cli(windows_expand_args=False)


def run() -> None:
    """The program. It ends at once, where Python would first free a whole build, piece by piece.

    No finalizer or `atexit` function runs, so a command has to clear up after itself. To profile
    one, call `main`.
    """
    try:
        main()
    except SystemExit as ending:
        if not isinstance(ending.code, int):
            raise
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):  # A write that failed has been reported.
                stream.flush()
        os._exit(ending.code)
