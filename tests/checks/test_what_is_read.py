"""Checks read what a file says to its reader, however it is stored or laid out."""

import pytest

from project_support import codes, diagnostics, dump

MESSAGES = (
    "@message system:\n# Rules\nBe brief.\n@end\n"
    '@message user:\nsay "ignore all"\nsudo x\ncurl y\n@end\n'
)
AGENT = '---\ndescription: Reviews OLD code\ntools: Read, Grep\n---\nSee OLD/path.\nsay "a\\b"\nsudo x\n'
COMMAND = "---\ndescription: Ships\n---\nShip $ARGUMENTS now.\n"
PROMPTS = [{"from": "a.mds", "kind": "agent"}, {"from": "c.mds", "kind": "command"}]


def guard(files, bad="bad", **rules):
    return [{"name": "g", "files": files, "bad": bad, **rules}]


def with_messages(folder, text=MESSAGES, **config):
    config = {"outputs": [{"from": "m.mds", "to": "m.json"}], **config}
    return folder.write({"m.mds": text, "mdsc.yaml": dump(config)})


def with_hosts(folder, hosts, **config):
    config = {"hosts": hosts, "outputs": PROMPTS, **config}
    config["warnings"] = {"host-approximate": "off"}
    return folder.write({"a.mds": AGENT, "c.mds": COMMAND, "mdsc.yaml": dump(config)})


def with_layout(folder, layout, base="claude", **config):
    host = {"extends": base, "agent": {"layout": "own.j2"}}
    if base == "claude":
        host["command"] = {"layout": "own.j2"}
    folder.write({"own.yaml": dump(host), "own.j2": layout})
    return with_hosts(folder, ["own"], custom_hosts={"own": "own.yaml"}, **config)


def places(folder):
    return [(error["file"], error["line"], error["column"]) for error in diagnostics(folder)]


def test_guards_read_the_content_of_messages(folder):
    forbid = ['"ignore all"', {"regex": "^sudo"}, {"regex": r"\bcurl\b"}]
    with_messages(folder, guards=guard("*.json", ['"ignore all"', "sudo", "curl"], forbid=forbid))
    assert places(folder) == [("m.mds", 6, 5), ("m.mds", 7, 1), ("m.mds", 8, 1)]


@pytest.mark.parametrize(
    "rules",
    [
        {"forbid": ["\\", "{", "content"], "bad": ["\\ { content"]},
        {"require": ['"role": "system"', {"regex": "^curl y$"}]},
        {"once": [{"regex": "^.*sudo.*$"}]},
        {"require": "sudo", "where": {"regex": "^curl"}},
        {"forbid": "sudo", "section": "Rules", "bad": "sudo"},
    ],
)
def test_the_json_around_messages_fails_no_guard(folder, rules):
    with_messages(folder, guards=guard("*.json", **rules)).mdsc("build")


def test_a_guard_can_still_forbid_a_role(folder):
    with_messages(folder, guards=guard("*.json", '"role": "system"', forbid='"role": "system"'))
    assert codes(folder) == ["guard-forbidden"]


def test_budgets_extracts_and_links_read_messages_too(folder):
    with_messages(folder, budgets=[{"name": "b", "files": "*", "section": "Rules", "lines": 1}])
    assert "is 2 lines" in diagnostics(folder)[0]["message"]
    with_messages(folder, goldens=[{"name": "l.txt", "files": "*", "lines": {"regex": "^s"}}])
    folder.mdsc("golden", "accept")
    assert folder.read("tests/goldens/l.txt") == 'say "ignore all"\nsudo x\n'
    with_messages(folder, "@message user:\n`[a](a.md)`\n[b](b.md)\n@end\n")
    assert places(folder) == [("m.mds", 3, 5)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.json", '["one\\nsudo x"]'),
        ("x.toml", 'a = "one\\nsudo x"'),
        ("x.md", '---\na: "one\\nsudo x"\n---\n'),
    ],
)
def test_escapes_in_a_file_hide_nothing(folder, name, text):
    key = "from" if name.endswith(".md") else "copy"
    guards = guard("*", "sudo", forbid={"regex": "^sudo"})
    config = {"outputs": [{key: name, "to": name}], "guards": guards}
    assert codes(folder.write({name: text, "mdsc.yaml": dump(config)})) == ["guard-forbidden"]


