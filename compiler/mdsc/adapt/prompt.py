"""An agent, skill or command as its author wrote it, and what is wrong with it for one host."""

import re
from functools import cached_property, lru_cache
from typing import Any

from mdsc import markdown
from mdsc.adapt.names import FinalName
from mdsc.config.host_schema import KindFormat
from mdsc.config.hosts import Host
from mdsc.config.loaded import LoadedConfig
from mdsc.config.schema import listed
from mdsc.diagnostics import Diagnostic, Location, Source, choices
from mdsc.diagnostics.records import Severity, Topic
from mdsc.documents import Document, KeyPath
from mdsc.documents.loose import LooseFrontMatter
from mdsc.literals import required_words
from mdsc.render.outputs import Output
from mdsc.variant_key import HOST_MATRIX

_Matches = dict[str, list[re.Match[str]]]  # by pattern


class LeftOut(Exception):
    """A host cannot safely have this prompt. The build goes on without it."""

    def __init__(self, reason: str, span: tuple[int, int], hint: str | None = None) -> None:
        self.reason = reason
        self.span = span  # in the output's text
        self.hint = hint


class Prompt:
    """It lives while one output is adapted, and gathers that output's diagnostics."""

    def __init__(
        self,
        output: Output,
        host: Host,
        kind: str,
        kind_format: KindFormat,
        final_name: FinalName,
        config: LoadedConfig,
    ) -> None:
        self.output = output
        self.host = host
        self.kind = kind
        self.format = kind_format
        self.config = config
        self.final_name = final_name
        self.name = final_name.name
        self.diagnostics: list[Diagnostic] = []
        is_plain, is_lenient = output.is_plain, output.is_lenient
        self.is_reworded = is_lenient  # The host may get words that its author never wrote.
        self.is_toml = is_plain and output.entry.suffix == ".toml"
        self._shares_readings = is_plain and not self.is_toml  # Every host reads the same text.
        self.text = output.text
        self.body_start = output.body_start
        self.declared: dict[str, Any] = {}  # the front matter
        self._matches: _Matches = output.read(_no_matches_yet) if self._shares_readings else {}
        if is_lenient:
            self.declared = dict(self.loose_header.data)
            self.body_start = self.loose_header.body_start
        elif isinstance(self._header.data, dict):
            self.declared = dict(self._header.data)

    def read_toml(self, body_key: str) -> None:
        """Take the keys and the body from a TOML source. Raises LeftOut."""
        import tomllib

        try:
            self.declared = tomllib.loads(self.output.text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise LeftOut(f"it is not valid TOML: {error}", (0, 1)) from None
        body = self.declared.pop(body_key, None)
        if not isinstance(body, str):
            raise LeftOut(f"it has no text in `{body_key}`", (0, 1), "check `written_for`")
        self.text, self.body_start, self._matches = body, 0, {}

    @cached_property
    def loose_header(self) -> LooseFrontMatter:
        return loose_header_of(self.output)

    @cached_property
    def code(self) -> markdown.Code:
        """Where its body has code."""
        if self._shares_readings:
            return self.output.read(markdown.Code, self.body_start)
        return markdown.Code(self.text, self.body_start)

    @cached_property
    def allowed(self) -> list[Any]:
        """The names in `allow`, of the output or, if it is lenient, of the front matter."""
        names = listed(self.output.entry.rule.spec.allow)
        if self.output.is_lenient:
            return [*names, *listed(self.declared.get("allow"))]
        return names

    @property
    def names_hosts(self) -> bool:
        """If not, no host is declined or has keys of its own."""
        return "hosts" in self.declared

    @cached_property
    def _for_this_host(self) -> dict[str, Any] | bool:
        """What `hosts:` says of this host, or of the one that it extends."""
        if not self.names_hosts:
            return {}
        table = self.declared["hosts"]
        complain = self.warn if self.output.is_lenient else self.error
        if not isinstance(table, dict) or not all(
            isinstance(value, dict | bool) for value in table.values()
        ):
            message = "`hosts` must map each host to its own keys, or to `false`"
            hint = "write, for example, `hosts: {codex: {model: NAME}}`"
            complain(("hosts",), "host-key", message, hint)
            return {}
        known = self.config.every_matrix[HOST_MATRIX].providers
        for id in table:
            if id not in known:
                hint = choices(id, known, "hosts")
                complain(("hosts", id), "host-key", f"there is no host `{id}`", hint)
        inherited, own = table.get(self.host.spec.extends, {}), table.get(self.host.id)
        if own is None:
            own = inherited
        elif isinstance(own, dict) and isinstance(inherited, dict):
            own = inherited | own
        assert isinstance(own, dict | bool)
        return own

    @property
    def is_declined(self) -> bool:
        """Whether its author keeps it from this host, with `hosts: {HOST: false}`."""
        return self._for_this_host is False

    @property
    def own_keys(self) -> dict[str, Any]:
        """The keys that its author gives this host alone. They are in the host's own terms."""
        return self._for_this_host if isinstance(self._for_this_host, dict) else {}

    def location(self) -> Location:
        return Location(self.output.entry.source)

    def find(self, pattern: str) -> list[re.Match[str]]:
        """The matches in the body."""
        if pattern not in self._matches:
            self._matches[pattern] = _matches(self.text, pattern, self.body_start)
        return self._matches[pattern]

    def report(
        self,
        span: tuple[int, int],
        code: str,
        message: str,
        hint: str | None,
        severity: Severity = "warning",
        topic: Topic | None = None,
    ) -> None:
        """Note a problem at the source of a range of the output's text.

        No rule of a host stops the build of a lenient prompt, so there an error raises LeftOut.
        """
        if severity == "error" and self.output.is_lenient:
            raise LeftOut(message, span, hint)
        if severity == "warning" and self.config.is_switched_off(code):
            return  # To find its place would mean rendering the output again.
        location, notes = self.output.source_of(*span)
        self.diagnostics.append(
            Diagnostic(code, message, location, hint, severity, notes, topic=topic)
        )

    def error(self, key: KeyPath, code: str, message: str, hint: str | None = None) -> None:
        """Note an error at a key of the front matter."""
        self.report(self.span_of_key(key), code, message, hint, "error")

    def warn(
        self,
        key: KeyPath,
        code: str,
        message: str,
        hint: str | None = None,
        topic: Topic | None = None,
    ) -> None:
        """Note a warning at a key of the front matter."""
        if not self.config.is_switched_off(code):
            self.report(self.span_of_key(key), code, message, hint, "warning", topic)

    def as_written(self, key: KeyPath) -> str:
        """A scalar's text, which for `1.10` is not its value's."""
        if self.is_toml:
            value: Any = self.declared
            for step in key:
                value = value[step]
            return str(value)
        if self.output.is_lenient:
            return self.loose_header.as_written(key)
        start, end = self.span_of_key(key)
        return self.output.text[start:end]

    def span_of_key(self, key: KeyPath) -> tuple[int, int]:
        """Where a key is in the output's text. A missing key is blamed on the first character."""
        if not key:
            return 0, 1
        if self.is_toml:
            line = re.search(rf"(?m)^\[*{re.escape(str(key[0]))}\b", self.output.text)
            return line.span() if line else (0, 1)
        if self.output.is_lenient:
            entry = self.loose_header.entry_span(str(key[0]))
            return (entry[0], entry[0] + len(str(key[0]))) if entry else (0, 1)
        if key[0] not in self.declared:
            return 0, 1
        location = self._header.locate(key)
        start = self._header.source.offset_of(location)
        return start, start + location.length

    def span_of_text(self, start: int, end: int) -> tuple[int, int]:
        """Where a range of `text` is in the output's text. They differ only for a TOML source."""
        if not self.is_toml:
            return start, end
        # TOML's escapes hide the offsets, so this looks for the same characters.
        found = self.output.text.find(self.text[start:end], start)
        if found < 0:
            return 0, 1
        return found, found + end - start

    @property
    def _header(self) -> Document:
        return _read_header(self.output.text[: self.output.body_start])


def loose_header_of(output: Output) -> LooseFrontMatter:
    """The front matter, as a forgiving host reads it."""
    plain = output.module.plain if output.module else None
    if plain and output.text == output.neutral.text:
        return plain.front_matter
    return LooseFrontMatter(output.text)


@lru_cache(maxsize=256)
def _read_header(text: str) -> Document:
    """The YAML between a header's two `---` lines."""
    margin = len("---\n") if text else 0
    return Document(Source("<front matter>", text), margin, len(text) - margin)


def _matches(text: str, pattern: str, start: int) -> list[re.Match[str]]:
    if not required_words(pattern).may_match(text):
        return []
    return list(re.compile(pattern).finditer(text, start))


def _no_matches_yet(_text: str) -> _Matches:
    """As a reading of a plain source, this table is filled by the first host, for all of them."""
    return {}
