"""One file of a build, and the way back from its text to the sources."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, TypeVar, TypeVarTuple

from msgspec import Struct, field

from mdsc.diagnostics import Diagnostic, Location, Note, Source, choices
from mdsc.language.evaluator import Evaluator
from mdsc.language.modules import BoundDefine, Module
from mdsc.language.namespaces import Dispatcher, Reached
from mdsc.language.nodes import Define
from mdsc.language.rendering import Message, render_body
from mdsc.language.values import WHITESPACE
from mdsc.plan.plan import Target
from mdsc.plan.sources import Entry
from mdsc.plan.variants import Variant
from mdsc.render.links import RelativeLink, is_real, relative_links
from mdsc.render.renumber import renumber

if TYPE_CHECKING:
    from mdsc.language.trace import StatementTraces, Traced

Value = TypeVar("Value")
Arguments = TypeVarTuple("Arguments")
Readings = dict[Hashable, Any]

# A longer text is not kept as a string. Python needs two bytes a character for one curly quote, so
# keeping both would take three times the memory.
LONGEST_KEPT = 4000


class Output(Struct, frozen=True, eq=False, dict=True):
    """One file of the build. If it `failed`, an error says why, and its text is not to be used."""

    path: str
    entry: Entry
    variants: tuple[Variant, ...]
    module: Module | None = None  # None for a file that is not compiled
    dispatcher: Dispatcher | None = None
    # What it holds is kept in the forms that take least memory, so read `text` or `data`. Pieces
    # are the front matter and then the parts of the body, most of which other outputs share.
    #   A short template's output has its text in pieces, and its bytes whole.
    #   A long prompt that its host will lay out has both in pieces.
    #   A copy, a block of rules, or another long text has only its bytes. The rest have both whole.
    made_text: str | tuple[str, ...] | None = None
    made_data: bytes | tuple[bytes, ...] = b""
    body_start: int = 0  # the offset after the front matter
    messages: list[Message] | None = None  # If there are any, the text is their JSON.
    executable: bool = False
    reached: Reached = field(default_factory=Reached)
    made_from: tuple[Module | str, ...] = ()
    failed: bool = False
    diagnostics: tuple[Diagnostic, ...] = ()
    readings: Readings = {}  # what `read` found; all hosts share those of a file that is as saved

    @staticmethod
    def failure(target: Target, module: Module | None, problems: list[Diagnostic]) -> Output:
        path, entry, variants = target.path, target.entry, target.variants
        return Output(path, entry, variants, module, failed=True, diagnostics=tuple(problems))

    @property
    def text(self) -> str:
        made = self.made_text
        if isinstance(made, str):
            return made
        if made and isinstance(self.made_data, bytes):  # A short text is quicker to join anew.
            return "".join(made)
        return _text_of(self)

    @property
    def data(self) -> bytes:
        made = self.made_data
        return made if isinstance(made, bytes) else b"".join(made)

    def read(self, reader: Callable[[str, *Arguments], Value], *arguments: *Arguments) -> Value:
        """`reader(text, *arguments)`, worked out once. The arguments must be hashable."""
        key = (reader, arguments)
        value: Value | None = self.readings.get(key)
        if value is None:
            value = self.readings[key] = reader(self.text, *arguments)
        return value

    @property
    def links(self) -> list[RelativeLink]:
        if isinstance(self.made_data, bytes) and b"]" not in self.made_data:
            return []
        return self.read(relative_links, self.body_start, self.path)

    def has_link(self, candidate: RelativeLink) -> bool:
        """Whether one of `links` is real, and not an example in code."""
        return self.read(is_real, candidate, self.body_start)

    @property
    def neutral(self) -> Output:
        """The host-neutral output behind this one, which here is itself."""
        return self

    @property
    def is_plain(self) -> bool:
        """Whether its source is literal text, and no template."""
        return self.module is not None and self.module.plain is not None

    @property
    def is_lenient(self) -> bool:
        """Whether its source already works in some host, so that no built-in rule may refuse it."""
        if self.entry.is_bundled and self.entry.is_copy:
            return True
        return self.is_plain or self.entry.rule.spec.written_for is not None

    @property
    def variant_label(self) -> str:
        """Such as "provider=jira"; empty if several variants share this output."""
        return self.variants[0].label if len(self.variants) == 1 else ""

    @property
    def label(self) -> str:
        """Such as "tracker/jira/fetch.md (provider=jira)"."""
        return f"{self.path} ({self.variant_label})" if self.variant_label else self.path

    @cached_property
    def calls(self) -> set[str]:
        """The names of the defines that were called for it."""
        return {node.name for node in self.reached.nodes if isinstance(node, Define)}

    @cached_property
    def trace(self) -> Traced:
        """The text again, now knowing where each character came from."""
        from mdsc.language.trace import Origin, Traced, Tracer, trace_header, trace_messages

        module, variables = self.module, self.variants[0].variables
        if module is None or module.plain:
            origin = Origin(Source(self.entry.source, self.text), 0, verbatim=True)
            return Traced.of(self.text, [(len(self.text), origin)])
        if not self.text:
            return Traced.of("", [])
        if self.messages is not None:
            return trace_messages(module, variables, self.dispatcher, self.text)
        body = render_entry_body(self.entry, module, Tracer(variables, self.dispatcher))
        header, syntax = self.text[: self.body_start], module.extends_chain[-1]
        if header and syntax.loose_front_matter:
            header = Traced.of(header, [(len(header), Origin(syntax.source, 0, verbatim=True))])
        elif header:
            header = trace_header(module, header)
        whole = Traced.concatenate([header, body])
        if whole == self.text:
            return whole
        trimmed = whole.rstrip(WHITESPACE)  # It ends in the white space that its source ends in.
        return Traced.concatenate([trimmed, self.text[len(trimmed) :]])

    def trace_of(self, start: int, end: int) -> Traced:
        """The same as `trace.cut`, for a caller that asks about a few places."""
        traces = self._statement_traces
        part = traces.cut(start, end) if traces else None
        return part or self.trace.cut(start, min(end, len(self.trace)))

    @cached_property
    def _statement_traces(self) -> StatementTraces | None:
        """None unless its text is kept in pieces, one for each statement of its module."""
        from mdsc.language.trace import StatementTraces, Tracer

        spec, pieces = self.entry.rule.spec, self.made_text
        is_one_piece = spec.define or spec.renumber or self.messages is not None
        if type(self) is not Output or not isinstance(pieces, tuple) or is_one_piece:
            return None
        assert self.module
        tracer = Tracer(self.variants[0].variables, self.dispatcher)
        return StatementTraces(self.module, tracer, pieces)

    def error_at(
        self, start: int, end: int, code: str, message: str, hint: str | None = None
    ) -> Diagnostic:
        """An error that points at the source of a range of this output's text."""
        location, notes = self.source_of(start, end)
        return Diagnostic(code, message, location, hint, notes=notes, variants=(self.label,))

    def source_of(self, start: int, end: int) -> tuple[Location, tuple[Note, ...]]:
        """Where a range of its text was written, and the calls that led there."""
        if not self.text:
            return Location(self.entry.source), ()
        if self.module and self.is_plain and self.neutral is self:
            return self.module.extends_chain[-1].source.locate(start, end - start), ()
        first = min(start, len(self.text) - 1)
        origin = self.trace_of(first, first + 1).origin_at(0)
        return origin.locate(end - start), origin.notes()


