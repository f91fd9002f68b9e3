"""`complete` is tied to the checkout's history, and ordinary uses of git have a way on."""

import json

import pytest

from devflow.workflow.commits import CommitLog
from devflow.workflow.git import fingerprint, inspect
from workflow_support import CHANGE, GATES, WORK, Repo, codes, item


@pytest.fixture
def repo(folder):
    """A quick change that is complete on the branch `feature`. Its gate passes without the work."""
    repo = Repo.declare(folder.write({"upstream.txt": ""}), item("W1"))
    repo.write({".git/info/exclude": ".devflow/\n"})
    repo.git("switch", "--quiet", "--create", "feature")
    repo.do("W1")
    return repo


def shell(repo, script):
    repo.run("sh", "-ec", script)


PRUNE = "git reflog expire --expire=now --all; git gc -q --prune=now"
MAIN_MOVES = "git switch -q main; echo 1 > upstream.txt; git commit -qam Other"


def test_a_later_item_cannot_break_an_earlier_one(folder):
    gates = {"first": {"run": ["grep", "-qx", "edit", "a.txt"]}}
    first = item("W1", accept=[{"text": "Works", "gate": "first"}])
    repo = Repo.declare(folder, first, item("W2"))
    repo.save({**repo.work(), "gates": gates}).call("work start W1")
    repo.land("a.txt")
    repo.call("work start W2")
    repo.write({"a.txt": "spoilt\n"}).commit()
    assert repo.land()["action"]["command"] == "devflow gate run"
    assert repo.call("gate run", status=1)["action"]["reason"].startswith("first did not pass")

    repo.save({**repo.work(), "kind": "build"}).write_audit()
    assert repo.refused("audit apply") == ["gate-not-fresh"]


@pytest.mark.parametrize(
    "script",
    [
        "git commit -q --amend -m Reworded",
        "git add -f .devflow/changes; git commit -q --amend --no-edit",
        "echo 1 > later.txt; git add -A; git commit -qm Later",
        "echo 1 > dirty.txt",
        "git switch -q main; git switch -q feature",
        f"{MAIN_MOVES}; git merge -q --no-edit feature",
        f"git switch -q main; git merge -q --squash feature; git commit -qm All; git branch -D feature; {PRUNE}",
        "for n in $(seq 70); do echo $n > upstream.txt; git commit -qam Later; done",
    ],
)
def test_it_stays_complete_while_the_files_that_passed_are_in_the_history(repo, script):
    shell(repo, script)
    assert repo.next() == "complete"


@pytest.mark.parametrize(
    "script",
    [
        "echo more >> code.txt; git commit -qa --amend --no-edit",
        f"{MAIN_MOVES}; git switch -q feature; git rebase -q main",
        f"{MAIN_MOVES}; git merge -q --squash feature; git commit -qm All; git branch -D feature; {PRUNE}",
    ],
)
def test_rewritten_work_needs_its_gates_again_and_no_audit(repo, script):
    shell(repo, script)
    assert repo.next() == "verify demo"
    assert repo.call("gate run")["action"]["kind"] == "complete"
    shell(repo, "git revert --no-edit HEAD")
    assert "have not run on later edits" in repo.call("status")["action"]["reason"]


@pytest.mark.parametrize(
    "script",
    [
        "git reset -q --hard HEAD^",
        "git switch -q main",
        f"{MAIN_MOVES}; git branch -D feature; {PRUNE}",
    ],
)
def test_work_that_is_gone_is_missed_though_its_gate_passes(repo, script):
    shell(repo, script)
    assert repo.call("gate run")["action"]["kind"] == "restore"
    assert "W1  done, missing" in repo.devflow("status").stdout
    assert repo.do("W1")["action"]["kind"] == "complete"


def test_missing_work_holds_up_what_needs_it_and_may_be_given_up(repo):
    shell(repo, "git switch -q main")
    assert repo.add(item("W2", needs=["W1"])).refused("work start W2") == ["not-ready"]
    repo.call("work drop W2 --reason Moot")
    repo.write(
        {
            f"{CHANGE}/audits/change-1.md": f"---\nformat: 1\nscope: change\nround: 1\nsubject: {repo.git('rev-parse', 'HEAD')}\n---\nReasons.\n"
        }
    )
    assert repo.refused("audit apply") == ["missing-work", "gate-not-fresh"]
    assert repo.call("work drop W1 --reason Lost")["action"]["kind"] == "audit"


def test_work_that_is_done_again_is_audited_again(folder):
    repo = Repo.declare(folder, item("W1", accept=[{"text": "Reads well"}]))
    repo.do("W1")
    repo.audit()
    repo.git("reset", "--hard", "HEAD^")
    assert repo.do("W1")["action"]["kind"] == "audit"


