"""A rule's imports and links lead to the same files, in whichever folder a host has the rule."""

import posixpath
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hosts_support import build
from import_support import imported

FILES = dict.fromkeys(("README.md", "api/README.md", "docs/a b.md", "docs/s.md"), "Text.\n")


@pytest.mark.parametrize(
    ("source", "text", "host", "output", "expected"),
    [
        ("api/CLAUDE.md", "@README.md", "gemini", "GEMINI.md", "@api/README.md"),
        ("api/CLAUDE.md", "@../docs/s.md", "codex", "AGENTS.md", "`docs/s.md`"),
        ("api/CLAUDE.md", "@README.md", "codex", "AGENTS.md", "`api/README.md`"),
        ("api/CLAUDE.md", "@app.post", "codex", "AGENTS.md", "`@app.post`"),
        ("api/CLAUDE.md", "@~/mine.md", "gemini", "GEMINI.md", "@~/mine.md"),
        ("api/CLAUDE.md", "@../../up.md", "gemini", "GEMINI.md", "@../../up.md"),
        (".claude/CLAUDE.md", "@../docs/s.md", "gemini", "GEMINI.md", "@docs/s.md"),
        ("GEMINI.md", "@docs/s.md", "claude", ".claude/rules/GEMINI.md", "@../../docs/s.md"),
        (".claude/rules/a.md", "@docs/s.md", "gemini", "GEMINI.md", "@docs/s.md"),
        (".claude/rules/web/a.md", "@../../../docs/s.md", "gemini", "GEMINI.md", "@docs/s.md"),
    ],
)
def test_an_import_follows_its_file(folder, source, text, host, output, expected):
    imported(folder.write(FILES | {source: f"See {text} now.\n"}), "--host", host)
    assert f"See {expected} now." in folder.read(output)


@pytest.mark.parametrize(
    ("source", "link", "host", "output", "expected"),
    [
        ("api/CLAUDE.md", "README.md#top", "codex", "AGENTS.md", "api/README.md#top"),
        ("api/CLAUDE.md", "../docs/a%20b.md", "codex", "AGENTS.md", "docs/a%20b.md"),
        ("api/CLAUDE.md", "../docs/", "codex", "AGENTS.md", "docs/"),
        (
            "api/CLAUDE.md",
            "../docs/s.md",
            "cursor",
            ".cursor/rules/api/CLAUDE.mdc",
            "../../../docs/s.md",
        ),
        (".claude/rules/a.md", "../../docs/s.md", "codex", "AGENTS.md", "docs/s.md"),
        (".github/copilot-instructions.md", "../docs/s.md", "codex", "AGENTS.md", "docs/s.md"),
        (".github/copilot-instructions.md", "docs/s.md", "codex", "AGENTS.md", "docs/s.md"),
    ],
)
def test_a_link_follows_its_file_and_is_not_called_dead(
    folder, source, link, host, output, expected
):
    text = f"See [it]({link}), and `[code](../x.md)`.\n"
    imported(folder.write(FILES | {source: text}), "--host", host)
    assert f"See [it]({expected}), and `[code](../x.md)`." in folder.read(output)
    assert "link-broken" not in folder.mdsc("check").stderr


def test_a_dead_link_is_reported_with_the_path_that_it_means(folder):
    files = {"CLAUDE.md": "[It](lost.md)\n", "pkg/api/CLAUDE.md": "See [it](../gone.md).\n"}
    imported(folder.write(files), "--host", "codex")
    report = folder.mdsc("check", "--format", "json").stdout
    assert "leads to lost.md" in report
    assert "leads to pkg/gone.md" in report
    assert "did you mean" not in report


def test_a_rule_that_never_stood_in_a_repository_keeps_its_paths(folder):
    config = "hosts: [gemini]\noutputs: [{from: a.md, kind: rule}]"
    folder.write({"mdsc.yaml": config, "a.md": "See @./docs/s.md now.\n"}).mdsc("build")
    assert "See @./docs/s.md now." in folder.read("dist/GEMINI.md")


FOLDERS = st.lists(st.sampled_from(["a", "b"]), min_size=1, max_size=3).map("/".join)


@settings(max_examples=40)
@given(FOLDERS, FOLDERS, st.sampled_from(["codex", "copilot", "cursor", "gemini"]))
def test_a_link_leads_to_one_file_from_wherever_the_rule_is(folder, home, target_folder, host):
    target = f"{target_folder}/x.md"
    config = f"outputs: [{{from: r.md, kind: rule, file: {home}/CLAUDE.md}}]"
    folder.write({"mdsc.yaml": config, "r.md": f"[it]({posixpath.relpath(target, home)})\n"})
    [(path, data)] = build(folder, host).files.items()
    [link] = re.findall(r"\[it\]\((.*)\)", data.decode())
    assert posixpath.normpath(posixpath.join(posixpath.dirname(path), link)) == target
