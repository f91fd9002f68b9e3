"""The `devflow` command. The workflow's subcommands come from its table."""

import gc
import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

# Each of these modules holds the subcommand of its name, as `command`.
_MODULES = ("auto", "doctor", "hook", "init", "mcp", "scrub", "tracker", "uninstall")


class _Devflow(click.Group):
    """Imports only what a run needs, because hooks pay for start-up on every call."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if sys.platform == "win32":
            raise click.ClickException("devflow needs a POSIX system; on Windows, use WSL")
        for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
            if getattr(sys, name) is None:  # It was closed, so the null device stands in.
                setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: SIM115
        with _reporting_failures():  # `--help` is printed here.
            return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*_MODULES, *_workflow_commands()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return _workflow_commands().get(cmd_name)
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # Most commands are short, and keep all that they load, so collecting is time lost.
        gc.disable()
        try:
            with _reporting_failures():
                return super().invoke(ctx)
        finally:
            gc.freeze()  # Otherwise Python walks every object once more as it exits.


@contextmanager
def _reporting_failures() -> Iterator[None]:
    """Reports an expected failure as diagnostics. A bug keeps its traceback."""
    try:
        yield
    except (BrokenPipeError, click.exceptions.Exit):
        raise  # click ends quietly on these.
    except Exception as error:
        from devflow.cli import _terminal

        diagnostics = _terminal.diagnostics_of(error)
        if not diagnostics:
            raise
        _terminal.report(diagnostics)
        sys.exit(1)


def _workflow_commands() -> dict[str, click.Command]:
    from devflow.cli._workflow import COMMANDS

    return COMMANDS


@click.group(cls=_Devflow)
@click.version_option(package_name="mdsc")
def main() -> None:
    """Issue tracking and a work lifecycle for coding agents."""
