"""Items side by side, in real worktrees."""

import shutil

import pytest

from workflow_support import Repo, codes, item


@pytest.fixture
def repo(folder):
    return Repo.declare(folder, item("W1", paths=["a.txt"]), item("W2", paths=["b.txt"]))


def proposal(repo, *arguments):
    return [proposed["id"] for proposed in repo.call("split", *arguments)["items"]]


def test_the_proposal_keeps_paths_apart(folder):
    paths = [["src/a/"], ["./src/a/x.py"], ["src/ab"], [], ["src/*.py"], ["docs"]]
    repo = Repo.declare(folder, *(item(f"W{n}", paths=own) for n, own in enumerate(paths, 1)))
    before = repo.state()
    assert proposal(repo) == ["W1", "W3", "W6"]
    assert proposal(repo, "-n", "2") == ["W1", "W3"]
    assert repo.state() == before
    repo.call("work start W5")
    assert proposal(repo) == ["W6"]
    repo.call("work stop")
    repo.call("work start W4")
    assert repo.refused("split --apply") == ["nothing-to-split"]


def test_worktrees_share_one_journal_and_keep_their_own_gates(repo):
    first, second = repo.split()
    assert (repo.next(), first.next(), second.next()) == ("wait W1", "run W1", "run W2")
    assert first.refused("work start W2") == ["in-worktree"]
    second.edit(name="b.txt")
    second.commit()
    first.land("a.txt")
    assert second.refused("finish") == ["gate-not-fresh"]
    assert (repo.next(), first.next()) == ("merge W1", "wait W1")
    assert first.refused("work merged W1") == ["in-worktree"]
    assert repo.refused("work merged W1") == ["not-merged"]
    repo.git("merge", "devflow/demo/W1")
    repo.call("work merged W1")
    repo.repeated("work merged W1")


def test_a_squash_is_named(repo):
    first, _ = repo.split()
    first.land("a.txt")
    assert repo.refused("work merged W1 --commit HEAD") == ["not-merged"]
    repo.git("merge", "--squash", "devflow/demo/W1")
    squash = repo.commit("Squash")
    assert repo.refused("work merged W1") == ["not-merged"]
    repo.call("work merged W1 --commit HEAD")
    assert repo.events()[-1]["commit"] == squash


def test_stopping_abandons_the_branch(repo):
    first, _ = repo.split()
    first.edit(name="abandoned.txt")
    assert repo.refused("work stop W1") == ["dirty"]
    first.commit()
    first.call("work stop")
    (again,) = repo.split()
    assert again.land("a.txt")["files"] == ["a.txt"]
    assert (first / "abandoned.txt").exists()


def test_a_missing_worktree_is_a_warning_and_can_be_released(repo):
    shutil.rmtree(repo.split()[0].path)
    assert codes(repo.call("validate")) == ["missing-worktree"]
    repo.call("work stop W1")
    assert repo.next() == "run W1"


def test_a_split_that_fails_halfway_is_undone(repo):
    repo.git("branch", "devflow/demo/W2/in-the-way")
    assert repo.call("split --apply", status=1)["diagnostics"][0]["code"] == "git"
    assert len(repo.git("worktree", "list").splitlines()) == 1
    assert repo.git("branch", "--list", "devflow/demo/W1") == ""
    assert repo.next() == "run W1"


def test_a_commit_that_lacks_the_work_is_no_squash(repo):
    first, second = repo.split()
    first.land("a.txt")
    second.edit(name="extra.txt")
    second.commit()
    second.land("b.txt")
    repo.git("merge", "devflow/demo/W1")
    assert repo.refused("work merged W2 --commit HEAD") == ["not-merged"]
    repo.git("cherry-pick", "devflow/demo/W2")
    assert repo.refused("work merged W2 --commit HEAD") == ["not-merged"]


def test_a_merge_that_threw_the_work_away_is_refused_and_the_item_can_be_dropped(repo):
    repo.split()[0].land("a.txt")
    repo.git("merge", "--no-edit", "--strategy=ours", "devflow/demo/W1")
    assert repo.refused("work merged W1") == ["not-merged"]
    assert repo.call("work drop W1 --reason Lost")["changed"]


def test_a_squash_with_other_content_is_audited(repo):
    repo.split()[0].land("a.txt")
    repo.write({"a.txt": "something else\n"}).commit()
    action = repo.call("work merged W1 --commit HEAD")["action"]
    assert (action["kind"], action["reason"]) == (
        "audit",
        "its squash differs from the finished work",
    )


def test_commits_after_the_finish_have_to_pass_too(folder):
    repo = Repo.declare(folder, item("W1"))
    (worktree,) = repo.split()
    worktree.land()
    worktree.edit("broken")
    worktree.commit()
    repo.run("sh", "-c", repo.call("status")["action"]["command"])
    assert repo.next() == "verify demo"
    assert repo.call("gate run", status=1)["action"]["kind"] == "verify"


@pytest.mark.parametrize("also_edited", [False, True])
def test_a_branch_that_was_amended_after_its_finish_can_be_merged(repo, also_edited):
    first, _ = repo.split()
    first.land("a.txt")
    if also_edited:
        first.edit("more", name="a.txt")
    first.git("commit", "--quiet", "--all", "--amend", "--message", "Reworded")
    assert repo.refused("work merged W1") == ["not-merged"]
    repo.git("merge", "devflow/demo/W1")
    if also_edited:  # Its branch could as well have been reset, with the work lost.
        assert repo.refused("work merged W1") == ["not-merged"]
    repo.call("work merged W1 --commit HEAD" if also_edited else "work merged W1")
    assert bool(repo.events()[-1].get("audit")) == also_edited


def test_an_edit_of_a_worktrees_own_copy_of_the_plan_is_pointed_out(repo):
    repo.commit()
    first, _ = repo.split()
    assert codes(first.call("validate")) == []
    first.edit("# more", name=".devflow/changes/demo/work.yaml")
    assert codes(first.call("validate")) == ["worktree-copy"]
