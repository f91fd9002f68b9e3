"""Compile a template to the output of one target."""

from collections.abc import Hashable
from functools import cache
from os.path import commonprefix

from msgspec import Struct
from msgspec.structs import replace

from mdsc import limits
from mdsc.diagnostics import Diagnostic, MdsError
from mdsc.language.evaluator import Evaluator, KnownCalls
from mdsc.language.modules import Module
from mdsc.language.namespaces import Reached
from mdsc.language.rendering import (
    Message,
    MessageEvaluator,
    encode,
    messages_as_json,
    not_unicode,
    render_header,
    render_messages,
    render_pieces,
)
from mdsc.plan.plan import Target
from mdsc.plan.sources import Entry
from mdsc.plan.variants import Variant
from mdsc.render.as_saved import header_as_saved
from mdsc.render.outputs import LONGEST_KEPT, Output, render_entry_body, text_to_keep
from mdsc.render.providers import STAND_IN, ProviderDefines

# A character takes at most four bytes. A longer text has to be encoded whole, to know its size.
_SURELY_WITHIN_LIMIT = limits.TEXT_BYTES // 4


class _Rendering(Struct, frozen=True, gc=False):
    """What one variant of a source gives."""

    pieces: tuple[str, ...]  # The first is the front matter, which may be empty.
    reached: Reached
    messages: list[Message] | None = None


class Templates:
    """It serves one pass over a plan, whose outputs share the work on what they have in common."""

    def __init__(self, providers: ProviderDefines, *, keeps_text: bool) -> None:
        """`keeps_text` is for a build of one output, where memory is of no concern."""
        self._providers = providers
        self._keeps_text = keeps_text
        self._known_calls: dict[Variant, KnownCalls] = {}
        self._reached: dict[Hashable, tuple[Reached, list[Module]]] = {}
        self._encode_piece = cache(str.encode)

    def compile(self, target: Target, module: Module) -> Output:
        """Render each of a target's variants. They must all give the same text."""
        renderings: list[_Rendering] = []
        problems: list[Diagnostic] = []
        has_stand_ins = False
        output = None
        for variant in target.variants:
            try:
                rendering = self._render(target.entry, module, variant)
                renderings.append(rendering)
                has_stand_ins |= _has_stand_ins(variant, rendering)
                output = output or self._output(target, module, rendering)
            except MdsError as error:
                problems += [problem.within(variant.label) for problem in error.diagnostics]
        if output is None or problems or has_stand_ins:
            return Output.failure(target, module, problems)
        if len(renderings) == 1:
            return output

        reached = Reached()
        for rendering in renderings:
            reached.update(rendering.reached)
        reached, modules = self._one_record_of(reached)
        output = replace(output, reached=reached, made_from=(module, *modules))
        first_text = output.text
        for variant, rendering in zip(target.variants[1:], renderings[1:], strict=True):
            text = "".join(rendering.pieces)
            if text != first_text:
                difference = _not_neutral(output, variant, text)
                return replace(output, failed=True, diagnostics=(difference,))
        return output

    def _render(self, entry: Entry, module: Module, variant: Variant) -> _Rendering:
        spec = entry.rule.spec
        if module.has_messages and not spec.define:
            collector = MessageEvaluator(variant.variables, self._providers)
            messages = render_messages(module, collector)
            return _Rendering(("", messages_as_json(messages)), collector.reached, messages)
        known_calls = self._known_calls.get(variant)
        if known_calls is None:  # This output may be its only one, and noting calls takes time.
            self._known_calls[variant] = {}
        evaluator = Evaluator(variant.variables, self._providers, known_calls)
        if spec.define or spec.renumber:
            body = [render_entry_body(entry, module, evaluator)]
        else:
            body = render_pieces(module, evaluator)
        header = None
        if spec.define:
            header = ""
        elif entry.keeps_saved_form:
            header = header_as_saved(module)
        if header is None:
            header = render_header(module, evaluator)
        return _Rendering((header, *body), evaluator.reached)

    def _output(self, target: Target, module: Module, rendering: _Rendering) -> Output:
        """Raises MdsError if the text cannot be encoded."""
        pieces = rendering.pieces
        length = sum(map(len, pieces))
        text: str | tuple[str, ...] | None = pieces
        data: bytes | tuple[bytes, ...]
        if length <= LONGEST_KEPT and not self._keeps_text:
            data = b"".join(self._encoded(pieces, module.name))
        elif _will_be_laid_out(target.entry, rendering) and length < _SURELY_WITHIN_LIMIT:
            data = self._encoded(pieces, module.name)
        else:
            whole = "".join(pieces)
            data = encode(whole, module.name)
            text = whole if self._keeps_text else text_to_keep(whole)
        reached, modules = self._one_record_of(rendering.reached)
        return Output(
            target.path,
            target.entry,
            target.variants,
            module,
            self._providers,
            made_text=text,
            made_data=data,
            body_start=len(pieces[0]),
            messages=rendering.messages,
            reached=reached,
            made_from=(module, *modules),
        )

    def _encoded(self, pieces: tuple[str, ...], name: str) -> tuple[bytes, ...]:
        try:
            return tuple(map(self._encode_piece, pieces))
        except UnicodeEncodeError:
            raise not_unicode(name) from None

    def _one_record_of(self, reached: Reached) -> tuple[Reached, list[Module]]:
        """Outputs that reached the same share a record, which must not change after this.

        The list has the modules of the providers that were called or tested.
        """
        key = (frozenset(reached.nodes), frozenset(reached.members))
        known = self._reached.get(key)
        if known is None:
            modules: list[Module] = []
            for owner in {owner for owner, _ in reached.members}:
                modules += self._providers.bound[owner].modules
            known = self._reached[key] = reached, modules
        return known


def _will_be_laid_out(entry: Entry, rendering: _Rendering) -> bool:
    """Whether it is a prompt that its host will lay out anew, with other front matter."""
    return bool(entry.kind and rendering.pieces[0]) and not entry.keeps_saved_form


def _has_stand_ins(variant: Variant, rendering: _Rendering) -> bool:
    """Whether a fact or a define was made up, after an error that is reported elsewhere."""
    return variant.has_borrowed_facts or STAND_IN.define in rendering.reached.nodes


def _not_neutral(output: Output, other: Variant, other_text: str) -> Diagnostic:
    first = output.variants[0]
    offset = len(commonprefix([output.text, other_text]))
    message = f"{output.path} differs here between {first.label} and {other.label}"
    placeholders = "/".join(f"{{{provider.variable}}}" for provider in first.providers)
    hint = f"put `{placeholders}` in its `to`, or make the text the same for all"
    return output.error_at(offset, offset + 1, "output-clash", message, hint)
