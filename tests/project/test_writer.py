import os
import signal
import subprocess
import sys

import pytest

from project_support import BUILT, KILLED, KILLED_BUILD, OUTPUTS, built, codes, declare
from support import Folder, posix_only


@pytest.fixture
def project(folder):
    declare(folder).mdsc("build")
    return folder


def test_only_changed_files_are_touched(project):
    def inodes():
        return {name: (project / "dist" / name).stat().st_ino for name in BUILT}

    before = inodes()
    project.write({"agent.mds": "New."}).mdsc("build")
    assert [name for name, inode in inodes().items() if inode != before[name]] == ["agent.md"]


def test_check_fails_on_missing_changed_and_stale_files_and_writes_nothing(project):
    project.write({"ops/close.mds": None, "agent.mds": "New.", "dist/tin/post.md": None})
    before = project.files()
    assert codes(project, "check").count("out-of-date") == 4
    assert project.files() == before


def test_stale_files_are_pruned_and_other_peoples_are_not(project):
    project.write({"dist/tin/mine.md": "Mine."})
    declare(project, outputs=OUTPUTS[:1]).mdsc("build")
    assert set(built(project)) == {"agent.md", "tin/mine.md"}
    assert not (project / "dist/oak").exists()


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"dist/agent.md": "Edited."}, "edited-output"),
        ({"dist/tin/close.md": "Edited.", "ops/close.mds": None}, "edited-output"),
        ({"dist/tin/new.md": "Mine.", "ops/new.mds": "New."}, "foreign-output"),
        ({"dist/.mdsc-manifest.json": "<<<<<<< HEAD"}, "manifest-damaged"),
    ],
)
def test_nothing_of_anyone_elses_is_lost_without_force(project, change, code):
    before = project.write({**change, "ops/post.mds": "{{provider.post(1)}}"}).files("dist")
    assert code in codes(project)
    assert project.files("dist") == before
    project.mdsc("build", "--force")
    project.mdsc("check")


def test_a_file_that_equals_the_plan_is_adopted(project):
    project.write({"dist/.mdsc-manifest.json": None}).mdsc("build")
    project.write({"agent.mds": "New."}).mdsc("build")
    assert project.read("dist/agent.md") == "New.\n"


def test_a_checkout_with_crlf_counts_as_equal(folder):
    declare(folder, goldens=[{"files": "**/*.md"}]).mdsc("golden", "accept")
    folder.mdsc("build")
    folder.commit()
    folder.git("clone", "--quiet", "--config", "core.autocrlf=true", ".", "../clone")
    clone = Folder(folder.path.parent / "clone")
    assert "\r\n" in clone.read("dist/agent.md")
    clone.mdsc("check", "--strict")
    assert codes(clone.write({"agent.mds": "New."})) == ["golden-differs"]
    assert clone.read("dist/agent.md") == "New.\n"


def test_only_narrows_what_is_written_and_pruned(project):
    project.write({"ops/close.mds": None, "ops/post.mds": "{{provider.post(1)}}"})
    project.mdsc("build", "--only", "provider=tin")
    expected = {**BUILT, "tin/post.md": "Run tin with 1.\n"}
    assert built(project) == {
        name: text for name, text in expected.items() if name != "tin/close.md"
    }
    project.mdsc("build")
    assert set(built(project)) == {"agent.md", "oak/post.md", "tin/post.md"}


def test_projects_that_share_a_folder_keep_each_others_files(tmp_path):
    for name in "aba":
        outputs = [{"from": "agent.mds", "to": f"{name}.md"}]
        declare(Folder(tmp_path / name), outputs=outputs).mdsc("build", "--out", tmp_path / "out")
    assert set(built(Folder(tmp_path), "out")) == {"a.md", "b.md"}
    assert tmp_path.name not in (tmp_path / "out/.mdsc-manifest.json").read_text()


