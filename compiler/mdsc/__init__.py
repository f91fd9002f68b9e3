"""A build-time compiler for the prompts of coding agents."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mdsc.diagnostics import Diagnostic, MdsError
    from mdsc.language.compiler import Compiler, Result, compile_file, compile_source
    from mdsc.language.rendering import Message
    from mdsc.pipeline import Build, Project

# Each name is imported on first use, so that a command loads only what it needs.
_HOMES = {
    "Build": "pipeline",
    "Compiler": "language.compiler",
    "Diagnostic": "diagnostics",
    "MdsError": "diagnostics",
    "Message": "language.rendering",
    "Project": "pipeline",
    "Result": "language.compiler",
    "compile_file": "language.compiler",
    "compile_source": "language.compiler",
}

__all__ = [
    "Build",
    "Compiler",
    "Diagnostic",
    "MdsError",
    "Message",
    "Project",
    "Result",
    "compile_file",
    "compile_source",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mdsc' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"mdsc.{_HOMES[name]}"), name)
    return globals()[name]
