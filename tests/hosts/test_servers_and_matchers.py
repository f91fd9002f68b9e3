"""Variables, secrets and matchers, in each host's words."""

import json
import os
import tomllib

import pytest

from hosts_support import build, declare, messages

WEB = "mcp: {a: {url: 'https://example.invalid', headers: {X-Key: '${KEY}', Y: z}}}"


def codes(built):
    return [problem.code for problem in built.diagnostics]


def test_each_host_has_its_own_spelling_of_a_variable(folder):
    built = build(declare(folder, {}, WEB), "codex", "copilot", "cursor", "gemini", "opencode")
    url = {"url": "https://example.invalid"}

    def server(path, key="mcpServers"):
        return json.loads(built.files[path])[key]["a"]

    def with_key(text):
        return url | {"headers": {"X-Key": text, "Y": "z"}}

    assert codes(built) == []
    assert (
        server(".mcp.json")
        == server(".gemini/settings.json")
        == {"type": "http", **with_key("${KEY}")}
    )
    assert server(".cursor/mcp.json") == with_key("${env:KEY}")
    assert server("opencode.json", "mcp") == {"type": "remote", **with_key("{env:KEY}")}
    codex = tomllib.loads(built.files[".codex/config.toml"].decode())["mcp_servers"]["a"]
    assert codex == url | {"http_headers": {"Y": "z"}, "env_http_headers": {"X-Key": "KEY"}}


@pytest.mark.parametrize(
    ("host", "server", "code"),
    [
        ("codex", "a: {url: 'https://${HOST}/'}", "host-unsupported"),
        ("codex", "a: {url: u, headers: {A: 'Basic ${B}'}}", "host-unsupported"),
        ("codex", "a: {url: u, transport: sse}", "host-unsupported"),
        ("codex", "a: {url: u, headers: {Authorization: 'Bearer ${T:-}'}}", None),
        ("cursor", "a: {url: '${URL:-https://example.invalid}'}", "host-approximate"),
        ("gemini", "a_b: {command: c}", "host-name"),
        ("claude", "a: {command: c, env: {A: '${env:A}'}}", "host-text"),
        ("opencode", "a: {command: c, args: ['{file:~/notes}']}", "host-text"),
        ("cursor", "a: {command: '${CLAUDE_PLUGIN_ROOT}/c'}", "host-text"),
        ("claude", "a: {command: c, hosts: {codx: {}}}", "config"),
    ],
)
def test_what_a_host_cannot_express_is_reported(folder, host, server, code):
    built = build(declare(folder, {}, f"mcp: {{{server}}}"), host)
    assert codes(built) == ([code] if code else [])


def test_a_shell_fills_in_what_the_host_cannot_and_nothing_else(folder):
    arguments = ["$(echo no) `x` '", "", "${A}${B:-$(echo no) \"'\\}", "${A:-x}"]
    server = {
        "command": "printf",
        "args": ["[%s]", *arguments],
        "hosts": {"codex": {"required": True}},
    }
    built = build(declare(folder, {}, f"mcp: {json.dumps({'a': server})}"), "codex")
    server = tomllib.loads(built.files[".codex/config.toml"].decode())["mcp_servers"]["a"]
    assert (server["env_vars"], server["required"]) == (["A", "B"], True)
    ran = folder.run("env", "-i", f"PATH={os.defpath}", "A=* a", server["command"], *server["args"])
    assert ran.stdout == "[$(echo no) `x` '][][* a$(echo no) \"'\\][* a]"


@pytest.mark.parametrize(
    ("keys", "is_secret"),
    [
        ("command: c, env: {API_KEY: hunter22}", True),
        ("command: c, env: {API_KEY: '${KEY:-hunter22}'}", True),
        ("command: c, env: {DB: 'postgres://me:hunter22@db/x'}", True),
        ("command: c, env: {X: ghp_hunter22hunter22hunter22}", True),
        ("command: c, args: [--token, hunter22]", True),
        ("command: c, args: [--header, 'Authorization: Bearer hunter22']", True),
        ("url: 'https://example.invalid/?api_key=hunter22'", True),
        ("url: u, headers: {Authorization: Bearer hunter22}", True),
        ("url: u, hosts: {claude: {oauth: {clientSecret: hunter22}}}", True),
        ("url: u, headers: {Authorization: 'Bearer ${TOKEN}'}", False),
        ("command: c, env: {DB: 'postgres://me:${PASSWORD}@db/x', KEY_FILE: a.pem}", False),
        ("command: c, args: [--key, ./id.pem, --no-auth, --port, '8080']", False),
    ],
)
def test_a_written_secret_is_reported_and_not_shown(folder, keys, is_secret):
    built = build(declare(folder, {}, f"mcp: {{a: {{{keys}}}}}"), "claude", "gemini")
    assert codes(built) == ["server-secret"] * is_secret
    assert "hunter22" not in repr(built.diagnostics)


