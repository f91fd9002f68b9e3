"""Gates are real processes, and a pass belongs to the files that it ran on."""

import signal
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
        (["echo", "lint", "&&", "false"], "error", "needs a shell"),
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


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_gates_run_outside_the_lock_and_end_with_devflow_which_keeps_earlier_results(
    folder, ending
):
    gates = {"first": {"run": ["false"]}, "ok": python(FAMILY % (ESCAPES, 120))}
    repo = Repo.declare(folder, item("W1"), gates=gates)
    with subprocess.Popen(["devflow", "gate", "run"], cwd=repo.path) as process:
        try:
            wait_until(lambda: (repo / ".git/pids").exists() and repo.read(".git/pids"))
            repo.call("work start")
        finally:
            process.send_signal(ending)
    wait_until(lambda: family_has_ended(repo))
    assert [event["type"] for event in repo.events()] == ["gate.ran", "work.started"]
    assert [gate["state"] for gate in repo.call("status")["gates"]] == ["failed", "stale"]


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


def test_a_setting_with_a_name_like_a_secret_does_not_shred_the_output(folder, monkeypatch):
    settings = {
        "MAX_TOKENS": "1234",
        "AUTH_MODE": "test",
        "AUTH_STRATEGY": "password",
        "TOKEN_FILE": "tests/data",
    }
    secrets = {"DB_PASSWORD": "shop", "TOKEN_PROD": "open sesame", "API_TOKEN": "letmein"}
    for name, value in (settings | secrets).items():
        monkeypatch.setenv(name, value)
    clean = "done in 1234 ms testing shopping in tests/data by password"
    repo = with_gate(folder, {"run": ["echo", clean, "| shop, open sesame, letmein"]})
    tail = repo.call("gate run")["gates"][0]["tail"]
    assert tail == f"{clean} | [REDACTED:env], [REDACTED:env], [REDACTED:env]\n"


def test_an_empty_nested_repository_is_only_a_dirty_path(folder):
    repo = Repo.declare(folder, item("W1"))
    clean = repo.call("status")["fingerprint"]
    repo.git("init", "--quiet", "vendor/new [one]")
    assert repo.call("status")["dirty"] == ["vendor/new [one]/"]
    repo.edit()
    assert repo.call("status")["fingerprint"] != clean


def test_a_script_that_was_saved_with_crlf_is_not_said_to_be_missing(folder):
    folder.write({"check.sh": "#!/bin/sh\r\ntrue\r\n"})
    (folder / "check.sh").chmod(0o755)
    repo = Repo.declare(folder, item("W1"), gates={"ok": {"run": ["./check.sh"]}})
    assert "carriage return" in repo.devflow("gate", "run", "ok", status=1).stdout
