"""The one table of commands, from which both the CLI and the MCP server are made."""

import importlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from devflow.workflow.commands import Result
from devflow.workflow.refusals import BadUsage, bad_usage, choices
from mdsc.diagnostics import Diagnostic, Location, MdsError


class Parameter(NamedTuple):
    name: str
    help: str
    type: Literal["string", "array", "boolean", "integer"] = "string"
    required: bool = False
    positional: bool = False
    choices: tuple[str, ...] = ()


class Command(NamedTuple):
    words: str
    function: str  # in devflow.workflow.commands, imported when it runs
    help: str
    parameters: tuple[Parameter, ...]
    served: bool = True  # over MCP


def _id(help: str, *, required: bool = True) -> Parameter:
    return Parameter("id", help, required=required, positional=True)


_CHANGE = Parameter("change", "The change, when several are incomplete.")
_REASON = Parameter("reason", "Why.", required=True)
_PACKETS = ("plan", "run", "audit", "handoff")

GROUPS = {
    "work": "Move a work item.",
    "gate": "Run or waive the checks that prove work.",
    "audit": "Record audits.",
    "decision": "Ask a person what only a person can settle.",
    "pitfall": "Keep the list of known traps.",
}

TABLE = [
    Command(
        "new",
        "changes.new",
        "Open a change. It creates what is missing and overwrites nothing.",
        (
            Parameter("name", "The change's name.", required=True, positional=True),
            Parameter("kind", "By default, build.", choices=("build", "quick", "review")),
            Parameter("risk", "By default, normal.", choices=("normal", "high")),
        ),
        served=False,
    ),
    Command("status", "changes.status", "Say what to do next, and where work stands.", (_CHANGE,)),
    Command(
        "render",
        "changes.render",
        "Print the prompt for a step.",
        (
            Parameter("packet", "The step.", required=True, positional=True, choices=_PACKETS),
            _id("The item to run; by default the active or next one.", required=False),
            _CHANGE,
        ),
    ),
    Command("validate", "changes.validate", "Find mistakes in the workflow's files.", (_CHANGE,)),
    Command(
        "work start",
        "work.start",
        "Start a ready item, by default the next.",
        (_id("The item.", required=False), _CHANGE),
    ),
    Command(
        "work stop",
        "work.stop",
        "Put an active item back to todo.",
        (_id("The item.", required=False), _CHANGE),
    ),
    Command(
        "work merged",
        "work.merged",
        "Record that a split item's branch is merged.",
        (_id("The item."), Parameter("commit", "The squash commit, if any."), _CHANGE),
    ),
    Command("work drop", "work.drop", "Give up a todo item.", (_id("The item."), _REASON, _CHANGE)),
    Command(
        "gate run",
        "gates.run",
        "Run one gate, by default all that are required now.",
        (_id("The gate.", required=False), _CHANGE),
    ),
    Command(
        "gate waive",
        "gates.waive",
        "Go round a gate, which forces an audit.",
        (_id("The gate."), _REASON, _CHANGE),
    ),
    Command(
        "finish",
        "work.finish",
        "Mark the active item done, on a clean checkout with fresh gates.",
        (
            Parameter("note", "What the next session should know."),
            Parameter("pause", "Record only the note; the item stays active.", "boolean"),
            _CHANGE,
        ),
    ),
    Command(
        "audit apply",
        "audits.apply",
        "Check an audit, and record its findings and verdict.",
        (Parameter("file", "Its path or scope; by default the due one.", positional=True), _CHANGE),
    ),
    Command(
        "decision open",
        "decisions.open_",
        "Hold work until a person answers.",
        (
            Parameter("question", "What has to be settled.", required=True),
            Parameter("options", "A possible answer.", "array"),
            Parameter("holds", "An item, `plan` or `change`.", "array", required=True),
            _CHANGE,
        ),
    ),
    Command(
        "decision resolve",
        "decisions.resolve",
        "Record a person's answer.",
        (_id("The decision."), Parameter("answer", "Their answer.", required=True), _CHANGE),
    ),
    Command(
        "pitfall add",
        "pitfalls.add",
        "Add a pitfall.",
        (
            _id("The pitfall."),
            Parameter("trap", "What goes wrong.", required=True),
            Parameter("instead", "What to do instead.", required=True),
            Parameter("paths", "Only for items that touch this path.", "array"),
            Parameter("platforms", "Only here.", "array", choices=("linux", "macos", "windows")),
            Parameter("deny", "A regular expression for shell commands to refuse."),
            Parameter("detect", "A regular expression for the output of a failure."),
        ),
    ),
    Command("pitfall list", "pitfalls.list_", "List the pitfalls, most hit first.", ()),
    Command("pitfall remove", "pitfalls.remove", "Remove a pitfall.", (_id("The pitfall."),)),
    Command(
        "split",
        "work.split",
        "Propose ready items that can run side by side.",
        (
            Parameter("n", "At most this many; by default 4.", "integer"),
            Parameter("apply", "Start each in a worktree of its own.", "boolean"),
            _CHANGE,
        ),
    ),
]


def execute(command: Command, cwd: Path, arguments: Mapping[str, Any]) -> Result:
    """Run a command. A refusal is a result too."""
    module, _, name = command.function.partition(".")
    function = getattr(importlib.import_module(f"devflow.workflow.commands.{module}"), name)
    try:
        result: Result = function(cwd, **_checked(command, arguments))
    except MdsError as error:
        return refused(error)
    except OSError as error:
        place = Location(str(error.filename)) if error.filename else None
        hint = "check the permissions and free space there, then repeat the command"
        return refused(MdsError(Diagnostic("io", error.strerror or str(error), place, hint)))
    return result


def refused(error: MdsError) -> Result:
    return Result("", {}, error.diagnostics, 2 if isinstance(error, BadUsage) else 1)


def _checked(command: Command, arguments: Mapping[str, Any]) -> dict[str, Any]:
    known = {parameter.name: parameter for parameter in command.parameters}
    given = {name: value for name, value in arguments.items() if value not in (None, (), [])}
    for name, parameter in known.items():
        if parameter.required and name not in given:
            raise bad_usage(f"`{command.words}` needs `{name}`", parameter.help)
    for name, value in given.items():
        if name not in known:
            raise bad_usage(f"`{command.words}` takes no `{name}`", choices(name, known))
        if known[name].type == "array":
            values = value if isinstance(value, list | tuple) else [value]
            given[name] = tuple(_value(known[name], each) for each in values)
        else:
            given[name] = _value(known[name], value)
    return given


def _value(parameter: Parameter, value: object) -> object:
    if parameter.type == "boolean":
        wanted, fits = "true or false", isinstance(value, bool)
    elif parameter.type == "integer":
        wanted, fits = "a whole number above 0", type(value) is int and value > 0
    elif parameter.choices:
        wanted, fits = " or ".join(parameter.choices), value in parameter.choices
    else:
        wanted, fits = "text that is not blank", isinstance(value, str) and bool(value.strip())
    if not fits:
        raise bad_usage(f"`{parameter.name}` must be {wanted}", parameter.help)
    # A shell can pass bytes that are not UTF-8, which JSON cannot hold.
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
