"""`mdsc build FILE|DIR`, with no project file."""

import json
import subprocess

import pytest

from project_support import built
from support import posix_only

CHAT = "@message user:\nHi\n@end\n"


def test_a_file_goes_to_standard_output_or_to_a_path(folder):
    folder.write({"a b.mds": "Hi {{n}}"})
    assert folder.mdsc("build", "a b.mds", "--set", "n=é").stdout == "Hi é\n"
    assert folder.mdsc("build", "a b.mds", "--set", "n=1", "-o", "-").stdout == "Hi 1\n"
    folder.mdsc("build", "a b.mds", "--set", "n=2", "-o", "new/x.md")
    folder.mdsc("build", "a b.mds", "--set", "n=3", "-o", "new")
    assert folder.files("new") == {"a b.md": "Hi 3\n", "x.md": "Hi 2\n"}


def test_messages_come_out_as_json(folder):
    stdout = folder.write({"chat.mds": CHAT}).mdsc("build", "chat.mds").stdout
    assert json.loads(stdout) == [{"role": "user", "content": "Hi"}]


def test_an_input_is_never_replaced(folder):
    files = {"a.mds": '@import "./n.md"\n', "n.md": "---\ntype: mds\n---\n", "v.json": "{}"}
    folder.write(files)
    for name in files:
        folder.mdsc("build", "a.mds", "--vars", "v.json", "-o", name, status=1)
    assert folder.files() == files


def test_a_folder_keeps_its_shape_and_skips_partials(folder):
    files = {"s [1]/a.mds": "A", "s [1]/in/chat.mds": CHAT, "s [1]/_part.mds": "{{x}}"}
    folder.write({**files, ".mdsroot": ""}).mdsc("build", "s [1]", "-o", "out")
    assert set(built(folder, "out")) == {"a.md", "in/chat.json"}


def test_one_bad_file_stops_a_folder(folder):
    folder.write({"s/a.mds": "A", "s/b.mds": "{{x}}"}).mdsc("build", "s", "-o", "out", status=1)
    assert not (folder / "out").exists()


def test_two_folders_can_share_an_output_folder(folder):
    folder.write({"a/s/a.mds": "A", "b/s/b.mds": "B", ".mdsroot": ""})
    for name in ("a/s", "b/s"):
        folder.mdsc("build", name, "-o", "out")
    assert set(built(folder, "out")) == {"a.md", "b.md"}


@posix_only
@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_command_works_without_a_standard_stream(folder, closed):
    folder.write({"in/a.mds": "@define unused(x):\nA\n@end\nText\n", "bad.mds": "{{"})
    folder.run("sh", "-c", f"mdsc build in -o out {closed}")
    assert folder.read("out/a.md") == "Text\n"
    folder.run("sh", "-c", f"mdsc build bad.mds {closed}", status=1)


def test_a_closed_pipe_is_not_an_error(folder):
    folder.write({"a.mds": "line\n" * 200_000})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(["mdsc", "build", "a.mds"], cwd=folder.path, **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_set_reads_a_list_only_where_text_is_unlikely(folder):
    settings = ["--set", "a=[file]", "--set", "b=[x, y]", "--set", 'c=["x"]']
    folder.write({"a.mds": "{{a}} {{length(b)}} {{length(c)}}"})
    assert folder.mdsc("build", "a.mds", *settings).stdout == "[file] 2 1\n"


PROJECT = {
    "mdsc.yaml": (
        "data: {d: d.json}\nmatrices: {p: m.yaml}\ngoldens: [{files: a.md}]\n"
        "outputs: [{from: a.mds, to: a.md}, {copy: notes.md, to: notes.md}]\n"
    ),
    "a.mds": '@import "./part.md"\nA\n',
    "part.md": "---\ntype: mds\n---\n",
    "notes.md": "Notes.",
    "d.json": "{}",
    "m.yaml": "providers: {x: {}}",
    "tests/goldens/a.md": "A\n",
    "loose/notes.mds": "Loose.",
}


def test_no_input_of_the_project_around_a_file_is_replaced(folder):
    folder.write(PROJECT)
    for name in [*PROJECT, "."]:
        stderr = folder.mdsc("build", "loose/notes.mds", "-o", name, status=1).stderr
        assert "would replace a source" in stderr
    folder.mdsc("build", "loose", "-o", ".", "--force", status=1)
    assert folder.files() == PROJECT
    folder.commit()
    assert "would replace a source" in folder.mdsc("diff", "-o", "notes.md", status=1).stderr


def test_any_other_file_is_replaced(folder):
    folder.write({**PROJECT, "README.md": "Old."}).mdsc(
        "build", "loose/notes.mds", "-o", "README.md"
    )
    assert folder.read("README.md") == "Loose.\n"
