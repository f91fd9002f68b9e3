"""Runs the installed hooks as a host would, in a scratch project that gives each a reason to speak.

The gate exits with 0 whatever happens, so only an answer shows that a hook works.
"""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from devflow import home
from devflow.tracker import state
from mdsc.diagnostics import Diagnostic, Location

_SECONDS = 30
_GATE = re.compile(r"/gate\.sh (?P<event>[\w-]+) (?P<host>\w+)(?: (?P<kit>\w+))?")


class Sample(NamedTuple):
    payload: dict[str, object]
    answer: str  # part of what a working hook prints


_SHELL: dict[str, object] = {"tool_name": "Bash", "tool_input": {"command": "sample"}}
_LEAK: dict[str, object] = {
    "tool_name": "mcp__jira__add_comment",
    "tool_input": {"body": "ghp_" + "a1B2" * 9},
}
_SAMPLES = {
    "session-start": Sample({"source": "startup"}, "TRACKER SETUP"),
    "pre-tool tracker": Sample(_LEAK, "holds a secret"),
    "pre-tool workflow": Sample(_SHELL, "Pitfall sample"),
    "tool-failed": Sample({**_SHELL, "error": "sample"}, "Pitfall sample"),
    "stop": Sample({}, "finish --pause"),
}
_PROJECT = {
    "code.txt": "",
    ".devflow/config.yaml": "{format: 1, gates: {ok: {run: ['true']}}}",
    ".devflow/changes/sample/work.yaml": (
        "{format: 1, kind: quick, items: [{id: W1, goal: Try, accept: [{text: Ok, gate: ok}]}]}"
    ),
}
_STEPS = (
    "git init --quiet --template=",
    "git add --all",
    "git -c user.name=devflow -c user.email=devflow@example.invalid commit --quiet -m Sample",
    "devflow pitfall add sample --trap Trap --instead Other --deny sample --detect sample",
    "devflow work start",
    "echo edited > code.txt",
)


class Hook(NamedTuple):
    settings: Path
    command: str
    host: str
    name: str


def installed(compiled: Mapping[Path, bytes]) -> list[Hook]:
    """The kit's hooks that stand in the hosts' settings. The user's own are never run."""
    hooks = []
    for path, data in compiled.items():
        if path.suffix != ".json":
            continue
        try:
            present = set(_commands(json.loads(path.read_bytes())))
        except (OSError, ValueError, RecursionError):
            continue  # the comparison of files reports this
        for command in _commands(json.loads(data)):
            if command in present and (call := _GATE.search(command)):
                name = " ".join(filter(None, call.group("event", "kit")))
                hooks.append(Hook(path, command, call["host"], name))
    return hooks


def failures(hooks: list[Hook]) -> list[Diagnostic]:
    """Needs `git` and `devflow` on PATH. The user's own state and projects are not touched."""
    with tempfile.TemporaryDirectory() as scratch:
        project, folder = Path(scratch, "project"), Path(scratch, "devflow")
        choice = json.dumps({"features": {"tracker": {"provider": "jira"}}})
        contents = {project / name: text for name, text in _PROJECT.items()}
        contents |= {folder / home.MANIFEST: choice, folder / state.ENABLED: ""}
        for path, text in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        # Such as GIT_DIR, which would lead to a real repository, and the user's commit hooks.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
        environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        environment["DEVFLOW_DIR"] = str(folder)

        def run(command: str, payload: str, answer: str) -> str | None:
            return _complaint(command, payload, answer, project, environment)

        def attempt(hook: Hook) -> Diagnostic | None:
            sample = _SAMPLES[hook.name]
            payload = json.dumps({"cwd": str(project), **sample.payload})
            if (said := run(hook.command, payload, sample.answer)) is None:
                return None
            message = f"the {hook.name} hook of {hook.host} did not answer a sample as it should"
            hint = "run `devflow doctor --repair`; if that does not help, reinstall the package"
            return Diagnostic("hook", message, Location(str(hook.settings)), hint, detail=said)

        if (said := run(" && ".join([*_STEPS, "echo ready"]), "", "ready")) is not None:
            message = "the `git` and `devflow` on PATH could not make a project to try the hooks in"
            return [Diagnostic("hook", message, hint="reinstall the one that failed", detail=said)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(filter(None, pool.map(attempt, hooks)))


def _complaint(
    command: str, payload: str, answer: str, cwd: Path, environment: dict[str, str]
) -> str | None:
    """None if the command gave the answer, and otherwise the end of what it printed."""
    try:
        result = subprocess.run(
            command,
            shell=True,
            input=payload,
            cwd=cwd,
            env=environment,
            capture_output=True,
            errors="replace",
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"nothing within {_SECONDS} seconds"
    if result.returncode == 0 and answer in result.stdout:
        return None
    return "\n".join((result.stdout + result.stderr).splitlines()[-5:])


def _commands(settings: object) -> Iterator[str]:
    """Every host keeps a hook under the key `command`, each at its own depth."""
    if isinstance(settings, dict):
        if isinstance(command := settings.get("command"), str):
            yield command
        settings = list(settings.values())
    for each in settings if isinstance(settings, list) else ():
        yield from _commands(each)
