"""What git knows about a checkout. Nothing in `.devflow/` counts as a change."""

import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from devflow import repository
from devflow.workflow.refusals import refusal


class Checkout(NamedTuple):
    worktree: str  # a split worktree's path from the original checkout, for which it is empty
    head: str  # empty before the first commit
    fingerprint: str
    dirty: tuple[str, ...]


def git(top: Path, *arguments: str, check: bool = True, **variables: str) -> str:
    """Git's output. A failure is a refusal, or without `check` the empty string."""
    try:
        return repository.git(top, *arguments, **variables)
    except repository.GitError as error:
        if check:
            raise refusal("git", str(error), "check that `git status` works here") from None
        return ""


def inspect(top: Path, worktree: str = "") -> Checkout:
    options = ("--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=none")
    dirty = _ours([entry[3:] for entry in git(top, "status", *options).split("\0")])
    return Checkout(worktree, resolve(top, "HEAD"), fingerprint(top, clean=not dirty), dirty)


def fingerprint(top: Path, *, clean: bool = False) -> str:
    """The tree hash of all unignored files, staged in a scratch index and object store."""
    paths = git(top, "rev-parse", "--git-path", "index", "--git-path", "objects")
    index, objects = (top / path for path in paths.split("\n"))
    with tempfile.TemporaryDirectory(prefix="devflow-") as scratch:
        if index.exists():
            # The copy saves hashing unchanged files; git needs its time to spot a same-second edit.
            shutil.copy2(index, f"{scratch}/index")
        quoted = str(objects).replace("\\", "\\\\").replace('"', '\\"')

        def staging(*arguments: str) -> str:
            return git(
                top,
                *("-c", "core.splitIndex=false", "-c", "core.safecrlf=false", *arguments),
                check=True,
                GIT_INDEX_FILE=f"{scratch}/index",
                GIT_OBJECT_DIRECTORY=scratch,
                GIT_ALTERNATE_OBJECT_DIRECTORIES=f'"{quoted}"',
            )

        if not clean:
            staging("add", "--all")
        staging("rm", "-rfq", "--cached", "--sparse", "--ignore-unmatch", ".devflow")
        return staging("write-tree")


def resolve(top: Path, revision: str) -> str:
    """The full hash of a commit, or the empty string."""
    arguments = ("--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    return git(top, "rev-parse", *arguments, check=False)


def contains(top: Path, descendant: str, commit: str) -> bool:
    return git(top, "merge-base", descendant, commit, check=False) == commit


def changed_files(top: Path, base: str, head: str) -> tuple[str, ...]:
    return _ours(git(top, "diff-tree", "-r", "-z", "--name-only", base, head).split("\0"))


def _ours(paths: list[str]) -> tuple[str, ...]:
    return tuple(sorted({path for path in paths if path and not path.startswith(".devflow/")}))
