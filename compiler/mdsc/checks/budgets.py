"""Budgets: inclusive limits on each file, on a section, or on a sum of files."""

import heapq
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from mdsc.checks.scope import Findings, Scope, select, variants_of, without
from mdsc.checks.units import MEASURES, UNITS, Measure, token_counter
from mdsc.diagnostics import Diagnostic, MdsError
from mdsc.project.config import Budget, Term, listed
from mdsc.project.declarations import Declared
from mdsc.project.outputs import Output, Site
from mdsc.project.variants import Variant

HEAVIEST_SHOWN = 5


class Usage(Struct, frozen=True):
    """How much of a budget one file, or one variant's sum, takes."""

    budget: str
    subject: str  # the path; or for a sum the variant, which may be ""
    unit: str
    size: int
    limit: int
    paths: tuple[str, ...]  # the outputs that were counted


class BudgetCheck:
    """One budget, in one unit, for one variant."""

    def __init__(self, declared: Declared[Budget], unit: str, measure: Measure) -> None:
        self.spec = declared.spec
        self.place = declared.place
        self.unit = unit
        self.limit: int = getattr(self.spec, unit)
        self.measure = measure
        self.scope: Scope | None = None
        self.sizes: Findings[int]
        self.diagnostics: list[Diagnostic] = []

    def usages(self, changed: set[str] | None = None) -> Iterator[Usage]:
        """All of them, or those that count a changed output."""
        raise NotImplementedError

    def size_of(self, output: Output) -> int | None:
        if self.scope and not self.scope.admits(output):
            return None
        if not (self.scope and self.spec.section):
            file = output if output.delivered.failed else output.delivered
            return len(file.data) if self.unit == "bytes" else self.measure(file.text)
        stretches = self.scope.stretches(output)
        text = "".join(output.text[start:end] for start, end in stretches)
        return self.measure(text) if stretches else None

    def exceeded(self, site: Site, usage: Usage, subject: str, variant: str) -> Diagnostic:
        weights: Counter[str] = Counter()
        for output in map(site.outputs.__getitem__, usage.paths):
            for start, end in (
                self.scope.stretches(output) if self.scope else [(0, len(output.text))]
            ):
                weights.update(dict(output.trace.cut(start, end).weights(self.measure)))
        rows = [
            f"{size:>7} {self.unit}  {name}" for name, size in weights.most_common(HEAVIEST_SHOWN)
        ]
        if len(usage.paths) > 1:
            counted = sorted(usage.paths, key=lambda path: -self.sizes.found[path])[:HEAVIEST_SHOWN]
            files = [f"{self.sizes.found[path]:>7} {self.unit}  {path}" for path in counted]
            rows = ["largest files:", *files, "heaviest text:", *rows]
        message = (
            f"budget `{self.spec.name}`: {subject} is {usage.size} {self.unit}, "
            f"{usage.size - self.limit} over the limit of {self.limit}"
        )
        hint = self.spec.why or f"shorten it; `mdsc why {usage.paths[0]}` lists all its parts"
        location = (self.place / self.unit).location
        return Diagnostic(
            "budget-exceeded", message, location, hint, detail="\n".join(rows)
        ).within(variant)


class FileBudget(BudgetCheck):
    def prepare(self, site: Site, variant: Variant) -> "FileBudget":
        assert self.spec.files
        self.scope = Scope(site, self.spec, self.spec.files, self.place, "budget", variant)
        self.sizes = Findings(self.scope.paths, self.size_of)
        self.over: dict[str, Diagnostic] = {}
        return self

    def update(self, site: Site, changed: set[str]) -> None:
        assert self.scope
        if not self.sizes.update(site, changed):
            return
        for path in self.sizes.paths & changed:
            self.over.pop(path, None)
            if self.sizes.found.get(path, 0) > self.limit:
                output = site.outputs[path]
                subject = (
                    f"the section `{self.spec.section}` of {path}" if self.spec.section else path
                )
                variant = output.variants[0].label if len(output.variants) == 1 else ""
                self.over[path] = self.exceeded(site, self._usage(path), subject, variant)
        self.diagnostics = [self.over[path] for path in sorted(self.over)]
        if not self.sizes.found and self.sizes.is_whole(site):
            self.diagnostics.append(self.scope.explain_empty(site))

    def usages(self, changed: set[str] | None = None) -> Iterator[Usage]:
        paths = self.sizes.found.keys()
        return map(self._usage, sorted(paths if changed is None else paths & changed))

    def _usage(self, path: str) -> Usage:
        return Usage(self.spec.name, path, self.unit, self.sizes.found[path], self.limit, (path,))


