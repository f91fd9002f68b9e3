"""Tells a secret from the placeholders, code and words that stand in the same places."""

import math
import re
from collections import Counter

from devflow.scrub.names import WORD

Span = tuple[int, int]

MARKER = r"\[REDACTED:[a-z-]{1,30}\]"

_PLACEHOLDER = re.compile(
    rf"(?:{MARKER}|\$\{{\w+\}}|\$(?:[A-Z_][A-Z0-9_]*+|[a-z_][a-z0-9_]*+)|\$?\{{\{{[^{{}}]*+\}}\}}"
    r"|<[^<>]*+>|[\s,;:.)\]}*])++"
)
_REFERENCE = re.compile(
    r"""
      [a-z]+://                                 # a URL
    | (?:~|\.{1,2}|[a-z]*|\$\{?\w+\}?)/         # a path or a branch
    | [$(\[{&*]*+[A-Za-z_][\w.:]*+[(\[<]        # a call, a subscript or a generic type
    | [(\[{&*]*+(?!.*\d{4})[a-z_]\w*+(?:\.|::|->)[A-Za-z_]   # an attribute
    | \$[({]?[A-Za-z_][\w.]*+[)}]?$             # a variable
    """,
    re.VERBOSE,
)
# Names with a number in them, which would make ordinary code look random.
_TERM = re.compile(
    r"(?i)base(?:16|32|64|85)|b(?:16|32|64)(?=[de].code)|sha-?(?:256|384|512)|oauth2|25519|x509"
    r"|pkcs(?:[178]|12)|utf-?8"
)
_HEX_KEY = re.compile(r"[0-9a-fA-F-]{32,}")
_LETTER = re.compile(r"[A-Za-z]")
_DIGIT = re.compile(r"[0-9]")


def is_placeholder(value: str) -> bool:
    """Whether a value only says where the secret comes from, or that it has been removed."""
    return "process.env." in value or "os.environ" in value or bool(_PLACEHOLDER.fullmatch(value))


def is_reference(value: str) -> bool:
    """Whether a value is code, a path or a URL, such as `base64.b64encode(raw)`."""
    value, terms = _TERM.subn("Term", value)
    shaped = _REFERENCE.match(value) or (terms and not _DIGIT.search(value))
    return bool(shaped) and is_wordy(value)


def is_wordy(value: str) -> bool:
    """Whether a person made this out of words. Random text falls into much shorter parts."""
    parts = WORD.findall(value)
    words = [part for part in parts if part.isalpha()]
    letters = "".join(words).lower()
    return (
        len(parts) - len(words) <= 2
        and 0 < max(map(len, words), default=0) <= 15
        and len(letters) >= 3.4 * len(words)
        and sum(map(letters.count, "aeiouy")) >= len(letters) / 4
    )


def is_random(value: str) -> bool:
    """Whether a value is long and varied enough to be a credential."""
    if len(value) < 16 or not (_DIGIT.search(value) and _LETTER.search(value)):
        return False
    shares = [count / len(value) for count in Counter(value).values()]
    entropy = -sum(share * math.log2(share) for share in shares)
    # With only sixteen symbols to draw on, many real hexadecimal keys fall short of 3.5 bits.
    return entropy >= (2.5 if _HEX_KEY.fullmatch(value) else 3.5)
