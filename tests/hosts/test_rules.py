"""Rules: each host's form of them, and the files that a set of hosts gets."""

import json
from itertools import combinations
from pathlib import Path

import pytest

from hosts_support import build, parse, plain
from project_support import codes

RULES = {
    "rules/style.mds": "Be brief.\n",
    "rules/web/ts.mds": "---\ndescription: Types.\npaths: ['src/**/*.{ts,tsx}', a.js]\n---\nNo any.\n",
}
# What each host loads, by the start of a path. VS Code also reads Claude's rules.
LOADS = {
    "claude": (".claude/rules/", "CLAUDE.md"),
    "codex": ("AGENTS.md",),
    "copilot": (".github/instructions/", ".github/copilot-", "AGENTS.md", "CLAUDE.md"),
    "cursor": (".cursor/rules/", "AGENTS.md"),
    "gemini": ("GEMINI.md",),
    "opencode": ("AGENTS.md",),
}


def declare(folder, files=RULES, config="", keys=""):
    output = f"outputs: [{{from: 'rules/**/*.*', kind: rule, {keys}}}]"
    return folder.write({"mdsc.yaml": f"{output}\n{config}\n", **files})


def texts(built):
    assert not built.errors, built.errors
    return {path: data.decode() for path, data in built.files.items()}


def warnings(built):
    return sorted({warning.code for warning in built.warnings})


def test_each_host_gets_its_own_form(folder):
    built = build(declare(folder), "claude", "cursor", "gemini", "copilot")
    files = {path: parse(path, data) for path, data in built.files.items()}
    always, scoped = {"body": "Be brief.\n"}, {"body": "No any.\n", "description": "Types."}
    globs = "src/**/*.ts,src/**/*.tsx,a.js"
    joined = files.pop("GEMINI.md")["body"]
    assert "only to files that match `src/**/*.{ts,tsx}` or `a.js`.\n\nNo any.\n" in joined
    assert files == {
        ".claude/rules/style.md": always,
        ".claude/rules/web/ts.md": {"body": "No any.\n", "paths": ["src/**/*.{ts,tsx}", "a.js"]},
        ".cursor/rules/style.mdc": always | {"alwaysApply": True},
        ".cursor/rules/web/ts.mdc": scoped | {"globs": globs, "alwaysApply": False},
        ".github/instructions/style.instructions.md": always | {"applyTo": "**"},
        ".github/instructions/web/ts.instructions.md": scoped | {"applyTo": globs},
    }


def test_a_stub_keeps_claude_code_from_the_rules_in_agents_md_while_it_is_needed(folder):
    declare(folder, config="hosts: [claude, codex]")
    for _ in range(2):
        folder.mdsc("build", "--strict")
        assert "built by mdsc" in folder.read("dist/.claude/CLAUDE.md")
    folder.write({"dist/CLAUDE.md": "Mine."}).mdsc("build", "--strict")
    assert not (folder / "dist/.claude/CLAUDE.md").exists()
    alone = declare(folder.write({"dist/CLAUDE.md": None}), config="hosts: [claude]")
    assert ".claude/CLAUDE.md" not in build(alone).files


def test_no_stub_hides_what_people_wrote_in_agents_md(folder):
    declare(folder, config="hosts: [claude, codex]").mdsc("build")
    folder.write(
        {"dist/CLAUDE.md": "\n", "dist/AGENTS.md": folder.read("dist/AGENTS.md") + "Ours."}
    )
    assert ".claude/CLAUDE.md" not in build(folder).files
    [warning] = build(folder).warnings
    assert warning.message == "claude reads AGENTS.md besides .claude/rules/, so rules load twice"
    assert build(folder, scope="user", out=folder / "home").warnings == []
    assert build(folder.write({"rules/CLAUDE.md": "Mine."})).warnings == []


def test_with_any_set_of_hosts_each_loads_a_rule_once(folder):
    declare(folder).write({"dist/CLAUDE.md": "Mine."})
    for size in range(1, len(LOADS) + 1):
        for hosts in combinations(LOADS, size):
            built = build(folder, *hosts)
            for host in hosts:
                loaded = [t for path, t in texts(built).items() if path.startswith(LOADS[host])]
                counts = ["".join(loaded).count(text) for text in ("Be brief.", "No any.")]
                assert counts == [1, 1], (host, hosts)
            assert warnings(built) == (
                ["rule-overlap"] if {"claude", "copilot"} <= {*hosts} else []
            )


def test_one_host_of_several_gets_what_the_whole_build_gives_it(folder):
    declare(folder, config="hosts: [cursor, codex]")
    assert texts(build(folder, "cursor")) == texts(build(folder))
    assert warnings(build(declare(folder, config="hosts: [cursor]"), "codex")) == ["rule-overlap"]


