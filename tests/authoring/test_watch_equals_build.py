"""After any edits, a session's outputs and diagnostics are those of a cold build."""

import os
import shutil

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from authoring_support import CHECKS, CONFIG, MATRIX, PROJECT
from mdsc import pipeline
from mdsc.config.request import BuildRequest, project_request
from mdsc.diagnostics import MdsError
from mdsc.tree import Tree
from mdsc.watch.events import stamp
from mdsc.watch.session import Session
from support import Folder

SOURCES = [
    "Plain.\n",
    "---\ntitle: T\n---\n@if team:\nYes\n@else:\nNo\n@end\n",
    '@import "../lib/_rules.mds"\n{{rules()}}!\n',
    '@import "../lib/_extra.mds" as extra\n@include extra\n',
    '@import "../lib/_rules.mds"\n```\n{{team}}\n```\n',
    '@extends "../lib/_base.mds"\n@block body:\nChild\n@end\n',
    "@for p in matrix.provider:\n{{p.link(2)}}\n@end\n",
    "{{provider.note()}}\n",
    "@message user:\nHi\n@end\n",
    "See [b](../agents/c.md).\n",
    "curl\n",
    "long " * 20,
    "{{broken\n",
    b"\xff",
]
DEFINES = [
    "@define link(id):\nFixes {{id}}\n@end\n",
    "@define link(id):\nFixes\n@end\n@define note():\nN\n@end\n",
    "@define note():\n@if provider.cap == 1:\nOne\n@end\n@end\n",
    "@define degraded(a, b):\n{{a}}\n@end\n@define note():\nCommon\n@end\n",
    '@import "../lib/_rules.mds"\n@define link(id):\n{{id}} {{rules()}}\n@end\n',
    "@define link(id):\n{{nothing}}\n@end\n",
    "@define link(\n",
]
LIBRARIES = [
    "@define rules():\nNew.\n@end\n@define spare(x):\nx\n@end\n",
    '@import "./_extra.mds"\n@define rules():\n{{prompt}}\n@end\n',
    '@import "./_rules.mds"\n{{rules()}}\n',
    "Top\n@block body:\nDefault\n@end\n",
]
CONTENTS = {
    **dict.fromkeys(
        ["agents/a.mds", "agents/c.mds", "ops/open.mds", "ops/close.mds", "ops/deep/x.mds"], SOURCES
    ),
    **{f"providers/_{name}.mds": DEFINES for name in ("github", "jira", "common")},
    **{f"lib/_{name}.mds": LIBRARIES for name in ("rules", "extra", "base")},
    "mdsc.yaml": [CONFIG.replace("Platform", '""'), CONFIG + "warnings: {unused-define: off}", "["],
    "checks.yaml": [CHECKS.replace("60", "200"), CHECKS.replace("b.md}", "b.md, frozen: true}")],
    "providers/matrix.yaml": [MATRIX.replace("{unsupported: no links}", "supported"), "x: 1"],
    "reasons.yaml": ["[other]"],
    "hooks/start.sh": ["echo\n"],
    "hooks/stop.sh": ["exit\n"],
    "tests/goldens/agents/b.md": ["other\n"],
    "tests/goldens/old/orphan.md": ["x"],
    "lib/_rulez.mds": [""],
    "dist/jira/open.md": ["Edited\n"],
    "dist/agents/c.md": ["Foreign\n"],
}
FOLDERS = ["lib", "ops/deep", "hooks", "providers", "tests/goldens/old", "dist/jira", "dist"]

names = st.sampled_from(sorted(CONTENTS))
writes = names.flatmap(
    lambda name: st.tuples(st.just("write"), st.just(name), st.sampled_from(CONTENTS[name]))
)
edits = st.one_of(
    writes,
    writes.map(tuple),  # twice as likely
    st.tuples(st.just("delete"), names | st.just("dist/.mdsc-manifest.json")),
    st.tuples(st.just("rename"), names, names),
    st.tuples(st.just("move"), st.sampled_from(FOLDERS)),
    st.tuples(st.just("link"), st.just("lib/_rules.mds"), st.just("lib/_extra.mds")),
    st.tuples(st.just("link"), st.just("agents/c.mds"), st.just("ops/open.mds")),
    st.tuples(st.just("link"), st.just("hooks/stop.sh"), st.just("hooks/start.sh")),
)


