"""The `devflow` command. Each module of this package is a subcommand, named `command`."""

import importlib
import os

import click


class _LazyGroup(click.Group):
    """Imports only the subcommand that runs, because hooks pay for start-up on every call."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = os.listdir(os.path.dirname(__file__))
        return sorted(name.removesuffix(".py") for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command


@click.group(cls=_LazyGroup)
@click.version_option(package_name="mdsc")
def main() -> None:
    """Issue tracking and a work lifecycle for coding agents."""
