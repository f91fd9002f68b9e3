import json

import pytest

from devflow.hooks.protocol import Call
from devflow.hooks.secret_check import deny_secret_write
from hooks_support import GATE, fire, select
from scrub_support import GITHUB_TOKEN, VALUE

COMMENT = "mcp__atlassian__addCommentToJiraIssue"


@pytest.fixture(autouse=True)
def jira(home):
    select(home / ".devflow", "jira")


def denied(folder, tool, arguments):
    return deny_secret_write(Call(folder.path, tool_name=tool, tool_input=arguments)) is not None


def test_a_raw_body_is_denied_and_its_scrubbed_form_passes(folder):
    body = f"It fails with {GITHUB_TOKEN}\npassword: {VALUE}"
    answer = fire(folder, "pre-tool", tool_name=COMMENT, tool_input={"commentBody": body})
    reason = answer["hookSpecificOutput"].pop("permissionDecisionReason")
    assert answer == {
        "hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}
    }
    assert "(github-token, secret-assignment)" in reason
    assert VALUE not in reason

    body = folder.write({"a": body}).devflow("scrub", "--emit", "a").stdout.partition("\n")[2]
    assert fire(folder, "pre-tool", tool_name=COMMENT, tool_input={"commentBody": body}) is None


@pytest.mark.parametrize(
    ("tool", "is_write"),
    [
        ("mcp__plugin_atlassian_atlassian__createJiraIssue", True),
        ("mcp__work__addOrEditJiraIssueComment", True),
        ("mcp__work__executeWrite", True),
        ("mcp__mcp-atlassian__jira_transition_issue", True),
        ("mcp__claude_ai_Linear__save_document", True),
        ("mcp__tickets__save_comment", True),
        ("mcp__search__jira_add_comment", True),
        ("mcp_linear_save_issue", True),
        ("mcp__linear__list_issues", False),
        ("mcp__atlassian__searchJiraIssuesUsingJql", False),
        ("mcp__github__create_issue", False),
        ("mcp__vault__save_secret", False),
        ("Write", False),
    ],
)
def test_only_tracker_writes_are_checked(folder, tool, is_write):
    assert denied(folder, tool, {"text": GITHUB_TOKEN}) == is_write


@pytest.mark.parametrize(
    "arguments",
    [
        {"fields": {"description": {"content": [{"type": "text", "text": GITHUB_TOKEN}]}}},
        {"fields": json.dumps({"description": f"Notes\ntoken={VALUE}"})},
        {"value": {"password": VALUE}},
        {"labels": {GITHUB_TOKEN: 1}},
        {"body": "too large to check " * 60_000},
    ],
    ids=["nested", "encoded", "named", "key", "large"],
)
def test_every_argument_is_checked(folder, arguments):
    assert denied(folder, COMMENT, arguments)


def test_separate_arguments_are_not_read_as_one(folder):
    assert not denied(folder, COMMENT, {"labels": ["Reset password:", "  " + VALUE]})


@pytest.mark.parametrize("rest", ['{"body": "cut of', "[" * 100_000], ids=["cut", "deep"])
def test_a_write_that_does_not_parse_is_denied(folder, rest):
    payload = f'{{"tool_name": "{COMMENT}", "tool_input": {rest}'
    assert "could not check" in folder.run("sh", GATE, "pre-tool", input=payload).stdout


def test_a_write_is_denied_when_the_scrubber_fails(folder, monkeypatch):
    assert not denied(folder, COMMENT, {"body": "Hello"})
    monkeypatch.setattr("devflow.scrub.RULES", None)
    assert denied(folder, COMMENT, {"body": "Hello"})
