"""`mdsc import` on packs, whose sources stay where they are."""

import json
import os

import pytest

from import_support import imported, link, not_taken, prompt, refused, snapshot, sources

MANIFEST = ".claude-plugin/plugin.json"
MARKETPLACE = ".claude-plugin/marketplace.json"
PACK = {
    "skills/tidy/SKILL.md": prompt("tidy").replace("\n", "\r\n"),
    "skills/tidy/logo.png": b"\x89PNG\0\xff",
    "agents/review.md": prompt("review"),
    "commands/db/reset.md": "Reset $1. Keep {{this}}.\n",
}


def same(folder, source, output):
    return (folder / source).read_bytes() == (folder / "dist" / output).read_bytes()


def marketplace(*listings):
    return json.dumps({"name": "shop", "owner": {"name": "Acme"}, "plugins": listings})


def test_a_pack_gets_a_short_project_file_and_its_own_bytes(folder):
    imported(folder.write(PACK | {"agents/README.md": "About these.\n"}), "--host", "gemini")
    assert folder.read("mdsc.yaml").splitlines()[1:] == [
        "format: 1",
        'name: "my projé"',
        "out: dist",
        "written_for: claude",
        "hosts: [claude, gemini]",
        "outputs:",
        '  - {from: "agents/*.{md,mds}", except: [agents/README.md], kind: agent}',
        '  - {from: "skills/*/", kind: skill}',
        '  - {from: "commands/**/*.{md,mds}", kind: command}',
    ]
    assert all(same(folder, name, f".claude/{name}") for name in PACK)
    assert (folder / "dist/.gemini/commands/db/reset.toml").exists()


@pytest.mark.parametrize(
    ("source", "text", "output"),
    [
        ("agents/a.agent.md", prompt("My Agent"), ".github/agents/a.agent.md"),
        ("instructions/a.instructions.md", "Be brief.\n", ".github/instructions/a.instructions.md"),
        ("prompts/a.prompt.md", "Fix ${input:bug}.\n", ".github/prompts/a.prompt.md"),
        ("rules/a.mdc", "---\nglobs: *.ts\n---\nNo any.\n", ".cursor/rules/a.mdc"),
        ("commands/a.toml", 'prompt  = "Fix {{args}}."\n', ".gemini/commands/a.toml"),
        ("SKILL.md", prompt("lone"), ".claude/skills/lone/SKILL.md"),
        ("pdf/SKILL.md", prompt("pdf"), ".claude/skills/pdf/SKILL.md"),
        ("skills/docs/pdf/SKILL.md", prompt("pdf"), ".claude/skills/pdf/SKILL.md"),
        ("skills/.curated/pdf/SKILL.md", prompt("pdf"), ".claude/skills/pdf/SKILL.md"),
        ("kit/skills/.curated/pdf/SKILL.md", prompt("pdf"), ".claude/skills/pdf/SKILL.md"),
        ("skills/[a] {b}/SKILL.md", prompt("odd"), ".claude/skills/[a] {b}/SKILL.md"),
        (
            "design/a.md",
            prompt("a").replace("---\nD", "tools: Read\n---\nD"),
            ".claude/agents/a.md",
        ),
    ],
)
def test_each_shape_of_pack_reaches_its_own_host_as_it_is(folder, source, text, output):
    imported(folder.write({source: text, "README.md": "A pack.\n"}), "--host", "all")
    assert same(folder, source, output)


def test_skills_of_one_name_in_two_categories_both_ship(folder):
    files = {f"skills/{category}/lint/SKILL.md": prompt("lint", category) for category in "ab"}
    imported(folder.write(files), "--host", "codex")
    assert same(folder, "skills/a/lint/SKILL.md", ".claude/skills/a-lint/SKILL.md")
    assert "name: b-lint\n" in folder.read("dist/.agents/skills/b-lint/SKILL.md")


@pytest.mark.parametrize(
    "names",
    [
        {"skills/web/a/lint": "a-lint", "skills/web/b/lint": "b-lint"},
        {"a/skills/lint": "a-lint", "b/skills/lint": "b-lint"},
        {"skills/lint": "lint", "skills/go/lint": "go-lint"},
        {"skills/c/lint": "c-lint-2", "skills/c++/lint": "c-lint"},
        {"skills/a/lint": "a-lint-2", "skills/b/lint": "b-lint", "skills/a-lint": "a-lint"},
        {
            "skills/back/api/test-run": "api-test-run",
            "skills/back/db/test-run": "db-test-run",
            "skills/web/api-test/run": "api-test-run-2",
            "skills/web/unit/run": "unit-run",
        },
    ],
)
def test_the_folders_that_differ_give_namesakes_names_that_are_free(folder, names):
    files = {f"{path}/SKILL.md": prompt(os.path.basename(path), path) for path in names}
    renamed = sum(name != os.path.basename(path) for path, name in names.items())
    assert f"  {renamed} prompt" in folder.write(files).mdsc("import").stdout
    folder.mdsc("build")
    for path, name in names.items():
        assert same(folder, f"{path}/SKILL.md", f".claude/skills/{name}/SKILL.md")


