"""A rule's imports and links lead to the same files, in whichever folder a host has the rule."""

import posixpath
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hosts_support import build
from import_support import imported, link
from support import Folder

FILES = dict.fromkeys(("README.md", "api/README.md", "docs/a b.md", "docs/s.md"), "Text.\n")


@pytest.mark.parametrize(
    ("source", "text", "host", "output", "expected"),
    [
        ("api/CLAUDE.md", "@README.md", "gemini", "GEMINI.md", "@api/README.md"),
        ("api/CLAUDE.md", "@../docs/s.md", "codex", "AGENTS.md", "`docs/s.md`"),
        ("api/CLAUDE.md", "@README.md", "codex", "AGENTS.md", "`api/README.md`"),
        ("api/CLAUDE.md", "@app.post", "codex", "AGENTS.md", "`@app.post`"),
        ("api/CLAUDE.md", "@types/chart.js", "gemini", "GEMINI.md", "@types/chart.js"),
        ("api/CLAUDE.md", "@./local.cfg", "gemini", "GEMINI.md", "@api/local.cfg"),
        ("GEMINI.md", "@local.md", "claude", ".claude/rules/GEMINI.md", "@../../local.md"),
        ("GEMINI.md", "@.mcp.json", "claude", ".claude/rules/GEMINI.md", "@../../.mcp.json"),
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
    ("source", "address", "host", "output", "expected"),
    [
        ("api/CLAUDE.md", "README.md#top", "codex", "AGENTS.md", "api/README.md#top"),
        ("api/CLAUDE.md", "../docs/a%20b.md", "codex", "AGENTS.md", "docs/a%20b.md"),
        ("api/CLAUDE.md", "docs/s.md", "codex", "AGENTS.md", "docs/s.md"),
        ("api/CLAUDE.md", "url", "codex", "AGENTS.md", "url"),
        ("api/CLAUDE.md", "..", "codex", "AGENTS.md", "."),
        ("GEMINI.md", "docs/s.md", "claude", ".claude/rules/GEMINI.md", "../../docs/s.md"),
        (".github/copilot-instructions.md", "./docs/s.md", "codex", "AGENTS.md", "./docs/s.md"),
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
    folder, source, address, host, output, expected
):
    text = f"See [it]({address}), and `[code](../x.md)`.\n"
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


def test_a_rule_of_a_pack_keeps_its_paths(folder):
    imported(folder.write(FILES | {"rules/a.md": "See @../docs/s.md now.\n"}), "--host", "gemini")
    assert "See @../docs/s.md now." in folder.read("dist/GEMINI.md")


def test_no_path_depends_on_an_ignored_file_or_on_an_earlier_build(folder):
    config = "out: .\nhosts: [claude, gemini]\noutputs:\n- {from: 'p/**/*.md', kind: rule}\n"
    files = {".gitignore": "local.md\n", "api/local.md": "Mine.\n", "p/api/GEMINI.md": "Hi.\n"}
    folder.write(
        {"mdsc.yaml": config, "p/api/CLAUDE.md": "See [it](local.md) @GEMINI.md\n", **files}
    )
    folder.mdsc("build")
    assert "See [it](local.md) @api/GEMINI.md" in folder.read("GEMINI.md")
    folder.write({"api/local.md": None}).mdsc("check")


def test_an_import_from_the_root_is_written_from_the_rules_new_folder(folder):
    rule = '---\napplyTo: "**"\n---\nSee #file:docs/s.md now.\n'
    files = FILES | {".github/instructions/a.instructions.md": rule}
    imported(folder.write(files), "--host", "claude")
    assert "See @../../docs/s.md now." in folder.read(".claude/rules/a.md")


@pytest.mark.parametrize("settings", [".mcp.json", ".codex/config.toml", ".codex/"])
def test_a_link_to_settings_is_the_same_before_and_after_a_build_writes_them(folder, settings):
    servers = '{"mcpServers": {"a": {"command": "x"}}}'
    folder.write({"GEMINI.md": f"[it]({settings})\n", ".gemini/settings.json": servers})
    imported(folder, "--host", "claude")
    folder.mdsc("check")
    assert f"[it](../../{settings})" in folder.read(".claude/rules/GEMINI.md")


@pytest.mark.parametrize(
    ("files", "address", "expected"),
    [
        ({".gitignore": "*.log", "api/logs/a.log": ""}, "logs/", "logs/"),
        ({".gitignore": "*.log", "api/logs/a.log": "", "api/logs/b/c": ""}, "logs/", "api/logs/"),
        ({".gitignore": "build/", "api/build": ""}, "build", "api/build"),
        ({"api/.gitignore": "*\n!*/\n!.gitignore\n!CLAUDE.md", "api/x.md": ""}, "x.md", "x.md"),
        ({"api/lib/.git": "gitdir: elsewhere", "api/lib/x.md": ""}, "lib/x.md", "lib/x.md"),
        ({"api/lib/.git": "gitdir: elsewhere", "api/lib/x.md": ""}, "lib/", "lib/"),
    ],
)
def test_only_what_a_clone_has_moves_a_link(folder, files, address, expected):
    imported(folder.write(files | {"api/CLAUDE.md": f"[it]({address})\n"}), "--host", "codex")
    assert f"[it]({expected})" in folder.read("AGENTS.md")


def test_a_file_beyond_a_link_out_of_the_project_does_not_count(folder, home):
    Folder(home).write({".gitignore": "x\n", "notes.txt": "Mine.\n"})
    link(folder.write({"api/CLAUDE.md": "See @mine/notes.txt\n"}), "api/mine", home)
    imported(folder, "--host", "gemini")
    assert "See @mine/notes.txt" in folder.read("GEMINI.md")


def test_an_import_that_now_reaches_other_hosts_rules_is_reported(folder):
    config = """\
out: .
hosts: [claude, codex, gemini]
outputs:
  - {from: a.md, kind: rule}
  - {from: p/GEMINI.md, kind: rule, written_for: gemini, when: 'host.id != "codex"'}
"""
    folder.write({"mdsc.yaml": config, "a.md": "Be brief.\n", "p/GEMINI.md": "@AGENTS.md\n"})
    assert "imports AGENTS.md, so claude loads rules twice" in folder.mdsc("build").stderr


FOLDERS = st.lists(st.sampled_from(["a", "b"]), min_size=1, max_size=3).map("/".join)


@settings(max_examples=40)
@given(FOLDERS, FOLDERS, st.sampled_from(["codex", "copilot", "cursor", "gemini"]))
def test_a_link_leads_to_one_file_from_wherever_the_rule_is(folder, home, target_folder, host):
    target = f"{target_folder}/x.md"
    config = f"out: .\noutputs: [{{from: r.md, kind: rule, file: {home}/CLAUDE.md}}]"
    folder.write({"mdsc.yaml": config, "r.md": f"[it]({posixpath.relpath(target, home)})\n"})
    [(path, data)] = build(folder.write({target: "Text.\n"}), host).files.items()
    [address] = re.findall(r"\[it\]\((.*)\)", data.decode())
    assert posixpath.normpath(posixpath.join(posixpath.dirname(path), address)) == target
