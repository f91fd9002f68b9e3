"""Every diagnostic code of the compiler, and what it does to a build.

The rest of the compiler asks this table, and never looks at how a code is spelt. A test holds
`docs/reference.md` and the codes in the source to it.
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from mdsc.diagnostics.records import Diagnostic


class Code(Struct, frozen=True):
    """`blocks` is what an error with this code stops. A warning stops nothing."""

    severity: Literal["error", "warning", "either"] = "error"
    blocks: Literal["render", "write", "nothing"] = "render"
    # It says that something was found nowhere. That means nothing while outputs are missing, and
    # is a fault only if it holds for every host.
    is_absence: bool = False
    names_host: bool = False  # It is about one host by its nature, and needs no `host=` label.
    lists_all: bool = False  # Where equal warnings are printed once, every subject is still named.
    exit_status: int = 1


_SOURCE_ERROR = Code()
_ERROR = Code(blocks="write")  # Rendering goes on after it, to find more faults.
_ABSENCE = Code(blocks="write", is_absence=True)
_WARNING = Code("warning", "nothing")
_UNUSED = Code("warning", "nothing", is_absence=True)
_HOST_ERROR = Code(blocks="write", names_host=True)
_HOST_WARNING = Code("warning", "nothing", names_host=True)
_HOST_EITHER = Code("either", "write", names_host=True)
_ORDINARY_GOLDEN = Code(blocks="nothing", names_host=True)

CODES = {
    # Reading files
    "encoding": _SOURCE_ERROR,
    "json": _SOURCE_ERROR,
    "limit": _SOURCE_ERROR,
    "missing-key": _SOURCE_ERROR,
    "unknown-key": _SOURCE_ERROR,
    "unreadable": _SOURCE_ERROR,
    "unsupported-format": _SOURCE_ERROR,
    "wrong-value": _SOURCE_ERROR,
    "yaml": _SOURCE_ERROR,
    # The language
    "arity": _SOURCE_ERROR,
    "cycle": _SOURCE_ERROR,
    "export": _SOURCE_ERROR,
    "extends": _SOURCE_ERROR,
    "import": _SOURCE_ERROR,
    "mixed-content": _SOURCE_ERROR,
    "name-clash": _SOURCE_ERROR,
    "recursion": _SOURCE_ERROR,
    "syntax": _SOURCE_ERROR,
    "type": _SOURCE_ERROR,
    "undefined-alias": _SOURCE_ERROR,
    "undefined-field": _SOURCE_ERROR,
    "undefined-function": _SOURCE_ERROR,
    "undefined-variable": _SOURCE_ERROR,
    # The project and its matrices
    "config": _SOURCE_ERROR,
    "matrix-cell": _ERROR,
    "matrix-define": _ERROR,
    "matrix-facts": _ERROR,
    "matrix-fallback": _ERROR,
    "matrix-parameters": _ERROR,
    "matrix-unsupported": _ERROR,
    "output-clash": _ERROR,
    "output-path": _ERROR,
    "plugin-manifest": _WARNING,
    "windows-name": _WARNING,
    "plugin-missing": _WARNING,
    "skill-file": _WARNING,
    "skill-folder": Code("either", "write"),
    "source-link": Code("either", "write"),
    "unknown-provider": _ERROR,
    # Libraries
    "library": _ERROR,
    "library-edited": Code("either", "write"),
    "library-incomplete": _WARNING,
    "library-outdated": _ERROR,
    # Hosts
    "host-approximate": _HOST_WARNING,
    "host-hook": _HOST_EITHER,
    "host-key": _HOST_EITHER,
    "host-layout": _HOST_ERROR,
    "host-left-out": Code("warning", "nothing", names_host=True, lists_all=True),
    "host-limit": _HOST_EITHER,
    "host-model": _HOST_WARNING,
    "host-name": _HOST_EITHER,
    "host-overlap": _HOST_WARNING,
    "host-plugin-files": _HOST_WARNING,
    "host-same-name": _HOST_WARNING,
    "host-text": _HOST_EITHER,
    "host-tool": _HOST_EITHER,
    "host-unsupported": _HOST_WARNING,
    "rule-overlap": _HOST_WARNING,
    "server-secret": _WARNING,
    # Running hosts
    "not-loaded": _HOST_ERROR,
    "not-tried": _HOST_WARNING,
    # Checks
    "budget-empty": _ABSENCE,
    "budget-exceeded": _ERROR,
    "budget-invalid": _ERROR,
    "budget-tokenizer": _ERROR,
    "check-skipped": _WARNING,
    "golden-differs": _ORDINARY_GOLDEN,
    "golden-empty": _HOST_ERROR,
    "golden-frozen": _HOST_ERROR,
    "golden-invalid": _HOST_ERROR,
    "golden-missing": _ORDINARY_GOLDEN,
    "golden-orphaned": _ORDINARY_GOLDEN,
    "golden-stray": _WARNING,
    "golden-unreadable": _HOST_ERROR,
    "guard-empty": _ABSENCE,
    "guard-forbidden": _ERROR,
    "guard-invalid": _ERROR,
    "guard-missing": _ERROR,
    "guard-once": _ERROR,
    "guard-sample": _ERROR,
    "guard-unlisted": _ERROR,
    "guard-unused": _ABSENCE,
    "link-broken": Code("either", "write"),
    "section-missing": _ERROR,
    # Lints
    "cut-value": _WARNING,
    "empty-block": _WARNING,
    "empty-include": _WARNING,
    "literal-directive": _WARNING,
    "literal-placeholder": _WARNING,
    "literal-variable": _WARNING,
    "needless-escape": _WARNING,
    "retyped-value": _WARNING,
    "single-brace-call": _WARNING,
    "untaken-branch": _UNUSED,
    "unused-capability": _WARNING,
    "unused-define": _UNUSED,
    "unused-import": _WARNING,
    "unused-parameter": _WARNING,
    # Writing
    "edited-output": _ERROR,
    "foreign-output": _ERROR,
    "manifest": _ERROR,
    "manifest-damaged": _ERROR,
    "out-of-date": _ERROR,
    "rule-block": _ERROR,
    "run-bit": _WARNING,
    "settings": Code("either", "write"),
    "stale-manifest": _WARNING,
    "stale-output": _WARNING,
    "write": _ERROR,
    # Commands
    "exists": _ERROR,
    "fmt": _ERROR,
    "git": _ERROR,
    "internal": _ERROR,
    "io": _ERROR,
    "no-project": _ERROR,
    "no-sources": _ERROR,
    "not-imported": _WARNING,
    "unformatted": _ERROR,
    "usage": Code(exit_status=2),
    "watch": _ERROR,
}

# These are what `warnings:` in mdsc.yaml can switch off.
WARNING_CODES = tuple(sorted(name for name, code in CODES.items() if code.severity != "error"))


def code_of(diagnostic: Diagnostic) -> Code:
    return CODES[diagnostic.code]


def blocks_rendering(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(
        diagnostic.severity == "error" and code_of(diagnostic).blocks == "render"
        for diagnostic in diagnostics
    )


def blocks_writing(diagnostic: Diagnostic, *, strict: bool = False) -> bool:
    """Under `strict` a warning stops the writing too."""
    if diagnostic.severity == "warning":
        return strict
    return code_of(diagnostic).blocks != "nothing"


def exit_status(diagnostics: Iterable[Diagnostic], *, strict: bool = False) -> int:
    """0 if all is well, 1 if the sources or a check failed, and 2 for bad usage."""
    failures = [problem for problem in diagnostics if strict or problem.severity == "error"]
    return max((code_of(failure).exit_status for failure in failures), default=0)