def test_a_pack_below_the_root_is_taken_whole(folder):
    files = PACK | {"skills/.curated/b/SKILL.md": prompt("b"), ".mcp.json": "{}"}
    folder.write({"old/skills/.drafts/c/SKILL.md": prompt("c"), "old/agents/d.md": prompt("d")})
    report = imported(folder.write({f"tool/kit/{name}": text for name, text in files.items()}))
    assert all(same(folder, f"tool/kit/{name}", f".claude/{name}") for name in PACK)
    assert "tool/kit/skills/.curated/b" in sources(report)
    assert set(not_taken(report)) == {"tool/kit/.mcp.json", "old/agents"}


def test_a_manual_beside_a_skill_is_not_taken_for_a_pack(folder):
    site = {"site/skills/demo/SKILL.md": prompt("demo"), "site/rules/no-foo.md": "# No foo\n"}
    site |= {f"site/commands/{name}.md": "---\ndescription: Docs.\n---\n" for name in "abc"}
    own = {f".claude/agents/{name}.md": prompt(name) for name in "abc"}
    assert sources(imported(folder.write(site | own))).keys() == own.keys()


def test_of_several_packs_below_the_root_the_skills_are_taken_and_the_rest_is_named(folder):
    files = {f"{pack}/skills/{pack}/SKILL.md": prompt(pack) for pack in "ab"}
    report = imported(folder.write(files | {"a/commands/go.md": "Go.\n"}))
    assert sorted(sources(report)) == ["a/skills/a", "b/skills/b"]
    assert not_taken(report) == {"a/commands": "if they are prompts, import in a/"}


def test_names_that_only_other_hosts_would_confuse_are_kept(folder):
    files = {f"skills/{name}/SKILL.md": prompt(name) for name in ("a-b", "a_b")}
    imported(folder.write(files), "--host", "codex")
    assert all(same(folder, name, f".claude/{name}") for name in files)
    assert len(folder.files("dist/.agents/skills")) == 2


def test_a_skill_at_the_root_may_have_others_beside_it(folder):
    files = {"SKILL.md": prompt("kit"), "ship/SKILL.md": prompt("ship"), "bin/go": "echo\n"}
    imported(folder.write(files | {"CLAUDE.local.md": "Mine.\n"}))
    shipped = {"ship/SKILL.md", *(f"kit/{name}" for name in files)}
    assert folder.files("dist/.claude/skills").keys() == shipped


def test_a_marketplace_comes_out_whole(folder):
    files = {
        MARKETPLACE: marketplace(
            {"name": "a", "source": "./plugins/a"},
            {"name": "b", "source": "./plugins/b", "strict": False, "skills": ["./office/pdf"]},
            {"name": "c", "source": "./plugins/c"},
            {"name": "d", "source": "./plugins/d", "strict": False},
        ),
        f"plugins/a/{MANIFEST}": '{"name": "a"}',
        "plugins/a/agents/review.md": prompt("review"),
        "plugins/a/agents/README.md": "See [it](review.md).\n",
        "plugins/a/hooks/hooks.json": "{}",
        "plugins/b/office/pdf/SKILL.md": prompt("pdf"),
        f"plugins/c/{MANIFEST}": '{"name": "c", "agents": ["./review.md", "./plan.md"]}',
        "plugins/c/review.md": prompt("review", "Otherwise."),
        "plugins/c/plan.md": prompt("plan"),
        "plugins/c/NOTES.md": "See [it](plan.md).\n",
        "plugins/d/SKILL.md": prompt("d"),
        "plugins/a/skills/go/lint/SKILL.md": prompt("lint"),
        "plugins/a/skills/js/lint/SKILL.md": prompt("lint"),
    }
    imported(folder.write(files))
    assert folder.files("dist").keys() - {".mdsc-manifest.json"} == files.keys()
    assert all(same(folder, name, name) for name in files)
    folder.mdsc("check", "--strict")
    folder.mdsc("build", "--host", "claude")
    assert sorted(folder.files("dist/.claude")) == [
        "agents/a-review.md",
        "agents/c-review.md",
        "agents/plan.md",
        "skills/d/SKILL.md",
        "skills/go-lint/SKILL.md",
        "skills/js-lint/SKILL.md",
        "skills/pdf/SKILL.md",
    ]


