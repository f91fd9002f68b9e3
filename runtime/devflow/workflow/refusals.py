"""How a command says no."""

from collections.abc import Collection

from mdsc.diagnostics import Diagnostic, MdsError, suggest


class BadUsage(MdsError):
    """The command line is at fault, not the project."""


def refusal(code: str, message: str, hint: str | None = None) -> MdsError:
    return MdsError(Diagnostic(code, message, hint=hint))


def bad_usage(message: str, hint: str | None = None) -> BadUsage:
    return BadUsage(Diagnostic("usage", message, hint=hint))


def unknown(noun: str, name: str, known: Collection[str]) -> MdsError:
    return refusal(f"unknown-{noun}", f"there is no {noun} `{name}`", choices(name, known))


def choices(name: str, known: Collection[str]) -> str:
    """A remedy for a name that is not one of the known ones."""
    listed = ", ".join(list(known)[:20])
    return suggest(name, known) or (f"use one of {listed}" if known else "there are none yet")


class Unmet(list[Diagnostic]):
    """Gathers failed preconditions, so that one refusal lists them all."""

    def add(self, code: str, message: str, hint: str) -> None:
        self.append(Diagnostic(code, message, hint=hint))

    def refuse(self) -> None:
        if self:
            raise MdsError(*self)
