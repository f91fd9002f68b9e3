"""Whatever is weakened on the way forces an audit, and what is only added does not."""

import shutil

import pytest

from devflow.workflow.schema import Gate
from devflow.workflow.scripts import read_scripts
from workflow_support import CHANGE, GATES, Repo, finding, item, risky

TRUE = {"ok": {"run": ["true"]}}
SCRIPT = "grep -q edit code.txt\n"


def reason(repo):
    return repo.call("status")["action"]["reason"]


def test_a_rewritten_gate_is_shown_to_one_auditor(folder):
    repo = Repo.declare(folder, item("W1"), gates={"ok": {"run": ["false"]}})
    repo.call("work start")
    assert repo.configure(gates=TRUE).land()["audit"] == ["the gate `ok` was changed"]
    assert "- The gate ok ran `false`." in repo.packet("audit")
    assert repo.audit()["action"]["kind"] == "complete"


def test_a_gate_that_failed_before_the_start_cannot_be_rewritten_unseen(folder):
    repo = Repo.declare(folder, item("W1"), gates={"ok": {"run": ["false"]}})
    repo.call("gate run", status=1)
    assert repo.configure(gates=TRUE).do("W1")["audit"] == ["the gate `ok` was changed"]


def test_a_deleted_project_gate_stays_due_until_a_round_clears(folder):
    repo = Repo.declare(folder, item("W1"), gates={**GATES, "suite": {"run": ["false"]}})
    repo.call("work start")
    repo.configure(gates=GATES).land()
    assert (repo.next(), reason(repo)) == ("audit change", "the gate `suite` is no longer required")
    repo.audit(item("W2", fixes=["F1"]), findings=[finding("F1")])
    repo.do("W2")
    assert "The gate suite ran `false`." in repo.packet("audit")
    assert repo.audit(prior={"F1": "fixed"})["action"]["kind"] == "complete"


def test_stopping_does_not_free_a_criterion(folder):
    repo = Repo.declare(folder, item("W1"))
    repo.call("work start")
    repo.call("work stop")
    repo.save({**repo.work(), "items": [item("W1", accept=[{"text": "Less", "gate": "ok"}])]})
    assert repo.do("W1")["audit"] == ["the item was edited after its start"]
    assert "W1 had the criterion: Works (gate: ok)" in repo.packet("audit")


@pytest.mark.parametrize(
    ("remaining", "expected"), [([item("W2")], "W2 was edited"), ([], "W2 was given up")]
)
def test_an_item_cannot_be_watered_down_before_its_turn(folder, remaining, expected):
    repo = Repo.declare(folder, item("W1"), risky("W2", needs=["W1"]))
    repo.do("W1")
    repo.save({**repo.work(), "items": [item("W1"), *remaining]})
    for entry in remaining:
        repo.do(entry["id"])
    assert (repo.next(), reason(repo)) == ("audit change", expected)


@pytest.mark.parametrize(
    "keys",
    [
        {"goal": "A different job"},
        {"accept": [{"text": "Works", "gate": "ok"}, {"text": "And more", "gate": "ok"}]},
    ],
)
def test_editing_a_finished_item_outdates_even_a_closing_audit(folder, keys):
    repo = Repo.declare(folder, item("W1"), kind="build")
    repo.do("W1")
    repo.audit()
    repo.save({**repo.work(), "items": [item("W1", **keys)]})
    assert (repo.next(), reason(repo)) == ("audit change", "W1 was edited")
    assert repo.audit()["action"]["kind"] == "complete"


def test_a_build_that_is_made_quick_keeps_its_closing_audit(folder):
    repo = Repo.declare(folder, risky("W1"), kind="build")
    repo.do("W1")
    repo.save({**repo.work(), "kind": "quick"}).audit()
    assert (repo.next(), reason(repo)) == ("audit change", "the change was a build")


