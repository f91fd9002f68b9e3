"""Layouts write values through real YAML, TOML and JSON writers, so that text stays text."""

import json
import re
from functools import lru_cache
from typing import Any

import yaml

from mdsc.documents import read_scalar

_NEEDS_QUOTES = re.compile(r"---|[\n\x85\u2028\u2029]|: | #|^\W|\\U000[1-3]")
# libyaml escapes every character above U+FFFF, emoji among them, although YAML allows them.
_ESCAPE = re.compile(r"\\\\|\\U(000[1-3][0-9A-F]{4})")


class _Dumper(yaml.CSafeDumper):
    """Quotes every string that some host's reader could take for something else."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        is_plain = isinstance(read_scalar(data), str) and not _NEEDS_QUOTES.search(data)
        return self.represent_scalar("tag:yaml.org,2002:str", str(data), None if is_plain else '"')


_Dumper.add_representer(str, _Dumper.represent_str)
_Dumper.add_multi_representer(str, _Dumper.represent_str)


def to_yaml(value: Any) -> str:
    if isinstance(value, dict) and all(map(_is_simple, value.items())):
        return _dump_simple_mapping(tuple(value.items()))
    return _dump(value)


def _is_simple(item: tuple[Any, Any]) -> bool:
    """Numbers are not, since a cache would take `1`, `1.0` and `true` for one value."""
    key, value = item
    return isinstance(key, str) and isinstance(value, str | bool)


@lru_cache(maxsize=4096)  # Most prompts have the same front matter for every host.
def _dump_simple_mapping(items: tuple[tuple[str, str | bool], ...]) -> str:
    return _dump(dict(items))


def _dump(value: Any) -> str:
    """Some hosts end front matter at any `---`, so that is only ever written quoted and escaped."""
    text = yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1 << 30)
    if "\n...\n" in text:  # the end of a document that is one bare value
        text = text.removesuffix("...\n")
    return re.sub("-(?=--)", r"\\x2d", _ESCAPE.sub(_unescaped, text))


def _unescaped(escape: re.Match[str]) -> str:
    """An escaped backslash is matched only so that what follows it is not taken for an escape."""
    return chr(int(escape[1], 16)) if escape[1] else escape[0]


def to_toml(value: dict[str, Any]) -> str:
    import tomli_w

    return tomli_w.dumps(value, multiline_strings=True)


def to_json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def renamed(fields: dict[str, Any], /, **names: str | None) -> dict[str, Any]:
    """A key whose new name is None is left out."""
    pairs = ((names.get(key, key), value) for key, value in fields.items())
    return {key: value for key, value in pairs if key is not None}
