"""The kit's files: each host's in the home folder, and the tracker references in devflow's own.

mdsc's writer keeps both, each with its own list of what it wrote.
"""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

import mdsc
from devflow import files, home, kit
from mdsc import Diagnostic, MdsError

_INSTALLED = "installed-files.json"
_REFERENCES = "references"
_REFERENCES_IN_KIT = "skills/git/references/"

# The writer's own words speak to the author of a project.
_REPLACE = "`devflow init --force` replaces it, and keeps a backup beside it"
_HINTS = {
    "edited-output": _REPLACE,
    "foreign-output": _REPLACE,
    "manifest-damaged": "`devflow init --force` starts a new one",
    "write": "every file is whole; put this right and try again",
}


class Difference(NamedTuple):
    """What separates the installed files from a fresh compile."""

    written: list[Path]
    removed: list[Path]
    conflicts: list[Diagnostic]  # files that are the user's, or that the user edited
    errors: list[Diagnostic]  # what only the user can put right


class Contents:
    """A fresh compile of the kit for some hosts. Raises MdsError if it does not compile."""

    def __init__(self, hosts: Collection[str]) -> None:
        # The kit's budgets and guards were checked before it shipped.
        self._for_hosts = _for_hosts(hosts).build(check=False)
        plain = mdsc.Project.load(kit.ROOT).build(check=False)
        if errors := self._for_hosts.errors or plain.errors:
            raise MdsError(*errors)
        references = {
            path.removeprefix(_REFERENCES_IN_KIT): data
            for path, data in plain.files.items()
            if path.startswith(_REFERENCES_IN_KIT)
        }
        with _copying(references) as project:
            self._builds = [self._for_hosts, project.build(check=False)]

    @property
    def files(self) -> dict[Path, bytes]:
        """Of a host's settings, this has only the kit's own entries."""
        return {b.out / path: data for b in self._builds for path, data in b.files.items()}

    def compare(self, *, force: bool = False) -> Difference:
        found = Difference([], [], [], [])
        for build in self._builds:
            with _reworded():
                changes = build.compare(force=force)
            found.written.extend(build.out / path for path in changes.written)
            found.removed.extend(build.out / path for path in changes.removed)
            found.conflicts.extend(map(_for_user, changes.conflicts))
            found.errors.extend(map(_for_user, changes.errors))
        return found

    def plan(self, *, force: bool = False) -> Difference:
        """What `install` would do. Raises MdsError if anything stands in its way."""
        found = self.compare(force=force)
        if problems := found.errors + ([] if force else found.conflicts):
            raise MdsError(*problems)
        return found

    def install(self, *, force: bool = False) -> list[Path]:
        """Bring every file up to date, or none. Returns the backups of what `force` replaced."""
        self.plan(force=force)
        backups = []
        for build in self._builds:
            changes = build.compare(force=force)
            in_the_way = {Path(each.file) for each in changes.conflicts if each.file}
            in_the_way -= {build.out / path for path in changes.merged}  # settings stay in place
            backups += [files.set_aside(path, "yours") for path in sorted(in_the_way)]
            with _reworded():
                build.write(force=force)
        return backups


class Removal(NamedTuple):
    removed: list[Path]
    settings: list[Path]  # those that lost the kit's hooks, and hold something else
    kept: list[Path]  # edited since they were installed


def remove(hosts: Collection[str] = ()) -> Removal:
    """Take away the files of these hosts; with none given, every file. Edited ones stay."""
    done = Removal([], [], [])
    with _copying({}) as references, _reworded():
        for project in [_for_hosts(hosts), *([] if hosts else [references])]:
            changes = project.remove(keep_edited=True)
            assert project.out
            done.removed.extend(project.out / path for path in changes.removed)
            done.settings.extend(project.out / path for path in changes.written)
            done.kept.extend(Path(each.file) for each in changes.conflicts if each.file)
    return done


def references_folder() -> Path:
    return home.folder() / _REFERENCES


def _for_hosts(hosts: Collection[str]) -> mdsc.Project:
    manifest = home.folder() / _INSTALLED
    return mdsc.Project.load(kit.ROOT, hosts=hosts, scope="user", manifest=manifest)


@contextmanager
def _copying(references: dict[str, bytes]) -> Iterator[mdsc.Project]:
    """A project that only copies these files, since devflow's folder may be outside the home."""
    with tempfile.TemporaryDirectory() as scratch:
        config = "name: devflow\noutputs:\n"
        for number, (path, data) in enumerate(references.items()):
            Path(scratch, f"{number}.md").write_bytes(data)
            config += f"- {{copy: {number}.md, to: {path}}}\n"
        Path(scratch, "mdsc.yaml").write_text(config if references else "name: devflow\n")
        yield mdsc.Project.load(scratch, out=references_folder())


@contextmanager
def _reworded() -> Iterator[None]:
    try:
        yield
    except MdsError as error:
        raise MdsError(*map(_for_user, error.diagnostics)) from None


def _for_user(problem: Diagnostic) -> Diagnostic:
    message = problem.message.replace("`out`", "the folder that devflow installs into")
    return replace(problem, message=message, hint=_HINTS.get(problem.code, problem.hint))
