"""load -> plan -> render -> check -> write. Every command is this pipeline with its own ending."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from mdsc.checks import goldens
from mdsc.checks.checker import Checker
from mdsc.diagnostics import Diagnostic, Location, MdsError, Source, merge
from mdsc.language.loader import Loader
from mdsc.project import manifest
from mdsc.project.declarations import Declarations, choices
from mdsc.project.outputs import Output, Progress, Site
from mdsc.project.plan import Entry, Plan
from mdsc.project.writer import Changes, File, Scope, Writer
from mdsc.tree import PROJECT_FILE, Tree, find_root

StrPath = str | os.PathLike[str]
Only = Mapping[str, str | Collection[str]]  # such as {"provider": "github"}


class Project:
    """Where a project is, and how to build it. Each `build` reads its files afresh."""

    def __init__(
        self,
        tree: Tree,
        *,
        vars: Mapping[str, Any] | None = None,
        out: StrPath | None = None,
        config: Source | None = None,
    ) -> None:
        """`vars` and `out` beat the project file's. `config` stands in for that file."""
        self.tree = tree
        self.vars = dict(vars or {})
        self.out = None if out is None else Path(os.path.abspath(out))
        self.config = config

    @classmethod
    def load(
        cls,
        root: StrPath = ".",
        *,
        vars: Mapping[str, Any] | None = None,
        out: StrPath | None = None,
    ) -> Project:
        """The project whose `mdsc.yaml` is in this folder or above it."""
        tree = Tree(find_root(root))
        if not os.path.isdir(root) or not tree.exists(PROJECT_FILE):
            message = f"there is no {PROJECT_FILE} in {os.path.abspath(root)} or above it"
            hint = "start a project with `mdsc init`, or compile one file with `mdsc build FILE`"
            raise MdsError(Diagnostic("no-project", message, hint=hint))
        return cls(tree, vars=vars, out=out)

    @property
    def root(self) -> Path:
        return self.tree.root

    def build(
        self, *, only: Only | None = None, check: bool = True, progress: Progress | None = None
    ) -> Build:
        """Build in memory. Problems are in the result's `diagnostics`; nothing is raised."""
        return Pipeline(self, only=only, check=check).run(progress=progress)


