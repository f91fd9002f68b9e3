"""Prompts that already work in one host go in unedited, and that host gets them as they are."""

import json

import pytest

from hosts_support import HOSTS, build, messages, only_prompt, plain, problems, prompt
from mdsc.language.trace import Tracer

RULES = """\
outputs:
  - {from: "agents/*", kind: agent}
"""
AGENT = "---\nname: a\ndescription: Helps.\n---\nDear {{name}},\n@if only\n"
AS_SAVED = {
    "clean": AGENT.encode(),
    "crlf": AGENT.replace("\n", "\r\n").encode(),
    "byte-order mark": AGENT.encode("utf-8-sig"),
    "no final line feed": AGENT.rstrip().encode(),
    "blank lines": AGENT.replace("Helps.", "Helps.\n").encode() + b"\n\n",
    "space after the rule": AGENT.replace("---\n", "--- \n").encode(),
    "repeated key": AGENT.replace("name: a", "name: b\nname: a").encode(),
    "not YAML": AGENT.replace("name: a", "name: a\ncolor: *red: [a] [b]").encode(),
}


@pytest.mark.parametrize("data", AS_SAVED.values(), ids=AS_SAVED)
def test_its_own_host_gets_the_very_bytes_and_another_a_translation(folder, data):
    folder.write({"mdsc.yaml": RULES, "agents/a.md": data})
    built = build(folder, "claude", "claude-plugin")
    assert built.diagnostics == []
    assert built.files[".claude/agents/a.md"] == built.files["agents/a.md"] == data
    keys, body = only_prompt(build(folder, "gemini"))
    assert keys == {"name": "a", "description": "Helps."}
    assert body.strip() == "Dear {{name}},\n@if only"


def test_a_plain_file_needs_no_host_and_can_be_included(folder):
    note = "---\ntitle: a: b\n---\r\nUse {{x}}\r\n```"
    rules = "outputs: [{from: [note.mdc, page.mds], to: '{name}.txt'}]"
    page = '@import "./note.mdc" as note\n@include note\n'
    built = build(folder.write({"mdsc.yaml": rules, "note.mdc": note, "page.mds": page}))
    assert built.diagnostics == []
    assert built.files == {"note.txt": note.encode(), "page.txt": b"Use {{x}}\n```\n"}


@pytest.mark.parametrize("data", [b"ok\ncaf\xe9\n", b"ok\n\0\0\1"])
def test_a_file_that_is_not_text_is_an_error(folder, data):
    built = build(folder.write({"mdsc.yaml": RULES, "agents/a.md": data}), "claude")
    assert problems(built) == [("error", "encoding", "agents/a.md", 2)]


def test_a_module_whose_front_matter_slipped_is_not_shipped_as_text(folder):
    folder.write({"mdsc.yaml": RULES, "agents/a.md": "\n---\ntype: mds\n---\n{{x}}\n"})
    assert ("error", "syntax", "agents/a.md", 2) in problems(build(folder, "claude"))


def test_written_for_must_name_a_host(folder):
    folder.write({"mdsc.yaml": f"written_for: clod\n{RULES}", "agents/a.md": AGENT})
    assert problems(build(folder, "claude")) == [("error", "config", "mdsc.yaml", 1)]


@pytest.mark.parametrize("data", AS_SAVED.values(), ids=AS_SAVED)
def test_a_rename_and_a_shared_define_change_no_byte(folder, data):
    data = data.replace(b"{{name}}", b"$1 ${HOME}").replace(b"@if only", b"Shared text.")
    config = f"written_for: claude\nhosts: [{', '.join(HOSTS)}]\n{RULES}"
    before = build(folder.write({"mdsc.yaml": config, "agents/a.md": data})).files
    line_end = b"\r\n" if b"\r" in data else b"\n"
    template = data.replace(b"Dear", b'@import "../_shared.mds"' + line_end + b"Dear")
    shared = "@define shared():\nShared text.\n@end\n"
    template = template.replace(b"Shared text.", b"{{shared()}}")
    folder.write({"agents/a.md": None, "agents/a.mds": template, "_shared.mds": shared})
    after = build(folder)
    assert (after.errors, after.files) == ([], before)


def test_diff_and_why_read_a_plain_source(folder):
    plain(folder, "agent", prompt("One.\nTwo."), config="hosts: [claude, codex]").commit()
    folder.write({"a.md": prompt("One.\nThree.")})
    assert "Three." in folder.mdsc("diff", status=None).stdout
    assert "a.md:6" in folder.mdsc("why", ".codex/agents/a.toml:5").stdout


def test_front_matter_that_is_not_yaml_stays_an_error_without_written_for(folder):
    folder.write({"mdsc.yaml": RULES, "agents/a.mds": prompt(description="Use when: asked")})
    assert problems(build(folder, "claude")) == [("error", "yaml", "agents/a.mds", 2)]


@pytest.mark.parametrize(
    ("host", "kind", "name", "text", "path"),
    [
        ("copilot", "agent", "a.agent.md", prompt(keys="tools: [x]"), ".github/agents/a.agent.md"),
        ("copilot", "command", "Go.prompt.md", "${input:x}", ".github/prompts/Go.prompt.md"),
        ("cursor", "command", "Go on.md", "Go.", ".cursor/commands/Go on.md"),
        ("gemini", "command", "a.toml", "# c\nprompt='!{ls}'", ".gemini/commands/a.toml"),
        ("opencode", "command", "a.md", "!`ls` $1 @a.md", ".opencode/commands/a.md"),
        (
            "claude",
            "skill",
            "My_S/SKILL.md",
            prompt("$1", "name: x"),
            ".claude/skills/My_S/SKILL.md",
        ),
    ],
)
def test_every_dialect_passes_through_under_its_own_name(folder, host, kind, name, text, path):
    built = build(plain(folder, kind, text, host, name), host)
    assert (built.diagnostics, built.files) == ([], {path: text.encode()})


