"""What the tracker reads from a git repository."""

import os
from pathlib import Path


class GitError(Exception):
    pass


def root(start: Path) -> Path | None:
    """The top of the checkout that holds `start`, found without starting a process."""
    start = start.resolve()
    for folder in (start, *start.parents):
        if os.path.isfile(folder / ".git") or os.path.isfile(folder / ".git/HEAD"):
            return folder
    return None


def messages(folder: Path, revisions: str = "HEAD", most: int = -1) -> str:
    """Commit messages, newest first, with a NUL between them."""
    options = ("-z", "--format=%B", "--no-show-signature", f"--max-count={most}")
    return _git(folder, "log", *options, "--end-of-options", revisions, "--")


def branch(folder: Path) -> str:
    return _git(folder, "branch", "--show-current").strip()


def _git(folder: Path, *arguments: str) -> str:
    import subprocess  # the session hook needs only `root`

    try:
        result = subprocess.run(
            ["git", *arguments], cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
        )
    except OSError as error:
        raise GitError(f"cannot run git: {error.strerror}") from error
    if result.returncode:
        raise GitError(result.stderr.strip().partition("\n")[0])
    return result.stdout
