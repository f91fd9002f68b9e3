"""The issue references that commit messages make."""

import re
from collections import Counter

from devflow.tracker import facts

_LEAST_HITS = 3
_LEAST_SHARE = 0.6

_CLOSING = r"close[sd]?|fix(?:e[sd])?|resolve[sd]?"
_KEYED = r"[A-Z][A-Z0-9_]{0,9}-[1-9][0-9]{0,8}\b"
# `Refs #12` closes nothing on GitHub, but `Refs PROJ-12` is the link that this kit writes.
_MENTION = re.compile(
    rf"\b(?:{_CLOSING}):?[ \t]+(\#[1-9][0-9]{{0,8}})\b"
    rf"|\b(?:{_CLOSING}|refs?):?[ \t]+({_KEYED}(?:,?[ \t]+(?:and[ \t]+)?{_KEYED})*)",
    re.ASCII | re.IGNORECASE,
)
# "Fix UTF-8 handling" has the shape of a reference.
_NOT_KEYS = frozenset({"AES", "CVE", "CWE", "ISO", "PEP", "RFC", "SHA", "UTF"})


def mentioned(messages: str, provider: facts.Provider | None = None) -> list[str]:
    """Every closing reference, repeats included. Only `provider` can vouch for a lower-case key."""
    fold = provider is not None and provider.facts["uppercase_refs"]
    refs = []
    for number, keyed in _MENTION.findall(messages):
        found = [number] if number else re.findall(_KEYED, keyed, re.ASCII | re.IGNORECASE)
        refs += [ref.upper() for ref in found if fold or ref == ref.upper()]
    return refs


def key_of(ref: str) -> str:
    """`PROJ` for `PROJ-12`, and nothing for `#12` or a UUID."""
    return ref.partition("-")[0] if ref.count("-") == 1 else ""


def evidence(messages: str) -> Counter[str]:
    """How often each project key is used. GitHub's references count under the empty key."""
    return Counter(key for key in map(key_of, mentioned(messages)) if key not in _NOT_KEYS)


def dominant_key(counts: Counter[str]) -> str | None:
    for key, hits in counts.most_common(1):
        if key and hits >= _LEAST_HITS and hits / counts.total() >= _LEAST_SHARE:
            return key
    return None
