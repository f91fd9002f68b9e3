"""`mdsc import` on a repository's MCP servers and hooks."""

import json
import tomllib

import pytest

from import_support import imported, not_taken, refused

SETTINGS = ".claude/settings.json"
DOCS = {"type": "stdio", "command": "docs", "args": [], "env": {"TOKEN": "${TOKEN}"}}


def servers(**entries):
    return json.dumps({"mcpServers": entries}, indent=4)


def command(text, **keys):
    return {"type": "command", "command": text, **keys}


def edit_project(folder, old, new):
    assert old in folder.read("mdsc.yaml")
    folder.write({"mdsc.yaml": folder.read("mdsc.yaml").replace(old, new)}).mdsc("build")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".mcp.json", servers(docs=DOCS | {"description": "Searches."})),
        (".cursor/mcp.json", servers(docs={"command": "docs", "env": {"TOKEN": "${env:TOKEN}"}})),
        (".gemini/settings.json", "// Ours.\r\n" + servers(docs=DOCS)),
        (
            ".codex/config.toml",
            "[mcp_servers.docs] # Ours.\ncommand = 'docs'\nenv_vars = ['TOKEN']",
        ),
        (
            "opencode.json",
            '{"mcp": {"docs": {"type": "local", "command": ["docs"], "enabled": true,\n'
            '"environment": {"TOKEN": "{env:TOKEN}"}}}}',
        ),
    ],
)
def test_a_server_is_adopted_reaches_every_host_and_follows_the_project(folder, path, text):
    report = imported(folder.write({path: text}), "--host", "all")
    assert not report["kept_back"]
    assert json.loads(folder.read(".mcp.json"))["mcpServers"]["docs"]["env"] == DOCS["env"]
    codex = tomllib.loads(folder.read(".codex/config.toml"))
    assert codex["mcp_servers"] == {"docs": {"command": "docs", "env_vars": ["TOKEN"]}}
    edit_project(folder, "command: docs", "command: newer")
    assert "newer" in folder.read(path)
    folder.mdsc("clean")
    assert [name for name, text in folder.files().items() if "newer" in text] == sorted(
        [path, "mdsc.yaml"]
    )


def test_a_server_is_kept_from_settings_that_would_have_to_change(folder):
    folder.write({".mcp.json": servers(docs=DOCS, db={"command": "db"})})
    report = imported(folder.write({".cursor/mcp.json": servers(db={"command": "db"})}))
    assert report["kept_back"] == [
        {"path": ".mcp.json (docs)", "host": "cursor", "obstacle": ".cursor/mcp.json"}
    ]
    edit_project(folder, ", when: 'host.id != \"cursor\"'", "")
    assert json.loads(folder.read(".cursor/mcp.json"))["mcpServers"].keys() == {"db", "docs"}


def test_secrets_and_restricted_servers_stay_where_they_are(folder):
    secret = "q7Zr2Lw9Xk4Tb8Vn1Mc6Hs3Jd5"
    kept = {
        "env": {"command": "a", "env": {"API_KEY": "hunter22"}},
        "option": {"command": "a", "args": ["--password", "hunter22"]},
        "header": {"type": "http", "url": "https://a.test", "headers": {"X-Auth": "hunter22"}},
        "path": {"type": "http", "url": f"https://a.test/s/{secret}/mcp"},
        "json": {"command": "a", "env": {"HEADERS": '{"Authorization": "Bearer hunter22"}'}},
        "quoted": {"command": "a", "args": ["--config", "{'apiKey': 'hunter22'}"]},
        "no-program": {"args": ["-y", "docs"]},
        "off": {"command": "a", "disabled": True},
        "odd name": {"command": "a"},
        "number": {"command": "a", "env": 3},
        "null": None,
    }
    hooks = {"Stop": [{"hooks": [command("notify --token hunter22")]}]}
    folder.write({".mcp.json": servers(docs=DOCS, **kept), SETTINGS: json.dumps({"hooks": hooks})})
    report = imported(folder, "--host", "all")
    labels = {f".mcp.json ({name})" for name in kept}
    assert not_taken(report).keys() == {*labels, f"{SETTINGS} (Stop 1)"}
    holders = {
        name for name, text in folder.files().items() if secret in text or "hunter22" in text
    }
    assert holders == {".mcp.json", SETTINGS}
    assert "hunter22" not in json.dumps(report)


