"""What JSON, TOML and YAML files say, once their quoting and escapes are undone."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from mdsc.diagnostics import MdsError, Source
from mdsc.documents import read_yaml
from mdsc.documents.loose import LooseFrontMatter

_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)


class Decoded(Struct, frozen=True):
    """The value of a file of data, and all the keys and strings in it, at any depth."""

    data: Any
    keys: set[str]
    strings: list[str]
    is_json: bool = False


def decode_file(path: str, text: str) -> Decoded | None:
    """None if the file's name is not that of such a format, or its text is not in that format."""
    _, suffix = posixpath.splitext(path)
    if suffix not in _PARSERS:
        return None
    try:
        data = _PARSERS[suffix](text)
        return Decoded(data, set(_keys(data)), list(strings_in(data)), suffix == ".json")
    except (ValueError, MdsError, RecursionError):
        return None


def prompt_keys(path: str, text: str) -> dict[str, Any]:
    """The keys of a prompt's file: its own if it is data such as TOML, or else its front matter."""
    decoded = decode_file(path, text)
    if decoded and isinstance(decoded.data, dict):
        return decoded.data
    return LooseFrontMatter(text).data


def decode_front_matter(header: str) -> Decoded:
    """`header` has its two `---` lines. One that is not YAML says nothing."""
    inside = header.partition("\n")[2].rpartition("---")[0]
    return decode_file("front matter.yaml", inside) or Decoded(None, set(), [])


def hidden_strings(text: str, decoded: Decoded) -> list[str]:
    """Those that the file does not spell out, because they are escaped or folded."""
    if decoded.is_json:  # It has one way to spell a string, and may hide too many to search for.
        quoted = set(text.split('"'))
        return [string for string in decoded.strings if string not in quoted]
    hidden, position = [], 0
    for string in decoded.strings:  # They are mostly in order, so each is soon after the last.
        found = text.find(string, position)
        if found < 0:
            found = text.find(string)
        if found < 0:
            hidden.append(string)
        else:
            position = found
    return hidden


def comments(text: str, decoded: Decoded) -> list[str]:
    """The lines that start with `#`, but for those that are headings inside a string."""
    quoted = "\n".join(decoded.strings).replace("\\", "")
    lines = (line.strip() for line in _COMMENT.findall(text))
    return [line for line in lines if line.replace("\\", "").rstrip('"') not in quoted]


def _read_toml(text: str) -> Any:
    import tomllib

    return tomllib.loads(text)


def _read_yaml(text: str) -> Any:
    return read_yaml(Source("<output>", text))


_PARSERS: dict[str, Any] = {
    ".json": json.loads,
    ".toml": _read_toml,
    ".yaml": _read_yaml,
    ".yml": _read_yaml,
}


def strings_in(data: Any) -> Iterator[str]:
    """The values that are text, at any depth."""
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict):
        yield from strings_in(list(data.values()))
    elif isinstance(data, list):
        for item in data:
            yield from strings_in(item)


def _keys(data: Any) -> Iterator[str]:
    if isinstance(data, dict):
        yield from map(str, data)
        yield from _keys(list(data.values()))
    elif isinstance(data, list):
        for item in data:
            yield from _keys(item)
