"""Which providers something is made for, as a value."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import NamedTuple

from msgspec import Struct

HOST_MATRIX = "host"


class Choice(NamedTuple):
    """One provider of one matrix."""

    matrix: str
    id: str

    def __str__(self) -> str:
        return f"{self.matrix}={self.id}"


class VariantKey(Struct, frozen=True, dict=True, cache_hash=True):
    """One provider from each of some matrices; or from none."""

    choices: tuple[Choice, ...] = ()

    @classmethod
    def from_label(cls, label: str) -> VariantKey:
        """Read a key back from a manifest."""
        parts = (word.partition("=") for word in label.split())
        return cls(tuple(Choice(matrix, id) for matrix, _, id in parts))

    @cached_property
    def label(self) -> str:
        """Such as "host=codex provider=jira": for people, and for the manifest."""
        return " ".join(map(str, self.choices))

    def agrees_with(self, other: VariantKey) -> bool:
        """Whether the two choose the same provider in every matrix that both have."""
        ids = dict(other.choices)
        return all(ids.get(matrix, id) == id for matrix, id in self.choices)

    def on_host(self, id: str) -> VariantKey:
        return _on_host(self, id)


@lru_cache(maxsize=4096)  # Thousands of files then share a few keys, and their labels.
def _on_host(key: VariantKey, id: str) -> VariantKey:
    return VariantKey((Choice(HOST_MATRIX, id), *key.choices))
