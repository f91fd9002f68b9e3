"""The patterns that users write in checks."""

import re
import warnings
from functools import cached_property, lru_cache

from mdsc.checks.accents import composed, forms_of, has_accents
from mdsc.config.keys import ConfigKey
from mdsc.config.schema import Pattern
from mdsc.literals import required_words


class Matcher:
    """Literal text, or a regular expression in which `^` and `$` match at lines."""

    def __init__(self, pattern: Pattern, key: ConfigKey, invalid_code: str) -> None:
        self.key = key
        self.is_literal = isinstance(pattern, str)
        self.spelling = composed(pattern if isinstance(pattern, str) else pattern.regex)
        self._has_accents = has_accents(self.spelling)
        if self.is_literal:
            return
        try:
            # Python only warns of `[[:space:]]`, which does not mean what its author thinks.
            with warnings.catch_warnings(action="error"):
                self._regex = re.compile(self.spelling, re.MULTILINE)
        except (re.error, Warning, OverflowError, RecursionError) as error:
            message = f"this regular expression is invalid: {error}"
            raise (key / "regex").fail(invalid_code, message) from None
        self._words = required_words(self.spelling)

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        """Literal text needs one only to say where it stands, so it is compiled on first use."""
        return re.compile(re.escape(self.spelling), re.MULTILINE)

    def is_in(self, text: str) -> bool:
        if self._has_accents:  # The quick looks below would miss a word whose accents stand apart.
            return _search(self._regex, text)
        if self.is_literal:
            return self.spelling in text
        return self._words.may_match(text) and _search(self._regex, text)

    def matches(self, text: str) -> list[re.Match[str]]:
        """Ask `accents.span_in` where one of them stands in the text."""
        for form in forms_of(text):
            if found := list(self._regex.finditer(form)):
                return found
        return []


@lru_cache(maxsize=2048)  # Most outputs have the same text for every host.
def _search(regex: re.Pattern[str], text: str) -> bool:
    return any(map(regex.search, forms_of(text)))
