"""Build plain values from the events of PyYAML's C parser.

PyYAML's own constructor would read scalars by YAML 1.1, let the last of two equal keys win, and
put no limit on what aliases expand to.
"""

from typing import Any

import yaml

from mdsc import limits
from mdsc.diagnostics import MdsError, Source
from mdsc.documents.scalars import read_scalar

TOO_DEEP = f"YAML nests over {limits.DEPTH} deep"
_MISPLACED_TAG = "`!mds` goes on a value that is a string"
# The types that a scalar with one of the standard tags, such as `!!int`, must have.
_TAGGED_TYPES = {"int": (int,), "float": (int, float), "bool": (bool,), "null": (type(None),)}
_MERGE_KEY: Any = object()  # an unquoted `<<`


class Template(str):
    """A string tagged `!mds`, with its offset in the file."""

    offset: int


class Builder:
    """Reads the YAML in `source.text[start:end]`. Raises MdsError, and PyYAML's own errors."""

    def __init__(self, source: Source, start: int, end: int | None) -> None:
        self.source = source
        self.start = start
        self.next_event: Any = yaml.CBaseLoader(source.text[start:end]).get_event
        # The size of all that has been built, as if each alias were written out.
        self.nodes = 0
        self.characters = 0
        self.anchors: dict[str, tuple[Any, int, int]] = {}  # the value, its nodes, its characters

    def document(self) -> Any:
        """The value of the one document, or None if there is none."""
        self.next_event()  # the start of the stream
        if isinstance(self.next_event(), yaml.StreamEndEvent):
            return None
        value = self.value(self.next_event(), depth=0)
        self.next_event()  # the end of the document
        event = self.next_event()
        if isinstance(event, yaml.DocumentStartEvent):
            raise self.error(event, "a second YAML document starts here", "remove this `---`")
        return value

    def value(self, event: Any, depth: int) -> Any:
        """The value that starts with `event`, inside `depth` collections."""
        if type(event) is yaml.ScalarEvent and not event.anchor:  # Nearly every value is one.
            self.count(event, 1, len(event.value))
            return self.scalar(event)
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event)
        nodes_before, characters_before = self.nodes, self.characters
        if isinstance(event, yaml.ScalarEvent):
            self.count(event, 1, len(event.value))
            value = self.scalar(event)
        else:
            self.count(event, 1, 0)
            value = self.collection(event, depth)
        if event.anchor:
            # YAML lets a name be used again, but PyYAML, which finds positions for us, does not.
            if event.anchor in self.anchors:
                raise self.error(event, f"the anchor `&{event.anchor}` appears twice", "rename one")
            nodes, characters = self.nodes - nodes_before, self.characters - characters_before
            self.anchors[event.anchor] = (value, nodes, characters)
        return value

    def count(self, event: Any, nodes: int, characters: int) -> None:
        self.nodes += nodes
        self.characters += characters
        if self.nodes > limits.YAML_NODES or self.characters > limits.TEXT_BYTES:
            message = f"with aliases expanded, this YAML is over {limits.YAML_NODES:,} nodes"
            raise self.error(event, f"{message} or 50 MiB, the limits", code="limit")

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            hint = "define the anchor first, or quote a value that starts with `*`"
            raise self.error(event, f"there is no anchor `&{event.anchor}`", hint)
        value, nodes, characters = self.anchors[event.anchor]
        self.count(event, nodes, characters)
        return value

    def scalar(self, event: Any) -> Any:
        if event.tag == "!mds":
            template = Template(event.value)
            template.offset = self.start + event.start_mark.index
            return template
        if event.tag and not event.tag.startswith("!"):
            return self.scalar_with_standard_tag(event)
        if event.style or event.tag == "!":  # quoted, a block, or marked as a string
            return event.value
        return read_scalar(event.value)

    def scalar_with_standard_tag(self, event: Any) -> Any:
        name = event.tag.rpartition(":")[2]
        if name not in _TAGGED_TYPES:
            return event.value
        value = read_scalar(event.value)
        if type(value) not in _TAGGED_TYPES[name]:
            raise self.error(event, f"`{event.value}` is not a valid `!!{name}`")
        return value

    def collection(self, start: Any, depth: int) -> Any:
        if depth > limits.DEPTH:
            raise self.error(start, TOO_DEEP, code="limit")
        if start.tag == "!mds":
            raise self.error(start, _MISPLACED_TAG, "tag each string inside it")
        if isinstance(start, yaml.MappingStartEvent):
            return self.mapping(start, depth + 1)
        items = []
        while not isinstance(event := self.next_event(), yaml.SequenceEndEvent):
            items.append(self.value(event, depth + 1))
        return items

    def mapping(self, start: Any, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while not isinstance(event := self.next_event(), yaml.MappingEndEvent):
            key = self.key(event, depth)
            if key in mapping:
                name = "<<" if key is _MERGE_KEY else key
                raise self.error(event, f"the key `{name}` appears twice", "remove or rename one")
            mapping[key] = self.value(self.next_event(), depth)
        if _MERGE_KEY in mapping:
            return self.merged(mapping, start)
        return mapping

    def key(self, event: Any, depth: int) -> Any:
        key = self.value(event, depth)
        if type(key) is str and key != "<<":
            return key
        is_scalar = isinstance(event, yaml.ScalarEvent)
        if isinstance(key, Template):
            raise self.error(event, _MISPLACED_TAG, "move it after the colon")
        if key == "<<" and is_scalar and not event.style:
            return _MERGE_KEY
        if isinstance(key, str):
            return key
        if is_scalar and depth == 1:  # at the top, as in MDS, a number or `true` is a name too
            return event.value
        hint = "put quotes around it, and around any value that starts with `{{`"
        raise self.error(event, "this key is not a string", hint)

    def merged(self, mapping: dict[str, Any], start: Any) -> dict[str, Any]:
        """A mapping's own keys win over those from `<<`, and an earlier base over a later."""
        bases = mapping.pop(_MERGE_KEY)
        if not isinstance(bases, list):
            bases = [bases]
        result: dict[str, Any] = {}
        for base in reversed(bases):
            if not isinstance(base, dict):
                raise self.error(start, "`<<` takes a mapping or a list of mappings")
            result |= base
        return result | mapping

    def error(
        self, event: Any, message: str, hint: str | None = None, code: str = "yaml"
    ) -> MdsError:
        start, end = event.start_mark.index, event.end_mark.index
        return MdsError(self.source.error(self.start + start, code, message, hint, end - start))
