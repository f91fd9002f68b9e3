"""Tell the names that a file binds itself from those that the linker must look up.

Each use of a parameter or a loop variable gets its slot. Every other variable, and every call and
include, is listed in the `uses` of its file or its block.
"""

from collections.abc import Iterable

from mdsc.language.expressions import Call, Literal, QualifiedCall, Variable
from mdsc.language.nodes import Define, Node, Parameter, walk
from mdsc.language.statements import Block, Branch, FixedCall, For, Include, Insert, Message, Text
from mdsc.language.syntax import Syntax

# What each slot holds, the outermost first. A loop over an array leaves its first slot unnamed.
Scope = tuple[Parameter | None, ...]


def resolve(syntax: Syntax) -> None:
    _resolve(syntax.nodes, (), syntax, in_define=False)


def slot_of(name: str, scope: Scope) -> int | None:
    """The innermost binding of a name hides the others."""
    slot = len(scope)
    for parameter in reversed(scope):
        slot -= 1
        if parameter and parameter.name == name:
            return slot
    return None


def _resolve(nodes: Iterable[Node], scope: Scope, owner: Syntax | Block, in_define: bool) -> None:
    for node in nodes:
        if type(node) is Text:
            continue
        if type(node) is Variable:
            node.slot = slot_of(node.name, scope)
            if node.slot is None:
                owner.uses.append(node)
        elif type(node) is Insert:
            _resolve([node.expression], scope, owner, in_define)
            _note_shortcut(node)
        elif type(node) is QualifiedCall:
            # Its owner may be an import's alias, so it is checked with the call, not as a variable.
            node.owner.slot = slot_of(node.owner.name, scope)
            _resolve(node.arguments, scope, owner, in_define)
            owner.uses.append(node)
        elif type(node) is Define:
            _resolve(node.body, node.parameters, owner, in_define=True)
        elif type(node) is For:
            _resolve([node.subject], scope, owner, in_define)
            _resolve(node.body, (*scope, node.key, node.item), owner, in_define)
        elif type(node) is Block:
            _resolve(node.body, scope, node, in_define)
        else:
            _resolve(node.children(), scope, owner, in_define)
            if type(node) in (Call, Include):
                owner.uses.append(node)
            elif type(node) is Branch and node.condition:
                _mark_condition(node.condition)
            elif type(node) is Message and not in_define:
                owner.has_messages = True


def _note_shortcut(insert: Insert) -> None:
    expression = insert.expression
    if type(expression) is Variable:
        insert.slot = None if expression.fields else expression.slot
    elif type(expression) is Call or type(expression) is QualifiedCall:
        insert.fixed_call = _as_fixed(expression)


def _as_fixed(call: Call | QualifiedCall) -> FixedCall | None:
    values = []
    for argument in call.arguments:
        if type(argument) is not Literal:
            return None
        values.append(argument.value)
    # The spans in a `!mds` value are only near the right place, so this is not the source's text.
    spelling = f"{call.name}{values}"
    if isinstance(call, Call):
        return FixedCall(call.name, False, spelling)
    if call.owner.is_local:
        return None
    return FixedCall(call.owner.name, True, f"{call.owner.name}.{spelling}")


def _mark_condition(condition: Node) -> None:
    for node in walk([condition]):
        if type(node) is Variable:
            node.is_in_condition = True