def matcher_on(folder, host, hook):
    built = build(declare(folder, {}, f"hooks: [{{run: 'true', {hook}}}]"), host)
    found = []
    for data in built.files.values():
        found += [entries[0].get("matcher") for entries in json.loads(data)["hooks"].values()]
    return found, codes(built)


@pytest.mark.parametrize(
    ("host", "hook", "matchers", "warnings"),
    [
        ("claude", "event: pre-tool, tools: shell", ["Bash|PowerShell"], []),
        ("claude", "event: pre-tool, matcher: Note.*", ["Note.*"], []),
        (
            "gemini",
            "event: pre-tool, matcher: 'Edit|MultiEdit|mcp__a__(b|c)'",
            ["replace|mcp_a_(b|c)"],
            [],
        ),
        (
            "gemini",
            "event: pre-tool, matcher: Bash|Note.*",
            ["run_shell_command"],
            ["host-approximate"],
        ),
        ("gemini", "event: pre-tool, matcher: Note.*", [], ["host-unsupported"]),
        ("gemini", "event: pre-tool, matcher: '*'", [None], []),
        ("gemini", "event: pre-tool, matcher: {claude: A, gemini: b}", ["b"], []),
        ("cursor", "event: pre-tool, tools: mcp, matcher: {claude: A}", ["MCP:.*"], []),
        ("codex", "event: session-start, matcher: startup", ["startup"], []),
        ("cursor", "event: session-start, matcher: startup", [], ["host-unsupported"]),
        ("copilot", "event: tool-failed, tools: read", ["Read", "Read"], []),
        ("codex", "event: session-end, timeout: 10", [None], ["host-limit"]),
    ],
)
def test_a_matcher_is_translated_or_reported(folder, host, hook, matchers, warnings):
    assert matcher_on(folder, host, hook) == (matchers, warnings)


def test_claudes_copy_of_a_hook_is_silent_in_the_hosts_that_have_their_own(folder):
    declare(folder, {}, "hosts: [claude, cursor]\nhooks: [{event: stop, run: echo ran}]")
    built = build(folder, "claude")
    [group] = json.loads(built.files[".claude/settings.json"])["hooks"]["Stop"]
    command = ["sh", "-c", group["hooks"][0]["command"]]
    assert messages(built) == ""
    assert folder.run(*command).stdout == "ran\n"
    assert folder.run("env", "CURSOR_PROJECT_DIR=/a", *command).stdout == ""


@pytest.mark.parametrize("start", ['"$CLAUDE_PROJECT_DIR"', '"${GEMINI_PROJECT_DIR}"'])
def test_a_hook_finds_the_project_by_another_hosts_variable(folder, start):
    hooks = json.dumps([{"event": "stop", "run": f"cat {start}/note.txt"}])
    folder.write({"mdsc.yaml": f"hooks: {hooks}", "note.txt": "Here.", "deep/a": ""})
    folder.git("init", "-q")
    (group,) = json.loads(build(folder, "codex").files[".codex/hooks.json"])["hooks"]["Stop"]
    assert folder.run("sh", "-c", f"cd deep; {group['hooks'][0]['command']}").stdout == "Here."


@pytest.mark.parametrize(
    ("host", "command"),
    [
        ("claude", 'sh "$CLAUDE_PROJECT_DIR"/a.sh'),
        ("cursor", 'sh "$CLAUDE_PROJECT_DIR"/a.sh'),
        ("codex", 'sh "${CLAUDE_PROJECT_DIR:-.}"/a.sh'),
        ("codex", '[ -z "$CLAUDE_PROJECT_DIR" ] || sh "$CLAUDE_PROJECT_DIR"/a.sh'),
    ],
)
def test_a_variable_that_is_set_or_provided_for_is_left_alone(folder, host, command):
    folder.write({"mdsc.yaml": f"hooks: {json.dumps([{'event': 'stop', 'run': command}])}"})
    (settings,) = build(folder, host).files.values()
    assert f'"command": {json.dumps(command)}' in settings.decode()


def test_a_hook_beside_servers_in_one_file_is_put_down_to_its_own_key(folder):
    config = "hosts: [gemini]\nhooks:\n  - {event: stop, run: one}\nmcp:\n  docs: {command: docs}\n"
    folder.write({"mdsc.yaml": config}).commit()
    folder.write({"mdsc.yaml": config.replace("one", "two")}).mdsc("build")
    assert "mdsc.yaml:3\n" in folder.mdsc("diff").stdout
    lines = folder.read("dist/.gemini/settings.json").split("\n")
    for word, line in [('"two"', 2), ('"docs"', 4)]:
        number = next(number for number, text in enumerate(lines, 1) if word in text)
        assert f"mdsc.yaml:{line}" in folder.mdsc("why", f".gemini/settings.json:{number}").stdout