class SumBudget(BudgetCheck):
    def prepare(self, site: Site, variant: Variant, terms: list[tuple[int, Term]]) -> "SumBudget":
        self.variant = variant
        self.terms: list[tuple[list[str], int | None]] = []
        for index, term in terms:
            place = self.place / "sum" / index / ("files" if term.files else "largest")
            paths = select(site, term.files or term.largest or [], place, "budget", variant)
            paths = without(paths, map(variant.fill, listed(self.spec.except_)))
            self.terms.append((paths, term.count if term.largest else None))
        self.sizes = Findings((path for paths, _ in self.terms for path in paths), self.size_of)
        self.usage: Usage | None = None
        return self

    def update(self, site: Site, changed: set[str]) -> None:
        if not self.sizes.update(site, changed):
            return
        self.usage, self.diagnostics = None, []
        if not self.sizes.is_whole(site):
            return
        sizes, counted = self.sizes.found, dict[str, None]()  # a file is read once, so counted once
        for paths, count in self.terms:
            rest = [path for path in paths if path not in counted]
            counted |= dict.fromkeys(
                heapq.nlargest(count, rest, sizes.__getitem__) if count else rest
            )
        size, label = sum(map(sizes.__getitem__, counted)), self.variant.label
        self.usage = Usage(self.spec.name, label, self.unit, size, self.limit, tuple(counted))
        if size > self.limit:
            subject = f"the sum for {label}" if label else "the sum"
            self.diagnostics = [self.exceeded(site, self.usage, subject, label)]

    def usages(self, changed: set[str] | None = None) -> Iterator[Usage]:
        if self.usage and (changed is None or not self.sizes.paths.isdisjoint(changed)):
            yield self.usage


def budget_checks(site: Site, declared: Declared[Budget]) -> list[FileBudget | SumBudget]:
    spec, place = declared.spec, declared.place
    units = [unit for unit in UNITS if getattr(spec, unit) is not None]
    if not units:
        raise place.fail(
            "budget-invalid", "this budget has no limit", "add `bytes:`, or another unit"
        )
    if bool(spec.files) == bool(spec.sum):
        raise place.fail("budget-invalid", "a budget needs either `files` or `sum`")
    if spec.sum and (spec.section or spec.where):
        raise place.fail("budget-invalid", "`section` and `where` go with `files`, not with `sum`")
    variants = variants_of(site, spec, place, "budget")
    terms = _terms_by_variant(site, declared, variants)
    checks: list[FileBudget | SumBudget] = []
    for unit in units:
        declarations = site.plan.variants.declarations
        tokenizer = spec.tokenizer or declarations.config.tokenizer
        measure = MEASURES.get(unit) or token_counter(tokenizer, declarations, place / unit)
        for variant in variants:
            if spec.sum:
                checks.append(
                    SumBudget(declared, unit, measure).prepare(site, variant, terms[variant])
                )
            else:
                checks.append(FileBudget(declared, unit, measure).prepare(site, variant))
    return checks


def _terms_by_variant(
    site: Site, declared: Declared[Budget], variants: list[Variant]
) -> dict[Variant, list[tuple[int, Term]]]:
    terms: dict[Variant, list[tuple[int, Term]]] = {variant: [] for variant in variants}
    for index, term in enumerate(declared.spec.sum or ()):
        term, place = (
            Term(files=term) if isinstance(term, str) else term,
            declared.place / "sum" / index,
        )
        if bool(term.files) == bool(term.largest) or (term.files and term.count != 1):
            message = "a part of a sum needs either `files`, or `largest` and perhaps `count`"
            raise MdsError(place.error("budget-invalid", message))
        for variant in site.plan.variants.where(term.when, place / "when", variants):
            terms[variant].append((index, term))
    return terms
