"""What a host sends with every request: its rules, and a line for each prompt that it offers."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from mdsc.adapt.adapt import Adapted
from mdsc.adapt.host_output import HostOutput
from mdsc.adapt.rules import markers
from mdsc.adapt.rules.joined import JoinedRule
from mdsc.checks.encoded import prompt_keys
from mdsc.documents.loose import LooseFrontMatter
from mdsc.incremental import Cache
from mdsc.render.outputs import Output

if TYPE_CHECKING:
    from mdsc.adapt.placement import Placement

_MANUAL_ONLY = "disable-model-invocation"
_PLACEHOLDER = re.compile(r"\{([\w-]+)\}")


def standing_texts(adapted: Adapted, cache: Cache) -> dict[str, str]:
    """By host-neutral path. An output that costs nothing until it is used is missing."""
    placement = adapted.placement
    if placement is None:
        return {}
    # Several plugins may share a source, and a host without plugins then gets it once.
    distinct: dict[tuple[str, str], Output] = {}
    for path in placement.names:
        file = adapted.by_neutral_path[path]
        if path not in adapted.withheld and file.entry.rule.spec.publish:
            distinct.setdefault((file.path, file.entry.source), file)
    files = list(distinct.values())
    texts = cache.map(_standing_text, files, placement)
    return {file.neutral.path: text for file, text in zip(files, texts, strict=True) if text}


def is_always_loaded(file: Output) -> bool:
    """Whether a host sends all of a file's text with every request, and not just a line."""
    return isinstance(file, HostOutput) and file.is_always_loaded


def _standing_text(file: Output, placement: Placement) -> str:
    if file.failed:
        return ""
    if not is_always_loaded(file):
        return _listing(file, placement)
    if not isinstance(file, JoinedRule):
        return file.text[LooseFrontMatter(file.text).body_start :]
    if file.is_own_file:
        return file.text
    return f"{markers.rule(file.marker_label).decode()}\n{file.text_in_block}"


def _listing(file: Output, placement: Placement) -> str:
    """The host's words for a prompt, in its list of those that the model may load."""
    kind, spec = str(file.entry.kind), placement.host.spec
    form = spec.format_for(kind)
    if form is None or form.listing is None or isinstance(file, JoinedRule):
        return ""
    keys = _keys_of(file)
    if _MANUAL_ONLY in (*form.keys, *form.ignored):
        # A host may be told this in a file of its own, and is told it of every command.
        implied = {_MANUAL_ONLY: spec.taken_as(kind) != kind}
        if _MANUAL_ONLY in form.ignored:
            implied |= _keys_of(file.neutral)
        if (implied | keys).get(_MANUAL_ONLY) is True:
            return ""
    values = {"name": placement.names[file.neutral.path].name, **keys, "path": file.path}
    return _PLACEHOLDER.sub(lambda match: _spelt(values.get(match[1], "")), form.listing) + "\n"


def _keys_of(file: Output) -> dict[str, Any]:
    if isinstance(file, HostOutput) and file.layouts:
        return file.laid_out_keys
    return prompt_keys(file.path, file.text)


def _spelt(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return str(value).strip()
