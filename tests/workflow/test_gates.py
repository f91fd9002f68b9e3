"""Gates are real processes, and a pass belongs to the files that it ran on."""

import subprocess
import sys

import pytest

from workflow_support import ESCAPES, FAMILY, Repo, family_has_ended, item, python, wait_until


def with_gate(folder, gate):
    return Repo.declare(folder, item("W1"), gates={"ok": gate})


@pytest.mark.parametrize(
    "edit",
    [
        "echo more >> code.txt",
        "echo STARt > code.txt",  # the same size, within the same second
        "touch new.txt",
        "rm code.txt",
        "mv code.txt moved.txt",
        "chmod +x code.txt",
        "ln -s code.txt link",
        "mkdir -p sub/.devflow && touch sub/.devflow/file",
    ],
)
def test_no_finish_on_a_pass_from_before_the_last_edit(folder, edit):
    repo = Repo.declare(folder, item("W1"))
    repo.call("work start")
    repo.call("gate run")
    repo.run("sh", "-c", edit)
    assert repo.refused("finish") == ["dirty", "gate-not-fresh"]
    repo.commit()
    assert repo.refused("finish") == ["gate-not-fresh"]


def test_committing_and_ignored_files_keep_a_gate_fresh(folder):
    repo = Repo.declare(folder.write({".gitignore": "*.tmp\n"}), item("W1"))
    repo.call("work start")
    repo.edit(name="new.txt")
    repo.call("gate run")
    repo.write({"cache.tmp": "x", ".devflow/notes.md": "x"}).commit()
    assert repo.call("finish")["action"]["kind"] == "complete"


def test_the_fingerprint_is_gits_tree_hash(folder):
    repo = Repo.declare(folder, item("W1"))
    assert repo.call("status")["fingerprint"] == repo.git("rev-parse", "HEAD^{tree}")


def test_new_arguments_or_a_later_failure_undo_a_pass(folder, monkeypatch):
    repo = with_gate(folder, {"run": ["sh", "-c", 'test -z "$FLAKE"']})
    repo.call("work start")
    repo.call("gate run")
    monkeypatch.setenv("FLAKE", "yes")
    repo.call("gate run", status=1)
    assert repo.refused("finish") == ["gate-not-fresh"]
    repo.configure(gates={"ok": {"run": ["true"]}}).call("gate run")
    repo.configure(gates={"ok": {"run": ["true", "again"]}})
    assert repo.refused("finish") == ["gate-not-fresh"]


@pytest.mark.parametrize(
    ("run", "outcome", "error"),
    [
        (["sh", "-c", "exit 3"], "failed", ""),
        (["no-such-program"], "error", "could not start"),
        (["echo hello && true"], "error", "could not start"),
        (["touch", "made.txt"], "error", "files changed"),
    ],
)
def test_outcomes(folder, run, outcome, error):
    repo = with_gate(folder, {"run": run})
    (record,) = repo.call("gate run", status=1)["gates"]
    assert record["outcome"] == repo.events()[0]["outcome"] == outcome
    assert error in record["error"]
    assert not repo.call("status")["gates"][0]["fresh"]


def test_a_waiver_lasts_until_the_next_edit_and_forces_an_audit(folder):
    repo = with_gate(folder, {"run": ["false"]})
    repo.call("work start")
    repo.call("gate waive ok --reason Offline")
    repo.repeated("gate waive ok --reason Offline")
    repo.edit()
    repo.commit()
    assert repo.refused("finish") == ["gate-not-fresh"]
    repo.call("gate waive ok --reason Offline")
    assert repo.call("finish")["audit"] == ["a gate was waived"]
    assert "- ok: Offline" in repo.packet("audit")


def test_a_waiver_from_before_the_start_forces_an_audit_too(folder):
    repo = with_gate(folder, {"run": ["false"]})
    repo.call("gate waive ok --reason Offline")
    repo.call("work start")
    assert repo.call("finish")["action"]["kind"] == "audit"
    assert "- ok: Offline" in repo.packet("audit")


def test_secrets_reach_neither_the_journal_nor_the_log(folder, monkeypatch):
    token = "ghp_" + "a1B2" * 9
    monkeypatch.setenv("DEPLOY_PASSWORD", "plain words")
    monkeypatch.setenv("LEAKED", token)
    repo = with_gate(folder, {"run": ["sh", "-c", 'echo "saw $DEPLOY_PASSWORD, $LEAKED"; false']})
    everything = repo.devflow("gate", "run", status=1).stdout + str(repo.files(".devflow"))
    assert "saw [REDACTED:env], [REDACTED:" in everything
    assert "plain words" not in everything
    assert token not in everything


def test_a_gate_that_hangs_is_ended_with_its_children(folder):
    repo = with_gate(folder, python(FAMILY % (ESCAPES, 120), timeout=2))
    (record,) = repo.call("gate run", status=1, timeout=60)["gates"]
    assert (record["outcome"], record["error"]) == ("error", "it timed out after 2 seconds")
    wait_until(lambda: family_has_ended(repo))


def test_a_child_left_behind_does_not_hold_up_a_pass(folder):
    repo = with_gate(folder, python(FAMILY % ([False], 0)))
    assert repo.call("gate run", timeout=60)["gates"][0]["outcome"] == "passed"
    wait_until(lambda: family_has_ended(repo))


def test_gates_run_outside_the_lock_and_end_with_devflow(folder):
    repo = with_gate(folder, python(FAMILY % (ESCAPES, 120)))
    with subprocess.Popen(["devflow", "gate", "run"], cwd=repo.path) as process:
        try:
            wait_until(lambda: (repo / ".git/pids").exists() and repo.read(".git/pids"))
            repo.call("work start")
        finally:
            process.terminate()
    wait_until(lambda: family_has_ended(repo))
    assert [event["type"] for event in repo.events()] == ["work.started"]


def test_a_gigabyte_of_output_fills_neither_memory_nor_disk(folder):
    flood = "import os\nfor _ in range(1024): os.write(1, b'x' * 2**20)\nprint(' the end')"
    repo = with_gate(folder, python(flood))
    measure = (
        "import resource, subprocess, sys; subprocess.run(['devflow', 'gate', 'run'], check=True);"
        "peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss;"
        "print(peak >> (20 if sys.platform == 'darwin' else 10))"
    )
    assert int(repo.run(sys.executable, "-c", measure).stdout.split()[-1]) < 150
    (record,) = repo.events()
    assert record["tail"].endswith(" the end\n")
    assert len(record["tail"]) <= 2048
    assert (repo / record["log"]).stat().st_size < 2**21
