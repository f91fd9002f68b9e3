import json
import os

import pytest

from hooks_support import fire, select


@pytest.fixture
def state(folder, home):
    folder.commit()
    select(home / ".devflow", "jira")
    return home / ".devflow"


def directive(folder, source="startup"):
    answer = fire(folder, "session-start", "claude", source=source)
    return answer and answer["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize("source", ["startup", "clear"])
def test_a_new_session_gets_one_directive_and_pays_one_attempt(folder, state, source):
    assert directive(folder, source).count("--- TRACKER SETUP ---") == 1
    assert int((state / ".tracker.attempts").read_text()) == 1


@pytest.mark.parametrize("source", ["resume", "compact", None])
def test_a_continued_session_gets_none(folder, state, source):
    assert directive(folder, source) is None
    assert not (state / ".tracker.attempts").exists()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tracker.md", ""),
        (".tracker.processing", ""),
        (".tracker.attempts", "1234567"),
        ("manifest.json", '{"features": {"tracker": "jira"}}'),
    ],
)
def test_any_closed_gate_means_silence(folder, state, name, content):
    (state / name).write_text(content)
    assert directive(folder) is None


def test_five_attempts_are_made(folder, state):
    assert [bool(directive(folder)) for _ in range(6)] == [True] * 5 + [False]


def test_a_stale_claim_is_passed_over_but_not_deleted(folder, state):
    claim = state / ".tracker.processing"
    claim.touch()
    os.utime(claim, (0, claim.stat().st_mtime - 601))
    assert directive(folder)
    assert claim.exists()


def test_home_has_no_effect_when_devflow_dir_is_set(folder, state, tmp_path, monkeypatch):
    own = tmp_path / "own state"
    monkeypatch.setenv("DEVFLOW_DIR", str(own))
    assert directive(folder) is None

    select(own, "linear")
    (state / "tracker.md").touch()
    first = directive(folder)
    assert "linear" in first
    assert json.dumps(str(own)) in first
    monkeypatch.setenv("HOME", str(tmp_path / "another home"))
    assert directive(folder) == first
    assert not (state / ".tracker.attempts").exists()