def test_a_plugin_at_the_root_leaves_the_repositorys_own_files_behind(folder):
    own = {".agents/skills/tidy/SKILL.md": prompt("tidy", "Old."), "CLAUDE.local.md": "Mine.\n"}
    plugin = {MANIFEST: '{"name": "p", "commands": "./.claude/commands"}', ".mcp.json": "{}"}
    plugin |= {".claude/commands/go.md": "Go.\n", ".claude/commands/go.sh": "echo\n"}
    imported(folder.write(PACK | own | plugin), "--host", "codex")
    assert all(same(folder, name, name) for name in PACK | plugin)
    assert "Old." not in folder.read("dist/.agents/skills/tidy/SKILL.md")
    assert not (folder / "dist/CLAUDE.local.md").exists()


def test_a_prompt_of_a_kind_that_a_host_lacks_is_named(folder):
    report = imported(folder.write(PACK | {"rules/a.md": "Be brief.\n"}), "--host", "claude-plugin")
    assert [(prompt["host"], prompt["source"]) for prompt in report["left_out"]] == [
        ("claude-plugin", "rules/a.md")
    ]


def test_a_pack_that_has_prompts_for_its_own_authors_can_be_taken_either_way(folder):
    folder.write(PACK | {"CLAUDE.md": "Test first.\n"})
    assert "--as repository" in not_taken(imported(folder))["CLAUDE.md"]
    folder.mdsc("clean")
    folder.write({"mdsc.yaml": None})
    assert sources(imported(folder, "--as", "repository")) == {"CLAUDE.md": "prompts/CLAUDE.md"}


def test_a_programs_manual_does_not_make_it_a_pack(folder):
    folder.write({"commands/serve.md": "# serve\n", "AGENTS.md": "Test first.\n"})
    assert imported(folder)["shape"] == "repository"


@pytest.mark.parametrize("manifest", [{}, {MANIFEST: '{"name": "p"}'}], ids=["plain", "plugin"])
def test_broken_files_are_named_and_the_rest_builds(folder, manifest):
    broken = {
        "agents/latin.md": b"caf\xe9\n",
        "agents/blob.md": b"a\0b",
        "skills/bad/SKILL.md": b"\xff\xfe",
        "commands/half.md": "---\ntype: mds\n---\n@if x:\n",
        os.fsdecode(b"skills/tidy/caf\xe9.txt"): "x",
    }
    folder.write(PACK | broken | manifest)
    links = ["agents/gone.md", "skills/gone", "skills/tidy/gone.sh", "commands/gone"]
    for name in links:
        link(folder, name, "nowhere")
    link(folder, "skills/tidy/home", "/")
    report = imported(folder)
    assert not_taken(report).keys() == {*broken, *links, "skills/tidy/home"}
    assert {problem["code"] for problem in report["diagnostics"]} == {"not-imported"}
    assert sorted(sources(report)) == ["agents/review.md", "commands/db/reset.md", "skills/tidy"]
    folder.mdsc("check", "--strict")


def test_a_dist_of_the_users_own_is_left_alone(folder):
    result = folder.write(PACK | {"dist/app.js": "x"}).mdsc("import")
    assert "dist/ is left alone, and mdsc-dist/ is used" in result.stdout
    folder.mdsc("build")
    assert folder.files("dist") == {"app.js": "x"}


def test_bad_input_writes_nothing(folder):
    assert "no prompts to import" in refused(folder.write({"README.md": "Hi.\n"}))
    assert "did you mean `cursor`" in refused(folder.write(PACK), "--host", "cursr", status=2)
    assert f"{MANIFEST}:2:" in refused(folder.write({MANIFEST: '{"name": "p",\n}'}))
    assert "has no `name`" in refused(folder.write({MANIFEST: "{}"}))
    folder.write({MANIFEST: None}).mdsc("import")
    assert "a project already" in refused(folder)


def test_the_report_says_what_an_added_host_loses(folder):
    agent = prompt("look").replace("---\nDo", "tools: Read\n---\nDo")
    report = folder.write(PACK | {"agents/look.md": agent}).mdsc("import", "--host", "codex").stdout
    assert "2 agents for claude: agents/" in report
    assert "codex gets 3 of 4 prompts:\n  left out, as " in report


@pytest.mark.parametrize(("answer", "status"), [(b"\n", 1), (b"y\n", 0)])
def test_on_a_terminal_init_asks_before_it_writes_beside_prompts(folder, answer, status):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    result = folder.write({"CLAUDE.md": "Hi.\n"}).mdsc(
        "init", input=None, stdin=terminal, status=status
    )
    os.close(keyboard)
    os.close(terminal)
    assert "mdsc import" in result.stderr
    assert (folder / "mdsc.yaml").exists() == (status == 0)


def test_init_suggests_import(folder):
    assert "mdsc import" not in folder.mdsc("init", "empty").stdout
    assert "mdsc import" in folder.write({"a/CLAUDE.md": "Hi.\n"}).mdsc("init", "a").stdout
    folder.write({"b/CLAUDE.md": "Hi.\n", "b/prompts": "a file"})
    before = snapshot(folder)
    assert "mdsc import" in folder.mdsc("init", "b", status=1).stderr
    assert snapshot(folder) == before
