"""The conventions file: hand-editable and untrusted, so every value is checked on every read."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from devflow.tracker import facts

FORMAT = "1"
MOST_BYTES = 1 << 20
UNRESOLVED = "# UNRESOLVED:"

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)---[ \t]*(?:\n|\Z)", re.DOTALL)
_HEADING = re.compile(r"^#{2,3}[ \t]+(?!UNRESOLVED:)(.*)$", re.MULTILINE)
_ACCOUNT_ID = re.compile(r"[0-9a-fA-F]{24}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}")


class Unreadable(Exception):
    pass


class Setting(NamedTuple):
    """What a file says about one field of the schema."""

    values: list[str]
    unresolved: bool
    rejected: bool


class Conventions(NamedTuple):
    provider: facts.Provider
    inferred_from: str
    settings: dict[str, Setting]
    oversized: bool


def schema() -> Any:
    return facts.data("conventions")


def fields() -> Iterator[dict[str, Any]]:
    for section in schema()["sections"]:
        yield from section["fields"]


def read(path: Path) -> Conventions:
    """Raises FileNotFoundError if there is no file, and Unreadable if it cannot be understood."""
    try:
        if path.stat().st_size > MOST_BYTES or not path.is_file():
            raise Unreadable("it is not a text file of at most 1 MiB")
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise
    except (OSError, UnicodeError) as error:
        raise Unreadable(str(error)) from error
    found = _FRONT_MATTER.match(text)
    if not found:
        raise Unreadable("it does not start with front matter between two --- lines")
    header = _header(found[1])
    provider = facts.find_provider(header.get("provider"))
    if provider is None:
        raise Unreadable("its provider: line names no known tracker")
    if header.get("format", FORMAT) != FORMAT:
        raise Unreadable(f"its format is not {FORMAT}; a newer devflow may read it")
    settings = parse(sections(text[found.end() :]), provider)
    return Conventions(provider, header.get("inferred-from", ""), settings, is_oversized(text))


def is_oversized(text: str) -> bool:
    return bool(
        len(text) > schema()["most_characters"] or len(text.splitlines()) > schema()["most_lines"]
    )


def sections(body: str) -> dict[str, list[str]]:
    """The lines below each heading, without list markers. Headings are in lower case."""
    found: dict[str, list[str]] = {}
    parts = _HEADING.split(body)
    for heading, text in zip(parts[1::2], parts[2::2], strict=True):
        lines = (re.sub(r"^[-*+][ \t]+", "", line.strip()) for line in text.split("\n"))
        found.setdefault(heading.strip().lower(), []).extend(filter(None, lines))
    return found


def parse(found: dict[str, list[str]], provider: facts.Provider) -> dict[str, Setting]:
    return {
        field["name"]: _setting(field, found.get(section["heading"].lower(), []), provider)
        for section in schema()["sections"]
        for field in section["fields"]
    }


def _header(text: str) -> dict[str, str]:
    # Read by line, not as YAML: a path after `inferred-from:` may hold `: ` or ` #`.
    pairs = [line.partition(":") for line in text.split("\n")]
    if sum(key.strip() == "provider" for key, _, _ in pairs) > 1:
        raise Unreadable("it has two provider: lines")
    return {key.strip(): _unquoted(value.strip()) for key, _, value in pairs}


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value


def _setting(field: dict[str, Any], lines: list[str], provider: facts.Provider) -> Setting:
    sentinel = any(UNRESOLVED in line for line in lines)
    values = [line for line in lines if not line.startswith("#") and UNRESOLVED not in line]
    if field["labelled"]:
        label = f"{field['name']}:"
        values = [line.removeprefix(label).strip() for line in values if line.startswith(label)]
    elif field["many"]:
        values = [part.strip() for line in values for part in line.split(",")]
    values = list(dict.fromkeys(filter(None, values)))
    pattern = facts.fill(field["pattern"], key=provider.facts["key_grammar"], **schema()["shapes"])
    valid = [text for text in values if facts.matches(pattern, text)]
    valid = [text for text in valid if not _ACCOUNT_ID.search(text)]
    if len(values) > 1 and not field["many"]:
        valid = []  # picking one of two answers would be a guess
    unresolved = sentinel and not values and field["may_be_unresolved"]
    return Setting(valid, unresolved, rejected=len(valid) < len(values))
