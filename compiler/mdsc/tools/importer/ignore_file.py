"""Keep git from ignoring a copy, since the rule that takes its original back does not reach it."""

import os
import subprocess
from collections.abc import Collection

from mdsc import git, globs
from mdsc.ignores import IGNORE_FILE, Ignores
from mdsc.tools.importer.repository import is_in_checkout
from mdsc.tree import Tree, all_folders_of, parent_of

_COMMENT = "# These are sources, although a rule elsewhere would have git ignore them.\n"


def ignore_file_for(tree: Tree, folder: str, copies: Collection[str]) -> dict[str, bytes]:
    """An ignore file for the folder of the copies, by its path; or nothing, if none is needed."""
    if not copies:
        return {}
    own_path, folders = f"{folder}/{IGNORE_FILE}", all_folders_of(copies) - {folder}
    names = sorted([*folders, *copies, own_path])
    ignores, by_git = Ignores(tree), _ignored_by_git(tree, names)
    lines = ""
    for name in names:
        is_own_rule = name in by_git and parent_of(name) not in by_git
        if is_own_rule or ignores.covers(name, is_folder=name in folders):
            lines += f"!{globs.escape(name.removeprefix(folder))}\n"
    return {own_path: (_COMMENT + lines).encode()} if lines else {}


def _ignored_by_git(tree: Tree, names: list[str]) -> set[str]:
    """Git also knows a user's own lists, and those above the project."""
    if not is_in_checkout(tree):
        return set()
    question = b"".join(os.fsencode(name) + b"\0" for name in names)
    process = git.start(tree.root, "check-ignore", "--stdin", "-z", stderr=subprocess.DEVNULL)
    answer, _ = process.communicate(question)
    return set(os.fsdecode(answer).split("\0"))
