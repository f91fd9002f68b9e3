"""A guard's patterns, and their trial on its known-bad samples."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from mdsc.checks.accents import composed
from mdsc.checks.patterns import Matcher
from mdsc.config.keys import ConfigKey, Declared
from mdsc.config.schema import FromData, Guard, Pattern, Patterns, Regex, Registry, listed
from mdsc.diagnostics import Diagnostic, suggest


class Capture(Struct, frozen=True):
    """What a match of a registry's regular expression captured."""

    text: str
    group: int
    values: list[str]  # the listed values that it is an instance of


class RegistryRule:
    """A guard's `registry`, with any lists that come from data filled in."""

    def __init__(self, spec: Registry, key: ConfigKey, variables: dict[str, Any]) -> None:
        self.key = key
        self.pattern = Matcher(Regex(regex=spec.regex), key, "guard-invalid")
        self.values = _strings(spec.values, key / "values", variables)  # These must be used.
        optional = _strings(spec.optional, key / "optional", variables)
        self.accepted = dict.fromkeys([*self.values, *optional])
        self.names = frozenset(self.accepted)  # for hints
        self._wildcards = {value: _as_regex(value) for value in self.accepted if "{" in value}

    def capture(self, match: re.Match[str]) -> Capture:
        """The first group that took part in a match; or the whole match, if none did."""
        groups = range(1, match.re.groups + 1)
        group = next((number for number in groups if match[number] is not None), 0)
        text = composed(match[group])
        values = [value for value, regex in self._wildcards.items() if regex.fullmatch(text)]
        if text in self.accepted:
            values.append(text)
        return Capture(text, group, values)


class GuardRules:
    """All that a guard asks of a text."""

    def __init__(self, guard: Declared[Guard], variables: dict[str, Any]) -> None:
        spec, key = guard.spec, guard.key
        self.guard = guard
        self.require = _matchers(spec.require, key / "require")
        self.forbid = _matchers(spec.forbid, key / "forbid")
        self.once = _matchers(spec.once, key / "once")
        self.registry = None
        if spec.registry:
            self.registry = RegistryRule(spec.registry, key / "registry", variables)
        if not (self.require or self.forbid or self.once or self.registry):
            hint = "add `require`, `forbid`, `once` or `registry`"
            raise key.fail("guard-invalid", f"guard `{spec.name}` has no rule", hint)

    def try_samples(self) -> Iterator[Diagnostic]:
        """Each sample must be rejected, and each `forbid` pattern must catch one."""
        samples, name = listed(self.guard.spec.bad), self.guard.spec.name
        for index, sample in enumerate(samples):
            if not self._rejects(sample):
                message = f"guard `{name}` accepts this known-bad sample"
                key = self.guard.key / "bad" / index
                yield key.error("guard-sample", message, "mend the rule")
        for pattern in self.forbid:
            if not any(map(pattern.is_in, samples)):
                message = f"guard `{name}`: `{pattern.spelling}` catches none of the bad samples"
                yield pattern.key.error("guard-sample", message, "add a sample for it to `bad`")

    def _rejects(self, text: str) -> bool:
        if any(pattern.is_in(text) for pattern in self.forbid):
            return True
        if not all(pattern.is_in(text) for pattern in self.require):
            return True
        if any(len(pattern.matches(text)) != 1 for pattern in self.once):
            return True
        if self.registry is None:
            return False
        matches = self.registry.pattern.matches(text)
        return not all(self.registry.capture(match).values for match in matches)


def _matchers(written: Patterns, key: ConfigKey) -> list[Matcher]:
    patterns: list[Pattern] = written if isinstance(written, list) else [written]
    return [
        Matcher(pattern, key / index, "guard-invalid") for index, pattern in enumerate(patterns)
    ]


def _strings(values: list[str] | FromData, key: ConfigKey, variables: dict[str, Any]) -> list[str]:
    """A list as written; or from data: a list, a mapping's string values, or else its keys."""
    if isinstance(values, list):
        return list(map(composed, values))
    data: Any = variables
    for name in values.data.split("."):
        if not isinstance(data, dict) or name not in data:
            hint = suggest(name, data) if isinstance(data, dict) else None
            raise (key / "data").fail("guard-invalid", f"there is no `{values.data}`", hint)
        data = data[name]
    if isinstance(data, dict):
        holds_strings = all(isinstance(value, str) for value in data.values())
        data = list(data.values()) if holds_strings else list(data)
    if not isinstance(data, list) or not all(isinstance(item, str) for item in data):
        message = f"`{values.data}` is not a list or mapping of strings"
        raise (key / "data").fail("guard-invalid", message)
    return list(map(composed, data))


def _as_regex(value: str) -> re.Pattern[str]:
    """In a listed value, `{word}` stands for any text."""
    literal_parts = re.split(r"\{\w+\}", value)
    return re.compile(".+".join(map(re.escape, literal_parts)))
