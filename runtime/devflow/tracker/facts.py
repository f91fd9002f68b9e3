"""Provider facts and DEGRADED reasons, from the same data files that the prompts are built from."""

import re
from functools import cache
from typing import Any, NamedTuple

import yaml

from devflow import kit

DEFAULT_PROVIDER = "github"
YamlLoader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

_SHOWN_LENGTH = 40
_UUID = "[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


class Provider(NamedTuple):
    id: str
    facts: dict[str, Any]

    @property
    def keyed(self) -> bool:
        """Whether its references carry a project key, and so whether it has conventions."""
        return bool(self.facts["key_grammar"])

    def parse(self, text: str) -> str | None:
        """The reference in its one normal form, or None if it is not in this grammar."""
        if self.facts["uuid_refs"] and matches(_UUID, text):
            return text.lower()
        if self.facts["uppercase_refs"] and text.isascii():
            text = text.upper()
        if not matches(self.facts["ref_grammar"], text):
            return None
        return text if self.keyed else "#" + text.removeprefix("#")


@cache
def data(name: str) -> Any:
    return yaml.load((kit.ROOT / "mds/tracker" / f"{name}.yaml").read_bytes(), YamlLoader)


@cache
def providers() -> dict[str, Provider]:
    listed = data("matrix")["providers"]
    return {name: Provider(name, entry["facts"]) for name, entry in listed.items()}


def find_provider(value: object) -> Provider | None:
    """The provider with exactly this id. Nothing is trimmed or folded."""
    return providers().get(value) if isinstance(value, str) else None


def matches(pattern: str, text: str) -> bool:
    return re.fullmatch(pattern, text, re.ASCII) is not None


def fill(template: str, **values: str) -> str:
    """Replace each `{name}` in one pass, so that an inserted value is never read as a template."""
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)


def reason(name: str, **values: str) -> str:
    return fill(data("reasons")[name], **values)


def degraded(why: str) -> str:
    return f"TRACEABILITY: DEGRADED ({why})"


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)


def shown(text: str) -> str:
    """Rejected input, short and with control characters masked, to quote in a message."""
    clipped = text if len(text) <= _SHOWN_LENGTH else text[: _SHOWN_LENGTH - 1] + "…"
    return printable(clipped)
