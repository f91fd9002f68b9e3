"""Turn the keys of a source's own host into those that authors write for every host."""

import re
from typing import Any

from mdsc.adapt.names import is_accepted
from mdsc.adapt.plain.dialect import Dialect
from mdsc.adapt.plain.tools import restricting_keys
from mdsc.adapt.prompt import Prompt
from mdsc.diagnostics.records import Topic

OUR_KEYS = ("hosts", "allow")  # They speak to the compiler, and no host reads them.
_LONGEST_DESCRIPTION = 200  # of one that is taken from the text


def neutral_keys(prompt: Prompt, dialect: Dialect, own_keys: dict[str, Any]) -> dict[str, Any]:
    """The keys that this host can be given. Each of the others gets a warning."""
    neutral_names = {name: key for key, name in dialect.format.rename.items()}
    restrictions = restricting_keys(prompt, dialect)
    keys: dict[str, Any] = {}
    for name, value in prompt.declared.items():
        key = neutral_names.get(name, name)
        if value is None or name in restrictions or name in OUR_KEYS:
            continue
        if prompt.format.rename.get(key, key) in own_keys:
            continue
        if prompt.host.spec.types.get(key) == "text" and not isinstance(value, str):
            value = prompt.as_written((name,))
        if key == "name":
            keys |= _name(prompt, value)
        elif key == "model":
            keys |= _model(prompt, value)
        elif _is_carried(prompt, key, dialect):
            keys[key] = value
        elif not _is_implied(prompt, name, value, dialect):
            report_lost_key(prompt, name)
    has_description = "description" in own_keys or keys.get("description", "").strip()
    if "description" in prompt.format.keys and not has_description:
        keys["description"] = _first_line(prompt)
        message = f"this {prompt.kind} has no `description`, so its first line stands in"
        hint = "add one to the front matter"
        prompt.warn(("description",), "host-key", message, hint, Topic("no description"))
    return keys


def report_lost_key(prompt: Prompt, key: str) -> None:
    id = prompt.host.id
    message = f"{id} has no place for `{key}` in this {prompt.kind}, so that key is left out"
    hint = f"to give it a key of its own, add `hosts: {{{id}: {{KEY: VALUE}}}}`"
    prompt.warn((key,), "host-key", message, hint, Topic("lost key", key))


def _is_carried(prompt: Prompt, key: str, dialect: Dialect) -> bool:
    """Two hosts may give one key different meanings, so only those that are `portable` cross."""
    if key == "arguments":  # It names placeholders, which are translated in the text.
        return key in dialect.format.keys
    is_taken = key in prompt.format.keys or key in prompt.format.ignored
    return is_taken and key in prompt.host.spec.portable


def _is_implied(prompt: Prompt, key: str, value: Any, dialect: Dialect) -> bool:
    """Whether a key says only what holds on this host anyway."""
    return any(
        key in keys and keys[key] == value
        for keys in (dialect.format.fixed, prompt.format.fixed, prompt.host.spec.implied)
    )


def _name(prompt: Prompt, declared: str) -> dict[str, str]:
    """A prompt keeps its name if this host takes it, and is otherwise named after its file."""
    kind_format = prompt.format
    name = declared.lower() if kind_format.lower_names else declared
    is_named_by_path = kind_format.path is None or "name" not in kind_format.keys
    if not is_named_by_path and is_accepted(name, kind_format):
        return {"name": name}
    is_reported = prompt.final_name.gives_way
    if name not in (prompt.name, prompt.final_name.planned) and not is_reported:
        message = f"{prompt.host.id} knows this {prompt.kind} as `{prompt.name}`, not `{declared}`"
        prompt.warn(("name",), "host-name", message, None, Topic("renamed"))
    return {}


def _model(prompt: Prompt, model: Any) -> dict[str, str]:
    """A model such as `anthropic/claude-sonnet-4` is known elsewhere by its family, if at all."""
    if model == "inherit":
        return {}
    models = prompt.host.spec.models
    families = [word for word in re.findall("[a-z]+", str(model).lower()) if word in models]
    for name in (str(model), *families):
        if models.get(name) and "model" in prompt.format.keys:
            return {"model": name}
    id = prompt.host.id
    message = f"{id} cannot run this {prompt.kind} on `{model}`, so it uses the session's model"
    hint = f"add `hosts: {{{id}: {{model: NAME}}}}`, or map the model in the host's `models`"
    prompt.warn(("model",), "host-model", message, hint, Topic("lost model", str(model)))
    return {}


def _first_line(prompt: Prompt) -> str:
    """The first line of prose, without the marks of a heading. Failing that, the prompt's name."""
    for line in re.compile(r"[^\n]+").finditer(prompt.text, prompt.body_start):
        is_code = prompt.code.is_fenced(line.start())
        text = line[0].strip().lstrip("#").strip()
        if not is_code and not text.startswith("<") and re.search(r"\w", text):
            return text[:_LONGEST_DESCRIPTION].rstrip()
    return prompt.name
