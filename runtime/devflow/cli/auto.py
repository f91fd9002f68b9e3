"""`devflow auto`: carries a change on, with a new host process for each step."""

import gc
import signal
import sys
from pathlib import Path
from typing import Literal

import click

_INTERRUPTED = 130


@click.command("auto")
@click.option("--host", metavar="NAME", help="A host of auto.yaml; by default the first.")
@click.option(
    "--until",
    type=click.Choice(["plan", "items", "complete"]),
    default="complete",
    help="Stop once the plan is clear, or once every item is settled.",
)
@click.option(
    "--max-steps",
    type=click.IntRange(min=1),
    default=40,
    metavar="N",
    help="Start at most this many hosts; by default 40.",
)
@click.option(
    "--max-tokens",
    type=click.IntRange(min=1),
    metavar="N",
    help="Start no host once this many tokens are used.",
)
@click.option("--dry-run", is_flag=True, help="Print the next command and model, and run nothing.")
@click.option("--change", metavar="NAME", help="The change, when several are incomplete.")
def command(
    host: str | None,
    until: Literal["plan", "items", "complete"],
    max_steps: int,
    max_tokens: int | None,
    dry_run: bool,
    change: str | None,
) -> None:
    """Take one next action after another, each in a new session of an agent host.

    It runs only what your own auto.yaml says, and never pushes. To resume, run it again.
    """
    from devflow.workflow.auto import settings
    from devflow.workflow.auto.loop import Limits, Loop
    from devflow.workflow.project import Project
    from devflow.workflow.refusals import BadUsage
    from mdsc.diagnostics import count

    gc.enable()  # The loop may go on for hours.
    project = Project.find(Path())
    try:
        host_name, chosen = settings.read_host(project, host)
    except settings.NoSettings:
        click.echo(settings.EXAMPLES.read_bytes(), nl=False)
        raise
    loop = Loop(project, change, host_name, chosen, Limits(until, max_steps, max_tokens), _say)

    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:  # Under `nohup`, one is ignored.
            signal.signal(number, signal.default_int_handler)
    try:
        text, status = loop.preview() if dry_run else loop.run()
    except BadUsage as error:
        raise click.UsageError(f"{error.diagnostics[0].message}; add `--change NAME`") from None
    except KeyboardInterrupt:
        text, status = "Interrupted. To resume, run it again.", _INTERRUPTED
    if loop.steps_taken:
        tokens = f"{loop.tokens:,} tokens" if loop.knows_tokens else "an unknown number of tokens"
        _say(f"{count(loop.steps_taken, 'step')} used {tokens}.")
    _say(text)
    sys.exit(status)


def _say(text: str) -> None:
    click.echo(text.encode(errors="replace"))
