"""Work that outputs or hosts have in common is done once, and nobody can tell from the result."""

import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mdsc
from hosts_support import build, declare, problems, prompt
from support import Folder

PAGES = 'outputs: [{from: "pages/*.mds", to: "{name}.md"}]\n'
LIBRARY = """\
@import "./_text.mds" as text
@define say(what = "nothing"):
WHO says {{what}}, {{level}}.
@end
@define quote():
@include text
{{say("so")}}
@end
"""
IMPORTS = ['@import "../_{}.mds"\n@import "../_{}.mds" as other\n'.format(*p) for p in ("ab", "ba")]
CALLS = ["say()", 'say("1")', "say(1)", "say(true)", "say(1.5)", "quote()", "other.say()"]
CALLS += ["other.quote()", 'upper("x")', "say(level)"]
SOURCES = st.builds(
    lambda imports, calls: imports + "".join(f"{{{{{call}}}}}\n" for call in calls),
    st.sampled_from(IMPORTS),
    st.lists(st.sampled_from(CALLS), min_size=1, max_size=4),
)


def pages(folder, sources, config=""):
    files = {f"_{who}.mds": LIBRARY.replace("WHO", who) for who in "ab"}
    files["_text.mds"] = "@define inner():\nInner {{level}}.\n@end\n{{inner()}}\n"
    files |= {f"pages/{number}.mds": source for number, source in enumerate(sources)}
    return folder.write({"mdsc.yaml": f"{PAGES}vars: {{level: 3}}\n{config}", **files})


@settings(max_examples=40)
@given(sources=st.lists(SOURCES, min_size=3, max_size=6))
def test_an_output_is_what_its_source_gives_alone(tmp_path_factory, sources):
    folder = pages(Folder(tmp_path_factory.mktemp("pages")), sources)
    together = mdsc.Project.load(folder.path).build().files
    for number in range(len(sources)):
        alone = mdsc.compile_file(folder / f"pages/{number}.mds", {"level": 3}).output
        assert together[f"{number}.md"].decode() == alone


def test_a_guard_sees_the_calls_inside_a_call_in_every_output(folder):
    guard = "{name: g, files: '*.md', where: {calls: say}, require: Safe, bad: Unsafe}"
    pages(folder, [IMPORTS[0] + "{{quote()}}"] * 4, f"guards: [{guard}]")
    (error,) = build(folder).errors
    assert error.variants == ("0.md", "1.md", "2.md", "3.md")


def test_a_call_that_fails_fails_every_output(folder):
    pages(folder, [IMPORTS[0] + "{{say()}}"] * 4)
    folder.write({"_a.mds": "@define say():\n{{upper(level)}}\n@end\n"})
    result = build(folder)
    assert (problems(result)[0], result.files) == (("error", "type", "_a.mds", 2), {})


def test_each_provider_answers_a_call_for_itself(folder):
    files = {f"pages/{n}.mds": '{{p.say("hi")}}' for n in range(3)}
    folder.write(
        {
            "mdsc.yaml": "matrices: {p: p.yaml}\n"
            "outputs: [{from: pages/*.mds, each: p, to: '{p}/{name}.md'}]",
            "p.yaml": "providers: {oak: {modules: [_p.mds]}, tin: {modules: [_p.mds]}}",
            "_p.mds": "@define say(what):\n{{p.id}} says {{what}}\n@end\n",
            **files,
        }
    )
    expected = {f"{p}/{n}.md": f"{p} says hi\n".encode() for p in ("oak", "tin") for n in range(3)}
    assert build(folder).files == expected


def test_values_that_python_takes_for_equal_keep_their_spelling(folder):
    values = {"a": "1", "b": "true", "c": "1.0"}
    files = {
        f"commands/{name}.mds": prompt(keys=f"hosts: {{opencode: {{depth: {value}}}}}")
        for name, value in values.items()
    }
    built = build(declare(folder, files), "opencode")
    assert not problems(built)
    for name, value in values.items():
        assert f"\ndepth: {value}\n".encode() in built.files[f".opencode/commands/{name}.md"]


@pytest.mark.parametrize(("host", "is_loaded"), [("claude", False), ("opencode", True)])
def test_only_a_layout_of_a_hosts_own_loads_jinja(folder, host, is_loaded):
    declare(folder, {"agents/a.mds": prompt()}, "mcp: {docs: {command: serve}}")
    program = f"import sys, mdsc; mdsc.Project.load(hosts={host!r}).build(); print(*sys.modules)"
    assert ("jinja2" in folder.run(sys.executable, "-c", program).stdout.split()) == is_loaded


def test_a_value_that_toml_cannot_hold_is_blamed_on_its_source(folder):
    declare(folder, {"agents/a.mds": prompt(keys="hosts: {codex: {limits: [1, null]}}")})
    assert problems(build(folder, "codex")) == [("error", "host-layout", "agents/a.mds", None)]


def test_an_included_text_counts_once_towards_the_limit_in_every_output(folder):
    source = IMPORTS[0] + "@for pass in many:\n{{quote()}}\n@end\n"
    pages(folder, [source] * 3).write({"_text.mds": "@for pass in many:\n@end\nText.\n"})
    assert not build(folder, vars={"many": [0] * 2500}).errors
