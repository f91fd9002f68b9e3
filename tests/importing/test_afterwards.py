"""Everyday work in a repository that was imported."""

import json
import shutil

import pytest

from import_support import imported, prompt, snapshot, sources
from review_support import diff
from support import Folder

HOOKS = {"Stop": [{"hooks": [{"type": "command", "command": "make lint"}]}]}
REPOSITORY = {
    "CLAUDE.md": "Be brief.\r\n",
    "AGENTS.md": "Test first.\n",
    "api/CLAUDE.md": "Version each route.\n",
    ".claude/agents/review.md": prompt("review"),
    ".claude/skills/tidy/SKILL.md": prompt("tidy"),
    ".claude/skills/tidy/go.sh": "echo\n",
    ".cursor/commands/push.md": "Push.\n",
    ".claude/settings.json": json.dumps({"model": "opus", "hooks": HOOKS}),
    ".mcp.json": json.dumps({"mcpServers": {"docs": {"command": "docs"}}}),
}


def edit(folder, name, old, new):
    assert old in folder.read(name)
    folder.write({name: folder.read(name).replace(old, new)})


def leave_mdsc(folder):
    report = folder.mdsc("clean").stdout
    shutil.rmtree(folder / "prompts")
    (folder / "mdsc.yaml").unlink()
    return report


def test_clean_gives_back_the_repository_as_it_was(folder):
    before = snapshot(folder.write(REPOSITORY))
    imported(folder, "--host", "all")
    assert f"in {len(REPOSITORY)} files" in leave_mdsc(folder)
    assert snapshot(folder) == before


def test_clean_leaves_the_latest_text_of_the_originals_and_nothing_that_came_later(folder):
    imported(folder.write(REPOSITORY), "--host", "codex")
    edit(folder, "prompts/agents/review.md", "Do it.", "Do it well.")
    edit(folder, "prompts/AGENTS.md", "first", "last")
    edit(folder, "mdsc.yaml", "make lint", "make all")
    edit(folder, "mdsc.yaml", "mcp:\n", "mcp:\n  db: {command: db}\n")
    edit(folder, "mdsc.yaml", "outputs:\n", "outputs:\n  - {from: prompts/new.md, kind: rule}\n")
    folder.write({"prompts/new.md": "A later rule.\n"}).mdsc("build")
    assert "A later rule." in folder.read("AGENTS.md")
    leave_mdsc(folder)
    assert folder.files() == REPOSITORY | {
        ".claude/agents/review.md": prompt("review", "Do it well."),
        "AGENTS.md": "Test last.\n",
        ".claude/settings.json": REPOSITORY[".claude/settings.json"].replace("lint", "all"),
    }


@pytest.mark.parametrize("options", [(), ("--force",), ("--host", "claude")])
def test_clean_never_takes_an_original_or_an_edit_to_it(folder, options):
    imported(folder.write(REPOSITORY), "--host", "codex")
    edits = {"CLAUDE.md": "Mine.\n", ".claude/agents/review.md": "Mine too.\n"}
    folder.write(edits).mdsc("clean", *options)
    assert folder.files().items() >= (REPOSITORY | edits).items()


def test_the_originals_are_still_outputs_after_one_host_is_cleaned(folder):
    imported(folder.write(REPOSITORY))
    folder.mdsc("clean", "--host", "claude")
    folder.write({"prompts/CLAUDE.md": "Be long.\n", "prompts/skills/tidy/go.sh": None})
    folder.mdsc("build")
    assert "Be long." in folder.read("CLAUDE.md")
    assert not (folder / ".claude/skills/tidy/go.sh").exists()


def test_the_originals_are_known_after_a_conflict_in_the_manifest(folder):
    imported(folder.write(REPOSITORY))
    base = folder.commit()
    for branch in ("one", "two"):
        folder.git("checkout", "-qb", branch, base)
        folder.write({"prompts/agents/review.md": prompt("review", branch)}).mdsc("build")
        folder.commit()
    folder.git("merge", "one", status=1)
    folder.write({"prompts/agents/review.md": prompt("review")}).mdsc("build", "--force")
    folder.mdsc("clean")
    assert {name: folder.read(name) for name in REPOSITORY} == REPOSITORY


def test_a_checkout_with_crlf_has_no_changes(folder, tmp_path_factory):
    imported(folder.write(REPOSITORY | {"CLAUDE.md": "Be brief.\n"}), "--host", "all")
    folder.commit()
    clone = Folder(tmp_path_factory.mktemp("clone"))
    clone.git("clone", "--quiet", "--config", "core.autocrlf=true", folder.path, ".")
    clone.mdsc("check")
    report = diff(clone)
    assert (report["changes"], report["notices"]) == ([], [])


