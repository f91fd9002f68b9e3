"""Tell a session's own writes from what other people do to its outputs."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from mdsc import manifest, os_path
from mdsc.tree import folders_of
from mdsc.watch.events import Stamp, names_below, stamp


class OutputEvents(NamedTuple):
    """The events in an output folder, by path below it."""

    touched: set[str]  # outputs that someone else changed
    ours: set[str]  # the echoes of our own writes
    others: set[str]  # files that are not outputs


class WatchedOutputs:
    """The state in which each output was last seen."""

    def __init__(self, out: Path) -> None:
        self.prefix = os_path.as_prefix(os_path.realpath(out))
        self.stamps: dict[str, Stamp] = {}
        self._folders: set[str] = set()  # those that hold outputs

    @property
    def folder(self) -> str:
        return self.prefix.removesuffix("/")

    def sort_events(self, real_paths: Collection[str]) -> OutputEvents:
        paths = names_below(self.prefix, real_paths)
        temporary = {path for path in paths if "/.mdsc-" in f"/{path}"} - {manifest.NAME}
        suspects = paths & self.stamps.keys()
        others = paths - suspects - temporary
        # Moving a folder away is one event, for the folder.
        if self.folder in real_paths:
            suspects = set(self.stamps)
        elif moved := tuple(f"{path}/" for path in others & self._folders):
            suspects |= {path for path in self.stamps if path.startswith(moved)}
        touched = self.restamp(suspects)
        return OutputEvents(touched, temporary | (suspects - touched), others)

    def restamp(self, paths: Iterable[str]) -> set[str]:
        """Note the present state of these outputs. Returns those that changed."""
        changed = set()
        for path in paths:
            if path not in self.stamps:
                self._folders.update(folders_of(path))
            before, self.stamps[path] = self.stamps.get(path), stamp(self.prefix + path)
            if self.stamps[path] != before:
                changed.add(path)
        return changed

    def size_of(self, path: str) -> int:
        last_seen = self.stamps.get(path)
        return last_seen.size if last_seen else 0
