"""A file as a host gets it."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from mdsc.config.host_schema import KindFormat
from mdsc.config.keys import ConfigKey
from mdsc.language.rendering import encode
from mdsc.render.as_saved import encoded_like, is_just_its_text
from mdsc.render.outputs import Output, text_to_keep

if TYPE_CHECKING:
    from mdsc.language.trace import Traced


class HostOutput(Output, frozen=True, eq=False):
    """`original` is the host-neutral output behind it. Settings and companions have none."""

    original: Output | None = None
    layouts: tuple[str, ...] = ()  # those that shaped it
    kind_format: KindFormat | None = None  # if it is a prompt
    laid_out_keys: dict[str, Any] = {}  # a prompt's front matter, as its layout got it
    # And its body. Most layouts end the file with that, and then its length in bytes is enough.
    body_or_length: str | int = ""
    is_always_loaded: bool = False  # It is a rule that its host sends with every request.
    # For settings that come from two keys of the project file: the length of the first one's text.
    first_part: tuple[int, ConfigKey] | None = None
    is_reworded: bool = False  # Its text may have words that its author never wrote.

    @classmethod
    def moved(cls, original: Output, path: str) -> HostOutput:
        """The same file at another path."""
        return cls(
            path,
            original.entry,
            original.variants,
            original.module,
            made_text=original.made_text,
            made_data=original.made_data,
            body_start=original.body_start,
            messages=original.messages,
            executable=original.executable,
            reached=original.reached,
            failed=original.failed,
            original=original,
        )

    def with_text(self, text: str) -> HostOutput:
        return self._holding(text, encode(text, self.entry.source))

    def _holding(self, text: str, data: bytes) -> HostOutput:
        body_start = 0
        if text.startswith("---\n"):
            body_start = text.find("\n---\n") + len("\n---\n")
        return replace(self, made_text=text_to_keep(text), made_data=data, body_start=body_start)

    def laid_out(self, text: str, body: str, kind_format: KindFormat) -> HostOutput:
        """Like `with_text`, for the file that was made of a prompt's body."""
        if not (body and text.endswith(body)):
            return replace(self.with_text(text), kind_format=kind_format, body_or_length=body)
        head = encode(text[: -len(body)], self.entry.source)
        pieces = self._encoded_pieces_of(body)
        data = b"".join([head, *pieces]) if pieces else encode(text, self.entry.source)
        length = len(data) - len(head)
        return replace(self._holding(text, data), kind_format=kind_format, body_or_length=length)

    def _encoded_pieces_of(self, body: str) -> tuple[bytes, ...] | None:
        """The original's, if the host has left its body alone. Joining is quicker than encoding."""
        written = self.neutral
        text, data, start = written.text, written.made_data, written.body_start
        if len(text) - start != len(body) or not text.endswith(body):
            return None
        if isinstance(data, tuple):
            return data[1:]
        if written.is_plain and is_just_its_text(data):
            return (data[len(text[:start].encode()) :],)
        return None

    @property
    def laid_out_body(self) -> str:
        if isinstance(self.body_or_length, str):
            return self.body_or_length
        return self.laid_out_body_bytes.decode()

    @property
    def laid_out_body_bytes(self) -> bytes:
        if isinstance(self.body_or_length, str):
            return self.body_or_length.encode()
        return self.data[-self.body_or_length :]

    def edited(self, text: str) -> HostOutput:
        """Like `with_text`, but a lenient file keeps the line ends that it was saved with."""
        file = self.with_text(text)
        if self.is_lenient:
            return replace(file, made_text=text, made_data=encoded_like(self.data, file.data))
        return file

    @property
    def neutral(self) -> Output:
        return self.original or self

    @cached_property
    def trace(self) -> Traced:
        from mdsc.adapt.origins import trace_layout

        original = self.original
        if original is None or not original.text:
            return self.unsourced_trace()
        if original.text == self.text:
            return original.trace
        if self.kind_format is None:
            return original.trace.rewritten(self.text)
        return trace_layout(original, self.text, self.kind_format, self.laid_out_body)

    def unsourced_trace(self) -> Traced:
        """Text that no source holds is put down to its key in the project file."""
        from mdsc.language.trace import Origin, Traced

        def origin_of(key: ConfigKey) -> Origin:
            source = key.document.source
            return Origin(source, source.offset_of(key.location), verbatim=False)

        last_key = self.entry.rule.key
        length, first_key = self.first_part or (0, last_key)
        spans = [(length, origin_of(first_key)), (len(self.text) - length, origin_of(last_key))]
        return Traced.of(self.text, spans)
