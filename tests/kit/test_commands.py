"""Every command in the built prompts is one that the real program accepts."""

import os
import re

import click
import pytest

from devflow.cli import main
from kit_support import DIST, REFERENCES, commands, needs, snippets

# Prose names these without their arguments; it does not ask for them to be run.
MENTIONS = [["scrub"]]

RECORDING_GH = """#!/bin/sh
[ "$2" = view ] && exec cat description
for body_file; do :; done
cp "$body_file" posted
"""


def parse(arguments):
    """Take a command line through click's parser without running it."""
    context, arguments = click.Context(main), list(arguments)
    while isinstance(context.command, click.Group):
        _, command, arguments = context.command.resolve_command(context, arguments)
        context = click.Context(command, parent=context)
    context.command.parse_args(context, arguments)


def unknown_gh_flags(folder, arguments):
    name = arguments[:1] if arguments[0] == "api" else arguments[:2]
    manual = folder.run("gh", "help", *name).stdout
    assert re.search(rf"USAGE\s+gh {' '.join(name)}\b", manual)
    known = re.findall(r"^ +(?:(-\w), )?(--[\w-]+)", manual, re.MULTILINE)
    flags = {word for word in arguments if word.startswith("-")}
    return flags - {flag for pair in known for flag in pair}


def test_the_prompts_call_every_command_made_for_them():
    called = {tuple(words[:2]) for words in commands("devflow") if words[0] == "tracker"}
    assert called == {("tracker", name) for name in main.get_command(None, "tracker").commands}


@pytest.mark.parametrize(
    "arguments", [words for words in commands("devflow") if words not in MENTIONS], ids=" ".join
)
def test_devflow_lines_parse(arguments):
    parse(arguments)


def test_a_wrong_devflow_line_would_be_noticed():
    with pytest.raises(click.UsageError):
        parse(["tracker", "refs", "--slug", "x"])


@needs("gh")
@pytest.mark.parametrize("arguments", commands("gh"), ids=lambda words: " ".join(words)[:50])
def test_gh_lines_use_real_flags_and_fields(folder, arguments):
    assert unknown_gh_flags(folder, arguments) == set()
    if "--json" in arguments:
        # Given no fields, gh lists the valid ones while it reads its flags, before any request.
        offered = folder.run("gh", *arguments[:2], "--json", status=1).stderr.split()
        assert set(arguments[arguments.index("--json") + 1].split(",")) <= set(offered)


@needs("gh")
def test_a_wrong_gh_line_would_be_noticed(folder):
    assert unknown_gh_flags(folder, ["issue", "create", "--title", "--slug"]) == {"--slug"}


@needs("shellcheck")
def test_shell_passes_shellcheck(folder):
    scripts = {f"{number}.sh": text for number, text in enumerate(snippets())}
    # SC2016 is about `$` in single quotes, where GraphQL's variables belong.
    folder.write(scripts).run("shellcheck", "--shell=sh", "--exclude=SC2016", *scripts)


@pytest.fixture
def post(folder, tmp_path, monkeypatch):
    """Runs the Git agent's posting block around an operation's line, with a `gh` that records."""
    [block] = [text for text in snippets(DIST / "agents/git.md") if "{body}" in text]
    folder.write({"bin/gh": RECORDING_GH})
    (folder / "bin/gh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}")
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))

    def run(operation, command, body, status=0):
        [line] = [text for text in snippets(DIST / REFERENCES / operation) if command in text]
        script = block.replace("# The operation's lines go here.", line).replace("{body}", body)
        folder.write({"post.sh": script})
        result = folder.run("sh", "post.sh", status=status)
        assert list((tmp_path / "tmp").iterdir()) == []
        return result.stdout

    return run


def test_the_posting_block_keeps_text_and_removes_secrets(folder, post):
    text = 'It\'s `id` and $(id), "quoted" \\n: '
    body, scrubbed = text + "ghp_" + "a1B2" * 9, text + "[REDACTED:github-token]\n"
    assert post("github/post-wave-report.md", "scrub ", body) == "SCRUB: 1 [github-token:1]\n"
    assert folder.read("posted") == scrubbed
    frame, emitted = post("jira/post-wave-report.md", "scrub ", body).split("\n", 1)
    assert (frame.split()[0], emitted) == ("D11-OK", scrubbed)


def test_a_failed_scrub_posts_nothing(folder, post):
    post("github/post-wave-report.md", "scrub ", "x" * (1 << 20), status=1)
    assert not (folder / "posted").exists()


def test_the_backlog_is_edited_without_being_retyped_or_lost(folder, post):
    post("github/manage-debt.md", "issue edit", "- [ ] new", status=1)
    assert not (folder / "posted").exists()
    folder.write({"description": "Notes\n- [x] done\n- [ ] open\n"})
    post("github/manage-debt.md", "issue edit", "- [ ] new")
    assert folder.read("posted") == "Notes\n- [ ] open\n- [ ] new\n"


@pytest.mark.parametrize("operation", ["github/manage-debt.md", "jira/ensure-pr-ready.md"])
def test_a_description_that_would_be_cut_is_left_alone(folder, post, operation):
    folder.write({"description": "- [ ] an open item\n" * 3200})
    assert post(operation, " edit ", "- [ ] new", status=1) == "TOO LONG\n"
    assert not (folder / "posted").exists()
