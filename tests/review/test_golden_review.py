import pytest

from review_support import edit


@pytest.fixture
def edited(project):
    """Three goldens differ: agent.md and nimbus/release.md, and one that nothing builds."""
    edit(project, "agent.mds", "brief", "kind")
    edit(project, "clouds/_nimbus.mds", "Call", "Use")
    return project.write({"tests/goldens/old.md": "Old.\n"})


def accepted(project):
    return project.git("diff", "--name-only", "--relative=tests/goldens").split()


def test_each_difference_is_accepted_or_skipped(edited):
    shown = edited.mdsc("golden", "review", input="s\nwhat\n\nA\naccept\n").stdout
    assert "[1/3] tests/goldens/agent.md differs\n@ line 8\n- Be brief.\n+ Be kind.\n" in shown
    assert "[3/3] tests/goldens/old.md is no longer built" in shown
    assert shown.endswith("Accepted 2 of 3 changes.\n")
    assert accepted(edited) == ["nimbus/release.md"]
    assert not (edited / "tests/goldens/old.md").exists()


@pytest.mark.parametrize("answers", ["a\nq\na\n", "a\n"])
def test_stopping_keeps_what_was_accepted_and_no_more(edited, answers):
    edited.mdsc("golden", "review", input=answers)
    assert accepted(edited) == ["agent.md"]
    assert (edited / "tests/goldens/old.md").exists()


def test_a_frozen_golden_needs_thawing(project):
    edit(project, "clouds/_metal.mds", "Copy", "Send")
    assert "--thaw" in project.mdsc("golden", "review", input="a\n", status=1).stderr
    assert accepted(project) == []
    assert "is frozen" in project.mdsc("golden", "review", "--thaw", "metal", input="a\n").stdout
    assert accepted(project) == ["metal/release.md"]
    assert project.mdsc("golden", "review").stdout == "The goldens are up to date.\n"


def test_text_that_fails_a_guard_is_not_offered(project):
    edit(project, "agent.mds", "brief", "curl")
    assert "guard-forbidden" in project.mdsc("golden", "review", input="a\n", status=1).stderr
    assert accepted(project) == []
