import json
import os

import pytest

import mdsc
from project_support import BUILT, OUTPUTS, SOURCES, built, codes, declare, refusal
from support import Folder


def test_builds_from_any_folder_of_the_project(folder):
    declare(folder).mdsc("build", cwd=folder / "ops")
    assert built(folder) == BUILT
    assert folder.mdsc("check", "--strict").stdout == "Checked 5 files: dist is up to date.\n"


def test_the_api_builds_in_memory_until_asked_to_write(folder):
    build = mdsc.Project.load(declare(folder).path).build()
    assert build.diagnostics == []
    assert build.files == {name: text.encode() for name, text in BUILT.items()}
    assert not (folder / "dist").exists()
    assert sorted(build.write().written) == sorted(BUILT)
    assert built(folder) == BUILT


def test_the_api_will_not_write_a_failed_build(folder):
    build = mdsc.Project.load(declare(folder, {"agent.mds": "{{x}}"}).path).build()
    with pytest.raises(mdsc.MdsError, match="no variable `x`"):
        build.write()


def test_bytes_do_not_depend_on_place_hash_seed_or_locale(tmp_path):
    trees = []
    for seed, locale in [("1", "C"), ("2", "C.UTF-8")]:
        folder = declare(Folder(tmp_path / seed), {"ops/café.mds": "é {{provider.id}}"})
        folder.mdsc("build", env={**os.environ, "PYTHONHASHSEED": seed, "LC_ALL": locale})
        trees.append(folder.files("dist"))
    assert trees[0] == trees[1]


def test_crlf_and_byte_order_marks_change_nothing(folder):
    declare(folder, goldens=[{"files": "**/*.md"}]).mdsc("golden", "accept")
    folder.write({n: "\ufeff" + t.replace("\n", "\r\n") for n, t in folder.files().items()})
    folder.mdsc("build")
    assert built(folder) == BUILT


def test_variables_beat_front_matter_and_lose_to_the_command_line(folder):
    files = {
        "agent.mds": "---\n_a: 1\na: own\n---\n{{a}} {{b}} {{c}} {{d}} {{y.k}} {{j}} {{v}} {{list}}\n",
        "y.yaml": "k: no",
        "j.json": "[1, 2]",
        "vars.json": '{"c": "file", "d": "file"}',
    }
    outputs = [{**OUTPUTS[0], "vars": {"b": "rule", "c": "rule"}}, OUTPUTS[1]]
    declare(
        folder,
        files,
        outputs=outputs,
        vars=dict.fromkeys("abcd", "project"),
        data={"y": "y.yaml", "j": "j.json"},
    )
    folder.mdsc(
        "build", "--vars", "vars.json", "--set", "d=x=y", "--set", "v=1.10", "--set", "list=[a, b]"
    )
    assert folder.read("dist/agent.md").endswith("---\nproject rule file x=y no 1, 2 1.10 a, b\n")


def test_globs_names_folders_exceptions_and_copies(folder):
    files = {
        "s/a.mds": "a",
        "s/in/b.x.mds": "b",
        "s/_part.mds": "",
        "s/draft.mds": "{{",
        "s/.hid/c.mds": "",
    }
    outputs = [
        {"from": "s/**/*.mds", "except": ["s/draft.mds"], "to": "{dir}/{name}.md"},
        {"copy": "**/*.sh", "to": "bin/{name}.{ext}"},
    ]
    declare(folder, {**files, "run.sh": b"#!/bin/sh\r\n{{x}}"}, outputs=outputs, matrices={})
    (folder / "run.sh").chmod(0o755)
    for _ in range(2):  # the second time, the glob must not find its own copy
        folder.mdsc("build")
    assert built(folder) == {"a.md": "a\n", "bin/run.sh": "#!/bin/sh\r\n{{x}}", "in/b.x.md": "b\n"}
    assert os.access(folder / "dist/bin/run.sh", os.X_OK)


def test_an_output_can_list_other_outputs(folder):
    files = {
        "ops/post.mds": "---\nabout: Posts\n---\n" + SOURCES["ops/post.mds"],
        "ops/close.mds": "---\nabout: Closes\n---\n" + SOURCES["ops/close.mds"],
        "agent.mds": "@for op in outputs.ops:\n{{op.name}} {{op.source}} {{op.front_matter.about}}\n@end\n",
    }
    declare(folder, files, outputs=[OUTPUTS[0], {**OUTPUTS[1], "id": "ops"}]).mdsc("build")
    assert folder.read("dist/agent.md") == "close ops/close.mds Closes\npost ops/post.mds Posts\n"


def test_when_define_renumber_publish_and_messages(folder):
    files = {
        "_x.mds": "---\na: 1\n---\n@define part():\n@if provider.can.close:\n1. a\n@end\n2. b\n@end\n",
        "chat.mds": "@message user:\nHi\n@end\n",
    }
    rule = {"from": "_x.mds", "each": "provider", "define": "part", "renumber": True}
    outputs = [
        {**OUTPUTS[1], "publish": False},
        {**rule, "when": 'provider.via == "api"', "to": "x.md"},
        {"from": "chat.mds", "to": "chat.json"},
    ]
    declare(folder, files, outputs=outputs).mdsc("build")
    assert set(built(folder)) == {"x.md", "chat.json"}
    assert folder.read("dist/x.md") == "1. b\n"
    assert json.loads(folder.read("dist/chat.json")) == [{"role": "user", "content": "Hi"}]