def apply(folder, verb, *arguments):
    if verb == "write":
        folder.write(dict([arguments]))
    elif verb == "restore":
        now, good = contents(folder.path), arguments[0]
        for name in {*now, *good}:
            if now.get(name) != good.get(name):
                (folder / name).unlink(missing_ok=True)
                folder.write({name: good[name]} if name in good else {})
    elif verb == "link":
        link, target = (folder / name for name in arguments)
        if link.parent.exists():
            link.unlink(missing_ok=True)
            link.symlink_to(os.path.relpath(target, link.parent))
    elif verb == "move":
        here, away = folder / arguments[0], folder / f"away-{arguments[0].replace('/', '-')}"
        if here.exists():
            shutil.rmtree(away, ignore_errors=True)
            here.rename(away)
        elif away.exists():
            os.renames(away, here)
    elif (path := folder / arguments[0]).exists():
        path.unlink() if verb == "delete" else os.renames(path, folder / arguments[1])


def snapshot(folder):
    return {str(path): path.is_dir() or stamp(str(path)) for path in folder.path.rglob("*")}


def events(before, after):
    """As the system reports them: a folder that comes or goes says nothing of its files."""
    paths = {path for path in {*before, *after} if before.get(path) != after.get(path)}
    return {path for path in paths if os.path.dirname(path) not in paths}


def cold_build(root):
    build = pipeline.build(BuildRequest(Tree(root)))
    try:
        if not build.blockers():
            build.write()
    except MdsError as error:
        return error.diagnostics + build.diagnostics
    return build.diagnostics


def shown(diagnostics):
    return [str(problem).replace("/cold/", "/warm/") for problem in diagnostics]


# Shrinking would take minutes, at two builds a step.
@settings(max_examples=int(os.environ.get("EXAMPLES", 40)), phases=[Phase.generate])
@given(st.lists(st.tuples(st.lists(edits, min_size=1, max_size=2), st.booleans()), min_size=6))
def test_any_sequence_of_edits(tmp_path_factory, steps):
    follow(tmp_path_factory.mktemp("edits").resolve(), PROJECT, steps)


HOSTED = {
    "mdsc.yaml": """\
hosts: [claude, codex, acme]
custom_hosts: {acme: hosts/acme.yaml}
outputs:
  - {from: agents/*.mds, kind: agent}
  - {from: agents/*.mds, kind: command}
  - {copy: hooks/*.sh, to: "{hooks}/{name}.sh", when: host.can.hooks}
hooks: [{event: stop, run: "sh {hooks}/start.sh", timeout: 5, when: host.can.hooks}]
budgets: [{name: agent, files: agents/*.md, bytes: 100}]
""",
    "hosts/acme.yaml": "skills: s\nagent: {path: 'acme/{name}.txt', layout: hosts/acme.j2}\n",
    "hosts/acme.j2": "{{ name }}: {{ body }}",
    "agents/a.mds": "---\ndescription: Works.\n---\nWork.\n",
    "hooks/start.sh": "true\n",
}
HOSTED_CONTENTS = {
    "mdsc.yaml": [("codex, ", ""), ("timeout: 5", "timeout: 6"), ("claude, codex", "gemini")],
    "hosts/acme.yaml": [("acme/", "b/"), ("acme.j2", "other.j2"), ("skills", "["), ("s\n", "t\n")],
    "hosts/acme.j2": [(": ", " = "), ("name", "nothing"), ("}}", ""), ("body", "body * 99")],
    "agents/a.mds": [
        ("Work.", "$1 ${A}"),
        ("Works.", "Works.\ndisable-model-invocation: true"),
        ("Works.", "Works.\ntools: Read"),
        ("description", "title"),
    ],
    "hooks/start.sh": [("true", "false")],
}


