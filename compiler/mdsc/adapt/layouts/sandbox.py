"""Layouts that are Jinja2 templates. They run in Jinja2's sandbox."""

import traceback
from functools import cache, lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from mdsc import limits
from mdsc.adapt.layouts.writers import renamed, to_json, to_toml, to_yaml
from mdsc.diagnostics import Diagnostic, Location, MdsError, Source


class _Sandbox(ImmutableSandboxedEnvironment):
    """Jinja2's sandbox, which also refuses arithmetic that would exhaust the memory."""

    intercepted_binops = frozenset(["*", "**"])

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "**" or _size(left) * _size(right) > limits.TEXT_BYTES:
            raise SecurityError(f"`{operator}` could make too large a value here")
        return super().call_binop(context, operator, left, right)


def _size(operand: Any) -> Any:
    return len(operand) if isinstance(operand, str | list | tuple) else abs(operand)


@cache
def _environment() -> _Sandbox:
    environment = _Sandbox(
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        optimized=False,
    )
    environment.filters |= {"yaml": to_yaml, "toml": to_toml, "json": to_json, "renamed": renamed}
    del environment.filters["random"], environment.globals["lipsum"]  # builds must repeat
    return environment


@lru_cache(maxsize=64)
def _compile(text: str) -> Template:
    return _environment().from_string(text)


def fill_template(layout: Source, values: dict[str, Any]) -> str:
    try:
        pieces, size = [], 0
        for piece in _compile(layout.text).generate(values):
            pieces.append(piece)
            size += len(piece)
            if size > limits.TEXT_BYTES:
                raise SecurityError("its output is larger than the limit of 50 MiB")
        return "".join(pieces)
    except Exception as error:  # a layout can make any operation fail
        line = min(_failing_line(error), layout.text.count("\n") + 1)
        start = layout.offset_of(Location(layout.name, line, 1))
        message = f"this layout fails: {getattr(error, 'message', None) or error}"
        raise MdsError(Diagnostic("host-layout", message, layout.locate(start))) from None


def _failing_line(error: Exception) -> int:
    if isinstance(error, TemplateSyntaxError):
        return error.lineno
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename == "<template>" and frame.lineno:
            return frame.lineno
    return 1
