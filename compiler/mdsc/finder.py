"""Find the files and folders that a glob names, in the same way on disk and in a commit.

Symbolic links are followed while they stay inside the root. What is found behind one keeps the
name that it was reached by.
"""

import posixpath
from collections.abc import Callable, Collection
from functools import cache

from msgspec import Struct

from mdsc import globs
from mdsc.diagnostics import Diagnostic, Location, MdsError
from mdsc.ignores import IGNORE_FILE, Ignores
from mdsc.libraries import RECORD_FILE, VENDOR_FOLDER
from mdsc.tree import MANIFEST_FILE, FileType, Tree, inside, is_within, parent_of

# Links to folders of links multiply, so that a few dozen can make a billion paths.
_MOST_LINKED_FOLDERS = 10_000

_Test = Callable[[str], object]


class BadLink(Struct, frozen=True, order=True):
    """A symbolic link that cannot be followed."""

    name: str
    problem: str  # such as "leads nowhere"
    is_match: bool  # The glob asks for this very name. Otherwise it might have held matches.


class Found(Struct):
    """The result of one search. The names are sorted."""

    names: list[str] = []
    bad_links: list[BadLink] = []
    ignored: list[str] = []  # the matches that were passed over, and folders that might hold some


class _Search(Struct, frozen=True):
    """What one search looks for."""

    start: str
    matches: _Test
    could_hold_match: _Test
    wanted: FileType = FileType.FILE
    skips_ignored: bool = True
    skips_litter: bool = True


class _Folder(Struct, frozen=True):
    """A folder that a search has yet to list."""

    name: str
    route: tuple[str, ...]  # the real folders that led here, ending with this one
    outputs: frozenset[str]  # what the manifests in those folders list


