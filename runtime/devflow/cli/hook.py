"""`devflow hook`: answers one of a host's hook events."""

import sys

import click

from devflow.hooks import twins
from devflow.hooks.dispatch import HANDLERS, dispatch
from devflow.hooks.hosts import read_call, write_reply
from devflow.hooks.protocol import Reply


@click.command("hook")
@click.argument("event")
@click.option("--host", default="claude", show_default=True, help="The host that is asking.")
def command(event: str, host: str) -> None:
    """Answer a host's hook, whose JSON is on standard input.

    EVENT is session-start, pre-tool, tool-failed or stop. The exit status is 0 whatever happens,
    because to a host 2 means "block".
    """
    if event not in HANDLERS:
        click.echo(f"devflow hook: no event {event!r}; there are {', '.join(HANDLERS)}", err=True)
        return
    try:
        payload = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
        call = read_call(payload)._replace(host=host)
        reply = Reply() if twins.is_second(event, payload, call.cwd) else dispatch(event, call)
        click.echo(write_reply(reply, event, host), nl=False)
    except Exception as error:
        click.echo(f"devflow hook {event}: {error!r}", err=True)