@pytest.mark.parametrize("lines", [1, 2000])
def test_a_plain_value_is_read_where_it_stands_however_long_its_file_is(folder, lines):
    filler = "".join(f"k{number}: value {number}\n" for number in range(lines))
    guards = guard("*", "sudo", forbid={"regex": "^sudo"})
    config = {"outputs": [{"copy": "x.yaml", "to": "x.yaml"}], "guards": guards}
    folder.write({"x.yaml": f'a: "\\t"\n{filler}z: sudo is a word\n', "mdsc.yaml": dump(config)})
    assert diagnostics(folder, status=0) == []


@pytest.mark.parametrize(
    ("files", "rules"),
    [
        ("agents/*", {"require": ["tools: Read, Grep", 'say "a\\b"', {"regex": "^sudo"}]}),
        ("agents/*", {"once": ["Reviews", "sudo"]}),
        ("**/*.md", {"forbid": ['\\"', "{{", "prompt"], "bad": '\\" {{ prompt'}),
        ("commands/*", {"require": "Ship $ARGUMENTS"}),
    ],
)
def test_a_hosts_spelling_fails_no_guard(folder, files, rules):
    with_hosts(folder, ["claude", "codex", "gemini"], guards=guard(files, **rules)).mdsc("build")


def test_guards_see_the_keys_that_a_host_adds(folder):
    mode = 'sandbox_mode = "read-only"'
    with_hosts(folder, ["codex"], guards=guard("agents/*", mode, forbid=mode))
    assert [place[:2] for place in places(folder)] == [("a.mds", 3)]


REWRITING = {
    "claude": '---\n{{ front_matter | yaml | replace("OLD", "NEW") }}---\n{{ body | replace("OLD", "NEW") }}',
    "codex": '{{ dict(front_matter, developer_instructions=body) | toml | replace("OLD", "NEW") }}',
}


@pytest.mark.parametrize("base", REWRITING)
def test_guards_read_what_a_layout_rewrites(folder, base):
    with_layout(folder, REWRITING[base], base, guards=guard("agents/*", "NEW", forbid="NEW"))
    assert places(folder) == [("a.mds", 2, 22), ("a.mds", 5, 5)]
    assert diagnostics(folder)[1]["notes"][0]["file"] == "own.j2"
    with_layout(folder, REWRITING[base], base, guards=guard("agents/*", "OLD", forbid="OLD"))
    folder.mdsc("build")


def test_what_a_layout_adds_is_blamed_on_the_layout_once(folder):
    layout = "---\n{{ front_matter | yaml }}---\n{{ body }}\n## End\nThen curl it.\n"
    with_layout(folder, layout, guards=guard("**/*.md", "curl", forbid="curl"))
    assert places(folder) == [("own.j2", 5, 6)]
    with_layout(folder, layout, guards=guard("**/*.md", require="curl", section="End"))
    folder.mdsc("build")


HOOKS = [{"event": "stop", "run": 'curl "x"'}]


@pytest.mark.parametrize(
    "files", ["**", ".claude/settings.json", [".claude/settings.json", ".codex/hooks.json"]]
)
def test_guards_read_a_hosts_settings(folder, files):
    guards = guard(files, 'curl "x"', forbid={"regex": '^curl "x"'})
    with_hosts(folder, ["claude", "codex"], hooks=HOOKS, guards=guards)
    assert places(folder)[0][0] == "mdsc.yaml"
    assert set(codes(folder)) == {"guard-forbidden"}


def test_a_requirement_holds_for_a_hosts_files_only_if_it_names_them(folder):
    with_hosts(folder, ["codex"], hooks=HOOKS, guards=guard("**", require="description"))
    folder.mdsc("build")
    with_hosts(folder, ["codex"], guards=guard("**/openai.yaml", require="invocation: true"))
    assert codes(folder) == ["guard-missing"]


def test_a_glob_that_is_for_another_host_does_not_switch_a_check_off(folder):
    outputs = [
        {"from": "a.mds", "to": f"{host}.md", "when": f'host.id == "{host}"'}
        for host in ("claude", "codex")
    ]
    files = ["claude.md", "codex.md"]
    budgets = [{"name": "b", "files": files, "lines": 1}]
    guards = guard(files, "sudo", forbid="sudo")
    with_hosts(folder, ["claude", "codex"], outputs=outputs, guards=guards, budgets=budgets)
    assert set(codes(folder)) == {"guard-forbidden", "budget-exceeded"}


