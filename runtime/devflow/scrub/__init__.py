"""Replaces the secrets in a text with `[REDACTED:type]`, in time linear in its length."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from devflow.scrub.names import is_secret_name
from devflow.scrub.rules import RULES
from devflow.scrub.values import Span

__all__ = ["LARGEST_INPUT", "Scrubbed", "is_secret_name", "scrub"]

LARGEST_INPUT = 1024 * 1024  # what the command and the hook will take on; `scrub` has no limit

# Redacting one secret can uncover the edge of another that was glued to it. The bound keeps the
# time linear; whoever posts the result scrubs it again, and refuses if anything is left.
_MOST_SWEEPS = 4


class Scrubbed(NamedTuple):
    text: str
    counts: dict[str, int]  # by type, in the order found

    @property
    def summary(self) -> str:
        """The total and its parts, as in `3 [aws-key:1,api-key:2]`."""
        parts = ",".join(f"{kind}:{count}" for kind, count in self.counts.items())
        return f"{sum(self.counts.values())} [{parts}]"


def scrub(text: str) -> Scrubbed:
    counts: Counter[str] = Counter()
    for _ in range(_MOST_SWEEPS):
        before = counts.total()
        for kind, find in RULES:
            if spans := list(find(text)):
                text = f"[REDACTED:{kind}]".join(_between(text, spans))
                counts[kind] += len(spans)
        if counts.total() == before:
            break
    return Scrubbed(text, dict(counts))


def _between(text: str, spans: list[Span]) -> Iterable[str]:
    position = 0
    for start, end in spans:
        yield text[position:start]
        position = end
    yield text[position:]
