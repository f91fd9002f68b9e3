"""A file's front matter: its variables, its imports, and the text that an output repeats."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Annotated, Any

import msgspec
import yaml

from mdsc.diagnostics import Diagnostic, MdsError, Source
from mdsc.documents import Document, Template, dump_yaml, read_yaml
from mdsc.language.expression_parser import NAME
from mdsc.language.nodes import Import
from mdsc.language.statements import Body
from mdsc.language.values import WHITESPACE

OPENER = "---\n"
_CLOSER = re.compile(r"\n---(?:\n|\Z)")
# With a space after it, `---` is text, as in MDS. That must not print keys meant to be hidden.
WOULD_LEAK = re.compile(r"---([ \t]+)\n(?:(?!---).*\n){0,1000}?(?:_\w*|imports):")
_Name = Annotated[str, msgspec.Meta(pattern=rf"^{NAME}\Z")]


class Interpolated:
    """A `!mds` value, which each variant renders for itself."""

    def __init__(self, body: Body) -> None:
        self.body = body


Render = Callable[[Interpolated], str]


class _Import(msgspec.Struct, forbid_unknown_fields=True):
    path: str
    alias: _Name | None = msgspec.field(name="as", default=None)
    names: Annotated[tuple[_Name, ...], msgspec.Meta(min_length=1)] | None = None


class _Imports(msgspec.Struct):
    imports: list[_Import]


class FrontMatter:
    start = len(OPENER)

    def __init__(self, source: Source) -> None:
        self.source = source
        closer = _CLOSER.search(source.text, self.start - 1)
        self.end = closer.start() + 1 if closer else 0
        self.body_start = closer.end() if closer else self.start
        self.data: dict[str, Any] = {}  # as written, but with `Interpolated` for `!mds` values
        self.templates: dict[int, Interpolated] = {}  # by offset

    def read(self, parse_template: Callable[[Template], Body]) -> list[Import]:
        """Fill `data`, and return the imports."""
        if not self.end:
            message, hint = (
                "this front matter never ends",
                "close it with `---`, and no space after",
            )
            raise MdsError(self.source.error(0, "syntax", message, hint, 3))

        def parse(leaf: Any) -> Any:
            if not isinstance(leaf, Template):
                return leaf
            if leaf.offset not in self.templates:
                self.templates[leaf.offset] = Interpolated(parse_template(leaf))
            return self.templates[leaf.offset]

        self.document = Document(self.source, self.start, self.end)
        if isinstance(data := self.document.data, dict):
            self.data = _map_leaves(data, parse) if "!mds" in self.text else data
        return self._imports() if "imports" in self.data else []

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def _imports(self) -> list[Import]:
        imports = []
        errors: list[Diagnostic] = []
        position = self.source.text.find("imports")
        for index, entry in enumerate(self.document.convert(_Imports).imports):
            if entry.names and (entry.alias or len(set(entry.names)) < len(entry.names)):
                message = "an import takes `as`, or `names` without repeats, but not both"
                errors.append(self.document.error(("imports", index), "import", message))
            start = max(position, self.source.text.find(entry.path, position, self.end))
            position = start + len(entry.path)
            imports.append(
                Import(self.source, start, position, entry.path, entry.alias, entry.names)
            )
        if errors:
            raise MdsError(*errors)
        return imports

    def echo(self, render: Render) -> str:
        """The author's own YAML, comments and all, less the keys that are never output."""
        if self._pieces is None:
            return dump(fill(public(self.data), render))
        pieces = (each if isinstance(each, str) else _quote(render(each)) for each in self._pieces)
        whole = "".join(pieces)
        text = whole.rstrip(WHITESPACE)
        text = text[text.rfind("\n", 0, len(text) - len(text.lstrip(WHITESPACE))) + 1 :]
        keeps_blank_lines = "+" in text and re.search(r"[|>][1-9]?\+", text)
        if keeps_blank_lines and read_yaml(Source("", f"{text}\n")) != read_yaml(Source("", whole)):
            text = whole.removesuffix("\n")
        return f"---\n{text}\n---\n" if text else ""

    @cached_property
    def _pieces(self) -> list[str | Interpolated] | None:
        """The text, cut around hidden keys and `!mds` values; None where cutting would break it."""
        hidden = self.data.keys() - public(self.data).keys()
        if not hidden and not self.templates:
            return [self.text]
        text, root = self.text, self.document.root
        if root.flow_style or _shares_values(text):
            return None
        starts = [key.start_mark.index - key.start_mark.column for key, _ in root.value]
        pieces: list[str | Interpolated] = [text[: starts[0]]]
        for (key, value), start, end in zip(root.value, starts, [*starts[1:], None], strict=True):
            if key.value in hidden:
                if key.value == "type":  # all that follows its last line stays
                    pieces.append(text[value.end_mark.index - 1 : end].partition("\n")[2])
                else:
                    pieces.append(_comments(text[start:end]))
                continue
            for scalar in _tagged_scalars(value):
                first, last = scalar.start_mark.index, scalar.end_mark.index
                pieces += [text[start:first], self.templates[self.start + first]]
                start = first + len(text[first:last].rstrip())
            pieces.append(text[start:end])
        return pieces


def public(data: dict[str, Any]) -> dict[str, Any]:
    """The keys that are output."""
    return {
        key: value
        for key, value in data.items()
        if not (key.startswith("_") or key == "imports" or (key == "type" and value == "mds"))
    }


def fill(value: Any, render: Render) -> Any:
    """A value with the `!mds` strings in it rendered."""
    return _map_leaves(value, lambda leaf: render(leaf) if type(leaf) is Interpolated else leaf)


def dump(data: dict[str, Any]) -> str:
    return f"---\n{dump_yaml(data)}---\n" if data else ""


def merge(base: Any, child: Any) -> Any:
    """Mappings merge key by key; anything else is replaced."""
    if not (isinstance(base, dict) and isinstance(child, dict)):
        return child
    return base | {key: merge(base.get(key), value) for key, value in child.items()}


def _map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: _map_leaves(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_map_leaves(item, change) for item in value]
    return change(value)


def _shares_values(text: str) -> bool:
    """With an anchor or a `<<` key, a value need not stand under the key that it belongs to."""
    return ("&" in text or "<<" in text) and any(
        getattr(event, "anchor", None) or getattr(event, "value", None) == "<<"
        for event in yaml.parse(text, yaml.CBaseLoader)
    )


def _tagged_scalars(node: Any) -> Iterator[Any]:
    if not isinstance(node, yaml.ScalarNode):
        for child in node.value:
            yield from _tagged_scalars(child[1] if isinstance(child, tuple) else child)
    elif node.tag == "!mds":
        yield node


def _comments(entry: str) -> str:
    """The unindented comments that end an entry's text, which are about the next key."""
    lines = entry.split("\n")
    keep = len(lines)
    for index in reversed(range(1, len(lines))):
        if lines[index].startswith("#"):
            keep = index
        elif lines[index].strip():
            break
    return "\n".join(lines[keep:])


def _quote(text: str) -> str:
    """A double-quoted scalar. Some hosts end front matter at any `---`, so that is escaped too."""
    quoted = json.dumps(text.replace("\r", ""), ensure_ascii=False)
    unsafe = "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|-(?=--)"
    return re.sub(unsafe, lambda match: f"\\u{ord(match[0]):04x}", quoted)
