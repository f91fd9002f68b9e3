"""Git swaps the manifest at a pull or a checkout, and leaves the outputs that it does not track."""

import json
import re
import shutil

import pytest

from project_support import dump
from support import Folder

PROMPT = "---\ndescription: Works.\n---\nWork.\n"
MANIFEST = ".mdsc-manifest.json"
SETTINGS = ".claude/settings.json"


def project(folder, word, hosts=("claude",), name="team"):
    """Its hook, its server and its agent are named after the word."""
    for source in folder.path.glob("agents/*.mds"):
        source.unlink()
    config = {
        "name": name,
        "out": ".",
        "hosts": hosts,
        "outputs": [{"from": "agents/*.mds", "kind": "agent"}],
        "hooks": [{"event": "stop", "run": f"echo {word}"}],
        "mcp": {word: {"command": "serve"}},
    }
    folder.write({"mdsc.yaml": dump(config), f"agents/{word}.mds": PROMPT}).mdsc("build")
    return folder


def outputs(folder):
    names = [name for name in (".claude", ".cursor") if (folder / name).exists()]
    return {name: folder.files(name) for name in names}, folder.read(".mcp.json")


@pytest.mark.parametrize("ignored", ["", ".claude/\n", ".claude/\n.cursor/\n.mcp.json\n"])
@pytest.mark.parametrize("hosts", [["claude"], ["claude", "cursor"]])
def test_what_another_branch_built_goes(folder, ignored, hosts):
    project(folder.write({".gitignore": ignored}), "first").commit()
    before = outputs(folder)
    folder.git("checkout", "-q", "-b", "other")
    project(folder, "second", hosts).commit()
    folder.git("checkout", "-q", "main")
    folder.mdsc("build", "--strict")
    assert outputs(folder) == before
    assert folder.git("status", "--porcelain") == ""


def test_a_teammate_who_pulls_loses_what_the_project_dropped(folder, tmp_path_factory):
    project(folder.write({".gitignore": ".claude/\n.mcp.json\n"}), "first").commit()
    clone = Folder(tmp_path_factory.mktemp("clone"))
    clone.git("clone", "-q", folder.path, "main")
    Folder(clone / "main").git("worktree", "add", "-q", "../tree")
    tree = Folder(clone / "tree")
    tree.mdsc("build")
    project(folder, "second").commit()
    tree.git("pull", "-q", "origin", "main")
    assert "no longer built" in tree.mdsc("check", status=1).stderr
    tree.mdsc("build")
    assert outputs(tree) == outputs(folder)


def clone_of(folder, tmp_path_factory):
    clone = Folder(tmp_path_factory.mktemp("clone"))
    clone.git("clone", "-q", folder.path, ".")
    return clone


@pytest.mark.parametrize(("name", "later_commits"), [("crew", 0), ("team", 45)])
def test_neither_a_new_name_nor_a_long_absence_hides_leftovers(
    folder, tmp_path_factory, name, later_commits
):
    project(folder.write({".gitignore": ".claude/\n.mcp.json\n"}), "first").commit()
    clone = clone_of(folder, tmp_path_factory)
    clone.mdsc("build")
    project(folder, "second", name=name).commit()
    for _ in range(later_commits):
        folder.write({MANIFEST: folder.read(MANIFEST) + "\n"}).commit()
    clone.git("fetch", "-q")
    clone.git("checkout", "-q", "origin/main")
    clone.mdsc("build")
    assert outputs(clone) == outputs(folder)


def test_ones_own_entries_outlast_a_visit_to_a_branch_that_declares_them(folder, tmp_path_factory):
    project(folder.write({".gitignore": ".claude/\n.mcp.json\n"}), "first").commit()
    folder.git("checkout", "-q", "-b", "other")
    project(folder, "mine").commit()
    own = {path: folder.read(path) for path in (SETTINGS, ".mcp.json")}
    folder.git("checkout", "-q", "main")
    clone = clone_of(folder, tmp_path_factory).write(own)
    for branch in ("main", "other", "main"):
        clone.git("checkout", "-q", branch)
        clone.mdsc("build")
    assert sorted(re.findall(r"echo (\w+)", clone.read(SETTINGS))) == ["first", "mine"]
    assert sorted(json.loads(clone.read(".mcp.json"))["mcpServers"]) == ["first", "mine"]


