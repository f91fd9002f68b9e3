"""A prompt for the host that it was written for, which gets the bytes of its source."""

from typing import Any

from mdsc.adapt import body, front_matter
from mdsc.adapt.host_output import HostOutput
from mdsc.adapt.layouts.writers import to_toml, to_yaml
from mdsc.adapt.limits import check_limits
from mdsc.adapt.plain.dialect import Dialect
from mdsc.adapt.plain.keys import OUR_KEYS
from mdsc.adapt.prompt import Prompt
from mdsc.diagnostics.records import Topic


def pass_through(prompt: Prompt, dialect: Dialect, file: HostOutput) -> HostOutput:
    """The file changes only where the project itself asks this host for other keys."""
    if dialect.host is not prompt.host:
        for key in prompt.declared:
            if key in dialect.format.keys and key not in prompt.format.keys:
                message = f"{prompt.host.id} ignores `{key}` in this {prompt.kind}"
                prompt.warn((key,), "host-key", message, None, Topic("ignored key", key))
    for key in dialect.format.required:
        if not prompt.declared.get(key):
            message = f"{prompt.host.id} may skip this {prompt.kind}, which has no `{key}`"
            prompt.warn((key,), "host-key", message, "add one", Topic("missing key", key))
    text = prompt.text[prompt.body_start :]
    check_limits(prompt, prompt.declared | {"body": text, "file": file.text})
    for name, reserved in body.hazards_of(prompt, prompt.host.spec.hazards):
        body.report_reserved(prompt, name, reserved, set())

    changes: dict[str, Any] = dict(prompt.own_keys)
    if changes or prompt.format.is_closed:
        changes |= {key: None for key in OUR_KEYS if key in prompt.declared}
    declared = prompt.declared.get("name")
    if isinstance(declared, str) and prompt.final_name.in_front_matter(declared) != declared:
        changes.setdefault("name", prompt.final_name.in_front_matter(declared))
    if not changes:
        return file
    if prompt.is_toml:
        keys = prompt.declared | changes | {dialect.format.body: prompt.text}
        return file.with_text(to_toml(front_matter.without_nulls(keys)))
    return file.edited(_with_keys(prompt, changes))


def _with_keys(prompt: Prompt, changes: dict[str, Any]) -> str:
    """The text with some keys replaced, added or, for None, removed. The rest stays as written."""
    header = prompt.loose_header
    edits = []
    added = ""
    for key, value in changes.items():
        entry = "" if value is None else to_yaml({key: value})
        span = header.entry_span(key)
        if span:
            edits.append(body.Edit(*span, entry))
        else:
            added += entry
    if not header.body_start:
        return f"---\n{added}---\n{header.text}"
    return body.apply(header.text, [*edits, body.Edit(header.end, header.end, added)])
