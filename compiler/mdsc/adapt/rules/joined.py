"""A file that holds several rules, such as `AGENTS.md`."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from mdsc.adapt.host_output import HostOutput
from mdsc.adapt.rules import markers

if TYPE_CHECKING:
    from mdsc.language.trace import Traced


class JoinedRule(HostOutput, frozen=True, eq=False):
    """One rule in such a file. Its `path` is the file's."""

    name: str = ""
    is_own_file: bool = False

    @property
    def marker_label(self) -> str:
        return markers.label_of(self.name)

    @cached_property
    def data_in_block(self) -> bytes:
        # `data` may keep the source's byte-order mark, so it serves only where it is all there is.
        data = self.data if self.made_text is None else self.text.encode()
        return data.replace(b"\r\n", b"\n").strip(b"\n") + b"\n"

    @property
    def text_in_block(self) -> str:
        return self.data_in_block.decode()


class JoinedOutput(HostOutput, frozen=True, eq=False):
    """All of a project's rules for one file, as they are written if nobody else has text there."""

    rules: tuple[JoinedRule, ...] = ()
    project_label: str = ""
    limit: int | None = None  # the bytes after which a host stops reading the file

    @classmethod
    def of(cls, rules: Iterable[JoinedRule], project_label: str, limit: int | None) -> JoinedOutput:
        in_order = tuple(sorted(rules, key=lambda rule: rule.marker_label))
        first = in_order[0]
        text, data = first.made_text, first.made_data
        if not _stands_alone(in_order):
            parts = {rule.marker_label: rule.data_in_block for rule in in_order}
            data = markers.block(project_label, parts)
            text = None  # Few builds read it, and with one emoji it takes four times the room.
        variants = {variant.key: variant for rule in in_order for variant in rule.variants}
        return cls(
            first.path,
            first.entry,
            tuple(variants.values()),
            first.module,
            made_text=text,
            made_data=data,
            failed=any(rule.failed for rule in in_order),
            rules=in_order,
            project_label=project_label,
            limit=limit,
        )

    @property
    def is_plain(self) -> bool:
        return False  # No one source has its text.

    def start_of(self, rule: JoinedRule) -> int:
        """The offset of a rule's text."""
        if _stands_alone(self.rules):
            return 0
        marker = markers.rule(rule.marker_label).decode()
        return self.text.index(marker) + len(marker) + len("\n")

    def rules_past(self, room: int) -> tuple[JoinedRule, ...]:
        """Those that do not end within so many bytes; the last, if only the end marker is cut."""
        position = 0
        for index, rule in enumerate(self.rules[:-1]):
            marked = markers.rule(rule.marker_label) + b"\n" + rule.data_in_block
            position = self.data.index(marked, position) + len(marked)
            if position > room:
                return self.rules[index:]
        return self.rules[-1:]

    @cached_property
    def trace(self) -> Traced:
        """A rule's marker is put down to its source, and those of the block to the first rule's."""
        from mdsc.language.trace import Traced

        if _stands_alone(self.rules):
            return self.rules[0].trace
        pieces: list[str] = []
        position = 0
        for rule in self.rules:
            if not rule.text.strip():
                continue
            start, traced = self.start_of(rule), rule.trace.rewritten(rule.text_in_block)
            origin = traced.origin_at(0).loosened()
            pieces += [Traced.of(self.text[position:start], [(start - position, origin)]), traced]
            position = start + len(traced)
        if not pieces:
            return self.unsourced_trace()
        return Traced.concatenate([*pieces, self.text[position:]])


def _stands_alone(rules: tuple[JoinedRule, ...]) -> bool:
    return len(rules) == 1 and rules[0].is_own_file
