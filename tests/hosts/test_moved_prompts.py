"""A path that leads up from a prompt's folder reaches the same file from every host's folder."""

import pytest

from import_support import imported, prompt

FILES = {"docs/a.md": "Text.\n", ".github/instructions/i.instructions.md": "Rule.\n"}
COMMAND, SKILL = ".claude/commands/p.md", ".claude/skills/p/SKILL.md"
PROMPT_FILE, CODEX_SKILL = ".github/prompts/p.prompt.md", ".agents/skills/p/SKILL.md"


@pytest.mark.parametrize(
    ("source", "text", "host", "output", "expected"),
    [
        (
            COMMAND,
            "[it](../../docs/a.md#top)",
            "codex",
            CODEX_SKILL,
            "[it](../../../docs/a.md#top)",
        ),
        (COMMAND, "[it](docs/a.md)", "codex", CODEX_SKILL, "[it](docs/a.md)"),
        (COMMAND, "@docs/a.md", "gemini", ".gemini/commands/p.toml", "@{docs/a.md}"),
        (COMMAND, "@../beside/a.md", "gemini", ".gemini/commands/p.toml", "@{../beside/a.md}"),
        (COMMAND, "[it](../../../up.md)", "codex", CODEX_SKILL, "[it](../../../up.md)"),
        (SKILL, "[it](../../../docs/a.md)", "codex", CODEX_SKILL, "[it](../../../docs/a.md)"),
        (SKILL, "[it](../p/)", "codex", CODEX_SKILL, "[it](../p/)"),
        (PROMPT_FILE, "#file:../../docs/a.md", "gemini", ".gemini/commands/p.toml", "@{docs/a.md}"),
        (PROMPT_FILE, "#file:../../docs/a.md", "claude", COMMAND, "@docs/a.md"),
        (PROMPT_FILE, "#file:../../docs/a.md", "codex", CODEX_SKILL, "`docs/a.md`"),
        (
            PROMPT_FILE,
            "[it](../instructions/i.instructions.md)",
            "claude",
            COMMAND,
            "[it](../../.github/instructions/i.instructions.md)",
        ),
    ],
)
def test_a_path_follows_its_file_and_is_not_called_dead(
    folder, source, text, host, output, expected
):
    imported(folder.write(FILES | {source: prompt("p", f"See {text} now.")}), "--host", host)
    assert f"See {expected} now." in folder.read(output)
    assert "link-broken" not in folder.mdsc("check").stderr


def test_a_link_that_leads_to_no_file_stays_and_is_reported(folder):
    imported(folder.write({COMMAND: prompt("p", "[it](../gone.md)")}), "--host", "codex")
    assert "[it](../gone.md)" in folder.read(CODEX_SKILL)
    assert "link-broken" in folder.mdsc("check").stderr