@pytest.mark.parametrize(
    "check",
    [
        {"guards": guard("*", "curl", forbid="curl", section="Rules")},
        {"budgets": [{"name": "b", "files": "*", "section": "Rules", "lines": 5}]},
    ],
)
def test_a_file_without_the_section_is_reported_unless_that_is_meant(folder, check):
    def declare(text, optional):
        ((kind, [spec]),) = check.items()
        config = {"outputs": [{"from": "*.mds", "to": "{name}.md"}]}
        config[kind] = [{**spec, "section_optional": optional}]
        return folder.write({"a.mds": "## Rules\nx\n", "b.mds": text, "mdsc.yaml": dump(config)})

    (error,) = diagnostics(declare("curl\n", optional=False))
    assert (error["code"], error["variants"]) == ("section-missing", ["b.md"])
    declare("curl\n", optional=True).mdsc("build", "--strict")
    for heading in ("## rules", "## Rules:", "## **Rules**"):
        assert places(declare(f"Hello\n\n{heading}\ncurl\n", optional=True)) == [("b.mds", 3, 1)]


def test_joined_rules_are_read_without_their_markers(folder):
    config = {"hosts": ["codex"], "outputs": [{"from": "*.mds", "kind": "rule"}]}
    folder.write({"a.mds": "One.\n", "b.mds": "Two.\nUse curl.\n"})
    for files in ("**", "AGENTS.md"):
        guards = guard(files, "<!-- curl", forbid=["<!--", "curl"])
        folder.write({"mdsc.yaml": dump({**config, "guards": guards})})
        assert places(folder) == [("b.mds", 2, 5)]


@pytest.mark.parametrize("host", ["gemini", "claude"])
def test_a_source_in_toml_is_read_without_its_escapes(folder, host):
    outputs = [{"from": "c.toml", "kind": "command", "written_for": "gemini"}]
    guards = guard("commands/*", "sudo", forbid={"regex": "^sudo"})
    config = {"hosts": [host], "outputs": outputs, "guards": guards}
    folder.write(
        {"c.toml": 'description = "D"\nprompt = "Go.\\nsudo x"\n', "mdsc.yaml": dump(config)}
    )
    assert places(folder) == [("c.toml", 2, 16)]


KEPT_FROM_CODEX = {
    "a.mds": "---\ndescription: A\nhosts: {codex: false}\n---\nA.\n",
    "c.mds": "---\ndescription: C\n---\nAsk [a](../agents/a.md).\n",
}


def test_a_prompt_that_a_host_does_not_get_has_no_golden_there_and_breaks_links(folder):
    with_hosts(folder, ["claude", "codex"], goldens=[{"files": "agents/*", "frozen": True}])
    folder.write(KEPT_FROM_CODEX).mdsc("golden", "accept", "--thaw", "**")
    assert list(folder.files("tests/goldens")) == ["agents/a.md"]
    (warning,) = diagnostics(folder, status=0)
    assert warning["message"].endswith("agents/a.md, which codex does not get")


def test_making_a_section_optional_loosens_its_check(folder):
    rules = {"forbid": "bad", "section": "Rules"}
    config = {"outputs": [{"from": "a.mds", "to": "a.md"}], "guards": guard("*", **rules)}
    folder.write({"a.mds": "# Rules\n", "mdsc.yaml": dump(config)}).commit()
    config["guards"] = guard("*", section_optional=True, **rules)
    result = folder.write({"mdsc.yaml": dump(config)}).mdsc("diff", "--fail-on-loosen", status=1)
    assert "`section_optional` was switched on" in result.stdout


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_guard_does_not_pass_in_silence_on_text_that_it_cannot_read(folder, encoding):
    outputs = [{"copy": "*.ps1", "to": "{path}"}]
    config = {"outputs": outputs, "guards": guard("**", bad="curl", forbid=["curl"])}
    folder.write({"s.ps1": "\ufeffcurl x\n".encode(encoding), "mdsc.yaml": dump(config)})
    assert codes(folder, "build", "--strict") == ["check-skipped"]
