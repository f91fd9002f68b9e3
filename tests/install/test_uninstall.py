"""`devflow uninstall` removes what `init` put there, and nothing of the user's."""

import json

import pytest

from install_support import AGENT, SETTINGS

CONVENTIONS = {".devflow/tracker.md": "Mine.\n", ".devflow/tracker.md.linear.bak": "Older.\n"}


def test_what_the_user_wrote_or_edited_stays(user):
    user.devflow("init", "--tracker", "jira")
    theirs = {
        **CONVENTIONS,
        ".profile": "",
        AGENT: "Edited.\n",
        ".claude/skills/git/notes.md": "Added.\n",
        ".devflow/references/tracker/_mcp.md": "Edited too.\n",
    }
    user.write({**theirs, ".devflow/.tracker.attempts": "2\n", ".devflow/.tracker.processing": ""})
    assert f"Kept ~/{AGENT}" in user.devflow("uninstall", input="y\n").stdout
    assert user.files() == theirs


@pytest.mark.parametrize(("typing", "kept"), [("\n", True), ("n\n", True), ("y\n", False)])
def test_on_a_terminal_it_asks_about_the_conventions(user, typing, kept):
    user.devflow("init", "--tracker", "jira")
    assert "Delete them too?" in user.write(CONVENTIONS).at_terminal("uninstall", typing=typing)
    assert user.files().keys() == {".profile", *(CONVENTIONS if kept else ())}


def test_without_conventions_it_asks_nothing(user):
    user.devflow("init")
    assert "?" not in user.at_terminal("uninstall")
    assert user.unchanged_by("uninstall").stdout == "Nothing to remove.\n"


def test_one_host_can_go_and_the_last_takes_the_rest(user):
    user.devflow("init", "--host", "claude", "--host", "cursor")
    user.devflow("uninstall", "--host", "cursor")
    assert not (user / ".cursor").exists()
    user.unchanged_by("init")
    user.unchanged_by("uninstall", "--host", "gemini")
    user.devflow("uninstall", "--host", "claude")
    assert user.files().keys() == {".profile"}


def test_settings_that_do_not_parse_stop_it(user):
    user.devflow("init")
    assert SETTINGS in user.write({SETTINGS: "{"}).unchanged_by("uninstall", status=1).stderr


def test_unknown_keys_of_the_manifest_stay(user):
    user.write({".devflow/manifest.json": '{"theirs": 1}'}).devflow("init")
    user.devflow("uninstall")
    assert json.loads(user.read(".devflow/manifest.json")) == {"format": 1, "theirs": 1}
