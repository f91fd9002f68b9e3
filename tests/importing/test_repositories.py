"""`mdsc import` in working repositories, where the first build adopts what is there."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from import_support import imported, link, not_taken, prompt, refused, sources
from mdsc.diagnostics import Source
from mdsc.documents import read_yaml
from mdsc.tools.importer.project_file import project_text

ORIGINALS = {
    "CLAUDE.md": "\ufeffBe brief.\r\n",
    ".claude/CLAUDE.md": "Be kind.",
    "api/CLAUDE.md": "Version each route.\n",
    "AGENTS.md": "Test first.\n",
    "web/AGENTS.md": "Use the tokens.\n",
    "GEMINI.md": "Ask first.\n",
    ".cursorrules": "Use tabs.\n",
    ".github/copilot-instructions.md": "Cite files.\n",
    ".claude/agents/team/review.md": prompt("review"),
    ".claude/agents/ops/review.md": prompt("review-ops"),
    ".claude/commands/db/reset.md": "---\nargument-hint: [a] [b]\n---\nReset $1.\n",
    ".claude/rules/web/types.md": "---\npaths: ['*.ts']\n---\nNo any.\n",
    ".claude/skills/tidy/SKILL.md": prompt("tidy"),
    ".claude/skills/tidy/AGENTS.md": "Part of the skill.\n",
    ".agents/skills/office/pdf/SKILL.md": prompt("pdf"),
    ".codex/skills/old/SKILL.md": prompt("old"),
    ".codex/agents/plan.toml": 'name = "plan"\ndescription = "Plans."\ndeveloper_instructions = "Go."\n',
    ".cursor/rules/style.mdc": "---\nglobs: *.py\nalwaysApply: false\n---\nUse ruff.\n",
    ".cursor/rules/agents.mdc": "---\nalwaysApply: true\n---\nOn agents.\n",
    ".claude/rules/CLAUDE.md": "A rule like any other.\n",
    ".cursor/commands/git/push.md": "Push.\n",
    ".gemini/commands/ship.toml": 'prompt = "Ship {{args}}."\n',
    ".github/agents/docs.md": prompt("Docs Writer"),
    ".github/chatmodes/ask.chatmode.md": prompt("ask"),
    ".github/prompts/fix.prompt.md": "Fix ${input:bug}.\n",
    ".github/instructions/go.instructions.md": "---\napplyTo: '*.go'\n---\nUse gofmt.\n",
    ".opencode/agent/scout.md": "---\ndescription: Scouts.\nmode: primary\n---\nLook.\n",
    ".opencode/command/test.md": "Test $1.\n",
}
SKILL = {"SKILL.md": prompt("tidy"), "go.sh": "echo\n"}


def skill_in(parent, **changes):
    return {f"{parent}/tidy/{name}": text for name, text in (SKILL | changes).items()}


def edit(folder, name):
    folder.write({name: folder.read(name) + "# Edited.\n"})


@pytest.mark.parametrize("options", [[], ["--host", "all"]], ids=["own", "all"])
def test_every_original_is_adopted_and_then_follows_its_source(folder, options):
    folder.write(ORIGINALS).commit()
    report = imported(folder, *options)
    assert not report["not_taken"]
    assert all(line.startswith("??") for line in folder.git("status", "--porcelain").splitlines())
    folder.mdsc("check")
    for name in report["created"][1:]:
        edit(folder, name)
    folder.mdsc("build")
    for name, text in ORIGINALS.items():
        assert folder.read(name) == f"{text}# Edited.\n"


def test_prompts_that_have_a_run_bit_are_adopted_with_it(folder):
    folder.write(skill_in(".claude/skills") | {"CLAUDE.md": "Hi.\n", ".claude/rules/a.md": "A.\n"})
    folder.run("chmod", "-R", "+x", ".")
    assert not imported(folder, "--host", "codex")["not_taken"]


def test_equal_skills_of_two_hosts_have_one_source(folder):
    folder.write(skill_in(".claude/skills") | skill_in(".cursor/skills"))
    report = imported(folder, "--host", "gemini")
    assert set(sources(report).values()) == {"prompts/skills/tidy/SKILL.md"}
    edit(folder, "prompts/skills/tidy/SKILL.md")
    folder.mdsc("build")
    for host in ("claude", "cursor", "gemini"):
        assert folder.read(f".{host}/skills/tidy/SKILL.md").endswith("# Edited.\n")


def test_each_host_keeps_its_own_version(folder):
    folder.write(skill_in(".claude/skills") | skill_in(".cursor/skills", **{"go.sh": "exit\n"}))
    folder.write({".claude/commands/git/push.md": "A.\n", ".cursor/commands/git-push.md": "B.\n"})
    report = imported(folder, "--host", "gemini")
    assert sources(report)[".cursor/skills/tidy"] == "prompts/cursor-only/skills/tidy/SKILL.md"
    assert folder.read(".gemini/skills/tidy/go.sh") == "echo\n"
    assert not (folder / ".cursor/skills/git-push").exists()


@pytest.mark.parametrize(
    ("name", "target"),
    [
        (".claude/skills", "../.agents/skills"),
        (".claude/skills/tidy", "../../.agents/skills/tidy"),
        (".claude/skills/tidy/SKILL.md", "../../../.agents/skills/tidy/SKILL.md"),
        (".claude", ".agents"),
    ],
)
def test_links_stay_links(folder, name, target):
    folder.write(skill_in(".agents/skills") | {"AGENTS.md": "Test first.\n"})
    folder.write({".cursor/skills/more/SKILL.md": prompt("more")})
    link(folder, name, target)
    link(folder, "CLAUDE.md", "AGENTS.md")
    imported(folder)
    edit(folder, "prompts/AGENTS.md")
    edit(folder, "prompts/skills/tidy/SKILL.md")
    folder.mdsc("build")
    assert (folder / name).is_symlink()
    assert (folder / "CLAUDE.md").is_symlink()
    assert folder.read("CLAUDE.md") == "Test first.\n# Edited.\n"
    assert folder.read(".claude/skills/tidy/SKILL.md").endswith("# Edited.\n")
    assert not (folder / ".claude/rules").exists()


def test_a_file_that_hosts_only_link_to_is_the_source_where_it_is(folder):
    folder.write({"README.md": "Test first.\n", "ai/review.md": prompt("review")})
    link(folder, "CLAUDE.md", "README.md")
    link(folder, ".claude/agents/review.md", "../../ai/review.md")
    assert imported(folder, "--host", "gemini")["created"] == ["mdsc.yaml"]
    assert "Test first." in folder.read("GEMINI.md")
    assert "Do it." in folder.read(".gemini/agents/review.md")


def test_an_imported_file_reaches_its_importer_once(folder):
    imported(folder.write({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Test first.\n"}))
    folder.mdsc("check", "--strict")
    assert not (folder / ".claude").exists()


def test_rules_are_kept_from_a_file_that_would_have_to_change(folder):
    folder.write({"AGENTS.md": "Test first.\n", ".claude/rules/style.md": "Be brief.\n"})
    report = imported(folder, "--host", "cursor")
    assert report["kept_back"] == [
        {"path": ".claude/rules/style.md", "host": "codex", "obstacle": "AGENTS.md"}
    ]
    assert "Be brief." in folder.read(".cursor/rules/style.mdc")


def test_personal_files_are_neither_copied_nor_translated(folder):
    personal = {
        "CLAUDE.local.md": "PRIVATE",
        ".claude/settings.local.json": '{"env": {"A": "PRIVATE"}}',
        ".claude/commands/mine.md": "PRIVATE",
        ".claude/commands/notes.local.md": "PRIVATE",
        ".claude/agents/mine.md": "PRIVATE",
        ".claude/skills/tidy/.env": "PRIVATE",
    }
    folder.write(skill_in(".claude/skills") | {".gitignore": ".claude/commands/mine.md\n"}).commit()
    folder.write(personal | {".git/info/exclude": ".env\n.claude/agents/\n"})
    assert not_taken(imported(folder, "--host", "all")).keys() == personal.keys()
    holders = folder.run("grep", "-rl", "PRIVATE", ".").stdout.split()
    assert {name.removeprefix("./") for name in holders} == personal.keys()


def test_what_cannot_be_taken_is_not_replaced_by_another_hosts_version(folder, tmp_path):
    names = ["latin", "gone", "fine"]
    folder.write({f".claude/agents/{name}.md": prompt(name) for name in names})
    folder.write(
        {".cursor/agents/latin.md": b"caf\xe9", "CLAUDE.md": "", **skill_in(".claude/skills")}
    )
    link(folder, ".cursor/agents/gone.md", "nowhere")
    link(folder, ".cursor/skills", tmp_path)
    report = imported(folder, "--host", "cursor")
    assert not_taken(report).keys() == {
        ".cursor/agents/latin.md",
        ".cursor/agents/gone.md",
        ".cursor/skills",
        "CLAUDE.md",
    }
    assert (folder / ".cursor/agents/fine.md").exists()
    assert not (tmp_path / "tidy").exists()


def test_a_prompts_folder_of_the_users_own_is_left_alone(folder):
    folder.write({"prompts/chat.md": "Ours.\n", "AGENTS.md": "Test first.\n"})
    assert sources(imported(folder)) == {"AGENTS.md": "mdsc-prompts/AGENTS.md"}
    assert "has built files here" in refused(folder.write({"mdsc.yaml": None}))
    assert "both in the way" in refused(folder.write({".mdsc-manifest.json": None}))


def test_links_to_the_repositorys_files_are_not_called_dead(folder):
    agent = prompt("a", "See [it](../../../docs/a.md) and [b](./b.md).")
    folder.write({".claude/agents/x/a.md": agent, ".claude/agents/x/b.md": prompt("b")})
    imported(folder.write({"docs/a.md": "Hi.\n", "api/CLAUDE.md": "[x](x.md)\n", "api/x.md": "X"}))
    folder.mdsc("check", "--strict")


TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=60) | st.text(
    "a #:'\n", max_size=90
)


@given(TEXT, st.lists(TEXT, min_size=1, max_size=4))
def test_any_text_in_the_project_file_stays_text(name, values):
    keys = {
        "outputs": [],
        "mcp": {"a": {"args": values, "env": {name: values[0]}, "url": "x" * 99}},
    }
    text = project_text("A comment.", keys)
    assert read_yaml(Source("mdsc.yaml", text)) == yaml.safe_load(text) == {"format": 1, **keys}


@pytest.mark.parametrize("other", ["GEMINI.md", ".claude/rules/a.md"])
def test_gemini_keeps_the_file_that_its_settings_name_and_gets_the_rest(folder, other):
    settings = '{"context": {"fileName": ["AGENTS.md"]}}'
    files = {"AGENTS.md": "Shared.\n", other: "Be brief.\n", ".gemini/settings.json": settings}
    imported(folder.write(files), "--host", "gemini")
    assert "Be brief." in folder.read("GEMINI.md")
    assert "Shared." not in folder.read("GEMINI.md")
    assert "rule-overlap" not in folder.mdsc("check").stderr


def test_the_file_that_geminis_settings_name_may_be_a_link(folder):
    settings = '{"context": {"fileName": ["GEMINI.md", "CONTEXT.md"]}}'
    folder.write({"AGENTS.md": "One.\n", "CLAUDE.md": "Two.\n", ".gemini/settings.json": settings})
    link(folder, "CONTEXT.md", "CLAUDE.md")
    imported(folder, "--host", "gemini")
    assert "rule-overlap" not in folder.mdsc("check").stderr


def test_prompts_in_a_subfolders_own_places_and_in_settings_are_named(folder):
    files = {
        "CLAUDE.md": "Be brief.\n",
        "web/.cursor/rules/r.mdc": "Rule.\n",
        "apps/api/.claude/skills/s/SKILL.md": prompt("s"),
        "tests/sample/.claude/skills/s/SKILL.md": prompt("s"),
        "opencode.json": '{"command": {"go": {"template": "Go."}}, "agent": {}}',
    }
    assert not_taken(imported(folder.write(files))).keys() == {
        "web/.cursor/rules",
        "apps/api/.claude/skills",
        "opencode.json (command)",
    }
