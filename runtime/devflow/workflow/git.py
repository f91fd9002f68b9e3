"""What git knows about a checkout. Nothing in `.devflow/` counts as a change."""

import hashlib
import io
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from devflow import repository
from devflow.workflow.refusals import refusal
from mdsc.diagnostics import MdsError


class Checkout(NamedTuple):
    """The files of one checkout at one moment."""

    worktree: str  # a split worktree's path from the original checkout, for which it is empty
    head: str  # empty before the first commit
    fingerprint: str
    dirty: tuple[str, ...]


def git(top: Path, *arguments: str, **variables: str) -> str:
    """Git's output. A failure is a refusal."""
    try:
        return repository.git(top, *arguments, **variables)
    except repository.GitError as error:
        raise _failure(error) from None


def try_git(top: Path, *arguments: str) -> str:
    """Git's output, or the empty string if it fails."""
    try:
        return repository.git(top, *arguments)
    except repository.GitError:
        return ""


def _cat_file(top: Path, mode: str, objects: Iterable[str]) -> bytes:
    """The answers of one `git cat-file` about many objects."""
    questions = "".join(f"{name}\n" for name in objects).encode()
    try:
        return repository.git_bytes(top, ["cat-file", mode], questions)
    except repository.GitError as error:
        raise _failure(error) from None


def _failure(error: repository.GitError) -> MdsError:
    return refusal("git", str(error), "check that `git status` works here")


def inspect(top: Path, worktree: str = "") -> Checkout:
    options = ("--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=none")
    entries = git(top, "status", *options).split("\0")
    dirty = _outside_devflow(entry[len("?? ") :] for entry in entries)
    head = resolve(top, "HEAD")
    if dirty or not head:
        return Checkout(worktree, head, fingerprint(top), dirty)
    (committed,) = tree_fingerprints(top, [f"{head}^{{tree}}"])  # This saves staging anything.
    return Checkout(worktree, head, committed, dirty)


def fingerprint(top: Path) -> str:
    """The tree hash of all unignored files, staged in a scratch index and object store."""
    paths = git(top, "rev-parse", "--git-path", "index", "--git-path", "objects")
    index, objects = (top / path for path in paths.split("\n"))
    with tempfile.TemporaryDirectory(prefix="devflow-") as scratch:
        if index.exists():
            # The copy saves hashing unchanged files. It keeps the index's time, by which git
            # spots an edit that was made in the same second.
            shutil.copy2(index, f"{scratch}/index")
        quoted = str(objects).replace("\\", "\\\\").replace('"', '\\"')

        def in_scratch(*arguments: str) -> str:
            return git(
                top,
                *("-c", "core.splitIndex=false", "-c", "core.safecrlf=false", *arguments),
                GIT_INDEX_FILE=f"{scratch}/index",
                GIT_OBJECT_DIRECTORY=scratch,
                GIT_ALTERNATE_OBJECT_DIRECTORIES=f'"{quoted}"',
            )

        try:
            in_scratch("add", "--all")
        except MdsError:
            # Git cannot stage a nested repository that has no commit yet.
            exclusions = [f":(exclude,literal){path}" for path in _empty_repositories(top)]
            in_scratch("add", "--all", "--", ".", *exclusions)
        in_scratch("rm", "-rfq", "--cached", "--sparse", "--ignore-unmatch", ".devflow")
        if (top / ".gitmodules").exists():
            # Staging took only each submodule's commit, so what still differs is edited inside one.
            edited = in_scratch("diff-files", "-z", "--name-only", "--ignore-submodules=none")
            for path in _outside_devflow(edited.split("\0")):
                if (top / path / ".git").exists():
                    entry = f"160000,{fingerprint(top / path)},{path}"
                    in_scratch("update-index", "--cacheinfo", entry)
        return in_scratch("write-tree")


def tree_fingerprints(top: Path, trees: Iterable[str]) -> Iterator[str]:
    """The fingerprint of each of these top-level trees."""
    answers = io.BytesIO(_cat_file(top, "--batch", trees))
    for header in answers:
        if header.endswith(b" missing\n"):  # as in a partial clone
            yield ""
            continue
        tree_hash, _, size = header.decode().split()
        tree = answers.read(int(size))
        answers.readline()
        yield _hash_without_devflow(tree_hash, tree)


def _hash_without_devflow(tree_hash: str, tree: bytes) -> str:
    """The hash that a tree would have without its `.devflow` entry, found without writing one."""
    if b" .devflow\0" not in tree:
        return tree_hash
    hash_bytes = len(tree_hash) // 2
    algorithm = {20: "sha1", 32: "sha256"}[hash_bytes]
    # An entry is a mode, a space, a name, a NUL and a hash in binary.
    for entry in re.finditer(rb"(?s)\d+ ([^\0]+)\0.{%d}" % hash_bytes, tree):
        if entry[1] == b".devflow":
            rest = tree[: entry.start()] + tree[entry.end() :]
            return hashlib.new(algorithm, b"tree %d\0%b" % (len(rest), rest)).hexdigest()
    return tree_hash


def _empty_repositories(top: Path) -> list[str]:
    untracked = git(top, "ls-files", "-z", "--others", "--exclude-standard").split("\0")
    nested = [path for path in untracked if path.endswith("/")]
    return [path.removesuffix("/") for path in nested if not resolve(top / path, "HEAD")]


def resolve(top: Path, revision: str) -> str:
    """The full hash of a commit, or the empty string if git does not have it."""
    options = ("--verify", "--quiet", "--end-of-options")
    return try_git(top, "rev-parse", *options, f"{revision}^{{commit}}")


def contains(top: Path, descendant: str, commit: str) -> bool:
    return try_git(top, "merge-base", descendant, commit) == commit


def changed_files(top: Path, base: str, head: str) -> tuple[str, ...]:
    names = git(top, "diff-tree", "-r", "-z", "--name-only", base, head)
    return _outside_devflow(names.split("\0"))


def files_that_lost_lines(top: Path, base: str, head: str, paths: Sequence[str]) -> list[str]:
    """Those of the paths in which a line was changed or removed, and not only added."""
    options = ("-r", "-z", "--numstat", "--ignore-all-space")
    rows = git(top, "--literal-pathspecs", "diff-tree", *options, base, head, "--", *paths)
    found = []
    for row in filter(None, rows.split("\0")):
        _, removed, path = row.split("\t", 2)
        if removed != "0":
            found.append(path)
    return found


def blobs(top: Path, commit: str, paths: Iterable[str]) -> dict[str, str]:
    """The hash of each file in a commit, or the empty string where it has no such file."""
    found = dict.fromkeys(paths, "")
    askable = [path for path in found if "\n" not in path]  # Git reads one name from each line.
    if askable:
        answers = _cat_file(top, "--batch-check=%(objectname)", (f"{commit}:{p}" for p in askable))
        for path, answer in zip(askable, answers.split(b"\n"), strict=False):
            if b" " not in answer:  # Otherwise it is "NAME missing".
                found[path] = answer.decode()
    return found


def _outside_devflow(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({path for path in paths if path and not path.startswith(".devflow/")}))
