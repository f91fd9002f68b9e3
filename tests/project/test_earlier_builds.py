"""What a project built before has no bearing on what it builds now."""

import json

import pytest

from hosts_support import prompt
from project_support import built, dump
from support import Folder

COPY_ALL = {"copy": "**/*.md", "to": "all/{path}"}
SETTINGS = "dist/.claude/settings.json"


def declare(folder, **config):
    return folder.write({"mdsc.yaml": dump({"name": "kit", **config})})


@pytest.mark.parametrize("first_out", [".", "old", "deep/old"])
def test_a_wildcard_passes_over_a_former_out(folder, first_out):
    declare(folder.write({"docs/a.md": "A.\n"}), out=first_out, outputs=[COPY_ALL]).mdsc("build")
    folder.mdsc("check")
    declare(folder, name="renamed", outputs=[COPY_ALL]).mdsc("build", "--strict")
    assert list(built(folder)) == ["all/docs/a.md"]
    assert not (folder / first_out / "all").exists()


def test_a_wildcard_passes_over_a_folder_that_was_chosen_once(folder):
    declare(folder.write({"docs/a.md": "A.\n"}), outputs=[COPY_ALL]).mdsc("build", "-o", "preview")
    folder.write({"preview/mine.md": "Mine.\n"}).mdsc("build")
    assert list(built(folder)) == ["all/docs/a.md", "all/preview/mine.md"]


def test_a_wildcard_takes_another_projects_outputs(folder):
    other = Folder(folder / "other").write({"a.txt": "A.\n"})
    declare(other, name="other", outputs=[{"copy": "a.txt", "to": "a.md"}]).mdsc("build")
    declare(folder, outputs=[COPY_ALL]).mdsc("build")
    assert list(built(folder)) == ["all/other/dist/a.md"]


def test_a_glob_that_starts_among_former_outputs_makes_sources_of_them(folder):
    outputs = [{"from": "a.mds", "to": "docs/a.md"}]
    declare(folder.write({"a.mds": "A.\n"}), out=".", outputs=outputs).mdsc("build")
    declare(folder, outputs=[{"copy": "docs/*.md", "to": "{name}.md"}]).mdsc("build")
    assert (list(built(folder)), folder.read("docs/a.md")) == (["a.md"], "A.\n")


def test_a_skill_that_was_built_into_the_root_is_no_source(folder):
    folder.write({"src/skills/a/SKILL.mds": prompt()})
    outputs = [{"from": "**/skills/*/", "kind": "skill"}]
    declare(folder, out=".", hosts=["claude-plugin"], outputs=outputs).mdsc("build")
    assert (folder / "skills/a/SKILL.md").exists()
    folder.mdsc("check", "--strict")


def test_a_marketplace_that_was_built_is_not_the_packs_own(folder):
    outputs = [{"from": "src/*.mds", "kind": "command", "plugin": "*"}]
    config = {"hosts": ["claude-plugin"], "outputs": outputs}
    folder.write({"src/a.mds": prompt()})
    declare(folder, out=".", plugins=[{"name": "one"}], **config).mdsc("build")
    declare(folder, plugins=[{"name": "one"}, {"name": "two"}], **config).mdsc("build")
    listed = json.loads(folder.read("dist/.claude-plugin/marketplace.json"))["plugins"]
    assert [plugin["name"] for plugin in listed] == ["one", "two"]
    assert not (folder / ".claude-plugin").exists()


def test_name_and_out_may_change_at_once(folder):
    config = {"hosts": ["claude"], "hooks": [{"event": "stop", "run": "echo done"}]}
    declare(folder, out=".", **config).mdsc("build")
    declare(folder, name="renamed", **config).mdsc("build")
    assert not (folder / ".claude").exists()


def test_hooks_have_the_projects_order_around_peoples_own(folder):
    def build_hooks(*commands):
        hooks = [{"event": "stop", "run": command} for command in commands]
        declare(folder, hosts=["claude"], hooks=hooks).mdsc("build")
        groups = json.loads(folder.read(SETTINGS))["hooks"]["Stop"]
        return [group["hooks"][0]["command"] for group in groups]

    build_hooks("second")
    settings = json.loads(folder.read(SETTINGS))
    settings["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "mine"}]})
    folder.write({SETTINGS: json.dumps(settings)})
    assert build_hooks("first", "second") == ["first", "mine", "second"]
    assert build_hooks("second", "first") == ["second", "mine", "first"]


@pytest.mark.parametrize("is_first_build", [True, False])
def test_clean_leaves_peoples_entries_that_the_project_declares_too(folder, is_first_build):
    config = {"hosts": ["claude"], "outputs": [{"from": "a.mds", "kind": "command"}]}
    declare(folder.write({"a.mds": prompt()}), **config)
    if not is_first_build:
        folder.mdsc("build")
    own = {
        "dist/.mcp.json": '{"mcpServers": {"docs": {"command": "serve"}}}\n',
        SETTINGS: '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "lint"}]}]}}\n',
    }
    hooks, servers = [{"event": "stop", "run": "lint"}], {"docs": {"command": "serve"}}
    declare(folder.write(own), hooks=hooks, mcp=servers, **config).mdsc("build")
    folder.mdsc("clean")
    assert {name: folder.read(name) for name in own} == own
    assert not (folder / "dist/.claude/commands").exists()


def test_a_rule_that_no_longer_stands_for_its_file_gets_a_block(folder):
    declare(folder, hosts=["codex"], outputs=[{"from": "rules/*.md", "kind": "rule"}])
    folder.write({"rules/AGENTS.md": "Same.\n"}).mdsc("build")
    (folder / "rules/AGENTS.md").rename(folder / "rules/style.md")
    folder.mdsc("build")
    assert "<!-- mdsc:rule style -->" in folder.read("dist/AGENTS.md")


@pytest.mark.parametrize("last_step", ["clean", "build"])
@pytest.mark.parametrize("rule", ["style.md", "AGENTS.md"])
def test_an_empty_file_of_instructions_outlasts_the_rules(folder, rule, last_step):
    config = {"hosts": ["codex"], "outputs": [{"from": "a.mds", "kind": "skill"}]}
    folder.write({"a.mds": prompt(), f"rules/{rule}": "Be brief.\n", "dist/AGENTS.md": ""})
    outputs = [*config["outputs"], {"from": "rules/*.md", "kind": "rule"}]
    declare(folder, hosts=["codex"], outputs=outputs).mdsc("build")
    folder.mdsc("check", "--strict")
    folder.write({f"rules/{rule}": "Be kind.\n"}).mdsc("build")
    assert "Be kind." in folder.read("dist/AGENTS.md")
    declare(folder, **config).mdsc(last_step)
    assert folder.read("dist/AGENTS.md") == ""


def test_a_build_drops_an_entry_that_was_moved_into_the_project(folder):
    config = {"hosts": ["claude"], "outputs": [{"from": "a.mds", "kind": "command"}]}
    servers = {"docs": {"command": "serve"}, "mine": {"command": "other"}}
    folder.write({"a.mds": prompt(), "dist/.mcp.json": json.dumps({"mcpServers": servers})})
    declare(folder, mcp={"docs": servers["docs"]}, **config).mdsc("build")
    declare(folder, **config).mdsc("build")
    assert list(json.loads(folder.read("dist/.mcp.json"))["mcpServers"]) == ["mine"]
