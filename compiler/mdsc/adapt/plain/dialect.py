"""The form that a prompt has on the host that it was written for."""

import re

from msgspec import Struct

from mdsc.adapt.plain.written_for import older_path, own_host
from mdsc.adapt.prompt import Prompt
from mdsc.config.host_schema import KindFormat
from mdsc.config.hosts import Host
from mdsc.diagnostics import MdsError


class Dialect(Struct, frozen=True):
    """A source's own host, and the form that a prompt of its kind has there."""

    host: Host
    format: KindFormat


def dialect_of(prompt: Prompt) -> Dialect:
    host = own_host(prompt.output.entry, prompt.config)
    kind_format = host.spec.sources.kinds.get(prompt.kind) or host.spec.format_for(prompt.kind)
    return Dialect(host, kind_format or KindFormat())


def is_read_as_it_is(prompt: Prompt, dialect: Dialect) -> bool:
    """Whether the host of a build reads the very file that the source is."""
    if dialect.host.dialect != prompt.host.dialect:
        return False
    if older_path(prompt.output.entry, prompt.host):
        return True
    if prompt.host.spec.taken_as(prompt.kind) != prompt.kind:
        return False
    wants_toml = (prompt.format.path or "").endswith(".toml")
    return prompt.format.layout == dialect.format.layout and prompt.is_toml == wants_toml


def refuse_toml_template(prompt: Prompt, dialect: Dialect) -> None:
    """A TOML source that was only renamed to `.mds` would become the text of a new TOML file."""
    if prompt.output.body_start or not (dialect.format.path or "").endswith(".toml"):
        return
    key = dialect.format.body
    for line in re.finditer(rf"""^{re.escape(key)} *= *["']""", prompt.text, re.MULTILINE):
        if not prompt.code.is_fenced(line.start()):
            message = "this template is TOML, and a template has to be Markdown"
            hint = f"make the text of `{key}` its body, and the other keys its front matter"
            raise MdsError(prompt.output.error_at(*line.span(), "syntax", message, hint))
