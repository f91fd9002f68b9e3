import json

import pytest

from review_support import causes, diff, edit


def why(project, target, **options):
    return json.loads(project.mdsc("why", target, "--format", "json", **options).stdout)


def test_a_line_has_its_sources_and_calls(project):
    assert project.mdsc("why", "metal/release.md:3").stdout == (
        "metal/release.md:3 (cloud=metal)\n"
        "  1. Copy the build.\n"
        "\n"
        "steps/release.mds:3\n"
        "  | 1. {{cloud.release()}}\n"
        '  gives "1. "\n'
        "\n"
        "clouds/_metal.mds:2\n"
        "  | Copy the build.\n"
        '  gives "Copy the build."\n'
        "  in `release`, called at steps/release.mds:3\n"
    )


@pytest.mark.parametrize("line", [1, 2, 5, 8])
def test_front_matter_and_blank_lines_have_sources_too(project, line):
    (part,) = why(project, f"agent.md:{line}")["parts"]
    assert (part["file"], part["line"]) == ("agent.mds", line)


def test_a_files_bytes_by_define_largest_first(project):
    edit(project, "clouds/_metal.mds", "Copy", "Copié")
    answer = why(project, "metal/release.md")
    names, sizes = zip(*(part.values() for part in answer["parts"]), strict=True)
    assert names == (
        "verify (clouds/_common.mds)",
        "steps/release.mds",
        "release (clouds/_metal.mds)",
    )
    assert sizes[2] == len("Copié the build.".encode())
    assert sum(sizes) == answer["bytes"] == len(project.read("tests/goldens/metal/release.md")) + 2


def test_messages_have_sources_too(project):
    edit(project, "mdsc.yaml", "outputs:\n", "outputs:\n  - {from: chat.mds, to: chat.json}\n")
    chat = '@message system:\nSay "é".\n@end\n@if team:\n@message user:\nOne\nTwo\n@end\n@end\n'
    project.write({"chat.mds": chat}).commit()
    assert [part["line"] for part in why(project, "chat.json:8")["parts"]] == [6, 7]
    edit(project, "chat.mds", "Two", "Three and four")
    assert causes(diff(project)) == [("chat.mds:7", ["chat.json"])]


def test_an_output_can_be_named_from_here(project):
    assert why(project, "../dist/agent.md:4:2", cwd=project / "steps")["text"] == "# deploy"


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("agent.md:9", "agent.md has 8 lines, so it has no line 9"),
        ("agent.md:0", "it has no line 0"),
        ("agnt.md", "did you mean `agent.md`?"),
        ("steps/undo.mds", "did you mean `metal/undo.md`?"),
    ],
)
def test_mistakes(project, target, message):
    assert message in project.mdsc("why", target, status=2).stderr


def test_only_an_error_in_the_output_itself_stops_it(project):
    edit(project, "agent.mds", "{{team}}", "{{taem}}")
    assert "agent.mds:6:" in project.mdsc("why", "agent.md", status=1).stderr
    assert why(project, "metal/undo.md:1")["text"] == "# Undo"


def test_a_file_that_differs_on_disk_is_pointed_out(project):
    project.write({"dist/metal/release.md": "Edited."})
    assert "differs from a fresh build" in project.mdsc("why", "metal/release.md:3").stderr
