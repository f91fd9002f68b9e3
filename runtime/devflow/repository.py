"""Finding the git checkout around a folder, and running git in it. Both kits go through here."""

import os
from pathlib import Path

POINTER = ".devflow/local/origin"  # in a split worktree; it names the shared `.devflow/`


class GitError(Exception):
    pass


def root(start: Path) -> Path | None:
    """The top of the checkout that holds `start`, found without starting a process."""
    start = start.resolve()
    for folder in (start, *start.parents):
        if os.path.isfile(folder / ".git") or os.path.isfile(folder / ".git/HEAD"):
            return folder
    return None


def project_root(start: Path) -> Path | None:
    """The same, unless it is the home folder, whose `.devflow/` is not a project's."""
    top = root(start)
    return None if top == Path.home().resolve() else top


def uses_workflow(start: Path) -> bool:
    """The test that the hooks' shell gate makes."""
    top = project_root(start)
    return top is not None and ((top / ".devflow/changes").is_dir() or (top / POINTER).is_file())


def messages(folder: Path, revisions: str = "HEAD", most: int = -1) -> str:
    """Commit messages, newest first, with a NUL between them."""
    options = ("-z", "--format=%B", "--no-show-signature", f"--max-count={most}")
    return git(folder, "log", *options, "--end-of-options", revisions, "--")


def branch(folder: Path) -> str:
    return git(folder, "branch", "--show-current")


def git(folder: Path, *arguments: str, **variables: str) -> str:
    """Git's output, without the last newline. `variables` are added to its environment."""
    import subprocess  # most hooks never run git

    try:
        result = subprocess.run(
            ["git", "--no-optional-locks", *arguments],
            cwd=folder,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except OSError as error:
        raise GitError(f"cannot run git: {error.strerror}") from error
    if result.returncode:
        raise GitError("git failed: " + " ".join(result.stderr.decode(errors="replace").split()))
    return result.stdout.decode(errors="replace").rstrip("\n")
