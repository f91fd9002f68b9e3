"""Finds the values of secret-named keys, in configuration, code, commands, URLs and prose."""

import re
from collections.abc import Iterator

from devflow.scrub.names import HINT, is_secret_name
from devflow.scrub.values import Span, is_placeholder, is_random, is_reference, is_wordy

_NAME = rf"""
    (?:(?<![\w.\\-])|(?<=\\[nrt])|(?<=\\)(?![nrt]))(?<!\[REDACTED:)
    (?P<name>(?i:(?:api|private|secret|access)[ ](?=key))?(?=[\w.-]*?{HINT})[\w.-]++)
"""
_KEY = re.compile(
    rf"""{_NAME}
    (?:
        [\\"'`*\]]{{0,4}}+[ \t]*+                       # the end of a quoted or bold key
        (?::[ ]?[&\w.\[\]]{{1,15}}+[ ]=|=>|[:?]?=++|:)  # the first has a type: `key: str = v`
        (?:\*\*(?=[ ]))?
        (?:[ ]*+[|>][+-]?\r?\n|\r?\n(?=[ \t]++(?:["'](?!["'])|[^\s:]++(?:[\r\n]|\Z))))?
      | "?,?\s{{1,40}}+[+-]?[ ]*+"?value"?[:=]          # `name: DB_PASSWORD`, then `value: v`
      | (?P<tag>>)
      | (?P<space>[ ])(?!-)                             # `--token v`
    )
    [ \t\xa0]*+(?:[bfru@]?(?P<quote>\\?["'`])(?:(?P=quote){{2}})?)?(?i:(?:bearer|basic|token)[ ])?
    """,
    re.VERBOSE | re.ASCII,
)

# A name and a value with no `=` between them: in a sentence, a table, a call or on the next line.
_MENTION = re.compile(
    rf"""{_NAME}
    (?:[\s"'`:=,|(\[\]*\\\xa0\u2018-\u201d\uff1a]|(?:is|was)\b|%3D|\x1b\[[0-9;]*+m){{1,30}}+
    (?=(?P<value>[\w+/-]{{16,}}+(?:\.[\w+/-]++)*+=*+))
    """,
    re.VERBOSE | re.ASCII,
)

# A bare value ends at white space, at the quote, tag or link around it, or at the next pair.
_BARE_VALUE = re.compile(
    r"""(?:(?!\\?["'`](?![A-Za-z0-9])|</|\)\]\(|(?:[&;,]|\\[rn])[A-Za-z_][\w.-]{0,30}+=[^=\s])\S)*+"""
)
_QUOTED_VALUES = {
    quote: re.compile(rf"(?:[^{quote}\\\r\n]|\\[^\r\n])*+") for quote in ('"', "'", "`")
}
_ESCAPED_VALUE = re.compile(r"""(?:[^\\"\r\n]|\\[^"'`\r\n])*+""")

# A value is judged by its start, or a line of `token=token=…` would be read once for each key.
_JUDGED = 200
_TAKES_A_SPACE = ("ENV ", "export ", "setenv ", "set ", "setx ")
_MAY_HOLD_SPACES = ("password", "passwd", "passphrase", "secret")


def find_assigned(text: str) -> Iterator[Span]:
    position = 0
    while key := _KEY.search(text, position):
        if span := _secret_after(key):
            yield span
        position = span[1] if span else key.end("name")


def find_mentioned(text: str) -> Iterator[Span]:
    """Here a name is weak evidence, so the value must look like no hash, branch or identifier."""
    position = 0
    while mention := _MENTION.search(text, position):
        value, position = mention["value"], mention.end()
        mixed_case = value not in (value.lower(), value.upper())
        if (
            mixed_case
            and is_secret_name(mention["name"])
            and is_random(value)
            and not _has_words(value)
        ):
            yield mention.span("value")
            position = mention.end("value")


def _has_words(value: str) -> bool:
    return is_wordy(re.sub("[0-9]", "_", value))


def _secret_after(key: re.Match[str]) -> Span | None:
    text, name, quote, start = key.string, key["name"], key["quote"], key.end()
    if key["space"] and not (name[0] == "-" or text.endswith(_TAKES_A_SPACE, 0, key.start())):
        return None
    if key["tag"] and not text.endswith("<", 0, key.start()):
        return None
    extent = _QUOTED_VALUES.get(quote, _ESCAPED_VALUE) if quote else _BARE_VALUE
    value = _read(extent, text, start, start + _JUDGED)
    if not is_secret_name(name) or not _is_secret(name, value):
        return None
    value = _read(extent, text, start, len(text))
    return start, start + len(value if quote else value.rstrip(",;.)]}") or value)


def _read(extent: re.Pattern[str], text: str, start: int, end: int) -> str:
    match = extent.match(text, start, end)
    return match[0] if match else ""


def _is_secret(name: str, value: str) -> bool:
    if len(value) < 16 or is_placeholder(value):
        return False
    # Under most keys, quoted words are a message; under a few they may be a pass phrase.
    words = [value] if name.lower().endswith(_MAY_HOLD_SPACES) else value.split()
    return any(
        is_random(word) and not (is_placeholder(word) or is_reference(word)) for word in words
    )