@pytest.mark.parametrize("seen_by", ["new", "validate", "render audit"])
def test_a_lowered_risk_keeps_the_audit_of_the_plan(folder, seen_by):
    repo = Repo.declare(folder, item("W1"), kind="build", risk="high")
    work = repo.work()
    if seen_by == "new":
        shutil.rmtree(repo / CHANGE)
        repo.call("new demo --risk high")
    else:
        repo.call(seen_by)
    repo.save({**work, "risk": "normal"})
    assert repo.refused("work start W1") == ["not-ready"]
    assert repo.audit()["action"]["kind"] == "run"


def test_an_item_that_changed_no_file_is_audited(folder):
    repo = Repo.declare(folder, item("W1"), item("W2"))
    repo.do("W1")
    repo.call("work start W2")
    assert repo.call("finish")["audit"] == ["it changed no file"]


def test_a_waiver_outside_any_item_is_audited(folder):
    repo = Repo.declare(folder, item("W1"))
    repo.do("W1")
    repo.edit("broken")
    repo.commit()
    repo.call("gate run", status=1)
    assert repo.call("gate waive ok --reason Known")["action"]["reason"] == "a gate was waived"
    assert repo.audit()["action"]["kind"] == "complete"


def test_planning_and_adding_are_free(folder):
    repo = Repo.declare(folder, item("W0"), gates={"ok": {"run": ["false"]}})
    repo.call("decision open --question Which? --holds plan")
    repo.call("decision resolve D1 --answer This")
    repo.configure(gates=GATES).save({**repo.work(), "items": [item("W1"), item("W2")]})
    repo.call("work start W1")
    repo.configure(gates={"ok": {**GATES["ok"], "timeout": 5}, "more": {"run": ["true"]}})
    stricter = item(
        "W2", accept=[{"text": "Works", "gate": "ok"}, {"text": "Fast", "gate": "more"}]
    )
    repo.save({**repo.work(), "items": [item("W1"), stricter, item("W3")]}).land()
    repo.do("W2")
    assert repo.do("W3")["action"]["kind"] == "complete"


def test_a_gutted_script_is_audited(folder):
    gates = {"ok": {"run": ["sh", "check.sh"]}}
    repo = Repo.declare(folder.write({"check.sh": "false\n"}), item("W1"), gates=gates)
    repo.call("work start")
    repo.write({"check.sh": "true\n"}).commit()
    assert repo.land()["audit"] == ["the gate script `check.sh` was changed"]
    assert repo.audit()["action"]["kind"] == "complete"


def test_a_script_in_devflow_is_part_of_the_pass(folder):
    repo = Repo.declare(folder, item("W1"), gates={"ok": {"run": ["sh", ".devflow/check.sh"]}})
    repo.write({".devflow/check.sh": SCRIPT}).do("W1")
    repo.write({".devflow/check.sh": "true\n"})
    assert repo.next() == "verify demo"
    repo.call("gate run")
    assert reason(repo) == "the gate script `.devflow/check.sh` was changed"


def test_a_script_that_the_item_writes_or_a_later_commit_edits_is_free(folder):
    repo = Repo.declare(folder, item("W1"), gates={"ok": {"run": ["sh", "check.sh"]}})
    repo.call("work start")
    repo.call("gate run", status=1)
    repo.write({"check.sh": SCRIPT}).commit()
    repo.land()
    repo.write({"check.sh": "echo checking\n" + SCRIPT}).commit()
    assert repo.next() == "complete"


@pytest.mark.parametrize(
    ("edited", "audit"),
    [
        ("one\nmore\ntwo\n", []),
        ("one\n", ["it rewrote lines of `tests/test_a.py`, which its gate runs"]),
    ],
)
def test_a_named_test_may_grow_and_not_shrink(folder, edited, audit):
    gates = {"ok": {"run": ["echo", "tests/test_a.py::test_b"]}}
    repo = Repo.declare(folder.write({"tests/test_a.py": "one\ntwo\n"}), item("W1"), gates=gates)
    repo.call("work start")
    repo.write({"tests/test_a.py": edited}).commit()
    assert repo.land()["audit"] == audit


