"""Expression nodes. Each evaluates itself, given the evaluator, its module and the slots."""

from __future__ import annotations

from collections.abc import Sequence
from operator import ge, gt, le, lt
from typing import TYPE_CHECKING, Any

from mdsc import limits
from mdsc.diagnostics import suggest
from mdsc.language.builtins import BUILTINS
from mdsc.language.namespaces import CAN, Namespace
from mdsc.language.nodes import LocatedError, Node, Span
from mdsc.language.values import EvalError, identity, is_true, kind_of, some_of, too_large

if TYPE_CHECKING:
    from mdsc.language.evaluator import Evaluator
    from mdsc.language.modules import Module

# The values of the parameters and loop variables that are in scope, the outermost first.
Slots = list[Any]

ORDERINGS = {"<": lt, "<=": le, ">": gt, ">=": ge}


class Expression(Node):
    """A node that has a value."""

    def evaluate(self, evaluator: Evaluator, module: Module, slots: Slots) -> Any:
        raise NotImplementedError


class BrokenExpression(Expression):
    """Text that should have been an expression. Its syntax error keeps the file from rendering."""

    def children(self) -> Sequence[Node]:
        return ()

    def evaluate(self, evaluator: Evaluator, module: Module, slots: Slots) -> Any:
        raise self.failure("syntax", "this expression has a syntax error")


class Literal(Expression):
    """A string, a number, `true`, `false` or `null`."""

    value: Any

    def children(self) -> Sequence[Node]:
        return ()

    def evaluate(self, evaluator: Evaluator, module: Module, slots: Slots) -> Any:
        return self.value


class Variable(Expression):
    """`name`, or `name.field.field`."""

    name: str
    fields: tuple[str, ...] = ()
    slot: int | None = None  # `scopes` sets it, if the name is a parameter or a loop variable
    is_in_condition: bool = False  # `scopes` sets it too

    @property
    def is_local(self) -> bool:
        return self.slot is not None

    @property
    def name_spans(self) -> list[Span]:
        """Where its name is written, and then each of its fields."""
        spans = []
        end = self.start
        for name in (self.name, *self.fields):
            start = max(end, self.source.text.find(name, end, self.end))
            end = start + len(name)
            spans.append(Span(self.source, start, end))
        return spans

    @property
    def tested_define(self) -> str | None:
        """The `name` of `namespace.can.name`. Such a test counts as a use of that define."""
        if len(self.fields) == 2 and self.fields[0] == CAN:
            return self.fields[1]
        return None

    def children(self) -> Sequence[Node]:
        return ()

    def evaluate(self, evaluator: Evaluator, module: Module, slots: Slots) -> Any:
        if self.slot is not None:
            value = slots[self.slot]
        elif self.name in evaluator.variables:
            value = evaluator.variables[self.name]
        else:
            value = evaluator.module_variable(module, self)
        if not self.fields:
            return value
        if type(value) is not dict and isinstance(value, Namespace):  # The first test is quicker.
            if self.tested_define:
                evaluator.reached.members.add((value, self.tested_define))
            elif self.fields[0] in value.lacking and not self.is_in_condition:
                message = f"{value['id']} has no fact `{self.fields[0]}`"
                hint = f"give it one, or put this below `@if {self.name}.{self.fields[0]}:`"
                raise self.failure("undefined-field", message, hint)
        for field in self.fields:
            try:
                value = value[field]
            except (KeyError, TypeError):
                raise self._no_field(evaluator, value, field) from None
        return value

    def _no_field(self, evaluator: Evaluator, value: Any, field: str) -> LocatedError:
        owner = ".".join((self.name, *self.fields[: self.fields.index(field)]))
        if not isinstance(value, dict):
            message = f"`{owner}` is {kind_of(value)}, so it has no field `{field}`"
            return self.failure("undefined-field", message)
        known = [str(key) for key in value]
        hint = suggest(field, known) or f"its fields are: {some_of(known) or 'none'}"
        dispatcher = evaluator.dispatcher
        if (
            dispatcher
            and isinstance(value, Namespace)
            and field in dispatcher.callable_names(value)
        ):
            hint = f"it is a define: call it, as in `{owner}.{field}()`"
        return self.failure("undefined-field", f"`{owner}` has no field `{field}`", hint)


