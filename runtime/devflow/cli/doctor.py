"""`devflow doctor`: says whether the installed kit can work, and what to do if not."""

import json
import sys
from pathlib import Path

import click

from devflow.cli._install import clear_errors, report, shown
from mdsc.diagnostics import MdsError, as_data, merge, summary


@click.command("doctor")
@click.option("--repair", is_flag=True, help="First restore the kit's files, keeping backups.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@clear_errors()
def command(repair: bool, as_json: bool) -> None:
    """Check the installed files, the hooks, the programs that they need, and this project.

    The exit status is 1 if there is an error. Without --repair, nothing is changed.
    """
    from devflow.install import examination

    repaired: list[Path] = []
    backups: list[Path] = []
    obstacles = []
    if repair:
        try:
            repaired, backups = examination.repair()
        except MdsError as error:
            obstacles = error.diagnostics
    checks = examination.examine(Path.cwd())
    found = merge([*obstacles, *(each for check in checks for each in check.diagnostics)])
    is_ok = all(each.severity != "error" for each in found)

    if as_json:
        result = {
            "ok": is_ok,
            "checks": [{"name": c.name, "status": c.status, "subject": c.subject} for c in checks],
            "diagnostics": [as_data(each) for each in found],
            "repaired": [str(path) for path in repaired],
            "backups": [str(path) for path in backups],
        }
        click.echo(json.dumps(result, indent=2))
    else:
        for lead, paths in (("Repaired", repaired), ("Your version is kept in", backups)):
            for path in paths:
                click.echo(f"{lead} {shown(path)}")
        for check in checks:
            click.echo(f"{check.status:8} {check.name}: {check.subject}")
        report(found)
        click.echo(f"{summary(found)}." if found else "Everything is in order.")
    sys.exit(0 if is_ok else 1)
