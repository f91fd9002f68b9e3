"""Budgets: inclusive limits on each file, on a section, on a sum, or on the standing cost."""

import heapq
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from mdsc.adapt.adapt import Adapted
from mdsc.checks.contents import Contents, ContentsByPath
from mdsc.checks.passages import Passage
from mdsc.checks.scope import (
    Excerpt,
    Scope,
    ScopeCodes,
    all_were_made,
    select,
    variants_of,
    without,
)
from mdsc.checks.standing import standing_texts
from mdsc.checks.tokens import token_counter
from mdsc.config.keys import Declared
from mdsc.config.loaded import ADD_HOSTS
from mdsc.config.schema import Budget, Term, listed
from mdsc.diagnostics import Diagnostic, collecting
from mdsc.incremental import Cache
from mdsc.plan.plan import Plan
from mdsc.plan.variants import Variant
from mdsc.render.render import Rendered
from mdsc.units import MEASURES, UNITS, Measure, Usage

HEAVIEST_SHOWN = 5
_CODES = ScopeCodes(empty="budget-empty", invalid="budget-invalid")


class _Term(Struct, frozen=True):
    """Part of a sum: all of these paths, or only the largest few."""

    paths: list[str]
    largest: int | None


class Limit(Struct, frozen=True, eq=False):
    """One budget, in one unit, for one variant. It has a scope if it is on each file."""

    budget: Declared[Budget]
    unit: str
    measure: Measure
    variant: Variant
    paths: list[str]  # all that it may count
    scope: Scope | None = None
    terms: list[_Term] = []

    @property
    def amount(self) -> int:
        amount: int = getattr(self.budget.spec, self.unit)
        return amount

    def usage(self, subject: str, size: int, paths: tuple[str, ...]) -> Usage:
        return Usage(self.budget.spec.name, subject, self.unit, size, self.amount, paths)

    def excerpts(self, contents: Contents) -> list[Excerpt]:
        """The text whose sources are weighed when the limit is exceeded."""
        if self.scope and self.scope.section:
            return self.scope.excerpts(contents)
        output = contents.output
        return [Excerpt(Passage(output, output.text), 0, len(output.text))]


class Measurement(Struct, frozen=True):
    """What one limit measured."""

    limit: Limit
    sizes: list[int | None]  # beside `limit.paths`; None for an output that was not counted
    total: Usage | None = None  # for a sum, if all its outputs were made

    def size_by_path(self) -> dict[str, int]:
        pairs = zip(self.limit.paths, self.sizes, strict=True)
        return {path: size for path, size in pairs if size is not None}

    def usages(self, at_least: float = 0) -> Iterator[Usage]:
        """Those that take at least this share of the limit."""
        least = at_least * self.limit.amount
        if self.limit.scope is None:
            if self.total and self.total.size >= least:
                yield self.total
        elif max(filter(None, self.sizes), default=0) >= least:
            for path, size in self.size_by_path().items():
                if size >= least:
                    yield self.limit.usage(path, size, (path,))


def check_budgets(
    rendered: Rendered, adapted: Adapted, contents: ContentsByPath, cache: Cache
) -> tuple[list[Measurement], list[Diagnostic]]:
    measurements: list[Measurement] = []
    problems: list[Diagnostic] = []
    for budget in rendered.plan.config.budgets:
        with collecting(problems):
            limits, declaration_problems = cache.call(_limits_of, budget, rendered.plan)
            problems += declaration_problems
            for limit in limits:
                files = map(contents.outputs.__getitem__, limit.paths)
                if budget.spec.load:
                    standing = standing_texts(adapted, cache)
                    texts = [(file, standing.get(file.output.path, "")) for file in files]
                    sizes = cache.map(_standing_size_of, texts, limit)
                else:
                    sizes = cache.map(_size_of, files, limit)
                measurement = Measurement(limit, sizes)
                if limit.scope is None and all_were_made(limit.paths, rendered):
                    measurement = Measurement(limit, sizes, _add_up(measurement))
                measurements.append(measurement)
                problems += _excesses(measurement, contents, cache)
                problems += _gaps(measurement, rendered, contents)
    return measurements, problems


