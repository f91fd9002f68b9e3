"""`diff` and `why` on a project that is built for two hosts."""

import json

import pytest

from review_support import causes, diff, edit

CONFIG = """\
hosts: [claude, codex]
custom_hosts: {codex: codex.yaml, acme: acme.yaml}
outputs:
  - {from: agents/*.mds, kind: agent}
  - {from: commands/*.mds, kind: command}
budgets:
  - {name: agent, files: agents/*.md, bytes: 500}
  - {name: load, sum: [agents/a.md, commands/go.md], bytes: 900}
guards:
  - {name: care, files: "**/*.md", where: Deploy, require: Check, bad: Deploy}
goldens:
  - {files: agents/*.md, frozen: true}
  - {files: commands/*.md}
hooks:
  - {event: stop, run: echo done, timeout: 5}
"""
AGENT = """\
---
description: Deploys.
color: red
tools: Read, Grep
---
Match "\\d+" first.
Deploy it.

Check it.
"""
FILES = {
    "mdsc.yaml": CONFIG,
    "codex.yaml": "agent:\n  limits: {body: {chars: 300}}\n",
    "acme.yaml": "agent: {path: '.acme/{name}.json', layout: acme.j2}\n",
    "acme.j2": "{{ dict(front_matter, prompt=body) | json -}}\n",
    "agents/a.mds": AGENT,
    "commands/go.mds": "---\ndescription: Goes.\nmodel: opus\n---\nDeploy $ARGUMENTS.\nCheck.\n",
}
CLAUDE, CODEX = ".claude/agents/a.md", ".codex/agents/a.toml"
RAISED = "codex's limit on the body of each agent was raised from 300 to 301 chars"


@pytest.fixture
def hosted(folder):
    folder.write(FILES).mdsc("golden", "accept", "--thaw", "**")
    folder.commit()
    return folder


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("mdsc.yaml", "bytes: 500", "bytes: 501", "budget `agent` was raised from 500 to 501"),
        ("mdsc.yaml", ", frozen: true", "", "no longer frozen: agents/a.md"),
        ("mdsc.yaml", "  - {files: commands/*.md}\n", "", "no golden holds commands/go.md"),
        ("mdsc.yaml", "claude, codex", "claude", "the host `codex` was dropped"),
        ("mdsc.yaml", "command}", "command, allow: shell}", "`allow` gained `shell` for commands/"),
        ("mdsc.yaml", "codex: codex.yaml, ", "", "of each agent was removed; it was 300 chars"),
        ("codex.yaml", "300", "301", RAISED),
        ("codex.yaml", "agent:", "chains: {AGENTS.md: 40000}\nagent:", "32768 to 40000 bytes"),
        (
            "codex.yaml",
            "agent:",
            "command: {path: 'c/{name}'}\nagent:",
            "`commands` is now supported on codex",
        ),
        ("mdsc.yaml", "command}", "command, written_for: claude}", "as written for claude"),
        ("commands/go.mds", "model: opus", "hosts: {codex: false}", "`hosts` now keeps codex"),
        ("commands/go.mds", "Deploy", "Ship", "guard `care` no longer reads commands/go.md"),
    ],
)
def test_what_loosens(hosted, file, old, new, message):
    edit(hosted, file, old, new)
    [found] = diff(hosted, "--fail-on-loosen", status=1)["loosened"]
    assert message in found["message"]


def test_a_scope_that_narrows_on_the_second_host_alone(hosted):
    text = '@if host.id == "claude":\nDeploy $ARGUMENTS.\n@end'
    edit(hosted, "commands/go.mds", "Deploy $ARGUMENTS.", text)
    [found] = diff(hosted)["loosened"]
    assert found["message"] == "guard `care` no longer reads commands/go.md on codex"
    assert diff(hosted, "--host", "claude")["loosened"] == []


def test_a_lower_limit_and_one_more_host_do_not_loosen(hosted):
    edit(hosted, "codex.yaml", "300", "299")
    edit(hosted, "mdsc.yaml", "claude, codex", "claude, codex, cursor")
    assert diff(hosted)["loosened"] == []


def test_one_edit_is_one_change_with_each_hosts_room(hosted):
    edit(hosted, "agents/a.mds", "Check it", "Check it twice")
    report = diff(hosted)
    assert causes(report) == [("agents/a.mds:9", [CLAUDE, CODEX])]
    assert report["changes"][0]["variants"] == ["host=claude", "host=codex"]
    assert report["matrices"]["host"]["providers"] == ["claude", "codex"]
    hosted.mdsc("build", "--no-check")
    agent, load = ({use["subject"]: use for use in budget["loads"]} for budget in report["budgets"])
    for path in (CLAUDE, CODEX):
        size = len(hosted.read(f"dist/{path}"))
        assert (agent[path]["before"], agent[path]["room"]) == (size - 6, 500 - size)
    assert sorted(load) == ["host=claude", "host=codex"]
    assert causes(diff(hosted, "--host", "acme")) == [("agents/a.mds:9", [".acme/a.json"])]


