"""Render a checked module to its final Markdown, or to a list of messages."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from msgspec import Struct

from mdsc import limits
from mdsc.diagnostics import Diagnostic, Location, MdsError
from mdsc.language import front_matter, statements
from mdsc.language.evaluator import Evaluator
from mdsc.language.expressions import Slots
from mdsc.language.modules import BoundDefine, Module
from mdsc.language.namespaces import Dispatcher
from mdsc.language.nodes import LocatedError
from mdsc.language.values import WHITESPACE, EvalError, check_size, is_blank, kind_of

T = TypeVar("T")


class Message(Struct, frozen=True):
    """One chat message."""

    role: str
    content: str


def render_body(module: Module, evaluator: Evaluator, define: BoundDefine | None = None) -> str:
    """A module's text, or one define's, with one final line feed."""
    return evaluator.join(render_pieces(module, evaluator, define))


def render_pieces(
    module: Module, evaluator: Evaluator, define: BoundDefine | None = None
) -> list[str]:
    """The same, not yet joined. Most pieces are the very strings that other outputs have too."""
    if define:
        pieces = [_checked(module, evaluator, evaluator.call, define, [], define.define)]
    else:
        pieces = _checked(module, evaluator, evaluator.render_each, module.body, module, [])
    for index, piece in enumerate(pieces):
        if "\r" in piece:
            pieces[index] = evaluator.apply(str.replace, piece, "\r", "")
    while pieces:
        last = pieces.pop()
        if len(last) > 1 and last[-1] == "\n" and last[-2] not in WHITESPACE:
            return [*pieces, last]  # Its line feed keeps its origin.
        if stripped := last.rstrip(WHITESPACE):
            return [*pieces, stripped, "\n"]
    return []


def render_statement(module: Module, evaluator: Evaluator, index: int) -> str:
    """The text of one statement of a module's body, which no other statement can change."""
    statement = [module.body[index]]
    text = evaluator.join(_checked(module, evaluator, evaluator.render_each, statement, module, []))
    return evaluator.apply(str.replace, text, "\r", "") if "\r" in text else text


def render_header(module: Module, evaluator: Evaluator) -> str:
    """The front matter that goes before a module's text, with its `---` lines."""
    if len(module.extends_chain) > 1:
        return front_matter.dump(front_matter_of(module, evaluator))
    own = module.extends_chain[0].front_matter
    if own is None:
        return ""
    return _checked(module, evaluator, own.echo, _template_renderer(module, evaluator))


def front_matter_of(
    module: Module, evaluator: Evaluator, only: str | None = None
) -> dict[str, Any]:
    """The values of the front matter that is output, or of any one key, even a private one."""
    data = {only: module.variables[only]} if only else front_matter.public(module.variables)
    if not module.has_templates:
        return data
    render = _template_renderer(module, evaluator)
    return dict(_checked(module, evaluator, front_matter.fill, data, render))


def _template_renderer(module: Module, evaluator: Evaluator) -> front_matter.Render:
    return lambda value: evaluator.template(value, module, None)


def render_messages(module: Module, evaluator: "MessageEvaluator") -> list[Message]:
    _checked(module, evaluator, evaluator.render_each, module.body, module, [])
    return evaluator.messages


def messages_as_json(messages: list[Message]) -> str:
    data = [{"role": message.role, "content": message.content} for message in messages]
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def encode(text: str, name: str) -> bytes:
    """The bytes of an output that is made from the file `name`. Raises MdsError."""
    try:
        data = text.encode()
    except UnicodeEncodeError:
        raise not_unicode(name) from None
    if len(data) > limits.TEXT_BYTES:
        message = "this output is larger than the limit of 50 MiB"
        raise MdsError(Diagnostic("limit", message, Location(name)))
    if text.isascii():
        return data
    # The encoder took room for the worst case and cut it down, which leaves a hole in memory behind
    # each output. With a copy, the next output gets the same room again.
    return bytes(memoryview(data))


def not_unicode(name: str) -> MdsError:
    message = "a variable holds text that is not valid Unicode"
    return MdsError(Diagnostic("encoding", message, Location(name)))


def _checked(module: Module, evaluator: Evaluator, render: Callable[..., T], *arguments: Any) -> T:
    """What `render` returns; or MdsError, with all the errors that the evaluator met."""
    try:
        for imported, site in module.dynamic_imports:  # an error counts even in unused text
            evaluator.body_of(imported, site)
        result = render(*arguments)
    except RecursionError:
        message = "blocks, calls or values nest too deeply here"
        raise MdsError(Diagnostic("limit", message, Location(module.name))) from None
    except LocatedError as failure:
        raise MdsError(*evaluator.errors.values(), failure.diagnostic) from None
    if evaluator.errors:
        raise MdsError(*evaluator.errors.values())
    return result


class MessageEvaluator(Evaluator):
    """Collects an entry's messages, and refuses any text between them."""

    def __init__(self, variables: Mapping[str, Any], dispatcher: Dispatcher | None = None) -> None:
        super().__init__(variables, dispatcher)
        self.messages: list[Message] = []
        self.in_message = False
        self.size = 0

    def render_each(
        self, body: Iterable[statements.Statement], module: Module, slots: Slots
    ) -> list[str]:
        if self.in_message or self.active:
            return super().render_each(body, module, slots)
        for node in body:
            try:
                if isinstance(node, statements.Message):
                    self.collect(node, module, slots)
                elif isinstance(node, statements.If | statements.For | statements.Block):
                    node.render(self, module, slots)
                elif not statements.is_blank_text(node):
                    message = "this file makes messages, and this text is outside them"
                    hint = "move it into a `@message`"
                    place = node.focus.without_leading_space()
                    self.errors[node] = place.error("mixed-content", message, hint)
            except (LocatedError, EvalError) as problem:
                self.report(problem, node)
        return []

    def collect(self, node: statements.Message, module: Module, slots: Slots) -> None:
        role = node.role.evaluate(self, module, slots)
        if not isinstance(role, str) or is_blank(role):
            found = "blank" if isinstance(role, str) else kind_of(role)
            raise node.role.failure("type", f"a role must be a word, and this one is {found}")
        self.in_message = True
        content = self.join(self.render_each(node.body, module, slots)).strip(WHITESPACE)
        self.in_message = False
        if content:
            self.size += len(role) + len(content)
            check_size(self.size)
            self.messages.append(Message(role, content))