# What to measure


def _limits_of(budget: Declared[Budget], plan: Plan) -> tuple[list[Limit], list[Diagnostic]]:
    spec, key = budget.spec, budget.key
    units = [unit for unit in UNITS if getattr(spec, unit) is not None]
    if not units:
        hint = "add `bytes:`, or another unit"
        raise key.fail("budget-invalid", "this budget has no limit", hint)
    if (spec.files and spec.sum) or not (spec.files or spec.sum or spec.load):
        raise key.fail("budget-invalid", "a budget needs either `files` or `sum`")
    if not spec.files and (spec.section or spec.where):
        raise key.fail("budget-invalid", "`section` and `where` go with `files`, not with `sum`")
    if spec.load and spec.section:
        raise (key / "section").fail("budget-invalid", "`section` does not go with `load`")
    if spec.load and plan.host is None:
        raise (key / "load").fail("budget-invalid", "what is loaded depends on a host", ADD_HOSTS)
    variants = variants_of(plan, spec, key, _CODES.empty)
    tokenizer = spec.tokenizer or plan.config.spec.tokenizer
    limits = []
    problems: list[Diagnostic] = []
    for unit in units:
        measure = MEASURES.get(unit) or token_counter(tokenizer, plan.config.tree, key / unit)
        if spec.files:
            for variant in variants:
                scope = Scope(plan, spec, spec.files, key, _CODES, variant)
                problems += scope.diagnostics
                limits.append(Limit(budget, unit, measure, variant, scope.paths, scope))
        else:
            for variant, terms in _terms_by_variant(budget, plan, variants, problems).items():
                paths = sorted({path for term in terms for path in term.paths})
                limits.append(Limit(budget, unit, measure, variant, paths, terms=terms))
    return limits, problems


def _terms_by_variant(
    budget: Declared[Budget], plan: Plan, variants: list[Variant], problems: list[Diagnostic]
) -> dict[Variant, list[_Term]]:
    terms: dict[Variant, list[_Term]] = {variant: [] for variant in variants}
    for index, written in enumerate(budget.spec.sum or ["**"]):
        term = Term(files=written) if isinstance(written, str) else written
        key = budget.key / "sum" / index
        if term.files and not term.largest and term.count == 1:
            patterns, patterns_key, largest = term.files, key / "files", None
        elif term.largest and not term.files:
            patterns, patterns_key, largest = term.largest, key / "largest", term.count
        else:
            message = "a part of a sum needs either `files`, or `largest` and perhaps `count`"
            raise key.fail("budget-invalid", message)
        for variant in plan.variants.where(term.when, key / "when", variants):
            paths, unmatched = select(plan.targets, patterns, patterns_key, _CODES.empty, variant)
            problems += unmatched
            paths = without(paths, map(variant.fill, listed(budget.spec.except_)))
            terms[variant].append(_Term(paths, largest))
    return terms


# Measuring


def _size_of(contents: Contents, limit: Limit) -> int | None:
    """A whole file counts as the host gets it, and a section as a guard reads it."""
    if contents.output.failed or (limit.scope and not limit.scope.admits(contents)):
        return None
    if limit.budget.spec.section:
        excerpts = limit.excerpts(contents)
        if not excerpts:
            return None
        return limit.measure("".join(excerpt.text for excerpt in excerpts))
    file = contents.file
    return len(file.data) if limit.unit == "bytes" else limit.measure(file.text)


def _standing_size_of(standing: tuple[Contents, str], limit: Limit) -> int | None:
    """The size of what a host says of one output in every request."""
    contents, text = standing
    if limit.scope and not limit.scope.admits(contents):
        return None
    return limit.measure(text)


def _add_up(measurement: Measurement) -> Usage:
    """A file that two terms match is read once, so it counts once."""
    limit, sizes = measurement.limit, measurement.size_by_path()
    counted: dict[str, int] = {}
    for term in limit.terms:
        paths = [path for path in term.paths if path not in counted]
        if term.largest:
            paths = heapq.nlargest(term.largest, paths, key=sizes.__getitem__)
        counted |= {path: sizes[path] for path in paths}
    return limit.usage(limit.variant.label, sum(counted.values()), tuple(counted))


