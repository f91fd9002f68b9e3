"""One project builds several plugins, and the marketplace that lists them."""

import json

import pytest

from project_support import built, codes, diagnostics, dump, refusal

PROMPT = "---\ndescription: Works.\n---\nWork.\n"
OUTPUTS = [
    {"from": "plugins/*/agents/**/*.{md,mds}", "kind": "agent"},
    {"from": "plugins/*/skills/**/", "kind": "skill"},
]
TWO = {
    "plugins/a/agents/review.mds": PROMPT,
    "plugins/a/skills/tidy/SKILL.mds": PROMPT,
    "plugins/b/agents/other.mds": PROMPT,
}


def named(name):
    return PROMPT.replace("---\n", f"---\nname: {name}\n", 1)


def project(folder, files, **config):
    defaults = {"name": "kit", "hosts": ["claude-plugin"], "plugins": "plugins/*/"}
    return folder.write({"mdsc.yaml": dump({**defaults, "outputs": OUTPUTS, **config}), **files})


def build(folder):
    folder.mdsc("build", "--strict")
    return built(folder)


PACK = {
    ".claude-plugin/marketplace.json": '{"plugins":[ {"source":"./plugins/a"} ]}\r\n',
    "plugins/a/.claude-plugin/plugin.json": '\ufeff{"name":"alpha","skills":["./skills/web/lint"]}',
    "plugins/a/agents/deep/review.md": named("review"),
    "plugins/a/skills/web/lint/SKILL.md": named("lint"),
    "plugins/a/skills/web/lint/go": "#!/bin/sh\n",
    "plugins/a/hooks/hooks.json": '{ "hooks": {} }',
    "plugins/a/.mcp.json": "{}",
    "plugins/a/README.md": "{{not a template}}\n",
    "plugins/bare/agents/review.md": named("review"),
}


def test_a_pack_comes_out_byte_for_byte(folder):
    litter = {"plugins/a/notes~": "", "plugins/gone/.DS_Store": ""}
    assert build(project(folder, {**PACK, **litter})) == PACK


def test_a_plugin_at_the_root(folder):
    files = {
        ".claude-plugin/plugin.json": '{"name":"x"}',
        "skills/a/SKILL.md": PROMPT,
        "bin/go": "",
    }
    files[".claude-plugin/marketplace.json"] = '{"plugins": [{"source": "./"}]}'
    project(folder, files, plugins="./", outputs=[{"from": "skills/*/", "kind": "skill"}]).commit()
    assert build(folder) == build(folder) == files


def test_what_a_host_without_plugins_misses_is_reported_once(folder):
    (warning,) = diagnostics(project(folder, PACK, hosts=["claude"]), status=0)
    assert warning["message"].endswith("not plugins/a/.mcp.json, plugins/a/hooks/hooks.json")
    assert list(built(folder)) == [
        ".claude/agents/alpha-review.md",
        ".claude/agents/bare-review.md",
        ".claude/skills/lint/SKILL.md",
        ".claude/skills/lint/go",
    ]


def test_declared_plugins_get_manifests_and_a_marketplace(folder):
    elsewhere = {"name": "far", "source": {"source": "github", "repo": "acme/far"}}
    plugins = [
        "plugins/*/",
        {"from": "plugins/b", "name": "bee", "manifest": {"description": 'A "b".', "version": "2"}},
        {"name": "c", "listing": {"tags": ["new"]}},
    ]
    outputs = [*OUTPUTS, {"copy": "LICENSE", "to": "{path}", "plugin": ["c", "b*"]}]
    marketplace = {"owner": "Team", "plugins": [elsewhere]}
    project(
        folder, {**TWO, "LICENSE": "L"}, plugins=plugins, outputs=outputs, marketplace=marketplace
    )
    folder.write({"mdsc.yaml": folder.read("mdsc.yaml") + "plugin: {author: Ann, version: 1.10}\n"})
    folder.mdsc("build")
    result = built(folder)
    manifests = [json.loads(result[f"plugins/{name}/.claude-plugin/plugin.json"]) for name in "ab"]
    assert manifests == [
        {"name": "a", "author": {"name": "Ann"}, "version": "1.10"},
        {"name": "bee", "author": {"name": "Ann"}, "version": "2", "description": 'A "b".'},
    ]
    assert json.loads(result[".claude-plugin/marketplace.json"]) == {
        "name": "kit",
        "owner": {"name": "Team"},
        "plugins": [
            {"name": "a", "source": "./plugins/a"},
            {"name": "bee", "source": "./plugins/b", "description": 'A "b".'},
            {"name": "c", "source": "./plugins/c", "tags": ["new"]},
            elsewhere,
        ],
    }
    assert [path for path in result if "LICENSE" in path] == [
        "plugins/b/LICENSE",
        "plugins/c/LICENSE",
    ]