@pytest.mark.parametrize("target", ["agent.mds", "mdsc.yaml", "p/matrix.yaml", "p/_common.mds"])
def test_an_input_is_never_replaced(folder, target):
    before = declare(folder, out=".", outputs=[{"from": "agent.mds", "to": target}]).files()
    assert "output-path" in codes(folder, "build", "--force")
    assert folder.files() == before


@posix_only
def test_a_link_cannot_lead_an_output_out_of_out(folder):
    declare(folder, {"elsewhere/kept.md": "Kept.", "dist/x": ""})
    os.symlink("../elsewhere", folder / "dist/tin")
    os.symlink("../elsewhere/kept.md", folder / "dist/agent.md")
    assert "output-path" in codes(folder, "build", "--force")
    assert folder.files("elsewhere") == {"kept.md": "Kept."}


def test_a_manifest_cannot_name_a_file_outside_out(project):
    text = project.read("dist/.mdsc-manifest.json").replace('"agent.md"', '"../agent.mds"')
    project.write({"dist/.mdsc-manifest.json": text}).mdsc("build", "--force")
    assert (project / "agent.mds").exists()


def test_a_file_can_become_a_folder_and_back(folder):
    for to in ("a", "a/b.md", "a"):
        declare(folder, outputs=[{"from": "agent.mds", "to": to}]).mdsc("build")
        assert set(built(folder)) == {to}


@posix_only
def test_a_full_disk_changes_nothing(project):
    import resource

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    before = project.files("dist")
    project.write({"agent.mds": "New.", "ops/post.mds": "{{provider.post(1)}}" + "x" * 9000})
    stderr = project.mdsc("build", status=1, preexec_fn=fill_the_disk).stderr
    assert "post.md: error[write]: cannot write this: File too large" in stderr
    assert project.files("dist") == before
    project.mdsc("build")


@posix_only
def test_a_read_only_out_is_explained(project):
    # Root ignores permissions unless it gives up that power.
    as_user = (
        ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
    )
    before = project.write({"agent.mds": "New."}).files("dist")
    (project / "dist").chmod(0o555)
    stderr = project.run(*as_user, "mdsc", "build", status=1).stderr
    (project / "dist").chmod(0o755)
    assert "Permission denied" in stderr
    assert project.files("dist") == before


@pytest.mark.parametrize("steps", range(8))
def test_the_next_build_finishes_a_killed_one_even_after_an_edit(project, steps):
    project.write({"ops/close.mds": None, "ops/new.mds": "1", "agent.mds": "1"})
    project.run(sys.executable, "-c", KILLED_BUILD, "build", steps, status=KILLED)
    assert project.read("dist/agent.md") in (BUILT["agent.md"], "1\n")
    project.write({"ops/new.mds": None, "agent.mds": "2"}).mdsc("build")
    assert built(project) == {"agent.md": "2\n"} | {n: t for n, t in BUILT.items() if "post" in n}


@pytest.mark.parametrize("then", ["build", "clean"])
@pytest.mark.parametrize("steps", range(5))
def test_a_killed_first_build_leaves_nothing_that_the_next_command_keeps(folder, steps, then):
    declare(folder).run(sys.executable, "-c", KILLED_BUILD, "build", steps, status=KILLED)
    folder.mdsc(then)
    assert built(folder) == (BUILT if then == "build" else {})
    assert {path.name for path in folder.path.rglob(".mdsc-*")} <= {".mdsc-manifest.json"}


@posix_only
def test_new_folders_are_not_made_through_a_link(folder):
    declare(folder).write({"elsewhere/mine.md": "Mine.", "dist/note.md": "Mine too."})
    (folder / "dist/.mdsc-new").symlink_to("../elsewhere")
    folder.mdsc("build")
    assert built(folder) == BUILT | {"note.md": "Mine too."}
    assert folder.files("elsewhere") == {"mine.md": "Mine."}


def test_a_folder_of_the_name_that_staging_uses_is_kept(folder):
    declare(folder).write({"dist/.mdsc-new/mine.md": "Mine."}).mdsc("build")
    assert built(folder) == BUILT | {".mdsc-new/mine.md": "Mine."}
    folder.mdsc("clean")
    assert built(folder) == {".mdsc-new/mine.md": "Mine."}