class Call(Expression):
    """`name(...)`, for a define or a built-in."""

    name: str
    arguments: tuple[Expression, ...]

    @property
    def name_span(self) -> Span:
        return Span(self.source, self.start, self.start + len(self.name))

    def children(self) -> Sequence[Node]:
        return self.arguments

    def evaluate(self, evaluator: Evaluator, module: Module, slots: Slots) -> Any:
        if self.name in module.functions:
            arguments = []
            for argument in self.arguments:
                arguments.append(argument.evaluate(evaluator, module, slots))
            return evaluator.call(module.functions[self.name], arguments, self)

        builtin = BUILTINS[self.name]
        subject = self.arguments[0].evaluate(evaluator, module, slots)
        # Most built-ins take one argument, which is far quicker to test and pass without a list.
        values = None
        if len(self.arguments) > 1:
            values = [subject]
            for argument in self.arguments[1:]:
                values.append(argument.evaluate(evaluator, module, slots))
        try:
            if values is None and isinstance(subject, builtin.types[0]):
                result = evaluator.apply(builtin.function, subject)
            elif values and all(map(isinstance, values, builtin.types)):
                result = evaluator.apply(builtin.function, *values)
            else:
                raise builtin.wrong_argument(self.name, values or [subject])
            if isinstance(result, str) and len(result) > limits.TEXT_BYTES:
                raise too_large()
        except EvalError as error:
            raise LocatedError(self, error) from None
        return result


class QualifiedCall(Expression):
    """`owner.name(...)`, where the owner is an import's alias, or a variable with a namespace."""

    owner: Variable
    name: str
    name_span: Span
    arguments: tuple[Expression, ...]

    def children(self) -> Sequence[Node]:
        return (self.owner, *self.arguments)

    def evaluate(self, evaluator: Evaluator, module: Module, slots: Slots) -> Any:
        values = []
        for argument in self.arguments:
            values.append(argument.evaluate(evaluator, module, slots))
        if self.owner.name in module.aliases:
            imported = module.aliases[self.owner.name]
            return evaluator.call(imported.exports[self.name], values, self)
        owner = self.owner.evaluate(evaluator, module, slots)
        return evaluator.call_through(owner, values, self)


class Not(Expression):
    """`!operand`"""

    operand: Expression

    def children(self) -> Sequence[Node]:
        return (self.operand,)

    def evaluate(self, evaluator: Evaluator, module: Module, slots: Slots) -> bool:
        return not is_true(self.operand.evaluate(evaluator, module, slots))


class Junction(Expression):
    """Operands joined by `||` or by `&&`. Those after the one that decides are not evaluated."""

    operator: str
    operands: tuple[Expression, ...]

    def children(self) -> Sequence[Node]:
        return self.operands

    def evaluate(self, evaluator: Evaluator, module: Module, slots: Slots) -> bool:
        truths = (is_true(operand.evaluate(evaluator, module, slots)) for operand in self.operands)
        if self.operator == "||":
            return any(truths)
        return all(truths)


class Comparison(Expression):
    """`left == right` or `left != right`; or, of two numbers, one of the `ORDERINGS`."""

    left: Expression
    operator: str
    right: Expression

    def children(self) -> Sequence[Node]:
        return (self.left, self.right)

    def evaluate(self, evaluator: Evaluator, module: Module, slots: Slots) -> bool:
        left = self.left.evaluate(evaluator, module, slots)
        right = self.right.evaluate(evaluator, module, slots)
        if self.operator in ORDERINGS:
            return self._are_in_order(left, right)
        if self.operator == "==":
            return self._are_equal(left, right)
        return not self._are_equal(left, right)

    def _are_in_order(self, left: Any, right: Any) -> bool:
        for side, value in ((self.left, left), (self.right, right)):
            if isinstance(value, bool) or not isinstance(value, int | float):
                message = f"`{self.operator}` compares numbers, and this is {kind_of(value)}"
                hint = "convert text with `number(...)`, and count items with `length(...)`"
                raise side.failure("type", message, hint)
        return bool(ORDERINGS[self.operator](left, right))

    def _are_equal(self, left: Any, right: Any) -> bool:
        if left is None or right is None:
            return left is right
        if isinstance(left, str) and isinstance(right, str):
            return left == right
        if kind_of(left) != kind_of(right):
            message = f"this compares {kind_of(left)} with {kind_of(right)}"
            raise self.failure("type", message, "convert one with `string(...)` or `number(...)`")
        return identity(left) == identity(right)