def test_a_project_that_is_one_plugin_can_be_its_own_marketplace(folder):
    result = build(project(folder, TWO, plugins=[], marketplace={}))
    listings = json.loads(result[".claude-plugin/marketplace.json"])["plugins"]
    assert listings == [{"name": "kit", "source": "./"}]


def test_only_names_that_clash_get_their_plugins_in_front(folder):
    files = {
        "plugins/a/agents/alone.mds": PROMPT,
        "plugins/a/agents/file.mds": named("first"),
        "plugins/b/agents/file.mds": named("second"),
        "plugins/a/agents/one.mds": named("key"),
        "plugins/b/agents/key.mds": PROMPT,
        **{f"plugins/{name}/skills/s/SKILL.mds": named("s") for name in "ab"},
        "plugins/b/skills/s/notes": "",
    }
    assert build(project(folder, files, hosts=["claude"], prefix="t-")) == {
        ".claude/agents/t-alone.md": named("t-alone"),
        ".claude/agents/t-a-file.md": named("t-first"),
        ".claude/agents/t-b-file.md": named("t-second"),
        ".claude/agents/t-one.md": named("t-a-key"),
        ".claude/agents/t-b-key.md": named("t-b-key"),
        ".claude/skills/t-a-s/SKILL.md": named("t-a-s"),
        ".claude/skills/t-b-s/SKILL.md": named("t-b-s"),
        ".claude/skills/t-b-s/notes": "",
    }


def test_a_name_is_unique_within_its_plugin(folder):
    project(folder, {**TWO, "plugins/a/agents/again.mds": named("review")})
    assert codes(folder, "build", "--strict") == ["host-same-name"]


@pytest.mark.parametrize(
    ("host", "paths"),
    [
        (
            "claude-plugin",
            ["plugins/a/skills/my-skill/SKILL.md", "plugins/b/skills/my-skill/SKILL.md"],
        ),
        ("cursor", [".cursor/skills/my-skill/SKILL.md"]),
    ],
)
def test_a_shared_source_that_has_to_be_renamed_is_renamed_alike(folder, host, paths):
    outputs = [{"from": "My Skill/", "kind": "skill", "plugin": "*", "written_for": "copilot"}]
    plugins = [{"name": "a"}, {"name": "b"}]
    project(folder, {"My Skill/SKILL.md": PROMPT}, outputs=outputs, plugins=plugins, hosts=[host])
    folder.mdsc("build")
    assert [path for path in built(folder) if "skills" in path] == paths


def test_what_is_excepted_does_not_come_along_as_another_file(folder):
    files = {**TWO, "plugins/a/agents/draft.md": PROMPT, "plugins/a/tests/t": ""}
    outputs = [
        {**OUTPUTS[0], "except": "**/draft.md"},
        {**OUTPUTS[1], "when": 'host.id == "codex"'},
    ]
    plugins = [{"from": "plugins/*/", "except": ["plugins/b", "plugins/*/tests"]}]
    project(folder, files, outputs=outputs, plugins=plugins, hosts=["claude-plugin", "claude"])
    assert list(build(folder)) == [
        ".claude/agents/review.md",
        ".claude-plugin/marketplace.json",
        "plugins/a/.claude-plugin/plugin.json",
        "plugins/a/agents/review.md",
    ]


