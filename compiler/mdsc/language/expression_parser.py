"""Parse what is inside `{{ }}`, and the headers of `@if`, `@for` and `@define`.

condition   = conjunction {"||" conjunction}
conjunction = test {"&&" test}
test        = ["!"] "(" condition ")" | ["!"] reference | operand ("==" | "!=") operand
operand     = literal | reference
reference   = name {"." name} | [name "."] name "(" [operand {"," operand} [","]] ")"
"""

import re
from typing import Any

from mdsc import limits
from mdsc.diagnostics import Source
from mdsc.documents import DECIMAL
from mdsc.language.builtins import read_number
from mdsc.language.expressions import (
    Call,
    Comparison,
    Expression,
    Junction,
    Literal,
    Not,
    QualifiedCall,
    Variable,
    variable,
)
from mdsc.language.nodes import Fault, Node
from mdsc.language.scanner import STRING

NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_TOKEN = re.compile(
    rf"\s*(?:(?P<name>{NAME})|(?P<string>{STRING})|(?P<number>{DECIMAL})|(?P<mark>[=!]=|&&|\|\||.|$))",
    re.DOTALL,
)
_CONSTANTS = {"true": True, "false": False, "null": None}
_NO_ORDER = "conditions compare only with `==` and `!=`"
_HINTS = {
    "or": "write `||` for or",
    "and": "write `&&` for and",
    "not": "write `!` for not",
    "in": "test membership with `contains(items, item)`",
    "+": "there is no `+`: write the values side by side, as in `{{a}}{{b}}`",
    "-": "a name holds only letters, digits and `_`",
    "|": "there are no filters: call the function, as in `{{upper(name)}}`",
    "=": "compare with `==`; arguments have no names",
    "[": "there are no indexes: use `first`, `last` or `slice`",
    ".": "a field's name starts with a letter; for items use `first`, `last` or `slice`",
    "{": "write the expression without braces; for a literal `{{`, write `\\{{`",
    "<": _NO_ORDER,
    ">": _NO_ORDER,
    '"': "close this quote",
    "'": "close this quote",
}


