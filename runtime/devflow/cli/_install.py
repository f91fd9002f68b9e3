"""What `init`, `doctor` and `uninstall` share."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from mdsc.diagnostics import Diagnostic, MdsError, as_text


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def shown(path: Path) -> str:
    inside = path.is_relative_to(Path.home())
    return click.format_filename(Path("~", path.relative_to(Path.home())) if inside else path)


def report(diagnostics: Iterable[Diagnostic]) -> None:
    if text := as_text(list(diagnostics), colour=sys.stderr.isatty()):
        click.echo(text, err=True)


@contextmanager
def clear_errors() -> Iterator[None]:
    try:
        yield
    except MdsError as error:
        report(error.diagnostics)
        sys.exit(1)
    except BrokenPipeError:
        raise  # click ends quietly on this
    except OSError as error:
        raise click.ClickException(str(error)) from error
