"""`devflow uninstall`: removes what `init` put there, and keeps what the user wrote."""

import click

from devflow.cli._install import can_ask, clear_errors, shown
from devflow.install import hosts
from devflow.tracker import selection
from mdsc.diagnostics import count


@click.command("uninstall")
@click.option(
    "--host",
    "asked",
    multiple=True,
    type=click.Choice(hosts.KNOWN),
    metavar="HOST",
    help="Remove the kit from this host only. Repeat it for several.",
)
@clear_errors()
def command(asked: tuple[str, ...]) -> None:
    """Remove the kit's files, hooks and saved choices.

    Your own settings, files that you edited, and your projects stay. So do the tracker
    conventions, unless you say otherwise when asked on a terminal.
    """
    from devflow.install import contents, leftovers

    installed = hosts.saved()
    staying = [host for host in installed if asked and host not in asked]
    is_whole = not asked or (bool(installed) and not staying)
    conventions = selection.user_content() if is_whole else []
    discard = False
    if conventions and can_ask():
        click.echo("These hold your tracker conventions:")
        for path in conventions:
            click.echo(f"  {shown(path)}")
        discard = click.confirm("Delete them too?", default=False)

    removed, settings, kept = contents.remove(() if is_whole else asked)
    if discard:
        for path in conventions:
            path.unlink()
    (removed if discard else kept).extend(conventions)
    if is_whole:
        removed += leftovers.clear()
    elif staying:
        hosts.save(staying)

    click.echo(f"Removed {count(len(removed), 'file')}." if removed else "Nothing to remove.")
    for path in settings:
        click.echo(f"Took the kit's hooks out of {shown(path)}")
    for path in kept:
        click.echo(f"Kept {shown(path)}")
