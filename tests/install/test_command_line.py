"""What the `devflow` command does for all its subcommands."""

import os
import pkgutil
import shutil

import pytest

from devflow import cli
from support import REPOSITORY


def test_help_lists_every_module_whatever_else_is_in_the_folder(folder):
    shutil.copytree(REPOSITORY / "runtime/devflow", folder / "devflow")
    folder.write(
        {"devflow/cli/.DS_Store": "", "devflow/cli/init.py~": "", "devflow/cli/a b.py": ""}
    )
    listed = folder.run("python", "-c", "from devflow.cli import main; main()", "--help").stdout
    modules = {module.name for module in pkgutil.iter_modules(cli.__path__)}
    commands = {line.split()[0] for line in listed.partition("Commands:\n")[2].splitlines()}
    assert {name for name in modules if not name.startswith("_")} <= commands


def test_an_old_mcp_sdk_is_named(folder):
    folder.write({"mcp-1.30.0.dist-info/METADATA": "Name: mcp\nVersion: 1.30.0\n"})
    result = folder.devflow("mcp", env=os.environ | {"PYTHONPATH": str(folder.path)}, status=1)
    assert "needs version 2 of the MCP SDK, and 1.30.0 is installed" in result.stderr


def test_a_closed_standard_input_is_an_empty_one(user):
    closed = user.run("sh", "-c", "devflow init <&-", status=None)
    empty = user.devflow("init", status=closed.returncode)
    assert closed.stderr == empty.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no device that is always full")
@pytest.mark.parametrize("command", ["devflow --help", "mdsc --help", "mdsc --version"])
def test_a_full_disk_is_an_error_before_any_subcommand_too(user, command):
    result = user.run("sh", "-c", f"{command} >/dev/full", status=None)
    assert (result.returncode > 0, "Traceback" in result.stderr) == (True, False)
    assert "error[io]: No space left on device" in result.stderr


def test_trouble_with_a_file_names_it(user):
    user.write({".devflow": "A file.\n"})
    result = user.devflow("tracker", "--set", "jira", status=1)
    assert result.stderr.startswith(f"{user / '.devflow'}: error[io]: ")
