import pytest

from review_support import causes, diff, edit

RELEASES = ["metal/release.md", "nimbus/release.md"]
UNDOS = ["metal/undo.md", "nimbus/undo.md"]


def test_a_clean_checkout_has_no_changes(project):
    base = project.git("rev-parse", "HEAD")[:10]
    expected = f"No output changes, against the merge base with main ({base}).\n"
    assert project.mdsc("diff", "--fail-on-loosen").stdout == expected


def test_a_shared_edit_is_shown_once_with_its_words(project):
    edit(project, "clouds/_common.mds", "unclear", "in doubt")
    report = diff(project)
    assert causes(report) == [("clouds/_common.mds:6", sorted(RELEASES + UNDOS))]
    (change,) = report["changes"]
    assert change["variants"] == ["cloud=metal", "cloud=nimbus"]
    assert change["causes"][0]["define"] == "verify"
    ((line,),) = [effect["lines"] for effect in change["effects"]]
    assert (line["old"]["words"], line["new"]["words"]) == (["unclear"], ["in doubt"])
    text = project.mdsc("diff").stdout
    assert text.count("in doubt") == 1
    assert "the answer is [-unclear-]{+in doubt+}, stop" in text


@pytest.mark.parametrize(
    ("file", "old", "new", "line", "outputs"),
    [
        ("steps/release.mds", '"health"', '"load"', 4, RELEASES),
        ("steps/release.mds", "== 600", "!= 0", 6, ["nimbus/release.md"]),
        ("steps/undo.mds", "# Undo\n", "# Undo\n{{cloud.release()}}\n", 2, UNDOS),
        ("steps/undo.mds", "{{cloud.undo()}}\n\n", "", 3, UNDOS),
        ("clouds/matrix.yaml", "120", "90", 8, ["nimbus/release.md"]),
        ("clouds/matrix.yaml", "600", "601", 5, ["metal/release.md"]),
        ("clouds/matrix.yaml", "{unsupported: it keeps one release}", "supported", 12, UNDOS[:1]),
        ("mdsc.yaml", "Platform", "Payments", 2, ["agent.md"]),
        ("agent.mds", "name: deploy", "name: ship", 2, ["agent.md"]),
        ("agent.mds", "\nBe brief.\n", "", 7, ["agent.md"]),
        ("clouds/_metal.mds", "the build", "build", 2, ["metal/release.md"]),
    ],
)
def test_the_cause_is_the_line_that_was_edited(project, file, old, new, line, outputs):
    edit(project, file, old, new)
    found = causes(diff(project))
    # Of a removed paragraph and its blank line, either may be named.
    assert found in ([(f"{file}:{line + extra}", outputs)] for extra in (0, not new))


def test_the_same_words_from_two_edits_are_two_changes(project):
    for name in ("metal", "nimbus"):
        edit(project, f"clouds/_{name}.mds", ".\n@end", ".\n   Then rest.\n@end")
    assert causes(diff(project)) == [
        ("clouds/_metal.mds:3", RELEASES[:1]),
        ("clouds/_nimbus.mds:3", RELEASES[1:]),
    ]


def test_neighbouring_lines_with_different_causes_are_told_apart(project):
    edit(project, "clouds/_metal.mds", "Copy", "Send")
    edit(project, "clouds/_common.mds", "unclear", "vague")
    assert causes(diff(project)) == [
        ("clouds/_common.mds:6", sorted(RELEASES + UNDOS)),
        ("clouds/_metal.mds:2", RELEASES[:1]),
    ]


def test_a_line_that_an_edit_splits_is_part_of_that_change(project):
    edit(project, "steps/release.mds", "release()}}", "release()}} Note the time and the version.")
    project.commit()
    edit(project, "clouds/_metal.mds", "@end", "Then rest.\n@end")
    assert causes(diff(project)) == [("clouds/_metal.mds:3", RELEASES[:1])]


def test_a_new_step_is_one_change_and_its_renumbering_another(project):
    edit(project, "steps/release.mds", "1. ", "1. Sign in to {{cloud.id}}.\n1. ")
    step, numbers = diff(project)["changes"]
    added = [[line["new"]["text"] for line in effect["lines"]] for effect in step["effects"]]
    assert added == [["1. Sign in to metal."], ["1. Sign in to nimbus."]]
    assert (numbers["kind"], numbers["outputs"]) == ("renumbered", RELEASES)


def test_outputs_that_come_go_and_move(project):
    project.write({"steps/undo.mds": None, "steps/pause.mds": "Pause.\n"})
    edit(project, "mdsc.yaml", "to: agent.md", "to: deploy.md")
    report = diff(project)
    assert [(change["kind"], change["outputs"]) for change in report["changes"]] == [
        ("added", ["metal/pause.md", "nimbus/pause.md"]),
        ("moved", ["deploy.md"]),
        ("removed", UNDOS),
    ]
    sizes = {file["path"]: (file["before"], file["after"]) for file in report["files"]}
    assert sizes["metal/pause.md"] == (None, 7)
    total = report["bytes"]
    assert sum((new or 0) - (old or 0) for old, new in sizes.values()) == (
        total["after"] - total["before"]
    )


def test_copied_files(project):
    edit(project, "mdsc.yaml", "outputs:\n", 'outputs:\n  - {copy: "x/*", to: "{name}.x"}\n')
    project.write({"x/a": "a\n", "x/b": b"\0\1", "x/c": "c\n", "x/d": "d\n"}).commit()
    project.write({"x/a": "a", "x/b": b"\0\2", "x/d": "d\r\n"})
    (project / "x/c").chmod(0o755)
    found = [(change["kind"], change["outputs"]) for change in diff(project)["changes"]]
    assert found == [
        ("edited", ["a.x"]),
        ("binary", ["b.x"]),
        ("line-ends", ["d.x"]),
        ("mode", ["c.x"]),
    ]


