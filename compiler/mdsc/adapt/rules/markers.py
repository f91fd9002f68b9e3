"""The comment lines that set a project's rules apart in a file such as `AGENTS.md`."""

import re
from collections.abc import Collection, Mapping
from urllib.parse import quote

MARKER = re.compile(
    rb"^[ \t]*<!-- mdsc:(?P<word>begin|rule|end)(?: (?P<label>[^\s(]+))?(?: \(.*\))? -->[ \t]*\r?$",
    re.MULTILINE,
)


def label_of(name: str | None) -> str:
    """A project's or a rule's name, in a form that cannot end a comment or a line."""
    return quote(name or "")


def block(project_label: str, rules: Mapping[str, bytes]) -> bytes:
    """A whole block, from each rule's label and text."""
    pieces = [_comment("begin", project_label, "(built from rules: edit their sources, not this)")]
    for label in sorted(rules):
        pieces += [rule(label), b"\n", rules[label], b"\n"]
    return b"".join([*pieces, _comment("end", project_label)])


def outside_blocks(data: bytes, labels: Collection[str] | None = None) -> bytes:
    """A file's text without the blocks that have these labels; with none given, without any."""
    pieces = []
    outside_from: int | None = 0
    for marker in MARKER.finditer(data):
        if marker["word"] == b"rule" or (labels is not None and label_in(marker) not in labels):
            continue
        if outside_from is not None:
            pieces.append(data[outside_from : marker.start()])
        outside_from = marker.end() if marker["word"] == b"end" else None
    if outside_from is not None:
        pieces.append(data[outside_from:])
    return b"".join(pieces)


def label_in(marker: re.Match[bytes]) -> str:
    return (marker["label"] or b"").decode("latin-1")


def rule(rule_label: str) -> bytes:
    return _comment("rule", rule_label)


def disarmed(text: str) -> str:
    """A rule's text, with nothing in it that could be read as a marker."""
    return text.replace("<!-- mdsc:", "<!-- mdsc\\:")


def _comment(*words: str) -> bytes:
    """Latin-1 gives back the bytes of any label that was read from a file."""
    return f"<!-- mdsc:{' '.join(filter(None, words))} -->\n".encode("latin-1")
