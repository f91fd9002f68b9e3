"""Adding our entries to settings that people keep by hand, and taking them out again."""

import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mdsc
from hosts_support import build, declare
from mdsc.documents import SettingsFile

PROJECT = """\
hooks: [{event: stop, run: 'true'}]
mcp:
  docs: {command: serve, args: ["a \\"b\\"\\n# c"], env: {A: b}}
  a.b: {url: "https://example.invalid"}
"""
THEIRS = [
    ("gemini", ".gemini/settings.json", text)
    for text in [
        "",
        "{}",
        "{\n}\n",
        "// Nothing yet.\n",
        '{"hooks": {}, "mcpServers": {}}',
        '{\n    "hooks": {\n        "AfterAgent": []\n    }\n}\n',
        '/* é */ {\n\t"a": [1,2], // one\n\t"n": 1e+5 // "two" }\n}',
        '{\n  "mcpServers": {\n    "mine": {"url": "http://a//b"}, // mine\n  },\n}\n',
    ]
] + [
    ("cursor", ".cursor/hooks.json", ""),
    ("cursor", ".cursor/hooks.json", "{}"),
    ("cursor", ".cursor/hooks.json", '{"hooks": {"afterFileEdit": [{"command": "mine"}]}}'),
    ("cursor", ".cursor/hooks.json", '{"version": 1}'),
    ("opencode", "opencode.json", ""),
    ("cursor", ".cursor/hooks.json", '{\n  "version": 1,\n  "hooks": {}\n}\n'),
    ("opencode", "opencode.json", '{\n  "$schema": "https://opencode.ai/config.json"\n}'),
    ("opencode", "opencode.json", '{"theme": "dusk",}'),
    *(
        ("codex", ".codex/config.toml", text)
        for text in [
            "",
            "# Nothing yet.",
            "[mcp_servers.mine]\n[mcp_servers]\n# More to come.\n",
            'model = "é"   # mine\n\n\n',
            '[mcp_servers]\n\n[tui]\nsince = 2020-01-01\ntext = """\n[mcp_servers.docs]\n"""\n',
            "[mcp_servers.mine]\ncommand='x'\n\n# Projects\n[projects.'/a b']\ntrust = true\n# End\n",
            "[[profiles]]\na = 1\n\n# Mine\n[mcp_servers.mine]\n\n[[profiles]]\na = 2\n",
            'mcp_servers.mine.command = "x"\n',
            'mcp_servers = {mine = {command = "x"}}\n',
            'a = "{}"\nmcp_servers = { mine = { command = "x" } }\n',
        ]
    ),
]


@pytest.mark.parametrize(("host", "name", "text"), THEIRS)
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_adding_changing_and_removing_gives_back_the_same_bytes(
    folder, host, name, text, start, newline
):
    text = start + text.replace("\n", newline)
    folder.write({f"dist/{name}": text})
    for project in (PROJECT, PROJECT.replace("A: b", "B: c").replace("true", "false")):
        built = build(declare(folder, {}, project), host)
        built.write()
        again = built.compare()
        assert (again.written, again.manifest_differs) == ([], False)
    merged = folder.read(f"dist/{name}")
    assert merged != text
    if "\r\n" in text:
        assert "\n" not in merged.replace("\r\n", "")
    mdsc.Project.load(folder.path).remove()
    assert folder.files("dist") == {name: text}


def test_what_is_written_after_our_table_stays(folder):
    name, added = "dist/.codex/config.toml", "\n# Trusted\n[projects.a]\ntrust = true\n"
    build(declare(folder, {name: "model = 'm'\n"}, PROJECT), "codex").write()
    folder.write({name: folder.read(name) + added})
    build(declare(folder, {}, PROJECT.replace("example", "other")), "codex").write()
    servers = tomllib.loads(folder.read(name))["mcp_servers"]
    assert servers["docs"]["args"] == ['a "b"\n# c']
    assert servers["a.b"] == {"url": "https://other.invalid"}
    mdsc.Project.load(folder.path).remove()
    assert folder.read(name) == "model = 'm'\n" + added


def test_a_comment_beside_our_entry_stays(folder):
    name = "dist/.gemini/settings.json"
    build(declare(folder, {}, PROJECT), "gemini").write()
    folder.write({name: folder.read(name).replace('  "hooks": {', '  // Built\n  "hooks": {')})
    mdsc.Project.load(folder.path).remove()
    assert folder.read(name) == "{\n  // Built\n}\n"


def test_a_file_that_is_all_ours_is_the_same_however_it_grew(folder):
    for project in ("mcp: {z: {command: z}}", PROJECT):
        built = build(declare(folder, {}, project), "gemini", "cursor", "codex", "opencode")
        built.write()
    assert {name: (folder / "dist" / name).read_bytes() for name in built.files} == built.files
    assert next(iter(json.loads(folder.read("dist/.cursor/hooks.json")))) == "version"


def test_toml_that_does_not_parse_is_left_alone(folder):
    declare(folder, {"dist/.codex/config.toml": "a = 1\nb = \n"}, PROJECT)
    assert "config.toml:2" in folder.mdsc("build", "--host", "codex", "--force", status=1).stderr


KEYS = st.sampled_from(["a", "b", "//", 'é"', ""])
VALUES = st.recursive(
    st.sampled_from([None, 2, 1e30, "/* x */", ",]"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
OBJECTS = st.dictionaries(KEYS, VALUES, max_size=4)
GAPS = st.sampled_from(["", "", " ", "\n  ", "\n", " /* c, } */", ' // c "\n'])


def by_hand(value, draw):
    """JSON with any spaces, comments and trailing commas."""
    if not isinstance(value, dict | list):
        return json.dumps(value)
    if isinstance(value, dict):
        items = [
            f"{json.dumps(k)}{draw(GAPS)}:{draw(GAPS)}{by_hand(v, draw)}" for k, v in value.items()
        ]
    else:
        items = [by_hand(item, draw) for item in value]
    inside = ",".join(draw(GAPS) + item + draw(GAPS) for item in items)
    if items and draw(st.booleans()):
        inside += ","
    inside += draw(GAPS)
    return f"{{{inside}}}" if isinstance(value, dict) else f"[{inside}]"


@settings(max_examples=150)
@given(OBJECTS, OBJECTS, st.data())
def test_json_takes_any_change_and_an_addition_can_be_undone(old, new, data):
    content = by_hand(old, data.draw).encode()
    file = SettingsFile("a.json", content)
    assert file.data == old
    assert SettingsFile("a.json", file.saying(new)).data == new
    grown = {
        key: [*value, "ours"] if isinstance(value, list) else value for key, value in old.items()
    }
    added = file.saying(grown | {"ours": new})
    assert SettingsFile("a.json", added).saying(old) == content