@lru_cache(maxsize=64)
def _text_of(output: Output) -> str:
    if output.made_text:
        return "".join(output.made_text)
    return Source("", output.data.decode("utf-8-sig", "replace")).text


def text_to_keep(text: str) -> str | None:
    """The `made_text` of an output whose bytes are this text's."""
    decodes_back = "\r" not in text and not text.startswith("\ufeff")
    if len(text) > LONGEST_KEPT and decodes_back:
        return None
    return text


def render_entry_body(entry: Entry, module: Module, evaluator: Evaluator) -> str:
    """The text after the front matter. Rendering and tracing share this, so they agree."""
    body = render_body(module, evaluator, define_of(entry, module))
    if entry.rule.spec.renumber:
        body = evaluator.apply(renumber, body)
    return body


def define_of(entry: Entry, module: Module) -> BoundDefine | None:
    """The define that a rule outputs in place of the module's own text, if it names one."""
    name = entry.rule.spec.define
    if name is None:
        return None
    key, defines = entry.rule.key / "define", module.functions | module.exports
    if name not in defines:
        hint = choices(name, defines, "defines")
        raise key.fail("undefined-function", f"{entry.source} has no define `{name}`", hint)
    if not defines[name].accepts(0):
        message = f"`{defines[name].define.signature}` needs arguments, so it cannot be an output"
        raise key.fail("arity", message, "give its parameters defaults")
    return defines[name]
