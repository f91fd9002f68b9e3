"""A long output is kept as bytes or in pieces, and all that reads it must see the same text."""

import pytest

from hosts_support import HOSTS, build, declare, parse, plain, problems, prompt

FILLER = "A line with “curly quotes” in it.\n" * 200
GUARD = "guards: [{name: g, files: '**', forbid: [curl -s], bad: [curl -s]}]"


@pytest.mark.parametrize("host", HOSTS)
def test_a_long_prompt_arrives_whole_and_is_blamed_at_its_line(folder, host):
    declare(folder, {"agents/a.mds": prompt(f"{FILLER}The end.")}, f"name: kit\n{GUARD}")
    ((path, data),) = [file for file in build(folder, host).files.items() if "agents/" in file[0]]
    assert f"{FILLER}The end.\n" in parse(path, data).values()

    folder.write({"agents/a.mds": prompt(f"{FILLER}Run curl -s and [this](./gone.md).")})
    assert sorted(problems(build(folder, host))) == [
        ("error", "guard-forbidden", "agents/a.mds", 205),
        ("error", "link-broken", "agents/a.mds", 205),
    ]


def test_why_finds_a_line_of_a_long_prompt(folder):
    declare(folder, {"agents/a.mds": prompt(f"{FILLER}The end.")}, "hosts: [claude]")
    folder.mdsc("build")
    line = folder.read("dist/.claude/agents/a.md").split("\n").index("The end.") + 1
    assert "agents/a.mds:205" in folder.mdsc("why", f"dist/.claude/agents/a.md:{line}").stdout


@pytest.mark.parametrize("host", ["claude", "codex"])
@pytest.mark.parametrize("end", ["{{last}}", "{{last}}\n\n{{blank}}\n", "Pay $1 for {{last}}"])
def test_a_long_prompt_ends_as_a_short_one_does(folder, host, end):
    files = {"skills/long/SKILL.mds": prompt(FILLER + end), "skills/tiny/SKILL.mds": prompt(end)}
    built = build(declare(folder, files), host, vars={"last": "a\r\nb \n", "blank": " "})
    long, tiny = (parse(path, data)["body"] for path, data in built.files.items())
    assert long == FILLER + tiny
    assert tiny.endswith("a\nb\n")


def test_a_long_prompt_cannot_hold_text_that_is_not_unicode(folder):
    declare(folder, {"agents/a.mds": prompt(FILLER + "{{odd}}", "hosts: {claude: false}")})
    built = build(folder, "claude", vars={"odd": "\ud800"})
    assert problems(built) == [("error", "encoding", "agents/a.mds", None)]


@pytest.mark.parametrize("kind", ["skill", "rule"])
@pytest.mark.parametrize("body", ["Short “text”.\n", FILLER], ids=["short", "long"])
@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["bare", "marked"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_a_plain_body_reaches_another_host_however_it_was_saved(folder, kind, body, mark, line_end):
    source = mark + prompt(body.strip(), description="Prüft “alles”.").replace("\n", line_end)
    built = build(plain(folder, kind, source), "codex")
    (data,) = built.files.values()
    after_header = b"\n---\n" if kind == "skill" else b"-->\n\n"
    assert after_header + body.encode() in data
    assert b"\r" not in data
    assert "\ufeff" not in data.decode()


def test_an_instruction_file_loses_its_byte_order_mark_inside_a_block(folder):
    files = {"rules/AGENTS.md": f"\ufeff{FILLER}", "rules/b.md": "Be brief.\n"}
    folder.write({"mdsc.yaml": "outputs: [{from: rules/*.md, kind: rule}]", **files})
    text = build(folder, "codex").files["AGENTS.md"].decode()
    assert f"-->\n\n{FILLER}\n<!--" in text
