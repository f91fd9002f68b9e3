"""A project's hooks, under one host's names for events and tools."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from mdsc.adapt.declarations import applies, left_out
from mdsc.adapt.hook_matchers import matcher_for, tools_of
from mdsc.adapt.hook_scripts import SCRIPT
from mdsc.adapt.placement import Placement
from mdsc.config.host_schema import Hooks
from mdsc.config.hosts import Host
from mdsc.config.keys import Declared, declared
from mdsc.config.schema import TOOL_EVENTS, Hook
from mdsc.diagnostics import Diagnostic, suggest
from mdsc.plan.plan import Plan
from mdsc.plan.plugins import plugins_with
from mdsc.plan.sources import Plugin
from mdsc.plan.variants import Variants

_PROJECT_FOLDER = "$(git rev-parse --show-toplevel 2>/dev/null || pwd)"


def hooks_by_event(
    placement: Placement, plugin: Plugin | None, problems: list[Diagnostic]
) -> dict[str, list[Any]]:
    """The hooks that apply, each with its `matcher` and `handler`."""
    plan, host, form = placement.plan, placement.host, placement.host.spec.hooks
    events: dict[str, list[Any]] = {}
    for hook in declared(plan.config.spec.hooks, plan.config.key / "hooks"):
        if not applies(hook.spec.when, hook.key, plan, problems):
            continue
        if plugin and plugin not in plugins_with(hook.spec.plugin, plan.sources, hook.key):
            continue
        if form is None:
            problems.append(left_out(hook.key, host, "hooks", "host.can.hooks"))
            continue
        if hook.spec.event not in form.events:
            problems.append(left_out(hook.key, host, f"hooks on `{hook.spec.event}`"))
            continue
        matcher = matcher_for(hook, host, plan.config, problems)
        if matcher is None:
            continue
        problems += _check_hook(hook, plan, plugin)
        problems += _check_timeout(hook, host, form)
        handler: dict[str, Any] = {"command": _command(hook, placement, form)}
        if hook.spec.timeout:
            handler["timeout"] = hook.spec.timeout * form.second
        for event in _event_names(hook.spec, form):
            events.setdefault(event, []).append({"matcher": matcher, "handler": handler})
    return events


def _event_names(hook: Hook, form: Hooks) -> list[str]:
    names = [form.events[hook.event]]
    if hook.event == "tool-failed" and form.other_failures and tools_of(hook) != ["shell"]:
        names.append(form.other_failures)
    return names


def _command(hook: Declared[Hook], placement: Placement, form: Hooks) -> str:
    host = placement.host
    folder = host.in_command(host.path(form.folder), form.root)
    command = hook.spec.run.replace("{host}", host.id).replace("{hooks}", folder)
    added = ""
    if signs := _signs_of_other_readers(hook, placement):
        added = f'[ -z "{signs}" ] || exit 0; '
    for name in _variables_to_set(hook.spec.run, placement, form):
        added += f'export {name}="${{{name}:-{_PROJECT_FOLDER}}}"; '
    # People write such lines too, so a command that does nothing marks the end of ours.
    return f"{added}: mdsc; {command}" if added else command


def _variables_to_set(command: str, placement: Placement, form: Hooks) -> Iterator[str]:
    """Other hosts' variables for the project's folder, which a command takes for granted."""
    catalog = placement.plan.config.catalog
    assert catalog
    forms = filter(None, (host.spec.hooks for host in catalog.hosts.values()))
    known = {name for other in forms for name in other.project_variables}
    for name in sorted(known.difference(form.project_variables)):
        if name not in command:  # Few have one, and compiling the patterns takes time.
            continue
        is_used = re.search(rf"\$(?:{name}\b|\{{{name}\}})", command)
        # A command that tests whether one is set wants to know which host runs it.
        is_tested = re.search(rf'(?:-[nz]|\[|test) "?\$\{{?{name}\b', command)
        if is_used and not is_tested:
            yield name


def _signs_of_other_readers(hook: Declared[Hook], placement: Placement) -> str:
    """The variables that are set only when another of the project's hosts runs this one's hooks.

    If such a host gets the hook too, it would run it twice.
    """
    config, host = placement.plan.config, placement.host
    assert config.catalog
    assert host.spec.hooks
    if host.for_user:
        return ""
    asked = {*config.default_hosts, *config.request.hosts}
    signs = {
        f"${other.spec.hooks.sign}"
        for id, other in config.catalog.hosts.items()
        if (id in asked or "all" in asked) and other.spec.hooks and other.spec.hooks.sign
        if host.spec.hooks.path in other.spec.hooks.also_runs
        if Variants(config, config.catalog.matrix.providers[id]).expand(
            [], hook.spec.when, hook.key
        )
    }
    return "".join(sorted(signs))


def _check_hook(hook: Declared[Hook], plan: Plan, plugin: Plugin | None) -> Iterator[Diagnostic]:
    spec, key = hook.spec, hook.key
    if spec.tools and spec.event not in TOOL_EVENTS:
        yield (key / "tools").error("config", f"the event `{spec.event}` is about no tool")
    if re.search(r"""["']\{hooks\}""", spec.run):
        message = "`{hooks}` brings its own quotes"
        yield (key / "run").error("config", message, "remove those around it")
    for script in SCRIPT.findall(spec.run):
        path = _script_path(script, plan, plugin)
        target = plan.targets.get(path)
        if target is None or target.entry.host_folder != "hooks":
            remedy = f'add an output with `to: "{{hooks}}/{script}"`'
            hint = suggest(path, plan.targets.keys() - {path}) or remedy
            yield (key / "run").error("host-hook", f"no output is {{hooks}}/{script}", hint)


def _check_timeout(hook: Declared[Hook], host: Host, form: Hooks) -> Iterator[Diagnostic]:
    longest = form.longest.get(hook.spec.event)
    if longest and (hook.spec.timeout or 0) > longest:
        message = f"{host.id} ends a hook on `{hook.spec.event}` after {longest} seconds"
        yield (hook.key / "timeout").warning("host-limit", message, f"make it {longest} or less")


def _script_path(script: str, plan: Plan, plugin: Plugin | None) -> str:
    """A script's host-neutral path. A host without plugins keeps the scripts of all together."""
    owners = [plugin] if plugin else plan.sources.plugins
    paths = [posixpath.join(owner.folder, "hooks", script) for owner in owners]
    return next((path for path in paths if path in plan.targets), f"hooks/{script}")
