import pytest

from project_support import BUILT, built, codes, declare

ORDINARY = [{"files": "**/*.md"}]
FROZEN = [*ORDINARY, {"files": "tin/*.md", "frozen": True}]
LINES = [{"name": "runs.txt", "files": "*/*.md", "lines": {"regex": "^Run"}, "frozen": True}]
NEW_POST = {"ops/post.mds": '# Post\n\n{{provider.post("it")}}\n'}


def recorded(folder, goldens):
    declare(folder, goldens=goldens).mdsc("golden", "accept", "--thaw", "**")
    folder.mdsc("build")
    return folder


def test_an_ordinary_golden_that_differs_fails_but_lets_the_build_write(folder, snapshot):
    recorded(folder, ORDINARY).write(NEW_POST)
    assert folder.mdsc("build", status=1).stderr == snapshot
    assert built(folder)["tin/post.md"] == "# Post\n\nRun tin with it.\n"
    folder.mdsc("golden", "accept")
    folder.mdsc("check")
    assert folder.files("tests/goldens") == built(folder)


@pytest.mark.parametrize("change", [NEW_POST, {"ops/new.mds": "New."}, {"ops/close.mds": None}])
def test_a_frozen_golden_changes_only_when_thawed(folder, change):
    recorded(folder, FROZEN).write(change)
    assert "golden-frozen" in codes(folder)
    assert built(folder) == BUILT
    folder.mdsc("golden", "accept", "--thaw", "agent.md", status=1)
    assert folder.files("tests/goldens/tin") == folder.files("dist/tin")
    folder.mdsc("golden", "accept", "--thaw", "tin/*")
    folder.mdsc("build")


def test_missing_and_orphaned_goldens_fail(folder):
    recorded(folder, ORDINARY).write({"tests/goldens/agent.md": None, "tests/goldens/old/x.md": ""})
    assert codes(folder, "check") == ["golden-missing", "golden-orphaned"]
    folder.mdsc("golden", "accept")
    assert folder.files("tests/goldens") == BUILT


@pytest.mark.parametrize(
    "path", ["tin/post.md", "tin", "dist/tin/post.md", "tests/goldens/tin/", "t*/p*"]
)
def test_accept_takes_paths(folder, path):
    recorded(folder, ORDINARY).write(NEW_POST)
    assert (
        folder.mdsc("golden", "accept", path).stdout
        == "updated tests/goldens/tin/post.md\nAccepted 1 change.\n"
    )


def test_extracted_lines(folder, snapshot):
    recorded(folder, LINES)
    assert folder.files("tests/goldens") == {
        "runs.txt": "Run tin close.\nRun tin with the body. Stay under 60.\n"
    }
    folder.write({"ops/close.mds": "# Shut\n\n{{provider.close()}}\n"}).mdsc("build")
    assert folder.write(NEW_POST).mdsc("build", status=1).stderr == snapshot


def test_an_extraction_must_match(folder):
    assert codes(declare(folder, goldens=[{**LINES[0], "lines": "ghost"}])) == ["golden-empty"]


def test_text_that_fails_a_check_is_not_accepted(folder):
    declare(folder, goldens=ORDINARY, budgets=[{"name": "b", "files": "agent.md", "bytes": 1}])
    assert "budget-exceeded" in codes(folder, "golden", "accept")
    assert not (folder / "tests").exists()


def test_a_broken_source_does_not_orphan_its_golden(folder):
    recorded(folder, ORDINARY).write({"agent.mds": "{{x}}"})
    assert codes(folder) == ["undefined-variable"]


def test_goldens_are_skipped_under_other_variables(folder):
    stdout = recorded(folder, FROZEN).write(NEW_POST).mdsc("build", "--set", "x=1").stdout
    assert "Goldens were skipped" in stdout
