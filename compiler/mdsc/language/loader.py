"""Find, parse and link modules, each once."""

import posixpath
from collections.abc import Callable, Collection, Mapping

from mdsc import libraries, limits
from mdsc.diagnostics import Diagnostic, Location, MdsError, Source
from mdsc.language import plain
from mdsc.language.linker import link
from mdsc.language.modules import Module
from mdsc.language.nodes import Node
from mdsc.language.parser import parse
from mdsc.language.syntax import Syntax
from mdsc.tree import Tree, is_within


class Loader:
    """Keeps the syntax and the module of each file in a tree, until told to forget them."""

    def __init__(self, tree: Tree, parsed: Mapping[str, Syntax] | None = None) -> None:
        """`parsed` is from another version of the tree. A file that is the same there is reused."""
        self.tree = tree
        self._parsed = parsed or {}
        self.syntax: dict[str, Syntax] = {}
        self.modules: dict[str, Module] = {}
        self._chain: list[str] = []  # the files that are being linked, each importing the next

    def load(self, name: str, named_at: Callable[[], Location | None] | None = None) -> Module:
        """The module in a file. It never raises: problems are in the module's diagnostics."""
        try:
            if name in self.syntax:
                return self._load(name)
            return self._load(self.tree.resolve(name))
        except OSError as error:
            place = named_at() if named_at else None
            problems = [self._unreadable(name, error, place)]
        except MdsError as error:
            problems = error.diagnostics
        broken = Module(name)
        broken.diagnostics = problems
        broken.names_incomplete = True
        return broken

    def link(self, syntax: Syntax) -> Module:
        """A module for this syntax, which is not kept. Its imports are."""
        module = Module(syntax.source.name)
        self._chain.append(module.name)
        try:
            module.extends_chain = self._extends_chain(module, syntax)
            if module.extends_chain:
                link(module, lambda node, path: self._import(module, node, path))
            else:
                module.diagnostics += syntax.errors
                module.names_incomplete = True
        except RecursionError:  # each limit on depth holds, but several were reached at once
            message = "imports, blocks and expressions nest too deeply here"
            raise MdsError(Diagnostic("limit", message, Location(module.name))) from None
        finally:
            self._chain.pop()
        return module

    def put(self, source: Source) -> None:
        """Take this text for the file of its name, until that name is forgotten."""
        self.forget([source.name])
        self.syntax[source.name] = parse(source)

    def is_current(self, module: Module) -> bool:
        """Whether `load` would return this same module."""
        return self.modules.get(module.name) is module

    def forget(self, names: Collection[str]) -> set[Module]:
        """Drop these files, the modules that depend on them, and every module with an error.

        Returns the modules that were dropped.
        """
        for name in names:
            self.syntax.pop(name, None)
        edited = set(names)
        stale: set[Module] = set()
        for name, module in list(self.modules.items()):  # imports come before their importers
            is_reached = not (edited.isdisjoint(module.files) and stale.isdisjoint(module.imports))
            if is_reached or (module.diagnostics and _has_error(module)):
                stale.add(self.modules.pop(name))
        return stale

    def _load(self, name: str) -> Module:
        if name not in self.modules:
            self.modules[name] = self.link(self._parse(name))
        return self.modules[name]

    def _parse(self, name: str) -> Syntax:
        if name not in self.syntax:
            self.syntax[name] = self._read_module(name)
        return self.syntax[name]

    def _read_module(self, name: str) -> Syntax:
        known = self._parsed.get(name)
        if name.endswith(".mds"):
            source = self.tree.source(name)
            return known if known and known.source.text == source.text else parse(source)
        if name.endswith(plain.SUFFIXES):
            data = self.tree.read(name, limits.SOURCE_BYTES)
            if known and known.plain and known.plain.data == data:
                return known
            return plain.parse_if_module(Source.decode(name, data), data)
        self.tree.read(name, 0)  # if the file is missing, that is the more useful error
        hint = "name a template `*.mds` and literal text `*.md`, or ship it with `copy`"
        raise MdsError(Diagnostic("import", "this is not a module", Location(name), hint))

    def _extends_chain(self, module: Module, syntax: Syntax) -> list[Syntax]:
        """A file's bases, the root first, and then the file; nothing if a base cannot be had."""
        chain = [syntax]
        while extends := chain[0].extends:
            names = [child.source.name for child in reversed(chain)]
            base = self._find(module, extends, extends.path, names)
            if base is None:
                return []
            chain.insert(0, base)
            module.files.append(base.source.name)
        return chain

    def _import(self, module: Module, node: Node, path: str) -> Module | None:
        syntax = self._find(module, node, path, self._chain)
        if syntax is None:
            return None
        imported = self._load(syntax.source.name)
        if len(self._chain) + imported.height > limits.DEPTH:
            raise _too_deep(node)
        return imported

    def _find(self, module: Module, node: Node, path: str, chain: list[str]) -> Syntax | None:
        """The parsed file that `node` names; or None, with the reason added to the module."""
        if len(chain) >= limits.DEPTH:
            raise _too_deep(node)
        library = libraries.library_named_by(path)
        if library:
            name = libraries.expand(path, [library])
        elif path.startswith(("./", "../")):
            library = libraries.library_holding(node.source.name, self.tree)
            relative = path.removeprefix("./").lstrip("/")  # `.//a.mds` is `./a.mds`
            name = posixpath.join(posixpath.dirname(node.source.name), relative)
        else:
            message = "a path must start with `./` or `../`"
            hint = f'write "./{path.lstrip("/")}"'
            module.diagnostics.append(node.error("import", message, hint))
            return None
        if library and (problem := self._outside_library(node, name, library)):
            module.diagnostics.append(problem)
            return None
        try:
            name = self.tree.resolve(name)
            if name not in chain:
                syntax = self._parse(name)
                module.bound_at.files[node] = name
                return syntax
            cycle = " -> ".join([*chain[chain.index(name) :], name])
            hint = "move what they share into a file of its own"
            module.diagnostics.append(node.error("cycle", f"these form a cycle: {cycle}", hint))
        except OSError as error:
            module.diagnostics.append(self._unreadable(name, error, node.location))
        except MdsError as error:
            for problem in error.diagnostics:
                module.diagnostics.append(problem.noting(node.note("imported at")))
        module.files.append(posixpath.normpath(name))
        return None

    def _outside_library(self, node: Node, name: str, library: str) -> Diagnostic | None:
        """A library reads nothing of the project, and `@NAME/` leads nowhere but into one."""
        folder = libraries.folder_of(library)
        if not self.tree.exists(folder):
            hint = "declare it under `libraries` in mdsc.yaml, and run `mdsc vendor`"
            return node.error("import", f"there is no library in {folder}", hint)
        if not is_within(posixpath.normpath(name), folder):
            hint = "if the file is in its repository, give the library a wider `path`"
            return node.error("import", f"this path leaves the library `{library}`", hint)
        return None

    def _unreadable(self, name: str, error: OSError, place: Location | None) -> Diagnostic:
        message = f"cannot read {posixpath.normpath(name)}: {error.strerror}"
        return Diagnostic("import", message, place, self.tree.suggest(name))


def _has_error(module: Module) -> bool:
    return any(problem.severity == "error" for problem in module.diagnostics)


def _too_deep(node: Node) -> MdsError:
    """Raised, not stored in a module: whether a chain is too long depends on where it starts."""
    return MdsError(node.error("limit", f"imports and bases nest over {limits.DEPTH} files deep"))
