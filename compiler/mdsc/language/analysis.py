"""One walk over a parsed file, which gathers all that the warnings need from it."""

from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

from msgspec import Struct

from mdsc.language import lookalikes
from mdsc.language.expressions import (
    Call,
    Comparison,
    Expression,
    Junction,
    Literal,
    Not,
    QualifiedCall,
    Variable,
)
from mdsc.language.lookalikes import LiteralBraces, LiteralDirective
from mdsc.language.nodes import Define, Node, Parameter, Span, walk
from mdsc.language.scopes import Scope
from mdsc.language.statements import (
    Block,
    Branch,
    For,
    If,
    Include,
    Message,
    Text,
    is_blank_text,
)
from mdsc.language.syntax import Syntax

Container = Branch | Define | Block | None


class BranchInfo(Struct, gc=False):
    """What decides whether a branch has a chance to be taken."""

    within: Container  # what must be rendered first; None at the top of a file
    reads: frozenset[str]  # the variables that the conditions of its `@if` read


class FileAnalysis:
    """What a file uses, and what in it looks like a mistake."""

    def __init__(self, syntax: Syntax) -> None:
        self.source = syntax.source
        self.defines = [node for node in syntax.declarations if type(node) is Define]
        self.variables: set[str] = set()  # but not parameters and loop variables
        self.tested: list[Variable] = []  # where a condition takes one as true or false
        self.calls: set[str] = set()
        # (owner, name) of `owner.name()` and `owner.can.name`. A local owner is "".
        self.qualified: set[tuple[str, str]] = set()
        self.included: set[str] = set()
        self.branches: dict[Branch, BranchInfo] = {}
        # Each variable that is compared with a string, as its name and fields. A loop's variable
        # is what the loop runs over and then "*": `pot.size` may be ("kiln", "pots", "*", "size").
        self.comparisons: list[tuple[tuple[str, ...], Literal]] = []
        self.unused_parameters: dict[Define, list[str]] = {}
        self.empty: list[tuple[str, Node]] = []  # blocks that hold nothing, with their keywords

        # Text that has the shape of code.
        self.directives: list[LiteralDirective] = []
        self.escapes: list[Span] = []
        self.inserts: list[LiteralBraces] = []
        self.old_calls: list[LiteralBraces] = []

        if syntax.front_matter:
            for value in syntax.front_matter.untagged_strings_with_braces():
                self.inserts += lookalikes.inserts(value, ())
        if not syntax.plain:
            _Analyser(self, syntax).visit(syntax.nodes, (), None)


