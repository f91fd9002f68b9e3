"""`devflow mcp`: the workflow's commands as MCP tools."""

import gc

import click

from devflow.install.server import sdk_problems
from mdsc.diagnostics import MdsError


@click.command("mcp")
def command() -> None:
    """Serve the workflow's commands as MCP tools, over standard input and output."""
    if problems := list(sdk_problems()):
        raise MdsError(*problems)
    from devflow.workflow.server import serve

    gc.enable()  # A server lives as long as its host.
    serve()
