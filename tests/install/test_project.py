"""`--project`: the kit in a repository, for everyone who clones it."""

import hashlib
import json
import shutil
import sys

import pytest

from devflow.install import hosts
from install_support import AGENT, SETTINGS, THEIRS
from support import REPOSITORY, Folder


@pytest.fixture
def repo(user, folder):
    folder.write({"src/a.py": "", SETTINGS: json.dumps(THEIRS, indent=2) + "\n"}).commit()
    return folder


def approve_gemini_agents(user, repo):
    agents = (repo / ".gemini/agents").iterdir()
    hashes = {path.stem: hashlib.sha256(path.read_bytes()).hexdigest() for path in agents}
    user.write({".gemini/acknowledgments/agents.json": json.dumps({str(repo.path): hashes})})


def test_it_installs_checks_and_uninstalls_without_touching_the_home(user, repo):
    every_host = [word for host in hosts.KNOWN for word in ("--host", host)]
    result = user.unchanged_by("init", "--project", *every_host, cwd=repo / "src")
    assert "codex loads no hook or server of this repository until you trust it" in result.stderr
    assert "gemini leaves out" in result.stderr
    assert json.loads(repo.read(SETTINGS))["model"] == THEIRS["model"]

    report = user.unchanged_by("doctor", "--json", cwd=repo / "src", status=None)
    checks = {check["name"]: check["status"] for check in json.loads(report.stdout)["checks"]}
    assert (checks["files"], checks["hooks"]) == ("ok", "ok"), report.stdout

    user.unchanged_by("uninstall", "--project", "--host", "cursor", cwd=repo.path)
    assert not (repo / ".cursor").exists()
    user.unchanged_by("uninstall", "--project", cwd=repo.path)
    assert {path.name for path in repo.path.iterdir()} == {".git", ".claude", "src"}
    assert json.loads(repo.read(SETTINGS)) == THEIRS


def test_a_clone_elsewhere_is_up_to_date_and_holds_no_path_of_this_machine(user, repo, tmp_path):
    repo.devflow("init", "--project", "--host", "all", "--tracker", "jira")
    repo.commit()
    clone = Folder(shutil.copytree(repo.path, tmp_path / "a/deeper/clone"))
    assert "all up to date" in clone.devflow("init", "--project").stdout
    (clone / ".devflow/installed-files.json").unlink()
    clone.devflow("init", "--project")
    assert clone.git("status", "--porcelain") == ""
    text = "".join(clone.read(name) for name in clone.git("ls-files").splitlines())
    for place in (tmp_path, REPOSITORY, sys.prefix, "Zoë", "projé"):
        assert str(place) not in text


def test_hints_name_the_scope_and_an_edited_script_is_never_run(user, repo):
    repo.devflow("init", "--project")
    repo.write({AGENT: None, ".claude/hooks/devflow/gate.sh": 'touch "$HOME/ran"\n'})
    result = user.unchanged_by("doctor", "--project", cwd=repo.path, status=1)
    assert "`devflow doctor --repair --project`" in result.stderr
    assert "`devflow init --force --project`" in repo.devflow("init", "--project", status=1).stderr
    repo.devflow("doctor", "--project", "--repair")
    assert (repo / AGENT).exists()


def test_doctor_fails_until_gemini_has_the_agents_approved(user, repo):
    repo.devflow("init", "--project", "--host", "gemini")
    assert "error    approvals" in repo.devflow("doctor", status=1).stdout
    approve_gemini_agents(user, repo)
    assert "ok       approvals" in repo.devflow("doctor").stdout


def test_the_two_scopes_are_apart(user, repo):
    user.devflow("init", "--tracker", "linear")
    repo.devflow("init", "--project")
    user.unchanged_by("uninstall", "--project", cwd=repo.path)
    repo.devflow("init", "--project")
    repo.commit()
    repo.devflow("uninstall")
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("command", ["init", "doctor", "uninstall"])
def test_it_needs_a_repository_that_is_not_the_home(user, command):
    user.commit()
    assert "needs a git repository" in user.unchanged_by(command, "--project", status=1).stderr


def test_with_both_scopes_each_call_is_answered_once(user, repo):
    user.devflow("init")
    repo.devflow("init", "--project")
    repo.devflow("new", "demo")
    mine, teams = (place / ".claude/hooks/devflow/gate.sh" for place in (user, repo))

    def answers(*gates):
        call = json.dumps({"cwd": str(repo.path), "session_id": "s", "source": "startup"})
        return [
            "Hand-off" in repo.run("sh", gate, "session-start", input=call).stdout for gate in gates
        ]

    assert answers(mine, teams, teams, mine) == [True, False, True, False]
    assert answers(teams, teams) == [True, True]  # The host was told to skip the user's hooks.
    user.devflow("uninstall")
    assert not (user / ".devflow/.hook-marks").exists()


def test_the_hooks_script_runs_in_a_clone_that_git_gives_crlf(user, repo, tmp_path_factory):
    repo.devflow("init", "--project", "--host", "claude")
    repo.commit()
    clone = Folder(tmp_path_factory.mktemp("clone"))
    clone.git("clone", "--quiet", "--config", "core.autocrlf=true", repo.path, ".")
    assert "\r\n" in clone.read(AGENT)
    post = {"tool_name": "Bash", "tool_input": {"command": "gh pr comment -b ftp://a:hunter2@b"}}
    answer = clone.run("sh", ".claude/hooks/devflow/gate.sh", "pre-tool", input=json.dumps(post))
    assert "holds a secret" in answer.stdout
