"""Compile a template to the output of one target."""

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
    render_header,
    render_messages,
    render_pieces,
)
from mdsc.plan.plan import Target
from mdsc.plan.sources import Entry
from mdsc.plan.variants import Variant
from mdsc.render.as_saved import header_as_saved
from mdsc.render.outputs import LONGEST_KEPT, Draft, Output, render_entry_body, text_to_keep
from mdsc.render.providers import STAND_IN, ProviderDefines

_MOST_BYTES_IN_CHARACTER = 4


class _Rendering(Struct, frozen=True, gc=False):
    """What one variant of a source gives."""

    header: str
    pieces: list[str]
    reached: Reached
    messages: list[Message] | None = None

    @property
    def text(self) -> str:
        return self.header + "".join(self.pieces)


class Templates:
    """It serves one pass over a plan, whose outputs share the work on what they have in common."""

    def __init__(self, providers: ProviderDefines, *, keeps_text: bool) -> None:
        """`keeps_text` is for a build of one output, where memory is of no concern."""
        self._providers = providers
        self._keeps_text = keeps_text
        self._known_calls: dict[Variant, KnownCalls] = {}
        self._encoded: dict[str, bytes] = {}  # the pieces of drafts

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
        output = replace(output, reached=reached, made_from=self._modules_behind(module, reached))
        for variant, rendering in zip(target.variants[1:], renderings[1:], strict=True):
            text = rendering.text
            if text != output.text:
                difference = _not_neutral(output, variant, text)
                return replace(output, failed=True, diagnostics=(difference,))
        return output

    def _render(self, entry: Entry, module: Module, variant: Variant) -> _Rendering:
        spec = entry.rule.spec
        if module.has_messages and not spec.define:
            collector = MessageEvaluator(variant.variables, self._providers)
            messages = render_messages(module, collector)
            return _Rendering("", [messages_as_json(messages)], collector.reached, messages)
        evaluator = Evaluator(variant.variables, self._providers, self._calls_known_to(variant))
        if spec.define or spec.renumber:
            pieces = [render_entry_body(entry, module, evaluator)]
        else:
            pieces = render_pieces(module, evaluator)
        header = None
        if spec.define:
            header = ""
        elif entry.keeps_saved_form:
            header = header_as_saved(module)
        if header is None:
            header = render_header(module, evaluator)
        return _Rendering(header, pieces, evaluator.reached)

    def _calls_known_to(self, variant: Variant) -> KnownCalls | None:
        """None for a variant's first output, which may be its only one. Noting calls takes time."""
        if variant in self._known_calls:
            return self._known_calls[variant]
        self._known_calls[variant] = {}
        return None

    def _output(self, target: Target, module: Module, rendering: _Rendering) -> Output:
        """Raises MdsError if the text cannot be encoded."""
        text: str | None = None
        data: bytes | Draft
        if _stays_a_draft(target.entry, rendering):
            data = self._draft(rendering, module.name)
        else:
            text = rendering.text
            data = encode(text, module.name)
            text = text if self._keeps_text else text_to_keep(text)
        return Output(
            target.path,
            target.entry,
            target.variants,
            module,
            self._providers,
            made_text=text,
            made_data=data,
            body_start=len(rendering.header),
            messages=rendering.messages,
            reached=rendering.reached,
            made_from=self._modules_behind(module, rendering.reached),
        )

    def _draft(self, rendering: _Rendering, name: str) -> Draft:
        header, pieces, encoded = rendering.header, rendering.pieces, self._encoded
        for piece in (header, *pieces):
            if piece not in encoded:
                encoded[piece] = encode(piece, name)
        return Draft(header, pieces, [encoded[piece] for piece in pieces])

    def _modules_behind(self, module: Module, reached: Reached) -> tuple[Module, ...]:
        modules = [module]
        for owner in {owner for owner, _ in reached.members}:
            modules += self._providers.bound[owner].modules
        return tuple(modules)


def _stays_a_draft(entry: Entry, rendering: _Rendering) -> bool:
    """Whether it is a long prompt that its host will lay out anew, with other front matter."""
    if not (entry.kind and rendering.header) or entry.keeps_saved_form:
        return False
    length = len(rendering.header) + sum(map(len, rendering.pieces))
    # One that could be over the limit has to be encoded whole, to find out.
    return LONGEST_KEPT < length < limits.TEXT_BYTES // _MOST_BYTES_IN_CHARACTER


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
