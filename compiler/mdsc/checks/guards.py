"""Guards: what built text must and must not say."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from mdsc.checks.contents import Contents, ContentsByPath, Found
from mdsc.checks.guard_rules import GuardRules, RegistryRule
from mdsc.checks.passages import Passage
from mdsc.checks.patterns import Matcher
from mdsc.checks.scope import Scope, ScopeCodes, Sections, all_were_made, variants_of
from mdsc.config.keys import Declared
from mdsc.config.schema import Guard
from mdsc.diagnostics import Diagnostic, Location, Note, collecting, suggest
from mdsc.incremental import Cache
from mdsc.limits import ERRORS_PER_FILE
from mdsc.plan.plan import Plan
from mdsc.plan.variants import Variant
from mdsc.render.render import Rendered

_CODES = ScopeCodes(empty="guard-empty", invalid="guard-invalid")
_UTF16_MARKS = (BOM_UTF16_LE, BOM_UTF16_BE)


class GuardCheck(Struct, frozen=True, eq=False):
    """One guard, for one variant."""

    rules: GuardRules
    variant: Variant
    scope: Scope

    @property
    def guard(self) -> Declared[Guard]:
        return self.rules.guard


class _Reading(Struct, frozen=True):
    """What a guard found in one output that it read."""

    errors: list[Diagnostic] = []
    occurrences: dict[Matcher, list[Found]] = {}  # of its `once` patterns
    used_values: set[str] = set()  # of its registry
    has_text: bool = True  # False for a file that lacks the section


_NOTHING_FOUND = _Reading()  # Nearly every output shares this one.


class GuardResult(Struct, frozen=True):
    """What one check read."""

    check: GuardCheck
    readings: list[_Reading | None]  # beside the scope's paths; None for an output it skipped

    def paths_read(self) -> list[str]:
        pairs = zip(self.check.scope.paths, self.readings, strict=True)
        return [path for path, reading in pairs if reading and reading.has_text]


def check_guards(
    rendered: Rendered, contents: ContentsByPath, cache: Cache
) -> tuple[list[GuardResult], list[Diagnostic]]:
    results: list[GuardResult] = []
    problems: list[Diagnostic] = []
    host_files = tuple(contents.host_files)
    by_path = contents.outputs
    if host_files:
        by_path = contents.host_files | by_path
    for guard in rendered.plan.config.guards:
        checks, declaration_problems = cache.call(_checks_of, guard, rendered.plan, host_files)
        problems += declaration_problems
        for check in checks:
            files = map(by_path.__getitem__, check.scope.paths)
            result = GuardResult(check, cache.map(_read, files, check))
            results.append(result)
            problems += _judge(result, rendered, contents)
    return results, problems


def _checks_of(
    guard: Declared[Guard], plan: Plan, host_files: tuple[str, ...]
) -> tuple[list[GuardCheck], list[Diagnostic]]:
    spec, key = guard.spec, guard.key
    checks: list[GuardCheck] = []
    problems: list[Diagnostic] = []
    with collecting(problems):
        rules = None
        for variant in variants_of(plan, spec, key, _CODES.empty):
            if rules is None:
                rules = GuardRules(guard, variant.variables)
                problems += rules.try_samples()
            elif spec.registry:  # Its lists may come from a provider's facts.
                rules = GuardRules(guard, variant.variables)
            scope = Scope(plan, spec, spec.files, key, _CODES, variant, host_files)
            problems += scope.diagnostics
            if scope.paths:
                checks.append(GuardCheck(rules, variant, scope))
    return checks, problems


# Each output by itself


def _read(contents: Contents, check: GuardCheck) -> _Reading | None:
    rules, scope = check.rules, check.scope
    if not scope.admits(contents):
        return None
    if contents.output.module is None and contents.output.data.startswith(_UTF16_MARKS):
        return _Reading([_unreadable(check, contents)])
    is_incidental = contents.output.path in scope.incidental
    text: Contents | Sections = contents
    if scope.section:
        text = Sections(scope.excerpts(contents))
        # A requirement says for itself what a file without the section lacks.
        is_required = rules.require and not (scope.is_section_optional or is_incidental)
        if not text.excerpts and not is_required:
            error = scope.explain_lost_section(contents)
            return _Reading([error], has_text=False) if error else None

    errors: list[Diagnostic] = []
    occurrences: dict[Matcher, list[Found]] = {}
    used_values: set[str] = set()
    if not is_incidental:
        for pattern in rules.require:
            if not text.holds(pattern):
                errors.append(_missing(check, contents, pattern))
        for pattern in rules.once:
            if text.holds(pattern):
                occurrences[pattern] = text.find(pattern)[:ERRORS_PER_FILE]
    for pattern in rules.forbid:
        if text.holds(pattern):
            for found in text.find(pattern)[:ERRORS_PER_FILE]:
                problem = f"`{found.match[0][:80]}` is forbidden"
                errors.append(_error_at(found, 0, check, "guard-forbidden", problem))
    if rules.registry:
        for found in text.find(rules.registry.pattern):
            capture = rules.registry.capture(found.match)
            used_values.update(capture.values)
            if not capture.values and len(errors) < ERRORS_PER_FILE:
                errors.append(_unlisted(found, check, rules.registry))
    if errors or occurrences or used_values:
        return _Reading(errors, occurrences, used_values)
    return _NOTHING_FOUND


def _unreadable(check: GuardCheck, contents: Contents) -> Diagnostic:
    message = f"guard `{check.guard.spec.name}` cannot read this file, which is UTF-16"
    hint = "save it as UTF-8, or add it to the guard's `except`"
    location = Location(contents.output.entry.source)
    return Diagnostic("check-skipped", message, location, hint, "warning")


def _error_at(
    found: Found, group: int, check: GuardCheck, code: str, problem: str, hint: str | None = None
) -> Diagnostic:
    error = found.passage.error_at(*found.span(group), code, problem, hint)
    return _in_the_name_of(check, error)


def _in_the_name_of(check: GuardCheck, error: Diagnostic) -> Diagnostic:
    guard = check.guard
    hint = error.hint or guard.spec.why or "change the text, or the guard"
    error = replace(error, message=f"guard `{guard.spec.name}`: {error.message}", hint=hint)
    return error.noting(Note("the guard is at", guard.key.location))


def _unlisted(found: Found, check: GuardCheck, registry: RegistryRule) -> Diagnostic:
    capture = registry.capture(found.match)
    hint = suggest(capture.text, registry.names)
    problem = f"`{capture.text[:80]}` is not listed"
    return _error_at(found, capture.group, check, "guard-unlisted", problem, hint)


def _missing(check: GuardCheck, contents: Contents, pattern: Matcher) -> Diagnostic:
    problem = f"`{pattern.spelling}` is missing"
    if check.scope.section:
        problem += f" from the section `{check.scope.section}`"
    error = Diagnostic("guard-missing", problem, _required_at(check.scope, contents))
    return _in_the_name_of(check, error.within(contents.output.label))


def _required_at(scope: Scope, contents: Contents) -> Location:
    """Absent text has no line, so point at the call or the text that made it required."""
    output = contents.output
    if not output.text:
        return Location(output.entry.source)
    if scope.calls:
        for _, origin in output.trace.pieces():
            calls = [frame for frame in origin.frames if frame.name in scope.calls]
            if calls:
                return calls[-1].site.location
    passage, start = Passage(output, output.text), output.body_start
    if scope.pattern:
        found = contents.find(scope.pattern)[0]
        passage, start = found.passage, found.span()[0]
    elif excerpts := scope.excerpts(contents):
        passage = excerpts[0].passage
        start = max(excerpts[0].start, passage.body_start)
    location, notes = passage.source_of(start, start + 1)
    if notes:  # The outermost call is in the output's own source.
        return notes[-1].location or location
    return location


# All outputs together


def _judge(
    result: GuardResult, rendered: Rendered, contents: ContentsByPath
) -> Iterator[Diagnostic]:
    check = result.check
    readings = [found for found in result.readings if found and found is not _NOTHING_FOUND]
    has_read = any(reading and reading.has_text for reading in result.readings)
    is_whole = rendered.plan.is_complete and all_were_made(check.scope.paths, rendered)
    # That no file has the section is said once, unless another host's files may have it.
    if has_read or rendered.plan.host:
        for reading in readings:
            yield from reading.errors
    if is_whole and has_read:
        yield from _check_once(check, readings)
        yield from _check_registry_use(check, readings)
    elif is_whole:
        yield check.scope.explain_empty(contents)


def _check_once(check: GuardCheck, readings: list[_Reading]) -> Iterator[Diagnostic]:
    spec = check.guard.spec
    for pattern in check.rules.once:
        matches = [found for reading in readings for found in reading.occurrences.get(pattern, ())]
        if not matches:
            message = f"guard `{spec.name}`: `{pattern.spelling}` must appear once, and does not"
            yield pattern.key.error("guard-once", message, spec.why).within(check.variant.label)
            continue
        first = matches[0]
        for again in matches[1:ERRORS_PER_FILE]:
            problem = f"`{pattern.spelling}` must appear once, and appears again here"
            location, _ = first.passage.source_of(first.span()[0], first.span()[0] + 1)
            note = Note(f"the first, in {first.passage.path}, is at", location)
            yield _error_at(again, 0, check, "guard-once", problem).noting(note)


def _check_registry_use(check: GuardCheck, readings: list[_Reading]) -> Iterator[Diagnostic]:
    registry, name, label = check.rules.registry, check.guard.spec.name, check.variant.label
    if registry is None:
        return
    used = {value for reading in readings for value in reading.used_values}
    for index, value in enumerate(registry.values):
        if value not in used:
            message = f"guard `{name}`: no output uses `{value}`"
            hint = "remove it, or move it to `optional`"
            key = registry.key / "values" / index
            yield key.error("guard-unused", message, hint).within(label)
    if not (used or registry.values or any(reading.errors for reading in readings)):
        message = f"guard `{name}`: this matches nothing, so the check can never fail"
        yield (registry.key / "regex").error("guard-empty", message).within(label)
