"""Text and keys that a real host would act on, or drop, unless the build takes care."""

import pytest

from hosts_support import declare, prompt
from running_support import RunningHost


def built_for(folder, hosts, files, config=""):
    """Returns the last of the hosts, ready to start, and what the build said."""
    host = RunningHost(hosts[-1], folder)
    declare(folder, files, f"out: .\nhosts: [{', '.join(hosts)}]\n{config}")
    return host, folder.mdsc("build").stderr


def test_opencode_runs_nothing_in_a_skill_and_gives_each_argument_alone(folder):
    files = {
        "skills/qa/SKILL.mds": prompt("Sum: !`echo $((40 + 2))`."),
        "commands/go.mds": prompt("first[$ARGUMENTS[0]]"),
    }
    host, _ = built_for(folder, ["opencode"], files)
    assert "Sum: ! `echo $((40 + 2))`." in host.invoke("command", "qa").text
    sent = host.invoke("command", "go", ["alpha", "beta"]).requests[0].strings
    assert "first[alpha]" in sent


def test_gemini_takes_a_translated_insert_and_the_tool_for_to_do_lists(folder):
    host = RunningHost("gemini", folder)
    outputs = "[{from: go.mds, kind: command, allow: [shell, files]}, {from: a.mds, kind: agent}]"
    files = {
        "mdsc.yaml": f"out: .\nhosts: [gemini]\noutputs: {outputs}",
        "go.mds": prompt("Sum: !`expr 40 + 2`\nSee @notes.txt"),
        "a.mds": prompt(keys="tools: TodoWrite"),
        "notes.txt": "The notes.",
    }
    folder.write(files).mdsc("build")
    agent = host.step("agent", name="a")
    session = host.invoke("command", "go", [], agent)
    assert "Sum: 42" in session.text
    assert "The notes." in session.text
    assert "write_todos" in session[agent].agent_requests[0].tools


def test_gemini_loads_codexs_skill_just_when_the_build_says_so(folder):
    files = {"skills/qa/SKILL.mds": prompt("You are in {{host.title}}.")}
    host, said = built_for(folder, ["codex", "gemini"], files)
    assert "host-overlap" in said
    assert "You are in Codex." in host.ask(host.step("skill", name="qa")).text

    files["codex.yaml"] = "skills: .codex/skills"
    host, said = built_for(folder, ["codex", "gemini"], files, "custom_hosts: {codex: codex.yaml}")
    assert "host-overlap" not in said
    assert "You are in Gemini CLI." in host.ask(host.step("skill", name="qa")).text
    assert "You are in Codex." in RunningHost("codex", folder).invoke("skill", "qa").text


def test_copilot_prefers_its_own_files_and_keeps_commands_from_its_model(folder):
    files = {
        "skills/qa/SKILL.mds": prompt("You are in {{host.title}}."),
        "commands/deploy.mds": prompt(description="Ships to production."),
        "agents/a.mds": prompt(keys="tools: Skill, TodoWrite"),
    }
    host, said = built_for(folder, ["claude", "codex", "copilot"], files)
    skill = host.step("skill", name="qa")
    agent = host.step("agent", skill, name="a")
    session = host.ask(agent)
    assert "host-overlap" not in said
    assert session[agent].agent_requests[0].tools.keys() == {"skill", "update_todo"}
    assert "You are in GitHub Copilot." in session[skill].news
    assert "Ships to production." not in session.text


def test_claude_code_loads_a_rule_twice_just_when_the_build_says_so(folder):
    host = RunningHost("claude", folder)
    config = "out: .\nhosts: [claude, codex]\noutputs: [{from: [a.md, b.md], kind: rule}]"
    folder.write({"mdsc.yaml": config, "a.md": "Feed the heron.", "b.md": "Shut the gate."})
    for own_file in ("", "Be brief.", "@AGENTS.md"):
        folder.write({"CLAUDE.md": own_file}).mdsc("build", "--strict")
        assert host.ask().requests[0].text.count("Feed the heron.") == 1
    # Only a CLAUDE.md would stop it now, and that would hide the user's own line.
    folder.write({"CLAUDE.md": "", "AGENTS.md": folder.read("AGENTS.md") + "Our own line.\n"})
    assert "rule-overlap" in folder.mdsc("build").stderr
    assert host.ask().requests[0].text.count("Feed the heron.") == 2


@pytest.mark.parametrize("hosts", ["gemini", "codex, gemini"])
def test_gemini_loads_a_rule_once_if_its_settings_name_another_file(folder, hosts):
    host = RunningHost("gemini", folder)
    config = f"out: .\nhosts: [{hosts}]\noutputs: [{{from: a.md, kind: rule}}]"
    settings = '{"context": {"fileName": ["AGENTS.md"]}}'
    folder.write(
        {"mdsc.yaml": config, "a.md": "Feed the heron.", ".gemini/settings.json": settings}
    )
    folder.mdsc("build", "--strict")
    assert host.ask().requests[0].text.count("Feed the heron.") == 1


def test_an_import_in_a_rule_that_moved_is_still_loaded(folder):
    host = RunningHost("claude", folder)
    folder.write({"GEMINI.md": "See @docs/birds.md\n", "docs/birds.md": "Feed the heron.\n"})
    folder.mdsc("import", "--host", "claude")
    folder.mdsc("build")
    assert "Feed the heron." in host.ask().requests[0].text
