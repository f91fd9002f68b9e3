"""Where a project's files are, seen from the original checkout or from a split worktree."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from devflow.repository import POINTER, project_root
from devflow.workflow.refusals import refusal

LOCK_SECONDS = 5


class Project(NamedTuple):
    top: Path  # this checkout
    origin: Path  # the checkout that holds the shared `.devflow/`

    @classmethod
    def around(cls, cwd: Path) -> "Project":
        """The repository around a folder, whether or not it is a devflow project yet."""
        top = project_root(cwd)
        if top is None:
            hint = "run this in a git repository other than your home folder, or `git init` first"
            raise refusal("no-repository", "this folder is not in a project's repository", hint)
        if not (top / POINTER).is_file():
            return cls(top, top)
        shared = top / os.fsdecode((top / POINTER).read_bytes().strip())
        if not (shared / "changes").is_dir():
            message = f"this worktree belongs to {shared}, which is gone"
            raise refusal("no-origin", message, f"write the new path of that folder in {POINTER}")
        return cls(top, shared.resolve().parent)

    @classmethod
    def find(cls, cwd: Path) -> "Project":
        project = cls.around(cwd)
        if not (project.folder / "changes").is_dir():
            hint = "open a change with `devflow new NAME --kind build|quick|review`"
            raise refusal("no-project", "this repository is not a devflow project", hint)
        return project

    @property
    def folder(self) -> Path:
        return self.origin / ".devflow"

    @property
    def journal(self) -> Path:
        return self.folder / "local/journal.jsonl"

    @property
    def worktree(self) -> str:
        return "" if self.top == self.origin else os.path.relpath(self.top, self.origin)

    def change(self, name: str) -> Path:
        return self.folder / "changes" / name

    def changes(self) -> list[str]:
        folders = (self.folder / "changes").iterdir()
        return sorted(each.name for each in folders if each.is_dir() and each.name[0] != ".")

    def show(self, path: Path) -> str:
        """A path as someone at the top of this checkout would type it."""
        return os.path.relpath(path, self.top)

    def require_original(self, verb: str) -> None:
        if self.worktree:
            hint = f"run this in the original checkout, {self.show(self.origin)}"
            raise refusal("in-worktree", f"you cannot {verb} in a split worktree", hint)

    @contextmanager
    def lock(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        lock = FileLock(local_folder(self.origin) / "lock")
        try:
            lock.acquire(timeout=LOCK_SECONDS, poll_interval=0.005)
        except Timeout:
            message = f"another devflow command has held the lock for {LOCK_SECONDS} seconds"
            raise refusal("locked", message, "try again when it has ended") from None
        try:
            yield
        finally:
            lock.release()


def local_folder(top: Path) -> Path:
    """Make a checkout's `.devflow/local/`, which hides itself from git."""
    folder = top / ".devflow/local"
    ignore = folder / ".gitignore"
    if not ignore.exists() or not ignore.stat().st_size:
        folder.mkdir(parents=True, exist_ok=True)
        ignore.write_bytes(b"*\n")
    return folder
