"""The workflow's command table as click commands."""

import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from devflow.workflow.commands import Result
from devflow.workflow.table import GROUPS, TABLE, Command, Parameter, execute
from mdsc.diagnostics import as_text


def _parameter(parameter: Parameter) -> click.Parameter:
    settings: dict[str, Any] = {"required": parameter.required}
    if parameter.choices:
        settings["type"] = click.Choice(parameter.choices)
    if parameter.positional:
        return click.Argument(
            [parameter.name], nargs=-1 if parameter.type == "array" else 1, **settings
        )
    if parameter.type == "integer":
        settings["type"] = int
    elif parameter.type == "boolean":
        settings["is_flag"] = True
    elif parameter.type == "array":  # Each use of the flag gives one: --option A --option B.
        settings["multiple"] = True
    flag = parameter.flag or f"--{parameter.name}"
    return click.Option([flag, parameter.name], help=parameter.help, **settings)


def _command(command: Command) -> click.Command:
    def run(json: bool, **arguments: Any) -> None:
        result = execute(command, Path(), arguments)
        _print(result, as_json=json)
        sys.exit(result.status)

    parameters = [_parameter(parameter) for parameter in command.parameters]
    parameters.append(click.Option(["--json"], is_flag=True, help="Print the result as JSON."))
    paragraphs = [command.help]
    for parameter in command.parameters:
        if parameter.positional:  # Click prints no help for an argument.
            paragraphs.append(f"{parameter.name.upper()}: {parameter.help}")
    name = command.words.split()[-1]
    return click.Command(name, callback=run, params=parameters, help="\n\n".join(paragraphs))


def _print(result: Result, *, as_json: bool) -> None:
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(result.as_data())))
        return
    if result.diagnostics:
        click.echo(as_text(result.diagnostics, colour=sys.stderr.isatty()), err=True)
    if result.text:
        click.echo(result.text.encode())


def _commands() -> dict[str, click.Command]:
    groups = {name: click.Group(name, help=text) for name, text in GROUPS.items()}
    commands: dict[str, click.Command] = dict(groups)
    for command in TABLE:
        first = command.words.split()[0]
        if first in groups:
            groups[first].add_command(_command(command))
        else:
            commands[first] = _command(command)
    return commands


COMMANDS = _commands()
