"""Keep a rule's relative paths pointing at their files, when a host has it in another folder."""

import posixpath
from collections.abc import Iterator

from msgspec import Struct

from mdsc.adapt.body import Edit
from mdsc.adapt.placement import Placement
from mdsc.adapt.plain.written_for import older_path, own_host
from mdsc.adapt.rules.instructions import own_file
from mdsc.config.loaded import LoadedConfig
from mdsc.render.outputs import Output
from mdsc.tree import is_safe_path, parent_of

# With no folder in front, any other word may be a decorator, such as `@app.post`.
_FILE_SUFFIXES = (".md", ".mdc", ".txt", ".json", ".toml", ".yaml", ".yml")


class Home(Struct, frozen=True):
    """Where a rule stood on the host that it was written for."""

    folder: str
    is_instruction_file: bool

    def target_of_link(self, name: str) -> str | None:
        """The path from the root, if this link starts at the rule's folder.

        In a host's folder, such as `.github`, people write a bare path from the root.
        """
        is_beside_code = self.is_instruction_file and not self.folder.startswith(".")
        if self.folder and (is_beside_code or name.startswith(("./", "../"))):
            return _from_root(self.folder, name)
        return None

    def target_of_import(self, name: str) -> str | None:
        """The path from the root of what `@name` names, if that is a file of the repository."""
        if name.startswith(("~", "/")) or not ("/" in name or name.endswith(_FILE_SUFFIXES)):
            return None
        starts_here = self.is_instruction_file or name.startswith(("./", "../"))
        return _from_root(self.folder if starts_here else "", name)


class Move(Struct, frozen=True):
    """A rule that is written in a folder other than its home."""

    home: Home
    folder: str

    def relative(self, target: str) -> str:
        return posixpath.relpath(f"/{target}", f"/{self.folder}")

    def link_edits(self, output: Output, placement: Placement) -> Iterator[Edit]:
        """A link to another output is left to `moved_links`."""
        for link in output.links:
            target = self.home.target_of_link(link.name)
            if not (target and link.name) or link.target in placement.real_paths:
                continue
            name = self.relative(target)
            if name != posixpath.normpath(link.name) and output.has_link(link):
                slash = "/" if link.name.endswith("/") else ""
                yield Edit(link.written.start, link.written.end, link.pointing_at(name + slash))


def home_of(output: Output, config: LoadedConfig) -> Home | None:
    """None if nothing says that the rule ever stood in a repository."""
    entry = output.entry
    if not output.is_lenient or config.request.for_user:
        return None
    if file := own_file(entry, config):
        return Home(parent_of(file), is_instruction_file=True)
    if entry.rule.spec.written_for is None:
        return None
    host = own_host(entry, config)
    form = host.spec.format_for(str(entry.kind))
    pattern = older_path(entry, host) or (form.path if form else None)
    if pattern is None:
        return None
    name = output.path.partition("/")[2]  # It has the source's folders.
    return Home(parent_of(pattern.replace("{name}", name)), is_instruction_file=False)


def move_to(path: str, output: Output, config: LoadedConfig) -> Move | None:
    """None if a file at this path is in the rule's own folder."""
    home, folder = home_of(output, config), parent_of(path)
    return Move(home, folder) if home and home.folder != folder else None


def _from_root(folder: str, name: str) -> str | None:
    path = posixpath.normpath(posixpath.join(folder, name))
    return path if is_safe_path(path) else None