def test_a_failure_counts_until_newer_files_pass(repo):
    shell(repo, "echo broken >> code.txt; git commit -qam Bug")
    assert repo.call("gate run", status=1)["action"]["kind"] == "verify"
    shell(repo, "echo 1 > upstream.txt; git commit -qam Other")
    assert repo.next() == "verify demo"
    shell(repo, "echo mended > code.txt; git commit -qam Fix")
    assert repo.call("gate run")["action"]["kind"] == "complete"


def test_a_pass_on_files_that_were_never_committed_proves_nothing(repo):
    shell(repo, "echo broken >> code.txt; git commit -qa --amend --no-edit; echo fine > code.txt")
    assert repo.call("gate run")["action"]["reason"].endswith("commit first")
    repo.commit()
    assert repo.next() == "complete"


def test_an_old_change_does_not_get_in_the_way_of_the_next(repo):
    shell(repo, "git switch -q main")
    repo.configure(gates={"ok": {"run": ["true"]}, "more": GATES["ok"]})
    repo.write({".devflow/changes/next/work.yaml": repo.read(WORK)})
    assert repo.call("status --change demo")["action"]["kind"] == "restore"
    assert repo.do("W1")["change"] == "next"
    assert repo.next() == "complete"


def test_a_change_that_is_committed_on_another_branch_is_not_here(folder):
    repo = Repo(folder.path)
    repo.commit()
    shell(repo, "git switch -qc feature; devflow new demo; git add -A; git commit -qm Plan")
    shell(repo, "git switch -q main; devflow new next")
    assert repo.next() == "plan next"


@pytest.mark.parametrize("move", ["finish", "work stop"])
def test_a_pruned_start_commit_is_no_dead_end(folder, move):
    repo = Repo.declare(folder, item("W1"))
    repo.call("work start")
    shell(repo, f"echo more >> code.txt; git commit -qa --amend --no-edit; {PRUNE}")
    repo.call("gate run")
    result = repo.call(move)
    if move == "finish":
        assert result["audit"] == ["git no longer has the commit that it started from"]
        assert repo.audit()["action"]["kind"] == "complete"
    else:
        assert repo.do("W1")["action"]["kind"] == "complete"


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_a_commit_has_the_fingerprint_of_its_checkout(folder, algorithm):
    folder.git("init", "--quiet", f"--object-format={algorithm}")
    files = {".a": "1", "a .devflow": "2", ".devflow/x": "3", "sub/.devflow/y": "4", "é": "5"}
    commit = folder.write(files).commit()
    staged = fingerprint(folder.path)
    assert inspect(folder.path).fingerprint == staged
    folder.write({"é": "edited"})
    assert list(CommitLog(folder.path, inspect(folder.path))) == [(commit, staged)]


def test_work_is_missed_on_a_branch_that_is_older_than_its_start(folder):
    repo = Repo.declare(folder, item("W1")).write({".git/info/exclude": ".devflow/\n"})
    shell(repo, "git switch -qc feature; echo earlier >> code.txt; git commit -qam Earlier")
    repo.do("W1")
    shell(repo, "git switch -q main")
    assert repo.call("gate run")["action"]["kind"] == "restore"


def test_a_pass_on_edits_inside_a_submodule_does_not_prove_the_commit(folder, tmp_path_factory):
    library = Repo(tmp_path_factory.mktemp("library")).write({"x": "bad\n"})
    library.commit()
    repo = Repo.declare(folder, item("W1"), gates={"ok": {"run": ["grep", "-q", "good", "lib/x"]}})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib")
    repo.commit()
    repo.call("work start")
    repo.write({"lib/x": "good\n"}).call("gate run")
    repo.git("-C", "lib", "stash")
    assert repo.refused("finish") == ["gate-not-fresh"]


def test_a_summary_that_is_left_on_another_branch_is_no_broken_change(folder):
    repo = Repo.declare(folder, item("W1"))
    repo.git("switch", "--quiet", "--create", "work")
    repo.commit()
    repo.do("W1")
    repo.git("switch", "--quiet", "main")
    assert (repo / ".devflow/changes/demo/resolution-summary.md").exists()
    assert codes(repo.call("status", status=1)) == ["no-change"]
    assert "on another branch" in repo.devflow("new", "demo", "--kind", "quick", status=1).stderr
    payload = json.dumps({"cwd": str(repo.path), "source": "startup"})
    assert repo.devflow("hook", "session-start", input=payload).stdout == ""
    repo.git("switch", "--quiet", "work")
    assert repo.next() == "complete"