def test_a_prompt_that_is_renamed_and_edited_shows_just_the_edit(folder):
    body = "".join(f"Step {number} is to look at part {number}.\n" for number in range(20))
    imported(folder.write({".claude/agents/old.md": prompt("old", body)}), "--host", "all")
    folder.commit()
    renamed = prompt("new", body.replace("part 7", "the secrets"))
    folder.write({"prompts/agents/old.md": None, "prompts/agents/new.md": renamed})
    assert {change["kind"] for change in diff(folder)["changes"]} == {"moved", "edited"}
    shown = folder.mdsc("diff").stdout
    assert "+ Step 7 is to look at the secrets." in shown
    assert "Step 15" not in shown


def test_a_rule_may_link_to_a_file_of_the_repository(folder):
    text = "See [the guide](docs/guide.md), and [what is gone](docs/gone.md).\n"
    imported(folder.write({"CLAUDE.md": text, "docs/guide.md": "Guide.\n"}), "--host", "cursor")
    report = json.loads(folder.mdsc("check", "--format", "json").stdout)
    messages = [problem["message"] for problem in report["diagnostics"]]
    assert [message for message in messages if "gone.md" not in message] == []
    assert messages


def test_the_instruction_files_of_many_folders_share_one_warning(folder):
    folder.write({f"app{number}/CLAUDE.md": f"App {number}.\n" for number in range(5)})
    imported(folder, "--host", "codex", "--host", "copilot")
    assert folder.mdsc("check").stderr.count("so rules load twice") == 1


def test_an_original_that_the_first_build_had_to_replace_is_still_one(folder):
    folder.write(REPOSITORY).mdsc("import", "--host", "all")
    edit(folder, "prompts/agents/review.md", "Do it.", "Do it well.")
    edit(folder, "prompts/AGENTS.md", "\n", "\nThen push.\n")
    assert folder.mdsc("build", status=1).stderr.count("error[foreign-output]") == 2
    folder.mdsc("build", "--force")
    leave_mdsc(folder)
    assert folder.files().keys() == REPOSITORY.keys()


@pytest.mark.parametrize("path", ["agents/{}.md", "skills/{}/SKILL.md"])
def test_a_prompt_can_be_added_beside_namesakes(folder, path):
    names = ["go/review", "js/review", "plan"]
    files = {f".claude/{path.format(name)}": prompt(name.split("/")[-1], name) for name in names}
    imported(folder.write(files), "--host", "gemini")
    folder.write({f"prompts/{path.format('docs')}": prompt("docs")}).mdsc("build")
    names = ["docs", "go-review", "js-review", "plan"]
    assert sorted(folder.files(".gemini")) == [path.format(name) for name in names]


@pytest.mark.parametrize(
    "rules",
    [
        "*.csv\n!.claude/**/*.csv\n",
        "CLAUDE.md\n!/CLAUDE.md\n",
        "skills/\n!/.claude/skills/\n",
        ".*\n!/.claude\n!/.gitignore\n!/.agents\n!/.mdsc*\n*.csv\n!.claude/**/*.csv\n",
    ],
)
def test_a_clone_has_the_copies_that_a_rule_would_have_ignored(folder, tmp_path_factory, rules):
    files = {
        ".gitignore": f"{rules}!.agents/**\n",
        "CLAUDE.md": "Be brief.\n",
        ".claude/skills/tidy/SKILL.md": prompt("tidy"),
        ".claude/skills/tidy/a [1].csv": "1\n",
    }
    folder.write(files).git("init", "-q")
    assert "prompts/.gitignore" in imported(folder, "--host", "codex")["created"]
    assert folder.read(".agents/skills/tidy/a [1].csv") == "1\n"
    folder.commit()
    clone = Folder(tmp_path_factory.mktemp("clone"))
    clone.git("clone", "-q", folder.path, ".")
    assert set(folder.files("prompts")) == set(clone.files("prompts"))
    clone.mdsc("check")


