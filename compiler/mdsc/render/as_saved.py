"""Keep what an editor left in a source, so that a template can give a plain file's very bytes."""

from codecs import BOM_UTF8

from mdsc.documents.loose import LooseFrontMatter
from mdsc.language.front_matter import public
from mdsc.language.modules import Module
from mdsc.language.values import WHITESPACE


def header_as_saved(module: Module) -> str | None:
    """A source's own front matter, unless it holds something for the compiler."""
    if len(module.extends_chain) > 1 or module.has_templates:
        return None
    syntax = module.extends_chain[0]
    if public(module.front_matter).keys() != module.front_matter.keys():
        return None
    if syntax.loose_front_matter:
        return syntax.source.text[: syntax.loose_front_matter.body_start]
    return syntax.source.text[: syntax.body_start]


def is_only_loose_yaml(module: Module) -> bool:
    """Whether a template's front matter is not YAML, but a host would read it all the same."""
    if len(module.extends_chain) != 1:
        return False
    syntax = module.extends_chain[0]
    if syntax.front_matter is None or not syntax.front_matter.is_unreadable:
        return False
    loose = LooseFrontMatter(syntax.source.text)
    header = loose.text[: loose.body_start]
    is_for_compiler = "!mds" in header or public(loose.data).keys() != loose.data.keys()
    return bool(header) and not is_for_compiler and "\n<<<<<<< " not in header


def is_just_its_text(data: bytes) -> bool:
    """Whether a file has no carriage return or byte-order mark, which its `text` would hide."""
    return b"\r" not in data and not data.startswith(BOM_UTF8)


def encoded_like(saved: bytes, data: bytes) -> bytes:
    """`data`, with the byte-order mark, the line ends and the closing white space of `saved`."""
    space = WHITESPACE.encode("ascii", "ignore")
    data = data.rstrip(space)
    first_line, line_feed, _ = saved.partition(b"\n")
    if line_feed and first_line.endswith(b"\r"):
        data = data.replace(b"\n", b"\r\n")
    if saved.startswith(BOM_UTF8):
        data = BOM_UTF8 + data
    return data + saved[len(saved.rstrip(space)) :]
