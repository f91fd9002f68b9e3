"""Keep a prompt's relative paths pointing at their files, when a host has it in another folder."""

import posixpath
from collections.abc import Iterator

from msgspec import Struct

from mdsc.adapt.body import Edit
from mdsc.adapt.placement import Placement
from mdsc.adapt.plain.written_for import older_path, own_host
from mdsc.adapt.repository import Repository
from mdsc.adapt.rules.instructions import own_file
from mdsc.config.kinds import KINDS
from mdsc.config.loaded import LoadedConfig
from mdsc.render.outputs import Output
from mdsc.tree import is_safe_path, is_within, parent_of


class RuleHome(Struct, frozen=True):
    """The folder in which a rule stands for the host that it was written for."""

    folder: str
    repository: Repository

    def target_of_link(self, name: str) -> str | None:
        """The path from the root, if this link starts at the rule's folder.

        People also write links from the root, and words that only look like a path. So unless it
        leads upwards, the file has to be there.
        """
        path = _from_root(self.folder, name)
        leads_up = name.partition("/")[0] == ".."
        return path if path and (leads_up or self.repository.will_commit(path)) else None

    def target_of_import(self, name: str) -> str | None:
        """The path from the root, or None if this may be no file, as in `@types/chart.js`."""
        from_home = _from_root(self.folder, name)
        if name.startswith(("./", "../")):
            return from_home
        for path in (from_home, _from_root("", name)):
            if path and self.repository.will_commit(path):
                return path
        return from_home if name.endswith(".md") else None  # Personal notes are often ignored.


class PromptHome(Struct, frozen=True):
    """The same for any other prompt. Its paths start at the root, unless they lead upwards."""

    folder: str
    repository: Repository
    skills: str | None  # the folder that holds it, if it is a skill

    def target_of_link(self, name: str) -> str | None:
        """The path from the root, if this leads upwards to a file that stays where it is."""
        path = _from_root(self.folder, name) if name.partition("/")[0] == ".." else None
        if path is None or (self.skills and is_within(path, self.skills)):
            return None
        return path if self.repository.will_commit(path) else None

    # Copilot reads `#file:../a.md` so. On other hosts, the file there shows what its author meant.
    target_of_import = target_of_link


Home = RuleHome | PromptHome


class Move(Struct, frozen=True):
    """A prompt that is written in a folder other than its home."""

    home: Home
    folder: str

    def relative(self, target: str) -> str:
        return posixpath.relpath(f"/{target}", f"/{self.folder}")

    def imported(self, target: str) -> str:
        """Hosts look for what a rule imports beside that rule, and for the rest from the root."""
        return self.relative(target) if isinstance(self.home, RuleHome) else target

    def link_edits(self, output: Output, placement: Placement) -> Iterator[Edit]:
        """A link to another output is left to `moved_links`."""
        for link in output.links:
            target = self.home.target_of_link(link.name)
            if target is None or link.target in placement.real_paths:
                continue
            name = self.relative(target)
            if name != posixpath.normpath(link.name) and output.has_link(link):
                slash = "/" if link.name.endswith("/") else ""
                yield Edit(link.written.start, link.written.end, link.pointing_at(name + slash))


def home_of(prompt: Output, config: LoadedConfig, repository: Repository | None) -> Home | None:
    """None if nothing says where in the repository the prompt's paths start."""
    entry = prompt.entry
    if repository is None or not (entry.kind and prompt.is_lenient) or config.request.for_user:
        return None
    if entry.is_standing and (file := own_file(entry, config)):
        return RuleHome(parent_of(file), repository)
    if entry.rule.spec.written_for is None:
        return None
    host = own_host(entry, config)
    form = host.spec.format_for(entry.kind)
    pattern = older_path(entry, host) or (form.path if form else None)
    name = prompt.path.partition("/")[2]  # It has the source's folders.
    if entry.is_standing:
        return RuleHome(parent_of(pattern.replace("{name}", name)), repository) if pattern else None
    if entry.plugin:
        return None
    skills = host.skills_folder if KINDS[entry.kind].main_file else None
    if skills and not pattern:
        pattern = f"{skills}/{{name}}"
    if pattern is None:
        return None
    return PromptHome(parent_of(pattern.replace("{name}", name)), repository, skills)


def move_to(path: str, home: Home | None) -> Move | None:
    """None if a file at this path is in the prompt's own folder."""
    folder = parent_of(path)
    return Move(home, folder) if home and home.folder != folder else None


def _from_root(folder: str, name: str) -> str | None:
    """None if the path is not in the repository."""
    path = posixpath.normpath(posixpath.join(folder, name))
    is_inside = path == "." or is_safe_path(path)
    return path if name and is_inside and not name.startswith("~") else None