class ExpressionParser:
    """Reads `text[start:end]`. `shift` turns its offsets into those of the source."""

    def __init__(self, source: Source, local_names: frozenset[str], uses: list[Node]) -> None:
        self.source = source
        self.locals = local_names
        self.uses = uses  # the names that the linker must check are added here

    def begin(self, text: str, start: int, end: int, shift: int = 0) -> "ExpressionParser":
        self.text, self.end, self.shift, self.depth = text, end, shift, 0
        self.token_end = start
        self.advance()
        return self

    def advance(self) -> None:
        match = _TOKEN.match(self.text, self.token_end, self.end)
        assert match
        assert match.lastgroup
        self.after = self.token_end + self.shift  # the end of what has been consumed
        self.kind: str = match.lastgroup
        self.token: str = match[self.kind]
        self.token_end = match.end()
        self.start = self.token_end - len(self.token) + self.shift

    def accept(self, token: str) -> bool:
        if self.token != token:
            return False
        self.advance()
        return True

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(f"`{token}`")

    def finish(self, closer: str = "the end of the line") -> None:
        if self.token:
            raise self.unexpected(closer)

    def name(self, what: str = "a name") -> str:
        if self.kind != "name":
            raise self.unexpected(what)
        name = self.token
        self.advance()
        return name

    def unexpected(self, wanted: str) -> Fault:
        found = f", and found `{self.token[:40]}`" if self.token else " here"
        hint = _HINTS.get(self.token if self.kind == "name" else self.token[:1])
        if self.kind == "string" or self.token in ("==", "||"):
            hint = None
        return self.fault(f"expected {wanted}{found}", hint)

    def fault(self, message: str, hint: str | None = None, code: str = "syntax") -> Fault:
        node = Node(self.source, self.start, self.start + len(self.token))
        return node.fault(code, message, hint)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > limits.DEPTH:
            raise self.fault(f"this expression nests over {limits.DEPTH} deep", code="limit")

    def condition(self, operator: str = "||") -> Expression:
        start, operands = self.start, list[Expression]()
        while not operands or self.accept(operator):
            operands.append(self.condition("&&") if operator == "||" else self.test())
        if len(operands) == 1:
            return operands[0]
        return Junction(self.source, start, self.after, operator == "||", tuple(operands))

    def test(self) -> Expression:
        start, negated = self.start, self.accept("!")
        if self.accept("("):
            self.descend()
            test = self.condition()
            self.expect(")")
            self.depth -= 1
        else:
            test = self.operand()
            if self.token in ("==", "!="):
                if negated:
                    raise self.fault("`!` before a comparison is ambiguous", "write `!(a == b)`")
                wants_equal = self.token == "=="
                self.advance()
                right = self.operand()
                return Comparison(self.source, start, self.after, test, right, wants_equal)
            if isinstance(test, Literal):
                raise test.fault("syntax", "a literal alone is not a condition", "compare it")
            if test.spelling == "not" and self.kind == "name":
                raise test.fault("syntax", "`not` is not an operator", _HINTS["not"])
        return Not(self.source, start, self.after, test) if negated else test

    def operand(self) -> Expression:
        if self.kind == "name" and self.token not in _CONSTANTS:
            return self.reference()
        if self.kind == "number" and self.token.lstrip("-")[0] in "+.":
            raise self.fault("a number starts with a digit", "write `0.5`, not `.5` or `+0.5`")
        start, value = self.start, self.literal("a value")
        return Literal(self.source, start, self.after, value)

    def literal(self, what: str) -> Any:
        value: Any
        if self.kind == "string":
            value = self.token[1:-1]
            if "\\" in value:
                value = re.sub(r"""\\([\\"'])""", r"\1", value)
        elif self.kind == "number":
            if (value := read_number(self.token)) is None:
                raise self.fault("this number is too large")
        elif self.token in _CONSTANTS:
            value = _CONSTANTS[self.token]
        else:
            raise self.unexpected(what)
        self.advance()
        return value

    def reference(self) -> Expression:
        start, name, fields = self.start, self.name("a variable or a call"), list[str]()
        name_end, is_local = self.after, name in self.locals
        while self.accept("."):
            fields.append(self.name("a field's name"))
        node: Expression
        if self.token != "(":
            node = variable(self.source, start, self.after, name, fields, is_local)
            if is_local:
                return node
        elif len(fields) > 1:
            raise self.fault("only `name(...)` and `alias.name(...)` can be called")
        elif fields:
            owner = Variable(self.source, start, name_end, name, (), is_local)
            arguments = self.arguments()
            node = QualifiedCall(self.source, start, self.after, owner, fields[0], arguments)
        else:
            arguments = self.arguments()
            node = Call(self.source, start, self.after, name, arguments)
        self.uses.append(node)
        return node

    def arguments(self) -> tuple[Expression, ...]:
        self.descend()
        self.advance()
        arguments = []
        while not self.accept(")"):
            arguments.append(self.operand())
            if self.token != ")" and not self.accept(","):
                raise self.unexpected("`,` or `)`")
        self.depth -= 1
        return tuple(arguments)

    def parameters(self) -> tuple[tuple[str, ...], tuple[Any, ...]]:
        """The names in `(a, b = "x")`, and the defaults of the last ones."""
        self.expect("(")
        names: dict[str, None] = {}
        defaults = []
        while not self.accept(")"):
            place = Node(self.source, self.start, self.start + len(self.token))
            name = self.name("a parameter's name")
            if name in names:
                raise place.fault("syntax", f"the parameter `{name}` appears twice", "rename one")
            names[name] = None
            if self.accept("="):
                defaults.append(self.literal("a string, a number, `true`, `false` or `null`"))
            elif defaults:
                message = f"`{name}` has no default, and follows a parameter that has one"
                raise place.fault("syntax", message, "put the parameters with defaults last")
            if self.token != ")" and not self.accept(","):
                raise self.unexpected("`,` or `)`")
        return tuple(names), tuple(defaults)