def test_several_matrices_give_their_product(folder):
    files = {"l.yaml": "providers: {en: {}, fr: {}}", "agent.mds": "{{provider.id}}-{{lang.id}}"}
    outputs = [{"from": "agent.mds", "each": ["provider", "lang"], "to": "{lang}/{provider}.md"}]
    declare(
        folder, files, outputs=outputs, matrices={"provider": "p/matrix.yaml", "lang": "l.yaml"}
    )
    folder.mdsc("build", "--only", "lang=fr")
    assert built(folder) == {"fr/oak.md": "oak-fr\n", "fr/tin.md": "tin-fr\n"}


BAD_PROJECTS = {
    "misspelt keys": {
        "output": [],
        "budgets": [{"name": "b", "files": "x", "byte": 1, "lines": "many"}],
    },
    "too many braces": {"outputs": [*OUTPUTS, {"from": "{1..5000}*.mds", "to": "x.md"}]},
    "newer format": {"format": 2},
    "empty glob": {"outputs": [*OUTPUTS, {"from": "op/*.mds", "to": "x.md"}]},
    "missing source": {"outputs": [{"from": "agnet.mds", "to": "x.md"}, OUTPUTS[1]]},
    "missing files": {"data": {"d": "none.yaml"}, "include": ["p/checks.yaml"]},
    "unknown matrix": {"outputs": [{**OUTPUTS[1], "each": "providr"}]},
    "unknown placeholder": {"outputs": [{**OUTPUTS[0], "to": "{provider}.md"}]},
    "path leaves out": {"outputs": [{**OUTPUTS[0], "to": "../x.md"}]},
    "two sources, one path": {"outputs": [{**OUTPUTS[1], "to": "{provider}.md"}]},
    "variants differ": {"outputs": [{**OUTPUTS[1], "to": "{name}.md"}]},
    "letter case": {"outputs": [*OUTPUTS, {"from": "agent.mds", "to": "Agent.md"}]},
    "file and folder": {"outputs": [*OUTPUTS, {"from": "agent.mds", "to": "tin"}]},
    "bad condition": {"outputs": [{**OUTPUTS[1], "when": 'provider.via = "api"'}]},
    "unknown define": {
        "outputs": [{"from": "p/_tin.mds", "define": "clos", "to": "x.md"}, OUTPUTS[1]]
    },
    "provider without each": {"outputs": [OUTPUTS[1], {"from": "ops/close.mds", "to": "x.md"}]},
    "variable named like a matrix": {"vars": {"provider": 1}},
}


@pytest.mark.parametrize("name", BAD_PROJECTS)
def test_a_bad_project_is_explained(folder, snapshot, name):
    assert refusal(declare(folder, **BAD_PROJECTS[name])) == snapshot


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "vars: {a: &x 1, b: &x 2}\nunknown: 1\n",
            "1:20: error[yaml]: the anchor `&x` appears twice",
        ),
        ("format:\xa01\nout: dist\n", "line 1 has a no-break space"),
        ("format: 1\nout:\xa0dist\n", "line 2 has a no-break space"),
        ("data: {my-data: empty.json}\n", "`my-data` is not a name: ASCII letters"),
        ("data: {d: empty.json}\n", "empty.json:1:1: error[json]: this file is empty"),
    ],
)
def test_a_slip_in_a_file_is_named(folder, text, cause):
    assert cause in refusal(folder.write({"mdsc.yaml": text, "empty.json": ""}))


def test_a_condition_of_one_character(folder):
    config = "vars: {v: true}\noutputs: [{from: a.mds, to: a.md, when: v}]\n"
    folder.write({"mdsc.yaml": config, "a.mds": "Text\n"}).mdsc("build")
    assert folder.read("dist/a.md") == "Text\n"


def test_independent_errors_come_in_one_run_and_each_once(folder):
    files = {"ops/close.mds": "{{ghost}}", "ops/x.mds": "{{provider.none}}"}
    declare(folder, files, budgets=[{"name": "b", "files": "agent.md", "bytes": 1}])
    assert codes(folder) == ["budget-exceeded", "undefined-variable", "undefined-field"]


def test_usage_errors_exit_2(folder):
    declare(folder)
    for arguments in (
        ["--only", "provider=elm"],
        ["--only", "x"],
        ["--set", "x"],
        ["ops"],
        ["none.mds"],
    ):
        folder.mdsc("build", *arguments, status=2)


def test_without_a_project_the_next_step_is_named(folder):
    assert "mdsc init" in folder.mdsc("build", status=1).stderr


def test_github_annotations_name_files_from_the_checkout(folder):
    project = declare(Folder(folder / "sub"), {"agent.mds": "\n{{x}}"})
    folder.commit()
    stdout = project.mdsc("check", "--format", "github", status=1).stdout
    assert stdout.startswith("::error file=sub/agent.mds,line=2,col=3,title=undefined-variable::")


@pytest.mark.parametrize("value", ["{provider}/{name}.md", "**/*.md"])
def test_an_unquoted_path_gets_a_hint(folder, value):
    assert "put quotes around" in refusal(folder.write({"mdsc.yaml": f"out: {value}\n"}))


def test_a_misspelt_exception_does_not_publish_the_file(folder):
    declare(folder, outputs=[{**OUTPUTS[1], "except": ["ops/cloes.mds"]}])
    assert "did you mean `close`?" in refusal(folder)
    declare(folder, outputs=[{**OUTPUTS[1], "except": ["ops/draft.mds"]}]).mdsc("build")