class Finder:
    """Searches one state of a tree. A glob enters an output folder only if it starts there."""

    def __init__(
        self,
        tree: Tree,
        output_folders: Collection[str] = (),
        outputs_in: Callable[[str], Collection[str]] = lambda folder: (),
    ) -> None:
        """`outputs_in` names the files that were built into any other folder with a manifest."""
        self._tree = tree
        self._output_folders = output_folders
        self._outputs_in = cache(lambda folder: frozenset(outputs_in(folder)))
        self._listings: dict[str, dict[str, FileType]] = {}
        self._contents: dict[str, Found] = {}
        self._ignores = Ignores(tree, self._has_ignore_file)

    def files(self, pattern: str) -> Found:
        """The files that a glob matches. A plain path is taken at its word."""
        if not globs.is_glob(pattern):
            return Found([globs.unescape(pattern)])
        return self._run(_search_for(pattern, FileType.FILE))

    def folders(self, pattern: str) -> Found:
        """The folders that a glob or a plain path names. It has no `/` at its end."""
        if globs.is_glob(pattern):
            return self._run(_search_for(pattern, FileType.FOLDER))
        name = globs.unescape(pattern)
        return Found([name] if self.is_folder(name) else [])

    def contents(self, folder: str) -> Found:
        """All that a folder ships: dot files too, but no partials, litter or ignored files."""
        if folder not in self._contents:
            self._contents[folder] = self._run(_Search(folder, matches=bool, could_hold_match=bool))
        return self._contents[folder]

    def is_folder(self, name: str) -> bool:
        try:
            return self._type_of(self._tree.resolve(name)) is FileType.FOLDER
        except OSError:
            return False

    def outputs_in(self, real_folder: str) -> frozenset[str]:
        """The project's own files, among those that a manifest in this very folder lists."""
        if MANIFEST_FILE not in self._listing(real_folder):
            return frozenset()
        return self._outputs_in(real_folder)

    def _run(self, search: _Search) -> Found:
        found = Found()
        try:
            start = self._tree.resolve(search.start)
        except PermissionError:
            return Found(bad_links=[BadLink(search.start, "leads out of the project root", True)])
        except OSError:
            return found
        closed = [folder for folder in self._output_folders if not is_within(start, folder)]
        # Every glob starts in the root or below it, so to start there is not to ask for outputs.
        outputs = frozenset() if start else self.outputs_in("")
        waiting, linked_folders = [_Folder(search.start, (start,), outputs)], 0
        while waiting:
            folder = waiting.pop()
            waiting += self._search_folder(folder, search, closed, found)
            if folder.name != folder.route[-1] and len(folder.route) > 1:
                linked_folders += 1
            if linked_folders > _MOST_LINKED_FOLDERS:
                message = f"links here lead to over {_MOST_LINKED_FOLDERS:,} folders, the limit"
                raise MdsError(Diagnostic("limit", message, Location(search.start or ".")))
        return Found(sorted(found.names), sorted(found.bad_links), sorted(found.ignored))

    def _search_folder(
        self, folder: _Folder, search: _Search, closed: list[str], found: Found
    ) -> list[_Folder]:
        """Add one folder's matches to `found`. Returns the folders in it that need searching."""
        subfolders = []
        for last, listed_type in self._listing(folder.route[-1]).items():
            name = inside(folder.name, last)
            is_match = bool(search.matches(name)) and not globs.is_partial(name)
            could_hold_match = listed_type is not FileType.FILE and search.could_hold_match(name)
            if not (is_match or could_hold_match) or last in (RECORD_FILE, MANIFEST_FILE):
                continue
            place = inside(folder.route[-1], last)
            real, file_type, problem = place, listed_type, None
            if listed_type is FileType.LINK:
                real, file_type, problem = self._follow(place, folder.route)
            if ".git" in real.split("/") or any(is_within(real, out) for out in closed):
                continue
            if file_type is FileType.FOLDER and self._is_library(place):
                continue
            if self._is_ignored(place, real, file_type, search, folder.route[0]):
                found.ignored.append(name)
            elif problem:
                # A loop is known to be a folder, and all that it holds has another name.
                is_fault = is_match and file_type is FileType.LINK
                found.bad_links.append(BadLink(name, problem, is_fault))
            elif not self._is_built(real, file_type, folder.outputs):
                if is_match and file_type is search.wanted:
                    found.names.append(name)
                if could_hold_match and file_type is FileType.FOLDER:
                    outputs = self._with_outputs_in(real, folder.outputs)
                    subfolders.append(_Folder(name, (*folder.route, real), outputs))
        return subfolders

    def _is_built(self, real: str, file_type: FileType, outputs: frozenset[str]) -> bool:
        """Whether this is an output, or a folder that holds nothing else."""
        if file_type is not FileType.FOLDER:
            return real in outputs
        outputs = self._with_outputs_in(real, outputs)
        if not outputs or not self._listing(real):
            return False
        return all(
            last == MANIFEST_FILE or self._is_built(inside(real, last), listed_type, outputs)
            for last, listed_type in self._listing(real).items()
        )

    def _with_outputs_in(self, real_folder: str, outputs: frozenset[str]) -> frozenset[str]:
        more = self.outputs_in(real_folder)
        return outputs | more if more else outputs

    def _follow(self, link: str, route: tuple[str, ...]) -> tuple[str, FileType, str | None]:
        """Where a link leads, what is there, and why it cannot be followed, if that is so."""
        try:
            real = self._tree.resolve(link)
        except PermissionError:
            return link, FileType.LINK, "leads out of the project root"
        except OSError:
            return link, FileType.LINK, "leads nowhere"
        file_type = self._type_of(real)
        if file_type is None or file_type is FileType.LINK:
            return real, FileType.LINK, "leads nowhere"
        if any(is_within(folder, real) for folder in route):
            return real, file_type, "leads back to a folder that holds it"
        return real, file_type, None

    def _is_ignored(
        self, place: str, real: str, file_type: FileType, search: _Search, start: str
    ) -> bool:
        """`place` is where a name really is, and `real` is where it leads if it is a link."""
        if not search.skips_ignored:
            return False
        is_folder = file_type is not FileType.FILE
        if self._ignores.covers(place, is_folder=is_folder, litter=search.skips_litter):
            return True
        if real in (place, ""):
            return False
        return self._ignores.covers_route(real, is_folder=is_folder, start=start)

    def _is_library(self, folder: str) -> bool:
        """A glob enters the copy of a library only if it starts there."""
        return parent_of(folder) == VENDOR_FOLDER and RECORD_FILE in self._listing(folder)

    def _has_ignore_file(self, folder: str) -> bool:
        return self._listing(folder).get(IGNORE_FILE) is FileType.FILE

    def _type_of(self, real: str) -> FileType | None:
        if not real:
            return FileType.FOLDER
        folder, last = posixpath.split(real)
        return self._listing(folder).get(last)

    def _listing(self, real_folder: str) -> dict[str, FileType]:
        if real_folder not in self._listings:
            self._listings[real_folder] = self._tree.listing(real_folder)
        return self._listings[real_folder]


def _search_for(pattern: str, wanted: FileType) -> _Search:
    return _Search(
        start=globs.fixed_part(pattern),
        matches=globs.matcher(pattern, dots=False),
        could_hold_match=globs.folder_matcher(pattern),
        wanted=wanted,
        skips_ignored=globs.has_wildcard(pattern),
        # A glob such as `*.pyc` asks for litter, and only one that takes everything does not.
        skips_litter=posixpath.basename(pattern) in ("*", "**", ".*", "*.*"),
    )
