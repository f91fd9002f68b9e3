"""The state of rendering one output: variables, active calls, errors and what was reached."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from msgspec import Struct

from mdsc.diagnostics import Diagnostic, MdsError
from mdsc.language import front_matter
from mdsc.language.expressions import QualifiedCall, Slots, Variable
from mdsc.language.modules import BoundDefine, Module
from mdsc.language.namespaces import Dispatcher, Namespace, Reached
from mdsc.language.nodes import LocatedError, Node, Span
from mdsc.language.statements import Body, FixedCall, Insert, Statement, Text
from mdsc.language.values import WHITESPACE, EvalError, is_blank, kind_of, too_large
from mdsc.limits import CALL_DEPTH, ERRORS_PER_FILE, STEPS, TEXT_BYTES

# An error counts as this many steps, so that one in a long loop does not take long to arrive.
_STEPS_PER_ERROR = 1000


class KnownCall(Struct, frozen=True):
    """What came of a call whose arguments are written out."""

    text: str
    reached: Reached
    steps: int


# The key is what a call's first name stands for in its module, and the call's spelling. That name
# stands for None if it is a built-in or a namespace, which are the same in every module.
KnownCalls = dict[tuple[BoundDefine | Module | None, str], KnownCall]


class Evaluator:
    """Renders the modules of one output, for one set of variables.

    Outputs that have the very same variables and dispatcher may share `known_calls`.
    """

    # Text that is made from other text goes through these two, so that a `Tracer` can follow it.
    join: Callable[[list[str]], str] = "".join
    apply: Callable[..., Any] = operator.call

    def __init__(
        self,
        variables: Mapping[str, Any],
        dispatcher: Dispatcher | None = None,
        known_calls: KnownCalls | None = None,
    ) -> None:
        self.dispatcher = dispatcher
        self.variables = variables
        self.known_calls = known_calls
        self.errors: dict[Span, Diagnostic] = {}  # only the first at each place
        self.reached = Reached()
        self.steps = 0
        self.active: dict[object, Node] = {}  # what is being rendered, and what asked for it
        self.rendered: dict[object, str] = {}  # module bodies and `!mds` values
        self._uses_of_rendered = 0

    def render_each(self, body: Iterable[Statement], module: Module, slots: Slots) -> list[str]:
        """The pieces of a body's text.

        Callers `join` them. A method that did both would make every block take more of the stack.
        Nearly all nodes are text or inserts, and are spared a call.
        """
        texts = []
        size = 0
        for node in body:
            if type(node) is Text:
                texts.append(node.text)
                continue
            try:
                if type(node) is Insert:
                    if node.slot is not None:
                        text = slots[node.slot]
                    # Inside another call, a fixed one could recurse, or see another provider.
                    elif node.fixed_call and self.known_calls is not None and not self.active:
                        text = self._recall(node, node.fixed_call, module)
                    else:
                        text = node.expression.evaluate(self, module, slots)
                    if type(text) is not str:
                        text = node.text_of(text)
                else:
                    text = node.render(self, module, slots)
                size += len(text)
                if size > TEXT_BYTES:
                    raise too_large()
                texts.append(text)
            except (LocatedError, EvalError) as problem:
                self.report(problem, node)
        return texts

    def _recall(self, insert: Insert, call: FixedCall, module: Module) -> str:
        """The text of a call, which need not be made again if another output has made it."""
        assert self.known_calls is not None
        names = module.aliases if call.is_qualified else module.functions
        key = (names.get(call.first_name), call.spelling)
        known = self.known_calls.get(key)
        # At the limit the call is made after all, so that the error points into it.
        if known and self.steps + known.steps <= STEPS:
            self.steps += known.steps
        else:
            uses_before = self._uses_of_rendered
            known = self._make_alone(insert, module)
            # Errors belong to one output, and so does what it has rendered once and for all.
            if not self.errors and self._uses_of_rendered == uses_before:
                self.known_calls[key] = known
        reached = self.reached
        reached.nodes |= known.reached.nodes
        reached.members |= known.reached.members
        return known.text

    def _make_alone(self, insert: Insert, module: Module) -> KnownCall:
        """Make a call, and keep what it reaches apart from what this output has reached."""
        outer, steps = self.reached, self.steps
        self.reached = Reached()
        try:
            text = insert.render(self, module, [])
            return KnownCall(text, self.reached, self.steps - steps)
        finally:
            self.reached = outer

    def report(self, problem: LocatedError | EvalError, statement: Node) -> None:
        """Keep an error and go on to the next statement. Raises MdsError at a limit."""
        if isinstance(problem, EvalError):
            problem = LocatedError(statement, problem)
        is_limit = problem.error.code == "limit"
        if is_limit or problem.place not in self.errors:
            calls = [site.note(_describe(what)) for what, site in reversed(self.active.items())]
            self.errors[problem.place] = problem.diagnostic.noting(*calls)
        self.steps += _STEPS_PER_ERROR
        if is_limit or len(self.errors) >= ERRORS_PER_FILE or self.steps > STEPS:
            raise MdsError(*self.errors.values())

    def spend(self, steps: int) -> None:
        """Count loop passes and calls against the limit for one output."""
        self.steps += steps
        if self.steps > STEPS:
            raise _too_many_steps()

    def call(self, function: BoundDefine, arguments: list[Any], site: Node) -> str:
        """The trimmed text of a define. The arguments become its slots."""
        define, active = function.define, self.active
        self.steps += 1
        if self.steps > STEPS:
            raise _too_many_steps()
        if active:
            self._check_nesting(function, site)
        if define.defaults and (missing := len(define.parameters) - len(arguments)):
            arguments += define.defaults[-missing:]
        self.reached.nodes.add(define)
        active[function] = site
        try:
            texts = self.render_each(define.body, function.module, arguments)
            return self.join(texts).strip(WHITESPACE)
        finally:
            del active[function]

    def _check_nesting(self, function: BoundDefine, site: Node) -> None:
        if function in self.active:
            message = f"`{function.define.name}` calls itself, and defines cannot be recursive"
            raise site.failure("recursion", message, "repeat with `@for`")
        if len(self.active) >= CALL_DEPTH:
            raise site.failure("limit", f"calls nest over {CALL_DEPTH} deep")

    def call_through(self, owner: Any, arguments: list[Any], site: QualifiedCall) -> str:
        """Call a define of the namespace `owner`."""
        try:
            if not (self.dispatcher and isinstance(owner, Namespace)):
                raise EvalError(f"`{site.owner.name}` is {kind_of(owner)}, which has no defines")
            function, arguments = self.dispatcher.select(owner, site, arguments)
        except EvalError as error:
            raise LocatedError(site, error) from None
        self.reached.members.add((owner, site.name))
        if self.variables.get(owner.variable) is owner:
            return self.call(function, arguments, site)
        # The namespace came from a loop or an argument. Its defines must see it by its own name.
        outer = self.variables, self.rendered
        self.variables, self.rendered = {**self.variables, owner.variable: owner}, {}
        try:
            return self.call(function, arguments, site)
        finally:
            self.variables, self.rendered = outer

    def module_variable(self, module: Module, variable: Variable) -> Any:
        """A variable that does not come from outside: front matter, or an import's text."""
        if variable.name in module.variables:
            value = module.variables[variable.name]
            if not module.has_templates:
                return value
            return front_matter.fill(value, lambda part: self.template(part, module, variable))
        if variable.name == "prompt":
            for imported in reversed(module.prompts):
                text = self.body_of(imported, variable)
                if not is_blank(text):
                    return text
        raise module.undefined_variable(variable, self.variables, self.dispatcher)

    def body_of(self, module: Module, site: Node) -> str:
        """The text of an imported module, which `site` asks for."""
        return self._render_once(module, module.body, module, site)

    def template(self, value: front_matter.Interpolated, module: Module, site: Node | None) -> str:
        """The text of a `!mds` value. With no `site`, it is the front matter that is output."""
        return str(self._render_once(value, value.body, module, site or value.body[0]))

    def _render_once(self, key: object, body: Body, module: Module, site: Node) -> str:
        self._uses_of_rendered += 1
        if key not in self.rendered:
            if key in self.active:
                raise site.failure("recursion", "this text depends on itself")
            self.active[key] = site
            try:
                self.rendered[key] = self.join(self.render_each(body, module, []))
            finally:
                del self.active[key]
        return self.rendered[key]


def _too_many_steps() -> EvalError:
    return EvalError(f"this output takes over {STEPS:,} loop passes and calls", code="limit")


def _describe(what: object) -> str:
    """The start of a note about something that was being rendered when an error came."""
    if isinstance(what, BoundDefine):
        return f"in `{what.define.name}`, called at"
    if isinstance(what, Module):
        return f"in {what.name}, used at"
    return "in front matter, used at"
