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


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_the_bytes_of_an_output_that_moved_are_one_row(project, format):
    edit(project, "mdsc.yaml", "to: agent.md}", "to: deploy.md}")
    edit(project, "agent.mds", "brief", "briefer")
    report = project.mdsc("diff", "--format", format).stdout
    sizes = report.rpartition("Bytes\n")[2].partition("Budgets")[0]
    [row] = [line for line in sizes.splitlines() if ".md" in line]
    assert "deploy.md" in row
    assert "+2" in row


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
    hidden = "\x1b\u202e\U000e0041\u200c\u200d\U000e0100\ufe0f\u3164\u034f\u180e\u061c\xa0"
    edit(project, "agent.mds", "brief", f"br{hidden}ief")
    project.write({"steps/a\u200b.mds": "New.\n"})
    text = project.mdsc("diff", "--format", format).stdout
    for character in hidden + "\u200b":
        assert character not in text
        assert f"U+{ord(character):04X}" in text


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_a_joiner_is_spelt_out_only_where_it_is_the_whole_change(project, format):
    edit(project, "agent.mds", "Be brief.", "می خواهم\n\nدرود")
    project.commit()
    edit(project, "agent.mds", "می خواهم\n\nدرود", "نمی\u200cشود\n\nدر\u200cود")
    text = project.mdsc("diff", "--base", "HEAD", "--format", format).stdout
    assert "نمی\u200cشود" in text
    assert text.count("U+200C") == 1


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_every_overrun_and_failure_comes_before_the_changes(project, format):
    project.write({f"steps/s{number}.mds": "x" * 600 + "\n" for number in range(4)})
    edit(project, "agent.mds", "brief", "curl")
    text = project.mdsc("diff", "--format", format).stdout
    overruns, failures = text.partition("Changes\n")[0].split("Failing checks")
    assert overruns.count(" 1 over" if format == "text" else "**1 over**") == 8
    assert "no raw requests" in failures
    assert "over the limit" not in failures


def test_the_fullest_outputs_are_listed_whether_or_not_they_changed(project):
    project.write({"steps/long.mds": "x" * 499 + "\n"})
    project.commit()
    edit(project, "clouds/_nimbus.mds", "Call", "Use")
    budgets = project.mdsc("diff", "--base", "HEAD").stdout.partition("step (600 bytes)\n")[2]
    assert [line.strip() for line in budgets.splitlines()[:4]] == [
        "100 left  500  metal/long.md",
        "100 left  500  nimbus/long.md",
        "393 left  207  metal/release.md",
        "405 left  196 → 195 (-1)  nimbus/release.md",
    ]


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_the_lines_that_new_outputs_share_are_printed_once(project, format):
    project.write({"steps/new.mds": "Shared.\nOn {{cloud.id}}.\n"})
    lines = project.mdsc("diff", "--format", format).stdout.splitlines()
    added = [line.strip() for line in lines if line.strip().startswith("+ ")]
    assert added == ["+ Shared.", "+ On metal.", "+ On nimbus."]


def test_one_swap_is_one_block_however_often_a_line_has_it(project):
    call = "{{cloud.undo()}}"
    project.write({"steps/twice.mds": f"{call} And then: {call}\n"})
    project.commit()
    edit(project, "clouds/_common.mds", "Restore", "Fetch")
    lines = project.mdsc("diff", "--base", "HEAD").stdout.splitlines()
    assert [line for line in lines if line.startswith("  @")] == ["  @ nimbus/twice.md and 1 more"]


def test_outputs_that_keep_their_size_are_only_counted(project):
    edit(project, "clouds/_common.mds", "unclear", "unknown")
    edit(project, "agent.mds", "brief", "kind")
    table = project.mdsc("diff").stdout.partition("Bytes\n")[2].splitlines()
    assert table[0].endswith("-1  agent.md")
    assert table[1] == "  4 outputs changed, but not in size"


@pytest.mark.parametrize("format", ["markdown", "html"])
@pytest.mark.parametrize("pattern", ["`rm`", "run `rm` or `mv` now", "one ` alone"])
def test_a_removed_pattern_keeps_its_backticks(project, format, pattern):
    edit(project, "checks.yaml", "forbid: [curl,", f"forbid: ['{pattern}', curl,")
    project.commit()
    edit(project, "checks.yaml", f"'{pattern}', ", "")
    text = project.mdsc("diff", "--base", "HEAD", "--format", format).stdout
    assert pattern in (MarkdownIt().render(text) if format == "markdown" else text)
    assert "1 loosened check, no output changes" in text


def test_a_terminal_gets_highlighted_words(project):
    edit(project, "agent.mds", "brief", "kind")
    reader, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    subprocess.run(["mdsc", "diff"], cwd=project.path, stdout=terminal, env=environment, check=True)
    assert b"\x1b[32m\x1b[7mkind\x1b[0m" in os.read(reader, 4000)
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
