"""Statement nodes. Each renders itself to text, and leaves its children to the evaluator."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, final

from msgspec import Struct

from mdsc.language.expressions import Expression, Slots
from mdsc.language.nodes import LocatedError, Node, Parameter, Span
from mdsc.language.values import ARRAY, check_size, is_blank, is_true, kind_of, sorted_keys, text_of

if TYPE_CHECKING:
    from mdsc.language.evaluator import Evaluator
    from mdsc.language.modules import Module

_SURELY_SHORT = 10**9  # An integer below this is far from the limit on digits.


class Statement(Node):
    """A node that makes text."""

    def render(self, evaluator: Evaluator, module: Module, slots: Slots) -> str:
        raise NotImplementedError


Body = list[Statement]


@final
class Text(Statement):
    """Text that is output as it is."""

    text: str

    def children(self) -> Sequence[Node]:
        return ()

    def render(self, evaluator: Evaluator, module: Module, slots: Slots) -> str:
        return self.text


def is_blank_text(node: Node) -> bool:
    return type(node) is Text and is_blank(node.text)


class FixedCall(Struct, frozen=True, gc=False):
    """A call whose arguments are all written out. For one set of variables it has one text."""

    first_name: str  # its own, or its owner's
    is_qualified: bool
    spelling: str


class Insert(Statement):
    """`{{expression}}`"""

    expression: Expression
    # `scopes` sets these for the two commonest sorts, and `Evaluator.render_each` reads them.
    slot: int | None = None  # of a parameter or a loop variable that stands alone
    fixed_call: FixedCall | None = None

    def children(self) -> Sequence[Node]:
        return (self.expression,)

    def render(self, evaluator: Evaluator, module: Module, slots: Slots) -> str:
        """The general way. `Evaluator.render_each` takes shortcuts to the same text."""
        return self.text_of(self.expression.evaluate(evaluator, module, slots))

    def text_of(self, value: Any) -> str:
        if type(value) is int and abs(value) < _SURELY_SHORT:
            return str(value)
        if isinstance(value, dict):
            message = f"`{self.expression.spelling}` is an object, which has no text of its own"
            hint = "name one of its fields, or print them all with `string(...)`"
            raise self.expression.failure("type", message, hint)
        return text_of(value)


class Include(Statement):
    """`@include alias`"""

    alias: str
    alias_span: Span

    @property
    def focus(self) -> Span:
        return self.alias_span

    def children(self) -> Sequence[Node]:
        return ()

    def render(self, evaluator: Evaluator, module: Module, slots: Slots) -> str:
        included = module.aliases[self.alias]
        text = evaluator.body_of(included, self)
        if is_blank(text):
            return ""
        if not included.offers_body:
            message = f"{included.name} lists its exports, and its text is not among them"
            raise self.failure("export", message, f"add `@export prompt` to {included.name}")
        if text.endswith("\n"):
            return text
        return evaluator.join([text, "\n"])


class Compound(Statement):
    """A statement that runs from a header line to an `@end`."""

    header: Span

    @property
    def focus(self) -> Span:
        return self.header


class Branch(Node):
    """An `@if`, `@elseif` or `@else` line, and all up to the next of them or the `@end`."""

    header: Span
    keyword: str
    condition: Expression | None  # None for `@else:`
    body: Body

    @property
    def focus(self) -> Span:
        return self.header

    def children(self) -> Sequence[Node]:
        if self.condition is None:
            return self.body
        return (self.condition, *self.body)


class If(Compound):
    """All the branches of one `@if`."""

    branches: list[Branch]

    def children(self) -> Sequence[Node]:
        return self.branches

    def render(self, evaluator: Evaluator, module: Module, slots: Slots) -> str:
        for branch in self.branches:
            condition = branch.condition
            value = condition is None or condition.evaluate(evaluator, module, slots)
            if value is True or (value and is_true(value)):  # A boolean is spared the call.
                evaluator.reached.nodes.add(branch)
                return evaluator.join(evaluator.render_each(branch.body, module, slots))
        return ""


class For(Compound):
    """`@for item in array:` or `@for key, item in object:`. It adds two slots, for key and item."""

    key: Parameter | None
    item: Parameter
    subject: Expression
    body: Body

    def children(self) -> Sequence[Node]:
        if self.key is None:
            return (self.item, self.subject, *self.body)
        return (self.key, self.item, self.subject, *self.body)

    def render(self, evaluator: Evaluator, module: Module, slots: Slots) -> str:
        subject = self.subject.evaluate(evaluator, module, slots)
        if not isinstance(subject, dict if self.key else ARRAY):
            raise self._wrong_subject(subject)
        evaluator.spend(len(subject))
        if not subject or not self.body:
            return ""
        fixed_length = sum(len(node.text) for node in self.body if type(node) is Text)
        check_size(len(subject) * fixed_length)
        slots = [*slots, None, None]
        passes = chain.from_iterable(self._passes(subject, slots))
        return evaluator.join(evaluator.render_each(passes, module, slots))

    def _passes(self, subject: Any, slots: Slots) -> Iterator[Body]:
        """The body once for each item, with the last two slots set for that pass."""
        if self.key:
            for key in sorted_keys(subject):
                slots[-2:] = key, subject[key]
                yield self.body
        else:
            for item in subject:
                slots[-1] = item
                yield self.body

    def _wrong_subject(self, subject: Any) -> LocatedError:
        spelling, item = self.subject.spelling, self.item.name
        hint = None
        if isinstance(subject, dict):
            hint = f"loop over an object with two names: `@for key, {item} in {spelling}:`"
        elif isinstance(subject, ARRAY):
            hint = f"loop over an array with one name: `@for {item} in {spelling}:`"
        elif subject is None:
            hint = f"put the loop inside `@if {spelling}:`"
        wanted = "an object" if self.key else "an array"
        message = f"this loop needs {wanted}, and `{spelling}` is {kind_of(subject)}"
        return self.subject.failure("type", message, hint)


class Block(Compound):
    """`@block name:`, whose text a file that extends this one may replace."""

    name: str
    name_span: Span
    body: Body
    # A block that is replaced is never checked or rendered, so it keeps these apart from its file.
    uses: list[Node]
    has_messages: bool = False

    @property
    def focus(self) -> Span:
        return self.name_span

    def children(self) -> Sequence[Node]:
        return self.body

    def render(self, evaluator: Evaluator, module: Module, slots: Slots) -> str:
        return evaluator.join(evaluator.render_each(self.body, module, slots))


class Message(Compound):
    """`@message role:`. A `MessageEvaluator` collects it; anywhere else it is just its body."""

    role: Expression
    body: Body

    def children(self) -> Sequence[Node]:
        return (self.role, *self.body)

    def render(self, evaluator: Evaluator, module: Module, slots: Slots) -> str:
        return evaluator.join(evaluator.render_each(self.body, module, slots))


class BrokenCompound(Compound):
    """A block whose header has a syntax error. It keeps its body in the tree, and never renders."""

    body: Body

    def children(self) -> Sequence[Node]:
        return self.body

    def render(self, evaluator: Evaluator, module: Module, slots: Slots) -> str:
        raise self.failure("syntax", "this line has a syntax error")