def test_hooks_and_servers_go_to_their_plugins(folder):
    agent = PROMPT.replace("Works.", "Works.\ntools: mcp__db__query")
    files = {**TWO, "plugins/b/hooks/stop.sh": "", "plugins/b/agents/other.mds": agent}
    project(
        folder,
        files,
        hosts=["claude-plugin", "claude"],
        outputs=[*OUTPUTS, {"copy": "plugins/*/hooks/*", "to": "{hooks}/{name}.{ext}"}],
        hooks=[{"event": "stop", "run": "sh {hooks}/stop.sh", "plugin": "b"}],
        mcp={"db": {"command": "db", "plugin": "b"}},
    )
    result = build(folder)
    assert [path for path in result if "hooks" in path or "mcp" in path] == [
        ".claude/hooks/stop.sh",
        ".mcp.json",
        "plugins/b/.mcp.json",
        "plugins/b/hooks/hooks.json",
        "plugins/b/hooks/stop.sh",
    ]
    assert json.loads(result["plugins/b/.mcp.json"]) == {"mcpServers": {"db": {"command": "db"}}}
    assert "mcp__plugin_b_db__query" in result["plugins/b/agents/other.md"]


def test_a_marketplace_that_lists_what_is_not_built(folder):
    project(folder, PACK, plugins=[{"from": "plugins/*/", "except": "plugins/a/"}])
    assert codes(folder, status=0) == ["plugin-missing"]


MANIFEST = "plugins/a/.claude-plugin/plugin.json"


@pytest.mark.parametrize(
    ("files", "config", "message"),
    [
        ({}, {"plugins": "plugins/a/"}, "plugins/b/agents/other.mds is in no plugin"),
        ({}, {"plugins": "plugns/*/"}, "`plugns/*/` matches no folder"),
        ({}, {"plugins": "../x/"}, "leaves the project root"),
        ({}, {"plugins": [{"manifest": {}}]}, "a plugin needs `from` or `name`"),
        ({}, {"plugins": [{"from": "plugins/*/", "name": "x"}]}, "are both `x`"),
        ({}, {"outputs": [{**OUTPUTS[0], "plugin": "z"}]}, "there is no plugin `z`"),
        ({}, {"hooks": [{"event": "stop", "run": "true"}]}, "this is in no plugin"),
        ({}, {"hosts": "claude", "mcp": {"m": {"url": "u", "plugin": "z"}}}, "no plugin `z`"),
        ({}, {"marketplace": {"plugins": "a"}}, "`plugins` must be a list"),
        ({MANIFEST: "{"}, {}, f"{MANIFEST}:1:"),
        ({MANIFEST: "[]"}, {}, "must hold a JSON object"),
        ({MANIFEST: "{}"}, {}, "has no `name`"),
    ],
)
def test_a_mistake_is_explained(folder, files, config, message):
    assert message in refusal(project(folder, {**TWO, **files}, **config))


def test_diff_shows_a_new_plugin_and_the_names_that_it_changes(folder):
    project(folder, TWO, hosts=["claude-plugin", "claude"]).commit()
    folder.write({"plugins/c/agents/review.mds": PROMPT, "plugins/c/bin/go": "Go.\n"})
    report = folder.mdsc("diff", "--base", "HEAD", status=None).stdout
    for path in ("marketplace.json", "plugins/c/bin/go", ".claude/agents/a-review.md"):
        assert path in report


def test_a_manifest_that_names_a_folder_of_agents_is_mended(folder):
    project(folder, {**TWO, MANIFEST: '{"name": "a", "agents": ["./agents"], "license": "MIT"}'})
    advice = {"from": "plugins/a/", "manifest": {"agents": None}}
    assert "names a folder in `agents`" in folder.mdsc("build").stderr
    assert json.loads(folder.read(f"dist/{MANIFEST}"))["agents"] == ["./agents/review.md"]
    result = build(project(folder, {}, plugins=["plugins/*/", advice]))
    assert json.loads(result[MANIFEST]) == {"name": "a", "license": "MIT"}


@pytest.mark.parametrize(
    ("name", "expected"), [("front end", "front-end"), ("Façade", "facade"), ("A_1.x", "A_1.x")]
)
def test_a_plugin_has_a_name_that_hosts_take_whatever_its_folder_is_called(folder, name, expected):
    project(folder, {f"plugins/{name}/agents/a.mds": PROMPT}, outputs=OUTPUTS[:1]).mdsc("build")
    manifest = folder.read(f"dist/plugins/{name}/.claude-plugin/plugin.json")
    assert json.loads(manifest)["name"] == expected


def test_servers_that_are_declared_twice_are_told_to_be_in_one_place(folder):
    files = {"plugins/a/agents/a.mds": PROMPT, "plugins/a/.mcp.json": "{}"}
    project(folder, files, outputs=OUTPUTS[:1], mcp={"docs": {"command": "docs"}})
    assert "and not in both" in refusal(folder)
