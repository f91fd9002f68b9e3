"""A prompt's front matter, in a host's own keys."""

import re
from typing import Any

from mdsc.adapt.key_types import typed_keys
from mdsc.adapt.placement import Placement
from mdsc.adapt.prompt import Prompt
from mdsc.adapt.tools import Tools
from mdsc.config.kinds import KINDS
from mdsc.diagnostics import suggest
from mdsc.diagnostics.records import Topic
from mdsc.language.values import text_of

_TOOL_KEYS = ("tools", "disallowedTools")
_MANUAL = "disable-model-invocation"
_LIKE_A_TOOL_KEY = re.compile(r"((dis)?allow(ed)?[-_]?)?too?l{1,2}s?", re.IGNORECASE)


def translate(
    prompt: Prompt, placement: Placement, added: dict[str, Any] | None = None
) -> dict[str, Any]:
    """`added` holds more keys, which are already in the host's terms."""
    kind_format, types = prompt.format, prompt.host.spec.types
    own = prompt.own_keys
    if own:
        own_types = {_renamed(prompt, key): wanted for key, wanted in types.items()}
        own = typed_keys(prompt, own, own_types, ("hosts", prompt.host.id))
    taken = (*kind_format.keys, *kind_format.ignored)
    taken_types = {key: types[key] for key in prompt.declared if key in types and key in taken}
    prompt.declared = typed_keys(prompt, prompt.declared, taken_types)
    has_tools = KINDS[prompt.kind].has_tools
    tools = {}
    if has_tools and not settles_tools(prompt):
        tools = Tools(prompt, *placement.own_servers(prompt.output.entry)).front_matter()

    keys: dict[str, Any] = {}
    if kind_format.named and "name" in kind_format.keys:
        keys["name"] = prompt.name
    for key, value in prompt.declared.items():
        if key == "hosts" or _renamed(prompt, key) in own:
            continue
        if has_tools and key in _TOOL_KEYS:
            keys |= tools
        elif key == "model":
            keys |= _model(prompt, value)
        elif key not in kind_format.keys:
            _report_left_out(prompt, key)
        elif key == "name" and isinstance(value, str):
            keys[key] = prompt.final_name.in_front_matter(value)
        elif key == "metadata" and isinstance(value, dict):
            keys[key] = _metadata(prompt, value)
        else:
            keys[key] = value
    if kind_format.lower_names and isinstance(keys.get("name"), str):
        keys["name"] = keys["name"].lower()

    keys = {_renamed(prompt, key): value for key, value in keys.items()}
    keys |= kind_format.fixed | prompt.host.spec.substitute_keys(prompt.kind) | (added or {}) | own
    keys = without_nulls(keys)
    _check(prompt, keys)
    _check_stays_manual(prompt)
    return keys


def settles_tools(prompt: Prompt) -> bool:
    """Whether `hosts:` says which tools this host is to give, so that none are translated."""
    keys = [_renamed(prompt, "tools"), *prompt.format.read_only]
    return any(key in prompt.own_keys for key in keys)


def without_nulls(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value is not None}


def _renamed(prompt: Prompt, key: str) -> str:
    return prompt.format.rename.get(key, key)


def _metadata(prompt: Prompt, metadata: dict[str, Any]) -> dict[str, Any]:
    """Hosts take only strings here, so a number or a boolean is given as it was written."""
    result = dict(metadata)
    for name, value in metadata.items():
        if isinstance(value, int | float):
            result[name] = prompt.as_written(("metadata", name))
        elif prompt.output.is_lenient and not isinstance(value, str):
            result[name] = text_of(value)
    return result


def _report_left_out(prompt: Prompt, key: str) -> None:
    """A key that the host does not take. A misspelt `tools` would grant everything."""
    if KINDS[prompt.kind].has_tools and _LIKE_A_TOOL_KEY.fullmatch(key):
        message = f"`{key}` restricts nothing, so this {prompt.kind} could use every tool"
        hint = f"write `tools` or `disallowedTools`; or, for a variable, `_{key}`"
        prompt.error((key,), "host-key", message, hint)
    elif key not in (*prompt.host.spec.ignored, *prompt.format.ignored, "arguments"):
        message = f"{prompt.host.id} takes no `{key}` in this {prompt.kind}, so it is left out"
        remedy = f"write `_{key}` for a variable, or move it below `hosts:` to where it applies"
        prompt.warn((key,), "host-key", message, suggest(key, prompt.format.keys) or remedy)


def _model(prompt: Prompt, model: Any) -> dict[str, Any]:
    """The key `model` for this host, or no key if the session's model is to be used."""
    id, spec = prompt.host.id, prompt.host.spec
    is_listed = isinstance(model, str) and model in spec.models
    name = spec.models[model] if is_listed else model
    if not name:
        return {}
    if "model" in prompt.format.keys and (is_listed or spec.native):
        return {"model": name}
    message = f"{id} cannot run this {prompt.kind} on `{model}`, so it uses the session's model"
    hint = suggest(str(model), spec.models) or f"add `hosts: {{{id}: {{model: NAME}}}}`"
    prompt.warn(("model",), "host-model", message, hint)
    return {}


def _check_stays_manual(prompt: Prompt) -> None:
    """Only a user starts a command, whereas a model may start a skill."""
    spec, kind_format = prompt.host.spec, prompt.format
    taken_as = spec.taken_as(prompt.kind)
    if taken_as == prompt.kind or spec.substitute_keys(prompt.kind):
        return
    if _MANUAL not in (*kind_format.keys, *kind_format.ignored):
        id = prompt.host.id
        message = (
            f"{id} takes this {prompt.kind} as a {taken_as}, which its model may start unasked"
        )
        hint = f"`hosts: {{{id}: false}}` keeps it from that host"
        prompt.warn((), "host-approximate", message, hint, Topic("not manual", id))


def _check(prompt: Prompt, keys: dict[str, Any]) -> None:
    """What the host needs of the finished keys."""
    id, kind_format = prompt.host.id, prompt.format
    for key in ("name", "description"):
        if not isinstance(keys.get(key, ""), str):
            prompt.error((key,), "host-key", f"`{key}` must be a string", "put quotes around it")
            return
    for key in kind_format.required:
        if not str(keys.get(key, "")).strip():
            message = f"{id} needs a `{key}` for this {prompt.kind}"
            prompt.error((key,), "host-key", message, "add it to the front matter")
    name = keys.get("name", prompt.name)
    is_in_skills_folder = kind_format.path is None
    if is_in_skills_folder and name != prompt.name:
        message = f"a skill's name must be its folder's, `{prompt.name}`, and this one is `{name}`"
        prompt.error(("name",), "host-name", message, "leave `name` out, or rename the source")
    elif kind_format.names and not re.fullmatch(kind_format.names.match, name):
        message = f"{id} does not take `{name}` as the name of this {prompt.kind}"
        prompt.error(("name",), "host-name", message, kind_format.names.hint)