@pytest.mark.parametrize(
    ("run", "scripts"),
    [
        (["./check.sh", "data.txt"], ["check.sh"]),
        (["bash", "-euo", "pipefail", "check.sh", "data.txt"], ["check.sh"]),
        (["sh", "-ec", "true && ./check.sh data.txt"], ["check.sh"]),
        (["env", "A=1", ".venv/bin/python3", "-u", "check.py"], ["check.py"]),
        (["uv", "run", "check.py"], ["check.py"]),
        (["make", "test"], ["Makefile"]),
        (["npm", "test"], ["package.json"]),
        (["sh", "-c", "cd app && sh check.sh"], ["app/check.sh", "check.sh"]),
        (["sh", "-c", "(cd app; make) && ./check.sh"], ["app/Makefile", "Makefile", "check.sh"]),
        (["sh", "-c", 'cd "$(git rev-parse --show-toplevel)" && sh check.sh'], ["check.sh"]),
        (["sh", "-c", 'cd "$PWD" && make'], ["Makefile"]),
        (["sh", "-c", "CI=1 app/check.sh"], ["app/check.sh"]),
        (["env", "CI=1", "app/check.sh"], ["app/check.sh"]),
        (["timeout", "-k", "5", "60s", "app/check.sh"], ["app/check.sh"]),
        (["timeout", "60", "cat", "app/check.sh"], []),
        (["make", "-C", "app", "test"], ["app/Makefile", "Makefile"]),
        (["make", "-Capp"], ["app/Makefile", "Makefile"]),
        (["make", "--file=data.txt"], ["data.txt", "Makefile"]),
        (["npm", "--prefix", "app", "test"], ["app/package.json", "package.json"]),
        (["npm", "test", "--", "--dir", "app"], ["package.json"]),
        (["ruby", "-r", "json", "-I", "lib", "check.py"], ["check.py"]),
        (["tsx", "--import", "dotenv", "check.py"], ["check.py"]),
        (["perl", "-W", "check.py"], ["check.py"]),
        (["python", "-W", "error", "check.py", "data.txt"], ["check.py"]),
        (["diff", ".devflow/expected", "data.txt"], [".devflow/expected"]),
        (["python", "-m", "py_compile", "check.py"], []),
        (["grep", "-q", "yes", "data.txt"], []),
        (["./compiled"], []),
        ([".venv/bin/python3"], []),
        (["sh", "a\0b", "x" * 5000], []),
    ],
)
def test_which_files_are_scripts(folder, run, scripts):
    names = "check.sh check.py data.txt Makefile package.json .devflow/expected .venv/bin/python3"
    names += " app/check.sh app/Makefile app/package.json"
    folder.write({**dict.fromkeys(names.split(), "text"), "compiled": b"\x7fELF\0"})
    assert list(read_scripts(folder.path, Gate(run))) == scripts


def test_only_the_scripts_of_a_package_count(folder):
    def digest(text):
        return read_scripts(folder.write({"package.json": text}).path, Gate(("npm", "test")))

    original = digest('{"scripts": {"test": "jest"}}')
    assert digest('{"scripts": {"test": "jest"}, "dependencies": {"a": "1"}}') == original
    assert digest('{"scripts": {"test": "true"}}') != original


def test_a_reused_name_starts_afresh(folder):
    repo = Repo.declare(folder, item("W1"))
    repo.do("W1")
    shutil.rmtree(repo / CHANGE)
    repo.call("new demo --kind quick")
    repo.save({**repo.work(), "items": [item("W1", goal="A different job")]})
    assert repo.next() == "run W1"
    assert repo.do("W1")["action"]["kind"] == "complete"
    repo.call("new demo --kind quick")
    assert repo.next() == "complete"


def test_a_named_test_cannot_be_gutted_after_the_last_item(folder):
    gates = {"ok": {"run": ["echo", "tests/test_a.py"]}}
    repo = Repo.declare(folder.write({"tests/test_a.py": "one\n"}), item("W1"), gates=gates)
    repo.do("W1")
    repo.write({"tests/test_a.py": "pass\n"}).commit()
    repo.call("gate run")
    assert reason(repo) == "the gate script `tests/test_a.py` was changed"