def test_a_users_own_ignore_list_keeps_no_copy_out_of_a_commit(folder):
    folder.write({"CLAUDE.md": "Be brief.\n"}).git("init", "-q")
    folder.commit()
    folder.write({".git/info/exclude": "CLAUDE.md\n"})
    imported(folder)
    folder.commit()
    assert "prompts/CLAUDE.md" in folder.git("ls-files")


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Test first.\n"},
        {"CLAUDE.md": "No line feed ends this."},
        {"CLAUDE.md": "Blank lines end this.\n\n\n"},
    ],
)
def test_an_instruction_file_becomes_a_template_with_no_change_in_text_or_cost(folder, files):
    folder.write(files).git("init", "-q")
    imported(folder, "--host", "copilot")
    folder.commit()
    sizes = folder.mdsc("size").stdout
    (folder / "prompts/CLAUDE.md").rename(folder / "prompts/CLAUDE.mds")
    folder.mdsc("check")
    assert "request" not in folder.mdsc("diff").stdout
    assert folder.mdsc("size").stdout.replace(".mds", ".md").split() == sizes.split()
    assert "prompts/CLAUDE.mds" in folder.mdsc("why", "CLAUDE.md:1").stdout


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".gemini/commands/a.toml", 'description = "Greets"\nprompt = "Say hello."\n'),
        (".codex/agents/a.toml", 'name = "a"\ndescription = "A"\ndeveloper_instructions = "Go."\n'),
    ],
)
def test_a_toml_source_that_is_only_renamed_does_not_replace_its_original(folder, path, text):
    (source,) = sources(imported(folder.write({path: text}))).values()
    (folder / source).rename(folder / source.replace(".toml", ".mds"))
    assert "this template is TOML" in folder.mdsc("build", status=1).stderr
    assert folder.read(path) == text


@pytest.mark.parametrize("others", [[], [{"type": "command", "command": "say", "async": True}]])
@pytest.mark.parametrize(
    "start",
    [
        "",
        '[ -z "$CI" ] || exit 0; ',
        'export TOP="${TOP:-$(git rev-parse --show-toplevel 2>/dev/null || pwd)}"; ',
    ],
)
def test_clean_gives_back_a_hook_that_other_hosts_were_kept_from_running(folder, others, start):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": f"{start}make lint"}, *others]}]}
    settings = json.dumps({"hooks": hooks}) + "\n"
    imported(folder.write({".claude/settings.json": settings}), "--host", "cursor")
    edit(folder, "mdsc.yaml", 'host.id == "claude"', 'host.id != "codex"')
    folder.mdsc("build")
    assert "CURSOR_PROJECT_DIR" in folder.read(".claude/settings.json")
    folder.mdsc("clean")
    assert folder.read(".claude/settings.json") == settings


@pytest.mark.parametrize(
    ("path", "command"),
    [
        (".claude/settings.json", "make lint"),
        (".codex/hooks.json", 'make -C "$CLAUDE_PROJECT_DIR"'),
    ],
)
def test_clean_leaves_a_hook_that_was_declared_after_it_was_written(folder, path, command):
    settings = json.dumps(
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}
    )
    config = {
        "out": ".",
        "hosts": ["claude", "codex", "cursor"],
        "hooks": [{"event": "stop", "run": command}],
    }
    folder.write({path: settings, "mdsc.yaml": json.dumps(config)}).mdsc("build")
    assert folder.read(path).count("make") == folder.read(path).count(": mdsc; ") == 1
    folder.mdsc("clean")
    assert folder.read(path) == settings


@pytest.mark.parametrize("more", ["", "web/*\n!web/.claude\n!web/prompts\n"])
def test_a_file_that_a_rule_above_the_imported_folder_ignores_is_not_copied(folder, more):
    files = {"web/.claude/skills/s/SKILL.md": prompt("s"), "web/.claude/skills/s/key.json": "{}"}
    folder.write({".gitignore": f"key.json\n{more}", **files}).commit()
    imported(Folder(folder / "web"), "--host", "codex")
    assert [path for path in folder.files("web") if "key" in path] == [".claude/skills/s/key.json"]


@pytest.mark.parametrize("rule", ["*", "web/"])
def test_a_folder_that_the_checkout_around_it_ignores_is_imported_whole(folder, rule):
    folder.write({".gitignore": rule, "web/CLAUDE.md": "Be brief.\n"}).git("init", "-q")
    assert imported(Folder(folder / "web"))["created"] == ["mdsc.yaml", "prompts/CLAUDE.md"]


def test_the_front_matter_of_an_instruction_files_template_stays_out_of_it(folder):
    imported(folder.write({"AGENTS.md": "Hello Ann\n"}))
    template = "---\nwho: Bob\n---\nHello {{who}}\n"
    folder.write({"prompts/AGENTS.md": None, "prompts/AGENTS.mds": template}).mdsc("build")
    assert folder.read("AGENTS.md") == "Hello Bob\n"


def test_a_rule_above_the_imported_folder_keeps_no_copy_out_of_a_commit(folder):
    files = {"web/.claude/skills/s/SKILL.md": prompt("s"), "web/.claude/skills/s/a.csv": "1\n"}
    folder.write({".gitignore": "*.csv\n!**/.claude/**\n", **files}).commit()
    imported(Folder(folder / "web"))
    folder.commit()
    assert "web/prompts/skills/s/a.csv" in folder.git("ls-files")