def _excesses(
    measurement: Measurement, contents: ContentsByPath, cache: Cache
) -> Iterator[Diagnostic]:
    exceeded = [usage for usage in measurement.usages(at_least=1) if usage.size > usage.limit]
    if not exceeded:
        return
    sizes = measurement.size_by_path()
    for usage in exceeded:
        counted = tuple((contents.outputs[path], sizes[path]) for path in usage.paths)
        yield cache.call(_exceeded, measurement.limit, usage, counted)


def _gaps(
    measurement: Measurement, rendered: Rendered, contents: ContentsByPath
) -> Iterator[Diagnostic]:
    """Errors for the files in which a limit found nothing to measure."""
    limit, sizes = measurement.limit, measurement.sizes
    scope, budget = limit.scope, limit.budget
    if budget.spec.load and 0 in sizes and not any(sizes) and all_were_made(limit.paths, rendered):
        message = "none of these outputs is loaded always, so the budget can never fail"
        yield (budget.key / "load").error(_CODES.empty, message)
    if scope is None or None not in sizes:
        return
    has_measured = any(size is not None for size in sizes)
    if not has_measured and all_were_made(scope.paths, rendered):
        yield scope.explain_empty(contents)
    # That no file has the section is said once, unless another host's files may have it.
    if scope.section and (has_measured or rendered.plan.host):
        for path, size in zip(scope.paths, sizes, strict=True):
            if size is None and scope.admits(contents.outputs[path]):
                error = scope.explain_lost_section(contents.outputs[path])
                if error:
                    yield error


def describe_excess(limit: Limit, usage: Usage) -> str:
    spec, subject = limit.budget.spec, usage.subject
    if spec.load:
        subject = f"the standing cost of {subject}" if limit.scope else "the standing cost"
    elif limit.scope is None:
        subject = f"the sum for {subject}" if subject else "the sum"
    elif spec.section:
        subject = f"the section `{spec.section}` of {subject}"
    return (
        f"budget `{spec.name}`: {subject} is {usage.size} {usage.unit}, "
        f"{usage.size - usage.limit} over the limit of {usage.limit}"
    )


def _exceeded(limit: Limit, usage: Usage, counted: tuple[tuple[Contents, int], ...]) -> Diagnostic:
    """`counted` holds each output that the usage counts, with its size."""
    spec, message = limit.budget.spec, describe_excess(limit, usage)
    variant = counted[0][0].output.variant_label if limit.scope else limit.variant.label
    command = "mdsc size" if spec.load else f"mdsc why {usage.paths[0]}"
    hint = spec.why or f"shorten it; `{command}` lists all its parts"
    location = (limit.budget.key / limit.unit).location
    detail = "\n".join(_heaviest(limit, counted))
    return Diagnostic("budget-exceeded", message, location, hint, detail=detail).within(variant)


def _heaviest(limit: Limit, counted: tuple[tuple[Contents, int], ...]) -> Iterator[str]:
    """Lines that name the files and the defines that weigh most."""
    if len(counted) > 1:
        yield "largest files:"
        for contents, size in heapq.nlargest(HEAVIEST_SHOWN, counted, key=lambda pair: pair[1]):
            if size:
                yield f"{size:>7} {limit.unit}  {contents.output.path}"
    if limit.budget.spec.load:
        return  # A host words its own lines, so they cannot be traced to defines.
    if len(counted) > 1:
        yield "heaviest text:"
    weights: Counter[str] = Counter()
    for contents, _ in counted:
        for passage, start, end in limit.excerpts(contents):
            if passage.output.text:
                weights.update(dict(passage.trace.cut(start, end).weights(limit.measure)))
    for name, size in weights.most_common(HEAVIEST_SHOWN):
        yield f"{size:>7} {limit.unit}  {name}"
