"""Prompts that one host does not get."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from mdsc.config.kinds import KINDS
from mdsc.diagnostics import count
from mdsc.render.outputs import Output
from mdsc.tree import folders_of

if TYPE_CHECKING:
    from mdsc.adapt.placement import Placement


class LeftOutPrompt(Struct, frozen=True):
    """A prompt that could not safely be translated for a host."""

    host: str
    kind: str
    name: str
    source: str
    reason: str


def without_a_place(outputs: Iterable[Output], placement: Placement) -> Iterator[LeftOutPrompt]:
    """The prompts that were written for another host, and are of a kind that this one lacks."""
    id = placement.host.id
    for output in outputs:
        kind = output.entry.kind
        if kind and output.path not in placement.real_paths and output.is_lenient:
            name, source = output.entry.name, output.entry.source
            yield LeftOutPrompt(id, kind, name, source, f"{id} cannot have {kind}s")


def with_their_files(prompts: list[Output], outputs: list[Output]) -> set[str]:
    """The host-neutral paths of these prompts, and of the outputs that are in their folders.

    Some hosts look for skills at any depth, so a skill's copy in another skill's folder goes too.
    """
    found = {prompt.path for prompt in prompts}
    in_skills = [prompt for prompt in prompts if KINDS[str(prompt.entry.kind)].path_in_skills]
    if not in_skills:
        return found
    folders = {posixpath.dirname(prompt.path) for prompt in in_skills}
    found.update(out.path for out in outputs if not folders.isdisjoint(folders_of(out.path)))

    texts = {prompt.data for prompt in in_skills}
    for output in outputs:
        if output.entry.is_bundled and output.path.endswith("/SKILL.md") and output.data in texts:
            found.add(output.path)
    return found


def left_out_in_words(prompts: list[LeftOutPrompt]) -> str:
    """What to add to a report's last line, with the space before it; nothing if there are none."""
    if not prompts:
        return ""
    by_host = Counter(prompt.host for prompt in prompts)
    shares = ", ".join(f"{number:,} for {host}" for host, number in by_host.items())
    return f" Left out {count(len(prompts), 'prompt')}: {shares}."