def test_a_rule_that_is_kept_from_codex_gets_a_file_of_its_own(folder):
    declare(folder, RULES | {"rules/c.mds": "---\nhosts: {codex: false}\n---\nMine.\n"})
    files = texts(build(folder, "codex", "cursor"))
    assert (list(files), "Mine." in files["AGENTS.md"]) == (
        [".cursor/rules/c.mdc", "AGENTS.md"],
        False,
    )
    assert warnings(build(folder, "codex", "opencode")) == ["rule-overlap"]


def test_hosts_that_share_a_file_must_agree_on_a_rule(folder):
    declare(folder, {"rules/a.mds": "You are {{host.title}}.\n"})
    assert [error.code for error in build(folder, "codex", "opencode").errors] == ["output-clash"]


@pytest.mark.parametrize(
    ("host", "name", "keys", "paths"),
    [
        ("claude", "a.md", "paths:\n  - '*.py'", ["*.py"]),
        ("cursor", "a.mdc", "globs: *.py, **/*.{c,h}\nalwaysApply: false", ["*.py", "**/*.{c,h}"]),
        ("cursor", "a.mdc", "globs: *.py\nalwaysApply: true", None),
        ("copilot", "a.instructions.md", "applyTo: '**/*.py, b/**'", ["**/*.py", "b/**"]),
        ("copilot", "a.instructions.md", "applyTo: '**'", None),
    ],
)
def test_a_source_may_use_any_hosts_keys(folder, host, name, keys, paths):
    source = f"---\n{keys}\n---\nText.".replace("\n", "\r\n")
    declare(folder, {f"rules/{name}": source}, f"written_for: {host}")
    assert list(texts(build(folder, host)).values()) == [source]
    assert (
        parse("a.md", build(folder, "claude").files[".claude/rules/a.md"].replace(b"\r", b"")).get(
            "paths"
        )
        == paths
    )


def test_another_hosts_key_is_not_passed_over(folder):
    built = build(declare(folder, {"rules/a.mds": "---\napplyTo: a/**\n---\nText.\n"}), "codex")
    assert ("`a/**`" in texts(built)["AGENTS.md"], warnings(built)) == (True, ["host-key"])


def test_a_rule_on_request_never_becomes_always_on_unnoticed(folder):
    source = {
        "rules/a.mdc": "---\ndescription: For releases.\nglobs:\nalwaysApply: false\n---\nTag.\n"
    }
    built = build(declare(folder, source, "written_for: cursor"), *LOADS)
    assert list(built.files) == [".cursor/rules/a.mdc", ".github/instructions/a.instructions.md"]
    assert "applyTo" not in texts(built)[".github/instructions/a.instructions.md"]
    assert warnings(built) == ["host-left-out"]
    declare(folder, source, "written_for: cursor", "allow: always")
    assert "Tag." in texts(build(folder, "codex"))["AGENTS.md"]


def test_a_mention_does_not_become_an_import(folder):
    source = "---\napplyTo: '**'\n---\nAsk @team/a.md now.\n\n```\nx @b.md\n```\n"
    declare(folder, {"rules/a.md": source}, "written_for: copilot")
    assert texts(build(folder, "claude"))[".claude/rules/a.md"] == (
        "Ask `@team/a.md` now.\n\n```\nx @b.md\n```\n"
    )


@pytest.mark.parametrize(
    ("host", "keys", "name"),
    [("cursor", "alwaysApply: true", "a.mdc"), ("antigravity", "trigger: always_on", "a.md")],
)
def test_a_mention_keeps_its_sign_since_it_may_be_a_decorator(folder, host, keys, name):
    source = f"---\n{keys}\n---\nUse @app.post here.\n"
    files = build(plain(folder, "rule", source, host, name), "claude").files
    assert files == {".claude/rules/a.md": b"Use `@app.post` here.\n"}


@pytest.mark.parametrize(("name", "status"), [("z.mds", 1), ("z.md", 0)])
def test_codex_has_a_limit(folder, name, status):
    declare(folder, RULES | {f"rules/{name}": "word " * 7000}, "hosts: [codex]")
    assert "misses text from the rule `z` on" in folder.mdsc("build", status=status).stderr


@pytest.mark.parametrize(("excess", "first_cut"), [(0, "b"), (1, "a")])
def test_that_limit_counts_bytes_and_is_inclusive(folder, excess, first_cut):
    declare(folder, {"rules/a.md": "“a”\n", "rules/b.md": "B\n"})
    end_of_a = build(folder, "codex").files["AGENTS.md"].index(b"\n<!-- mdsc:rule b")
    folder.write({"rules/a.md": "a" * (32768 - end_of_a + excess) + "“a”\n"})
    (warning,) = build(folder, "codex").warnings
    assert f"misses text from the rule `{first_cut}` on" in warning.message


