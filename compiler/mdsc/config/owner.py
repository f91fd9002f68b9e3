"""Which records of a manifest are a project's own, though its name, hosts or `out` have changed."""

import glob
import os
from collections.abc import Collection, Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from mdsc import manifest, os_path
from mdsc.config.loaded import LoadedConfig
from mdsc.config.schema import Config
from mdsc.diagnostics import MdsError
from mdsc.manifest import Manifest, ProjectEntry
from mdsc.tree import inside
from mdsc.variant_key import HOST_MATRIX, VariantKey

_NOT_SEARCHED = {".git", ".venv", "node_modules"}


class Owner(Struct, frozen=True):
    """Whoever writes to a folder. Only a project with a project file has an `entry`."""

    name: str
    entry: ProjectEntry | None = None
    folder_hash: str = ""  # what the `out` of an entry would be, if it named this folder
    is_at_home: bool = False  # The folder is the user's home.
    moves: dict[str, str] = {}  # There: how paths usually start, and where a variable puts them
    has_originals: bool = False  # What it adopts are the prompts that it was imported from.

    @classmethod
    def of_project(cls, config: LoadedConfig, out: Path) -> "Owner":
        route = route_to(config.tree.root, out)
        name = config.spec.name or route
        if config.spec.name and config.request.manifest and not config.request.for_user:
            route = name  # An installer's list may be committed, and its sources are anywhere.
        if config.request.project_text:
            return cls(name)
        declared = out_hash(config.tree.root, config.declared_out)
        entry = ProjectEntry(route, declared, tuple(sorted(config.default_hosts)))
        owner = cls(name, entry, out_hash(config.tree.root, out))
        if entry.route == "." and _is_imported(config.spec):
            owner = replace(owner, has_originals=True)
        if not (config.request.is_for_home and out == config.out):
            return owner
        hosts = config.catalog.hosts.values() if config.catalog else ()
        moves = {start: moved for host in hosts for start, moved in host.moves.items()}
        return replace(owner, is_at_home=True, moves=moves)

    @property
    def is_declared_out(self) -> bool:
        """Whether the folder is the project's `out`."""
        return self.entry is not None and self.entry.out == self.folder_hash

    @property
    def moved_folders(self) -> set[str]:
        return {os_path.as_prefix(os.path.dirname(moved)) for moved in self.moves.values()}

    def is_in_other_profile(self, path: str, folders: Collection[str]) -> bool:
        """Whether a file is where its host looks only under another value of its variable."""
        if not os.path.isabs(path):
            return path.startswith(tuple(self.moves))
        nearest = max(
            (folder for folder in folders if path.startswith(folder)), key=len, default=""
        )
        return nearest not in self.moved_folders

    def names_in(self, old: Manifest, planned: Collection[str] = ()) -> set[str]:
        """Its name, and those that it had before. A project without a name goes by its route."""
        if self.entry is None:
            return {self.name}
        names = {self.name, self.entry.route}
        for name, entry in old.projects.items():
            if name in names or entry.route != self.entry.route:
                continue
            # A home folder outlives its sources, and another project may now be in their place.
            makes_same_files = any(
                old.files[path].project == name for path in planned if path in old.files
            )
            was_declared_out = entry.out == self.folder_hash
            if self.is_declared_out or was_declared_out or makes_same_files:
                names.add(name)
        return names


def _is_imported(spec: Config) -> bool:
    """Its prompts were written for a host, or it has nothing but settings."""
    is_for_a_host = spec.written_for or any(output.written_for for output in spec.outputs)
    return bool(is_for_a_host) or not spec.outputs


def outputs_in(folder: str, config: LoadedConfig) -> list[str]:
    """The files that the project has written to a folder below its root, named from the root."""
    out = config.tree.root / folder
    try:
        found = manifest.decode(config.tree.consult(inside(folder, manifest.NAME)), out)
    except (OSError, MdsError):
        return []
    names = Owner.of_project(config, out).names_in(found)
    return [inside(folder, path) for path, record in found.files.items() if record.labels_of(names)]


def last_entry(old: Manifest, names: Collection[str]) -> ProjectEntry | None:
    return next((entry for name, entry in old.projects.items() if name in names), None)


def hosts_with_files(found: Manifest, names: Collection[str]) -> set[str]:
    labels = {label for record in found.files.values() for label in record.labels_of(names)}
    choices = (choice for label in labels for choice in VariantKey.from_label(label).choices)
    return {choice.id for choice in choices if choice.matrix == HOST_MATRIX}


def route_to(root: Path, out: Path) -> str:
    route = os_path.relpath(root, os_path.realpath(out))
    if route.strip("./"):  # It holds folders' names, which must not reach an output.
        return _short_hash(route)
    return route


def out_hash(root: Path, out: Path) -> str:
    return _short_hash(os_path.relpath(os_path.realpath(out), root))


def folders_with_manifests(root: Path, out: Path) -> list[Path]:
    """Where an earlier `out` may be: in the project, beside it, or beside the present one."""
    found = set(_folders_below(root))
    for parent in (root.parent, out.parent):
        found.update(
            (parent / name).parent for name in glob.glob(f"*/{manifest.NAME}", root_dir=parent)
        )
    return sorted({folder.resolve() for folder in found} - {out.resolve()})


def _folders_below(root: Path) -> Iterator[Path]:
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = set(subfolders) - _NOT_SEARCHED
        if manifest.NAME in files:
            yield Path(folder)


def _short_hash(path: str) -> str:
    return manifest.digest(os.fsencode(path))[:12]