def test_each_edit_of_a_project_with_hosts(tmp_path):
    steps = []
    for name, changes in HOSTED_CONTENTS.items():
        edits = [("write", name, HOSTED[name].replace(*change)) for change in changes]
        edits += [("write", name, ""), ("delete", name), ("write", name, HOSTED[name])]
        steps += [([edit], True) for edit in edits]
    steps += [([("move", folder)], True) for folder in ("hosts", "hosts", "dist/.claude")]
    follow(tmp_path.resolve(), HOSTED, steps)


def test_a_budget_that_the_second_host_nearly_fills(folder):
    session = Session(project_request(folder.write(HOSTED).path))
    session.start()
    folder.write({"agents/a.mds": HOSTED["agents/a.mds"].replace("Work.", "x" * 25)})
    outcome = session.update({str(folder / "agents/a.mds")})
    assert [usage.subject for usage in outcome.tight] == [".codex/agents/a.toml"]


def follow(top, project, steps):
    warm, cold = (Folder(top / name).write(project) for name in ("warm", "cold"))
    session = Session(project_request(warm.path))
    session.start()
    cold_build(cold.path)

    def take(step):
        before = snapshot(warm)
        for edit in step:
            apply(warm, *edit)
            apply(cold, *edit)
        edited = snapshot(warm)
        session.update(events(before, edited))
        assert shown(session.last.diagnostics) == shown(cold_build(cold.path))
        assert contents(warm / "dist") == contents(cold / "dist")
        assert session.update(events(edited, snapshot(warm))) is None

    good = contents(warm.path)
    for step, leave_broken in steps:
        take(step)
        if not session.last.refused:
            good = contents(warm.path)
        elif not leave_broken:  # or errors would pile up, and little would be written
            take([("restore", good)])


def contents(out):
    return {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.is_file()}


def test_a_save_by_rename_renders_only_what_it_reaches(folder):
    session = Session(project_request(folder.write(PROJECT).path))
    session.start()
    before = dict(session.last.build.outputs)
    folder.write({"ops/open.mds~": "Backup", "ops/.tmp": "New\n"})
    (folder / "ops/.tmp").rename(folder / "ops/open.mds")
    session.update({str(folder / f"ops/{name}") for name in ("open.mds~", ".tmp", "open.mds")})
    after = session.last.build.outputs
    assert {path for path in after if after[path] is not before[path]} == {
        "github/open.md",
        "jira/open.md",
    }


def test_a_save_lists_no_folder_and_a_new_source_does(folder, monkeypatch):
    session = Session(project_request(folder.write(PROJECT).path))
    session.start()
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(path) or scandir(path))

    def save(name):
        folder.write({"ops/.tmp": "New\n"})
        (folder / "ops/.tmp").rename(folder / name)
        return sorted(session.update({str(folder / "ops/.tmp"), str(folder / name)}).written)

    assert save("ops/open.mds") == ["github/open.md", "jira/open.md"]
    assert listed == []
    assert save("ops/new.mds") == ["agents/b.md", "github/new.md", "jira/new.md"]
    assert str(folder / "ops") in listed


def test_a_define_is_unused_only_while_none_of_many_sources_calls_it(folder):
    files = {f"pages/{number:03}.mds": "Text.\n" for number in range(130)}
    files["mdsc.yaml"] = "outputs: [{from: pages/*.mds, to: '{name}.md'}]"
    files["_lib.mds"] = "@define a():\nA\n@end\n@define b():\nB\n@end\n"
    files["pages/000.mds"] = '@import "../_lib.mds"\n{{a()}}\n'
    session = Session(project_request(folder.write(files).path))
    unused = ["no output uses the define `b`"]
    assert [problem.message for problem in session.start().diagnostics] == unused
    for name in ("pages/001.mds", "pages/075.mds", "pages/129.mds"):
        for text, expected in [('@import "../_lib.mds"\n{{b()}}\n', []), ("Text.\n", unused)]:
            outcome = session.update({str(folder.write({name: text}) / name)})
            assert [problem.message for problem in outcome.diagnostics] == expected


