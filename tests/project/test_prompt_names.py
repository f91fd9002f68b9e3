"""The names that agents, skills and commands get on each host."""

import pytest

from project_support import built, codes, diagnostics, dump, refusal

PROMPT = "---\ndescription: Works.\n---\nWork.\n"


def named(name):
    return PROMPT.replace("---\n", f"---\nname: {name}\n", 1)


def project(folder, files, *outputs, hosts=("claude",), **config):
    return folder.write(
        {"mdsc.yaml": dump({"hosts": hosts, "outputs": outputs, **config}), **files}
    )


def build(folder):
    folder.mdsc("build", "--strict")
    return built(folder)


def test_commands_keep_their_folders_or_get_a_joined_name(folder):
    files = {"c/db/reset.mds": named("reset"), "c/cache/reset.mds": PROMPT}
    hosts = ["claude", "codex", "gemini", "opencode"]
    output = {"from": "c/**/*.mds", "kind": "command"}
    result = build(project(folder, files, output, hosts=hosts, warnings={"host-overlap": "off"}))
    assert [path for path in result if "db" in path and "openai" not in path] == [
        ".agents/skills/db-reset/SKILL.md",
        ".claude/commands/db/reset.md",
        ".gemini/commands/db/reset.toml",
        ".opencode/commands/db/reset.md",
    ]
    assert "name: db-reset\n" in result[".agents/skills/db-reset/SKILL.md"]


@pytest.mark.parametrize(
    ("pattern", "name", "path"),
    [
        ("packs/*/commands/*/*.mds", None, "db/reset.md"),
        ("**/commands/**/*.mds", None, "db/reset.md"),
        ("packs/*/commands/db/*.mds", None, "reset.md"),
        ("packs/a/commands/{db,cache}/*.mds", None, "reset.md"),
        ("packs/a/commands/**/*.mds", "{name}", "reset.md"),
        ("packs/a/commands/**/*.mds", "{dir}-{name}", "db-reset.md"),
        ("packs/a/commands/db/*.mds", "{dir}-{name}", "reset.md"),
        ("packs/a/commands/db/*.mds", "{host}-{name}", "claude-reset.md"),
    ],
)
def test_which_folders_are_part_of_a_name(folder, pattern, name, path):
    rule = {"from": pattern, "kind": "command", "name": name}
    project(folder, {"packs/a/commands/db/reset.mds": PROMPT}, rule)
    assert list(build(folder)) == [f".claude/commands/{path}"]


def test_a_name_for_each_provider(folder):
    files = {"a.mds": PROMPT, "m.yaml": "providers: {oak: {}, tin: {}}"}
    rule = {"from": "a.mds", "kind": "agent", "each": "wood", "name": "{name}-{wood}"}
    result = build(project(folder, files, rule, matrices={"wood": "m.yaml"}))
    assert result == {f".claude/agents/{name}.md": named(name) for name in ("a-oak", "a-tin")}


def test_a_hosts_suffix_is_no_part_of_a_name(folder):
    names = ["a.agent.md", "b.agent.mds", "c.prompt.md", "d.instructions.md", "e.mdc", "f.v2.mds"]
    files = {f"p/{name}": PROMPT for name in names}
    result = build(project(folder, files, {"from": "p/*", "kind": "agent"}, hosts=["copilot"]))
    assert list(result) == [f".github/agents/{name}.agent.md" for name in [*"abcde", "f.v2"]]


def test_a_prefix_applies_where_a_host_has_no_namespace(folder):
    files = {"a.mds": named("helper"), "s/SKILL.mds": named("s") + "[b](b.md)\n", "b.md": ""}
    outputs = [
        {"from": "a.mds", "kind": "agent"},
        {"from": "s/SKILL.mds", "kind": "skill"},
        {"copy": "b.md", "to": "{skills}/s/b.md"},
    ]
    result = build(project(folder, files, *outputs, hosts=["claude", "claude-plugin"], prefix="t-"))
    assert result[".claude/agents/t-a.md"] == named("t-helper")
    assert result[".claude/skills/t-s/SKILL.md"] == named("t-s") + "[b](b.md)\n"
    assert result["agents/a.md"] == named("helper")
    assert {".claude/skills/t-s/b.md", "skills/s/b.md"} < result.keys()


def test_text_can_name_a_prompt_with_its_prefix(folder):
    files = {"a.mds": PROMPT + "Ask {{host.prefix}}b.\n"}
    hosts = ["claude", "claude-plugin"]
    project(folder, files, {"from": "a.mds", "kind": "agent"}, hosts=hosts, prefix="t-")
    assert [text.split()[-1] for path, text in build(folder).items() if "agents" in path] == [
        "t-b.",
        "b.",
    ]


