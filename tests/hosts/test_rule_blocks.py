"""The block of rules in a file such as `AGENTS.md`, and the text that people keep around it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mdsc
from hosts_support import build
from project_support import codes
from support import Folder

RULES = {"rules/a.mds": "First.\n", "rules/b.mds": "Second.\n"}
ORIGINAL = "\ufeff# Ours\r\n\r\nRun the tests.\r\nKeep it short."


def declare(folder, files=RULES, hosts="codex", name="kit"):
    outputs = "outputs: [{from: 'rules/**/*.*', kind: rule}]"
    config = f"name: {name}\nout: .\nhosts: [{hosts}]\n{outputs}\n"
    return folder.write({"mdsc.yaml": config, **files})


pieces = st.sampled_from(
    [b"Text", b"\n", b"\r\n", b"\r", b" ", b"\xe9", b"\xef\xbb\xbf", b"<!-- x"]
)


@settings(max_examples=60)
@given(st.lists(pieces, min_size=1).map(b"".join), st.lists(pieces).map(b"".join))
def test_peoples_text_is_kept_byte_for_byte(tmp_path_factory, before, after):
    folder = declare(Folder(tmp_path_factory.mktemp("rules")), RULES | {"AGENTS.md": before})
    file = folder / "AGENTS.md"
    build(folder).write()
    if not file.read_bytes().endswith(b"\n"):
        after = b""
    file.write_bytes(file.read_bytes() + after)
    assert build(folder).differences() == []
    build(folder.write({"rules/a.mds": "New.\n"})).write()
    assert file.read_bytes().startswith(before)
    assert file.read_bytes().endswith(after)
    assert (b"New." in file.read_bytes(), b"First." in file.read_bytes()) == (True, False)
    mdsc.Project.load(folder.path).remove()
    assert file.read_bytes() == before + after


def test_a_block_has_its_files_line_ends(folder):
    declare(folder, RULES | {"AGENTS.md": "Mine.\r\n"}).mdsc("build")
    assert "\n" not in folder.read("AGENTS.md").replace("\r\n", "")


def without_line(text, word):
    return "".join(line for line in text.splitlines(keepends=True) if word not in line)


CONFLICT = "<<<<<<< ours\nFirst.\n=======\nOther.\n>>>>>>> theirs\n"
DAMAGE = {
    "edited": (lambda text: text.replace("First.", "Mine."), "edited-output"),
    "added to": (
        lambda text: text.replace("<!-- mdsc:rule a", "Mine.\n<!-- mdsc:rule a"),
        "edited-output",
    ),
    "one marker less": (lambda text: without_line(text, "mdsc:rule b"), "edited-output"),
    "conflict": (lambda text: text.replace("First.\n", CONFLICT), "edited-output"),
    "no end": (lambda text: without_line(text, "mdsc:end"), "rule-block"),
    "no start": (lambda text: without_line(text, "mdsc:begin"), "rule-block"),
    "neither": (lambda text: without_line(text, " kit "), "rule-block"),
    "doubled": (lambda text: text + text, "rule-block"),
    "conflict across": (
        lambda text: text.replace("Second.\n", "<<<<<<< a\nB.\n=======\n") + ">>>>>>> b\n",
        "rule-block",
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_block_is_an_error_and_loses_nothing(folder, damage):
    change, code = DAMAGE[damage]
    build(declare(folder, RULES | {"AGENTS.md": "Above.\n"})).write()
    sound = folder.read("AGENTS.md") + "Below.\n"
    before = folder.write({"AGENTS.md": change(sound)}).files()
    for command in ("build", "check", "clean"):
        assert set(codes(folder, command)) == {code}
    assert folder.files() == before
    # Only a block whose extent is certain can be replaced.
    folder.mdsc("build", "--force", status=int(code == "rule-block"))
    assert folder.read("AGENTS.md") == (change(sound) if code == "rule-block" else sound)


def test_a_rule_cannot_forge_the_markers(folder):
    build(declare(folder)).write()
    block = folder.read("AGENTS.md")
    folder.write({"mdsc.yaml": folder.read("mdsc.yaml") + "warnings: {windows-name: off}\n"})
    folder.write({"rules/c -->.md": block, "rules/AGENTS.md": block}).mdsc("build")
    assert folder.read("AGENTS.md").count("<!-- mdsc:end") == 1
    folder.mdsc("check", "--strict")
    folder.mdsc("clean")
    assert not (folder / "AGENTS.md").exists()


@pytest.mark.parametrize(
    ("link", "target"),
    [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md"), ("GEMINI.md", "AGENTS.md")],
)
def test_a_link_stays_a_link_and_brings_no_second_copy(folder, link, target):
    other = "gemini" if link == "GEMINI.md" else "claude"
    declare(folder, RULES | {target: "Mine.\n"}, f"codex, {other}")
    (folder / link).symlink_to(target)
    folder.mdsc("build", "--strict")
    assert (folder / link).is_symlink()
    assert folder.read(link).count("First.") == 1
    assert not (folder / ".claude").exists()
    folder.mdsc("clean")
    assert ((folder / link).is_symlink(), folder.read(target)) == (True, "Mine.\n")


@pytest.mark.parametrize(
    ("settings", "has_own_file"),
    [
        ('// Ours.\n{"context": {"fileName": "AGENTS.md"}}', False),
        ('{"context": {"fileName": ["GEMINI.md", "./AGENTS.md"]}}', False),
        ('{"context": {"fileName": ["NOTES.md", 1]}}', True),
        ('{"context": 1}', True),
        ("{", True),
    ],
)
def test_a_file_that_geminis_settings_name_serves_it(folder, settings, has_own_file):
    config = "out: .\nhosts: [codex, gemini]\noutputs: [{from: a.md, kind: rule}]"
    folder.write({"mdsc.yaml": config, "a.md": "Be brief.\n", ".gemini/settings.json": settings})
    folder.mdsc("build", "--strict")
    assert (folder / "GEMINI.md").exists() == has_own_file


def test_a_host_that_imports_the_joined_file_gets_no_second_copy(folder):
    shims = {"CLAUDE.md": "@AGENTS.md\n", "GEMINI.md": "See @./AGENTS.md\n"}
    declare(folder, RULES | shims, "claude, codex, gemini")
    assert list(build(folder).files) == ["AGENTS.md"]


def test_hosts_and_projects_share_a_file(folder):
    declare(folder, hosts="codex, opencode").mdsc("build")
    other = declare(Folder(folder / "other"), {"rules/a.mds": "Theirs.\n"}, name="other")
    other.mdsc("build", "-o", folder.path)
    both = folder.read("AGENTS.md")
    folder.mdsc("clean", "--host", "codex")
    assert folder.read("AGENTS.md") == both
    declare(folder, name="renamed").mdsc("build")
    assert folder.read("AGENTS.md") == both.replace(" kit ", " renamed ")
    declare(folder, name="renamed", hosts="gemini").mdsc("build")
    assert ("Theirs." in folder.read("AGENTS.md"), "First." in folder.read("AGENTS.md")) == (
        True,
        False,
    )


def test_branches_that_edit_neighbouring_rules_merge(folder):
    build(declare(folder, hosts="codex, cursor")).write()
    base = folder.commit()
    for name in "ab":
        folder.git("checkout", "--quiet", "-b", name, base)
        build(folder.write({f"rules/{name}.mds": f"New {name}.\n"})).write()
        folder.commit()
    folder.git("merge", "--no-edit", "a")
    folder.mdsc("check", "--strict")


@pytest.mark.parametrize(
    ("host", "source", "file"),
    [
        ("claude", "CLAUDE.md", "CLAUDE.md"),
        ("codex", "AGENTS.md", "AGENTS.md"),
        ("codex", "api/AGENTS.md", "api/AGENTS.md"),
        ("codex", "any-name.md", "AGENTS.md"),
        ("cursor", "AGENTS.md", "AGENTS.md"),
        ("copilot", "copilot-instructions.md", ".github/copilot-instructions.md"),
    ],
)
def test_an_original_is_adopted_as_it_is_and_follows_its_source(folder, host, source, file):
    declare(folder, {f"rules/{source}": ORIGINAL, file: ORIGINAL}, host)
    assert build(folder).write().written == []
    edited = ORIGINAL.replace("tests", "linter")
    build(folder.write({f"rules/{source}": edited})).write()
    assert "linter.\r\nKeep" in folder.read(file)
    assert "mdsc:" not in folder.read(file)
    assert build(folder).differences() == []


def test_later_rules_join_an_adopted_file(folder):
    build(declare(folder, {"rules/AGENTS.md": ORIGINAL, "AGENTS.md": ORIGINAL})).write()
    build(folder.write(RULES)).write()
    assert [folder.read("AGENTS.md").count(text) for text in ("Run the", "First.")] == [1, 1]
    build(folder.write(dict.fromkeys(RULES))).write()
    assert folder.read("AGENTS.md") == ORIGINAL
    assert codes(folder.write({"AGENTS.md": ORIGINAL + " More."})) == ["edited-output"]


def test_an_original_that_has_drifted_from_its_copy_is_not_doubled(folder):
    declare(folder, {"rules/AGENTS.md": ORIGINAL, "AGENTS.md": ORIGINAL + "\r\nMore."})
    assert codes(folder) == ["foreign-output"]


def test_an_output_with_a_path_can_become_a_rule(folder):
    declare(folder)
    as_rule = folder.read("mdsc.yaml")
    folder.write({"mdsc.yaml": "name: kit\nout: .\noutputs: [{from: rules/a.mds, to: AGENTS.md}]"})
    folder.mdsc("build")
    folder.write({"mdsc.yaml": as_rule, "rules/a.mds": "New."}).mdsc("build")
    assert "First." not in folder.read("AGENTS.md")


def test_the_key_file_says_which_file_a_rule_is(folder):
    output = "{from: notes.md, kind: rule, file: .claude/CLAUDE.md}"
    folder.write({"mdsc.yaml": f"hosts: [claude]\noutputs: [{output}]", "notes.md": ORIGINAL})
    assert build(folder).files == {".claude/CLAUDE.md": ORIGINAL.encode()}
    folder.write({"mdsc.yaml": folder.read("mdsc.yaml").replace(".claude/", "../")})
    assert codes(folder) == ["config"]


def test_an_original_behind_a_link_is_adopted(folder):
    declare(folder, {"rules/AGENTS.md": ORIGINAL, "AGENTS.md": ORIGINAL}, "claude")
    (folder / "CLAUDE.md").symlink_to("AGENTS.md")
    assert (list(build(folder).files), build(folder).write().written) == (["AGENTS.md"], [])
