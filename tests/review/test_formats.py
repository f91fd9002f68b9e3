import os
import pty
import subprocess

import pytest
from markdown_it import MarkdownIt

from review_support import edit

AWKWARD = "``````\n</details><h1>x</h1> @octocat | a\n::error::x\n~~~\n~~~\n``````\n"


def rendered(project):
    text = project.mdsc("diff", "--format", "markdown").stdout
    return text, MarkdownIt("commonmark").enable("table").render(text)


def test_markdown_keeps_prompt_text_as_text(project):
    edit(project, "agent.mds", "Be brief.\n", AWKWARD)
    edit(project, "clouds/_common.mds", "unclear", "`<b>` or ``x``")
    edit(project, "mdsc.yaml", "name: step", "name: 'a | `<i>` <b>'")
    edit(project, "reasons.yaml", "\n", "\n- '` <b> @octocat'\n- '<b>'\n")
    project.write({"steps/<b>|_x_.mds": "New.\n"})
    _, page = rendered(project)
    assert "+ &lt;/details&gt;&lt;h1&gt;x&lt;/h1&gt; @octocat | a\n" in page
    assert "<td><code>metal/&lt;b&gt;|_x_.md</code></td>" in page
    assert "<ins><code>`&lt;b&gt;` or ``x``</code></ins>" in page
    assert not any(tag in page for tag in ("<b>", "<i>", "<h1>", "<em>"))
    assert page.count("<details>") == page.count("</details>") == 3
    assert "<h3>Budgets</h3>" in page


def test_markdown_fits_a_comment_and_says_what_it_left_out(project):
    steps = {f"steps/s{n}.mds": f"Step {n}: {'語 ' * 100}\n" * 30 for n in range(300)}
    project.write(steps | {"agent.mds": "語" * 100_000 + "\n"})
    edit(project, "mdsc.yaml", "bytes: 600", "bytes: 700")
    text, page = rendered(project)
    assert 50_000 < len(text.encode()) <= 65_536
    shown = page.count("<h4>")
    assert f"Left out to fit: {301 - shown} changes of 301." in text
    assert "characters left out" in text
    assert "more lines" in text
    assert "was raised from 600 to 700" in text
    assert "<h3>Budgets</h3>" in page


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_invisible_characters_are_spelt_out(project, format):
    edit(project, "agent.mds", "brief", "\x1b[2Jbrief\u202e\U000e0041")
    text = project.mdsc("diff", "--format", format).stdout
    for character in "\x1b\u202e\U000e0041":
        assert character not in text
        assert f"U+{ord(character):04X}" in text


def test_a_terminal_gets_highlighted_words(project):
    edit(project, "agent.mds", "brief", "kind")
    reader, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    subprocess.run(["mdsc", "diff"], cwd=project.path, stdout=terminal, env=environment, check=True)
    assert b"\x1b[32;7mkind\x1b[0m" in os.read(reader, 4000)
    os.close(reader)
    os.close(terminal)


def test_github_annotations(project):
    edit(project, "mdsc.yaml", "bytes: 600", "bytes: 700")
    edit(project, "agent.mds", "Be brief.\n", AWKWARD)
    assert project.mdsc("diff", "--format", "github").stdout.splitlines() == [
        "::warning file=mdsc.yaml,line=10,title=loosened%3A budget-raised::"
        "budget `step` was raised from 600 to 700 bytes",
        "::notice file=agent.mds,line=8,title=compiled change::This reaches 1 output",
        "1 change in 1 output, 1 loosened check.",
    ]
    failing = project.mdsc("diff", "--format", "github", "--fail-on-loosen", status=1)
    assert failing.stdout.startswith("::error file=mdsc.yaml")


def test_a_report_goes_to_a_file_even_when_the_gate_fails(project):
    edit(project, "mdsc.yaml", "bytes: 600", "bytes: 700")
    result = project.mdsc("diff", "--fail-on-loosen", "-o", "reports/é.txt", status=1)
    assert result.stdout == ""
    assert project.read("reports/é.txt") == project.mdsc("diff").stdout