def test_an_unknown_placeholder_in_a_hosts_path(folder):
    files = {"a.mds": PROMPT, "h.yaml": "agent: {path: '{team}/{name}.md'}"}
    project(folder, files, {"from": "a.mds", "kind": "agent"}, custom_hosts={"claude": "h.yaml"})
    assert "h.yaml:1:15: error[config]: `{team}` means nothing here" in refusal(folder)


def test_two_agents_that_declare_one_name(folder):
    files = {"a.mds": named("helper"), "b.md": named("helper")}
    project(folder, files, {"from": [*files], "kind": "agent"}, hosts=["claude", "opencode"])
    renamed, warning = sorted(diagnostics(folder, status=0), key=lambda found: found["code"])
    assert renamed["message"] == "opencode knows this agent as `b`, not `helper`"
    assert "claude knows both this agent and the agent a.mds as `helper`" in warning["message"]


@pytest.mark.parametrize(
    ("declared", "shipped"),
    [
        ("helper helper other", "helper b other"),
        ("helper helper helper", "helper b c"),
        ("helper helper b", "helper b c"),
        ("b b other", "a b other"),
    ],
)
def test_translated_agents_that_declare_one_name_are_all_loaded(folder, declared, shipped):
    files = {f"{file}.md": named(name) for file, name in zip("abc", declared.split(), strict=True)}
    project(folder, files, {"from": "*.md", "kind": "agent"}, hosts=["gemini"])
    assert {found["code"] for found in diagnostics(folder, status=0)} == {"host-name"}
    folder.mdsc("build")
    for file, name in zip("abc", shipped.split(), strict=True):
        assert f"name: {name}\n" in folder.read(f"dist/.gemini/agents/{file}.md")


def test_an_agent_whose_name_is_a_title_meets_no_other_under_its_files_name(folder):
    files = {"reviewer.md": named("Code Reviewer"), "strict.md": named("reviewer")}
    project(folder, files, {"from": "*.md", "kind": "agent"}, hosts=["claude", "codex"])
    assert "host-same-name" not in folder.mdsc("build").stderr
    for name in ("reviewer", "strict"):
        assert f'name = "{name}"' in folder.read(f"dist/.codex/agents/{name}.toml")


def test_each_renamed_agent_is_reported_once(folder):
    files = {"a.md": named("Code Helper"), "b.md": named("Code Helper")}
    project(folder, files, {"from": "*.md", "kind": "agent"}, hosts=["copilot"])
    assert sorted(found["file"] for found in diagnostics(folder, status=0)) == ["a.md", "b.md"]


@pytest.mark.parametrize("written_for", ["claude", "claude-plugin"])
@pytest.mark.parametrize("host", ["claude", "claude-plugin"])
def test_their_own_host_gets_agents_of_one_name_as_they_are(folder, written_for, host):
    files = {"a.md": named("helper"), "b.md": named("helper")}
    project(folder, files, {"from": "*.md", "kind": "agent"}, hosts=[host], written_for=written_for)
    assert [found["code"] for found in diagnostics(folder, status=0)] == ["host-same-name"]


def test_text_may_name_the_prefix_before_the_project_has_one(folder):
    files = {"a.mds": PROMPT + "Ask {{host.prefix}}b.\n"}
    project(folder, files, {"from": "a.mds", "kind": "agent"}).mdsc("build")
    assert "Ask b." in folder.read("dist/.claude/agents/a.md")


def test_names_that_only_one_host_confuses(folder):
    files = {"a.mds": named("Helper"), "helper.mds": PROMPT}
    project(folder, files, {"from": "*.mds", "kind": "agent"}, hosts=["claude", "cursor"])
    (warning,) = diagnostics(folder, status=0)
    assert warning["message"].startswith("cursor knows both")


def test_a_skill_and_a_command_of_one_name(folder):
    outputs = [{"from": "a.mds", "kind": kind} for kind in ("agent", "skill", "command")]
    project(folder, {"a.mds": PROMPT}, *outputs, hosts=["claude", "gemini"])
    assert codes(folder, "build", "--strict") == ["host-same-name"]


def test_a_clash_says_how_to_tell_the_sources_apart(folder):
    files = {"p/a/x.mds": PROMPT, "p/b/x.mds": PROMPT}
    rule = {"from": "p/**/*.mds", "kind": "agent"}
    assert 'name: "{dir}-{name}"' in refusal(project(folder, files, rule))
    project(folder, files, {**rule, "name": "{dir}-{name}"})
    assert list(build(folder)) == [".claude/agents/a-x.md", ".claude/agents/b-x.md"]


def test_templates_of_another_tool_do_not_clash(folder):
    files = {"a/SKILL.md.tmpl": PROMPT, "b/SKILL.md.tmpl": PROMPT}
    project(folder, files, {"from": "*/SKILL.md.tmpl", "kind": "skill"})
    assert codes(folder) == ["import", "import"]