class Pipeline:
    """Builds a project, and builds it again after edits at the cost of what they reach."""

    def __init__(self, project: Project, *, only: Only | None = None, check: bool = True) -> None:
        self.project = project
        self.only = {k: [v] if isinstance(v, str) else list(v) for k, v in (only or {}).items()}
        self.check = check
        self.loader = Loader(project.tree)
        self.declarations: Declarations | None = None
        self.site: Site | None = None
        self.checker: Checker | None = None
        self.files: dict[str, File] = {}
        self.out = project.out or project.root
        self._writer: Writer | None = None

    def run(
        self,
        changed: Collection[str] = (),
        *,
        moved: bool = False,
        progress: Progress | None = None,
    ) -> Build:
        """`changed` names the files edited since the last run; `moved` says some came or went."""
        self.loader.forget(changed)
        entries = None if moved else self._entries_to_redo(changed)
        try:
            if entries is None:
                self.declarations = self.site = self.checker = None
                self.declarations = self._load()
                self.site = Site(self._plan(self.declarations))
                entries = self.site.plan.entries
        except MdsError as error:
            return Build(self, error.diagnostics, set())
        declarations, site = self.declarations, self.site
        assert declarations
        assert site

        rendered = site.render(entries, progress)
        self._update_files(site, rendered)
        found = [*declarations.diagnostics, *site.plan.diagnostics, *site.diagnostics]
        if self.check:
            self.checker = self.checker or self._checker(site, declarations)
            found += self.checker.run(rendered)
        return Build(self, merge(each for each in found if self.is_wanted(each)), rendered)

    def _load(self) -> Declarations:
        project = self.project
        try:
            source = project.config or project.tree.source(project.tree.resolve(PROJECT_FILE))
        except OSError as error:
            message = f"cannot read this file: {error.strerror}"
            raise MdsError(Diagnostic("config", message, Location(PROJECT_FILE))) from None
        return Declarations(project.tree, source, project.vars)

    def _plan(self, declarations: Declarations) -> Plan:
        root = self.project.root
        declared = Path(os.path.normpath(root / declarations.config.out))
        if self.out != (out := self.project.out or declared):
            self.out, self._writer = out, None
        built = [os.path.relpath(each, root) for each in (declared, self.out)]
        plan = Plan(declarations, self.loader, [each for each in built if each != "."])
        self.files = {}
        for name, ids in self.only.items():
            if name not in plan.matrices and name not in declarations.unknown:
                hint = choices(name, plan.matrices, "matrices")
                raise MdsError(Diagnostic("usage", f"there is no matrix `{name}`", hint=hint))
            for id in ids if name in plan.matrices else ():
                if id not in (providers := plan.matrices[name].providers):
                    hint = choices(id, providers, "providers")
                    raise MdsError(Diagnostic("usage", f"`{name}` has no `{id}`", hint=hint))
        return plan

    def _checker(self, site: Site, declarations: Declarations) -> Checker:
        out_is_root = self.out == self.project.root
        return Checker(site, declarations, goldens=not self.project.vars, out_is_root=out_is_root)

    def _entries_to_redo(self, changed: Collection[str]) -> list[Entry] | None:
        """The entries that these edits reach; None if the plan itself may have changed."""
        if not (self.site and self.declarations) or not self.declarations.files.isdisjoint(changed):
            return None
        plan, entries = self.site.plan, []
        if not plan.is_whole:
            return None
        is_current = self.loader.is_current
        copy_changed = not self.site.copied.isdisjoint(changed)
        for entry in plan.entries:
            if not is_current(entry.module) if entry.module else copy_changed:
                outline = plan.outline(entry)
                plan.load(entry)
                if plan.outline(entry) != outline:
                    return None
                entries.append(entry)
        if self.checker and self.checker.goldens:
            for file in changed:
                self.checker.goldens.recheck(file)
        return entries

    def _update_files(self, site: Site, rendered: set[str]) -> None:
        for path in sorted(rendered):
            output = site.outputs[path]
            if output.entry.rule.spec.publish:
                variants = tuple([variant.label for variant in output.variants])
                is_copy = output.module is None
                self.files[path] = File(output.data, variants, output.executable, is_copy)

    def is_wanted(self, diagnostic: Diagnostic) -> bool:
        """Not a warning that is switched off, nor the echo of another error."""
        assert self.declarations
        if diagnostic.severity == "warning":
            return self.declarations.config.warnings.get(diagnostic.code) not in (False, "off")
        # A name whose data file or matrix could not be read has had its error.
        unknown = self.declarations.unknown
        if unknown and diagnostic.code.startswith("undefined-"):
            return not any(f"`{name}`" in diagnostic.message for name in (*unknown, "matrix"))
        return True

    @property
    def writer(self) -> Writer:
        assert self.declarations
        if self._writer is None:
            route = os.path.relpath(self.project.root, os.path.realpath(self.out))
            if route.strip("./"):  # it holds folder names, which must not reach an output
                route = manifest.digest(os.fsencode(route))[:12]
            self._writer = Writer(self.out, [route], self.is_input)
        self._writer.project = [
            *filter(None, [self.declarations.config.name]),
            self._writer.project[-1],
        ]
        return self._writer

    def is_input(self, path: str) -> bool:
        """Whether the build reads the file at this real, absolute path."""
        root = self.project.tree.path("")
        if not (path.startswith(root) and self.declarations and self.site):
            return False
        name = path[len(root) :]
        is_golden = bool(self.declarations.goldens) and name.startswith(f"{goldens.FOLDER}/")
        is_read = name in self.loader.syntax or name in self.declarations.files
        return is_golden or is_read or name in self.site.copied


class Build:
    """A project's outputs and diagnostics, in memory. It is valid until its pipeline runs again."""

    def __init__(self, pipeline: Pipeline, diagnostics: list[Diagnostic], rendered: set[str]):
        self.pipeline = pipeline
        self.diagnostics = diagnostics
        self.rendered = rendered  # the paths that this run rendered
        self.site = pipeline.site
        self.checker = pipeline.checker
        self.out = pipeline.out
        self.scope = Scope(pipeline.only)

    @property
    def outputs(self) -> dict[str, Output]:
        """The whole plan, with what is not published."""
        return self.site.outputs if self.site else {}

    @cached_property
    def files(self) -> dict[str, bytes]:
        """What `write` writes, by path below `out`."""
        return {
            path: file.data
            for path, file in sorted(self.pipeline.files.items() if self.site else ())
            if not self.outputs[path].failed and any(map(self.scope.covers, file.variants))
        }

    @property
    def errors(self) -> list[Diagnostic]:
        return [each for each in self.diagnostics if each.severity == "error"]

    @property
    def blockers(self) -> list[Diagnostic]:
        """The errors that stop the writing: all but those of ordinary goldens."""
        return [each for each in self.errors if each.code not in goldens.ORDINARY_CODES]

    @property
    def notices(self) -> list[str]:
        declarations = self.pipeline.declarations
        if self.checker and declarations and declarations.goldens and self.pipeline.project.vars:
            return ["Goldens were skipped: they hold the default build, and variables were set."]
        return []

    def write(self, *, force: bool = False) -> Changes:
        """Bring `out` up to date. Raises MdsError, and writes nothing, if there are blockers."""
        return self._writer().write(self.pipeline.files, self.scope, force)

    def compare(self) -> Changes:
        """What `write` would change."""
        return self._writer().compare(self.pipeline.files, self.scope)

    def _writer(self) -> Writer:
        if self.blockers:
            raise MdsError(*self.blockers)
        assert self.site
        assert not self.site.failed, "an output failed without an error"
        return self.pipeline.writer
