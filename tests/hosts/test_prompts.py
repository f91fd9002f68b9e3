"""What each host makes of an agent, a skill or a command."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hosts_support import HOSTS, build, declare, only_prompt, parse, problems, prompt

AGENT, SKILL, COMMAND = "agents/a.mds", "skills/qa/SKILL.mds", "commands/go.mds"


@pytest.mark.parametrize(
    ("host", "paths"),
    {
        "claude-plugin": "agents/a.md skills/qa/SKILL.md commands/go.md .claude-plugin/plugin.json",
        "claude": ".claude/agents/a.md .claude/skills/qa/SKILL.md .claude/commands/go.md",
        "codex": ".codex/agents/a.toml .agents/skills/qa/SKILL.md .agents/skills/go/SKILL.md "
        ".agents/skills/go/agents/openai.yaml",
        "copilot": ".github/agents/a.agent.md .github/skills/qa/SKILL.md .github/skills/go/SKILL.md",
        "cursor": ".cursor/agents/a.md .cursor/skills/qa/SKILL.md .cursor/skills/go/SKILL.md",
        "gemini": ".gemini/agents/a.md .gemini/skills/qa/SKILL.md .gemini/commands/go.toml",
        "opencode": ".opencode/agents/a.md .opencode/skills/qa/SKILL.md .opencode/commands/go.md",
    }.items(),
)
def test_the_host_decides_the_paths(folder, host, paths):
    built = build(declare(folder, dict.fromkeys([AGENT, SKILL, COMMAND], prompt())), host)
    assert (built.diagnostics, set(built.files)) == ([], set(paths.split()))


@settings(max_examples=25)
@given(st.text("a-:#'\"\\ \n[é😀\u2028\x7f", min_size=1).filter(str.strip))
@example("Triage: sort bugs #1 --- fast")
@example("no")
@example("1.10")
@example("1e3")
@example("2026-01-02")
@example("[file]")
@example("a\n---\nb ------")
def test_any_description_reads_back(folder, text):
    source = prompt(description='!mds "{{text}}"')
    declare(folder, dict.fromkeys([AGENT, SKILL, COMMAND], source))
    built = build(folder, "all", vars={"text": text})
    found = [parse(p, data) for p, data in built.files.items() if p.endswith((".md", ".toml"))]
    assert [keys["description"] for keys in found] == [text] * 3 * len(HOSTS)


def test_toml_holds_any_body(folder):
    body = 'Say """ and \'\'\' and C:\\new\\\n\tthen "'
    assert only_prompt(build(declare(folder, {AGENT: prompt(body)}), "codex"))[1] == f"{body}\n"


def test_line_ends_and_a_byte_order_mark_change_nothing(folder):
    crlf = prompt().replace("\n", "\r\n")
    forms = [prompt(), crlf, f"\ufeff{crlf}"]
    first, *rest = [build(declare(folder, {SKILL: text}), "all").files for text in forms]
    assert b"description: Does the work.\n" in first[".agents/skills/qa/SKILL.md"]
    assert rest == [first, first]


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("claude", "$0 of $ARGUMENTS"),
        ("opencode", "$1 of $ARGUMENTS\n$99"),
        ("gemini", "<the user's first argument> of {{args}}"),
        ("codex", "<the user's first argument> of <the user's arguments>"),
    ],
)
def test_arguments_are_written_once(folder, host, expected):
    declare(folder, {COMMAND: prompt("$ARGUMENTS[0] of $ARGUMENTS")})
    assert only_prompt(build(folder, host))[1] == f"{expected}\n"


def test_named_arguments_become_numbered_where_a_host_has_no_names(folder):
    declare(folder, {COMMAND: prompt("$to $today", "arguments: [from, to]")})
    assert only_prompt(build(folder, "opencode"))[1] == "$2 $today\n$99\n"
    assert only_prompt(build(folder, "claude"))[1] == "$to $today\n"


def test_shell_code_is_not_taken_for_arguments(folder):
    code = "ls -l | awk '{print $5}'"
    declare(folder, {COMMAND: prompt(f"$ARGUMENTS[0]\n{code}"), "references/x.mds": code})
    files = build(folder, "claude").files
    assert files[".claude/commands/go.md"].endswith(b"$0\nls -l | awk '{print \\$5}'\n")
    assert files[".claude/skills/qa/references/x.md"] == f"{code}\n".encode()
    assert problems(build(folder, "opencode")) == [("error", "host-text", COMMAND, 6)]


