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
    # A value that holds another key's secret goes whole. Otherwise the marker could make it look
    # random on the next pass, and then the value around that one, and so on.
    position = outer_start = outer_end = 0
    while key := _KEY.search(text, position):
        position, start = key.end("name"), key.end()
        if not _assigns_a_secret_name(key):
            continue
        if start >= outer_end:
            outer_start, outer_end = start, _value_end(key, len(text))
        if _is_secret(key["name"], text[start : _value_end(key, start + _JUDGED)]):
            position = outer_end = max(outer_end, _value_end(key, len(text)))
            value = text[outer_start:outer_end]
            yield outer_start, outer_start + len(value if key["quote"] else value.rstrip(",;.)]}"))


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


def _assigns_a_secret_name(key: re.Match[str]) -> bool:
    text, name = key.string, key["name"]
    if key["space"] and not (name[0] == "-" or text.endswith(_TAKES_A_SPACE, 0, key.start())):
        return False
    if key["tag"] and not text.endswith("<", 0, key.start()):
        return False
    return is_secret_name(name)


def _value_end(key: re.Match[str], limit: int) -> int:
    extent = _QUOTED_VALUES.get(key["quote"], _ESCAPED_VALUE) if key["quote"] else _BARE_VALUE
    value = extent.match(key.string, key.end(), limit)
    return value.end() if value else key.end()


def _is_secret(name: str, value: str) -> bool:
    if len(value) < 16 or is_placeholder(value):
        return False
    # Under most keys, quoted words are a message; under a few they may be a pass phrase.
    words = [value] if name.lower().endswith(_MAY_HOLD_SPACES) else value.split()
    return any(
        is_random(word) and not (is_placeholder(word) or is_reference(word)) for word in words
    )