def test_an_output_folder_that_is_replaced_at_one_stroke(folder):
    session = Session(project_request(folder.write(PROJECT).path))
    session.start()
    (folder / "dist/jira").rename(folder / "away")
    (folder / "dist/jira").mkdir()
    outcome = session.update({str(folder / "dist/jira")})
    assert sorted(outcome.written) == ["jira/close.md", "jira/open.md"]


def test_each_edit_of_a_library(tmp_path):
    rules = "@define safe():\nBe safe.\n@end\n"
    Folder(tmp_path / "acme").write({"_rules.mds": rules, "review.mds": "Review.\n"})
    config = """\
libraries: {acme: {path: ../acme}}
outputs: [{from: ["**/*.mds", "@acme/*.mds"], to: "{name}.md"}]
"""
    source = '@import "@acme/_rules.mds"\n{{safe()}}\n'
    first = Folder(tmp_path / "first").write({"mdsc.yaml": config, "a.mds": source})
    first.mdsc("vendor")
    project, record = first.files(), "vendor/acme/.mdsc-library.json"
    edits = [
        ("write", "vendor/acme/_rules.mds", rules.replace("Be", "Stay")),
        ("write", "vendor/acme/_rules.mds", rules),
        ("write", "vendor/acme/notes.txt", ""),
        ("delete", "vendor/acme/notes.txt"),
        ("write", "vendor/acme/new.mds", "New.\n"),
        ("delete", "vendor/acme/new.mds"),
        ("delete", record),
        ("write", record, project[record]),
        ("move", "vendor"),
        ("move", "vendor"),
        ("write", "mdsc.yaml", config.replace("../acme", "../other")),
    ]
    follow(tmp_path.resolve(), project, [([edit], True) for edit in edits])


def test_each_edit_of_skill_folders_links_and_ignore_files(tmp_path):
    skill = "---\ndescription: Works.\n---\nRun `go.sh`.\n"
    project = {
        "mdsc.yaml": """\
hosts: [claude]
outputs: [{from: skills/*/, kind: skill}, {from: single/SKILL.mds, kind: skill}]
""",
        "skills/a/SKILL.md": skill,
        "single/SKILL.mds": skill,
        "common/b/SKILL.mds": skill,
    }
    edits = [
        ("write", "skills/a/deep/.env", "A"),
        ("write", ".gitignore", ".env\n"),
        ("write", "skills/a/.gitignore", "!.env\n"),
        ("write", "skills/a/.gitignore", "# Nothing.\n"),
        ("write", ".gitignore", "other\n"),
        ("delete", ".gitignore"),
        ("link", "skills/b", "common/b"),
        ("write", "common/b/notes.mds", "Notes.\n"),
        ("write", "common/b/notes.mds", "More notes.\n"),
        ("move", "common"),
        ("move", "common"),
        ("link", "skills/a/later", "common/later"),
        ("write", "common/later", "Here.\n"),
        ("write", "skills/c/notes.txt", ""),
        ("write", "skills/c/SKILL.md", skill),
        ("rename", "skills/c/SKILL.md", "skills/c/SKILL.mds"),
        ("write", "single/go.sh", ""),
        ("delete", "single/go.sh"),
        ("delete", "skills/b"),
    ]
    follow(tmp_path.resolve(), project, [([edit], True) for edit in edits])


def test_each_edit_of_a_project_with_plugins(tmp_path):
    agent = "---\nname: NAME\ndescription: Works.\n---\nWork.\n"
    project = {
        "mdsc.yaml": """\
hosts: [claude-plugin, claude]
plugins: plugins/*/
outputs: [{from: plugins/*/agents/*.mds, kind: agent}]
""",
        "plugins/a/agents/x.mds": agent.replace("NAME", "one"),
    }
    manifest = "plugins/a/.claude-plugin/plugin.json"
    edits = [
        ("write", "plugins/b/agents/y.mds", agent.replace("NAME", "two")),
        ("write", "plugins/b/agents/y.mds", agent.replace("NAME", "one")),
        ("write", manifest, '{"name": "first"}'),
        ("write", manifest, '{"name": "second"}'),
        ("write", "plugins/c/bin/go", "Go.\n"),
        ("write", ".claude-plugin/marketplace.json", "{}"),
        ("write", ".claude-plugin/marketplace.json", '{"plugins": [{"source": "./gone"}]}'),
        ("delete", ".claude-plugin/marketplace.json"),
        ("delete", manifest),
        ("move", "plugins/b"),
    ]
    follow(tmp_path.resolve(), project, [([edit], True) for edit in edits])


