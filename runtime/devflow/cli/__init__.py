"""The `devflow` command.

Each module of this package is a subcommand, named `command`. The workflow's come from its table.
"""

import importlib
import os

import click


class _LazyGroup(click.Group):
    """Imports only the subcommand that runs, because hooks pay for start-up on every call."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*_modules(), *_workflow_commands()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _modules():
            return _workflow_commands().get(cmd_name)
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command


def _modules() -> list[str]:
    names = os.listdir(os.path.dirname(__file__))
    return [name.removesuffix(".py") for name in names if not name.startswith("_")]


def _workflow_commands() -> dict[str, click.Command]:
    from devflow.cli._workflow import COMMANDS

    return COMMANDS


@click.group(cls=_LazyGroup)
@click.version_option(package_name="mdsc")
def main() -> None:
    """Issue tracking and a work lifecycle for coding agents."""