def test_a_discarded_hook_goes_and_a_file_that_no_commit_could_bring_back_stays(folder):
    project(folder.write({".gitignore": ".claude/\n"}), "first").commit()
    project(folder, "second").git("add", "--all")
    folder.git("reset", "-q", "--hard")
    folder.mdsc("build")
    assert (folder / ".claude/agents/second.md").exists()
    assert re.findall(r"echo (\w+)", folder.read(SETTINGS)) == ["first"]


@pytest.mark.parametrize("is_own", [True, False])
def test_a_hook_keeps_its_owner_when_a_new_host_changes_its_start(folder, is_own):
    project(folder.write({".gitignore": ".claude/\n.cursor/\n"}), "first").commit()
    folder.git("checkout", "-q", "-b", "other")
    project(folder, "second").commit()
    if is_own:  # The hook is in the file, and no build in this checkout is known to have added it.
        shutil.rmtree(folder / ".git/mdsc")
    project(folder, "second", ["claude", "cursor"]).commit()
    folder.git("checkout", "-q", "main")
    folder.mdsc("build")
    assert ("echo second" in folder.read(SETTINGS)) == is_own


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_rule_goes_only_if_a_commit_could_bring_it_back(folder, is_committed):
    outputs = [{"from": "rules/*.mds", "kind": "rule"}]
    config = dump({"out": ".", "hosts": ["codex"], "outputs": outputs})
    folder.write({".gitignore": "AGENTS.md\n", "mdsc.yaml": config, "rules/a.mds": "First.\n"})
    folder.mdsc("build")
    folder.commit()
    folder.git("checkout", "-q", "-b", "other")
    folder.write({"rules/b.mds": "Second.\n"}).mdsc("build")
    folder.git("add", "--all")
    if is_committed:
        folder.commit()
    folder.git("checkout", "-q", "--force", "main")
    folder.mdsc("build", status=0 if is_committed else 1)
    assert ("Second." in folder.read("AGENTS.md")) != is_committed


def test_what_was_edited_or_put_back_by_hand_stays(folder):
    project(folder.write({".gitignore": ".claude/\n"}), "dropped").commit()
    theirs = json.loads(folder.read(SETTINGS))["hooks"]["Stop"]
    settings = json.loads(project(folder, "first").read(SETTINGS))
    settings["hooks"]["Stop"] += theirs
    folder.write({SETTINGS: json.dumps(settings)}).commit()
    folder.git("checkout", "-q", "-b", "other")
    project(folder, "second").commit()
    folder.write({".claude/agents/second.md": "Mine now.\n"}).git("checkout", "-q", "main")
    folder.mdsc("build")
    assert sorted(re.findall(r"echo (\w+)", folder.read(SETTINGS))) == ["dropped", "first"]
    assert folder.read(".claude/agents/second.md") == "Mine now.\n"


def test_each_of_two_projects_in_one_folder_loses_its_own_leftovers(folder):
    def build_both(word):
        for name in "ab":
            outputs = [{"from": "x.mds", "to": f"ignored/{name}-{word}.md"}]
            config = dump({"name": name, "out": "..", "outputs": outputs})
            Folder(folder / name).write({"mdsc.yaml": config, "x.mds": "X"}).mdsc("build")

    folder.write({".gitignore": "ignored/\n"}).commit()
    build_both("first")
    folder.commit()
    folder.git("checkout", "-q", "-b", "other")
    build_both("second")
    folder.commit()
    folder.git("checkout", "-q", "main")
    build_both("first")
    assert list(folder.files("ignored")) == ["a-first.md", "b-first.md"]


def test_a_host_that_was_built_once_by_name_does_not_come_back_into_the_manifest(folder):
    project(folder.write({".gitignore": ".cursor/\n"}), "first").commit()
    folder.mdsc("build", "--host", "cursor")
    folder.git("checkout", "-q", MANIFEST)
    folder.mdsc("build")
    assert folder.git("status", "--porcelain") == ""
    assert (folder / ".cursor/agents/first.md").exists()


def test_settings_that_were_restored_alone_do_not_keep_the_old_hook(folder):
    project(folder, "first").commit()
    expected = project(folder, "second").read(SETTINGS)
    folder.git("checkout", "-q", SETTINGS)
    folder.mdsc("build")
    assert folder.read(SETTINGS) == expected


def test_a_check_with_options_says_to_build_with_them(folder):
    report = project(folder, "first").mdsc("check", "--host", "codex", status=1).stderr
    assert "run `mdsc build` with the same options" in report
