"""`devflow mcp`: the workflow's commands as MCP tools."""

import importlib.util

import click


@click.command("mcp")
def command() -> None:
    """Serve the workflow's commands as MCP tools, over standard input and output."""
    if importlib.util.find_spec("mcp") is None:
        raise click.ClickException("this needs the MCP SDK: pip install 'mdsc[mcp]'")
    from devflow.workflow.server import serve

    serve()