def test_a_prefix_and_own_keys_change_only_their_lines(folder):
    text = "---\r\nname: a\r\ndescription: a: b\r\nhosts: {claude: {model: opus}}\r\n---\r\nGo"
    built = build(plain(folder, "agent", text, config="prefix: t-"), "claude")
    expected = b"---\r\nname: t-a\r\ndescription: a: b\r\nmodel: opus\r\n---\r\nGo"
    assert built.files == {".claude/agents/t-a.md": expected}


def test_a_host_that_refuses_unknown_keys_does_not_get_ours(folder):
    built = build(plain(folder, "agent", prompt(keys="hosts: {codex: false}"), "gemini"), "gemini")
    assert only_prompt(built)[0] == {"description": "Does the work."}


def test_no_limit_of_a_host_stops_the_build_but_a_budget_and_a_guard_do(folder):
    text = prompt("See [it](gone.md).", description="long " * 400)
    built = build(plain(folder, "skill", text), "all")
    assert (built.errors, built.left_out) == ([], [])
    assert {warning.code for warning in built.warnings} == {"host-limit", "link-broken"}
    checks = """\
budgets: [{name: small, files: "**", bytes: 10}]
guards: [{name: quiet, files: "**", forbid: See, bad: See}]
"""
    built = build(plain(folder, "skill", text, config=checks), "claude")
    assert {error.code for error in built.errors} == {"budget-exceeded", "guard-forbidden"}


def pack(folder, keys=""):
    config = "hosts: [claude, codex]\noutputs: [{from: 'skills/*/', kind: skill}]"
    reader = prompt(keys=f"disallowed-tools: Bash Edit Write NotebookEdit\n{keys}")
    files = {"skills/look/SKILL.md": reader, "skills/look/notes/a.txt": "A"}
    return folder.write({"mdsc.yaml": config, "skills/go/SKILL.md": prompt(), **files})


def test_a_prompt_is_left_out_for_one_host_with_its_files_and_is_counted(folder):
    result = pack(folder).mdsc("build")
    assert "the skill `look` is left out for codex: it may only read" in result.stderr
    assert result.stdout.endswith("Left out 1 prompt: 1 for codex.\n")
    assert list(folder.files("dist/.agents")) == ["skills/go/SKILL.md"]
    assert len(folder.files("dist/.claude")) == 3
    [left_out] = json.loads(folder.mdsc("check", "--format", "json").stdout)["left_out"]
    assert (left_out["host"], left_out["source"]) == ("codex", "skills/look/SKILL.md")


@pytest.mark.parametrize("keys", ["", "hosts: {codex: false}"])
def test_a_skill_that_is_left_out_does_not_ship_inside_another(folder, keys):
    config = """\
hosts: [claude, codex]
outputs: [{from: skills/, kind: skill, name: all}, {from: 'skills/*/', kind: skill}]
"""
    pack(folder, keys).write({"mdsc.yaml": config, "skills/SKILL.md": prompt()}).mdsc("build")
    assert "all/look/SKILL.md" in folder.files("dist/.claude/skills")
    skills = {path for path in folder.files("dist/.agents/skills") if path.endswith("SKILL.md")}
    assert skills == {"all/SKILL.md", "all/go/SKILL.md", "go/SKILL.md"}


@pytest.mark.parametrize("command", [("ln", "-s", "../look"), ("cp", "-r", "skills/look")])
def test_nor_does_a_link_to_it_or_a_copy_in_another(folder, command):
    pack(folder).run(*command, "skills/go/look")
    folder.mdsc("build")
    assert "go/look/SKILL.md" in folder.files("dist/.claude/skills")
    assert "go/look/SKILL.md" not in folder.files("dist/.agents/skills")


@pytest.mark.parametrize(("keys", "files"), [("hosts: {codex: false}", 1), ("allow: [tools]", 3)])
def test_front_matter_settles_one_file(folder, keys, files):
    assert "Left out" not in pack(folder, keys).mdsc("build", "--strict").stdout
    assert len(folder.files("dist/.agents")) == files


def test_equal_warnings_are_printed_once_and_json_has_them_all(folder):
    files = {f"agents/a{number}.md": prompt(keys="color: red") for number in range(30)}
    folder.write({"mdsc.yaml": f"hosts: [codex, gemini]\n{RULES}", **files})
    text = folder.mdsc("build").stderr
    assert text.count("warning[") == 1
    assert "and 59 more like it, in 30 files: `color` (59)" in text
    assert len(json.loads(folder.mdsc("check", "--format", "json").stdout)["diagnostics"]) == 60


def test_a_warning_that_is_switched_off_is_not_traced(folder, monkeypatch):
    traced = []
    render = Tracer.render_each
    monkeypatch.setattr(Tracer, "render_each", lambda *given: traced.append(1) or render(*given))
    source = prompt("${CLAUDE_EFFORT}", "effort: low")
    off = "warnings: {host-key: off, host-text: off}"
    folder.write({"mdsc.yaml": RULES + off, "agents/a.mds": source})
    assert (build(folder, "codex").diagnostics, traced) == ([], [])
    assert "effort" in messages(build(folder.write({"mdsc.yaml": RULES}), "codex"))
    assert traced


@pytest.mark.parametrize("host", ["claude", "gemini"])
def test_an_agent_that_its_own_host_would_skip_for_want_of_a_name_is_reported(folder, host):
    built = build(plain(folder, "agent", "---\ndescription: Helps.\n---\nHelp.\n", host), host)
    assert messages(built) == f"{host} may skip this agent, which has no `name`"