# Another program makes one of the build's new folders, as the build is about to put its own there.
OVERTAKEN_BUILD = """
import os, pathlib, sys
from mdsc.cli import main
def overtake(event, arguments):
    if event == "os.rename" and "/dist/tin" in str(arguments[1]):
        os.makedirs("dist/tin", exist_ok=True)
        pathlib.Path("dist/tin/mine.md").write_text("Mine.")
sys.addaudithook(overtake)
main()
"""


def test_a_folder_that_appears_during_a_build_is_joined(folder):
    declare(folder).run(sys.executable, "-c", OVERTAKEN_BUILD, "build")
    assert built(folder) == BUILT | {"tin/mine.md": "Mine."}
    assert not (folder / "dist/.mdsc-new").exists()


@posix_only
def test_an_error_in_a_new_folder_names_its_real_path(folder):
    name = "x" * 300
    declare(folder, outputs=[{"from": "agent.mds", "to": f"docs/{name}/a.md"}])
    assert f"dist/docs/{name}: error[write]" in folder.mdsc("build", status=1).stderr


def test_builds_at_once_leave_one_whole_result(folder):
    declare(folder, {f"ops/n{number}.mds": "{{v}}" for number in range(100)})
    commands = [["mdsc", "build", "--set", f"v={number}"] for number in range(4)]
    builds = [
        subprocess.Popen(command, cwd=folder.path, stdout=subprocess.DEVNULL)
        for command in commands
    ]
    assert [build.wait() for build in builds] == [0] * 4
    (value,) = {text for name, text in built(folder).items() if "/n" in name}
    folder.mdsc("check", "--strict", "--set", f"v={value.strip()}")


def many_pages(word):
    """Enough, each in its own folder, for two threads to share them."""
    files = {f"pages/p{number}.mds": f"{word} {number}" for number in range(60)}
    return {"mdsc.yaml": "outputs: [{from: pages/*.mds, to: '{name}/in/page.md'}]", **files}


@posix_only
@pytest.mark.parametrize("too_large", ["p0", "p35", "p9"])
def test_a_failure_on_either_thread_changes_nothing(folder, too_large):
    import resource

    def limit_sizes():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    folder.write(many_pages("Old")).mdsc("build")
    before = folder.files("dist")
    folder.write({**many_pages("New"), f"pages/{too_large}.mds": "x" * 60_000})
    stderr = folder.mdsc("build", status=1, preexec_fn=limit_sizes).stderr
    assert f"{too_large}/in/page.md: error[write]" in stderr
    assert folder.files("dist") == before
    folder.mdsc("build")
    folder.mdsc("check")


def test_a_file_that_stands_where_a_folder_goes_is_kept(folder):
    folder.write({**many_pages("New"), "dist/p7": "Mine."})
    stderr = folder.mdsc("build", status=1).stderr
    assert "p7: error[write]: cannot write this: a file stands where a folder goes" in stderr
    assert folder.files("dist") == {"p7": "Mine."}


# It gets Ctrl-C while the second thread is about to make a file.
INTERRUPTED_BUILD = """
import os, signal, sys, threading, time
from mdsc.cli import main
helper_has_begun = threading.Event()
def interrupt(event, arguments):
    if event != "open" or not str(arguments[0]).endswith("page.md"):
        return
    if threading.current_thread() is threading.main_thread():
        helper_has_begun.wait()
    elif not helper_has_begun.is_set():
        helper_has_begun.set()
        time.sleep(0.3)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.3)
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(interrupt)
try:
    main()
finally:
    time.sleep(0.6)  # A thread that was left running would make its file now.
"""


@posix_only
def test_ctrl_c_leaves_no_temporary_file_of_either_thread(folder):
    folder.write(many_pages("New")).run(sys.executable, "-c", INTERRUPTED_BUILD, "build", status=1)
    assert folder.files("dist") == {}