@pytest.mark.parametrize(
    ("file", "old", "new", "host", "cause"),
    [
        ("acme.j2", "prompt=", "text=", "acme", "acme.j2:1"),
        ("codex.yaml", "}}\n", "}}\n  fixed: {effort: low}\n", "codex", "codex.yaml:3"),
        ("mdsc.yaml", "timeout: 5", "timeout: 6", "codex", "mdsc.yaml:15"),
        ("agents/a.mds", "Deploys", "Ships", "codex", "agents/a.mds:2"),
    ],
)
def test_causes(hosted, file, old, new, host, cause):
    edit(hosted, file, old, new)
    assert [place for place, _ in causes(diff(hosted, "--host", host))] == [cause]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("hosts:", "prefix: team-\nhosts:", "mdsc.yaml:1"),
        ("kind: agent}", "kind: agent, name: 'my-{name}'}", "mdsc.yaml:4"),
    ],
)
def test_the_key_that_renames_prompts_is_the_cause_of_their_moves(hosted, old, new, cause):
    edit(hosted, "mdsc.yaml", old, new)
    report = diff(hosted)
    assert {change["kind"] for change in report["changes"]} == {"edited", "moved"}
    assert {place for place, _ in causes(report)} == {cause}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "outputs:\n- {from: r/*.md, kind: rule}\n",
            "prefix: t-\noutputs:\n- {from: '**/x.md', kind: rule}\n",
        ),
        (
            "outputs:\n- from: [a.md, r/x.md]\n  to: a/{name}.md\n- from: [b.md]\n  to: b/{name}.md\n",
            "outputs:\n- from: [a.md]\n  to: a/{name}.md\n- from: [b.md, r/x.md]\n  to: b/{name}.md\n",
        ),
    ],
)
def test_a_key_that_moved_nothing_is_not_blamed(folder, before, after):
    sources = {name: f"Text of {name}.\n" for name in ("a.md", "b.md", "r/x.md")}
    folder.write({"mdsc.yaml": f"hosts: [claude]\n{before}", **sources}).commit()
    report = diff(folder.write({"mdsc.yaml": f"hosts: [claude]\n{after}"}))
    assert [place for place, _ in causes(report)] == ["r/x.md:0"]


def test_a_value_on_a_later_line_than_its_key_is_blamed_for_a_move(folder):
    config = "outputs:\n- from: a.md\n  to:\n    one.md\n"
    folder.write({"mdsc.yaml": config, "a.md": "Text.\n"}).commit()
    edit(folder, "mdsc.yaml", "one", "two")
    assert causes(diff(folder)) == [("mdsc.yaml:3", ["two.md"])]


def test_a_renamed_skill_moves_within_each_host(folder):
    config = "hosts: [claude, codex]\noutputs: [{from: 'skills/*/', kind: skill}]"
    skill = "---\nname: a\ndescription: Tidies the code.\n---\nTidy up, and then say so.\n"
    folder.write({"mdsc.yaml": config, "skills/a/SKILL.md": skill}).commit()
    folder.run("git", "mv", "skills/a", "skills/b")
    moves = {file["path"]: file["moved_from"] for file in diff(folder)["files"]}
    for host in (".agents", ".claude"):
        assert moves[f"{host}/skills/b/SKILL.md"] == f"{host}/skills/a/SKILL.md"


def test_a_prompt_is_followed_by_its_source_however_much_of_its_text_changed(hosted):
    edit(hosted, "mdsc.yaml", "hosts:", "prefix: team-\nhosts:")
    hosted.write({"commands/go.mds": "---\ndescription: Quite new.\n---\nAll other words.\n"})
    moves = {file["path"]: file["moved_from"] for file in diff(hosted)["files"]}
    assert moves[".claude/commands/team-go.md"] == ".claude/commands/go.md"


def test_a_file_that_a_host_refuses_is_not_shown_as_removed(hosted):
    edit(hosted, "agents/a.mds", "Check it", "Check " * 60)
    assert "over codex's limit of 300" in hosted.mdsc("diff", status=1).stderr