@pytest.mark.parametrize(
    ("source", "text", "refusing"),
    [
        (AGENT, "cd ${WORKDIR}", "gemini"),
        (SKILL, "Run !`ls`", "claude-plugin claude"),
        (SKILL, "```!\nls\n```", "claude-plugin claude"),
        (COMMAND, "!`ls`", "claude-plugin claude opencode"),
        (COMMAND, "!{ls}", "gemini"),
        (COMMAND, "@{notes}", "gemini"),
        (COMMAND, "\\{{args}}", "gemini"),
        (COMMAND, "Read @src/main.py.", "opencode"),
        (COMMAND, "Mail a@example.invalid, done!", ""),
    ],
)
def test_text_that_a_host_would_act_on_is_refused_at_its_line(folder, source, text, refusing):
    declare(folder, {source: prompt(f"Fine.\n{text}")})
    found = {
        host: [problem for problem in problems(build(folder, host)) if problem[0] == "error"]
        for host in HOSTS
    }
    expected = [("error", "host-text", source, 6)]
    assert found == {host: expected * (host in refusing.split()) for host in HOSTS}


def test_a_refusal_points_into_the_partial_and_suggests_the_fix(folder):
    partial = "@define go():\ncd ${WORKDIR}\n@end\n"
    declare(folder, {AGENT: prompt('@import "./_p.mds"\n{{go()}}'), "agents/_p.mds": partial})
    [error] = build(folder, "all").diagnostics
    assert (error.file, error.line, error.column) == ("agents/_p.mds", 2, 4)
    assert "`$WORKDIR`" in error.hint


def test_an_output_can_allow_what_is_meant(folder):
    config = f"outputs: [{{from: {COMMAND}, kind: command, allow: shell}}]"
    folder.write({"mdsc.yaml": config, COMMAND: prompt("!`ls`")})
    assert only_prompt(build(folder, "claude"))[1] == "!`ls`\n"


@pytest.mark.parametrize(
    ("host", "keys", "expected", "warns"),
    [
        ("claude", "tools: [read, Grep]", {"tools": "Read, Grep"}, False),
        ("claude", "tools: []", {"tools": []}, False),
        ("gemini", "tools: Read, mcp__s__t", {"tools": ["read_file", "mcp_s_t"]}, False),
        ("gemini", "tools: Read, Bash\ndisallowedTools: Bash", {"tools": ["read_file"]}, False),
        ("opencode", "tools: []", {"permission": {"*": "deny"}}, False),
        ("copilot", "tools: Edit", {"tools": ["edit"]}, True),
        ("copilot", "tools: Skill", {"tools": ["skill"]}, False),
        ("copilot", "tools: TodoWrite, AskUserQuestion", {"tools": ["todo", "ask_user"]}, False),
        ("gemini", "tools: TodoWrite", {"tools": ["write_todos"]}, False),
        ("antigravity", "tools: Read, Bash", {"tools": ["view_file", "run_command"]}, False),
        ("claude", "omitClaudeMd: true", {"omitClaudeMd": True}, False),
        ("claude-plugin", "autoCompactWindow: 100000", {"autoCompactWindow": 100000}, False),
        ("codex", "tools: Read, Grep", {"sandbox_mode": "read-only"}, True),
        ("cursor", "tools: Read, Grep", {"readonly": True}, True),
        ("cursor", "disallowedTools: Bash", {}, True),
        ("claude-plugin", "permissionMode: plan", {}, True),
        ("claude", "model: sonnet", {"model": "sonnet"}, False),
        ("gemini", "model: sonnet\nmaxTurns: 3", {"max_turns": 3}, False),
        ("gemini", "model: claude-x", {}, True),
        ("codex", "model: opus\nhosts: {codex: {model: big}}", {"model": "big"}, False),
    ],
)
def test_a_restriction_is_kept_or_its_loss_reported(folder, host, keys, expected, warns):
    built = build(declare(folder, {AGENT: prompt(keys=keys)}), host)
    found = only_prompt(built)[0]
    assert {k: found[k] for k in found.keys() - {"name", "description", "mode"}} == expected
    assert [found.line for found in built.diagnostics] == [3] * warns


@pytest.mark.parametrize("tool", ["NotebookEdit", "Raed", "Bash(git log:*)"])
def test_a_tool_is_never_guessed(folder, tool):
    declare(folder, {AGENT: prompt(keys=f"tools:\n  - Read\n  - {tool}")})
    [error] = build(folder, "gemini").errors
    assert (error.file, error.line) == (AGENT, 5)
    assert error.message.startswith("gemini")
    assert tool in error.message


