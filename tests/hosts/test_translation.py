"""What a host gets of a prompt that was written for another."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hosts_support import build, messages, only_prompt, parse, plain, problems, prompt

RUN = "(run `{}` and use its output here)".format


def command(folder, written_for, body, keys=""):
    if written_for == "gemini":
        return plain(folder, "command", f"description='D'\nprompt='''{body}'''", "gemini", "a.toml")
    return plain(folder, "command", prompt(body, keys), written_for)


@pytest.mark.parametrize(
    ("written_for", "body", "host", "expected"),
    [
        ("claude", "$ARGUMENTS", "gemini", "{{args}}"),
        ("claude", "$0 to $1", "opencode", "$1 to $2\n$99"),
        ("claude", "Fix $1", "opencode", "Fix $1\n$99"),
        ("claude", "$1, at $5 or $1.50", "codex", "<the user's first argument>, at $5 or $1.50"),
        ("claude", "```\nawk '{print $1}'\n```", "codex", "```\nawk '{print $1}'\n```"),
        ("claude", r"It costs \$1", "codex", "It costs $1"),
        ("claude", "On !`git status`", "gemini", "On !{git status}"),
        ("claude", "On !`git status`", "opencode", "On !`git status`"),
        ("claude", "On !`git status`", "cursor", f"On {RUN('git status')}"),
        ("claude", "!`gh pr view $ARGUMENTS`", "gemini", RUN("gh pr view {{args}}")),
        ("claude", "!`awk '{a}'`", "gemini", RUN("awk '{a}'")),
        ("claude", "Read @docs/a.md.", "gemini", "Read @{docs/a.md}."),
        ("claude", "Read @docs/a.md.", "codex", "Read `docs/a.md`."),
        ("claude", "Put @app.post on it.", "codex", "Put `@app.post` on it."),
        ("claude", "Put @app.post on it.", "gemini", "Put `@app.post` on it."),
        ("claude", "Put @app.post on it.", "opencode", "Put @app.post on it."),
        ("claude", "Read @package.json @.env", "gemini", "Read @{package.json} @{.env}"),
        ("claude", "Read @App.jsx @A.MD @./a.b", "gemini", "Read @{App.jsx} @{A.MD} @{./a.b}"),
        ("claude", "Read @package.json.", "codex", "Read `package.json`."),
        ("gemini", "Read @{a.md}.", "codex", "Read `a.md`."),
        ("claude", "@types/node @app.route(x)", "gemini", "@types/node @app.route(x)"),
        ("claude", "${CLAUDE_SKILL_DIR}/x.sh", "codex", ".agents/skills/a/x.sh"),
        ("claude", "${CLAUDE_PROJECT_DIR}/x", "cursor", "./x"),
        ("opencode", "$1 and $2, for $10", "claude", r"$0 and $1, for \$10"),
        ("opencode", "!`ls` @a.md", "gemini", "!{ls} @{a.md}"),
        ("gemini", "{{args}} !{ls} @{a.md}", "claude", "$ARGUMENTS !`ls` @a.md"),
        ("gemini", "!{grep {{args}}}", "opencode", RUN("grep $ARGUMENTS")),
        ("copilot", "Fix ${input:bug}", "claude", "Fix $ARGUMENTS"),
        ("copilot", "${input:a} ${input:b:B?}", "claude", "<the user's a> <the user's b (B?)>"),
        ("copilot", "${selection} #file:a.md", "claude", "<the selected text> @a.md"),
        ("codex", "Fix $1", "codex", "Fix <the user's first argument>"),
        ("cursor", "Fix $1", "claude", "Fix $0"),
        # What was only text stays only text.
        ("claude", "Use `println!` or `x`", "opencode", "Use `println! ` or `x`"),
        ("claude", "a!`b!`c`", "opencode", "a! `b! `c`"),
        ("claude", "!{rm x} @{y} {{args}}", "gemini", "! {rm x} @ {y} {{ args }}"),
        ("claude", "Go!$ARGUMENTS", "gemini", "Go! {{args}}"),
        ("gemini", "Say !`rm x`\n```!\nrm y\n```", "claude", "Say ! `rm x`\n``` !\nrm y\n```"),
        ("copilot", "Run `npm i @a/b.c`", "opencode", "Run `npm i @a/b.c`"),
        ("copilot", "Keep @.env safe", "opencode", "Keep `@.env` safe"),
    ],
)
def test_the_text_means_the_same(folder, written_for, body, host, expected):
    assert only_prompt(build(command(folder, written_for, body), host))[1] == f"{expected}\n"


def test_a_hint_makes_an_argument_of_a_number_in_a_fence(folder):
    built = build(
        command(folder, "claude", "```\ngh view $0\n```", "argument-hint: [n]"), "opencode"
    )
    assert only_prompt(built)[1] == "```\ngh view $1\n```\n$99\n"


def test_what_cannot_be_filled_in_is_reported_at_its_line(folder):
    built = build(command(folder, "claude", "!`ls`\n${CLAUDE_SESSION_ID}"), "codex")
    assert problems(built) == [("warning", "host-text", "a.md", line) for line in (5, 6)]


def test_gemini_agents_and_opencode_skills_are_disarmed_too(folder):
    built = build(plain(folder, "agent", prompt("${HOME}/x `${name}`")), "gemini")
    assert only_prompt(built)[1] == "$HOME/x `${ name }`\n"
    built = build(plain(folder, "skill", prompt("x!`rm y`")), "opencode")
    assert only_prompt(built)[1] == "x! `rm y`\n"


def test_shell_code_that_is_disarmed_for_a_gemini_agent_does_what_it_did(folder):
    script = 'f=a; A=b; set -- c; echo "${f}-x ${f}_x ${A}x ${1}0 ${10}"\n'
    built = build(plain(folder, "agent", prompt(f"```sh\n{script}```")), "gemini")
    disarmed = only_prompt(built)[1].split("\n")[1]
    assert not re.search(r"\$\{\w+\}", disarmed)
    assert folder.run("sh", "-c", disarmed).stdout == folder.run("sh", "-c", script).stdout


def test_text_that_cannot_be_disarmed_keeps_a_prompt_from_that_host(folder):
    acme = "extends: codex\nskill: {hazards: {shell: {match: '%%', effect: runs a command for}}}"
    folder.write({"acme.yaml": acme})
    built = build(
        plain(folder, "skill", prompt("%%x"), config="custom_hosts: {acme: acme.yaml}"), "acme"
    )
    assert (problems(built), built.files) == ([("warning", "host-left-out", "a.md", 5)], {})


RUNS = {"claude": r"(?<!\S)!`|```!", "gemini": r"[!@]\{", "opencode": r"!`[^`]+`"}
PIECES = ["!", "`", "{", "}", "@", " ", "\n", "x", "$ARGUMENTS", "${input:a}", "```", "#tool:t"]


@settings(max_examples=120)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_no_host_runs_what_was_text_to_copilot(folder, body):
    built = build(command(folder, "copilot", f"Go {body}"), *RUNS)
    assert len(built.files) == len(RUNS)
    for path, data in built.files.items():
        keys = parse(path, data)
        assert not re.search(RUNS[path[1 : path.index("/")]], keys.get("prompt") or keys["body"])


@pytest.mark.parametrize(
    ("written_for", "keys", "host", "expected"),
    [
        ("claude", "maxTurns: '3'\nmodel: opus", "gemini", {"max_turns": 3}),
        ("gemini", "max_turns: 3\ntemperature: 1", "claude", {"maxTurns": 3}),
        ("cursor", "is_background: true", "claude", {"background": True}),
        ("copilot", "model: Claude Sonnet 4.5", "claude", {"model": "sonnet"}),
        ("opencode", "model: openai/gpt-5\ncolor: '#fff'", "claude", {}),
        ("copilot", "permissionMode: bypassPermissions\nhooks: {a: b}", "claude", {}),
        ("copilot", "name: C# Expert", "gemini", {"name": "a"}),
        ("claude", "name: Helper", "gemini", {"name": "helper"}),
        ("copilot", "tools: [read, execute, web]", "claude", {"tools": "Read, Bash, WebFetch, WebSearch"}),
        ("copilot", "tools: [execute/runTests, github/*]", "claude", {"tools": "mcp__github__*"}),
        ("copilot", "tools: [problems]", "gemini", {"tools": []}),
        ("copilot", "tools: ['*']", "gemini", {}),
        ("claude", "tools: Read, Bash(git log:*), TaskList", "gemini", {"tools": ["read_file"]}),
        ("claude", "tools: [Read, 'Grep", "gemini", {"tools": ["read_file", "grep_search"]}),
        ("claude", "tools: Write, WebSearch", "copilot", {"tools": ["edit"]}),
        ("claude", "tools: Read, Edit\ndisallowedTools: Write", "copilot", {"tools": ["read"]}),
        ("claude", "tools: Read, Bash\ndisallowedTools: Bash(rm *)", "gemini", {"tools": ["read_file"]}),
        ("claude", "tools: Read, Grep", "cursor", {"readonly": True}),
        ("gemini", "tools: [glob, mcp_docs_look_up]", "claude", {"tools": "Glob, mcp__docs__look_up"}),
        ("opencode", "tools: {write: false, bash: false}", "claude", {"disallowedTools": "Bash, Write"}),
        ("opencode", "tools: {'*': false, read: true}", "claude", {"tools": "Read"}),
        ("opencode", "permission: {bash: {'git *': allow, '*': deny}}", "claude", {"disallowedTools": "Bash"}),
        ("cursor", "readonly: true", "claude", {"disallowedTools": "Bash, Edit, Write, NotebookEdit"}),
    ],
)  # fmt: skip
def test_an_agents_keys(folder, written_for, keys, host, expected):
    found, _ = only_prompt(build(plain(folder, "agent", prompt(keys=keys), written_for), host))
    assert found == {"name": "a", "description": "Does the work."} | expected


def test_all_that_is_lost_is_named(folder):
    keys = "name: The A\nmodel: GPT-5\nhandoffs: [b]\ntools: [read, usages]"
    said = messages(build(plain(folder, "agent", prompt(keys=keys), "copilot"), "gemini"))
    assert all(f"`{lost}`" in said for lost in ("The A", "GPT-5", "handoffs", "usages"))


def test_a_key_that_would_grant_something_does_not_cross(folder):
    built = build(plain(folder, "skill", prompt(keys="allowed-tools: Bash"), "codex"), "claude")
    assert "allowed-tools" not in only_prompt(built)[0]
    assert problems(built) == [("warning", "host-key", "a.md", 3)]


def test_opencode_keeps_no_other_mcp_tool_for_the_sake_of_one(folder):
    built = build(plain(folder, "agent", prompt(keys="tools: Read, mcp__a__b")), "opencode")
    assert only_prompt(built)[0]["permission"]["*_*"] == {"?": "deny"}


def test_a_host_without_lists_is_told_the_tools_and_codex_gets_no_reader(folder):
    built = build(plain(folder, "agent", prompt(keys="tools: Read, Bash")), "codex")
    assert only_prompt(built)[1] == "Use only these kinds of tool: `read`, `shell`.\n\nWork.\n"
    assert problems(built) == [("warning", "host-approximate", "a.md", 3)]
    built = build(plain(folder, "agent", prompt(keys="tools: Read, Grep")), "codex")
    assert (problems(built), built.files) == ([("warning", "host-left-out", "a.md", 3)], {})


def test_a_codex_agent_is_read_from_its_toml(folder):
    text = (
        'name = "a"\ndescription = "D"\nsandbox_mode = "read-only"\ndeveloper_instructions = "Go"'
    )
    plain(folder, "agent", text, "codex", "a.toml")
    assert build(folder, "codex").files == {".codex/agents/a.toml": text.encode()}
    keys, body = only_prompt(build(folder, "cursor"))
    assert (keys["readonly"], body.splitlines()[-1]) == (True, "Go")


@pytest.mark.parametrize(
    "text",
    [
        "\n---\nname: a\ntools: Read\n---\nLook.\n",
        "<!-- Ours. -->\n---\ndisallowedTools: Bash\n---\nLook.\n",
        "---\nname: a\ntools: Read\nLook.\n",
    ],
)
def test_a_list_of_tools_that_is_not_in_front_matter_is_not_widened(folder, text):
    built = build(plain(folder, "agent", text, "claude", "a.md"), "claude", "gemini")
    assert built.files == {".claude/agents/a.md": text.encode()}
    assert "is not in front matter" in built.left_out[0].reason


def test_toml_that_cannot_be_read_stops_nothing(folder):
    built = build(plain(folder, "command", "prompt = ", "gemini", "a.toml"), "gemini", "claude")
    assert (built.errors, list(built.files)) == ([], [".gemini/commands/a.toml"])
    assert "not valid TOML" in built.left_out[0].reason


@pytest.mark.parametrize(
    ("text", "description"),
    [
        ("\n# Review a change\nText", "Review a change"),
        ("```\ncode\n```\nThen this.", "Then this."),
        ("---\nProse between rules\n---\n", "Prose between rules"),
        ("---\ndescription: Fix issue #12\n---\n", "Fix issue #12"),
        ("---\ndescription: [WIP]\n---\n", "[WIP]"),
        ("---\ndescription: Use when: asked\n  twice\nx: 1\n---\n", "Use when: asked twice"),
        ("---\ndescription: 'It's fine'\n---\n", "It's fine"),
        ("", "a"),
    ],
)
def test_the_description(folder, text, description):
    built = build(plain(folder, "command", text), "gemini")
    assert parse("a.toml", built.files[".gemini/commands/a.toml"])["description"] == description


def test_a_name_that_a_host_would_refuse_or_already_has_is_changed(folder):
    rules = "outputs: [{from: 'skills/*/', kind: skill}, {from: 'commands/*', kind: command}]"
    names = ["skills/Café_Menu/SKILL.md", "skills/go/SKILL.md", "commands/go.md"]
    files = {**dict.fromkeys(names, prompt()), "skills/Café_Menu/a.txt": ""}
    built = build(folder.write({"mdsc.yaml": rules, **files}), "cursor")
    assert [path.removeprefix(".cursor/skills/") for path in built.files] == [
        "cafe-menu/SKILL.md",
        "cafe-menu/a.txt",
        "go-command/SKILL.md",
        "go/SKILL.md",
    ]
    assert [warning.code for warning in built.diagnostics] == ["host-name", "host-name"]


def test_a_path_from_a_plugins_root_follows_its_file(folder):
    config = """\
