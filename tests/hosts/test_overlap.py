"""Hosts that read each other's folders."""

import pytest

from hosts_support import build, declare, messages, plain, prompt

SKILL, COMMAND, AGENT = "skills/qa/SKILL.mds", "commands/go.mds", "agents/a.mds"
FOR_EACH = prompt("You are in {{host.title}}.")


def overlaps(built):
    return [found.message for found in built.diagnostics if found.code == "host-overlap"]


@pytest.mark.parametrize(
    ("files", "hosts", "effect"),
    [
        ({SKILL: FOR_EACH}, "codex gemini", "loads another host's text for 1 prompt (qa)"),
        ({SKILL: FOR_EACH}, "claude opencode", "may load another host's text for 1 prompt (qa)"),
        ({SKILL: prompt("It costs $5")}, "claude cursor", "may load another host's text for"),
        ({SKILL: prompt(), "references/x.mds": "{{host.id}}"}, "codex gemini", "another host's"),
        ({COMMAND: prompt()}, "codex gemini", "has 1 prompt (go) twice"),
        ({SKILL: prompt(keys="hosts: {gemini: false}")}, "codex gemini", "not meant for it"),
        ({AGENT: prompt(keys="hosts: {copilot: false}")}, "claude copilot", "not meant for it"),
    ],
)
def test_a_host_that_would_not_get_its_own_copy(folder, files, hosts, effect):
    first, reader = hosts.split()
    [message] = overlaps(build(declare(folder, files), first, reader))
    assert message.startswith(f"{reader} reads")
    assert effect in message


@pytest.mark.parametrize(
    ("files", "hosts"),
    [
        ({SKILL: prompt(), AGENT: FOR_EACH}, "all"),
        ({SKILL: FOR_EACH, COMMAND: FOR_EACH, AGENT: FOR_EACH}, "claude codex copilot"),
        ({SKILL: FOR_EACH}, "claude gemini"),
        ({SKILL: prompt('@if host.id == "claude":\n\xa0\n@end\nWork.')}, "claude opencode"),
        ({SKILL: prompt(keys="allowed-tools: Read")}, "claude opencode"),
    ],
)
def test_a_second_copy_that_does_no_harm(folder, files, hosts):
    assert build(declare(folder, files), *hosts.split()).diagnostics == []


def test_a_translation_that_only_quotes_anew_says_the_same(folder):
    plain(folder, "skill", prompt(description="'Does it.'").replace("\n", "\r\n"))
    assert overlaps(build(folder, "all")) == []


def test_it_is_said_once_for_any_number_of_prompts(folder):
    declare(folder, {f"skills/s{number}/SKILL.mds": FOR_EACH for number in range(5)})
    [message] = overlaps(build(folder, "codex", "gemini"))
    assert message.endswith("5 prompts (s0, s1, s2, ...)")


def test_which_folders_a_host_reads_is_in_its_file(folder):
    files = {SKILL: FOR_EACH, "own.yaml": "skills: .codex/skills"}
    declare(folder, files, "custom_hosts: {codex: own.yaml}")
    assert overlaps(build(folder, "codex", "gemini")) == []
    folder.write({"own.yaml": "also_reads: {.gemini/skills: {takes: other}}"})
    assert "codex reads" in messages(build(folder, "codex", "gemini"))


def test_copilot_reads_claudes_folders_only_in_a_project(folder):
    declare(folder, {SKILL: prompt(keys="hosts: {copilot: false}")})
    assert overlaps(build(folder, "claude", "copilot", scope="user", out=folder / "home")) == []


def test_hosts_with_one_folder_get_the_first_ones_copy(folder):
    declare(folder, {SKILL: FOR_EACH}, "hosts: [codex, antigravity]")
    said = folder.mdsc("build").stderr
    assert said.count("host-overlap]") == 1
    assert "antigravity reads" in said
    assert "You are in Codex." in folder.read("dist/.agents/skills/qa/SKILL.md")
    folder.mdsc("check")
    folder.mdsc("check", "--host", "antigravity")
    declare(folder, {SKILL: FOR_EACH}, "hosts: [antigravity]").mdsc("build")
    assert "You are in Antigravity." in folder.read("dist/.agents/skills/qa/SKILL.md")


def test_a_plain_source_reaches_its_own_host_as_it_is_in_a_shared_folder(folder):
    text = prompt(description="'Does it.'")
    built = build(plain(folder, "skill", text, "codex"), "generic", "codex")
    assert (built.diagnostics, built.files) == ([], {".agents/skills/a/SKILL.md": text.encode()})