def test_line_ends_and_byte_order_marks_change_nothing(project):
    names = project.git("ls-files").split("\n")
    project.write({name: "\ufeff" + project.read(name).replace("\n", "\r\n") for name in names})
    report = diff(project, "--fail-on-loosen")
    assert report["changes"] == report["files"] == report["loosened"] == report["failures"] == []


def test_room_under_each_budget_even_when_it_is_exceeded(project):
    before = len(project.read("tests/goldens/nimbus/release.md"))
    edit(project, "clouds/_nimbus.mds", "tool", "tool" + "!" * 500)
    report = diff(project)
    step, load = report["budgets"]
    assert step["loads"][0] == {
        "subject": "nimbus/release.md",
        "before": before,
        "after": before + 500,
        "room": 100 - before,
        "variants": ["cloud=nimbus"],
        "paths": ["nimbus/release.md"],
        "neutral_subject": "nimbus/release.md",
    }
    assert load["loads"][0]["subject"] == "cloud=nimbus"
    assert report["failures"][0]["code"] == "budget-exceeded"
    assert f"{before - 100} over" in project.mdsc("diff").stdout


def test_a_working_tree_that_does_not_compile_is_an_error(project):
    edit(project, "agent.mds", "{{team}}", "{{taem}}")
    result = project.mdsc("diff", "--format", "html", "-o", "review.html", status=1)
    assert "agent.mds:6:" in result.stderr
    assert not (project / "review.html").exists()


def test_an_end_in_a_fence_does_not_hide_the_condition_around_it(project):
    fence = "```objc\n@end\n```\n"
    source = f'@if cloud.id == "nimbus":\n{fence}Ask us.\n@else:\n{fence}Call support.\n@end\n'
    project.write({"steps/undo.mds": source}).git("commit", "-qam", "Show a fence")
    edit(project, "steps/undo.mds", "==", "!=")
    assert causes(diff(project)) == [("steps/undo.mds:1", UNDOS)]


@pytest.mark.parametrize(
    "body",
    [
        "- The step {{step.name}} is there to {{step._goal}}",
        "## Step {{step.name}}\n\nIt is there to {{step._goal}}",
    ],
)
def test_a_listed_source_that_goes_is_not_blamed_on_one_that_comes(folder, body):
    def step(goal):
        return f"---\n_goal: {goal}\n---\n{goal}\n"

    config = """\
outputs:
  - {from: steps/*.mds, id: steps, to: "{name}.md"}
  - {from: index.mds, to: index.md}
"""
    index = f"@for step in outputs.steps:\n{body}\n@end\n"
    folder.write({"mdsc.yaml": config, "index.mds": index, "steps/b.mds": step("build")})
    folder.write({"steps/c.mds": step("check"), "steps/e.mds": step("end")}).commit()
    folder.write({"steps/c.mds": None, "steps/a.mds": step("ask"), "steps/d.mds": step("deploy")})
    blamed = {}
    for change in diff(folder)["changes"]:
        if change["kind"] == "edited":
            (cause,) = change["causes"]
            lines = [line for effect in change["effects"] for line in effect["lines"]]
            sides = [side for line in lines for side in line.values() if side]
            blamed[cause["file"]] = " ".join(side["text"] for side in sides).split()
    assert blamed == {
        f"steps/{name}.mds": body.replace("{{step.name}}", name)
        .replace("{{step._goal}}", goal)
        .split()
        for name, goal in [("a", "ask"), ("c", "check"), ("d", "deploy")]
    }


def test_each_edited_row_of_data_is_its_own_cause(folder):
    config = "data: {rows: rows.yaml}\noutputs: [{from: a.mds, to: a.md}]\n"
    source = "@for row in rows:\n- {{row.title}}\n@end\n"
    folder.write({"mdsc.yaml": config, "a.mds": source})
    folder.write({"rows.yaml": "- title: one\n- title: two\n- title: three\n"}).commit()
    folder.write({"rows.yaml": "- title: first\n- title: two\n- title: third\n"})
    assert causes(diff(folder)) == [("rows.yaml:1", ["a.md"]), ("rows.yaml:3", ["a.md"])]


@pytest.mark.parametrize(
    "name",
    ["agent.mds", "mdsc.yaml", "reasons.yaml", "tests/goldens/agent.md", "link", "words.json"],
)
def test_a_report_never_replaces_a_file_of_the_project(project, name):
    edit(project, "mdsc.yaml", "format: 1", "tokenizer: words.json")
    project.write({"words.json": "{}"})
    (project / "link").symlink_to("checks.yaml")
    before = project.read(name)
    assert "would replace a source" in project.mdsc("diff", "-o", name, status=1).stderr
    assert project.read(name) == before


def test_a_report_replaces_an_earlier_one(project):
    project.write({"out/report.txt": "Earlier.\n"}).mdsc("diff", "-o", "out/report.txt")
    assert project.read("out/report.txt").startswith("No output changes")


@pytest.mark.parametrize("end", ["\n", ""])
def test_an_edit_to_a_long_file_is_shown_with_its_accents(folder, end):
    config = "outputs: [{from: a.mds, to: a.md}, {copy: b.txt, to: b.txt}]"
    text = "A line with “curly quotes” in it.\n" * 200 + "Le café est chaud." + end
    folder.write({"mdsc.yaml": config, "a.mds": text, "b.txt": text}).commit()
    edited = text.replace("chaud", "glacé")
    folder.write({"a.mds": edited, "b.txt": edited})
    assert causes(diff(folder)) == [("a.mds:201", ["a.md"]), ("b.txt:201", ["b.txt"])]
    assert folder.mdsc("diff").stdout.count("glacé") == 2
