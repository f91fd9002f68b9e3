import json
import os

import pytest

from devflow.tracker import selection
from tracker_support import conventions, draft


def test_selecting_a_tracker_and_going_back(machine):
    machine.devflow.write({".tracker.attempts": "5"})
    assert machine.tracker("--set", "jira").stdout.startswith("provider: jira\n")
    files = machine.devflow.files()
    manifest = json.loads(files.pop("manifest.json"))
    assert manifest == {"format": 1, "features": {"tracker": {"provider": "jira"}}}
    assert files == {".tracker.enabled": ""}
    machine.tracker("--set", "github")
    assert list(machine.devflow.files()) == ["manifest.json"]


@pytest.mark.parametrize("value", ["Jira", "jira ", "jira\n", "", "\x1b[2J" + "x" * 500])
def test_only_exact_ids_are_accepted(machine, value):
    message = machine.tracker("--set", value, status=2).stderr
    assert "valid ids are github, jira, linear" in message
    assert "\x1b" not in message
    assert "x" * 40 not in message
    assert machine.devflow.files() == {}


def test_other_keys_of_the_manifest_survive_a_bad_value(machine):
    manifest = {"hosts": ["claude"], "features": {"tracker": "jira", "other": True}}
    machine.devflow.write({"manifest.json": json.dumps(manifest)})
    machine.tracker("--set", "linear")
    assert json.loads(machine.devflow.read("manifest.json")) == {
        "format": 1,
        "hosts": ["claude"],
        "features": {"tracker": {"provider": "linear"}, "other": True},
    }


def test_a_damaged_manifest_is_kept(machine):
    machine.devflow.write({"manifest.json": '{"hosts": '})
    machine.tracker("--set", "jira")
    assert machine.devflow.read("manifest.json.damaged.bak") == '{"hosts": '


def test_a_change_of_provider_sets_the_file_aside_and_overwrites_no_backup(machine):
    machine.devflow.write({"tracker.md": conventions("jira"), "tracker.md.jira.bak": "older"})
    machine.tracker("--set", "jira")
    assert (machine.devflow / "tracker.md").exists()
    assert "tracker.md.jira.2.bak" in machine.tracker("--set", "linear").stderr
    assert {path.name: path.read_text() for path in selection.user_content()} == {
        "tracker.md.jira.bak": "older",
        "tracker.md.jira.2.bak": conventions("jira"),
    }


def test_a_backup_is_never_named_by_an_unchecked_value(machine):
    machine.devflow.write({"tracker.md": conventions("../../escape")})
    assert "conventions: unreadable" in machine.tracker("--set", "linear").stdout
    assert [path.name for path in selection.user_content()] == ["tracker.md"]


def test_a_failed_rename_only_warns_and_the_mismatch_guard_holds(machine, monkeypatch):
    def refuse(*_paths):
        raise PermissionError(13, "Permission denied")

    machine.select("jira")
    monkeypatch.setattr(os, "rename", refuse)
    [note] = selection.apply("linear")
    assert note.startswith("warning: could not rename")
    found = machine.json("resolve")
    assert (found["calls"], found["degraded"]) == ("none", ["tracker configuration mismatch"])


def test_status_shows_provenance_and_rearms(machine, home):
    machine.select("jira").devflow.write({".tracker.attempts": "5"})
    assert machine.tracker("--status").stdout == (
        "provider: jira\n"
        "conventions: present\n"
        f"path: {home}/.devflow/tracker.md\n"
        "written-for: jira\n"
        "inferred-from: /src/app @ 2026-01-01T00:00:00Z\n"
    )
    assert not (machine.devflow / ".tracker.attempts").exists()


def test_an_uninstall_could_not_take_user_content_for_an_artifact(machine):
    machine.write(machine.select("jira", learned=False).claim(), draft())
    machine.devflow.write({".tracker.attempts": "1", "tracker.md.linear.bak": ""})
    content = {path.name for path in selection.user_content()}
    assert content == {"tracker.md", "tracker.md.linear.bak"}
    assert machine.devflow.files().keys() - set(selection.ARTIFACTS) == {"manifest.json", *content}


def test_a_folder_that_cannot_be_made_is_named(machine, monkeypatch):
    machine.repository.write({"file": ""})
    monkeypatch.setenv("DEVFLOW_DIR", str(machine.repository / "file/devflow"))
    assert "file/devflow" in machine.tracker("--set", "jira", status=1).stderr


@pytest.mark.parametrize("arguments", [["--json"], ["--status", "--set", "jira"], ["--no-tracker"]])
def test_bad_usage(machine, arguments):
    assert "Error:" in machine.tracker(*arguments, status=2).stderr