def test_peoples_text_counts_towards_that_limit(folder):
    declare(folder, RULES | {"dist/AGENTS.md": "word " * 7000}, "hosts: [codex]")
    assert codes(folder, "build", status=0) == ["host-limit"]


def test_in_a_home_folder_each_host_has_a_place_of_its_own(folder):
    built = build(declare(folder, {"rules/a.mds": "A\n"}), *LOADS, scope="user")
    assert list(built.files) == [
        ".claude/rules/a.md",
        ".codex/AGENTS.md",
        ".config/opencode/AGENTS.md",
        ".copilot/instructions/a.instructions.md",
        ".gemini/GEMINI.md",
    ]
    assert "host-left-out" in warnings(built)


def test_files_in_a_home_folder_that_meet_outside_it_get_a_rule_once(folder, tmp_path_factory):
    shared, home = tmp_path_factory.mktemp("dotfiles") / "AGENTS.md", Path.home()
    shared.write_text("Mine.\n")
    for name in (".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md"):
        (home / name).parent.mkdir()
        (home / name).symlink_to(shared)
    declare(folder, {"rules/a.mds": "Only once.\n"}, "hosts: [claude, codex, gemini]")
    folder.mdsc("build", "--scope", "user")
    assert shared.read_text().count("Only once.") == 1
    assert not (home / ".claude/rules").exists()
    folder.mdsc("clean", "--scope", "user")
    assert shared.read_text() == "Mine.\n"


def test_why_follows_a_line_of_the_file_as_it_is_on_disk(folder):
    declare(folder, RULES | {"dist/AGENTS.md": "Mine.\n\n"}, "hosts: [codex, cursor]").mdsc("build")
    line = folder.read("dist/AGENTS.md").split("\n").index("No any.") + 1
    answer = json.loads(folder.mdsc("why", f"AGENTS.md:{line}", "--format=json").stdout)
    (part,) = answer["parts"]
    assert (part["file"], part["line"], answer["diagnostics"]) == ("rules/web/ts.mds", 5, [])
    assert "is not built" in folder.mdsc("why", "AGENTS.md:1", status=2).stderr
    assert "rules/style.mds" in folder.mdsc("why", "AGENTS.md").stdout


def test_diff_names_the_rule_that_changed_a_joined_file(folder):
    declare(folder, config="hosts: [codex, cursor]").commit()
    folder.write({"rules/web/ts.mds": RULES["rules/web/ts.mds"].replace("No any", "No casts")})
    report = folder.mdsc("diff", "--base", "HEAD").stdout
    assert "rules/web/ts.mds:5" in report
    assert "AGENTS.md" in report


@pytest.mark.parametrize("files", ["rules/web/*.md", "AGENTS.md"])
def test_checks_read_a_joined_rule_and_the_joined_file(folder, files):
    checks = (
        f"budgets: [{{name: b, sum: ['rules/**'], bytes: 20}}]\n"
        f"guards: [{{name: g, files: {files}, forbid: No any, bad: No any}}]"
    )
    declare(folder, config=f"hosts: [codex]\n{checks}")
    assert sorted(codes(folder)) == ["budget-exceeded", "guard-forbidden"]
    assert "rules/web/ts.mds:5" in folder.mdsc("build", status=1).stderr


def test_a_golden_holds_a_joined_rule(folder):
    declare(folder, config="hosts: [codex]\ngoldens: [{files: 'rules/**'}]").mdsc(
        "golden", "accept"
    )
    assert folder.read("tests/goldens/rules/web/ts.md").startswith("This rule applies only to")
    assert codes(folder.write({"rules/style.mds": "New."})) == ["golden-differs"]


def test_rules_of_one_name_in_two_plugins_both_arrive(folder):
    config = "plugins: p/*/\noutputs: [{from: 'p/*/rules/*.mds', kind: rule}]"
    folder.write({"mdsc.yaml": config, "p/a/rules/x.mds": "One.", "p/b/rules/x.mds": "Two."})
    joined = texts(build(folder, "codex"))["AGENTS.md"]
    assert ("One." in joined, "Two." in joined) == (True, True)


@pytest.mark.parametrize("keys", ["globs:", "alwaysApply: false", "globs: '*.ts'"])
def test_a_rule_with_another_hosts_keys_still_reaches_its_own_host(folder, keys):
    text = f"---\n{keys}\n---\nBe brief.\n"
    built = build(plain(folder, "rule", text), "claude")
    assert texts(built) == {".claude/rules/a.md": text}
    assert "In every request: 10 bytes" in folder.mdsc("size", "--host", "claude").stdout
