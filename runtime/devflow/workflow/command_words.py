"""What the words of a gate's command show of the files that it runs. No file is read here."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

# Each of these runs the file that follows its options. `run` is as in `uv run` and `go run`.
_INTERPRETER = re.compile(
    r"(?:ba|da|k|z|fi)?sh|pwsh|python[\d.]*|node|deno|bun|tsx|ts-node|ruby|perl|php|lua|Rscript"
    r"|bats|run|source|\."
)
_OPTIONS_WITH_VALUES = {
    "python": ("-W", "-X"),
    **dict.fromkeys(
        ("node", "bun", "tsx", "ts-node"), ("-r", "--require", "--import", "--loader", "--preload")
    ),
    "ruby": ("-r", "-I"),
    "perl": ("-I",),
    "php": ("-d",),
    "lua": ("-l",),
    "run": ("--with", "--python"),
}
# What may stand before the program: a wrapper, its options and numbers, and variables.
_BEFORE_PROGRAM = re.compile(r"env|exec|time|timeout|nice|nohup|xvfb-run|-.*|[\d.]+[smh]?|\w+=.*")
# Each of these takes its commands from a file that its arguments need not name.
TASK_FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "rake": ("Rakefile",),
    "tox": ("tox.ini",),
    "nox": ("noxfile.py",),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
}
# The options that name another such file.
_FILE_OPTIONS = {
    "make": ("-f", "--file", "--makefile"),
    "just": ("-f", "--justfile"),
    "task": ("-t", "--taskfile"),
    "rake": ("-f", "--rakefile"),
    "tox": ("-c", "--conf"),
    "nox": ("-f", "--noxfile"),
}
_FOLDER_OPTIONS = ("-C", "--directory", "--dir", "--prefix", "--cwd")
_TEST_FILE = re.compile(r"(?:^|/)(?:tests?|specs?|__tests__)/|(?:^|[/._-])(?:test|spec)s?[._-]")
_COMMAND_BREAK = re.compile(r"(&&|\|\||[;|&()\n])")


class _Command(NamedTuple):
    """A program with its arguments, and the folder that it starts in."""

    folder: str
    words: Sequence[str]


def named_tests(run: Sequence[str]) -> set[str]:
    """The words of a command that look like test files, as in `pytest tests/test_a.py::test_b`."""
    return {
        posixpath.normpath(path)
        for folder, words in _commands(run)
        for name in (word.partition("::")[0] for word in words)
        if _TEST_FILE.search(name)
        for path in _either(folder, name)
    }


def named_scripts(run: Sequence[str]) -> Iterator[str]:
    """The paths, from the top of the checkout, that a command would run if they exist."""
    for folder, words in _commands(run):
        for path in _scripts_among(words):
            yield from _either(folder, path)


def _either(folder: str, path: str) -> list[str]:
    """Words tell a folder only roughly, as in `cd "$TOP"`, so the path from the top counts too."""
    return [posixpath.join(folder, path), path]


def _commands(run: Sequence[str]) -> Iterator[_Command]:
    """The command itself, and roughly those in the text after an option such as `sh -c`."""
    yield _Command("", run)
    for option, text in pairwise(run):
        if re.fullmatch(r"-[a-z]*c", option):
            yield from _commands_of_shell(text)


def _commands_of_shell(text: str) -> Iterator[_Command]:
    folders = [""]  # A `cd` in parentheses ends with them.
    for piece in _COMMAND_BREAK.split(text):
        words = [word.strip("'\"") for word in piece.split()]
        if piece == "(":
            folders.append(folders[-1])
        elif piece == ")" and len(folders) > 1:
            folders.pop()
        elif len(words) == 2 and words[0] == "cd":
            folders[-1] = posixpath.join(folders[-1], words[1])
        else:
            yield _Command(folders[-1], words)


def _scripts_among(words: Sequence[str]) -> Iterator[str]:
    first = next((word for word in words if not _BEFORE_PROGRAM.fullmatch(word)), None)
    for index, word in enumerate(words):
        program = posixpath.basename(word)
        is_program = "/" in word and (word == first or word.startswith("./"))
        # No fingerprint covers `.devflow/`, so even a file that is only read there counts.
        is_shared = word.startswith(".devflow/") and not word.startswith(".devflow/local/")
        if is_program or is_shared:
            yield word
        if _INTERPRETER.fullmatch(program):
            yield from _file_after_options(program, words[index + 1 :])
        if program in TASK_FILES:
            yield from _task_files(program, words[index + 1 :])


def _file_after_options(program: str, words: Sequence[str]) -> Iterator[str]:
    with_values = _OPTIONS_WITH_VALUES.get(program.rstrip("0123456789."), ())
    for before, word in pairwise(["", *words]):
        if word == "-m":  # A module follows, and the files after it are its input.
            return
        if not (word.startswith("-") or word == "pipefail" or before in with_values):
            yield word
            return


def _task_files(program: str, arguments: Sequence[str]) -> list[str]:
    folder = posixpath.join("", *_values_of(_FOLDER_OPTIONS, arguments))
    names = [*_values_of(_FILE_OPTIONS.get(program, ()), arguments), *TASK_FILES[program]]
    return [path for name in names for path in _either(folder, name)]


def _values_of(options: Sequence[str], arguments: Sequence[str]) -> list[str]:
    """As in `-C app`, `-Capp` or `--directory=app`. What follows `--` is another program's."""
    words: list[str] = []
    for argument in takewhile(lambda argument: argument != "--", arguments):
        is_short = argument[:2] in options and len(argument) > 2
        words += [argument[:2], argument[2:]] if is_short else argument.split("=", 1)
    return [value for option, value in pairwise(words) if option in options]