@pytest.mark.parametrize(
    ("host", "name", "path", "lines"),
    [
        ("claude", "agents/a.md", CLAUDE, {"Deploys": 2, "Grep": 4, "Match": 6, "Check": 9}),
        ("codex", "agents/a.md", CODEX, {"Deploys": 2, "sandbox": 4, "Match": 6, "Check": 9}),
        ("gemini", "commands/go.md", ".gemini/commands/go.toml", {"Goes": 2, "args": 5}),
        (None, None, ".agents/skills/go/SKILL.md", {"Goes": 2, "Deploy": 5, "Check": 6}),
    ],
)
def test_why_counts_the_lines_of_the_file_as_written(folder, host, name, path, lines):
    options = ["--host", host] if host else []
    folder.write(FILES).mdsc("build", "--no-check", *options)
    written = folder.read(f"dist/{path}").split("\n")
    for word, source in lines.items():
        number = next(n for n, line in enumerate(written, 1) if word in line)
        result = folder.mdsc("why", f"{name or path}:{number}", "--format", "json", *options)
        answer = json.loads(result.stdout)
        assert (answer["output"], answer["text"]) == (path, written[number - 1])
        assert {part["line"] for part in answer["parts"]} == {source}


SKILL = "---\nname: ship\ndescription: Ships.\n---\nRead [the notes](notes.md).\nShip it.\n"
PLAIN = {
    "mdsc.yaml": """\
hosts: [claude, codex]
outputs:
  - {from: skills/*/, kind: skill}
  - {from: agents/*, kind: agent}
""",
    "skills/ship/SKILL.md": SKILL,
    "skills/ship/notes.md": "Notes.\n",
    "agents/a.mds": "---\nname: a\ndescription: Acts.\n---\nAct on the plan.\n",
}


@pytest.mark.parametrize(
    ("files", "kinds"),
    [
        ({"skills/ship/SKILL.md": SKILL.replace("desc", "allow: [shell]\ndesc")}, ["allow-added"]),
        (
            {"skills/ship/SKILL.md": SKILL.replace("desc", "hosts: {codex: false}\ndesc")},
            ["host-declined"],
        ),
        ({"agents/a.mds": None, "agents/a.md": PLAIN["agents/a.mds"]}, ["written-for-changed"]),
        ({"mdsc.yaml": "written_for: codex\n" + PLAIN["mdsc.yaml"]}, ["written-for-changed"]),
        ({"agents/b.md": "---\nname: b\ndescription: Is new.\n---\nBegin.\n"}, []),
    ],
)
def test_what_loosens_for_plain_sources_is_reported_once(folder, files, kinds):
    folder.write(PLAIN).commit()
    assert [found["kind"] for found in diff(folder.write(files))["loosened"]] == kinds
    folder.commit()
    assert diff(folder)["loosened"] == []


@pytest.mark.parametrize(
    ("file", "old", "line"),
    [("SKILL.md", "Ship it", 6), ("SKILL.md", "Ships", 3), ("notes.md", "Notes", 1)],
)
def test_an_edit_in_a_plain_skills_folder_is_one_change(folder, file, old, line):
    folder.write(PLAIN).commit()
    edit(folder, f"skills/ship/{file}", old, "Other")
    outputs = [f".agents/skills/ship/{file}", f".claude/skills/ship/{file}"]
    assert causes(diff(folder)) == [(f"skills/ship/{file}:{line}", outputs)]
    answer = json.loads(folder.mdsc("why", f"{outputs[0]}:{line}", "--format", "json").stdout)
    assert {(part["file"], part["line"]) for part in answer["parts"]} == {
        (f"skills/ship/{file}", line)
    }


def test_a_key_of_every_plugins_manifest_is_one_change(folder):
    config = """\
name: acme
hosts: [claude-plugin]
plugin: {version: 1.0.0, author: Acme}
marketplace: {description: Plugins.}
plugins: ["plugins/*/"]
outputs: [{from: "plugins/*/agents/*.mds", kind: agent}]
"""
    agents = {f"plugins/{name}/agents/a.mds": PLAIN["agents/a.mds"] for name in ("one", "two")}
    folder.write({"mdsc.yaml": config, **agents}).commit()
    edit(folder, "mdsc.yaml", "1.0.0", "1.1.0")
    manifests = [f"plugins/{name}/.claude-plugin/plugin.json" for name in ("one", "two")]
    assert causes(diff(folder)) == [("mdsc.yaml:3", manifests)]


def test_the_same_edit_to_rules_in_two_joined_files_is_two_changes(folder):
    config = """\
name: acme
hosts: [codex, gemini]
outputs:
  - {from: a.mds, kind: rule}
  - {from: b.mds, kind: rule, when: host.id == "codex"}
  - {from: c.mds, kind: rule, when: host.id == "gemini"}
"""
    rules = {"a.mds": "Be brief.\n", "b.mds": "Ask first.\n", "c.mds": "Test first.\n"}
    folder.write({"mdsc.yaml": config, **rules}).commit()
    for name in ("b.mds", "c.mds"):
        edit(folder, name, "first", "last")
    assert causes(diff(folder)) == [("b.mds:1", ["AGENTS.md"]), ("c.mds:1", ["GEMINI.md"])]
