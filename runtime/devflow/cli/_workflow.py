"""The workflow's command table as click commands."""

import gc
import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from devflow.workflow.table import GROUPS, TABLE, Command, Parameter, execute
from mdsc.diagnostics import as_text


def _parameter(parameter: Parameter) -> click.Parameter:
    name, kind = parameter.name, parameter.type
    options: dict[str, Any] = {"required": parameter.required}
    if parameter.choices or kind == "integer":
        options["type"] = click.Choice(parameter.choices) if parameter.choices else int
    if parameter.positional:
        return click.Argument([name], **options)
    flag = f"-{name}" if len(name) == 1 else f"--{name}"
    if kind == "array" and name != "holds":  # each use of the flag gives one: --option A --option B
        flag = flag.removesuffix("s")
    options |= {"multiple": kind == "array", "is_flag": kind == "boolean" or None}
    return click.Option([flag, name], help=parameter.help, **options)


def _command(command: Command) -> click.Command:
    def run(json: bool, **arguments: Any) -> None:
        if command.words == "gate run":
            from devflow.workflow.gates import end_gates_on_signals

            end_gates_on_signals()
        gc.disable()  # the process is short, and collecting would only walk the journal's records
        result = execute(command, Path(), arguments)
        gc.freeze()
        if json:
            click.echo(msgspec.json.format(msgspec.json.encode(result.as_data())))
        else:
            if result.diagnostics:
                click.echo(as_text(result.diagnostics, colour=sys.stderr.isatty()), err=True)
            if result.text:
                click.echo(result.text.encode())
        sys.exit(result.status)

    parameters = [_parameter(each) for each in command.parameters]
    parameters.append(click.Option(["--json"], is_flag=True, help="Print the result as JSON."))
    positional = (each for each in command.parameters if each.positional)
    details = (f"{each.name.upper()}: {each.help}" for each in positional)
    text = "\n\n".join([command.help, *details])
    return click.Command(command.words.split()[-1], callback=run, params=parameters, help=text)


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