class _Analyser:
    """Fills in a `FileAnalysis`. A node that it has no case for is passed through."""

    def __init__(self, analysis: FileAnalysis, syntax: Syntax) -> None:
        self.analysis = analysis
        self.syntax = syntax
        self.read_parameters: set[Parameter | None] = set()
        self.loop_subjects: dict[Parameter | None, Expression] = {}  # by the loop's item

    def visit(self, nodes: Iterable[Node], scope: Scope, within: Container) -> None:
        for node in nodes:
            if type(node) is Text:
                self.text(node, scope)
            elif type(node) is Variable:
                self.variable(node, scope)
            elif type(node) is Define:
                self.define(node)
            elif type(node) is If:
                self.branches(node, scope, within)
            elif type(node) is For:
                self.loop(node, scope, within)
            elif type(node) is Block:  # an empty one is a place for other files to fill
                self.visit(node.body, scope, node)
            else:
                self.record(node, scope)
                self.visit(node.children(), scope, within)

    def record(self, node: Node, scope: Scope) -> None:
        """Note what a node tells by itself, apart from its children."""
        analysis = self.analysis
        if type(node) is Call:
            analysis.calls.add(node.name)
        elif type(node) is QualifiedCall:
            analysis.qualified.add((node.owner.name, node.name))
            if node.owner.is_local:
                analysis.qualified.add(("", node.name))
        elif type(node) is Include:
            analysis.included.add(node.alias)
        elif type(node) is Comparison:
            self.comparison(node.left, node.right, scope)
            self.comparison(node.right, node.left, scope)
        elif type(node) is Message and all(map(is_blank_text, node.body)):
            self.empty("message", node)

    def variable(self, node: Variable, scope: Scope) -> None:
        if node.slot is None:
            self.analysis.variables.add(node.name)
        else:
            self.read_parameters.add(scope[node.slot])
        if node.tested_define:
            owner = "" if node.is_local else node.name
            self.analysis.qualified.add((owner, node.tested_define))

    def define(self, node: Define) -> None:
        self.visit(node.body, node.parameters, node)
        if all(map(is_blank_text, node.body)):  # its text is trimmed, as a message's is
            self.empty("define", node)
        for parameter in node.parameters:
            if parameter not in self.read_parameters and not parameter.name.startswith("_"):
                self.analysis.unused_parameters.setdefault(node, []).append(parameter.name)

    def loop(self, node: For, scope: Scope, within: Container) -> None:
        self.loop_subjects[node.item] = node.subject
        self.visit([node.subject], scope, within)
        self.visit(node.body, (*scope, node.key, node.item), within)
        if not node.body:
            self.empty("for", node)

    def branches(self, node: If, scope: Scope, within: Container) -> None:
        conditions = [branch.condition for branch in node.branches if branch.condition]
        self.visit(conditions, scope, within)
        variables = [part for part in walk(conditions) if isinstance(part, Variable)]
        reads = frozenset(variable.name for variable in variables if not variable.is_local)
        self.analysis.tested += _tested_variables(conditions)
        for branch in node.branches:
            self.analysis.branches[branch] = BranchInfo(within, reads)
            self.visit(branch.body, scope, branch)
        # An empty branch before an `@elseif` has a use: it keeps its case from the later ones.
        is_if_else = len(node.branches) == 2 and node.branches[1].condition is None
        must_have_text = node.branches if is_if_else else node.branches[-1:]
        for branch in must_have_text:
            if not branch.body:
                self.empty(branch.keyword, branch)

    def empty(self, keyword: str, node: Branch | Define | For | Message) -> None:
        if not self.syntax.has_comment_in(node):  # a comment says that it is empty on purpose
            self.analysis.empty.append((keyword, node))

    def comparison(self, subject: Expression, other: Expression, scope: Scope) -> None:
        if not (type(subject) is Variable and type(other) is Literal and type(other.value) is str):
            return
        if subject.slot is None:
            self.analysis.comparisons.append(((subject.name, *subject.fields), other))
            return
        looped = self.loop_subjects.get(scope[subject.slot])
        if type(looped) is Variable and not looped.is_local:
            path = (looped.name, *looped.fields, "*", *subject.fields)
            self.analysis.comparisons.append((path, other))

    def text(self, node: Text, scope: Scope) -> None:
        analysis = self.analysis
        if "@" in node.text:
            analysis.directives += lookalikes.directives(node)
        if "\\" in node.text:
            analysis.escapes += lookalikes.escapes(node)
        if "{" in node.text:
            if "{{" in node.text:
                analysis.inserts += lookalikes.inserts(node, scope)
            if ")}" in node.text:
                analysis.old_calls += lookalikes.single_brace_calls(node, scope)


def _tested_variables(conditions: Iterable[Node]) -> Iterator[Variable]:
    """The variables that stand alone in conditions, and are not compared or passed to a call."""
    for condition in conditions:
        if isinstance(condition, Variable) and not condition.is_local:
            yield condition
        elif isinstance(condition, Not | Junction):
            yield from _tested_variables(condition.children())


_ANALYSES: WeakKeyDictionary[Syntax, FileAnalysis] = WeakKeyDictionary()


def analyse(syntax: Syntax) -> FileAnalysis:
    """A file is analysed once, however many modules and builds share it."""
    if syntax not in _ANALYSES:
        _ANALYSES[syntax] = FileAnalysis(syntax)
    return _ANALYSES[syntax]