def test_each_edit_of_rules_and_of_the_files_that_they_are_joined_in(tmp_path):
    config = "hosts: [claude, codex, cursor]\noutputs: [{from: 'rules/*.*', kind: rule}]\n"
    project = {"mdsc.yaml": config, "rules/a.mds": "A.\n", "dist/AGENTS.md": "Mine.\r\n"}
    edits = [
        ("write", "rules/a.mds", "---\npaths: ['*.py']\n---\nA.\n"),
        ("write", "rules/b.md", "B.\n"),
        ("write", "dist/AGENTS.md", "All mine.\n"),
        ("write", "dist/CLAUDE.md", "@AGENTS.md\n"),
        ("write", "dist/CLAUDE.md", "Nothing.\n"),
        ("link", "dist/CLAUDE.md", "dist/AGENTS.md"),
        ("write", "rules/b.md", "---\nhosts: {codex: false}\n---\nB.\n"),
        ("delete", "dist/CLAUDE.md"),
        ("write", "rules/a.mds", "{{broken\n"),
        ("write", "rules/a.mds", "A again.\n"),
        ("write", "dist/AGENTS.md", "<!-- mdsc:end -->\n"),
        ("delete", "dist/AGENTS.md"),
        ("write", "rules/AGENTS.md", "Main.\n"),
        ("delete", "rules/a.mds"),
        ("write", "mdsc.yaml", config.replace("codex, ", "")),
    ]
    follow(tmp_path.resolve(), project, [([edit], True) for edit in edits])


def test_each_edit_of_plain_sources(tmp_path):
    config = "hosts: [claude, codex]\nwritten_for: claude\noutputs: [{from: a/*, kind: agent}]\n"
    agent = "---\ndescription: Use when: asked\n---\nWork.\n"
    including = agent + '@import "../note.md" as note\n@include note\n'
    project = {"mdsc.yaml": config, "a/x.md": agent, "a/y.mds": including, "note.md": "{{A}}"}
    edits = [
        ("write", "a/x.md", agent.replace("\n", "\r\n")),
        ("write", "a/x.md", agent.replace("asked", "asked\ntools: Read")),
        ("write", "a/x.md", b"\0"),
        ("write", "a/x.md", agent),
        ("write", "note.md", "B"),
        ("write", "a/y.mds", including.replace("\n", "\r\n")),
        ("rename", "a/x.md", "a/x.mds"),
        ("write", "mdsc.yaml", config.replace("written_for: claude", "")),
        ("write", "mdsc.yaml", config.replace("for: claude", "for: copilot")),
    ]
    follow(tmp_path.resolve(), project, [([edit], True) for edit in edits])


def test_files_that_come_and_go_where_a_moved_rule_links(folder):
    config = "out: .\nhosts: [codex]\noutputs: [{from: r.md, kind: rule, file: api/CLAUDE.md}]"
    files = {"r.md": "[a](logs/) [b](x.txt)\n", ".gitignore": "*.log\n", "api/logs/a.log": ""}
    session = Session(project_request(folder.write({"mdsc.yaml": config, **files}).path))
    session.start()
    for name, text, expected in [
        ("api/logs/kept", "", "[a](api/logs/) [b](x.txt)"),
        ("api/x.txt", "", "[a](api/logs/) [b](api/x.txt)"),
        ("api/logs/kept", None, "[a](logs/) [b](api/x.txt)"),
        (".gitignore", "*.txt\n", "[a](api/logs/) [b](x.txt)"),
    ]:
        session.update({str(folder.write({name: text}) / name)})
        assert expected in folder.read("AGENTS.md")
