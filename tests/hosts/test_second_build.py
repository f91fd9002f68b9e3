"""A build goes by what people put in `out`, and never by what the last build left there."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hosts_support import build
from support import Folder

HOSTS = ["claude", "codex", "copilot", "cursor", "gemini", "opencode"]
NAMES = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"]


def declare(folder, hosts, files=None, more=""):
    outputs = "{from: first.mds, kind: rule}"
    if any(name.startswith("rules/") for name in files or ()):
        outputs += ", {from: 'rules/*.*', kind: rule, written_for: claude}"
    config = f"out: .\nhosts: [{hosts}]\noutputs: [{outputs}, {more}]\n"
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


def test_a_link_to_an_output_breaks_in_the_build_that_removes_it(folder):
    config = "out: .\noutputs: [{from: '*.mds', to: 'docs/{name}.md'}]\n"
    folder.write({"mdsc.yaml": config, "a.mds": "[b](b.md) [c](c.md)\n", "b.mds": "B.\n"})
    folder.write({"docs/c.md": "Written by hand.\n"}).mdsc("build")
    (folder / "b.mds").unlink()
    errors = folder.mdsc("build", status=1).stderr
    assert ("leads to docs/b.md" in errors, "leads to docs/c.md" in errors) == (True, False)


def test_a_link_may_lead_to_a_joined_file_before_its_first_build(folder):
    declare(folder, "claude, codex", {"rules/more.md": "See [all rules](../AGENTS.md).\n"})
    assert settled(folder).warnings == []


texts = st.sampled_from(["Plain.\n", "@AGENTS.md\n", "@GEMINI.md\n", "See @docs/style.md\n"])
sources = st.dictionaries(st.sampled_from(["a.md", "b.mds", *NAMES]), texts, max_size=3)
hosts = st.lists(st.sampled_from(HOSTS), min_size=1, max_size=4, unique=True).map(", ".join)


@settings(max_examples=30)
@given(
    st.dictionaries(st.sampled_from(NAMES), texts | st.sampled_from(NAMES), max_size=2),
    st.lists(st.tuples(hosts, sources), min_size=1, max_size=3),
)
def test_a_second_build_changes_nothing(tmp_path_factory, peoples_files, versions):
    folder = Folder(tmp_path_factory.mktemp("twice"))
    for name, text_or_target in peoples_files.items():
        if text_or_target not in NAMES:
            folder.write({name: text_or_target})
        elif text_or_target != name and not os.path.islink(folder / text_or_target):
            (folder / name).symlink_to(text_or_target)
    for listed_hosts, files in versions:
        for source in folder.path.glob("rules/*"):
            source.unlink()
        declare(folder, listed_hosts, {f"rules/{name}": text for name, text in files.items()})
        first = build(folder)
        if first.compare().conflicts:  # People's text may be too like a rule that stands for it.
            return
        first.write()
        assert build(folder).differences() == []
