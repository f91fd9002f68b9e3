"""A build goes by what people put in `out`, and never by what the last build left there."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hosts_support import build
from support import Folder

HOSTS = ["claude", "codex", "copilot", "cursor", "gemini", "opencode"]
NAMES = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"]


def declare(folder, hosts, files=None, more="", name="kit"):
    outputs = "{from: first.mds, kind: rule}"
    if any(name.startswith("rules/") for name in files or ()):
        outputs += ", {from: 'rules/*.*', kind: rule, written_for: claude}"
    config = f"name: {name}\nout: .\nhosts: [{hosts}]\noutputs: [{outputs}, {more}]\n"
    return folder.write({"mdsc.yaml": config, "first.mds": "First.\n", **(files or {})})


def settled(folder):
    """The build that was written, once a second one has found nothing to change."""
    first = build(folder)
    first.write()
    assert build(folder).differences() == []
    return first


def test_a_rule_that_imports_the_shared_file_does_not_cost_its_host_the_rest(folder):
    declare(folder, "codex, gemini", {"rules/more.md": "@AGENTS.md\n"})
    warnings = [found.message for found in settled(folder).warnings]
    assert "rules/more.md imports AGENTS.md, so gemini loads rules twice" in warnings
    assert "First." in folder.read("GEMINI.md")
    assert (
        "GEMINI.md"
        in settled(declare(folder, "codex, gemini", {"rules/b.md": "B.\n"}, name="new")).files
    )


def test_hosts_that_share_a_file_by_a_link_keep_to_one_form(folder):
    declare(folder, "gemini, opencode", {"rules/more.md": "Read @docs/style.md first.\n"})
    (folder / "GEMINI.md").symlink_to("AGENTS.md")
    assert list(settled(folder).files) == ["AGENTS.md"]


def test_a_link_to_a_file_that_is_yet_to_be_built_needs_no_stub(folder):
    declare(folder, "claude, codex")
    (folder / "CLAUDE.md").symlink_to("AGENTS.md")
    assert list(settled(folder).files) == ["AGENTS.md"]


@pytest.mark.parametrize(
    "output",
    ["{from: shim.md, kind: rule, file: CLAUDE.md, when: 'host.id != \"codex\"'}",
     "{copy: shim.md, to: CLAUDE.md}"],
)  # fmt: skip
def test_a_built_import_counts_from_its_first_build_to_its_last(folder, output):
    declare(folder, "claude, codex, copilot", {"shim.md": "@AGENTS.md\n"}, output)
    with_import = settled(folder)
    assert (list(with_import.files), with_import.warnings) == (["AGENTS.md", "CLAUDE.md"], [])
    assert ".claude/rules/first.md" in settled(declare(folder, "claude, codex")).files


def test_no_stub_hides_peoples_text_beside_a_rule_that_stands_for_the_file(folder):
    declare(folder, "claude, codex", {"rules/AGENTS.md": "Built.\n", "AGENTS.md": "Mine.\n"})
    assert ".claude/CLAUDE.md" not in settled(folder).files


def test_a_file_that_was_copied_to_a_rule_is_no_longer_peoples_text(folder):
    declare(folder, "claude, codex", {"rules/main.md": "Mine.\n", "AGENTS.md": "Mine.\r\n"})
    assert ".claude/CLAUDE.md" in settled(folder).files


@pytest.mark.parametrize(
    ("files", "output"),
    [
        ({"shim.mds": "@AGENTS.md\n"}, "{from: shim.mds, to: CLAUDE.md, publish: false}"),
        (
            {"shim.mds": '@if host.id == "cursor":\n@AGENTS.md\n@end\nHello.\n'},
            "{from: shim.mds, to: CLAUDE.md, when: 'host.id == \"codex\"'}",
        ),
        ({"CLAUDE.md": "Never write `see @AGENTS.md here`.\n"}, ""),
    ],
)
def test_an_import_that_no_host_will_follow_does_not_count(folder, files, output):
    declare(folder, "claude, codex", files, output)
    assert ".claude/rules/first.md" in settled(folder).files


def test_an_import_in_a_file_that_is_replaced_by_force_does_not_count(folder):
    files = {"CLAUDE.md": "@AGENTS.md\n", "new.md": "Hello.\n"}
    declare(folder, "claude, codex", files, "{copy: new.md, to: CLAUDE.md}")
    folder.mdsc("build", "--force")
    assert folder.read(".claude/rules/first.md") == "First.\n"


@pytest.mark.parametrize(
    ("files", "output"),
    [
        ({"AGENTS.md": "Mine.\n", "rules/db.md": "---\npaths: [db/**]\n---\nMine.\n"}, ""),
        ({"notes.md": "Notes.\n"}, "{copy: notes.md, to: AGENTS.md}"),
    ],
)
def test_no_stub_hides_text_that_claude_code_gets_in_no_other_way(folder, files, output):
    declare(folder, "claude" if output else "claude, codex", files, output)
    assert ".claude/CLAUDE.md" not in settled(folder).files


DOCS = "{from: 'pages/*.mds', to: 'docs/{name}.md'}"


@pytest.mark.parametrize(
    ("target", "hosts_after", "outputs_after"),
    [
        ("docs/a.md", "claude, codex", ""),
        ("docs/", "claude, codex", ""),
        ("AGENTS.md", "claude", DOCS),
        (".claude/CLAUDE.md", "codex", DOCS),
        (".claude/rules/first.md", "codex", DOCS),
    ],
)
def test_a_link_to_an_output_holds_from_its_first_build_to_its_last(
    folder, target, hosts_after, outputs_after
):
    index = "{from: index.mds, to: index.md}"
    files = {"index.mds": f"[It](./{target}) [Mine](./mine.md)\n", "pages/a.mds": "A.\n"}
    declare(folder, "claude, codex", files | {"mine.md": "Mine.\n"}, f"{index}, {DOCS}")
    assert settled(folder).diagnostics == []
    declare(folder, hosts_after, more=f"{index}, {outputs_after}".rstrip(", "))
    [error] = build(folder).errors
    assert f"the link to `./{target}`" in error.message


texts = st.sampled_from(["Plain.\n", "@AGENTS.md\n", "@GEMINI.md\n", "See @docs/style.md\n"])
sources = st.dictionaries(st.sampled_from(["a.md", "b.mds", *NAMES]), texts, max_size=3)
hosts = st.lists(st.sampled_from(HOSTS), min_size=1, max_size=4, unique=True).map(", ".join)


@settings(max_examples=100)
@given(
    st.dictionaries(st.sampled_from(NAMES), texts | st.sampled_from(NAMES), max_size=2),
    st.lists(
        st.tuples(hosts, sources, st.sampled_from(["kit", "renamed"])), min_size=1, max_size=3
    ),
)
def test_a_second_build_changes_nothing(tmp_path_factory, peoples_files, versions):
    folder = Folder(tmp_path_factory.mktemp("twice"))
    for name, text_or_target in peoples_files.items():
        if text_or_target not in NAMES:
            folder.write({name: text_or_target})
        elif text_or_target != name and not os.path.islink(folder / text_or_target):
            (folder / name).symlink_to(text_or_target)
    for listed_hosts, files, project_name in versions:
        for source in folder.path.glob("rules/*"):
            source.unlink()
        rules = {f"rules/{name}": text for name, text in files.items()}
        declare(folder, listed_hosts, rules, name=project_name)
        first = build(folder)
        if first.compare().conflicts:  # People's text may be too like a rule that stands for it.
            return
        first.write()
        assert build(folder).differences() == []
