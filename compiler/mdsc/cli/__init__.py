"""The `mdsc` command."""

import gc
import importlib
import os
import sys
from typing import Any

import click


class _LazyGroup(click.Group):
    """Imports only the subcommand that runs, and turns every failure into a diagnostic."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = os.listdir(os.path.join(os.path.dirname(__file__), "commands"))
        return sorted(name.removesuffix(".py") for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.commands.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get("MDSC_DEBUG"):
                raise
            from mdsc.cli.reporting import Reporter, explain

            reporter = ctx.meta.get("reporter") or Reporter("text")
            sys.exit(reporter.report(explain(error)))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mdsc", prog_name="mdsc")
def cli() -> None:
    """Compile .mds modules into checked, byte-stable prompts for coding agents.

    Exit status: 0 if all is well, 1 if the sources or a check failed, 2 for bad usage.
    """


def main() -> None:
    # A build keeps nearly all that it allocates, so frequent collections would free nothing.
    gc.set_threshold(200_000, 20, 20)
    try:
        cli()
    finally:
        gc.freeze()  # and so would the last one, on the way out
