"""What a build is asked for: a project, a folder of sources or one file, and the options."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from mdsc import globs, os_path
from mdsc.diagnostics import Diagnostic, Location, MdsError, Source
from mdsc.documents import dump_yaml
from mdsc.finder import Finder
from mdsc.tree import PROJECT_FILE, Tree, find_root

StrPath = os_path.StrPath


class SingleFile(Struct, frozen=True):
    """A source that is built as a project of one output."""

    source: str
    output_name: str | None = None  # By default it is the source's stem, with `.md` or `.json`.


class BuildRequest(Struct, frozen=True, eq=False):
    """The input of a build. `vars`, `out` and `hosts` beat the project file's."""

    tree: Tree
    vars: Mapping[str, Any] = {}
    out: Path | None = None
    hosts: Collection[str] = ()
    for_user: bool = False  # Files get each host's per-user paths.
    manifest: Path | None = None  # in place of the one in `out`
    only: Mapping[str, Collection[str]] = {}  # the providers to write, for some matrices
    # "skipped" is "lints", with a warning that names the checks which did not run.
    # "declared" is the budgets, guards and goldens alone.
    checks: Literal["all", "declared", "lints", "skipped", "none"] = "all"
    other_inputs: Collection[str] = ()  # real paths that no output may replace, such as `--vars`
    warnings: Collection[Diagnostic] = ()  # about those inputs
    # Either of these two stands in for the project file.
    project_text: Source | None = None
    single_file: SingleFile | None = None

    @property
    def is_project(self) -> bool:
        """False for a file or a folder that is built without the project file."""
        return self.project_text is None and self.single_file is None

    @property
    def is_for_home(self) -> bool:
        """Whether it writes to the user's own home folder, and not to a stand-in for one."""
        if not (self.for_user and self.out):
            return False
        return os_path.realpath(self.out) == os_path.realpath(Path.home())

    def writing_to(self, out: StrPath | None) -> "BuildRequest":
        """The same request with another output folder, if one is given."""
        return self if out is None else replace(self, out=Path(os_path.abspath(out)))


def project_request(folder: StrPath) -> BuildRequest:
    """For the project whose `mdsc.yaml` is in this folder or above it."""
    tree = Tree(find_root(folder))
    if not os.path.isdir(folder) or not tree.exists(PROJECT_FILE):
        message = f"there is no {PROJECT_FILE} in {os_path.abspath(folder)} or above it"
        hint = "start a project with `mdsc init`, or compile one file with `mdsc build FILE`"
        raise MdsError(Diagnostic("no-project", message, hint=hint))
    return BuildRequest(tree)


def folder_request(folder: str) -> BuildRequest:
    """For every source in a folder, with a project file that is made up for them."""
    tree = Tree(find_root(folder))
    name = os_path.relpath(os_path.realpath(folder), tree.root)
    pattern = "**/*.mds" if name == "." else f"{globs.escape(name)}/**/*.mds"
    found = Finder(tree).files(pattern)
    if not found.names:
        hint = "a source is a `.mds` file whose name does not start with `_`"
        if found.ignored:
            hint += f", and that .gitignore does not ignore, as it does {found.ignored[0]}"
        raise MdsError(Diagnostic("no-sources", "this folder has no sources", Location(name), hint))
    project = {
        "name": f"folder {name}",
        "links": False,
        "outputs": [{"from": pattern, "to": "{dir}/{name}.{ext}"}],
        # Files outside the folder may use its defines, and other variables take other branches.
        "warnings": {"unused-define": "off", "untaken-branch": "off"},
    }
    return BuildRequest(tree, project_text=Source("<command line>", dump_yaml(project)))


def file_request(source: str, out: str | None) -> BuildRequest:
    """For one source. `out` is a file or a folder to put one in; with None nothing is written."""
    source = os_path.abspath(source)
    tree = Tree(find_root(os.path.dirname(source)))
    if out is None or os.path.normcase(out) == os.devnull:
        return BuildRequest(tree, single_file=SingleFile(source))
    if os_path.IS_WINDOWS and (fault := os_path.fault_on_windows(os.path.basename(out))):
        message = f"`{out}` cannot be a file on Windows, where {fault}"
        raise MdsError(Diagnostic("output-path", message, hint="choose another `-o`"))
    path = Path(os_path.abspath(out))
    if path.is_dir() or out.endswith(("/", os.sep)):
        return BuildRequest(tree, out=path, single_file=SingleFile(source))
    return BuildRequest(tree, out=path.parent, single_file=SingleFile(source, path.name))