def test_dropping_the_last_tool_keeps_the_key(folder):
    files = {AGENT: prompt(keys="tools: NotebookEdit"), "g.yaml": "tools: {notebook: null}"}
    declare(folder, files, "custom_hosts: {gemini: g.yaml}")
    assert only_prompt(build(folder, "gemini"))[0]["tools"] == []


@pytest.mark.parametrize(
    ("host", "source", "make", "limit"),
    [
        *((host, SKILL, lambda n: prompt(description="é" * n), 1024) for host in HOSTS),
        ("codex", COMMAND, lambda n: prompt(description="é" * n), 1024),
        ("codex", SKILL, lambda n: prompt(keys=f"compatibility: {'é' * n}"), 500),
        ("claude", COMMAND, lambda n: prompt("x", f"when_to_use: {'é' * (n - 1)}", "x"), 1536),
        ("copilot", AGENT, lambda n: prompt("é" * (n - 1)), 30000),
    ],
)
def test_limits_count_characters_and_are_inclusive(folder, host, source, make, limit):
    assert build(declare(folder, {source: make(limit)}), host).diagnostics == []
    [error] = build(declare(folder, {source: make(limit + 1)}), host).diagnostics
    assert (error.code, error.file) == ("host-limit", source)
    assert f"{limit + 1} chars" in error.message


def test_the_agents_files_of_codex_share_a_limit_in_bytes(folder):
    config = "outputs: [{from: a.mds, to: AGENTS.md}, {from: a.mds, to: src/AGENTS.md}]"
    folder.write({"mdsc.yaml": config, "a.mds": "é" * 9000})
    [error] = build(folder, "all").diagnostics
    assert "src/AGENTS.md ends at 36002" in error.message


def test_an_agents_file_in_a_skills_folder_is_not_held_to_that_limit(folder):
    files = {"qa/SKILL.md": prompt(), "qa/AGENTS.md": "a" * 40000}
    folder.write({"mdsc.yaml": "outputs: [{from: qa/, kind: skill}]", **files})
    assert build(folder, "codex").diagnostics == []


@pytest.mark.parametrize(
    ("source", "text", "code"),
    [
        (SKILL, "No front matter.", "host-key"),
        (SKILL, prompt(description="1.10"), "host-key"),
        (SKILL, prompt(keys="name: other"), "host-name"),
        ("skills/Q_A/SKILL.mds", prompt(), "host-name"),
        (f"skills/{'a' * 65}/SKILL.mds", prompt(), "host-limit"),
        (AGENT, prompt(keys="hosts: {codx: {}}"), "host-key"),
        (AGENT, prompt(keys="tools:"), "host-tool"),
    ],
)
def test_what_a_host_would_skip_is_an_error(folder, source, text, code):
    assert [found.code for found in build(declare(folder, {source: text}), "codex").errors] == [
        code
    ]


def test_only_a_declared_link_follows_its_target(folder):
    prose = "keep scripts/deploy.sh as it is, and `[y](../skills/qa/references/y.md)`"
    body = f"[x](../skills/qa/references/x.md#top) {prose}"
    declare(folder, {AGENT: prompt(body), "references/x.mds": "X", "references/y.mds": "Y"})
    built = build(folder, "all")
    built.write()
    agents = [path for path in built.files if "agents/a." in path]
    assert len(agents) == len(HOSTS)
    for path in agents:
        text = folder.read(f"dist/{path}")
        assert prose in text
        assert ((built.out / path).parent / text.split("[x](")[1].split("#top")[0]).exists()


def test_metadata_keeps_numbers_as_they_were_written(folder):
    declare(folder, {"skills/qa/SKILL.mds": prompt(keys="metadata: {version: 1.10, beta: true}")})
    keys, _ = only_prompt(build(folder, "codex"))
    assert keys["metadata"] == {"version": "1.10", "beta": "true"}


@pytest.mark.parametrize("host", ["claude", "opencode"])
def test_a_digit_cannot_run_into_an_arguments_number(folder, host):
    declare(folder, {"commands/go.mds": prompt("Wait $ARGUMENTS[0]000 ms.")})
    assert problems(build(folder, host)) == [("error", "host-text", "commands/go.mds", 5)]


@pytest.mark.parametrize("key", ["tool", "Tools", "allowed-tools", "disallowed_tools"])
def test_a_misspelt_restriction_is_an_error(folder, key):
    built = build(declare(folder, {AGENT: prompt(keys=f"{key}: Read")}), "claude")
    assert [found.code for found in built.errors] == ["host-key"]