prefix: t-
plugins: plugins/*/
outputs: [{from: plugins/*/skills/*/, kind: skill}]
"""
    text = "${CLAUDE_PLUGIN_ROOT}/skills/b/out/ ${CLAUDE_PLUGIN_ROOT}/gone"
    built = build(
        folder.write({"mdsc.yaml": config, "plugins/p/skills/b/SKILL.md": prompt(text)}), "gemini"
    )
    assert only_prompt(built)[1] == ".gemini/skills/t-b/out/ ${CLAUDE_PLUGIN_ROOT}/gone\n"
    assert messages(built) == "gemini puts no value in place of `${CLAUDE_PLUGIN_ROOT}`"


def test_metadata_becomes_text_as_it_was_written(folder):
    keys = "x: a: b\nmetadata:\n  version: 1.10\n  tags: [a, b]"
    found, _ = only_prompt(build(plain(folder, "skill", prompt(keys=keys)), "codex"))
    assert found["metadata"] == {"version": "1.10", "tags": "a, b"}


@pytest.mark.parametrize("kind", ["agent", "skill", "command"])
@pytest.mark.parametrize(
    ("keys", "is_left_out"),
    [
        ("hooks: {PreToolUse: [{matcher: Bash}]}", True),
        ("hooks: {PreToolUse: [{matcher: Bash}]}\nallow: [tools]", False),
        ("hooks: {Stop: [{}]}", False),
    ],
)
def test_a_prompt_is_not_parted_from_a_hook_that_restrains_it(folder, kind, keys, is_left_out):
    built = build(plain(folder, kind, prompt(keys=f"name: a\n{keys}")), "claude", "gemini")
    assert [left_out.host for left_out in built.left_out] == ["gemini"] * is_left_out
