"""A linked module: a file, with its bases, whose imports and calls have been resolved."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from mdsc import limits
from mdsc.diagnostics import Diagnostic, Note, count, suggest
from mdsc.language.expressions import QualifiedCall, Variable
from mdsc.language.namespaces import Dispatcher, Namespace
from mdsc.language.nodes import Define, Export, Import, LocatedError, Node
from mdsc.language.statements import Block, Body, Text, is_blank_text
from mdsc.language.syntax import PlainFile, Syntax
from mdsc.language.values import EvalError


class BoundDefine(Struct, eq=False):
    """A define, with the module whose names its body sees."""

    define: Define
    module: Module

    def accepts(self, given: int) -> bool:
        """Whether it can be called with this many arguments."""
        return 0 <= len(self.define.parameters) - given <= len(self.define.defaults)

    def check_arity(self, given: int) -> None:
        """Raises EvalError if it cannot be called with this many arguments."""
        most = len(self.define.parameters)
        if given != most and not self.accepts(given):
            check_arity(self.define.signature, most - len(self.define.defaults), most, given)


def check_arity(signature: str, least: int, most: int, given: int) -> None:
    if not least <= given <= most:
        wanted = count(most, "argument") if least == most else f"{least} to {most} arguments"
        raise EvalError(f"`{signature}` takes {wanted}, and this call has {given}", code="arity")


class BindingSites:
    """The declaration that gave a module each of its names."""

    def __init__(self) -> None:
        self.functions: dict[str, Define | Import] = {}  # the keys of `Module.functions`
        self.aliases: dict[str, Import] = {}  # the keys of `Module.aliases`
        self.own: dict[str, Define | Block | Export] = {}  # these share one space of names
        self.files: dict[Node, str] = {}  # the file that each import, export or `@extends` names


class Module:
    """A file and its bases, ready to render. The loader and the linker fill it in."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.extends_chain: list[Syntax] = []  # the root base first, and this file last
        self.files = [name]  # those of its chain, and any that were named and not found
        self.body: Body = []
        self.front_matter: dict[str, Any] = {}  # merged over the chain
        self.variables: dict[str, Any] = {}
        self.has_templates = False  # its front matter has `!mds` values
        self.has_messages = False
        self.imports: dict[Module, Node] = {}  # each with the first line that names it
        self.aliases: dict[str, Module] = {}
        self.functions: dict[str, BoundDefine] = {}  # what its own text can call
        self.exports: dict[str, BoundDefine] = {}  # what importers can call
        self.bound_at = BindingSites()
        self.offers_body = True  # importers may use its text
        self.prompts: list[Module] = []  # imports whose text the variable `prompt` may hold
        self.free_variables: list[Variable] = []  # these must come from outside
        self.free_calls: list[QualifiedCall] = []  # so must the owners of these
        self.diagnostics: list[Diagnostic] = []
        self.names_incomplete = False  # an error hid some of its names
        self.height = 1  # files in its longest import chain

    @cached_property
    def plain(self) -> PlainFile | None:
        """The file itself, if it is a plain source."""
        if not self.extends_chain:
            return None
        return self.extends_chain[-1].plain

    @cached_property
    def is_static(self) -> bool:
        """Whether its body is only text, so that rendering it cannot fail."""
        return all(type(node) is Text for node in self.body)

    @cached_property
    def is_blank(self) -> bool:
        return all(map(is_blank_text, self.body))

    @cached_property
    def export_names(self) -> frozenset[str]:
        return frozenset(self.exports)

    @property
    def exports_text(self) -> bool:
        return self.offers_body and not self.is_blank

    @property
    def closure(self) -> dict[Module, Module | None]:
        """This module and all that it imports at any depth, each with its nearest importer.

        It is not cached, because a module that refers to itself is freed only by the collector.
        """
        importers: dict[Module, Module | None] = {self: None}
        queue = [self]
        for module in queue:
            for imported in module.imports:
                if imported not in importers:
                    importers[imported] = module
                    queue.append(imported)
        return importers

    @cached_property
    def dependencies(self) -> tuple[str, ...]:
        """Every file that its text can depend on, its own first."""
        return tuple({file: None for module in self.closure for file in module.files})

    @cached_property
    def dynamic_imports(self) -> list[tuple[Module, Node]]:
        """The imports whose own text could fail to render, and where each is imported."""
        return [
            (module, importer.imports[module])
            for module, importer in self.closure.items()
            if importer and not module.is_static
        ]

    def check(
        self, variables: Mapping[str, Any], dispatcher: Dispatcher | None = None
    ) -> list[Diagnostic]:
        """All that can be found without rendering, here and in imports, given these names."""
        found = []
        closure = self.closure
        for module in closure:
            diagnostics = list(module.diagnostics)
            if module.free_variables:
                missing = module._check_variables(variables, dispatcher)
                diagnostics += islice(missing, limits.ERRORS_PER_FILE)
            if module.free_calls:
                diagnostics += module._check_calls(variables, dispatcher)
            for diagnostic in diagnostics:
                found.append(diagnostic.noting(*_import_chain(module, closure)))
        return found

    def _check_variables(
        self, variables: Mapping[str, Any], dispatcher: Dispatcher | None
    ) -> Iterator[Diagnostic]:
        """An error at the first use of each variable that is missing."""
        reported = set()
        for variable in self.free_variables:
            if variable.name not in variables and variable.name not in reported:
                reported.add(variable.name)
                error = self.undefined_variable(variable, variables, dispatcher).diagnostic
                yield replace(error, about=variable.name)

    def _check_calls(
        self, variables: Mapping[str, Any], dispatcher: Dispatcher | None
    ) -> Iterator[Diagnostic]:
        """The owner of a call that is not an import's alias must be a namespace."""
        reported: set[str] = set()
        for call in self.free_calls:
            alias = call.owner.name
            owner = variables.get(alias)
            if dispatcher and isinstance(owner, Namespace):
                yield from dispatcher.check(owner, call)
            elif alias not in reported and len(reported) < limits.ERRORS_PER_FILE:
                reported.add(alias)
                owners = [name for name, value in variables.items() if isinstance(value, Namespace)]
                hint = _hint_for_missing(alias, [*self.aliases, *owners], dispatcher)
                hint = hint or f'add `@import "./file.mds" as {alias}`'
                message = f"there is no import or matrix named `{alias}` here"
                yield replace(call.owner.error("undefined-alias", message, hint), about=alias)

    def undefined_variable(
        self, variable: Variable, variables: Mapping[str, Any], dispatcher: Dispatcher | None
    ) -> LocatedError:
        """The error for a variable that is neither its own nor among `variables`."""
        name = variable.name
        text_before = variable.source.text[max(0, variable.start - 40) : variable.start]
        hint: str | None
        if name in self.functions:
            hint = f"it is a define: call it, as in `{name}()`"
        elif name in self.aliases:
            hint = f"it is an import: call its defines, or write `@include {name}`"
        elif text_before.rstrip(" ").endswith("${{"):
            hint = "for a literal `${{`, write `$\\{{`"
        else:
            hint = _hint_for_missing(name, [*variables, *self.variables], dispatcher)
        hint = hint or f"set it in the front matter, under `vars`, or with `--set {name}=...`"
        return variable.failure("undefined-variable", f"there is no variable `{name}`", hint)


def _import_chain(module: Module, importers: dict[Module, Module | None]) -> Iterator[Note]:
    """Notes that lead from a module back to the entry that imports it."""
    importer = importers[module]
    while importer:
        yield importer.imports[module].note("imported at")
        module, importer = importer, importers[importer]


def _hint_for_missing(name: str, known: list[str], dispatcher: Dispatcher | None) -> str | None:
    hint = dispatcher.hint_for_missing(name) if dispatcher else None
    return hint or suggest(name, known)
