"""When a rule applies: always, to some files, or on request. Hosts spell that in different keys."""

import re
from typing import Any, NamedTuple

from mdsc.adapt.plain.written_for import own_host
from mdsc.adapt.prompt import Prompt
from mdsc.config.host_schema import RuleFormat
from mdsc.config.schema import listed
from mdsc.diagnostics.records import Topic

_EVERYTHING = {"**", "**/*"}
_INNERMOST_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_GLOBS = 1000
_NEUTRAL = RuleFormat()


class Scope(NamedTuple):
    """With neither field set, a rule applies always."""

    globs: tuple[str, ...] = ()
    is_on_request: bool = False


def scope_keys(form: RuleFormat) -> list[str]:
    return [form.globs, *form.always]


def known_forms(prompt: Prompt) -> dict[str, RuleFormat]:
    """Each host's form of a rule, by the host's id."""
    assert prompt.config.catalog
    forms = {
        id: host.spec.format_for(prompt.kind) for id, host in prompt.config.catalog.hosts.items()
    }
    return {id: form for id, form in forms.items() if isinstance(form, RuleFormat)}


def read_scope(prompt: Prompt) -> Scope:
    form, declared = _form_of_source(prompt), prompt.declared
    is_always = all(_is_same(declared.get(key), value) for key, value in form.always.items())
    globs = _read_globs(prompt, form.globs)
    if (form.always and is_always) or _EVERYTHING.intersection(globs):
        return Scope()
    if globs:
        return Scope(globs)
    return Scope(is_on_request=form.on_request is not None)


def keys_for(scope: Scope, form: RuleFormat) -> dict[str, Any]:
    """A scope in a host's own front matter."""
    if scope.is_on_request:
        return dict(form.on_request or {})
    if not scope.globs:
        return dict(form.always)
    if not form.joins_globs:
        return {form.globs: list(scope.globs), **form.scoped}
    # Such a host may split at every comma, so none may be left inside a glob.
    globs = [plain.replace(",", "?") for glob in scope.globs for plain in _without_braces(glob)]
    return {form.globs: ",".join(globs), **form.scoped}


def in_words(scope: Scope) -> str:
    """The sentence that stands in for a scope where a host has no key for it."""
    globs = " or ".join(f"`{' '.join(glob.split())}`" for glob in scope.globs)
    return f"This rule applies only to files that match {globs}."


def _form_of_source(prompt: Prompt) -> RuleFormat:
    """That of `written_for`, unless the source has only some other host's keys."""
    forms, own = known_forms(prompt), _NEUTRAL
    if prompt.output.is_lenient:
        own = forms.get(own_host(prompt.output.entry, prompt.config).id, own)
    if any(key in prompt.declared for key in scope_keys(own)):
        return own
    for id, form in forms.items():
        for key in scope_keys(form):
            if key in prompt.declared:
                message = (
                    f"`{key}` is {id}'s key, and the host that this rule is written for ignores it"
                )
                hint = f"write `{own.globs}`, or give its output `written_for: {id}`"
                prompt.warn((key,), "host-key", message, hint, Topic("foreign key", key))
                return form
    return own


def _read_globs(prompt: Prompt, key: str) -> tuple[str, ...]:
    globs: list[str] = []
    for value in listed(prompt.declared.get(key)):
        if not isinstance(value, str):
            message = f"`{key}` must be a glob, or a list of globs"
            prompt.error((key,), "host-key", message, "put quotes around each one")
        elif isinstance(prompt.declared[key], list):
            globs.append(value.strip())
        else:
            globs += _split(value)
    return tuple(dict.fromkeys(filter(None, globs)))


def _split(text: str) -> list[str]:
    """At the commas that are outside braces. People also put quotes around the parts."""
    parts, start, depth = [], 0, 0
    for sign in re.finditer("[{},]", text):
        if sign[0] == "{":
            depth += 1
        elif sign[0] == "}":
            depth = max(0, depth - 1)
        elif depth == 0:
            parts.append(text[start : sign.start()])
            start = sign.end()
    return [part.strip().strip("\"'") for part in (*parts, text[start:])]


def _without_braces(glob: str) -> list[str]:
    """Its alternatives. If there are too many, each pair of braces becomes a wildcard."""
    finished: list[str] = []
    pending = [glob]
    while pending:
        if len(finished) + len(pending) > _MOST_GLOBS:
            return [re.sub(r"\{.*?\}+", "*", glob)]
        text = pending.pop()
        braces = _INNERMOST_BRACES.search(text)
        if braces is None:
            finished.append(text)
            continue
        for choice in reversed(braces[1].split(",")):
            pending.append(text[: braces.start()] + choice.strip() + text[braces.end() :])
    return list(dict.fromkeys(finished))


def _is_same(written: Any, value: Any) -> bool:
    """Front matter that is not strict YAML may give `true` as text."""
    return str(written).lower() == str(value).lower()
