"""The outputs that a check reads. A check must be able to fail, so an empty scope is an error."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec import Struct

from mdsc import globs, markdown
from mdsc.checks.accents import composed
from mdsc.checks.contents import Contents, ContentsByPath, Found
from mdsc.checks.passages import Passage
from mdsc.checks.patterns import Matcher
from mdsc.config.keys import ConfigKey
from mdsc.config.schema import Globs, Regex, Scoped, Where, listed
from mdsc.diagnostics import Diagnostic, suggest
from mdsc.plan.plan import Plan, Target
from mdsc.plan.variants import Variant
from mdsc.render.render import Rendered


class ScopeCodes(Struct, frozen=True):
    """The codes by which one kind of check reports a scope that is empty, or wrongly written."""

    empty: str
    invalid: str


class Selection(NamedTuple):
    """The sorted paths that some globs match, and an error for each glob that matches none."""

    paths: list[str]
    diagnostics: list[Diagnostic]


class Excerpt(NamedTuple):
    """A range of a passage."""

    passage: Passage
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]


class Sections(Struct, frozen=True):
    """The sections of one title in a file. They are searched in the same way as its contents."""

    excerpts: list[Excerpt]

    def holds(self, pattern: Matcher) -> bool:
        return any(pattern.is_in(excerpt.text) for excerpt in self.excerpts)

    def find(self, pattern: Matcher) -> list[Found]:
        return [
            found
            for excerpt in self.excerpts
            for found in Found.all_in(excerpt.passage, pattern, excerpt.start, excerpt.end)
        ]


def select(
    names: Collection[str],
    patterns: Globs,
    key: ConfigKey,
    empty_code: str,
    variant: Variant | None = None,
) -> Selection:
    """A glob that matches nothing may be meant for another host, so the rest still count."""
    paths: set[str] = set()
    problems = []
    for index, written in enumerate(listed(patterns)):
        pattern = variant.fill(written) if variant else written
        matches = globs.select(pattern, names)
        paths.update(matches)
        if not matches:
            hint = "checks name outputs by their path below `out`"
            if "*" not in pattern:
                hint = suggest(pattern, names) or hint
            problems.append((key / index).error(empty_code, f"`{pattern}` matches no output", hint))
    return Selection(sorted(paths), problems)


def without(paths: list[str], patterns: Iterable[str]) -> list[str]:
    excepted = {path for pattern in patterns for path in globs.select(pattern, paths)}
    return [path for path in paths if path not in excepted]


def variants_of(plan: Plan, spec: Scoped, key: ConfigKey, empty_code: str) -> list[Variant]:
    """The variants that a check runs for. There may be none, if it is for another host."""
    variants = plan.variants.expand(spec.each, spec.when, key)
    if not variants and not plan.variants.holds_for_some_host(spec.each, spec.when, key):
        message = "this condition holds for no variant, so the check can never fail"
        raise (key / "when").fail(empty_code, message)
    return variants


def all_were_made(paths: Iterable[str], rendered: Rendered) -> bool:
    """If not, totals and absences over these outputs mean nothing."""
    return not rendered.failed or rendered.failed.isdisjoint(paths)


class Scope:
    """Some files of one variant, narrowed by `except`, `where` and `section`.

    `host_files` are the paths of a host's settings and companions, for a check that can read them.
    """

    def __init__(
        self,
        plan: Plan,
        spec: Scoped,
        files: Globs,
        key: ConfigKey,
        codes: ScopeCodes,
        variant: Variant,
        host_files: Collection[str] = (),
    ) -> None:
        self.key = key
        self.codes = codes
        self.section = spec.section
        self.is_section_optional = spec.section_optional
        if spec.section_optional and not spec.section:
            message = "`section_optional` needs a `section`"
            raise (key / "section_optional").fail(codes.invalid, message)

        names: Collection[str] = plan.targets
        if host_files:
            names = dict.fromkeys([*names, *host_files])
        paths, self.diagnostics = select(names, files, key / "files", codes.empty, variant)
        paths = without(paths, map(variant.fill, listed(spec.except_)))
        if variant.providers:
            paths = [path for path in paths if _is_made_for(plan.targets.get(path), variant)]
        if not paths and not self.diagnostics:
            message = "none of these outputs is left to check"
            self.diagnostics.append((key / "files").error(codes.empty, message))
        self.paths = paths

        # A glob such as `**` takes in a host's files without being about them.
        self.incidental = set(host_files)
        if host_files:
            for pattern in map(variant.fill, listed(files)):
                if not globs.select(pattern, plan.targets):
                    self.incidental.difference_update(globs.select(pattern, host_files))

        self.calls: set[str] = set()
        self.pattern: Matcher | None = None
        if isinstance(spec.where, Where):
            self.calls = set(listed(spec.where.calls))
            if spec.where.regex:
                self.pattern = Matcher(Regex(regex=spec.where.regex), key / "where", codes.invalid)
            elif not self.calls:
                raise (key / "where").fail(codes.invalid, "`where` needs `calls` or `regex`")
        elif spec.where:
            self.pattern = Matcher(spec.where, key / "where", codes.invalid)

    def admits(self, contents: Contents) -> bool:
        """Whether an output was made, and meets `where`."""
        if contents.output.failed:
            return False
        if self.calls and self.calls.isdisjoint(contents.output.calls):
            return False
        return self.pattern is None or contents.holds(self.pattern)

    def excerpts(self, contents: Contents) -> list[Excerpt]:
        """Each section of the scope's title; or, if it has none, all the prose."""
        if self.section is None:
            return [Excerpt(passage, 0, len(passage.text)) for passage in contents.prose]
        title = re.sub("^#* +", "", composed(self.section))
        found: list[Excerpt] = []
        for passage in contents.prose:
            end_of_last = 0
            for section in markdown.sections(passage.text, passage.body_start):
                if composed(section.title) == title and section.start >= end_of_last:
                    found.append(Excerpt(passage, section.start, section.end))
                    end_of_last = section.end
        return found

    def explain_lost_section(self, contents: Contents) -> Diagnostic | None:
        """The error for a file without the section; None if that is meant.

        A heading that differs only in case or punctuation is a slip, even of an optional section.
        """
        for passage in contents.prose:
            for section in markdown.sections(passage.text, passage.body_start):
                if _letters(section.title) == _letters(str(self.section)):
                    message = f"a check reads the section `{self.section}`, not `{section.title}`"
                    hint = "spell the heading as the check does"
                    return passage.error_at(
                        section.start, section.start + 1, "section-missing", message, hint
                    )
        if self.is_section_optional or contents.output.path in self.incidental:
            return None
        message = f"not all of these outputs have a section `{self.section}`"
        hint = "add the heading; or, if that is meant, use `except` or `section_optional: true`"
        error = (self.key / "section").error("section-missing", message, hint)
        return error.within(contents.output.label)

    def explain_empty(self, contents: ContentsByPath) -> Diagnostic:
        """The error for when no output had anything to read."""
        first = next(filter(self.admits, map(contents.of, self.paths)), None)
        if first is None:
            message = "`where` matches none of these outputs, so the check can never fail"
            return (self.key / "where").error(self.codes.empty, message)
        titles = [
            section.title
            for passage in first.prose
            for section in markdown.sections(passage.text, passage.body_start)
        ]
        message = f"none of these outputs has a section `{self.section}`"
        hint = suggest(str(self.section), titles) or "give a heading's exact text"
        return (self.key / "section").error(self.codes.empty, message, hint)


def _letters(title: str) -> str:
    return re.sub(r"[\W_]+", "", composed(title)).casefold() or title


def _is_made_for(target: Target | None, wanted: Variant) -> bool:
    """Whether an output is made for these providers, or does not depend on their matrices."""
    if target is None:  # It is one of the host's files.
        return True
    return any(variant.key.agrees_with(wanted.key) for variant in target.variants)
