"""Look for prompts as a build would, and note what cannot be taken."""

import os
import posixpath
from collections.abc import Iterable
from typing import Any

from mdsc import globs, limits, os_path
from mdsc.config.kinds import KINDS
from mdsc.diagnostics import Diagnostic, Location, MdsError, Source
from mdsc.documents import read_json
from mdsc.documents.loose import LooseFrontMatter
from mdsc.finder import Finder, Found
from mdsc.tools.importer.found import Omission, Prompt
from mdsc.tools.importer.places import Place
from mdsc.tree import Tree, folders_of, is_safe_path

SKILL_FILE = str(KINDS["skill"].main_file)
IGNORED = "ignored by git, so it may be personal"
# What these folders hold is other people's, or is there to be tested, shown or copied.
_NOT_IN_USE = {"node_modules", "vendor", "third_party", "dist", "build", "fixtures", "testdata"}
_NOT_IN_USE |= {"test", "tests", "examples", "template", "templates"}


class Search:
    """One search of a folder. It gathers what it passes over in `omissions`."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.finder = Finder(tree)
        self.omissions: list[Omission] = []

    def omit(self, path: str, reason: str, *, is_fault: bool = False) -> None:
        self.omissions.append(Omission(path, reason, is_fault))

    def prompts_in(self, places: list[Place]) -> list[Prompt]:
        """The prompts in one folder. A file belongs to the place whose suffix fits it best."""
        if KINDS[places[0].kind].main_file:
            return self.skills_in(places[0])
        prompts = []
        for path in self.usable(self.finder.files(places[0].below("**/*"))):
            fitting = [place for place in places if path.endswith(place.suffix)]
            if not fitting:
                suffixes = " or ".join(place.suffix for place in places)
                self.omit(path, f"its name does not end in {suffixes}")
            elif self.is_text(path):
                place = max(fitting, key=lambda place: len(place.suffix))
                prompts.append(Prompt(place, path, (path,)))
        return prompts

    def skills_in(self, place: Place) -> list[Prompt]:
        """Skills at any depth. One that is inside another is part of it."""
        found = self.finder.files(place.below("**/*"))
        folders = {posixpath.dirname(name) for name in found.names if is_skill_file(name)}
        folders = {folder for folder in folders if folders.isdisjoint(folders_of(folder))}

        def is_stray(name: str) -> bool:
            return place.folder not in folders and folders.isdisjoint(folders_of(name))

        links = [link for link in found.bad_links if is_stray(link.name)]
        strays = Found([*filter(is_stray, found.names)], links, [*filter(is_stray, found.ignored)])
        for name in self.usable(strays):
            self.omit(name, f"in no folder that has a {SKILL_FILE}")
        return [skill for folder in sorted(folders) if (skill := self.skill(place, folder))]

    def skill(self, place: Place, folder: str) -> Prompt | None:
        main = posixpath.join(folder, SKILL_FILE)
        if not self.is_text(main):
            return None
        found = self.finder.contents(folder)
        others = [name for name in self.usable(Found(found.names, found.bad_links)) if name != main]
        return Prompt(place, folder, (main, *others))

    def usable(self, found: Found) -> list[str]:
        """The names that a build could use. The rest of what was found is noted."""
        for link in found.bad_links:
            self.omit(link.name, f"a symbolic link that {link.problem}", is_fault=True)
        for name in found.ignored:
            if not name.endswith(("__pycache__", "node_modules")):
                self.omit(name, IGNORED)
        names = []
        for name in found.names:
            if is_safe_path(name) and os.fsencode(name).decode(errors="replace") == name:
                names.append(name)
            else:
                self.omit(name, "its name cannot be that of an output", is_fault=True)
        return names

    def is_text(self, path: str) -> bool:
        """Whether a file can be a source. If it cannot, the reason is noted."""
        try:
            if "\0" not in self.source(path).text:
                return True
            reason = "it is binary"
        except MdsError as error:
            reason = error.diagnostics[0].message
        except OSError as error:
            reason = f"it cannot be read: {error.strerror}"
            if os_path.islink(self.tree.path(path)):
                reason = "a symbolic link that leads nowhere, or out of the project root"
        self.omit(path, reason, is_fault=True)
        return False

    def source(self, path: str) -> Source:
        return Source.decode(path, self.tree.read(self.tree.resolve(path), limits.SOURCE_BYTES))

    def front_matter(self, prompt: Prompt) -> dict[str, Any]:
        return LooseFrontMatter(self.source(prompt.files[0]).text).data

    def json_object(self, path: str) -> dict[str, Any] | None:
        """None if there is no such file. Raises MdsError if it is malformed."""
        if not self.tree.exists(path):
            return None
        data = read_json(Source.read(self.tree.path(path), path))
        if not isinstance(data, dict):
            raise MdsError(Diagnostic("json", "this file must hold an object", Location(path)))
        return data

    def anywhere(self, names: Iterable[str]) -> list[str]:
        """The files of these names in any folder that is in use, but for dot folders."""
        return self.in_use(f"**/{globs.any_of(map(globs.escape, names))}")

    def in_use(self, pattern: str) -> list[str]:
        """The files that a glob finds, but for those in folders that are not in use."""
        return list(filter(is_in_use, self.finder.files(pattern).names))


def is_in_use(path: str) -> bool:
    """Whether none of the folders that lead to it is for tests, examples or others' code."""
    return _NOT_IN_USE.isdisjoint(path.split("/")[:-1])


def is_skill_file(path: str) -> bool:
    return posixpath.basename(path) == SKILL_FILE


def is_readme(prompt: Prompt) -> bool:
    return posixpath.basename(prompt.path).casefold() == "readme.md"