def test_a_variable_in_quotes_is_no_secret(folder):
    env = {"HEADERS": '{"Authorization": "Bearer ${TOKEN}", "key": "${KEY}", "token": ""}'}
    assert imported(folder.write({".mcp.json": servers(a={"command": "a", "env": env})}))["mcp"]


@pytest.mark.parametrize(
    ("path", "limits"),
    [
        (SETTINGS, {"disabledMcpjsonServers": ["db"]}),
        (SETTINGS, {"permissions": {"allow": ["mcp__docs"], "deny": ["mcp__db__drop"]}}),
        (".gemini/settings.json", {"mcp": {"excluded": ["db"]}}),
        ("opencode.json", {"tools": {"db_*": False, "docs-old_*": False}}),
    ],
)
def test_a_server_that_its_host_holds_back_reaches_no_other(folder, path, limits):
    entries = {"docs": {"command": "docs"}, "db": {"command": "db"}}
    if path == SETTINGS:
        folder.write({".mcp.json": servers(**entries)})
    elif path == "opencode.json":
        limits = limits | {"mcp": {name: {"type": "local", "command": [name]} for name in entries}}
    else:
        limits = limits | {"mcpServers": entries}
    imported(folder.write({path: json.dumps(limits)}), "--host", "codex")
    assert list(tomllib.loads(folder.read(".codex/config.toml"))["mcp_servers"]) == ["docs"]


def test_hooks_are_adopted_for_their_own_host(folder):
    hooks = {
        "PreToolUse": [{"matcher": "Bash", "hooks": [command("a", timeout=5), command("b")]}],
        "Stop": [{"matcher": "", "hooks": [command('"$CLAUDE_PROJECT_DIR"/stop.sh')]}],
        "SessionStart": [{"hooks": [command("c", statusMessage="Wait"), {"type": "prompt"}]}],
        "Someday": [{"hooks": [command("d")]}],
    }
    flat = {"version": 1, "hooks": {"stop": [{"command": "e"}]}}
    folder.write({SETTINGS: json.dumps({"hooks": hooks}), ".cursor/hooks.json": json.dumps(flat)})
    report = imported(folder, "--host", "all")
    assert (len(report["hooks"]), len(report["not_taken"])) == (4, 3)
    assert not (folder / ".codex/hooks.json").exists()
    edit_project(folder, "stop.sh", "end.sh")
    assert json.loads(folder.read(SETTINGS))["hooks"]["Stop"] == [
        {"hooks": [command('"$CLAUDE_PROJECT_DIR"/end.sh')]}
    ]


def test_what_has_no_use_is_named(folder):
    others = {".claude/output-styles/a.md": "A.\n", ".vscode/mcp.json": "{}"}
    report = imported(folder.write(others | {"CLAUDE.md": "Hi.\n", ".github/CODEOWNERS": "* @a"}))
    assert not_taken(report).keys() == {".claude/output-styles", ".vscode/mcp.json"}


def test_malformed_settings_are_an_error_that_shows_no_secret(folder):
    text = '{"mcpServers": {\n"a": {"env": {"KEY": "hunter22" oops}}}}'
    error = refused(folder.write({".mcp.json": text, "CLAUDE.md": "Hi.\n"}))
    assert ".mcp.json:2:" in error
    assert "hunter22" not in error


def test_a_hook_that_needs_another_hosts_variable_stays_its_owners(folder):
    hooks = {"hooks": {"Stop": [{"hooks": [command("$CLAUDE_PROJECT_DIR/check.sh")]}]}}
    report = imported(folder.write({"AGENTS.md": "A\n", ".codex/hooks.json": json.dumps(hooks)}))
    assert list(not_taken(report)) == [".codex/hooks.json (Stop 1)"]
